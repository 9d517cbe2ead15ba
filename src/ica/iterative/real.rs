//! Either precision, with an exponential that vectorises. The standard one is a call per value.

use std::f64::consts::{LN_2, LOG2_E};

pub(super) trait Real:
    faer::traits::RealField + num_traits::Float + Into<f64> + Send + Sync
{
    fn of(value: f64) -> Self;

    /// exp(−x) for x ≥ 0, and never below exp(−40), so that no product becomes subnormal and slow.
    fn exp_minus(self) -> Self;
}

macro_rules! real {
    ($float:ty, $half_degree:literal) => {
        impl Real for $float {
            #[inline(always)]
            fn of(value: f64) -> Self {
                value as Self
            }

            #[inline(always)]
            fn exp_minus(self) -> Self {
                const FRACTION: u32 = <$float>::MANTISSA_DIGITS - 1;
                // Adding this rounds to an integer, and leaves that integer in the low bits.
                const ROUNDER: $float = (3u64 << (FRACTION - 1)) as $float;
                let exponent = if self < 40.0 { self } else { 40.0 } * Self::of(-LOG2_E);
                let rounded = exponent + ROUNDER;
                let rest = (exponent - (rounded - ROUNDER)) * Self::of(LN_2);
                // Taylor's series, as two short chains instead of one long one.
                let last = |term: usize| Self::of(INVERSE_FACTORIALS[2 * $half_degree + term]);
                let (square, mut even, mut odd) = (rest * rest, last(0), last(1));
                for term in (0..$half_degree).rev() {
                    even = even * square + Self::of(INVERSE_FACTORIALS[2 * term]);
                    odd = odd * square + Self::of(INVERSE_FACTORIALS[2 * term + 1]);
                }
                let series = even + rest * odd;
                Self::from_bits(series.to_bits().wrapping_add(rounded.to_bits() << FRACTION))
            }
        }
    };
}
real!(f32, 3);
real!(f64, 6);

const INVERSE_FACTORIALS: [f64; 14] = {
    let (mut terms, mut n) = ([1.0; 14], 1);
    while n < terms.len() {
        terms[n] = terms[n - 1] / n as f64;
        n += 1;
    }
    terms
};

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_exponential_has_the_precision_of_its_type() {
        for x in (0..5000).map(|step| f64::from(step) / 128.0) {
            assert!((f64::from((x as f32).exp_minus()) - (-x).exp()).abs() < 2e-7, "{x}");
            assert!((x.exp_minus() - (-x).exp()).abs() < 4e-16, "{x}");
        }
    }
}
