//! ICA-by-Blocks (Jouan-Rimbaud Bouveresse et al. 2012, section 2.2.1).

use ndarray::{Array2, ArrayView2, s};

use crate::data::{Mixtures, Whitening};
use crate::ica::{Separation, Separator, Subspace};
use crate::numerics::error::require;
use crate::numerics::linalg::{inner_products, product};
use crate::numerics::{Context, Error, Result, best_pairing};

/// How well the blocks' models of one order n agree.
#[derive(Clone, Debug)]
pub struct Agreement {
    /// The paper's correlation vector: the n(B² − B)/2 largest |r| between blocks, descending.
    pub correlations: Vec<f64>,
    /// One row per pair of blocks: the n one-to-one matched |r|, descending.
    pub matched: Array2<f64>,
    /// Whether the algorithm converged in every block.
    pub converged: bool,
}

/// Fits orders 1 to `max_order` in each block of rows, and compares the blocks order by order.
///
/// # Errors
/// If there are fewer than two blocks, or one has a rank below `max_order`.
pub fn ica_by_blocks(
    mixtures: &Mixtures,
    blocks: &[Vec<usize>],
    max_order: usize,
    algorithm: &dyn Separator,
    context: Context,
) -> Result<Vec<Agreement>> {
    require(blocks.len() >= 2, "ICA-by-Blocks needs at least two blocks")?;
    algorithm.admit(max_order.min(mixtures.short_side()))?;
    let largest = blocks.iter().max_by_key(|rows| rows.len()).expect("there are blocks");
    let order = max_order.min(mixtures.short_side());
    let each = mixtures.select(largest)?.whitening_memory(order, context);
    let kept = blocks.len() * order * (mixtures.columns() + order * order);
    context.require_memory(
        kept + context.at_once(blocks.len()) * (each + algorithm.memory(order, context)),
    )?;
    let fitted = context.map(blocks.iter().enumerate(), |(block, rows)| {
        let own = mixtures.select(rows)?;
        let whitening = Whitening::up_to(&own, max_order, context)?;
        if whitening.order() < max_order {
            // The clearer message, if the fault is not this block's alone.
            Whitening::new(mixtures, max_order, context)?;
            return Err(Error::BlockRank { block, requested: max_order, rank: whitening.order() });
        }
        let orders: Vec<usize> = (1..=max_order).collect();
        let models = algorithm.separate(&Subspace::new(&own, &whitening), &orders, context)?;
        Ok((whitening, models))
    })?;

    let pairs: Vec<_> = (0..blocks.len()).flat_map(|b| (0..b).map(move |a| (a, b))).collect();
    let light = context.parallel_if(pairs.len() > 8 || max_order > 16);
    let crosses = light.map(&pairs, |&(a, b)| cross(&fitted[a].0, &fitted[b].0, context))?;
    light.map(1..=max_order, |order| {
        let model = |block: usize| &fitted[block].1[order - 1];
        let mut correlations = Vec::new();
        let mut matched = Array2::zeros((0, order));
        for (&(a, b), cross) in pairs.iter().zip(&crosses) {
            let between = absolute_correlations(model(a), model(b), cross.view());
            let pairing = matched_correlations(between.view())?;
            matched.push_row(pairing.as_slice().into()).expect("n values");
            correlations.extend(between);
        }
        correlations.select_nth_unstable_by(matched.len() - 1, descending);
        correlations.truncate(matched.len());
        correlations.sort_unstable_by(descending);
        let converged = (0..blocks.len()).all(|block| model(block).converged);
        Ok(Agreement { correlations, matched, converged })
    })
}

/// Correlations between two blocks' whitened components. They serve every order.
fn cross(a: &Whitening, b: &Whitening, context: Context) -> Result<Array2<f64>> {
    Ok(inner_products(a.components(), b.components(), context)? / a.components.ncols() as f64)
}

/// |r| between two models' sources, without computing the sources.
pub(crate) fn absolute_correlations(
    a: &Separation,
    b: &Separation,
    cross: ArrayView2<f64>,
) -> Array2<f64> {
    let order = a.demixing.nrows();
    let half = product(a.demixing.view(), cross.slice(s![..order, ..order]));
    product(half.view(), b.demixing.t()).mapv_into(|r| r.abs().min(1.0))
}

/// The correlations of the best one-to-one pairing, descending.
pub(crate) fn matched_correlations(between: ArrayView2<f64>) -> Result<Vec<f64>> {
    let pairing = best_pairing(between)?.into_iter().enumerate();
    let mut matched: Vec<f64> = pairing.map(|index| between[index]).collect();
    matched.sort_unstable_by(descending);
    Ok(matched)
}

fn descending(a: &f64, b: &f64) -> std::cmp::Ordering {
    b.total_cmp(a)
}
