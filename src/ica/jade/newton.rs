//! Trust-region Newton ascent of the JADE contrast over rotations.
//!
//! The contrast Σₐ Σᵣ (vₐᵀ Mᵣ vₐ)² equals Σₐ S(vₐ, vₐ, vₐ, vₐ), where S is Σᵣ Mᵣ ⊗ Mᵣ made fully
//! symmetric. One matrix product gives every Tₐ = S(vₐ, vₐ, ·, ·), and those hold the value, the
//! gradient and the exact Hessian, for a fraction of the cost of a Jacobi sweep.

use ndarray::{Array2, ArrayView2, Axis, s};

use super::{packed_pairs, pair, pairs};
use crate::ica::Separation;
use crate::numerics::linalg::{add_outer_lower, flat, flat_mut, product, set_product};
use crate::numerics::simd::{add_scaled, dot, vectorized};
use crate::numerics::{Context, Result};

/// Converged when no plane would turn by more than this, in radians.
const TOLERANCE: f64 = 1e-10;
const MOST_STEPS: usize = 1000;
/// Rows of S that one task multiplies.
const PANEL: usize = 256;

pub(super) fn maximise(
    cumulants: ArrayView2<f64>,
    start: Array2<f64>,
    context: Context,
) -> Result<Separation> {
    let tensor = contrast_tensor(cumulants, start.nrows(), context)?;
    let mut model = Quadratic::at(start, &tensor, context)?;
    let mut radius = 4.0 * dot(&model.gradient, &model.preconditioned(&model.gradient)).sqrt();
    let mut iterations = 0;
    while !model.is_stationary() && iterations < MOST_STEPS {
        iterations += 1;
        let step = vectorized!(model.best_step(radius));
        let trial = Quadratic::at(turned(&model.rotation, step.angles), &tensor, context)?;
        // Gains near the rounding of the contrast count as predicted.
        let rounding = 1e-13 * model.value;
        let quality = (trial.value - model.value + rounding) / (step.gain + rounding);
        if quality < 0.25 {
            radius = 0.4 * step.length;
        } else if quality > 0.7 {
            radius = radius.max(2.0 * step.length);
        }
        if quality > 0.0 {
            model = trial;
        }
    }
    Ok(Separation { converged: model.is_stationary(), demixing: model.rotation, iterations })
}

/// S, as a symmetric matrix over packed pairs.
fn contrast_tensor(
    cumulants: ArrayView2<f64>,
    order: usize,
    context: Context,
) -> Result<Array2<f64>> {
    let size = pairs(order);
    let mut tensor = Array2::zeros((size, size));
    add_outer_lower(&mut tensor, cumulants, context)?;
    let entries = flat_mut(&mut tensor);
    for (k, l) in packed_pairs(order) {
        for j in 0..=k {
            for i in 0..=j {
                // The pair that holds l comes later, so these are in the lower triangle.
                let places = [
                    (pair(k, l), pair(i, j)),
                    (pair(j, l), pair(i, k)),
                    (pair(i, l).max(pair(j, k)), pair(i, l).min(pair(j, k))),
                ];
                let mean = places.iter().map(|(a, b)| entries[a * size + b]).sum::<f64>() / 3.0;
                for (a, b) in places {
                    entries[a * size + b] = mean;
                }
            }
        }
    }
    crate::numerics::linalg::mirror_lower(&mut tensor);
    Ok(tensor)
}

/// A quarter of the contrast near `rotation`, to second order in the skew matrix Ω of exp(Ω)·V.
struct Quadratic {
    rotation: Array2<f64>,
    value: f64,
    /// n x n and skew, like every vector of this model.
    gradient: Vec<f64>,
    /// `[i][a][j]`: minus the Hessian applies the a-th matrix to the a-th row of Ω.
    curvature: Array2<f64>,
    /// The size of the Hessian's diagonal, which scales steps as a Jacobi rotation would.
    preconditioner: Vec<f64>,
}

struct Step {
    angles: Vec<f64>,
    /// In the norm that `preconditioner` defines.
    length: f64,
    gain: f64,
}

