//! FastICA: the fixed-point iteration w ← E[z g(wᵀz)] − E[g′(wᵀz)] w (Hyvärinen and Oja, 1997).

use ndarray::{Array2, ArrayView2, Axis, s};

use super::moments::moments;
use super::{Contrast, Schedule};
use crate::ica::separate::each_order;
use crate::ica::{Separation, Separator, Settings, Subspace};
use crate::numerics::linalg::{add_product, nearest_orthogonal, product};
use crate::numerics::{Context, Error, Result};

/// With few observations the path to a solution is chaotic, and single precision would take
/// another. Above this many values it is not, and time matters more.
const DOUBLE_UP_TO: usize = 1 << 21;
/// An iteration that takes more steps than this is cycling or wandering, and is damped.
const UNDAMPED: usize = 200;

/// The FastICA algorithm.
#[derive(Clone, Debug, Default)]
pub struct FastIca {
    /// The measure of non-Gaussianity.
    pub contrast: Contrast,
    /// Find the components one after another, instead of all at once.
    pub deflation: bool,
    /// The start and the stopping rule.
    pub schedule: Schedule,
}

impl Separator for FastIca {
    fn separate(
        &self,
        subspace: &Subspace,
        orders: &[usize],
        context: Context,
    ) -> Result<Vec<Separation>> {
        each_order(subspace, orders, context, |whitened| {
            let start = self.schedule.first_matrix(whitened)?;
            if self.deflation {
                self.one_by_one(whitened, start, context)
            } else {
                let start = nearest_orthogonal(start.view())?;
                self.iterate(whitened, start, |step| nearest_orthogonal(step.view()), context)
            }
        })
    }
}

impl FastIca {
    pub(crate) fn from_settings(settings: &Settings) -> Result<Self> {
        let contrast = match settings.required::<String>("contrast")?.as_str() {
            "logcosh" => Contrast::LogCosh,
            "exp" => Contrast::Exp,
            "cube" => Contrast::Cube,
            name => return Err(Error::Argument(format!("no contrast is named {name:?}"))),
        };
        let schedule = Schedule::from_settings(settings)?;
        Ok(Self { contrast, deflation: settings.required("deflation")?, schedule })
    }

    fn one_by_one(
        &self,
        whitened: ArrayView2<f64>,
        mut demixing: Array2<f64>,
        context: Context,
    ) -> Result<Separation> {
        let (mut converged, mut iterations) = (true, 0);
        for unit in 0..demixing.nrows() {
            let found = demixing.slice(s![..unit, ..]);
            let decorrelate = |mut row: Array2<f64>| {
                for _ in 0..2 {
                    let overlap = product(row.view(), found.t());
                    add_product(row.view_mut(), -1.0, overlap.view(), found);
                }
                unit_length(row)
            };
            let start = unit_length(demixing.slice(s![unit..=unit, ..]).to_owned())?;
            let row = self.iterate(whitened, start, decorrelate, context)?;
            demixing.row_mut(unit).assign(&row.demixing.row(0));
            converged &= row.converged;
            iterations = row.iterations.max(iterations);
        }
        Ok(Separation { demixing, converged, iterations })
    }

    fn iterate(
        &self,
        whitened: ArrayView2<f64>,
        mut demixing: Array2<f64>,
        constrain: impl Fn(Array2<f64>) -> Result<Array2<f64>>,
        context: Context,
    ) -> Result<Separation> {
        let moments = if whitened.len() > DOUBLE_UP_TO { moments::<f32> } else { moments::<f64> };
        let (mut converged, mut iterations) = (false, 0);
        while !converged && iterations < self.schedule.max_iterations.max(1) {
            let means = moments(whitened, demixing.view(), self.contrast, false, context)?;
            let mut next =
                constrain(means.gradient - &demixing * &means.slope.insert_axis(Axis(1)))?;
            let cosines = (&next * &demixing).sum_axis(Axis(1));
            converged = cosines.iter().all(|cos| (cos.abs() - 1.0).abs() < self.schedule.tolerance);
            if !converged && iterations >= UNDAMPED {
                // Going only part of the way moves no fixed point.
                let damping = cosines.signum() * (iterations / UNDAMPED).min(4) as f64;
                next = constrain(next + &demixing * &damping.insert_axis(Axis(1)))?;
            }
            demixing = next;
            iterations += 1;
        }
        Ok(Separation { demixing, converged, iterations })
    }
}

fn unit_length(row: Array2<f64>) -> Result<Array2<f64>> {
    let length = row.pow2().sum().sqrt();
    if length.is_normal() { Ok(row / length) } else { Err(Error::Numerical("FastICA")) }
}
