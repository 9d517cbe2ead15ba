//! A fitted model, in the caller's units.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};

use crate::data::{Mixtures, Whitening};
use crate::ica::{Separator, Subspace, project};
use crate::numerics::error::require;
use crate::numerics::linalg::{flat_mut, inverse, product, transform_rows};
use crate::numerics::simd::{sum_pairs, vectorized};
use crate::numerics::statistics::largest;
use crate::numerics::{Context, Error, Result};

/// `X = mixing · sources + offsets + residuals`, with components by descending variance.
///
/// The sign of each component is arbitrary.
#[derive(Clone, Debug)]
pub struct Decomposition {
    /// k x p, equal to `unmixing · X` for the uncentred X. Each has variance 1.
    pub sources: Array2<f64>,
    /// m x k.
    pub mixing: Array2<f64>,
    /// k x m.
    pub unmixing: Array2<f64>,
    /// One per row of X.
    pub offsets: Array1<f64>,
    /// The share of the centred data's variance that each component explains.
    pub explained: Array1<f64>,
    /// Whether the algorithm met its tolerance.
    pub converged: bool,
    /// Sweeps or steps taken.
    pub iterations: usize,
    /// The root mean square of the residuals.
    pub noise: f64,
}

/// Fits `order` independent components.
///
/// # Errors
/// If the data are constant, or `order` exceeds their rank or the algorithm's limit.
pub fn decompose(
    mixtures: &Mixtures,
    order: usize,
    algorithm: &dyn Separator,
    context: Context,
) -> Result<Decomposition> {
    algorithm.admit(order.min(mixtures.short_side()))?;
    decompose_whitened(mixtures, Whitening::new(mixtures, order, context)?, algorithm, context)
}

/// As [`decompose`], at the order of a whitening of these mixtures, which becomes the sources.
///
/// # Errors
/// If the whitening belongs to other data, or its order exceeds the algorithm's limit.
pub fn decompose_whitened(
    mixtures: &Mixtures,
    whitening: Whitening,
    algorithm: &dyn Separator,
    context: Context,
) -> Result<Decomposition> {
    whitening.require_of(mixtures)?;
    let order = whitening.order();
    context.require_memory(algorithm.memory(order, context) + 4 * order * mixtures.rows())?;
    let separation =
        algorithm.separate(&Subspace::new(mixtures, &whitening), &[order], context)?.remove(0);
    let left = (1.0 - whitening.explained().sum()).max(0.0) * whitening.total_variance;
    let Whitening { components: mut sources, whitener, loadings, total_variance } = whitening;

    let mixing = product(loadings.t(), inverse(separation.demixing.view())?.view());
    let explained = mixing.map_axis(Axis(0), |column| column.dot(&column) / total_variance);
    let mut ranking: Vec<usize> = (0..order).collect();
    ranking.sort_by(|&a, &b| explained[b].total_cmp(&explained[a]));
    let demixing = separation.demixing.select(Axis(0), &ranking);
    let mixing = mixing.select(Axis(1), &ranking);
    let unmixing = product(demixing.view(), whitener.view());

    let means: Array1<f64> = mixtures.means().collect();
    let baselines = unmixing.dot(&means);
    transform_rows(&mut sources, demixing.view(), context)?;
    let shifted = sources.rows_mut().into_iter().zip(&baselines);
    context.parallel_if(mixtures.columns() > 1 << 15).map(shifted, |(mut source, &baseline)| {
        source += baseline;
        Ok(())
    })?;

    let scale = mixtures.scale();
    let model = Decomposition {
        offsets: (means - mixing.dot(&baselines)) / scale,
        sources,
        mixing: mixing / scale,
        unmixing: unmixing * scale,
        explained: explained.select(Axis(0), &ranking),
        converged: separation.converged,
        iterations: separation.iterations,
        noise: (left / mixtures.rows() as f64).sqrt() / scale,
    };
    let mut in_units = model.mixing.iter().chain(&model.unmixing).chain(&model.offsets);
    if in_units.all(|value| value.is_finite()) {
        Ok(model)
    } else {
        Err(Error::Numerical("expressing the model in the data's units"))
    }
}