impl Quadratic {
    fn at(rotation: Array2<f64>, tensor: &Array2<f64>, context: Context) -> Result<Self> {
        let n = rotation.nrows();
        let mut curvature = contractions(&rotation, tensor, context)?;
        let t = flat_mut(&mut curvature);
        let at = |i: usize, a: usize, j: usize| (i * n + a) * n + j;
        let (mut gradient, mut symmetric) = (vec![0.0; n * n], vec![0.0; n * n]);
        for a in 0..n {
            for j in 0..n {
                let (forward, backward) = (t[at(a, a, j)], t[at(j, j, a)]);
                gradient[a * n + j] = 0.5 * (forward - backward);
                symmetric[a * n + j] = 0.5 * (forward + backward);
            }
        }
        vectorized!(
            for (slab, shared) in t.chunks_exact_mut(n * n).zip(symmetric.chunks_exact(n)) {
                for row in slab.chunks_exact_mut(n) {
                    for (entry, shared) in row.iter_mut().zip(shared) {
                        *entry = shared - 3.0 * *entry;
                    }
                }
            }
        );
        let value = 0.25 * symmetric.iter().step_by(n + 1).sum::<f64>();
        let mut preconditioner = vec![0.0; n * n];
        for a in 0..n {
            for j in 0..n {
                // The contrast in one plane is a sinusoid in 4θ: this is its curvature at the top.
                let (diagonal, slope) =
                    (0.5 * (t[at(j, a, j)] + t[at(a, j, a)]), gradient[a * n + j]);
                let top = (diagonal * diagonal + 16.0 * slope * slope).sqrt();
                preconditioner[a * n + j] = top.max(1e-12 * value).max(f64::MIN_POSITIVE);
            }
        }
        Ok(Self { rotation, value, gradient, curvature, preconditioner })
    }

    fn is_stationary(&self) -> bool {
        let rounding = 64.0 * f64::EPSILON * self.value;
        let mut planes = self.gradient.iter().zip(&self.preconditioner);
        planes.all(|(slope, scale)| slope.abs() <= rounding.max(TOLERANCE * scale))
    }

    #[inline(always)]
    fn preconditioned(&self, vector: &[f64]) -> Vec<f64> {
        vector.iter().zip(&self.preconditioner).map(|(v, s)| v / s).collect()
    }

    /// Minus the Hessian, times `direction`.
    #[inline(always)]
    fn apply_hessian(&self, direction: &[f64], out: &mut [f64]) {
        let n = self.rotation.nrows();
        out.fill(0.0);
        // Ω is skew, so minus its i-th row holds the i-th entry of every row.
        let slabs = flat(&self.curvature).chunks_exact(n * n);
        for (slab, weights) in slabs.zip(direction.chunks_exact(n)) {
            for ((out, row), weight) in
                out.chunks_exact_mut(n).zip(slab.chunks_exact(n)).zip(weights)
            {
                add_scaled(out, -weight, row);
            }
        }
        for a in 0..n {
            for j in 0..=a {
                let skew = 0.5 * (out[a * n + j] - out[j * n + a]);
                (out[a * n + j], out[j * n + a]) = (skew, -skew);
            }
        }
    }

