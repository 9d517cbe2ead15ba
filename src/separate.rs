//! What every ICA algorithm does: turn whitened data into independent components.

use ndarray::{Array2, ArrayView2, s};

use crate::linalg::by_rows;
use crate::{Context, Result};

/// An algorithm's answer for one order n.
#[derive(Clone, Debug)]
pub struct Separation {
    /// n x n, with rows of unit length: `sources = demixing · whitened`.
    pub demixing: Array2<f64>,
    /// Whether the algorithm met its tolerance.
    pub converged: bool,
    /// Sweeps or steps taken.
    pub iterations: usize,
}

/// An ICA algorithm. Implement it to run any other ICA through this crate's criteria.
pub trait Separator: Sync {
    /// Separates the first n rows of `whitened`, for each n in `orders`.
    ///
    /// # Errors
    /// If an order is 0, exceeds the rows of `whitened`, or is refused by [`Self::admit`].
    fn separate(
        &self,
        whitened: ArrayView2<f64>,
        orders: &[usize],
        context: Context,
    ) -> Result<Vec<Separation>>;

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

/// The largest of `orders`, once all are known to be within the whitened data.
pub(crate) fn largest_order(whitened: ArrayView2<f64>, orders: &[usize]) -> Result<usize> {
    let valid = orders.iter().all(|n| (1..=whitened.nrows()).contains(n));
    crate::error::require(valid, "an order is 0 or exceeds the whitened components")?;
    Ok(orders.iter().copied().max().unwrap_or(0))
}

/// Separates each order on its own, for algorithms that share no work between orders.
pub(crate) fn each_order(
    whitened: ArrayView2<f64>,
    orders: &[usize],
    context: Context,
    separate: impl Fn(ArrayView2<f64>) -> Result<Separation> + Sync,
) -> Result<Vec<Separation>> {
    largest_order(whitened, orders)?;
    let whitened = by_rows(whitened);
    context.map(orders, |&order| separate(whitened.slice(s![..order, ..])))
}
