//! From independent to pure: the change of basis that makes proportions and sources non-negative.
//!
//! Among all such bases it takes the one that fits most tightly around the mixtures (minimum
//! volume). Negative values are penalised rather than forbidden, so that noise is tolerated.

use ndarray::{Array1, Array2, ArrayView2, Axis, s};

use crate::descent::{Evaluation, minimise};
use crate::error::require;
use crate::linalg::{STRIP, add_product, inverse, product};
use crate::{Context, Result};

/// Tolerated negative values, as a share of the mean proportion. Tightening in stages avoids the
/// local minima of the last stage.
const STAGES: [f64; 4] = [0.3, 0.1, 0.03, 0.01];
/// The tolerance of a source, as a share of its root mean square, relative to that of a proportion.
const SOURCE_TOLERANCE: f64 = 1.0;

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
    for tolerance in STAGES {
        let dual = inverse(basis.view())?.reversed_axes();
        let sizes = (product(dual.view(), mean_squares.view()) * &dual).sum_axis(Axis(1)).sqrt();
        let on_proportions = Wall {
            slack: deviations(basis.view(), &proportion_errors),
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
            for span in crate::context::spans(range, STRIP) {
                let mut mapped = product(map, values.slice(s![.., span]));
                let mut forces = mapped.clone();
                let mut stiffness = Array2::zeros(mapped.dim());
                for (row, (force, stiff)) in
                    forces.rows_mut().into_iter().zip(stiffness.rows_mut()).enumerate()
                {
                    let (slack, weight) =
                        (self.slack[row], self.softness[row].powi(-2) / count as f64);
                    ndarray::Zip::from(force).and(stiff).for_each(|force, stiff| {
                        let depth = (*force + slack).min(0.0);
                        (*force, *stiff) = (weight * depth, if depth < 0.0 { weight } else { 0.0 });
                    });
                }
                for (row, force) in forces.rows().into_iter().enumerate() {
                    sums.loss +=
                        0.5 * force.dot(&force) * self.softness[row].powi(2) * count as f64;
                }
                add_product(sums.gradient.view_mut(), 1.0, forces.view(), mapped.t());
                mapped.mapv_inplace(|value| value * value);
                add_product(sums.curvature.view_mut(), 1.0, stiffness.view(), mapped.t());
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
