//! JADE: joint approximate diagonalisation of the fourth-order cumulant matrices
//! (Cardoso and Souloumiac, 1993).
//!
//! Jacobi sweeps, as in the original, choose the optimum. They converge only linearly, so Newton's
//! method takes over once the angles are small.

mod cumulants;
mod jacobi;
mod newton;

use ndarray::s;

use crate::ica::separate::largest_order;
use crate::ica::{Separation, Separator, Subspace};
use crate::numerics::{Context, Error, Result};

/// The largest order that JADE accepts. It needs about 0.6 GB.
pub const MAX_JADE_ORDER: usize = 100;

/// Above this order one model is worth splitting over threads, and many at once take much memory.
const LARGE_ORDER: usize = 40;

/// The JADE algorithm. It has no settings and no random start.
#[derive(Clone, Copy, Debug, Default)]
pub struct Jade;

impl Separator for Jade {
    fn separate(
        &self,
        subspace: &Subspace,
        orders: &[usize],
        context: Context,
    ) -> Result<Vec<Separation>> {
        let largest = largest_order(subspace, orders)?;
        self.admit(largest)?;
        let whitened = subspace.whitened.slice(s![..largest, ..]);
        let cumulants = cumulants::cumulant_matrices(whitened, context)?;
        let across_orders = context.parallel_if(largest <= LARGE_ORDER);
        across_orders.map(orders, |&order| {
            let nested = cumulants.slice(s![..pairs(order), ..pairs(order)]);
            let (start, sweeps) = jacobi::diagonalise(nested, order, context)?;
            let mut separation = newton::maximise(nested, start, context)?;
            separation.iterations += sweeps;
            Ok(separation)
        })
    }

    fn memory(&self, order: usize, context: Context) -> usize {
        (2 + 2 * context.threads()) * pairs(order).pow(2)
    }

    fn admit(&self, order: usize) -> Result<()> {
        if order > MAX_JADE_ORDER {
            return Err(Error::OrderTooLarge { requested: order, limit: MAX_JADE_ORDER });
        }
        Ok(())
    }
}

/// The number of index pairs i ≤ j below `order`.
#[inline(always)]
const fn pairs(order: usize) -> usize {
    order * (order + 1) / 2
}

/// The place of a pair in packed storage, where the pairs of a lower order come first.
#[inline(always)]
const fn pair(i: usize, j: usize) -> usize {
    if i <= j { pairs(j) + i } else { pairs(i) + j }
}

/// Every pair i ≤ j, in packed order.
fn packed_pairs(order: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..order).flat_map(|j| (0..=j).map(move |i| (i, j)))
}
