//! The caller's data, checked once and then read in centred tiles. It is never copied whole.

use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, s};

use crate::data::whiten::KeptWhitening;
use crate::numerics::context::spans;
use crate::numerics::error::require;
use crate::numerics::linalg::row_of;
use crate::numerics::simd::vectorized;
use crate::numerics::{Context, Error, Result};

/// The largest number of rows or of columns, whichever is smaller. Its Gram matrix takes 3.2 GB.
pub const MAX_SHORT_SIDE: usize = 20_000;

/// Refuses data past [`MAX_SHORT_SIDE`].
///
/// # Errors
/// [`Error::TooLarge`].
pub fn admit_shape(rows: usize, columns: usize) -> Result<()> {
    if rows.min(columns) > MAX_SHORT_SIDE {
        return Err(Error::TooLarge { rows, columns, limit: MAX_SHORT_SIDE });
    }
    Ok(())
}

/// Rows are summed in stretches of this many columns, whatever the memory layout.
pub(crate) const STRETCH: usize = 1024;

/// A matrix with one mixture per row, in either precision and with any strides.
#[derive(Clone, Copy)]
pub enum Values<'a> {
    /// Double precision.
    F64(ArrayView2<'a, f64>),
    /// Single precision. Computation is still in double.
    F32(ArrayView2<'a, f32>),
}

impl<'a> From<ArrayView2<'a, f64>> for Values<'a> {
    fn from(view: ArrayView2<'a, f64>) -> Self {
        Self::F64(view)
    }
}

impl<'a> From<ArrayView2<'a, f32>> for Values<'a> {
    fn from(view: ArrayView2<'a, f32>) -> Self {
        Self::F32(view)
    }
}

impl Values<'_> {
    pub(crate) fn dim(&self) -> (usize, usize) {
        match self {
            Self::F64(view) => view.dim(),
            Self::F32(view) => view.dim(),
        }
    }

    pub(crate) fn at(&self, row: usize, column: usize) -> f64 {
        match self {
            Self::F64(view) => view[[row, column]],
            Self::F32(view) => view[[row, column]].into(),
        }
    }
}

/// One entry of the data.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Cell {
    pub row: usize,
    pub column: usize,
    pub value: f64,
}

/// Changes made to the values as they are read. The caller's matrix stays as it is.
#[derive(Clone, Debug, Default)]
pub struct Adjustments {
    /// Cells that are read as another value.
    pub replaced: Vec<Cell>,
    /// A factor for each variable, applied after centring. 0 leaves the variable out.
    pub variable_weights: Option<Vec<f64>>,
    /// A positive factor for each row.
    pub row_weights: Option<Vec<f64>>,
    /// The values were once stored in single precision, so rank is judged at that precision.
    pub single_precision: bool,
}

impl Adjustments {
    pub(crate) fn changes_values(&self) -> bool {
        !self.replaced.is_empty() || self.variable_weights.is_some() || self.row_weights.is_some()
    }
}

/// What is known about the values, shared by every selection of their rows.
#[derive(Clone)]
pub(crate) struct Scan {
    /// A power of two that brings the largest value near 1, so that squares never overflow.
    pub(crate) scale: f64,
    /// Row means, scaled.
    pub(crate) means: Vec<f64>,
    pub(crate) adjustments: Adjustments,
    /// The Gram matrix of all rows, once it has been needed.
    pub(crate) gram: OnceLock<Array2<f64>>,
    /// For tall data: disjoint sets of rows, each with its Gram matrix.
    pub(crate) folds: OnceLock<Vec<(Vec<usize>, Array2<f64>)>>,
    /// The deepest whitening of all rows so far. Lower orders are its leading rows.
    pub(crate) whitening: Arc<Mutex<KeptWhitening>>,
}

/// Finite data, seen with each row centred and the whole scaled to a safe range.
#[derive(Clone)]
pub struct Mixtures<'a> {
    pub(crate) values: Values<'a>,
    pub(crate) scan: Arc<Scan>,
    /// The rows in view, as indices into `values`.
    pub(crate) rows: Arc<[usize]>,
    /// Whether every row is in view, in its own place.
    pub(crate) whole: bool,
}