/// Applies the unmixing of a model that was `learned` on a weighted or filtered copy of `mixtures`.
///
/// `row_weights` are those of the copy. `weighted` are the mixtures with the variables' weights, by
/// which the proportions are fitted. With `keep_maps` the mixing is the copy's too: in a
/// recording, the slow drifts that a filter removed would distort maps that were fitted afresh.
///
/// # Errors
/// If the copy has other rows, or a component that `mixtures` lack.
pub fn transfer(
    learned: Decomposition,
    row_weights: ArrayView1<f64>,
    mixtures: &Mixtures,
    weighted: &Mixtures,
    keep_maps: bool,
    context: Context,
) -> Result<Decomposition> {
    let Decomposition { unmixing, mixing: maps, converged, iterations, sources, .. } = learned;
    drop(sources);
    require(row_weights.len() == unmixing.ncols(), "give one weight per row")?;
    let unmixing = unmixing * row_weights;
    let mut sources = unmix(mixtures, unmixing.view(), context)?;
    let sizes = standardise_rows(&mut sources).ok_or_else(|| {
        Error::Argument(
            "a component of learn_on is absent from X: give a filtered copy of X".into(),
        )
    })?;
    let fit = project(weighted, sources.view(), false, context)?;
    let (mut mixing, mut offsets) = (fit.proportions, fit.offsets);
    let mut weights = Array1::ones(mixtures.rows());
    if keep_maps {
        let maps = maps / row_weights.insert_axis(Axis(1)) * &sizes;
        offsets +=
            &(&mixing - &maps).dot(&sources.mean_axis(Axis(1)).expect("there are variables"));
        (mixing, weights) = (maps, row_weights.to_owned());
    }
    let unmixing = unmixing / sizes.insert_axis(Axis(1));
    let explained = Array1::zeros(0);
    let model = Decomposition {
        sources,
        mixing,
        unmixing,
        offsets,
        explained,
        converged,
        iterations,
        noise: 0.0,
    };
    Ok(model.ranked(fit.misfit.view(), weights.view()))
}

/// Scales each row to variance 1, and returns the deviations. `None` if a row is constant.
pub(crate) fn standardise_rows(rows: &mut Array2<f64>) -> Option<Array1<f64>> {
    let standardise = |mut row: ndarray::ArrayViewMut1<f64>| {
        let mean = row.mean()?;
        let squares = row
            .as_slice()
            .map(|row| vectorized!(sum_pairs(row, row, |x, _| (x - mean).powi(2))))?;
        let size = (squares / row.len() as f64).sqrt();
        row /= size;
        (size > 0.0).then_some(size)
    };
    rows.rows_mut().into_iter().map(standardise).collect()
}

impl Decomposition {
    /// Sets `explained` and `noise` from each row's residual, and sorts the components by the first.
    pub(crate) fn ranked(mut self, misfit: ArrayView1<f64>, row_weights: ArrayView1<f64>) -> Self {
        let weighted = &self.mixing * &row_weights.insert_axis(Axis(1));
        let unit = largest(&weighted);
        let variances = (weighted / unit).pow2().sum_axis(Axis(0));
        let left = (&misfit * &row_weights / unit).pow2().sum();
        let mut ranking: Vec<usize> = (0..variances.len()).collect();
        ranking.sort_by(|&a, &b| variances[b].total_cmp(&variances[a]));
        self.mixing = self.mixing.select(Axis(1), &ranking);
        self.unmixing = self.unmixing.select(Axis(0), &ranking);
        self.explained = variances.select(Axis(0), &ranking) / (variances.sum() + left);
        self.noise = unit * (left / misfit.len() as f64).sqrt() / row_weights.mean().unwrap_or(1.0);
        permute_rows(&mut self.sources, &ranking);
        self
    }
}

/// Puts row `ranking[i]` in place i, without a second copy of the matrix.
fn permute_rows(matrix: &mut Array2<f64>, ranking: &[usize]) {
    let width = matrix.ncols();
    for place in 0..ranking.len() {
        // Earlier swaps may have moved the row that is wanted here.
        let mut row = ranking[place];
        while row < place {
            row = ranking[row];
        }
        if row > place {
            let (before, from_row) = flat_mut(matrix).split_at_mut(row * width);
            before[place * width..][..width].swap_with_slice(&mut from_row[..width]);
        }
    }
}

/// `unmixing · X` for the uncentred X: the sources of data with the same rows as a model's.
///
/// # Errors
/// If `unmixing` does not have one column per row of the data.
pub fn unmix(
    mixtures: &Mixtures,
    unmixing: ArrayView2<f64>,
    context: Context,
) -> Result<Array2<f64>> {
    require(unmixing.ncols() == mixtures.rows(), "unmixing needs one column per row of the data")?;
    let scaled = &unmixing / mixtures.scale();
    let baselines = scaled.dot(&mixtures.means().collect::<Array1<f64>>());
    Ok(mixtures.combine_rows(scaled.view(), context)? + baselines.insert_axis(Axis(1)))
}
