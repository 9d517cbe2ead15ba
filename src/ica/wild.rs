//! Wild cells: one or two adjacent values, such as a cosmic ray leaves, that the rest of their row
//! does not predict.

use std::ops::Range;

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, s};

use crate::data::{Cell, Mixtures};
use crate::ica::project::centred_sources;
use crate::numerics::context::spans;
use crate::numerics::error::require;
use crate::numerics::linalg::{add_product, inverse, product, row_of};
use crate::numerics::simd::vectorized;
use crate::numerics::statistics::upper_median;
use crate::numerics::{Context, Result};

/// What makes a cell wild.
#[derive(Clone, Copy, Debug)]
pub struct WildLimits {
    /// It exceeds its variable's usual largest residual this many times,
    pub over_variable: f64,
    /// and its row's median residual this many.
    pub over_row: f64,
    /// Its neighbours, two on each side, stay under this share of it.
    pub shoulder: f64,
    /// A row with this many such cells has none: it has a structure of its own.
    pub most_per_row: usize,
    /// A variable is judged only if the other variables decide at least this share of its fit.
    pub least_freedom: f64,
}

/// Per variable, the largest residual that `sources` leave in any row, or in the median variable.
///
/// # Errors
/// If the shapes do not match.
pub fn largest_residuals(
    mixtures: &Mixtures,
    mixing: ArrayView2<f64>,
    sources: ArrayView2<f64>,
    context: Context,
) -> Result<Array1<f64>> {
    let (rows, columns) = (mixtures.rows(), mixtures.columns());
    let fits = mixing.dim() == (rows, sources.nrows()) && sources.ncols() == columns;
    require(fits, "the model and the data have different shapes")?;
    context.require_memory(mixing.len() + sources.len() + 8 * columns)?;
    let (scores, (sources, _)) = (&mixing * mixtures.scale(), mixtures.centred_alike(sources));
    let strips = context.map(spans(0..columns, 512), |strip| {
        let piece = |rows: Range<usize>| {
            let mut largest = vec![0.0; strip.len()];
            for band in spans(rows, 32) {
                let scores = scores.slice(s![band.clone(), ..]);
                let tile = less_fit(mixtures, scores, sources.view(), band.clone(), strip.clone());
                vectorized!(for offset in 0..band.len() {
                    for (most, value) in largest.iter_mut().zip(row_of(tile.view(), offset)) {
                        let size = value.abs();
                        *most = if size > *most { size } else { *most };
                    }
                });
            }
            Ok(largest)
        };
        context.reduce(rows, 512, piece, |all, part| {
            all.iter_mut().zip(part).for_each(|(most, other)| *most = other.max(*most));
        })
    })?;
    let largest = strips.concat();
    let squares = scores.pow2().sum() * columns as f64;
    let floor = upper_median(largest.clone()).max(mixtures.rounding_level(squares));
    Ok(largest.into_iter().map(|size| size.max(floor) / mixtures.scale()).collect())
}

/// The wild cells of new rows, each with the value that `sources` and the rest of its row predict.
///
/// `usual` is what [`largest_residuals`] gave for the training rows. A row that is stronger than
/// all of those is noisier too, by its factor in `strengths`.
///
/// # Errors
/// If the shapes do not match, or the sources are linearly dependent.
pub fn wild_cells(
    mixtures: &Mixtures,
    sources: ArrayView2<f64>,
    usual: ArrayView1<f64>,
    strengths: ArrayView1<f64>,
    limits: &WildLimits,
    context: Context,
) -> Result<Vec<Cell>> {
    let columns = mixtures.columns();
    let fits = usual.len() == columns && strengths.len() == mixtures.rows();
    require(fits, "the limits and the data have different shapes")?;
    let centred = centred_sources(mixtures, sources, context)?;
    context.require_memory(sources.len() + 8 * context.threads() * columns)?;
    let basis = product(centred.whitener.view(), centred.rows.view()) * (columns as f64).sqrt();
    let predictor = Predictor::new(basis);
    let scores = mixtures.row_products(predictor.basis.view(), context)?.0 / columns as f64;
    let found = context.map(0..mixtures.rows(), |row| {
        let scores = scores.row(row).insert_axis(Axis(1));
        let residual = predictor.residuals(mixtures, scores, row..row + 1, 0..columns);
        let factor = limits.over_variable * strengths[row] * mixtures.scale();
        let bars: Vec<f64> = usual.iter().map(|size| factor * size).collect();
        if residual.iter().zip(&bars).all(|(value, bar)| value.abs() <= *bar) {
            return Ok(Vec::new());
        }
        Ok(predictor.wild_cells(mixtures, row, &residual.remove_axis(Axis(0)), &bars, limits))
    })?;
    Ok(found.concat())
}

