//! From independent to pure: the change of basis that makes proportions and sources non-negative.
//!
//! Among all such bases it takes the one that fits most tightly around the mixtures (minimum
//! volume). Negative values are penalised rather than forbidden, so that noise is tolerated.

use ndarray::{Array1, Array2, ArrayView2, Axis, s};

use crate::context::spans;
use crate::descent::{Evaluation, minimise};
use crate::error::require;
use crate::linalg::{STRIP, flat, inverse, product};
use crate::{Context, Result};

/// Tolerated negative values, as a share of the mean proportion. Tightening in stages avoids the
/// local minima of the last, which is run twice: without a margin, and with one.
const STAGES: [f64; 5] = [0.3, 0.1, 0.03, 0.01, 0.01];
/// The same for a source, as a share of its root mean square, relative to that of a proportion.
const SOURCE_TOLERANCE: f64 = 0.5;
/// The margin is estimated from half of the mixtures at most, and never exceeds this.
const WIDEST_MARGIN: f64 = 0.25;

/// A basis in which the model is as non-negative as it can be.
#[derive(Clone, Debug)]
pub struct Refinement {
    /// k x k: the new sources are this times the old ones.
    pub transform: Array2<f64>,
    /// Whether the last stage met its tolerance.
    pub converged: bool,
    /// Steps taken in all stages.
    pub iterations: usize,
}

/// Refines a model `mixing · sources`, whose residuals have the root mean square `noise`.
///
/// # Errors
/// If the shapes do not match, or the model is singular.
pub fn refine(
    mixing: ArrayView2<f64>,
    sources: ArrayView2<f64>,
    noise: f64,
    context: Context,
) -> Result<Refinement> {
    let order = sources.nrows();
    require(order > 0 && mixing.ncols() == order, "mixing needs one column per source")?;
    context.require_memory(4 * mixing.len())?;
    let unit = mixing.fold(f64::MIN_POSITIVE, |most, value| most.max(value.abs()));
    let (proportions, noise) =
        ((&mixing.t() / unit).as_standard_layout().into_owned(), noise / unit);
    let proportion_errors = inverse(product(sources, sources.t()).view())?;
    let source_errors = inverse(product(proportions.view(), proportions.t()).view())?;
    let deviations = |map: ArrayView2<f64>, errors: &Array2<f64>| {
        (product(map, errors.view()) * map).sum_axis(Axis(1)).abs().sqrt() * noise
    };
    let mean_squares = product(sources, sources.t()) / sources.ncols() as f64;

    let start = proportions
        .map_axis(Axis(1), |row| 1.0 / row.abs().mean().unwrap_or(1.0).copysign(row.sum()));
    let mut basis = Array2::from_diag(&start);
    let (mut converged, mut iterations) = (false, 0);
    for (stage, tolerance) in STAGES.into_iter().enumerate() {
        let margins = if stage + 1 == STAGES.len() {
            margins(product(basis.view(), proportions.view()))
        } else {
            Array1::zeros(order)
        };
        let dual = inverse(basis.view())?.reversed_axes();
        let sizes = (product(dual.view(), mean_squares.view()) * &dual).sum_axis(Axis(1)).sqrt();
        let on_proportions = Wall {
            slack: deviations(basis.view(), &proportion_errors) - margins,
            softness: Array1::from_elem(order, tolerance),
        };
        let on_sources = Wall {
            slack: 2.0 * deviations(dual.view(), &source_errors),
            softness: sizes * (SOURCE_TOLERANCE * tolerance),
        };
        let means = proportions.mean_axis(Axis(1)).expect("there are mixtures");
        let evaluate = |basis: &Array2<f64>| {
            let Ok(dual) = inverse(basis.view()) else {
                let zeros = Array2::zeros(basis.dim());
                return Ok(Evaluation::plain(f64::INFINITY, zeros.clone(), zeros));
            };
            let mixed = on_proportions.penalty(basis.view(), proportions.view(), context)?;
            let pure = on_sources.penalty(dual.t(), sources, context)?;
            // The mean proportions fix the scale: at the optimum each is about 1.
            let levels = basis.dot(&means);
            Ok(Evaluation::plain(
                levels.sum() + mixed.loss + pure.loss,
                mixed.gradient - pure.gradient.t() + &levels,
                mixed.curvature + pure.curvature.t() + 1.0,
            ))
        };
        let found = minimise(basis, 1e-3, 1000, evaluate)?;
        (basis, converged) = (found.demixing, found.converged);
        iterations += found.iterations;
    }
    Ok(Refinement { transform: inverse(basis.view())?.reversed_axes(), converged, iterations })
}

/// How far the true faces probably lie outside the tightest ones.
///
/// A tight face rests on k − 1 mixtures, as the smallest of a sample rests on its lowest value. The
/// distance to the next k estimates the gap. It is 0 where many mixtures truly lack a source.
fn margins(proportions: Array2<f64>) -> Array1<f64> {
    let (order, count) = proportions.dim();
    proportions.map_axis(Axis(1), |row| {
        if count < 4 * order {
            return 0.0;
        }
        row.to_vec()
            .select_nth_unstable_by(2 * order - 1, f64::total_cmp)
            .1
            .clamp(0.0, WIDEST_MARGIN)
    })
}

/// A quadratic penalty on each row's values below minus its `slack`.
struct Wall {
    slack: Array1<f64>,
    softness: Array1<f64>,
}

impl Wall {
    /// The mean penalty of `map · values`, with its derivatives for a relative step of `map`.
    fn penalty(
        &self,
        map: ArrayView2<f64>,
        values: ArrayView2<f64>,
        context: Context,
    ) -> Result<Evaluation> {
        let (order, count) = values.dim();
        let piece = |range: std::ops::Range<usize>| {
            let zeros = Array2::zeros((order, order));
            let mut sums = Evaluation::plain(0.0, zeros.clone(), zeros);
            for span in spans(range, STRIP) {
                let mapped = product(map, values.slice(s![.., span.clone()]));
                for (row, entries) in flat(&mapped).chunks_exact(span.len()).enumerate() {
                    let (slack, weight) =
                        (self.slack[row], self.softness[row].powi(-2) / count as f64);
                    // Few values are past the wall, so they are visited one by one.
                    for (column, entry) in entries.iter().enumerate().filter(|(_, v)| **v < -slack)
                    {
                        let depth = entry + slack;
                        sums.loss += 0.5 * weight * depth * depth;
                        for (other, value) in mapped.column(column).iter().enumerate() {
                            sums.gradient[[row, other]] += weight * depth * value;
                            sums.curvature[[row, other]] += weight * value * value;
                        }
                    }
                }
            }
            Ok(sums)
        };
        context.reduce(count, 4 * STRIP, piece, |sums, part| {
            sums.loss += part.loss;
            sums.gradient += &part.gradient;
            sums.curvature += &part.curvature;
        })
    }
}
