//! The same linear filter on every row. Only whole windows are returned, so rows get shorter.

use ndarray::{Array1, Array2};

use crate::data::Mixtures;
use crate::numerics::context::spans;
use crate::numerics::error::require;
use crate::numerics::linalg::flat_mut;
use crate::numerics::simd::{LANES, dot, vectorized};
use crate::numerics::{Context, Result};

/// Outputs in one task: with their input, they stay in the fastest cache.
const STRETCH: usize = 2048;

/// Slides `taps` along each row: `out[j] = Σ taps[t] · row[j + t]`.
///
/// # Errors
/// If there are no taps, or more than variables.
pub fn correlate(mixtures: &Mixtures, taps: &[f64], context: Context) -> Result<Array2<f64>> {
    slide(mixtures, taps.len(), context, |input, mean, out| apply_taps(taps, input, mean, out))
}

/// `out[j] = Σ taps[t] · (input[j + t] + mean)`.
pub(crate) fn apply_taps(taps: &[f64], input: &[f64], mean: f64, out: &mut [f64]) {
    let level = taps.iter().sum::<f64>() * mean;
    let (groups, rest) = out.as_chunks_mut::<LANES>();
    vectorized!(for (index, out) in groups.iter_mut().enumerate() {
        let mut sums = [level; LANES];
        for (tap, values) in taps.iter().zip(input[index * LANES..].windows(LANES)) {
            sums = std::array::from_fn(|lane| sums[lane] + tap * values[lane]);
        }
        *out = sums;
    });
    for (out, window) in rest.iter_mut().zip(input[groups.len() * LANES..].windows(taps.len())) {
        *out = level + dot(taps, window);
    }
}

/// Each value less the mean of the `width` values around it, at a cost that ignores `width`.
///
/// # Errors
/// If `width` is 0, or exceeds the variables.
pub fn less_moving_average(
    mixtures: &Mixtures,
    width: usize,
    context: Context,
) -> Result<Array2<f64>> {
    slide(mixtures, width, context, |input, _, out| {
        let (mut sum, share) = (input[..width - 1].iter().sum::<f64>(), 1.0 / width as f64);
        let mut leaving = 0.0;
        for (out, window) in out.iter_mut().zip(input.windows(width)) {
            sum += window[width - 1] - leaving;
            (*out, leaving) = (window[width / 2] - share * sum, window[0]);
        }
    })
}

/// The standard normal variate: each row with mean 0 and deviation 1. A constant row gives zeros.
///
/// # Errors
/// If interrupted.
pub fn standardise(mixtures: &Mixtures, context: Context) -> Result<Array2<f64>> {
    let (count, means) = (mixtures.columns(), mixtures.means().collect::<Vec<_>>());
    context.require_memory((mixtures.rows() + context.threads()) * count)?;
    let mut standard = Array2::zeros((mixtures.rows(), count));
    let height = (1 << 15) / count + 1;
    context.map(
        flat_mut(&mut standard).chunks_mut(height * count).enumerate(),
        |(band, rows)| {
            let mut values = Vec::new();
            for (row, out) in (band * height..).zip(rows.chunks_mut(count)) {
                mixtures.load(row..row + 1, 0..count, &mut values);
                let deviation = (vectorized!(dot(&values, &values)) / (count - 1) as f64).sqrt();
                let factor =
                    if deviation > 1e-14 * means[row].abs() { 1.0 / deviation } else { 0.0 };
                vectorized!(
                    out.iter_mut().zip(&values).for_each(|(out, value)| *out = factor * value)
                );
            }
            Ok(())
        },
    )?;
    Ok(standard)
}

/// The rows' mean autocorrelation at lags 0 to `most`.
///
/// # Errors
/// If `most` is not below the number of variables.
pub fn autocorrelations(mixtures: &Mixtures, most: usize, context: Context) -> Result<Array1<f64>> {
    let count = mixtures.columns();
    require(most < count, "the lag exceeds the variables")?;
    let piece = |rows: std::ops::Range<usize>| {
        let (mut total, mut buffer) = (Array1::zeros(most + 1), Vec::new());
        for row in rows {
            let mut sums = Array1::<f64>::zeros(most + 1);
            for span in spans(0..count, STRETCH) {
                mixtures.load(row..row + 1, span.start..count.min(span.end + most), &mut buffer);
                vectorized!(for lag in 0..buffer.len().min(most + 1) {
                    sums[lag] += dot(&buffer[lag..buffer.len().min(lag + span.len())], &buffer);
                });
            }
            total.scaled_add(1.0 / sums[0].max(f64::MIN_POSITIVE), &sums);
        }
        Ok(total)
    };
    let grain = (1 << 15) / count;
    Ok(context.reduce(mixtures.rows(), grain, piece, |sum, part| *sum += &part)?
        / mixtures.rows() as f64)
}

/// `filter` gets a centred, scaled stretch and its row's mean, and fills that stretch's outputs.
fn slide(
    mixtures: &Mixtures,
    width: usize,
    context: Context,
    filter: impl Fn(&[f64], f64, &mut [f64]) + Sync,
) -> Result<Array2<f64>> {
    require((1..=mixtures.columns()).contains(&width), "the filter is longer than the rows")?;
    let length = mixtures.columns() + 1 - width;
    context.require_memory(mixtures.rows() * length)?;
    let mut filtered = Array2::zeros((mixtures.rows(), length));
    let (height, means) = ((1 << 15) / length + 1, mixtures.means().collect::<Vec<_>>());
    let unit = 1.0 / mixtures.scale();
    context.map(
        flat_mut(&mut filtered).chunks_mut(height * length).enumerate(),
        |(band, rows)| {
            let mut buffer = Vec::new();
            for (row, out) in (band * height..).zip(rows.chunks_mut(length)) {
                for span in spans(0..length, STRETCH.max(4 * width)) {
                    mixtures.load(row..row + 1, span.start..span.end + width - 1, &mut buffer);
                    filter(&buffer, means[row], &mut out[span.clone()]);
                    vectorized!(out[span].iter_mut().for_each(|value| *value *= unit));
                }
            }
            Ok(())
        },
    )?;
    Ok(filtered)
}