/// A centred tile, less `scores · basis`.
fn less_fit(
    mixtures: &Mixtures,
    scores: ArrayView2<f64>,
    basis: ArrayView2<f64>,
    rows: Range<usize>,
    columns: Range<usize>,
) -> Array2<f64> {
    let mut buffer = Vec::new();
    let shape = mixtures.load(rows, columns.clone(), &mut buffer).dim();
    let mut tile = Array2::from_shape_vec(shape, buffer).expect("the tile's own shape");
    add_product(tile.view_mut(), -1.0, scores, basis.slice(s![.., columns]));
    tile
}

/// Whitened components that were found without the rows which they are to predict.
pub(crate) struct Predictor {
    pub(crate) basis: Array2<f64>,
    /// Per variable, one minus its leverage in the basis and the row's mean.
    pub(crate) freedom: Array1<f64>,
}

impl Predictor {
    pub(crate) fn new(basis: Array2<f64>) -> Self {
        let squares = basis.fold_axis(Axis(0), 0.0, |sum, value| sum + value * value);
        let count = basis.ncols() as f64;
        Self { freedom: squares.mapv(|sum| (1.0 - (sum + 1.0) / count).max(1e-12)), basis }
    }

    /// `scores` has a column for each of `rows`.
    pub(crate) fn residuals(
        &self,
        mixtures: &Mixtures,
        scores: ArrayView2<f64>,
        rows: Range<usize>,
        columns: Range<usize>,
    ) -> Array2<f64> {
        less_fit(mixtures, scores.t(), self.basis.view(), rows, columns)
    }

    /// Takes out the largest isolated residuals in turn, refitting the row without them.
    pub(crate) fn wild_cells(
        &self,
        mixtures: &Mixtures,
        row: usize,
        whole: &Array1<f64>,
        bars: &[f64],
        limits: &WildLimits,
    ) -> Vec<Cell> {
        let columns = bars.len();
        let (mut left, mut cells, mut excess) = (whole.clone(), Vec::new(), Array1::zeros(0));
        let mut open: Vec<bool> =
            self.freedom.iter().map(|freedom| *freedom > limits.least_freedom).collect();
        for _ in 0..2 * limits.most_per_row {
            let size = |j: usize| left[j] * left[j] / self.freedom[j];
            let candidates = (0..columns).filter(|&j| open[j] && left[j].abs() > bars[j]);
            let Some(peak) = candidates.max_by(|&a, &b| size(a).total_cmp(&size(b))) else { break };
            // A ray lights one pixel or two.
            let runs =
                [peak..peak + 1, peak.saturating_sub(1)..peak + 1, peak..columns.min(peak + 2)];
            for run in runs.into_iter().filter(|run| run.clone().all(|j| open[j])) {
                let trial: Vec<usize> = cells.iter().copied().chain(run.clone()).collect();
                let Some((amounts, rest)) = self.refit(whole, &trial) else { continue };
                let height = amounts[cells.len() + peak - run.start].abs();
                let around = run.start.saturating_sub(2)..columns.min(run.end + 2);
                if rest.slice(s![around]).iter().all(|value| value.abs() < limits.shoulder * height)
                {
                    (cells, excess, left) = (trial, amounts, rest);
                    break;
                }
            }
            open[peak.saturating_sub(1)..columns.min(peak + 2)].fill(false);
        }
        let bar = limits.over_row * upper_median(left.abs().to_vec());
        let mut values = Vec::new();
        mixtures.load(row..row + 1, 0..columns, &mut values);
        let plausible = cells.len() < limits.most_per_row;
        let wild =
            cells.into_iter().zip(excess).filter(|(_, excess)| plausible && excess.abs() > bar);
        wild.map(|(j, excess)| mixtures.cell(row, j, values[j] - excess)).collect()
    }

    /// How far `cells` exceed a fit that ignores them, and that fit's residual.
    fn refit(&self, residual: &Array1<f64>, cells: &[usize]) -> Option<(Array1<f64>, Array1<f64>)> {
        let count = residual.len() as f64;
        let at_cells = self.basis.select(Axis(1), cells);
        // The row's mean is fitted too, which gives every cell a leverage of 1 / p more.
        let leverage = (product(at_cells.t(), at_cells.view()) + 1.0) / count;
        let solver = inverse((Array2::<f64>::eye(cells.len()) - leverage).view()).ok()?;
        let excess = solver.dot(&residual.select(Axis(0), cells));
        let scores = at_cells.dot(&excess).insert_axis(Axis(0));
        let leak =
            (product(scores.view(), self.basis.view()).remove_axis(Axis(0)) + excess.sum()) / count;
        let mut rest = leak + residual;
        cells.iter().for_each(|&cell| rest[cell] = 0.0);
        Some((excess, rest))
    }
}
