//! Jacobi sweeps over the packed cumulant matrices.
//!
//! With all matrices' values of one entry side by side, a plane rotation is a few contiguous
//! vector updates. Single precision is enough here: the result is only Newton's starting point.

use ndarray::{Array2, ArrayView2};

use super::{pair, pairs};
use crate::numerics::linalg::{flat_mut, row_of};
use crate::numerics::simd::{LANES, total, vectorized};
use crate::numerics::{Context, Result};

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Lanes([f32; LANES]);

/// Newton takes over once no sine in a sweep exceeds this, or after `MOST_SWEEPS`.
const HANDOVER: f64 = 0.1;
const MOST_SWEEPS: usize = 8;
/// Smaller rotations are left to Newton.
const NEGLIGIBLE: f64 = 1e-3;

/// A rotation that nearly diagonalises the matrices, and the number of sweeps it took.
pub(super) fn diagonalise(
    cumulants: ArrayView2<f64>,
    order: usize,
    context: Context,
) -> Result<(Array2<f64>, usize)> {
    let stride = pairs(order).div_ceil(LANES);
    let mut entries = vec![Lanes::default(); pairs(order) * stride];
    for (index, entry) in entries.chunks_exact_mut(stride).enumerate() {
        for (lanes, values) in entry.iter_mut().zip(row_of(cumulants, index).chunks(LANES)) {
            for (lane, &value) in lanes.0.iter_mut().zip(values) {
                *lane = value as f32;
            }
        }
    }
    let mut matrices = Matrices { entries, stride, order };
    let mut rotation = Array2::eye(order);
    let mut sweeps = 0;
    while sweeps < MOST_SWEEPS {
        sweeps += 1;
        let mut largest = 0.0;
        for p in 0..order - 1 {
            context.check()?;
            largest = vectorized!(matrices.sweep_row(p, flat_mut(&mut rotation))).max(largest);
        }
        if largest < HANDOVER {
            break;
        }
    }
    Ok((rotation, sweeps))
}

struct Matrices {
    entries: Vec<Lanes>,
    /// Lanes per entry.
    stride: usize,
    order: usize,
}

impl Matrices {
    /// Rotates axis `p` against each later axis, and returns the largest sine.
    #[inline(always)]
    fn sweep_row(&mut self, p: usize, rotation: &mut [f64]) -> f64 {
        let (order, mut largest) = (self.order, 0.0);
        for q in p + 1..order {
            let (cos, sin) = self.best_angle(p, q);
            largest = sin.abs().max(largest);
            if sin.abs() < NEGLIGIBLE {
                continue;
            }
            self.rotate(p, q, cos as f32, sin as f32);
            let (before, from_q) = rotation.split_at_mut(q * order);
            for (a, b) in before[p * order..][..order].iter_mut().zip(from_q) {
                (*a, *b) = (cos * *a + sin * *b, cos * *b - sin * *a);
            }
        }
        largest
    }

    #[inline(always)]
    fn entry(&self, i: usize, j: usize) -> std::ops::Range<usize> {
        pair(i, j) * self.stride..(pair(i, j) + 1) * self.stride
    }

    /// The closed-form angle of Cardoso and Souloumiac (1996), as its cosine and sine.
    #[inline(always)]
    fn best_angle(&self, p: usize, q: usize) -> (f64, f64) {
        let (mut on, mut off) = ([0f32; LANES], [0f32; LANES]);
        let [pp, qq, pq] = [(p, p), (q, q), (p, q)].map(|(i, j)| &self.entries[self.entry(i, j)]);
        for ((pp, qq), pq) in pp.iter().zip(qq).zip(pq) {
            for lane in 0..LANES {
                let (difference, twice) = (pp.0[lane] - qq.0[lane], 2.0 * pq.0[lane]);
                on[lane] += difference * difference - twice * twice;
                off[lane] += difference * twice;
            }
        }
        // (on, off) points at four times the angle, and adding its length to `on` halves that.
        let (on, off) = (f64::from(total(on)), 2.0 * f64::from(total(off)));
        let halve = |(x, y): (f64, f64)| (x + (x * x + y * y).sqrt(), y);
        let (x, y) = match halve((on, off)) {
            (x, _) if on < 0.0 && x <= -1e-12 * on => halve((0.0, 1.0)),
            doubled => halve(doubled),
        };
        let length = (x * x + y * y).sqrt();
        if length > 0.0 { (x / length, y / length) } else { (1.0, 0.0) }
    }

    #[inline(always)]
    fn rotate(&mut self, p: usize, q: usize, cos: f32, sin: f32) {
        for other in (0..self.order).filter(|&other| other != p && other != q) {
            let ranges = [self.entry(p, other), self.entry(q, other)];
            let [a, b] = self.entries.get_disjoint_mut(ranges).expect("p and q differ");
            for (a, b) in a.iter_mut().zip(b) {
                let (x, y) = (a.0, b.0);
                a.0 = std::array::from_fn(|lane| cos * x[lane] + sin * y[lane]);
                b.0 = std::array::from_fn(|lane| cos * y[lane] - sin * x[lane]);
            }
        }
        let ranges = [self.entry(p, p), self.entry(q, q), self.entry(p, q)];
        let [pp, qq, pq] = self.entries.get_disjoint_mut(ranges).expect("p and q differ");
        let (cos2, sin2) = (cos * cos - sin * sin, 2.0 * cos * sin);
        for ((pp, qq), pq) in pp.iter_mut().zip(qq).zip(pq) {
            let (x, y, z) = (pp.0, qq.0, pq.0);
            let mean: [f32; LANES] = std::array::from_fn(|lane| 0.5 * (x[lane] + y[lane]));
            let half: [f32; LANES] = std::array::from_fn(|lane| 0.5 * (x[lane] - y[lane]));
            pp.0 = std::array::from_fn(|lane| mean[lane] + (cos2 * half[lane] + sin2 * z[lane]));
            qq.0 = std::array::from_fn(|lane| mean[lane] - (cos2 * half[lane] + sin2 * z[lane]));
            pq.0 = std::array::from_fn(|lane| cos2 * z[lane] - sin2 * half[lane]);
        }
    }
}
