//! Minimises f(W) − ln |det W| by L-BFGS over relative steps W ← (I + E) W.
//!
//! The preconditioner is the pairwise approximation of the Hessian that Ablin, Cardoso and
//! Gramfort (2018) use. Infomax and the non-negative refinement both have this form.

use std::collections::VecDeque;

use ndarray::{Array1, Array2};

use crate::numerics::Result;
use crate::numerics::linalg::{flat, flat_mut, log_determinant, product};
use crate::numerics::simd::{add_scaled, dot, vectorized};

const MEMORY: usize = 7;
const HALVINGS: usize = 10;
/// The smallest eigenvalue that the preconditioner is allowed.
const LEAST_CURVATURE: f64 = 0.01;
/// Changes of the loss below this may be rounding, and are judged from the gradients instead.
const RESOLUTION: f64 = 1e-6;

/// f near one W.
pub(crate) struct Evaluation {
    /// f is this plus `signs · signed_losses`.
    pub(crate) loss: f64,
    pub(crate) signed_losses: Array1<f64>,
    /// The signs that suit this W. A line search keeps those of the point that it started from.
    pub(crate) signs: Array1<f64>,
    /// ∂f/∂Eᵢⱼ.
    pub(crate) gradient: Array2<f64>,
    /// ∂²f/∂Eᵢⱼ².
    pub(crate) curvature: Array2<f64>,
}

impl Evaluation {
    pub(crate) fn plain(loss: f64, gradient: Array2<f64>, curvature: Array2<f64>) -> Self {
        Self { loss, gradient, curvature, signed_losses: Array1::zeros(0), signs: Array1::zeros(0) }
    }

    fn loss_with(&self, signs: &Array1<f64>) -> f64 {
        self.loss + self.signed_losses.dot(signs)
    }

    /// Solves with the 2 x 2 blocks that couple Eᵢⱼ and Eⱼᵢ.
    fn precondition(&self, vector: &Array2<f64>) -> Array2<f64> {
        Array2::from_shape_fn(vector.dim(), |(i, j)| {
            let (own, other) = (self.curvature[[i, j]], self.curvature[[j, i]]);
            if i == j {
                return vector[[i, i]] / (1.0 + own).max(LEAST_CURVATURE);
            }
            let smallest = 0.5 * (own + other - ((own - other).powi(2) + 4.0).sqrt());
            let lift = (LEAST_CURVATURE - smallest).max(0.0);
            let (own, other) = (own + lift, other + lift);
            (other * vector[[i, j]] - vector[[j, i]]) / (own * other - 1.0)
        })
    }
}

/// Where the descent ended.
pub(crate) struct Minimum {
    pub(crate) matrix: Array2<f64>,
    pub(crate) converged: bool,
    pub(crate) iterations: usize,
}

/// A past step, the change of gradient over it, and their inner product.
type Memory = VecDeque<(Array2<f64>, Array2<f64>, f64)>;

/// Ends where every gradient is under `tolerance`, or `MEMORY` steps gain less than `stall`.
pub(crate) fn minimise(
    mut demixing: Array2<f64>,
    tolerance: f64,
    stall: Option<f64>,
    max_iterations: usize,
    evaluate: impl Fn(&Array2<f64>) -> Result<Evaluation>,
) -> Result<Minimum> {
    let with_determinant = |demixing: &Array2<f64>| -> Result<Evaluation> {
        let mut point = evaluate(demixing)?;
        point.loss -= log_determinant(demixing.view());
        point.gradient = -Array2::<f64>::eye(demixing.nrows()) + &point.gradient;
        Ok(point)
    };
    let stationary = |point: &Evaluation| point.gradient.iter().all(|g| g.abs() < tolerance);
    let mut point = with_determinant(&demixing)?;
    let (mut memory, mut iterations) = (Memory::new(), 0);
    let mut losses = Vec::new();
    while !stationary(&point) && iterations < max_iterations {
        losses.push(point.loss);
        let gain = losses.iter().nth_back(MEMORY).map(|earlier| earlier - point.loss);
        if gain.zip(stall).is_some_and(|(gain, stall)| gain < stall) {
            return Ok(Minimum { matrix: demixing, converged: true, iterations });
        }
        iterations += 1;
        let mut step = direction(&point, &memory);
        let mut accepted = None;
        for _ in 0..if memory.is_empty() { 4 * HALVINGS } else { HALVINGS } {
            let moved = &demixing + &product(step.view(), demixing.view());
            let trial = with_determinant(&moved)?;
            if improves(&point, &trial, &step) {
                accepted = Some((moved, trial));
                break;
            }
            step *= 0.5;
        }
        match accepted {
            Some((moved, trial)) => {
                let change = &trial.gradient - &point.gradient;
                let agreement = inner(&step, &change);
                if trial.signs != point.signs {
                    memory.clear();
                } else if agreement > 0.0 {
                    memory.truncate(MEMORY - 1);
                    memory.push_front((step, change, agreement));
                }
                (demixing, point) = (moved, trial);
            }
            None if memory.is_empty() => break,
            None => memory.clear(),
        }
    }
    Ok(Minimum { matrix: demixing, converged: stationary(&point), iterations })
}

fn improves(point: &Evaluation, trial: &Evaluation, step: &Array2<f64>) -> bool {
    let change = trial.loss_with(&point.signs) - point.loss_with(&point.signs);
    if change.abs() < RESOLUTION && trial.signs == point.signs {
        inner(step, &point.gradient) + inner(step, &trial.gradient) < 0.0
    } else {
        change < 0.0
    }
}

/// The two-loop recursion of L-BFGS.
fn direction(point: &Evaluation, memory: &Memory) -> Array2<f64> {
    let mut vector = -&point.gradient;
    let mut weights = Vec::new();
    for (step, change, agreement) in memory {
        let weight = inner(step, &vector) / agreement;
        vectorized!(add_scaled(flat_mut(&mut vector), -weight, flat(change)));
        weights.push(weight);
    }
    let mut vector = point.precondition(&vector);
    for ((step, change, agreement), weight) in memory.iter().zip(weights).rev() {
        let weight = weight - inner(change, &vector) / agreement;
        vectorized!(add_scaled(flat_mut(&mut vector), weight, flat(step)));
    }
    vector
}

fn inner(a: &Array2<f64>, b: &Array2<f64>) -> f64 {
    vectorized!(dot(flat(a), flat(b)))
}
