//! How many components a number of observations can support (Hyvärinen et al. 1999).
//!
//! Observations that are correlated over w points count as N / w, and what is overlearned from
//! them is a bump of that width instead of a spike.

use ndarray::{Array1, ArrayView2, Axis};

use crate::data::Whitening;
use crate::numerics::linalg::{by_rows, row_of};
use crate::numerics::simd::{dot, vectorized};
use crate::numerics::{Context, Result};

/// The thresholds of [`sample_size`].
#[derive(Clone, Copy, Debug)]
pub struct SampleSizeLimits {
    /// Lags are summed until the autocorrelation falls below this.
    pub uncorrelated: f64,
    /// An order is supported while the kurtosis that chance reaches stays below this.
    pub typical_kurtosis: f64,
    /// The largest sample kurtosis in k dimensions is this many deviations, times √k.
    pub search_gain: f64,
    /// A subspace holds a spike if one observation has this leverage.
    pub spike_leverage: f64,
    /// An eigenvalue stands clear of the noise at this multiple of the Marchenko-Pastur edge.
    pub over_noise_edge: f64,
}

/// How many independent observations some whitened signals are worth, and what follows from it.
#[derive(Clone, Copy, Debug)]
pub struct SampleSize {
    /// N / Σ ρ(τ)², where ρ is the signals' mean autocorrelation.
    pub effective: f64,
    /// The deviation of the sample kurtosis of Gaussian data: √(24 Σ ρ(τ)⁴ / N).
    pub kurtosis_error: f64,
    /// The excess kurtosis that ICA can reach by chance in as many Gaussian signals.
    pub chance_kurtosis: f64,
    /// The largest order that is safe from overlearning. It is at least 1.
    pub supported_order: usize,
}

/// The sample size of centred rows of equal variance.
///
/// # Errors
/// If interrupted.
pub fn sample_size(
    signals: ArrayView2<f64>,
    limits: &SampleSizeLimits,
    context: Context,
) -> Result<SampleSize> {
    let signals = by_rows(signals);
    let (rows, count) = signals.dim();
    let context = context.parallel_if(rows * count > 1 << 19);
    let covariance = |lag: usize| -> Result<f64> {
        let each = context.map(0..rows, |row| {
            let signal = row_of(signals.view(), row);
            Ok(vectorized!(dot(&signal[lag..], signal)))
        })?;
        Ok(each.iter().sum())
    };
    let variance = covariance(0)?;
    // Lags grow geometrically, and the trapezoid rule fills in between them.
    let (mut lag, mut last, mut lengths) = (0, 1f64, [0.0; 2]);
    while last > limits.uncorrelated && lag + 1 + lag / 2 < count && variance > 0.0 {
        let stride = 1 + lag / 2;
        lag += stride;
        let correlation = covariance(lag)? / variance;
        for (length, power) in lengths.iter_mut().zip([2, 4]) {
            *length += stride as f64 * (last.powi(power) + correlation.powi(power));
        }
        last = correlation.abs();
    }
    let [for_correlation, for_kurtosis] =
        lengths.map(|length| count as f64 / f64::max(length, 1.0));
    let chance = |order| chance_kurtosis(order, for_kurtosis, limits);
    let supported = (2..).take_while(|&order| chance(order) <= limits.typical_kurtosis).last();
    Ok(SampleSize {
        effective: for_correlation,
        kurtosis_error: (24.0 / for_kurtosis).sqrt(),
        chance_kurtosis: chance(rows),
        supported_order: supported.unwrap_or(1),
    })
}

/// It has two parts. One observation can be isolated, with the largest of N χ² values as its
/// squared height. And the sample kurtosis, of deviation √(24/N), is maximised in k dimensions.
fn chance_kurtosis(order: usize, size: f64, limits: &SampleSizeLimits) -> f64 {
    let (k, size) = (order as f64, size.max(2.0));
    // Wilson and Hilferty's approximation of the χ² quantile.
    let spread = 2.0 / (9.0 * k);
    let height = k * (1.0 - spread + (2.0 * size.ln() * spread).sqrt()).powi(3);
    height.min(size).powi(2) / size + limits.search_gain * (24.0 * k / size).sqrt()
}

impl Whitening {
    /// As [`sample_size`], but an order is also supported if it stands clear of the noise floor.
    ///
    /// # Errors
    /// If interrupted.
    pub fn sample_size(&self, limits: &SampleSizeLimits, context: Context) -> Result<SampleSize> {
        let mut size = sample_size(self.components(), limits, context)?;
        if size.supported_order < self.order() {
            size.supported_order =
                size.supported_order.max(self.above_floor(size.effective, limits));
        }
        Ok(size)
    }

    /// The largest order that holds no one-point spike, and whose last eigenvalue exceeds the edge
    /// of the Marchenko-Pastur law for what it leaves.
    fn above_floor(&self, size: f64, limits: &SampleSizeLimits) -> usize {
        let rows = self.loadings.ncols() as f64;
        let (short, long) = (rows.min(size), rows.max(size));
        let edge = (1.0 + (short / long).sqrt()).powi(2);
        let mut squares = Array1::<f64>::zeros(self.components.ncols());
        let (mut left, mut found) = (1.0, 0);
        for (index, (share, row)) in
            self.explained().iter().zip(self.components.axis_iter(Axis(0))).enumerate()
        {
            squares.zip_mut_with(&row, |sum, z| *sum += z * z);
            let order = (index + 1) as f64;
            if squares.iter().any(|sum| *sum > limits.spike_leverage * squares.len() as f64)
                || order + 2.0 > rows
            {
                break;
            }
            left -= share;
            if *share > limits.over_noise_edge * edge * left / (short - order).max(1.0) {
                found = index + 1;
            }
        }
        found
    }
}
