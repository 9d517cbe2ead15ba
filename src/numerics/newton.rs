//! Minimises what `descent` does, by damped Newton steps, for small and stiff problems.

use ndarray::Array2;

use crate::numerics::Result;
use crate::numerics::descent::{Evaluation, Minimum};
use crate::numerics::linalg::{flat, log_determinant, product, solve_definite};

/// The damping at the start, and its factors after a step that fails and one that succeeds.
const DAMPING: f64 = 1.0;
const TIGHTEN: f64 = 6.0;
const RELAX: f64 = 0.3;
/// A search has stalled if this many steps gain little.
const PATIENCE: usize = 3;
/// Under this much damping, a step that still fails is lost in rounding.
const HOPELESS: f64 = 1e12;

/// `evaluate` also gives what `hessian` needs, which is over the entries of a relative step.
pub(crate) fn minimise_by_newton<Parts>(
    mut matrix: Array2<f64>,
    tolerance: f64,
    stall: f64,
    max_iterations: usize,
    evaluate: impl Fn(&Array2<f64>) -> Result<(Evaluation, Parts)>,
    hessian: impl Fn(&Evaluation, &Parts) -> Array2<f64>,
) -> Result<Minimum> {
    let (mut point, mut parts) = evaluate(&matrix)?;
    let mut losses = vec![point.loss - log_determinant(matrix.view())];
    let mut damping = DAMPING;
    for iterations in 0..max_iterations {
        let downhill = Array2::<f64>::eye(matrix.nrows()) - &point.gradient;
        let loss = losses[iterations];
        let has_stalled = losses.iter().nth_back(PATIENCE).is_some_and(|old| old - loss < stall);
        if has_stalled || downhill.iter().all(|entry| entry.abs() < tolerance) {
            return Ok(Minimum { matrix, converged: true, iterations });
        }
        let undamped = hessian(&point, &parts);
        loop {
            let mut damped = undamped.clone();
            damped.diag_mut().mapv_inplace(|entry| entry + damping);
            if let Some(step) = solve_definite(damped.view(), flat(&downhill)) {
                let step = Array2::from_shape_vec(matrix.dim(), step).expect("it is k x k");
                let moved = &matrix + &product(step.view(), matrix.view());
                let trial = evaluate(&moved)?;
                let reached = trial.0.loss - log_determinant(moved.view());
                if reached < loss {
                    (matrix, (point, parts), damping) = (moved, trial, damping * RELAX);
                    losses.push(reached);
                    break;
                }
            }
            damping = TIGHTEN * damping.max(DAMPING);
            if damping > HOPELESS {
                return Ok(Minimum { matrix, converged: loss.is_finite(), iterations });
            }
        }
    }
    Ok(Minimum { matrix, converged: false, iterations: max_iterations })
}