impl<'a> Mixtures<'a> {
    /// Checks `values`, and measures their scale and row means.
    ///
    /// # Errors
    /// If the matrix is empty or too large, or holds a NaN or an infinity.
    pub fn new(values: impl Into<Values<'a>>, context: Context) -> Result<Self> {
        Self::adjusted(values, Adjustments::default(), context)
    }

    /// As [`Self::new`], with some cells replaced or with weights.
    ///
    /// # Errors
    /// As [`Self::new`], and if there is not one positive weight per variable or row.
    pub fn adjusted(
        values: impl Into<Values<'a>>,
        mut adjustments: Adjustments,
        context: Context,
    ) -> Result<Self> {
        let values = values.into();
        let (rows, columns) = values.dim();
        if rows == 0 || columns < 2 {
            return Err(Error::Empty { rows, columns });
        }
        admit_shape(rows, columns)?;
        context.require_memory(6 * rows)?;
        let usable = |weights: &Vec<f64>, count: usize, least: f64| {
            let each = weights.iter().all(|weight| weight.is_finite() && *weight >= least);
            weights.len() == count && each && weights.iter().any(|weight| *weight > 0.0)
        };
        let by_variable = adjustments.variable_weights.iter().all(|w| usable(w, columns, 0.0));
        let by_row = adjustments.row_weights.iter().all(|w| usable(w, rows, f64::MIN_POSITIVE));
        require(
            by_variable && by_row,
            "give one weight per variable or row: only a variable's can be 0",
        )?;
        adjustments.replaced.sort_by_key(|cell| cell.row);
        let blank = Scan {
            scale: 1.0,
            means: vec![0.0; rows],
            adjustments,
            gram: OnceLock::new(),
            folds: OnceLock::new(),
            whitening: Arc::default(),
        };
        let scan = Self::scanned(values, Arc::new(blank)).measure(context)?;
        Ok(Self::scanned(values, Arc::new(scan)))
    }

    /// `scan` must come from these very values.
    pub(crate) fn scanned(values: Values<'a>, scan: Arc<Scan>) -> Self {
        Self { values, rows: (0..scan.means.len()).collect(), scan, whole: true }
    }

    /// The same data, with only the given rows in view.
    ///
    /// # Errors
    /// If `rows` is empty or names a row that does not exist.
    pub fn select(&self, rows: &[usize]) -> Result<Self> {
        let valid = !rows.is_empty() && rows.iter().all(|&row| row < self.rows());
        require(valid, "a block is empty, or names a row past the last")?;
        Ok(Self {
            whole: false,
            rows: rows.iter().map(|&row| self.rows[row]).collect(),
            ..self.clone()
        })
    }

    /// The number of mixtures.
    pub fn rows(&self) -> usize {
        self.rows.len()
    }

    /// The number of variables, which are ICA's observations.
    pub fn columns(&self) -> usize {
        self.values.dim().1
    }

    /// Tiles hold the caller's values times this.
    pub(crate) fn scale(&self) -> f64 {
        self.scan.scale
    }

    /// Signals over the same variables, centred and weighted as a row is; and their means.
    pub(crate) fn centred_alike(&self, signals: ArrayView2<f64>) -> (Array2<f64>, Array1<f64>) {
        let weights = self.scan.adjustments.variable_weights.as_deref().map(ArrayView1::from);
        let means = match weights {
            Some(weights) => signals.dot(&weights) / weights.sum(),
            None => signals.mean_axis(Axis(1)).expect("there are variables"),
        };
        let mut centred =
            signals.as_standard_layout().into_owned() - means.view().insert_axis(Axis(1));
        if let Some(weights) = weights {
            centred *= &weights;
        }
        (centred, means)
    }

    /// The weight of each row in view.
    pub fn row_weights(&self) -> Array1<f64> {
        self.rows.iter().map(|&row| weight(&self.scan.adjustments.row_weights, row)).collect()
    }

