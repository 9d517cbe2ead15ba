//! How many components a number of observations can support (Hyvärinen et al. 1999).
//!
//! Observations that are correlated over w points count as N / w, and what is overlearned from
//! them is a bump of that width instead of a spike.

use ndarray::{Array1, ArrayView2, Axis};

use crate::linalg::{by_rows, row_of};
use crate::simd::{dot, vectorized};
use crate::{Context, Result, Whitening};

/// The excess kurtosis of a Laplace source. While chance stays below it, real sources win.
const TYPICAL_SOURCE: f64 = 3.0;
/// Autocorrelation below this adds nothing that matters to the sum of its squares.
const UNCORRELATED: f64 = 0.05;

/// How many independent observations some signals are worth.
#[derive(Clone, Copy, Debug)]
pub struct EffectiveSize {
    /// For a correlation: N / Σ ρ(τ)², where ρ is the signals' mean autocorrelation.
    pub for_correlation: f64,
    /// For a kurtosis, which is what ICA maximises: N / Σ ρ(τ)⁴.
    pub for_kurtosis: f64,
}

/// The effective size of centred rows of equal variance.
///
/// # Errors
/// If interrupted.
pub fn effective_size(signals: ArrayView2<f64>, context: Context) -> Result<EffectiveSize> {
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
    while last > UNCORRELATED && lag + 1 + lag / 2 < count && variance > 0.0 {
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
    Ok(EffectiveSize { for_correlation, for_kurtosis })
}

impl EffectiveSize {
    /// The excess kurtosis that ICA can reach by chance in Gaussian data of this order.
    ///
    /// It has two parts. One observation can be isolated, with the largest of N χ² values as its
    /// squared height. And the sample kurtosis, of deviation √(24/N), is maximised in k dimensions.
    pub fn chance_kurtosis(&self, order: usize) -> f64 {
        let (k, size) = (order as f64, self.for_kurtosis.max(2.0));
        // Wilson and Hilferty's approximation of the χ² quantile.
        let spread = 2.0 / (9.0 * k);
        let height = k * (1.0 - spread + (2.0 * size.ln() * spread).sqrt()).powi(3);
        height.min(size).powi(2) / size + 1.8 * (24.0 * k / size).sqrt()
    }

    /// The largest order at which chance cannot outscore a typical source. It is at least 1.
    pub fn supported_order(&self) -> usize {
        (2..).take_while(|&order| self.chance_kurtosis(order) <= TYPICAL_SOURCE).last().unwrap_or(1)
    }
}

/// What the data can support, judged from a whitening alone.
#[derive(Clone, Copy, Debug)]
pub struct Support {
    /// The number of independent observations that the variables are worth.
    pub effective_size: EffectiveSize,
    /// The largest order that is safe from overlearning. If the noise floor decides it, it is at
    /// most the whitening's order.
    pub order: usize,
}

impl Whitening {
    /// An order is supported by enough observations, or by standing clear of the noise floor.
    ///
    /// # Errors
    /// If interrupted.
    pub fn support(&self, context: Context) -> Result<Support> {
        let size = effective_size(self.components(), context)?;
        let by_size = size.supported_order();
        let order = if by_size >= self.order() {
            by_size
        } else {
            by_size.max(self.above_floor(size.for_correlation))
        };
        Ok(Support { effective_size: size, order })
    }

    /// The largest order that holds no one-point spike, and whose last eigenvalue exceeds the edge
    /// of the Marchenko-Pastur law for what it leaves.
    fn above_floor(&self, size: f64) -> usize {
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
            if squares.iter().any(|sum| *sum > 0.97 * squares.len() as f64) || order + 2.0 > rows {
                break;
            }
            left -= share;
            if *share > 1.2 * edge * left / (short - order).max(1.0) {
                found = index + 1;
            }
        }
        found
    }
}
