//! Finds wild cells, and measures noise, from what one half of the rows cannot predict of the other.
//!
//! A large cosmic ray becomes a principal component of its own, and so leaves no residual in a
//! model that includes it. In the other half's model it stays whole. A real band, however narrow,
//! is in both halves.

use std::ops::Range;

use ndarray::{Array1, Array2, ArrayView2, Axis, s};

use crate::context::spans;
use crate::linalg::{add_product, inner_products, inverse, product, row_of};
use crate::simd::{dot, vectorized};
use crate::splits::whiten_halves;
use crate::{Cell, Context, Mixtures, Result};

/// Rows that are judged together. Up to two of them may be hit in the same variable.
const BAND: usize = 256;
const STRIP: usize = 256;
/// A wild cell exceeds its variable's third largest residual, and its row's median one, this often.
const OVER_VARIABLE: f64 = 5.0;
const OVER_ROW: f64 = 15.0;
/// Its neighbours, two on each side, stay under this share of it.
const SHOULDER: f64 = 0.2;
/// A row with this many sharp features has a structure of its own.
const MOST_PER_ROW: usize = 16;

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
    /// Correlations between the halves' whitened components.
    pub cross: Array2<f64>,
}

/// Screens the rows of each half with up to `order` principal components of the other.
///
/// # Errors
/// If a half is empty, or names a row that does not exist.
pub fn screen(
    mixtures: &Mixtures,
    halves: &[Vec<usize>; 2],
    order: usize,
    context: Context,
) -> Result<Screening> {
    let columns = mixtures.columns();
    let bases = whiten_halves(mixtures, halves, order, context)?;
    let freedom = bases.each_ref().map(|basis| {
        basis.pow2().sum_axis(Axis(0)).mapv(|sum| (1.0 - (sum + 1.0) / columns as f64).max(1e-12))
    });
    let bands = (0..2).flat_map(|half| {
        let height = halves[half].len().div_ceil(halves[half].len().div_ceil(BAND));
        halves[half].chunks(height).map(move |rows| (rows, 1 - half))
    });
    let bands: Vec<_> = bands.collect();
    let screened = context.map(&bands, |&(rows, other)| {
        let mixtures = mixtures.select(rows)?;
        let basis = bases[other].view();
        let scores = mixtures.combine_columns(basis, context)? / columns as f64;
        Band { mixtures, basis, scores, freedom: &freedom[other] }.screen(context)
    })?;

    let mut wild = Vec::new();
    let [mut squares, mut unpredicted] = [(); 2].map(|()| Array1::<f64>::zeros(columns));
    let mut row_noise = Array1::zeros(mixtures.rows());
    for (&(rows, other), band) in bands.iter().zip(screened) {
        wild.extend(band.wild);
        unpredicted += &(&band.variable_squares / &freedom[other].pow2());
        squares += &band.variable_squares;
        rows.iter().zip(band.row_noise).for_each(|(&row, noise)| row_noise[row] = noise);
    }
    let in_units = |squares: Array1<f64>| {
        (squares / (halves[0].len() + halves[1].len()) as f64).sqrt() / mixtures.scale()
    };
    Ok(Screening {
        wild: without_shared_bands(wild, columns),
        variable_noise: in_units(squares),
        unpredicted: in_units(unpredicted),
        row_noise: row_noise / mixtures.scale(),
        cross: inner_products(bases[0].view(), bases[1].view(), context)? / columns as f64,
    })
}

/// Rays strike anywhere. More hits in one variable than chance explains are a band of a rare source.
fn without_shared_bands(mut wild: Vec<Cell>, columns: usize) -> Vec<Cell> {
    let mut hits = vec![0; columns];
    wild.iter().for_each(|cell| hits[cell.column] += 1);
    let rate = wild.len() as f64 / columns as f64;
    let log_chance = |count: usize| (1..=count).map(|i| (rate / i as f64).ln()).sum::<f64>() - rate;
    let by_chance = |count: usize| {
        count < 2 || count as f64 <= rate || columns as f64 * log_chance(count).exp() > 0.05
    };
    wild.retain(|cell| by_chance(hits[cell.column]));
    wild
}

