//! Dense linear algebra on ndarray views. The only module that talks to faer.

use faer::linalg::matmul::triangular::BlockStructure::{Rectangular, TriangularLower};
use faer::linalg::matmul::{matmul, triangular};
use faer::linalg::solvers::DenseSolveCore;
use faer::traits::RealField;
use faer::{Accum, MatMut, MatRef, Par, Side};
use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut2, Axis, CowArray, Ix2, s};

use crate::numerics::{Context, Error, Result};

/// Rows of a symmetric product that one task computes.
const PANEL: usize = 256;
/// Columns that one task takes of a matrix with few rows and very many columns.
pub(crate) const STRIP: usize = 1024;

fn faer_ref<T>(view: ArrayView2<'_, T>) -> MatRef<'_, T> {
    let ((rows, columns), strides) = (view.dim(), view.strides());
    // SAFETY: pointer, shape and strides describe a live ndarray view with the same lifetime.
    unsafe { MatRef::from_raw_parts(view.as_ptr(), rows, columns, strides[0], strides[1]) }
}

fn faer_mut<T>(mut view: ArrayViewMut2<'_, T>) -> MatMut<'_, T> {
    let (rows, columns) = view.dim();
    let (down, across) = (view.strides()[0], view.strides()[1]);
    // SAFETY: as in `faer_ref`; the view is consumed, so access stays exclusive.
    unsafe { MatMut::from_raw_parts_mut(view.as_mut_ptr(), rows, columns, down, across) }
}

fn to_array(matrix: MatRef<f64>) -> Array2<f64> {
    Array2::from_shape_fn(matrix.shape(), |index| matrix[index])
}

/// The entries of an array that this crate allocated row by row.
pub(crate) fn flat<T>(array: &Array2<T>) -> &[T] {
    array.as_slice().expect("allocated row by row")
}

/// See [`flat`].
pub(crate) fn flat_mut<T>(array: &mut Array2<T>) -> &mut [T] {
    array.as_slice_mut().expect("allocated row by row")
}

/// One row of a view whose rows are contiguous.
#[inline(always)]
pub(crate) fn row_of<T>(view: ArrayView2<'_, T>, row: usize) -> &[T] {
    let row = view.index_axis_move(Axis(0), row);
    row.to_slice().expect("rows are contiguous")
}

/// `out = a b`
pub(crate) fn set_product<T: RealField>(out: ArrayViewMut2<T>, a: ArrayView2<T>, b: ArrayView2<T>) {
    let (a, b) = (faer_ref(a), faer_ref(b));
    matmul(faer_mut(out), Accum::Replace, a, b, T::one_impl(), Par::Seq);
}

/// `out += factor a b`
pub(crate) fn add_product(
    out: ArrayViewMut2<f64>,
    factor: f64,
    a: ArrayView2<f64>,
    b: ArrayView2<f64>,
) {
    let (a, b) = (faer_ref(a), faer_ref(b));
    matmul(faer_mut(out), Accum::Add, a, b, factor, Par::Seq);
}

pub(crate) fn product(a: ArrayView2<f64>, b: ArrayView2<f64>) -> Array2<f64> {
    let mut out = Array2::zeros((a.nrows(), b.ncols()));
    set_product(out.view_mut(), a, b);
    out
}

/// Adds `a aᵀ` to the lower triangle of `out`.
pub(crate) fn add_outer_lower(
    out: &mut Array2<f64>,
    a: ArrayView2<f64>,
    context: Context,
) -> Result<()> {
    let height = if a.nrows() <= 2 * PANEL { 2 * PANEL } else { PANEL };
    let panels = out.axis_chunks_iter_mut(Axis(0), height).enumerate();
    context.map(panels, |(index, mut panel)| {
        let (start, end) = (index * height, index * height + panel.nrows());
        let (rows, above) = (a.slice(s![start..end, ..]), a.slice(s![..start, ..]));
        add_product(panel.slice_mut(s![.., ..start]), 1.0, rows, above.t());
        triangular::matmul(
            faer_mut(panel.slice_mut(s![.., start..end])),
            TriangularLower,
            Accum::Add,
            faer_ref(rows),
            Rectangular,
            faer_ref(rows.t()),
            Rectangular,
            1.0,
            Par::Seq,
        );
        Ok(())
    })?;
    Ok(())
}

/// Copies the lower triangle onto the upper one.
pub(crate) fn mirror_lower(matrix: &mut Array2<f64>) {
    let n = matrix.nrows();
    let entries = flat_mut(matrix);
    // Bands keep the transposed reads in cache.
    for band in crate::numerics::context::spans(0..n, 16) {
        for i in 0..band.end {
            for j in band.start.max(i + 1)..band.end {
                entries[i * n + j] = entries[j * n + i];
            }
        }
    }
}

/// `a bᵀ` for matrices with few rows and many columns.
pub(crate) fn inner_products(
    a: ArrayView2<f64>,
    b: ArrayView2<f64>,
    context: Context,
) -> Result<Array2<f64>> {
    context.reduce(
        a.ncols(),
        STRIP,
        |span| {
            let columns = s![.., span];
            Ok(product(a.slice(columns), b.slice(columns).t()))
        },
        |total, part| *total += &part,
    )
}

/// `rows = square rows`, without a second copy of `rows`.
pub(crate) fn transform_rows(
    rows: &mut Array2<f64>,
    square: ArrayView2<f64>,
    context: Context,
) -> Result<()> {
    let width = STRIP.max(square.nrows());
    context.map(rows.axis_chunks_iter_mut(Axis(1), width), |mut strip| {
        let transformed = product(square, strip.view());
        strip.assign(&transformed);
        Ok(())
    })?;
    Ok(())
}

/// Eigenvalues in descending order, and eigenvectors as rows. Reads the lower triangle.
pub(crate) fn symmetric_eigen(
    matrix: ArrayView2<f64>,
    count: usize,
) -> Result<(Array1<f64>, Array2<f64>)> {
    let n = matrix.nrows();
    let eigen = faer_ref(matrix)
        .self_adjoint_eigen(Side::Lower)
        .map_err(|_| Error::Numerical("the eigendecomposition"))?;
    Ok((
        Array1::from_shape_fn(count, |i| eigen.S()[n - 1 - i]),
        Array2::from_shape_fn((count, n), |(i, j)| eigen.U()[(j, n - 1 - i)]),
    ))
}

/// The lower Cholesky factor and its inverse, if `matrix` is positive definite.
pub(crate) fn cholesky(matrix: ArrayView2<f64>) -> Option<(Array2<f64>, Array2<f64>)> {
    let factor = faer_ref(matrix).llt(Side::Lower).ok()?;
    let mut inverse = Array2::zeros(matrix.dim());
    let out = faer_mut(inverse.view_mut());
    faer::linalg::triangular_inverse::invert_lower_triangular(out, factor.L(), Par::Seq);
    Some((to_array(factor.L()), inverse))
}

/// `None` if the symmetric `matrix` is not positive definite.
pub(crate) fn solve_definite(matrix: ArrayView2<f64>, vector: &[f64]) -> Option<Vec<f64>> {
    let factor = faer_ref(matrix.t()).llt(Side::Lower).ok()?;
    let solved = faer::linalg::solvers::Solve::solve(&factor, faer::ColRef::from_slice(vector));
    Some(solved.iter().copied().collect())
}

pub(crate) fn is_positive_definite(matrix: ArrayView2<f64>) -> bool {
    faer_ref(matrix).llt(Side::Lower).is_ok()
}

pub(crate) fn inverse(matrix: ArrayView2<f64>) -> Result<Array2<f64>> {
    let inverse = faer_ref(matrix).partial_piv_lu().inverse();
    if inverse.is_all_finite() {
        Ok(to_array(inverse.as_ref()))
    } else {
        Err(Error::Numerical("inverting the unmixing matrix"))
    }
}

/// ln |det|, which is minus infinity for a singular matrix.
pub(crate) fn log_determinant(matrix: ArrayView2<f64>) -> f64 {
    let lu = faer_ref(matrix).partial_piv_lu();
    (0..matrix.nrows()).map(|i| lu.U()[(i, i)].abs().ln()).sum()
}

/// In descending order. Values below 1e-8 of the largest are not resolved.
pub(crate) fn singular_values(matrix: ArrayView2<f64>) -> Result<Vec<f64>> {
    let squares = faer_ref(product(matrix, matrix.t()).view())
        .self_adjoint_eigenvalues(Side::Lower)
        .map_err(|_| Error::Numerical("the singular value decomposition"))?;
    Ok(squares.iter().rev().map(|square| square.max(0.0).sqrt()).collect())
}

/// (M Mᵀ)^(-1/2) M: the orthogonal matrix nearest to M.
pub(crate) fn nearest_orthogonal(matrix: ArrayView2<f64>) -> Result<Array2<f64>> {
    let (values, vectors) = symmetric_eigen(product(matrix, matrix.t()).view(), matrix.nrows())?;
    if values.last().is_some_and(|last| *last > 1e-7 * values[0]) {
        let scaled = &vectors.t() / &values.mapv(f64::sqrt);
        return Ok(product(product(scaled.view(), vectors.view()).view(), matrix));
    }
    let svd = faer_ref(matrix).svd().map_err(|_| Error::Numerical("orthogonalisation"))?;
    Ok(to_array((svd.U() * svd.V().transpose()).as_ref()))
}

/// `matrix` with contiguous rows, copied only if they are not.
pub(crate) fn by_rows(matrix: ArrayView2<'_, f64>) -> CowArray<'_, f64, Ix2> {
    match matrix.strides() {
        [_, 1] => matrix.into(),
        _ => matrix.as_standard_layout().into_owned().into(),
    }
}
