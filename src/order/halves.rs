//! Whitens the two halves of a split.

use ndarray::Array2;

use crate::data::{Mixtures, Whitening};
use crate::ica::{Separator, Subspace};
use crate::numerics::{Context, Result};

/// One half's principal components: alone, or with the coordinates that an algorithm asks for.
pub(super) enum Half<'a> {
    Components(Array2<f64>),
    Whole(Box<(Mixtures<'a>, Whitening)>),
}

impl Half<'_> {
    pub(super) fn subspace(&self) -> Subspace<'_> {
        match self {
            Self::Components(components) => components.view().into(),
            Self::Whole(whole) => Subspace::new(&whole.0, &whole.1),
        }
    }
}

pub(super) fn whiten_halves<'a>(
    mixtures: &Mixtures<'a>,
    halves: &[Vec<usize>; 2],
    order: usize,
    algorithm: &dyn Separator,
    context: Context,
) -> Result<[Half<'a>; 2]> {
    each_half(mixtures, halves, order, context, |half| {
        Ok(if algorithm.needs_coordinates() {
            Half::Whole(Box::new((half.clone(), Whitening::up_to(half, order, context)?)))
        } else {
            Half::Components(Whitening::components_up_to(half, order, context)?)
        })
    })
}

pub(super) fn admit_splits(
    mixtures: &Mixtures,
    splits: &[[Vec<usize>; 2]],
    order: usize,
    algorithm: &dyn Separator,
    context: Context,
) -> Result<()> {
    algorithm.admit(order)?;
    let Some(halves) = splits.first() else { return Ok(()) };
    let each = halves_memory(mixtures, halves, order, context)? + algorithm.memory(order, context);
    context.require_memory(context.at_once(splits.len()) * each)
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

fn halves_memory(
    mixtures: &Mixtures,
    halves: &[Vec<usize>; 2],
    order: usize,
    context: Context,
) -> Result<usize> {
    halves.iter().map(|rows| Ok(mixtures.select(rows)?.whitening_memory(order, context))).sum()
}
