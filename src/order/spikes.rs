//! Finds the variables whose noise may have become a component.
//!
//! Where a few variables are much noisier than the rest, both halves learn the same spikes, so
//! agreement alone cannot expose them. Each order's agreement must survive without these variables.

use ndarray::{Array1, ArrayView1, ArrayView2, Axis};

use crate::data::Mixtures;
use crate::numerics::error::require;
use crate::numerics::statistics::{ranked, upper_median};
use crate::numerics::{Context, Result};

/// Medians and extremes are taken from about this many evenly spaced variables or rows.
const SAMPLED: usize = 500;

/// The thresholds of [`suspect_variables`].
#[derive(Clone, Copy, Debug)]
pub struct SpikeLimits {
    /// A residual is loud at this multiple of the median variance,
    pub loud: f64,
    /// if it also reaches this share of the variance of the order's last component.
    pub matters: f64,
    /// At most this share of the variables count as loud.
    pub loudest: f64,
    /// A component sits on a variable whose leverage is this far from the mean to the greatest.
    pub leverage: f64,
    /// A variable is noise if its lesser side reaches this share of its tallest value,
    pub two_sided: f64,
    /// or if fewer than `fewest_rows` rows reach this share.
    pub present: f64,
    /// See `present`.
    pub fewest_rows: usize,
}

/// Per order: the variables that are still loud after it, or that a component sits on.
///
/// `components` are the whitened data and `ssr` their residuals' sizes, from order 0.
/// `variable_noise` is what the highest order leaves, and is correlated over `reach` variables.
///
/// # Errors
/// If the shapes do not match.
pub fn suspect_variables(
    mixtures: &Mixtures,
    components: ArrayView2<f64>,
    ssr: ArrayView1<f64>,
    variable_noise: ArrayView1<f64>,
    reach: usize,
    limits: &SpikeLimits,
    context: Context,
) -> Result<Vec<Vec<usize>>> {
    let (order, columns) = components.dim();
    let fits = ssr.len() == order + 1 && variable_noise.len() == columns;
    require(fits && columns == mixtures.columns() && reach > 0, "the shapes do not match")?;
    context.require_memory(6 * columns)?;
    let count = columns as f64;
    // In units of the data's own size, so that squares stay in range.
    let mut residual = (&variable_noise / ssr[0]).pow2();
    let mut leverage = components.fold_axis(Axis(0), 0.0, |sum, z| sum + z * z / count);
    let noise_like: Array1<bool> = Array1::from_shape_fn(columns, |column| {
        leverage[column] * reach as f64 > limits.leverage
            && is_two_sided(mixtures, column, reach, limits)
    });

    let mut suspects = vec![Vec::new(); order];
    for index in (0..order).rev() {
        context.check()?;
        let gain = (ssr[index] / ssr[0]).powi(2) - (ssr[index + 1] / ssr[0]).powi(2);
        let variance = gain / mixtures.rows() as f64;
        let sample: Vec<f64> = residual.iter().step_by(1 + columns / SAMPLED).copied().collect();
        let loudest = ((1.0 - limits.loudest) * sample.len() as f64) as usize;
        let bar = ranked(sample.clone(), loudest.min(sample.len() - 1))
            .max(limits.loud * upper_median(sample))
            .max(limits.matters * variance);
        let sat_on =
            limits.leverage / reach as f64 + (1.0 - limits.leverage) * (index + 1) as f64 / count;
        let found =
            (0..columns).filter(|&j| residual[j] > bar || (noise_like[j] && leverage[j] > sat_on));
        let found = widened(found, reach, columns);
        // A source cannot be expected to survive on less than half of its variables.
        if 2 * found.len() <= columns {
            suspects[index] = found;
        }
        residual.zip_mut_with(&components.row(index), |sum, z| *sum += variance * z * z / count);
        leverage.zip_mut_with(&components.row(index), |sum, z| *sum -= z * z / count);
    }
    Ok(suspects)
}

/// Noise goes both ways. A real band only ever stands out to one side of its surroundings.
fn is_two_sided(mixtures: &Mixtures, column: usize, reach: usize, limits: &SpikeLimits) -> bool {
    let sides =
        [column.saturating_sub(2 * reach), (column + 2 * reach).min(mixtures.columns() - 1)];
    let height = |&row: &usize| {
        let value = |column| mixtures.values.at(row, column);
        value(column) - (0.5 * value(sides[0]) + 0.5 * value(sides[1]))
    };
    let rows = mixtures.rows.iter().step_by(1 + mixtures.rows() / SAMPLED);
    let heights: Vec<f64> = rows.map(height).collect();
    let up = heights.iter().copied().fold(f64::MIN, f64::max);
    let down = -heights.iter().copied().fold(f64::MAX, f64::min);
    let tallest = up.max(down);
    let present = heights.iter().filter(|height| height.abs() > limits.present * tallest).count();
    up.min(down) > limits.two_sided * tallest || present < limits.fewest_rows
}

/// Ascending variables, each with `reach` neighbours on either side.
fn widened(found: impl Iterator<Item = usize>, reach: usize, columns: usize) -> Vec<usize> {
    let mut all: Vec<usize> = Vec::new();
    for column in found {
        let start = column.saturating_sub(reach).max(all.last().map_or(0, |last| last + 1));
        all.extend(start..columns.min(column + reach + 1));
    }
    all
}
