//! Whether a source is found again in other observations, and whether it is one of its own.

use ndarray::{Array1, Array2, ArrayView2, Axis, s};

use crate::data::Mixtures;
use crate::ica::{Separator, decompose, project};
use crate::numerics::linalg::{add_product, inverse, product};
use crate::numerics::statistics::largest;
use crate::numerics::{Context, Error, Result};

/// The share of each signal's variance that lies in the span of `reference`.
///
/// # Errors
/// If the reference has other variables, or is linearly dependent.
pub fn share_within(
    signals: &Mixtures,
    reference: ArrayView2<f64>,
    context: Context,
) -> Result<Array1<f64>> {
    let left = (project(signals, reference, false, context)?.misfit * signals.scale()).pow2();
    let squares = signals.row_products(reference.slice(s![..0, ..]), context)?.1;
    Ok((1.0 - left * signals.columns() as f64 / squares).clamp(0.0, 1.0))
}

/// Separates each half of the axis afresh. Per source: the lowest |r| among it and its best match
/// in each half. It is 0 for all if some source is absent from a half altogether.
///
/// # Errors
/// If the algorithm refuses so many sources.
pub fn stability(
    sources: ArrayView2<f64>,
    algorithm: &dyn Separator,
    context: Context,
) -> Result<Array1<f64>> {
    let (first, second) = sources.split_at(Axis(1), sources.ncols().div_ceil(2));
    let mut found = Vec::new();
    for half in [first, second] {
        match best_matches(half, algorithm, context) {
            Ok(matches) => found.push(matches),
            Err(
                Error::AboveRank { .. }
                | Error::Constant
                | Error::Empty { .. }
                | Error::Numerical(_),
            ) => {
                return Ok(Array1::zeros(sources.nrows()));
            }
            Err(error) => return Err(error),
        }
    }
    // Each half also resembles what was fitted to both. Only their agreement is independent.
    Ok(Array1::from_shape_fn(sources.nrows(), |source| {
        let (a, b) = (found[0].row(source), found[1].row(source));
        a.dot(&b).abs().min(a[source].abs()).min(b[source].abs())
    }))
}

/// Per source, the unit combination of all sources that the stretch's own ICA puts nearest to it.
fn best_matches(
    stretch: ArrayView2<f64>,
    algorithm: &dyn Separator,
    context: Context,
) -> Result<Array2<f64>> {
    let order = stretch.nrows();
    let mut unmixing =
        decompose(&Mixtures::new(stretch, context)?, order, algorithm, context)?.unmixing;
    for mut row in unmixing.rows_mut() {
        row /= row.dot(&row).sqrt();
    }
    let nearest = |source: usize| {
        let weight = |row: &usize| unmixing[[*row, source]].abs();
        (0..order).max_by(|a, b| weight(a).total_cmp(&weight(b))).expect("there are sources")
    };
    Ok(unmixing.select(Axis(0), &(0..order).map(nearest).collect::<Vec<_>>()))
}

/// The components whose proportions follow from the others', in the order in which they were found.
#[derive(Clone, Debug)]
pub struct Dependence {
    /// Each was the most predictable of those that were left.
    pub components: Array1<usize>,
    /// The share of its variance between the rows that those left predict.
    pub predicted: Array1<f64>,
}

/// Takes the most predictable column of `mixing` (m x k) out, again and again, until one is left.
///
/// There is no intercept, so proportions that sum to one do not count as dependent.
///
/// # Errors
/// If the columns are linearly dependent.
pub fn dependence(mixing: ArrayView2<f64>) -> Result<Dependence> {
    let columns = &mixing / &mixing.map_axis(Axis(0), largest);
    let variation = columns.var_axis(Axis(0), 0.0) * mixing.nrows() as f64;
    let mut gram = product(columns.t(), columns.view());
    gram.diag_mut().mapv_inplace(|entry| entry * (1.0 + 1e-12) + f64::MIN_POSITIVE);
    let mut precision = inverse(gram.view())?;
    let mut left: Vec<usize> = (0..mixing.ncols()).collect();
    let (mut components, mut predicted) = (Vec::new(), Vec::new());
    while left.len() > 1 {
        // With few rows, the others also fit part of what is a column's own.
        let freedom = mixing.nrows().saturating_sub(left.len() - 1).max(1) as f64;
        let own = |at: usize| {
            (mixing.nrows() - 1) as f64 / freedom / (precision[[at, at]] * variation[at])
        };
        let place = (0..left.len()).min_by(|&a, &b| own(left[a]).total_cmp(&own(left[b])));
        let taken = left.remove(place.expect("several are left"));
        components.push(taken);
        predicted.push((1.0 - own(taken)).max(0.0));
        let row = precision.row(taken).to_owned().insert_axis(Axis(0));
        add_product(precision.view_mut(), -1.0 / row[[0, taken]], row.t(), row.view());
    }
    Ok(Dependence { components: components.into(), predicted: predicted.into() })
}
