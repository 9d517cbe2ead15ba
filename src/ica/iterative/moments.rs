//! One pass over the whitened data: the averages that a step of either algorithm needs.
//!
//! Tiles can be multiplied in single precision, at twice the speed, and are always summed in double.
//! That moves a step by about 1e-7, far below the sampling error of the averages themselves.

use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut2};

use super::real::Real;
use crate::numerics::context::spans;
use crate::numerics::linalg::{row_of, set_product};
use crate::numerics::simd::{LANES, total, vectorized};
use crate::numerics::{Context, Result};

const TILE: usize = 512;

/// The measure of non-Gaussianity G, whose derivative g is applied to the sources.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Contrast {
    /// g(y) = tanh y: a good choice in general.
    #[default]
    LogCosh,
    /// g(y) = y exp(−y²/2): the least moved by outliers.
    Exp,
    /// g(y) = y³: kurtosis.
    Cube,
}

/// Means over the observations, with y = W z.
pub(super) struct Moments {
    /// g(y) zᵀ.
    pub(super) gradient: Array2<f64>,
    /// g′(y).
    pub(super) slope: Array1<f64>,
    /// For the likelihood only: log cosh y.
    pub(super) log_cosh: Array1<f64>,
    /// For the likelihood only: g′(yᵢ) yⱼ².
    pub(super) curvature: Array2<f64>,
}

pub(super) fn moments<T: Real>(
    whitened: ArrayView2<f64>,
    demixing: ArrayView2<f64>,
    contrast: Contrast,
    likelihood: bool,
    context: Context,
) -> Result<Moments> {
    let ((units, order), count) = (demixing.dim(), whitened.ncols());
    let demixing = demixing.mapv(T::of);
    let curved = if likelihood { units } else { 0 };
    let piece = |range: std::ops::Range<usize>| {
        let mut sums = Moments {
            gradient: Array2::zeros((units, order)),
            slope: Array1::zeros(units),
            log_cosh: Array1::zeros(units),
            curvature: Array2::zeros((curved, curved)),
        };
        let longest = TILE.min(range.len().next_multiple_of(LANES));
        let [mut z, mut y, mut slopes, mut squares] =
            [order, units, curved.max(1), curved].map(|rows| vec![T::zero(); rows * longest]);
        let mut part = Array2::zeros((units, order));
        for span in spans(range, TILE) {
            context.check()?;
            // Padding with zeros adds g′(0) to the slopes, and nothing to any other sum.
            let width = span.len().next_multiple_of(LANES);
            let padding = if contrast == Contrast::Cube { 0 } else { width - span.len() };
            vectorized!(for (row, out) in z.chunks_exact_mut(width).take(order).enumerate() {
                let values = &row_of(whitened, row)[span.clone()];
                out.iter_mut().zip(values).for_each(|(out, &value)| *out = T::of(value));
                out[span.len()..].fill(T::zero());
            });
            let z = rows_of(&z, order, width);
            let out = ArrayViewMut2::from_shape((units, width), &mut y).expect("large enough");
            set_product(out, demixing.view(), z);
            vectorized!(for (unit, y) in y.chunks_exact_mut(width).take(units).enumerate() {
                let kept = if likelihood { unit * width } else { 0 };
                let slopes = &mut slopes[kept..kept + width];
                if likelihood {
                    let squares = squares[kept..].iter_mut();
                    squares.zip(&*y).for_each(|(square, y)| *square = *y * *y);
                    sums.log_cosh[unit] += sum(y, T::abs) - width as f64 * std::f64::consts::LN_2;
                }
                contrast.apply(y, slopes);
                sums.slope[unit] += sum(slopes, |slope| slope) - padding as f64;
                if likelihood {
                    sums.log_cosh[unit] += log_cosh_remainder(y);
                }
            });
            set_product(part.view_mut(), rows_of(&y, units, width), z.t());
            sums.gradient.zip_mut_with(&part, |sum, &part| *sum += part.into());
            if likelihood {
                let squares = rows_of(&squares, units, width);
                set_product(part.view_mut(), rows_of(&slopes, units, width), squares.t());
                sums.curvature.zip_mut_with(&part, |sum, &part| *sum += part.into());
            }
        }
        Ok(sums)
    };
    let grain = TILE.max((1 << 21) / (order * (units + 16))).max(count / 64);
    let sums = context.reduce(count, grain, piece, |sums, part| {
        sums.gradient += &part.gradient;
        sums.slope += &part.slope;
        sums.log_cosh += &part.log_cosh;
        sums.curvature += &part.curvature;
    })?;
    let count = count as f64;
    Ok(Moments {
        gradient: sums.gradient / count,
        slope: sums.slope / count,
        log_cosh: sums.log_cosh / count,
        curvature: sums.curvature / count,
    })
}