    /// The scaled mean of each row.
    pub(crate) fn means(&self) -> impl Iterator<Item = f64> {
        let weights = &self.scan.adjustments.row_weights;
        self.rows.iter().map(|&row| self.scan.means[row] * weight(weights, row))
    }

    /// Singular values at or below this are rounding, given the sum of centred squares.
    pub(crate) fn rounding_level(&self, centred_squares: f64) -> f64 {
        // Rounding is relative to the values as stored, offsets included.
        let offsets: f64 = self.means().map(|mean| mean * mean).sum();
        let single =
            self.scan.adjustments.single_precision || matches!(self.values, Values::F32(_));
        let precision = if single { 2.0 * f64::from(f32::EPSILON) } else { 64.0 * f64::EPSILON };
        precision * (centred_squares + offsets * self.columns() as f64).sqrt()
    }

    /// Fills `buffer` with a centred, scaled tile, and returns a view of it.
    pub(crate) fn load<'b>(
        &self,
        rows: Range<usize>,
        columns: Range<usize>,
        buffer: &'b mut Vec<f64>,
    ) -> ArrayView2<'b, f64> {
        let shape = (rows.len(), columns.len());
        buffer.resize(shape.0 * shape.1, 0.0);
        let rows = &self.rows[rows];
        match self.values {
            Values::F64(view) => self.copy(view.slice(s![.., columns.clone()]), rows, buffer),
            Values::F32(view) => self.copy(view.slice(s![.., columns.clone()]), rows, buffer),
        }
        self.adjust(rows, columns, buffer);
        ArrayView2::from_shape(shape, buffer).expect("the buffer was sized for the tile")
    }

    fn adjust(&self, rows: &[usize], columns: Range<usize>, tile: &mut [f64]) {
        let Adjustments { replaced, variable_weights, row_weights, .. } = &self.scan.adjustments;
        if !self.scan.adjustments.changes_values() {
            return;
        }
        for (&row, out) in rows.iter().zip(tile.chunks_exact_mut(columns.len())) {
            let from_row = &replaced[replaced.partition_point(|cell| cell.row < row)..];
            for cell in from_row.iter().take_while(|cell| cell.row == row) {
                if columns.contains(&cell.column) {
                    out[cell.column - columns.start] =
                        cell.value * self.scale() - self.scan.means[row];
                }
            }
            if let Some(weights) = row_weights {
                out.iter_mut().for_each(|out| *out *= weights[row]);
            }
            if let Some(weights) = variable_weights {
                out.iter_mut()
                    .zip(&weights[columns.clone()])
                    .for_each(|(out, weight)| *out *= weight);
            }
        }
    }

    /// The value, in the caller's units, that a tile would show as `seen`.
    pub(crate) fn cell(&self, row: usize, column: usize, seen: f64) -> Cell {
        let (row, adjustments) = (self.rows[row], &self.scan.adjustments);
        let weight =
            weight(&adjustments.row_weights, row) * weight(&adjustments.variable_weights, column);
        Cell { row, column, value: (seen / weight + self.scan.means[row]) / self.scale() }
    }

    fn copy<T: Copy + Into<f64>>(&self, view: ArrayView2<T>, rows: &[usize], out: &mut [f64]) {
        let (scale, means, width) = (self.scan.scale, &self.scan.means, view.ncols());
        if view.stride_of(Axis(1)) == 1 || width == 1 {
            vectorized!(for (&row, out) in rows.iter().zip(out.chunks_exact_mut(width)) {
                let mean = means[row];
                for (out, &value) in out.iter_mut().zip(row_of(view, row)) {
                    *out = value.into() * scale - mean;
                }
            });
            return;
        }
        // A few columns at a time, so that Fortran order is read along its memory.
        for band in spans(0..width, 16) {
            for (&row, out) in rows.iter().zip(out.chunks_exact_mut(width)) {
                let (mean, values) = (means[row], view.row(row));
                for column in band.clone() {
                    out[column] = values[column].into() * scale - mean;
                }
            }
        }
    }
}

pub(crate) fn weight(weights: &Option<Vec<f64>>, index: usize) -> f64 {
    weights.as_ref().map_or(1.0, |weights| weights[index])
}
