//! The shape of a source: how peaked it is, and whether that rests on a single event.

use crate::simd::{sum_pairs, vectorized};
use crate::{Context, Mixtures, Result};

/// Measures of one centred signal.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    /// Where its largest magnitude is.
    pub position: usize,
    /// That magnitude, in standard deviations.
    pub height: f64,
    /// The number of points around it that exceed half of it.
    pub width: usize,
    /// Excess kurtosis.
    pub kurtosis: f64,
    /// Excess kurtosis without the fifth of the axis that is centred on the peak.
    pub kurtosis_elsewhere: f64,
}

/// The shape of each row of `signals`.
///
/// # Errors
/// If interrupted.
pub fn shapes(signals: &Mixtures, context: Context) -> Result<Vec<Shape>> {
    let count = signals.columns();
    context.require_memory(context.threads() * count)?;
    context.map(0..signals.rows(), |row| {
        let mut signal = Vec::new();
        signals.load(row..row + 1, 0..count, &mut signal);
        let largest = signal.iter().fold(0.0, |most: f64, value| most.max(value.abs()));
        let position = signal.iter().position(|value| value.abs() == largest).unwrap_or(0);
        let high = |value: &&f64| **value / signal[position] > 0.5;
        let width = signal[position..].iter().take_while(high).count()
            + signal[..position].iter().rev().take_while(high).count();
        let (variance, kurtosis) = moments(&[&signal]);
        let before = &signal[..position.saturating_sub(count / 10)];
        let after = &signal[count.min(position + count / 10 + 1)..];
        Ok(Shape {
            position,
            height: largest / variance.sqrt().max(f64::MIN_POSITIVE),
            width,
            kurtosis,
            kurtosis_elsewhere: moments(&[before, after]).1,
        })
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
