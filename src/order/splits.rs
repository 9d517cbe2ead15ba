//! What two halves of the rows agree on, order by order: the evidence for the number of components.

use super::halves::{Half, admit_splits, whiten_halves};
use crate::numerics::statistics::largest;
use ndarray::{Array1, Array2, ArrayView2, Axis, s};

use crate::criteria::blocks::{absolute_correlations, matched_correlations};
use crate::numerics::error::require;
use crate::numerics::linalg::{cholesky, inner_products, product, singular_values};

use crate::data::Mixtures;
use crate::ica::{Jade, Separator};
use crate::numerics::{Context, Result};

/// The thresholds of [`compare_halves`].
#[derive(Clone, Copy, Debug)]
pub struct ComparisonLimits {
    /// No ICA is run for an order whose subspaces agree less than this.
    pub worth_separating: f64,
    /// A direction counts as shared above this canonical correlation.
    pub shared: f64,
    /// An agreement above this rests on spikes if it falls below it without the suspect variables.
    pub survives: f64,
}

/// The [`Comparison`]s of several splits, as splits x orders. Past a split's rank they are 0.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Comparisons {
    pub agreement: Array2<f64>,
    pub shared: Array2<usize>,
    pub spiky: Array2<bool>,
    /// The highest order that any split reaches.
    pub rank: usize,
}

/// How the halves' models of one order compare.
#[derive(Clone, Copy, Debug, Default)]
pub struct Comparison {
    /// The smaller of the weakest matched |r| and the weakest canonical correlation.
    pub agreement: f64,
    /// The number of directions that the two subspaces share.
    pub shared: usize,
    /// Whether the agreement vanishes without the suspect variables. A real narrow band keeps its
    /// flanks and its other bands; an overlearned spike keeps nothing.
    pub spiky: bool,
}

/// Compares the models of two halves of the rows, order by order, up to their rank.
///
/// `suspects` has an entry per order: the variables whose noise may have become a component.
///
/// # Errors
/// If a half is empty or names a row that does not exist, or the algorithm refuses the order.
pub fn compare_halves(
    mixtures: &Mixtures,
    halves: &[Vec<usize>; 2],
    suspects: &[Vec<usize>],
    algorithm: &dyn Separator,
    limits: &ComparisonLimits,
    context: Context,
) -> Result<Vec<Comparison>> {
    let limit = suspects.len();
    algorithm.admit(limit)?;
    let within = suspects.iter().flatten().all(|&column| column < mixtures.columns());
    require(within, "a suspect variable is past the last")?;
    let halves = whiten_halves(mixtures, halves, limit, algorithm, context)?;
    let subspaces = halves.each_ref().map(Half::subspace);
    let limit = subspaces[0].whitened.nrows().min(subspaces[1].whitened.nrows());
    let [a, b] = subspaces.each_ref().map(|half| half.whitened.slice(s![..limit, ..]));
    let cross = inner_products(a, b, context)? / mixtures.columns() as f64;

    let mut orders = context.parallel_if(limit > 24).map(1..=limit, |order| {
        let corner = cross.slice(s![..order, ..order]);
        let canonical = singular_values(corner)?;
        let shared = canonical.iter().filter(|value| **value > limits.shared).count();
        let (agreement, suspects) = (canonical[order - 1].min(1.0), &suspects[order - 1]);
        let leading = [a, b].map(|basis| basis.slice_move(s![..order, ..]));
        let spiky = agreement > limits.survives
            && !suspects.is_empty()
            && agreement_without(suspects, leading, corner)? < limits.survives;
        Ok(Comparison { agreement, shared, spiky })
    })?;

    let open: Vec<usize> = (2..=limit)
        .filter(|n| orders[n - 1].agreement > limits.worth_separating && !orders[n - 1].spiky)
        .collect();
    if !open.is_empty() {
        let models = context.map(&subspaces, |half| algorithm.separate(half, &open, context))?;
        for (index, order) in open.into_iter().enumerate() {
            let between = absolute_correlations(&models[0][index], &models[1][index], cross.view());
            let weakest = matched_correlations(between.view())?[order - 1];
            orders[order - 1].agreement = orders[order - 1].agreement.min(weakest);
        }
    }
    Ok(orders)
}

/// [`compare_halves`] for each of several splits.
///
/// # Errors
/// As [`compare_halves`].
pub fn compare_splits(
    mixtures: &Mixtures,
    splits: &[[Vec<usize>; 2]],
    suspects: &[Vec<usize>],
    algorithm: &dyn Separator,
    limits: &ComparisonLimits,
    context: Context,
) -> Result<Comparisons> {
    admit_splits(mixtures, splits, suspects.len(), algorithm, context)?;
    let each = context.map(splits, |halves| {
        compare_halves(mixtures, halves, suspects, algorithm, limits, context)
    })?;
    let table = Array2::from_shape_fn((splits.len(), suspects.len()), |(split, order)| {
        each[split].get(order).copied().unwrap_or_default()
    });
    Ok(Comparisons {
        agreement: table.mapv(|one| one.agreement),
        shared: table.mapv(|one| one.shared),
        spiky: table.mapv(|one| one.spiky),
        rank: each.iter().map(Vec::len).max().unwrap_or(0),
    })
}

