//! Proportions of known sources in new mixtures: least squares with an intercept.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};

use crate::data::Mixtures;
use crate::numerics::error::require;
use crate::numerics::linalg::{cholesky, inner_products, inverse, product};
use crate::numerics::{Context, Error, Result};

/// `X = proportions · sources + offsets + residuals`.
#[derive(Clone, Debug)]
pub struct Projection {
    /// m x k.
    pub proportions: Array2<f64>,
    /// One per row.
    pub offsets: Array1<f64>,
    /// The root mean square of each row's residual.
    pub misfit: Array1<f64>,
}

/// Fits each row with the rows of `sources`. A row gives the same bits alone as among others.
///
/// If the variables have weights, the fit and the misfit are weighted.
///
/// # Errors
/// If the sources have other variables than the data, or are linearly dependent.
pub fn project(
    mixtures: &Mixtures,
    sources: ArrayView2<f64>,
    nonnegative: bool,
    context: Context,
) -> Result<Projection> {
    let CentredSources { rows: centred, baselines, overlap, whitener } =
        centred_sources(mixtures, sources, context)?;
    let solver = product(whitener.t(), whitener.view());

    let (mut proportions, mut misfit) = mixtures.row_products(centred.view(), context)?;
    let count = mixtures.columns() as f64;
    let bands = proportions.axis_chunks_iter_mut(Axis(0), 1024);
    context.map(bands.zip(misfit.axis_chunks_iter_mut(Axis(0), 1024)), |(mut band, misfit)| {
        for (mut row, squares) in band.rows_mut().into_iter().zip(misfit) {
            let mut amounts = solver.dot(&row);
            if nonnegative && amounts.iter().any(|amount| *amount < 0.0) {
                amounts = nonnegative_solution(overlap.view(), row.view())?;
            }
            *squares = ((*squares - amounts.dot(&row)).max(0.0) / count).sqrt();
            row.assign(&amounts);
        }
        Ok(())
    })?;
    let fitted = proportions.rows().into_iter().map(|row| row.dot(&baselines));
    let offsets: Array1<f64> = mixtures.means().zip(fitted).map(|(mean, fit)| mean - fit).collect();
    let scale = mixtures.scale();
    Ok(Projection {
        proportions: proportions / scale,
        offsets: offsets / scale,
        misfit: misfit / scale,
    })
}

/// Sources without their means, which an intercept takes over.
pub(crate) struct CentredSources {
    pub(crate) rows: Array2<f64>,
    baselines: Array1<f64>,
    /// The rows' inner products.
    overlap: Array2<f64>,
    /// Makes the rows orthonormal.
    pub(crate) whitener: Array2<f64>,
}

pub(crate) fn centred_sources(
    mixtures: &Mixtures,
    sources: ArrayView2<f64>,
    context: Context,
) -> Result<CentredSources> {
    let fits = sources.nrows() > 0 && sources.ncols() == mixtures.columns();
    require(fits, "the sources and the data have different variables")?;
    context.require_memory(sources.len() + (sources.nrows() + 3) * mixtures.rows())?;
    let (rows, baselines) = mixtures.centred_alike(sources);
    let overlap = inner_products(rows.view(), rows.view(), context)?;
    let (_, whitener) = cholesky(overlap.view()).ok_or(Error::Numerical("the projection"))?;
    Ok(CentredSources { rows, baselines, overlap, whitener })
}

/// The x ≥ 0 that minimises xᵀ G x / 2 − bᵀ x, by Lawson and Hanson's active sets.
fn nonnegative_solution(gram: ArrayView2<f64>, target: ArrayView1<f64>) -> Result<Array1<f64>> {
    let order = target.len();
    let negligible = 1e-12 * target.fold(0.0, |most: f64, value| most.max(value.abs()));
    let (mut solution, mut free) = (Array1::zeros(order), Vec::new());
    for _ in 0..4 * order {
        let slope = &target - &gram.dot(&solution);
        let bound = (0..order).filter(|i| !free.contains(i) && slope[*i] > negligible);
        let Some(steepest) = bound.max_by(|&a, &b| slope[a].total_cmp(&slope[b])) else { break };
        free.push(steepest);
        while !free.is_empty() {
            let corner = gram.select(Axis(0), &free).select(Axis(1), &free);
            let best = inverse(corner.view())?.dot(&target.select(Axis(0), &free));
            let reach =
                |place: usize| solution[free[place]] / (solution[free[place]] - best[place]);
            let crossing = (0..free.len()).filter(|&place| best[place] < 0.0);
            let blocked = crossing.min_by(|&a, &b| reach(a).total_cmp(&reach(b)));
            let stride = blocked.map_or(1.0, reach);
            for (&i, best) in free.iter().zip(&best) {
                solution[i] = (solution[i] + stride * (best - solution[i])).max(0.0);
            }
            let Some(place) = blocked else { break };
            solution[free.remove(place)] = 0.0;
        }
    }
    Ok(solution)
}
