//! The shape of a source: how peaked it is, and whether that rests on a single event.

use ndarray::Array1;

use crate::data::Mixtures;
use crate::numerics::simd::{sum_pairs, vectorized};
use crate::numerics::{Context, Result};

/// Measures of centred signals, one value per signal.
#[derive(Clone, Debug)]
pub struct Shapes {
    /// Where its largest magnitude is.
    pub position: Array1<usize>,
    /// That magnitude, in standard deviations.
    pub height: Array1<f64>,
    /// The number of points around it that exceed half of it.
    pub width: Array1<usize>,
    /// Excess kurtosis.
    pub kurtosis: Array1<f64>,
    /// Excess kurtosis without the stretch of the axis that is centred on the peak.
    pub kurtosis_elsewhere: Array1<f64>,
}

struct Shape {
    position: usize,
    height: f64,
    width: usize,
    kurtosis: f64,
    kurtosis_elsewhere: f64,
}

/// The shape of each row of `signals`. `held_out` is the share of the axis around the peak.
///
/// # Errors
/// If interrupted.
pub fn shapes(signals: &Mixtures, held_out: f64, context: Context) -> Result<Shapes> {
    let count = signals.columns();
    context.require_memory(context.threads() * count)?;
    let reach = (0.5 * held_out * count as f64) as usize;
    let each = context.map(0..signals.rows(), |row| {
        let mut signal = Vec::new();
        signals.load(row..row + 1, 0..count, &mut signal);
        let largest = signal.iter().fold(0.0, |most: f64, value| most.max(value.abs()));
        let position = signal.iter().position(|value| value.abs() == largest).unwrap_or(0);
        let high = |value: &&f64| **value / signal[position] > 0.5;
        let width = signal[position..].iter().take_while(high).count()
            + signal[..position].iter().rev().take_while(high).count();
        let (variance, kurtosis) = moments(&[&signal]);
        let before = &signal[..position.saturating_sub(reach)];
        let after = &signal[count.min(position + reach + 1)..];
        Ok(Shape {
            position,
            height: largest / variance.sqrt().max(f64::MIN_POSITIVE),
            width,
            kurtosis,
            kurtosis_elsewhere: moments(&[before, after]).1,
        })
    })?;
    Ok(Shapes {
        position: each.iter().map(|shape| shape.position).collect(),
        height: each.iter().map(|shape| shape.height).collect(),
        width: each.iter().map(|shape| shape.width).collect(),
        kurtosis: each.iter().map(|shape| shape.kurtosis).collect(),
        kurtosis_elsewhere: each.iter().map(|shape| shape.kurtosis_elsewhere).collect(),
    })
}

/// The variance and excess kurtosis of the parts taken together, or zeros if they are constant.
fn moments(parts: &[&[f64]]) -> (f64, f64) {
    let count: usize = parts.iter().map(|part| part.len()).sum();
    fn mean(parts: &[&[f64]], count: usize, term: impl Fn(f64) -> f64 + Copy) -> f64 {
        let sum = |part: &&[f64]| vectorized!(sum_pairs(part, part, |value, _| term(value)));
        parts.iter().map(sum).sum::<f64>() / count.max(1) as f64
    }
    let centre = mean(parts, count, |value| value);
    let variance = mean(parts, count, |value| (value - centre).powi(2));
    let fourth = mean(parts, count, |value| (value - centre).powi(4));
    if fourth.is_normal() { (variance, fourth / variance.powi(2) - 3.0) } else { (0.0, 0.0) }
}
