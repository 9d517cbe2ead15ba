//! Finds wild cells, and measures noise, from what one half of the rows cannot predict of the other.
//!
//! A large cosmic ray becomes a principal component of its own, and so leaves no residual in a
//! model that includes it. In the other half's model it stays whole. A real band, however narrow,
//! is in both halves.

use std::ops::Range;

use ndarray::{Array1, Array2, Axis, s};

use super::halves::each_half;
use crate::data::{Cell, Mixtures, Whitening};
use crate::ica::wild::{Predictor, WildLimits};
use crate::numerics::context::spans;
use crate::numerics::linalg::{inner_products, row_of};
use crate::numerics::simd::{dot, vectorized};
use crate::numerics::statistics::upper_median;
use crate::numerics::{Context, Result};

/// Rows that are judged together. Up to two of them may be hit in the same variable.
const BAND: usize = 256;
const STRIP: usize = 256;

/// What the halves' models leave of each other.
#[derive(Clone, Debug)]
pub struct Screening {
    /// Wild cells, each with the value that the rest of its row predicts.
    pub wild: Vec<Cell>,
    /// Per variable, the root mean square of its residual.
    pub variable_noise: Array1<f64>,
    /// The same for predictions from the other variables alone, in which a spike cannot hide.
    pub unpredicted: Array1<f64>,
    /// Per row, the root mean square of its residual. It is 0 for rows in neither half.
    pub row_noise: Array1<f64>,
    /// Per order, the squared canonical correlations of the halves' subspaces, summed. It ends at
    /// the lower of their ranks.
    pub shared_variance: Array1<f64>,
}

/// Screens the rows of each half with up to `order` principal components of the other.
///
/// # Errors
/// If a half is empty, or names a row that does not exist.
pub fn screen(
    mixtures: &Mixtures,
    halves: &[Vec<usize>; 2],
    order: usize,
    limits: &WildLimits,
    context: Context,
) -> Result<Screening> {
    let columns = mixtures.columns();
    let predictors = each_half(mixtures, halves, order, context, |half| {
        Ok(Predictor::new(Whitening::components_up_to(half, order, context)?))
    })?;
    let band_count = 2 + mixtures.rows() / BAND;
    context.require_memory((band_count + 16 * context.at_once(band_count)) * columns)?;
    let bands = (0..2).flat_map(|half| {
        let height = halves[half].len().div_ceil(halves[half].len().div_ceil(BAND));
        halves[half].chunks(height).map(move |rows| (rows, 1 - half))
    });
    let bands: Vec<_> = bands.collect();
    let screened = context.map(&bands, |&(rows, other)| {
        let mixtures = mixtures.select(rows)?;
        let predictor = &predictors[other];
        let scores = mixtures.combine_columns(predictor.basis.view(), context)? / columns as f64;
        Band { mixtures, predictor, scores }.screen(limits, context)
    })?;

    let mut wild = Vec::new();
    let [mut squares, mut unpredicted] = [(); 2].map(|()| Array1::<f64>::zeros(columns));
    let mut row_noise = Array1::zeros(mixtures.rows());
    for (&(rows, other), band) in bands.iter().zip(screened) {
        wild.extend(band.wild);
        unpredicted += &(&band.variable_squares / &predictors[other].freedom.pow2());
        squares += &band.variable_squares;
        rows.iter().zip(band.row_noise).for_each(|(&row, noise)| row_noise[row] = noise);
    }
    let in_units = |squares: Array1<f64>| {
        (squares / (halves[0].len() + halves[1].len()) as f64).sqrt() / mixtures.scale()
    };
    let [first, second] = &predictors;
    let cross = inner_products(first.basis.view(), second.basis.view(), context)? / columns as f64;
    Ok(Screening {
        wild,
        variable_noise: in_units(squares),
        unpredicted: in_units(unpredicted),
        row_noise: row_noise / mixtures.scale(),
        shared_variance: (1..=cross.nrows().min(cross.ncols()))
            .map(|order| cross.slice(s![..order, ..order]).pow2().sum())
            .collect(),
    })
}