/// Some rows, and a model that was fitted without them.
struct Band<'a, 'data> {
    mixtures: Mixtures<'data>,
    basis: ArrayView2<'a, f64>,
    scores: Array2<f64>,
    /// Per variable, one minus its leverage in the basis and the row's mean.
    freedom: &'a Array1<f64>,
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
        let mut buffer = Vec::new();
        let shape = self.mixtures.load(rows.clone(), columns.clone(), &mut buffer).dim();
        let mut tile = Array2::from_shape_vec(shape, buffer).expect("the tile's own shape");
        let (scores, basis) = (self.scores.slice(s![.., rows]), self.basis.slice(s![.., columns]));
        add_product(tile.view_mut(), -1.0, scores.t(), basis);
        tile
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

    fn screen(&self, context: Context) -> Result<Findings> {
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
        let floor = median(third.clone()).sqrt().max(self.mixtures.rounding_level(explained));
        let bars: Vec<f64> =
            third.iter().map(|square| OVER_VARIABLE * square.sqrt().max(floor)).collect();
        let over = (0..columns).filter(|&j| rows >= 4 && first[j].sqrt() > bars[j]);
        let suspects: std::collections::BTreeSet<usize> = over.map(|j| all.holder[j]).collect();
        let wild = context.map(suspects, |row| self.wild_cells(row, &bars))?.concat();
        Ok(Findings {
            wild,
            variable_squares: all.by_variable.into(),
            row_noise: (Array1::from(all.by_row) / columns as f64).sqrt(),
        })
    }

    /// Takes out the largest isolated residuals in turn, refitting the row without them.
    fn wild_cells(&self, row: usize, bars: &[f64]) -> Result<Vec<Cell>> {
        let columns = bars.len();
        let whole = self.residuals(row..row + 1, 0..columns).remove_axis(Axis(0));
        let (mut left, mut cells, mut excess) = (whole.clone(), Vec::new(), Array1::zeros(0));
        let mut open: Vec<bool> = self.freedom.iter().map(|freedom| *freedom > 0.05).collect();
        for _ in 0..2 * MOST_PER_ROW {
            let size = |j: usize| left[j] * left[j] / self.freedom[j];
            let candidates = (0..columns).filter(|&j| open[j] && left[j].abs() > bars[j]);
            let Some(peak) = candidates.max_by(|&a, &b| size(a).total_cmp(&size(b))) else { break };
            // A ray lights one pixel or two.
            let runs =
                [peak..peak + 1, peak.saturating_sub(1)..peak + 1, peak..columns.min(peak + 2)];
            for run in runs.into_iter().filter(|run| run.clone().all(|j| open[j])) {
                let trial: Vec<usize> = cells.iter().copied().chain(run.clone()).collect();
                let Some((amounts, rest)) = self.refit(&whole, &trial) else { continue };
                let height = amounts[cells.len() + peak - run.start].abs();
                let around = run.start.saturating_sub(2)..columns.min(run.end + 2);
                if rest.slice(s![around]).iter().all(|value| value.abs() < SHOULDER * height) {
                    (cells, excess, left) = (trial, amounts, rest);
                    break;
                }
            }
            open[peak.saturating_sub(1)..columns.min(peak + 2)].fill(false);
        }
        let bar = OVER_ROW * median(left.abs().to_vec());
        let mut values = Vec::new();
        self.mixtures.load(row..row + 1, 0..columns, &mut values);
        let plausible = cells.len() < MOST_PER_ROW;
        let wild =
            cells.into_iter().zip(excess).filter(|(_, excess)| plausible && excess.abs() > bar);
        Ok(wild.map(|(j, excess)| self.mixtures.cell(row, j, values[j] - excess)).collect())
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
        let leak = (product(scores.view(), self.basis).remove_axis(Axis(0)) + excess.sum()) / count;
        let mut rest = leak + residual;
        cells.iter().for_each(|&cell| rest[cell] = 0.0);
        Some((excess, rest))
    }
}

fn median(mut values: Vec<f64>) -> f64 {
    let middle = values.len() / 2;
    *values.select_nth_unstable_by(middle, f64::total_cmp).1
}
