//! What two halves of the rows agree on, order by order: the evidence for the number of components.

use ndarray::{Array2, ArrayView2, Axis, s};

use crate::criteria::blocks::{absolute_correlations, matched_correlations};
use crate::numerics::error::require;
use crate::numerics::linalg::{cholesky, inner_products, product, singular_values};

use crate::data::{Mixtures, Whitening};
use crate::ica::{Separator, Subspace};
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
    let (whitenings, components);
    let subspaces: [Subspace; 2] = if algorithm.needs_coordinates() {
        whitenings = each_half(mixtures, halves, limit, context, |half| {
            Ok((half.clone(), Whitening::up_to(half, limit, context)?))
        })?;
        whitenings.each_ref().map(|(half, whitening)| Subspace::new(half, whitening))
    } else {
        components = each_half(mixtures, halves, limit, context, |half| {
            Whitening::components_up_to(half, limit, context)
        })?;
        components.each_ref().map(|basis| basis.view().into())
    };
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
    if let Some(halves) = splits.first() {
        let order = suspects.len();
        algorithm.admit(order)?;
        let each = halves_memory(mixtures, halves, order, context)?;
        let separating = algorithm.memory(order, context);
        context.require_memory(context.at_once(splits.len()) * (each + separating))?;
    }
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

fn halves_memory(
    mixtures: &Mixtures,
    halves: &[Vec<usize>; 2],
    order: usize,
    context: Context,
) -> Result<usize> {
    halves.iter().map(|rows| Ok(mixtures.select(rows)?.whitening_memory(order, context))).sum()
}

/// Runs `whiten`, which goes up to `order`, on each half.
pub(super) fn each_half<'a, T: Send>(
    mixtures: &Mixtures<'a>,
    halves: &[Vec<usize>; 2],
    order: usize,
    context: Context,
    whiten: impl Fn(&Mixtures<'a>) -> Result<T> + Sync,
) -> Result<[T; 2]> {
    if mixtures.is_wide() {
        // Every half of every split is a corner of this one.
        mixtures.gram(context)?;
    }
    context.require_memory(halves_memory(mixtures, halves, order, context)?)?;
    let both = context.map(halves, |rows| whiten(&mixtures.select(rows)?))?;
    Ok(both.try_into().ok().expect("two halves"))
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
