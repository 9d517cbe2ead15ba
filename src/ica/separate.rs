//! What every ICA algorithm does: turn a principal subspace into independent components.

use ndarray::{Array1, Array2, ArrayView2, s};

use crate::data::{Mixtures, Whitening};
use crate::numerics::error::require;
use crate::numerics::linalg::by_rows;
use crate::numerics::{Context, Result};

/// An algorithm's answer for one order n.
#[derive(Clone, Debug)]
pub struct Separation {
    /// n x n and invertible, with rows of unit length: `sources = demixing · whitened`.
    pub demixing: Array2<f64>,
    /// Whether the algorithm met its tolerance.
    pub converged: bool,
    /// Sweeps or steps taken.
    pub iterations: usize,
}

/// The leading principal components of some mixtures. Its first n rows serve order n.
#[derive(Clone)]
pub struct Subspace<'a> {
    /// k x p: uncorrelated rows of mean 0 and variance 1.
    pub whitened: ArrayView2<'a, f64>,
    /// Set for an algorithm that [asks for them](Separator::needs_coordinates).
    pub coordinates: Option<Coordinates<'a>>,
}

/// The mixtures in their own subspace, in some unit: `X ≈ loadingsᵀ · (whitened + baselines)`.
#[derive(Clone)]
pub struct Coordinates<'a> {
    /// k x m.
    pub loadings: ArrayView2<'a, f64>,
    /// k: the mean that each component has in the uncentred mixtures.
    pub baselines: Array1<f64>,
    /// The variance of the rows, summed. What the loadings do not explain of it is noise.
    pub total_variance: f64,
}

impl<'a> From<ArrayView2<'a, f64>> for Subspace<'a> {
    fn from(whitened: ArrayView2<'a, f64>) -> Self {
        Self { whitened, coordinates: None }
    }
}

impl<'a> Subspace<'a> {
    /// The subspace of a whitening of these mixtures, with their coordinates.
    pub fn new(mixtures: &Mixtures, whitening: &'a Whitening) -> Self {
        let coordinates = Coordinates {
            loadings: whitening.loadings.view(),
            baselines: whitening.whitener.dot(&mixtures.means().collect::<Array1<f64>>()),
            total_variance: whitening.total_variance,
        };
        Self { whitened: whitening.components(), coordinates: Some(coordinates) }
    }
}

/// An ICA algorithm. Implement it to run any other ICA through this crate's criteria.
pub trait Separator: Sync {
    /// Separates the first n components of `subspace`, for each n in `orders`.
    ///
    /// # Errors
    /// If an order is 0, exceeds the subspace, or is refused by [`Self::admit`].
    fn separate(
        &self,
        subspace: &Subspace,
        orders: &[usize],
        context: Context,
    ) -> Result<Vec<Separation>>;

    /// Whether it works on the mixtures themselves, and not on whitened data alone. For tall
    /// data, their coordinates cost a pass.
    fn needs_coordinates(&self) -> bool {
        false
    }

    /// The numbers that separating up to this order holds at its peak, beside the data.
    fn memory(&self, order: usize, context: Context) -> usize {
        context.threads() * (48 * order + 2048) * order
    }

    /// Refuses an order that the algorithm cannot reach, before any work is done.
    ///
    /// # Errors
    /// [`crate::Error::OrderTooLarge`].
    fn admit(&self, _order: usize) -> Result<()> {
        Ok(())
    }
}

/// The largest of `orders`, once all are known to be within the subspace.
pub(super) fn largest_order(subspace: &Subspace, orders: &[usize]) -> Result<usize> {
    let valid = orders.iter().all(|n| (1..=subspace.whitened.nrows()).contains(n));
    require(valid, "an order is 0 or exceeds the whitened components")?;
    Ok(orders.iter().copied().max().unwrap_or(0))
}

/// Separates each order on its own, for algorithms that share no work between orders.
pub(super) fn each_order(
    subspace: &Subspace,
    orders: &[usize],
    context: Context,
    separate: impl Fn(ArrayView2<f64>) -> Result<Separation> + Sync,
) -> Result<Vec<Separation>> {
    largest_order(subspace, orders)?;
    let whitened = by_rows(subspace.whitened);
    context.map(orders, |&order| separate(whitened.slice(s![..order, ..])))
}
