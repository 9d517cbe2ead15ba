//! From independent to pure: the change of basis that makes proportions and sources non-negative.
//!
//! Among all such bases it takes the one that fits most tightly around the mixtures (minimum
//! volume). Negative values are penalised rather than forbidden, so that noise is tolerated.

use ndarray::{Array1, Array2, ArrayView2, Axis, s};

use crate::data::Mixtures;
use crate::ica::model::standardise_rows;
use crate::ica::{Decomposition, project, unmix};
use crate::numerics::context::spans;
use crate::numerics::descent::{Evaluation, Minimum, minimise};
use crate::numerics::error::require;
use crate::numerics::linalg::{STRIP, flat, inverse, product};
use crate::numerics::{Context, Error, Result};

/// The thresholds of [`refine`].
#[derive(Clone, Debug)]
pub struct RefineLimits {
    /// Tolerated negative values in each stage, as a share of the mean proportion.
    pub stages: Vec<f64>,
    /// The same for a source, as a share of its root mean square, relative to that of a proportion.
    pub source_tolerance: f64,
    /// The most by which the last stage widens the tightest fit.
    pub widest_margin: f64,
}

/// A model that is as non-negative as it can be.
#[derive(Clone, Debug)]
pub struct Refinement {
    /// Its `converged` and `iterations` are those of the refinement.
    pub model: Decomposition,
}

/// Refines a model of these mixtures, whose residuals have the root mean square `noise`.
///
/// # Errors
/// If the shapes do not match, or the model is singular.
pub fn refine(
    mixtures: &Mixtures,
    mixing: ArrayView2<f64>,
    unmixing: ArrayView2<f64>,
    noise: f64,
    limits: &RefineLimits,
    context: Context,
) -> Result<Refinement> {
    // The same span, without the offsets that an ICA model sets apart.
    let basis = unmix(mixtures, unmixing, context)?;
    let Minimum { matrix: transform, converged, iterations } =
        tightest_basis(mixing, basis.view(), noise, limits, context)?;
    let mut sources = product(transform.view(), basis.view()).mapv_into(|value| value.max(0.0));
    let sizes = standardise_rows(&mut sources).ok_or_else(|| {
        Error::Argument("a component has no non-negative form: refine a model with fewer".into())
    })?;
    let fit = project(mixtures, sources.view(), true, context)?;
    let model = Decomposition {
        sources,
        mixing: fit.proportions,
        unmixing: product(transform.view(), unmixing) / sizes.insert_axis(Axis(1)),
        offsets: fit.offsets,
        explained: Array1::zeros(0),
        converged,
        iterations,
        noise,
    };
    Ok(Refinement { model: model.ranked(fit.misfit.view(), Array1::ones(mixtures.rows()).view()) })
}

fn tightest_basis(
    mixing: ArrayView2<f64>,
    sources: ArrayView2<f64>,
    noise: f64,
    limits: &RefineLimits,
    context: Context,
) -> Result<Minimum> {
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
    for (stage, tolerance) in limits.stages.iter().copied().enumerate() {
        let margins = if stage + 1 == limits.stages.len() {
            margins(product(basis.view(), proportions.view()), limits.widest_margin)
        } else {
            Array1::zeros(order)
        };
        let dual = inverse(basis.view())?.reversed_axes();
        let sizes = (product(dual.view(), mean_squares.view()) * &dual).sum_axis(Axis(1)).sqrt();
        let on_proportions = Penalty {
            slack: deviations(basis.view(), &proportion_errors) - margins,
            softness: Array1::from_elem(order, tolerance),
        };
        let on_sources = Penalty {
            slack: 2.0 * deviations(dual.view(), &source_errors),
            softness: sizes * (limits.source_tolerance * tolerance),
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
        (basis, converged) = (found.matrix, found.converged);
        iterations += found.iterations;
    }
    Ok(Minimum { matrix: inverse(basis.view())?.reversed_axes(), converged, iterations })
}

/// How far the true faces probably lie outside the tightest ones.
///
/// A tight face rests on k − 1 mixtures, as the smallest of a sample rests on its lowest value. The
/// distance to the next k estimates the gap. It is 0 where many mixtures truly lack a source.
fn margins(proportions: Array2<f64>, widest: f64) -> Array1<f64> {
    let (order, count) = proportions.dim();
    proportions.map_axis(Axis(1), |row| {
        if count < 4 * order {
            return 0.0;
        }
        row.to_vec().select_nth_unstable_by(2 * order - 1, f64::total_cmp).1.clamp(0.0, widest)
    })
}

/// A quadratic penalty on each row's values below minus its `slack`.
struct Penalty {
    slack: Array1<f64>,
    softness: Array1<f64>,
}

impl Penalty {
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
                    // Few values are penalised, so they are visited one by one.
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
