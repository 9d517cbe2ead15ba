//! The few leading eigenpairs of a Gram matrix.

use ndarray::{Array1, Array2, ArrayView2, Axis, s};

use crate::numerics::linalg::{
    add_product, is_positive_definite, product, set_product, symmetric_eigen,
};
use crate::numerics::{Context, Result};

/// The memory of a full decomposition, in multiples of its matrix.
pub(crate) const FULL_DECOMPOSITION: usize = 7;

/// The `count` largest eigenvalues of a positive semi-definite matrix, with eigenvectors as rows.
pub(crate) fn leading_eigen(
    gram: ArrayView2<f64>,
    count: usize,
    context: Context,
) -> Result<(Array1<f64>, Array2<f64>)> {
    context.require_memory(2 * gram.len())?;
    if gram.nrows() >= 5 * (count + 8)
        && let Some((values, vectors)) = lanczos(gram, count, context)?
        && none_missed(gram, &values, &vectors)
    {
        return Ok((values, vectors));
    }
    context.require_memory(FULL_DECOMPOSITION * gram.len())?;
    symmetric_eigen(gram, count)
}

/// Lanczos with full reorthogonalisation. Gives up when a full decomposition would be cheaper.
fn lanczos(
    gram: ArrayView2<f64>,
    count: usize,
    context: Context,
) -> Result<Option<(Array1<f64>, Array2<f64>)>> {
    let n = gram.nrows();
    let most_steps = (2 * n / 3).min(20 * count + 400);
    let mut random = fastrand::Rng::with_seed(0);
    let mut fresh = || Array2::from_shape_simple_fn((1, n), || random.f64() - 0.5);
    let rounding = f64::EPSILON * gram.diag().sum();

    let mut basis = Array2::zeros((most_steps, n));
    let (mut diagonal, mut couplings) = (Vec::new(), Vec::new());
    let mut next = fresh();
    let mut checkpoint = count + 6;
    for steps in 1..=most_steps {
        context.check()?;
        let last = s![steps - 1..steps, ..];
        basis.slice_mut(last).assign(&(&next / norm(&next)));
        set_product(next.view_mut(), basis.slice(last), gram);
        diagonal.push(next.row(0).dot(&basis.row(steps - 1)));
        let known = basis.slice(s![..steps, ..]);
        orthogonalise(&mut next, known);
        let mut coupling = norm(&next);
        if coupling <= rounding {
            // The basis spans an invariant subspace: carry on outside it.
            (next, coupling) = (fresh(), 0.0);
            orthogonalise(&mut next, known);
        }
        couplings.push(coupling);

        if steps == checkpoint || steps == most_steps {
            checkpoint += checkpoint / 2;
            let mut tridiagonal = Array2::from_diag(&Array1::from(diagonal.clone()));
            for i in 1..steps {
                tridiagonal[[i, i - 1]] = couplings[i - 1];
            }
            let (values, vectors) = symmetric_eigen(tridiagonal.view(), count)?;
            let residual = |i| (coupling * vectors[[i, steps - 1]]).abs();
            if (0..count).all(|i| residual(i) <= rounding.max(1e-13 * values[i])) {
                return Ok(Some((values, product(vectors.view(), known))));
            }
        }
    }
    Ok(None)
}

fn norm(vector: &Array2<f64>) -> f64 {
    vector.row(0).dot(&vector.row(0)).sqrt()
}

/// Twice, because one pass of Gram-Schmidt leaves the rounding of what it removed.
fn orthogonalise(vector: &mut Array2<f64>, basis: ArrayView2<f64>) {
    for _ in 0..2 {
        let overlap = product(vector.view(), basis.t());
        add_product(vector.view_mut(), -1.0, overlap.view(), basis);
    }
}

/// Lanczos sees a repeated eigenvalue once. Proves that what is left holds nothing larger.
fn none_missed(gram: ArrayView2<f64>, values: &Array1<f64>, vectors: &Array2<f64>) -> bool {
    let trace = gram.diag().sum();
    let bound = values[values.len() - 1] * (1.0 + 1e-9) + 64.0 * f64::EPSILON * trace;
    if trace - values.sum() <= bound {
        return true;
    }
    let mut slack = -&gram;
    slack.diag_mut().mapv_inplace(|entry| entry + bound);
    let weighted = vectors * &values.view().insert_axis(Axis(1));
    add_product(slack.view_mut(), 1.0, vectors.t(), weighted.view());
    is_positive_definite(slack.view())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_spectrum(spectrum: &Array1<f64>) -> Array2<f64> {
        let (n, mut random) = (spectrum.len(), fastrand::Rng::with_seed(1));
        let noise = Array2::from_shape_simple_fn((n, n), || random.f64() - 0.5);
        let (_, basis) = symmetric_eigen(noise.view(), n).unwrap();
        product((&basis.t() * spectrum).view(), basis.view())
    }

    #[test]
    fn finds_spread_clustered_repeated_and_zero_eigenvalues() {
        let spectra: [fn(usize) -> f64; 5] = [
            |i| 0.5f64.powi(i as i32),
            |i| 2.0 - i as f64 / 200.0,
            |i| if i < 4 { 9.0 } else { 1.0 / i as f64 },
            |i| if i < 3 { 3.0 - i as f64 } else { 0.0 },
            |_| 1.0,
        ];
        for spectrum in spectra {
            let expected = Array1::from_shape_fn(150, spectrum);
            let gram = with_spectrum(&expected);
            let (values, vectors) = leading_eigen(gram.view(), 6, Context::SERIAL).unwrap();
            let images = product(vectors.view(), gram.view());
            for i in 0..6 {
                assert!((values[i] - expected[i]).abs() < 1e-11);
                let residual = &images.row(i) - &(&vectors.row(i) * values[i]);
                assert!(residual.dot(&residual).sqrt() < 1e-11);
            }
            let overlap = product(vectors.view(), vectors.t()) - Array2::<f64>::eye(6);
            assert!(overlap.iter().all(|entry| entry.abs() < 1e-12));
        }
    }
}
