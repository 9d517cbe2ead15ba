//! The Kaiser-Meyer-Olkin index of the residuals, for every order from one eigendecomposition.

use ndarray::{Array1, Array2, ArrayView2, Axis, s};

use crate::data::Mixtures;
use crate::data::whiten::principal_axes;
use crate::numerics::linalg::{product, row_of};
use crate::numerics::simd::{add_scaled, sum_pairs, vectorized};
use crate::numerics::{Context, Error, Result};

/// What uncorrelated noise scores, and so what data score of which nothing is left.
const NO_COMMON_FACTOR: f64 = 0.5;

/// The index after removing 0, 1, ..., `order` components, along the shorter side of the data.
///
/// # Errors
/// If the data are constant, or their rank is below `order`.
pub fn kmo(mixtures: &Mixtures, order: usize, context: Context) -> Result<Array1<f64>> {
    let gram = mixtures.gram(context)?;
    let (variances, axes) = principal_axes(mixtures, gram.view(), gram.nrows(), context)?;
    match variances.len() {
        0 => return Err(Error::Constant),
        rank if rank < order => return Err(Error::AboveRank { requested: order, rank }),
        _ => {}
    }
    context.require_memory(4 * gram.len())?;
    // Partial correlations are the correlations of the inverse covariance, but for their sign.
    let sums = context.map([variances.clone(), variances.recip()], |weights| {
        squared_correlations(axes.view(), &weights, order, context)
    })?;
    let index = |(plain, partial): (&f64, &f64)| match plain + partial {
        both if both > 0.0 => plain / both,
        _ => NO_COMMON_FACTOR,
    };
    Ok(sums[0].iter().zip(&sums[1]).map(index).collect())
}

/// Per order n, Σ r² off the diagonal of Σᵢ wᵢ vᵢ vᵢᵀ over the axes after the n-th.
fn squared_correlations(
    axes: ArrayView2<f64>,
    weights: &Array1<f64>,
    order: usize,
    context: Context,
) -> Result<Vec<f64>> {
    // Built up from the weakest axes: taking the strongest away would leave only their rounding.
    let weak = axes.slice(s![order.., ..]);
    let weighted = &weak * &weights.slice(s![order..]).insert_axis(Axis(1));
    let mut matrix: Array2<f64> = product(weak.t(), weighted.view());
    let mut sums = vec![0.0; order + 1];
    for removed in (0..=order).rev() {
        context.check()?;
        if removed < order {
            let axis = row_of(axes, removed);
            vectorized!(for (mut row, value) in matrix.rows_mut().into_iter().zip(axis) {
                add_scaled(row.as_slice_mut().expect("contiguous"), weights[removed] * value, axis);
            });
        }
        let floor = 1e-24 * matrix.diag().sum();
        let scales: Vec<f64> =
            matrix.diag().iter().map(|&d| if d > floor { 1.0 / d } else { 0.0 }).collect();
        vectorized!(for (i, scale) in scales.iter().enumerate() {
            let below = &row_of(matrix.view(), i)[..i];
            sums[removed] +=
                scale * sum_pairs(below, &scales, |entry, scale| entry * entry * scale);
        });
    }
    Ok(sums)
}