/// Some rows, and a model that was fitted without them.
struct Band<'a, 'data> {
    mixtures: Mixtures<'data>,
    predictor: &'a Predictor,
    scores: Array2<f64>,
}

/// One band's share of a [`Screening`].
struct Findings {
    wild: Vec<Cell>,
    variable_squares: Array1<f64>,
    row_noise: Array1<f64>,
}

/// Squared residuals of some variables.
#[derive(Default)]
struct Tally {
    by_row: Vec<f64>,
    by_variable: Vec<f64>,
    /// The three largest of each variable.
    largest: [Vec<f64>; 3],
    /// The row that holds the very largest.
    holder: Vec<usize>,
}

impl Band<'_, '_> {
    fn residuals(&self, rows: Range<usize>, columns: Range<usize>) -> Array2<f64> {
        let scores = self.scores.slice(s![.., rows.clone()]);
        self.predictor.residuals(&self.mixtures, scores, rows, columns)
    }

    fn tally(&self, columns: Range<usize>) -> Tally {
        let width = columns.len();
        let [mut sums, mut first, mut second, mut third] = [(); 4].map(|()| vec![0.0; width]);
        let (mut holder, mut by_row) = (vec![0; width], Vec::new());
        for rows in spans(0..self.mixtures.rows(), 48) {
            let tile = self.residuals(rows.clone(), columns.clone());
            vectorized!(for (offset, row) in rows.enumerate() {
                let values = &row_of(tile.view(), offset)[..width];
                by_row.push(dot(values, values));
                let ranked = |a: f64, b: f64| if a > b { (a, b) } else { (b, a) };
                for j in 0..width {
                    let mut square = values[j] * values[j];
                    sums[j] += square;
                    holder[j] = if square > first[j] { row } else { holder[j] };
                    (first[j], square) = ranked(first[j], square);
                    (second[j], square) = ranked(second[j], square);
                    third[j] = ranked(third[j], square).0;
                }
            });
        }
        Tally { by_row, by_variable: sums, largest: [first, second, third], holder }
    }

    fn screen(&self, limits: &WildLimits, context: Context) -> Result<Findings> {
        let (rows, columns) = (self.mixtures.rows(), self.mixtures.columns());
        let mut all = Tally { by_row: vec![0.0; rows], ..Tally::default() };
        for strip in context.map(spans(0..columns, STRIP), |strip| Ok(self.tally(strip)))? {
            all.by_row.iter_mut().zip(strip.by_row).for_each(|(sum, part)| *sum += part);
            all.by_variable.extend(strip.by_variable);
            all.holder.extend(strip.holder);
            all.largest.iter_mut().zip(strip.largest).for_each(|(all, part)| all.extend(part));
        }
        let [first, _, third] = &all.largest;
        let explained = self.scores.pow2().sum() * columns as f64;
        let floor = upper_median(third.clone()).sqrt().max(self.mixtures.rounding_level(explained));
        let bars: Vec<f64> =
            third.iter().map(|square| limits.over_variable * square.sqrt().max(floor)).collect();
        let over = (0..columns).filter(|&j| rows >= 4 && first[j].sqrt() > bars[j]);
        let suspects: std::collections::BTreeSet<usize> = over.map(|j| all.holder[j]).collect();
        let wild = context.map(suspects, |row| {
            let residual = self.residuals(row..row + 1, 0..columns).remove_axis(Axis(0));
            Ok(self.predictor.wild_cells(&self.mixtures, row, &residual, &bars, limits))
        })?;
        Ok(Findings {
            wild: wild.concat(),
            variable_squares: all.by_variable.into(),
            row_noise: (Array1::from(all.by_row) / columns as f64).sqrt(),
        })
    }
}
