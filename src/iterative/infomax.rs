//! Infomax, solved as maximum likelihood (Bell and Sejnowski, 1995).
//!
//! A source has the density 1 / cosh y. In the extended form (Lee, Girolami and Sejnowski, 1999)
//! minus its log density is y²/2 ± log cosh y, and each source chooses its sign.

use ndarray::{Array1, Array2, ArrayView2, Axis};

use super::moments::moments;
use super::{Contrast, Schedule};
use crate::descent::{Evaluation, minimise};
use crate::linalg::{nearest_orthogonal, product};
use crate::separate::each_order;
use crate::{Context, Result, Separation, Separator};

/// The Infomax algorithm. Its sources have variance 1, but need not be uncorrelated.
#[derive(Clone, Debug, Default)]
pub struct Infomax {
    /// Whether to separate sources that are flatter than a Gaussian, such as mains hum. `None`
    /// starts with the plain form, and goes on to the extended one if it meets such a source.
    pub extended: Option<bool>,
    /// The start and the stopping rule.
    pub schedule: Schedule,
}

impl Separator for Infomax {
    fn separate(
        &self,
        whitened: ArrayView2<f64>,
        orders: &[usize],
        context: Context,
    ) -> Result<Vec<Separation>> {
        each_order(whitened, orders, context, |whitened| {
            let Schedule { tolerance, max_iterations, .. } = self.schedule;
            let start = nearest_orthogonal(self.schedule.first_matrix(whitened)?.view())?;
            let solve = |start, extended| {
                let evaluate =
                    |demixing: &Array2<f64>| evaluate(whitened, demixing, extended, context);
                minimise(start, tolerance, max_iterations, evaluate)
            };
            let mut found = solve(start, self.extended == Some(true))?;
            if self.extended.is_none()
                && evaluate(whitened, &found.demixing, true, context)?
                    .signs
                    .iter()
                    .any(|sign| *sign < 0.0)
            {
                let steps = found.iterations;
                found = solve(found.demixing, true)?;
                found.iterations += steps;
            }
            for mut row in found.demixing.rows_mut() {
                row /= row.dot(&row).sqrt();
            }
            Ok(found)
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
    let pull = product(means.pull.view(), demixing.t());
    if !extended {
        return Ok(Evaluation::plain(means.log_cosh.sum(), pull, means.curvature));
    }
    let covariance = product(demixing.view(), demixing.t());
    let peakedness = &means.slope * &covariance.diag() - pull.diag();
    let signs: Array1<f64> = peakedness.mapv(|value| 1f64.copysign(value));
    let by_row = signs.view().insert_axis(Axis(1));
    Ok(Evaluation {
        loss: 0.5 * covariance.diag().sum(),
        curvature: means.curvature * by_row + covariance.diag(),
        gradient: pull * by_row + covariance,
        signed_losses: means.log_cosh,
        signs,
    })
}