    /// Preconditioned conjugate gradients, stopped at the edge of the trust region (Steihaug).
    #[inline(always)]
    fn best_step(&self, radius: f64) -> Step {
        let size = self.gradient.len();
        let (mut angles, mut image) = (vec![0.0; size], vec![0.0; size]);
        let mut residual = self.gradient.clone();
        let mut direction = self.preconditioned(&residual);
        let mut energy = dot(&residual, &direction);
        // Solving more exactly as the gradient shrinks keeps convergence superlinear.
        let largest_angle = direction.iter().fold(0.0, |most: f64, v| most.max(v.abs()));
        let enough = energy * (10.0 * largest_angle).clamp(1e-8, 1e-2);
        // Inner products of the step and the direction in the trust region's norm.
        let (mut step_step, mut step_direction, mut direction_direction) = (0.0, 0.0, energy);
        let mut gain = 0.0;
        for _ in 0..size {
            self.apply_hessian(&direction, &mut image);
            let curvature = dot(&direction, &image);
            let room = step_direction * step_direction
                + direction_direction * (radius * radius - step_step);
            let to_edge = (room.max(0.0).sqrt() - step_direction) / direction_direction;
            let at_edge = energy >= to_edge * curvature;
            let stride = if at_edge { to_edge } else { energy / curvature };
            add_scaled(&mut angles, stride, &direction);
            gain += stride * (energy - 0.5 * stride * curvature);
            step_step += stride * (2.0 * step_direction + stride * direction_direction);
            if at_edge {
                break;
            }
            add_scaled(&mut residual, -stride, &image);
            let mut next = self.preconditioned(&residual);
            let left = dot(&residual, &next);
            if left <= enough {
                break;
            }
            let carry = left / energy;
            add_scaled(&mut next, carry, &direction);
            step_direction = carry * (step_direction + stride * direction_direction);
            direction_direction = left + carry * carry * direction_direction;
            (direction, energy) = (next, left);
        }
        Step { angles, length: step_step.sqrt(), gain }
    }
}

/// Every Tₐ in the basis of `rotation`, laid out `[i][a][j]`.
fn contractions(
    rotation: &Array2<f64>,
    tensor: &Array2<f64>,
    context: Context,
) -> Result<Array2<f64>> {
    let n = rotation.nrows();
    let mut squares = Vec::with_capacity(n * pairs(n));
    for v in flat(rotation).chunks_exact(n) {
        for j in 0..n {
            squares.extend(v[..j].iter().map(|earlier| 2.0 * earlier * v[j]));
            squares.push(v[j] * v[j]);
        }
    }
    let squares = ArrayView2::from_shape((n, pairs(n)), &squares).expect("n rows were pushed");
    let mut packed = Array2::zeros((n, pairs(n)));
    let width = pairs(n).div_ceil(pairs(n).div_ceil(PANEL).next_power_of_two()).next_multiple_of(8);
    context.map(packed.axis_chunks_iter_mut(Axis(1), width).enumerate(), |(index, out)| {
        let panel = tensor.slice(s![.., index * width..index * width + out.ncols()]);
        set_product(out, squares, panel);
        Ok(())
    })?;

    let mut full = Array2::zeros((n, n * n));
    let entries = flat_mut(&mut full);
    for (a, packed) in flat(&packed).chunks_exact(pairs(n)).enumerate() {
        for j in 0..n {
            for (i, &value) in packed[pairs(j)..=pairs(j) + j].iter().enumerate() {
                entries[(i * n + a) * n + j] = value;
                entries[(j * n + a) * n + i] = value;
            }
        }
    }
    let stacked = |array: Array2<f64>| array.into_shape_with_order((n * n, n)).expect("n³ entries");
    let half_turned = stacked(product(rotation.view(), full.view()));
    let mut turned = stacked(full);
    set_product(turned.view_mut(), half_turned.view(), rotation.t());
    Ok(turned)
}

/// exp(Ω)·V to second order, made exactly orthogonal by Gram-Schmidt.
fn turned(rotation: &Array2<f64>, angles: Vec<f64>) -> Array2<f64> {
    let n = rotation.nrows();
    let skew = Array2::from_shape_vec((n, n), angles).expect("n x n angles");
    let first = product(skew.view(), rotation.view());
    let mut turned = rotation + &first;
    crate::numerics::linalg::add_product(turned.view_mut(), 0.5, skew.view(), first.view());
    let entries = flat_mut(&mut turned);
    vectorized!(for a in 0..n {
        let (done, rest) = entries.split_at_mut(a * n);
        let row = &mut rest[..n];
        for earlier in done.chunks_exact(n) {
            add_scaled(row, -dot(row, earlier), earlier);
        }
        let length = dot(row, row).sqrt();
        row.iter_mut().for_each(|entry| *entry /= length);
    });
    turned
}