/// For each of a model's sources: how well two halves of the rows find it, each by itself.
///
/// Each half is separated at `order`, or at its rank. The result is the lowest |r| among the source
/// and the components of the two halves that resemble it most. With no `algorithm`, those are its
/// projections on the halves' subspaces.
///
/// # Errors
/// If the sources have other variables, or the algorithm refuses the order.
pub fn found_in_halves(
    mixtures: &Mixtures,
    splits: &[[Vec<usize>; 2]],
    sources: ArrayView2<f64>,
    order: usize,
    algorithm: Option<&dyn Separator>,
    context: Context,
) -> Result<Array2<f64>> {
    let (separates, algorithm) = (algorithm.is_some(), algorithm.unwrap_or(&Jade));
    require(sources.ncols() == mixtures.columns(), "the sources have other variables")?;
    admit_splits(mixtures, splits, order, algorithm, context)?;
    let count = mixtures.columns() as f64;
    let (mut sources, _) = mixtures.centred_alike(sources);
    for mut source in sources.rows_mut() {
        source /= (source.dot(&source) * count).sqrt().max(f64::MIN_POSITIVE);
    }
    let each = context.map(splits, |halves| {
        let halves = whiten_halves(mixtures, halves, order, algorithm, context)?;
        let subspaces = halves.each_ref().map(Half::subspace);
        if subspaces.iter().any(|half| half.whitened.is_empty()) {
            return Ok(Array1::zeros(sources.nrows()));
        }
        // Per half and source: the nearest component, as a row of the demixing, and |r| with it.
        let nearest = context.map(&subspaces, |half| {
            let mut overlap = inner_products(sources.view(), half.whitened, context)?;
            if !separates {
                let lengths = overlap.pow2().sum_axis(Axis(1)).sqrt() + f64::MIN_POSITIVE;
                overlap /= &lengths.view().insert_axis(Axis(1));
                return Ok((overlap, lengths));
            }
            let demixing =
                algorithm.separate(half, &[half.whitened.nrows()], context)?.remove(0).demixing;
            let between = product(overlap.view(), demixing.t()).abs();
            let best = between.map_axis(Axis(1), |row| {
                (0..row.len()).max_by(|&a, &b| row[a].total_cmp(&row[b])).expect("not empty")
            });
            Ok((demixing.select(Axis(0), &best.to_vec()), between.map_axis(Axis(1), largest)))
        })?;
        let cross = inner_products(subspaces[0].whitened, subspaces[1].whitened, context)? / count;
        let agreement =
            (product(nearest[0].0.view(), cross.view()) * &nearest[1].0).sum_axis(Axis(1));
        Ok(Array1::from_shape_fn(sources.nrows(), |source| {
            agreement[source].abs().min(nearest[0].1[source]).min(nearest[1].1[source])
        }))
    })?;
    Ok(Array2::from_shape_fn((splits.len(), sources.nrows()), |(split, source)| {
        each[split][source]
    }))
}

/// The weakest canonical correlation between two whitened bases, once some variables are left out.
fn agreement_without(
    variables: &[usize],
    bases: [ArrayView2<f64>; 2],
    cross: ArrayView2<f64>,
) -> Result<f64> {
    let (order, columns) = bases[0].dim();
    let [a, b] = bases.map(|basis| {
        Array2::from_shape_fn((order, variables.len()), |(i, j)| basis[[i, variables[j]]])
            / (columns as f64).sqrt()
    });
    // Whatever is left is centred again, or a lone spike would leave its share of the mean.
    let left = columns.saturating_sub(variables.len()).max(1) as f64;
    let removed = |a: &Array2<f64>, b: &Array2<f64>| {
        let [sum_a, sum_b] = [a, b].map(|part| part.sum_axis(Axis(1)).insert_axis(Axis(1)));
        product(a.view(), b.t()) + product(sum_a.view(), sum_b.t()) / left
    };
    let whitener =
        |part| cholesky((Array2::eye(order) * (1.0 + 1e-12) - removed(part, part)).view());
    let (Some((_, white_a)), Some((_, white_b))) = (whitener(&a), whitener(&b)) else {
        return Ok(0.0);
    };
    let half = product(white_a.view(), (&cross - &removed(&a, &b)).view());
    Ok(singular_values(product(half.view(), white_b.t()).view())?[order - 1])
}
