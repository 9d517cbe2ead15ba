//! Vector instructions, chosen when the program runs.
//!
//! Kernels are plain loops over fixed-width lanes. `vectorized!` compiles them once per
//! instruction set, and because the lane count is fixed, every set sums in the same order.

pub(crate) const LANES: usize = 16;

/// Runs a block with the widest instructions the processor has. Whatever it calls must be inlined.
macro_rules! vectorized {
    ($body:expr) => {
        $crate::numerics::simd::dispatch(
            #[inline(always)]
            || $body,
        )
    };
}
pub(crate) use vectorized;

/// The `FnOnce` bound matters: any other closure is called through a shim that is not inlined.
#[inline]
pub(crate) fn dispatch<T>(kernel: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(kernel)
}

/// Whether the processor has AVX-512.
pub(crate) fn has_wide_vectors() -> bool {
    #[cfg(target_arch = "x86_64")]
    return matches!(pulp::Arch::new(), pulp::Arch::V4(_));
    #[cfg(not(target_arch = "x86_64"))]
    false
}

/// The sum of `term(a[i], b[i])`, with independent accumulators so that it vectorises.
#[inline(always)]
pub(crate) fn sum_pairs(a: &[f64], b: &[f64], term: impl Fn(f64, f64) -> f64) -> f64 {
    let (a_lanes, a_rest) = a.as_chunks::<LANES>();
    let (b_lanes, b_rest) = b[..a.len()].as_chunks::<LANES>();
    let mut sums = [0.0; LANES];
    for (a, b) in a_lanes.iter().zip(b_lanes) {
        for lane in 0..LANES {
            sums[lane] += term(a[lane], b[lane]);
        }
    }
    let mut rest = 0.0;
    for (&a, &b) in a_rest.iter().zip(b_rest) {
        rest += term(a, b);
    }
    if a_lanes.is_empty() { rest } else { total(sums) + rest }
}

/// The sum of the accumulators.
#[inline(always)]
pub(crate) fn total<T: Copy + std::ops::Add<Output = T>>(lanes: [T; LANES]) -> T {
    // Hidden from the optimiser, which would otherwise narrow the caller's loop to suit this sum.
    let lanes = std::hint::black_box(lanes);
    let quarters: [T; 4] =
        std::array::from_fn(|i| (lanes[i] + lanes[i + 4]) + (lanes[i + 8] + lanes[i + 12]));
    (quarters[0] + quarters[2]) + (quarters[1] + quarters[3])
}

#[inline(always)]
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    sum_pairs(a, b, |a, b| a * b)
}

/// `target += factor * source`
#[inline(always)]
pub(crate) fn add_scaled(target: &mut [f64], factor: f64, source: &[f64]) {
    for (target, source) in target.iter_mut().zip(source) {
        *target += factor * source;
    }
}
