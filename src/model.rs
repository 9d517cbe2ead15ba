//! A fitted model, in the caller's units.

use ndarray::{Array1, Array2, ArrayView2, Axis};

use crate::error::require;
use crate::linalg::{inverse, product, transform_rows};
use crate::{Context, Error, Mixtures, Result, Separator, Support, Whitening};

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
    /// How many components the data can support.
    pub support: Support,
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
    let whitening = Whitening::new(mixtures, order, context)?;
    context.require_memory(algorithm.memory(order, context) + 4 * order * mixtures.rows())?;
    let separation = algorithm.separate(whitening.components(), &[order], context)?.remove(0);
    let support = whitening.support(context)?;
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
        support,
    };
    let mut in_units = model.mixing.iter().chain(&model.unmixing).chain(&model.offsets);
    if in_units.all(|value| value.is_finite()) {
        Ok(model)
    } else {
        Err(Error::Numerical("expressing the model in the data's units"))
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
