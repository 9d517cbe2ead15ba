//! Fourth-order cumulants of whitened data.
//!
//! The moment E[zᵢzⱼzₖzₗ] is the inner product of two pair products. Only i ≤ j ≤ k ≤ l is needed,
//! so each group of left pairs (i, j) meets just the right pairs (k, l) with k ≥ j: a staircase of
//! matrix products that does about k⁴/24 multiplications per observation.

use std::f64::consts::SQRT_2;

use ndarray::{Array2, ArrayView2, s};

use super::{packed_pairs, pair, pairs};
use crate::numerics::context::spans;
use crate::numerics::linalg::{add_product, by_rows, flat_mut, row_of};
use crate::numerics::simd::{has_wide_vectors, vectorized};
use crate::numerics::{Context, Result};

/// The cumulant matrices, packed as `[entry i ≤ j][matrix k ≤ l]`.
///
/// Matrices with k < l stand for two equal ones and carry a factor √2. The matrices of a lower
/// order are the leading square of the result.
pub(super) fn cumulant_matrices(
    whitened: ArrayView2<f64>,
    context: Context,
) -> Result<Array2<f64>> {
    let whitened = by_rows(whitened);
    let (order, count) = whitened.dim();
    // A multiple of the rows that the processor's product kernel takes at once.
    let group = if has_wide_vectors() { 16 } else { 12 } * if order < 40 { 1 } else { 2 };
    let left: Vec<_> = packed_pairs(order).collect();
    let right: Vec<_> = (0..order).flat_map(|k| (k..order).map(move |l| (k, l))).collect();
    let first_right = |j: usize| pairs(order) - pairs(order - j);

    let width = if (18..40).contains(&order) { 128 } else { 256 };
    let piece = |range| {
        let step =
            |group: &[(usize, usize)]| Array2::zeros((pairs(order - group[0].1), group.len()));
        let mut sums: Vec<Array2<f64>> = left.chunks(group).map(step).collect();
        let (mut left_buffer, mut right_buffer) = (Vec::new(), Vec::new());
        for span in spans(range, width) {
            context.check()?;
            let tile = whitened.slice(s![.., span]);
            let rights = pair_products(tile, &right, &mut right_buffer);
            for (group, sum) in left.chunks(group).zip(&mut sums) {
                let lefts = pair_products(tile, group, &mut left_buffer);
                let rights = rights.slice(s![first_right(group[0].1).., ..]);
                add_product(sum.view_mut(), 1.0, rights, lefts.t());
            }
        }
        Ok(sums)
    };
    let merge = |total: &mut Vec<Array2<f64>>, part: Vec<Array2<f64>>| {
        total.iter_mut().zip(&part).for_each(|(total, part)| *total += part);
    };
    let sums = context.reduce(count, 768, piece, merge)?;

    let size = pairs(order);
    let mut cumulants = Array2::zeros((size, size));
    let entries = flat_mut(&mut cumulants);
    let weight = |a, b| if a == b { 1.0 } else { SQRT_2 };
    for (group, sum) in left.chunks(group).zip(&sums) {
        for (&(k, l), moments) in right[first_right(group[0].1)..].iter().zip(sum.rows()) {
            for (&(i, j), moment) in group.iter().zip(moments).filter(|((_, j), _)| *j <= k) {
                let splits = [(i, j, k, l), (i, k, j, l), (i, l, j, k)];
                let gaussian = splits.iter().filter(|(a, b, c, d)| a == b && c == d).count();
                let cumulant = moment / count as f64 - gaussian as f64;
                for (a, b, c, d) in splits {
                    entries[pair(a, b) * size + pair(c, d)] = cumulant * weight(c, d);
                    entries[pair(c, d) * size + pair(a, b)] = cumulant * weight(a, b);
                }
            }
        }
    }
    Ok(cumulants)
}

/// The rows zᵢzⱼ for the listed pairs.
fn pair_products<'b>(
    tile: ArrayView2<f64>,
    pairs: &[(usize, usize)],
    buffer: &'b mut Vec<f64>,
) -> ArrayView2<'b, f64> {
    let width = tile.ncols();
    if buffer.len() < pairs.len() * width {
        buffer.resize(pairs.len() * width, 0.0);
    }
    vectorized!(for (&(i, j), out) in pairs.iter().zip(buffer.chunks_exact_mut(width)) {
        for ((out, a), b) in out.iter_mut().zip(row_of(tile, i)).zip(row_of(tile, j)) {
            *out = a * b;
        }
    });
    ArrayView2::from_shape((pairs.len(), width), buffer).expect("the buffer is large enough")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equals_the_definition() {
        let mut random = fastrand::Rng::with_seed(3);
        for order in [1, 2, 7, 25] {
            let z = Array2::from_shape_simple_fn((order, 300), || random.f64() - 0.5);
            let cumulants = cumulant_matrices(z.view(), Context::PARALLEL).unwrap();
            let delta = |a, b| f64::from(u8::from(a == b));
            for (i, j) in packed_pairs(order) {
                for (k, l) in packed_pairs(order) {
                    let moment = (&z.row(i) * &z.row(j)).dot(&(&z.row(k) * &z.row(l))) / 300.0;
                    let gaussian = delta(i, j) * delta(k, l)
                        + delta(i, k) * delta(j, l)
                        + delta(i, l) * delta(j, k);
                    let expected = (moment - gaussian) * (2.0 - delta(k, l)).sqrt();
                    assert!((cumulants[[pair(i, j), pair(k, l)]] - expected).abs() < 1e-13);
                }
            }
        }
    }
}
