//! Infomax, solved as maximum likelihood (Bell and Sejnowski, 1995).
//!
//! A source has the density 1 / cosh y. In the extended form (Lee, Girolami and Sejnowski, 1999)
//! minus its log density is y²/2 ± log cosh y, and each source chooses its sign.

use ndarray::{Array1, Array2, ArrayView2, Axis};

use super::moments::moments;
use super::{Contrast, Schedule};
use crate::ica::separate::each_order;
use crate::ica::{Separation, Separator, Settings, Subspace};
use crate::numerics::descent::{Evaluation, Minimum, minimise};
use crate::numerics::linalg::{nearest_orthogonal, product};
use crate::numerics::{Context, Result};

/// The Infomax algorithm. Its sources have variance 1, but need not be uncorrelated.
#[derive(Clone, Debug, Default)]
pub struct Infomax {
    /// Whether to separate sources that are flatter than a Gaussian, such as mains hum. `None`
    /// starts with the plain form, and goes on to the extended one if it meets such a source.
    pub extended: Option<bool>,
    /// The start and the stopping rule.
    pub schedule: Schedule,
}

impl Infomax {
    pub(crate) fn from_settings(settings: &Settings) -> Result<Self> {
        Ok(Self {
            extended: settings.optional("extended")?,
            schedule: Schedule::from_settings(settings)?,
        })
    }
}

impl Separator for Infomax {
    fn separate(
        &self,
        subspace: &Subspace,
        orders: &[usize],
        context: Context,
    ) -> Result<Vec<Separation>> {
        each_order(subspace, orders, context, |whitened| {
            let Schedule { tolerance, max_iterations, .. } = self.schedule;
            let start = nearest_orthogonal(self.schedule.first_matrix(whitened)?.view())?;
            let solve = |start, extended| {
                let evaluate =
                    |demixing: &Array2<f64>| evaluate(whitened, demixing, extended, context);
                minimise(start, tolerance, None, max_iterations, evaluate)
            };
            let mut found = solve(start, self.extended == Some(true))?;
            if self.extended.is_none()
                && evaluate(whitened, &found.matrix, true, context)?
                    .signs
                    .iter()
                    .any(|sign| *sign < 0.0)
            {
                let steps = found.iterations;
                found = solve(found.matrix, true)?;
                found.iterations += steps;
            }
            for mut row in found.matrix.rows_mut() {
                row /= row.dot(&row).sqrt();
            }
            let Minimum { matrix: demixing, converged, iterations } = found;
            Ok(Separation { demixing, converged, iterations })
        })
    }
}

fn evaluate(
    whitened: ArrayView2<f64>,
    demixing: &Array2<f64>,
    extended: bool,
    context: Context,
) -> Result<Evaluation> {
    let means = moments::<f32>(whitened, demixing.view(), Contrast::LogCosh, true, context)?;
    let gradient = product(means.gradient.view(), demixing.t());
    if !extended {
        return Ok(Evaluation::plain(means.log_cosh.sum(), gradient, means.curvature));
    }
    let covariance = product(demixing.view(), demixing.t());
    let peakedness = &means.slope * &covariance.diag() - gradient.diag();
    let signs: Array1<f64> = peakedness.mapv(|value| 1f64.copysign(value));
    let by_row = signs.view().insert_axis(Axis(1));
    Ok(Evaluation {
        loss: 0.5 * covariance.diag().sum(),
        curvature: means.curvature * by_row + covariance.diag(),
        gradient: gradient * by_row + covariance,
        signed_losses: means.log_cosh,
        signs,
    })
}