fn rows_of<T>(buffer: &[T], rows: usize, width: usize) -> ArrayView2<'_, T> {
    ArrayView2::from_shape((rows, width), buffer).expect("large enough")
}

impl Contrast {
    /// Replaces y by g(y), and writes g′(y) to `slopes`.
    #[inline(always)]
    fn apply<T: Real>(self, y: &mut [T], slopes: &mut [T]) {
        let (pairs, one) = (y.iter_mut().zip(slopes), T::one());
        match self {
            Self::LogCosh => {
                for (y, slope) in pairs {
                    let decay = (T::of(2.0) * y.abs()).exp_minus();
                    *y = ((one - decay) / (one + decay)).copysign(*y);
                    *slope = one - *y * *y;
                }
            }
            Self::Exp => {
                for (y, slope) in pairs {
                    let bell = (T::of(0.5) * *y * *y).exp_minus();
                    (*y, *slope) = (*y * bell, (one - *y * *y) * bell);
                }
            }
            Self::Cube => {
                for (y, slope) in pairs {
                    (*y, *slope) = (*y * *y * *y, T::of(3.0) * *y * *y);
                }
            }
        }
    }
}

#[inline(always)]
fn sum<T: Real>(values: &[T], term: impl Fn(T) -> T) -> f64 {
    let mut sums = [T::zero(); LANES];
    for values in values.as_chunks::<LANES>().0 {
        for lane in 0..LANES {
            sums[lane] += term(values[lane]);
        }
    }
    total(sums).into()
}

/// Σ ln(1 + exp(−2|y|)), from tanh y. Each term is ln(2 / (1 + |tanh y|)), so one logarithm of a
/// product serves a whole tile.
#[inline(always)]
fn log_cosh_remainder<T: Real>(tanh: &[T]) -> f64 {
    let (mut products, half) = ([T::one(); LANES], T::of(0.5));
    for tanh in tanh.as_chunks::<LANES>().0 {
        for lane in 0..LANES {
            products[lane] *= half + half * tanh[lane].abs();
        }
    }
    -std::hint::black_box(products).into_iter().map(T::into).product::<f64>().ln()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equals_the_definition_when_the_last_tile_is_padded() {
        let mut random = fastrand::Rng::with_seed(5);
        let z = Array2::from_shape_simple_fn((3, 1237), || 6.0 * (random.f64() - 0.5));
        let w = Array2::from_shape_simple_fn((3, 3), || random.f64() - 0.5);
        let found =
            moments::<f32>(z.view(), w.view(), Contrast::LogCosh, true, Context::SERIAL).unwrap();
        let y = w.dot(&z);
        let slopes = y.mapv(|y| y.cosh().powi(-2));
        let mean = |values: &Array2<f64>| values.mean_axis(ndarray::Axis(1)).unwrap();
        let errors = [
            (found.gradient - y.mapv(f64::tanh).dot(&z.t()) / 1237.0).abs().sum(),
            (found.curvature - slopes.dot(&y.pow2().t()) / 1237.0).abs().sum(),
            (found.slope - mean(&slopes)).abs().sum(),
            (found.log_cosh - mean(&y.mapv(|y| y.cosh().ln()))).abs().sum(),
        ];
        assert!(errors.iter().all(|error| *error < 3e-6), "{errors:?}");
    }
}
