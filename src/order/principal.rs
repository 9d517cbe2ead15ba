//! Measures of each principal component, from which the sources are counted with no split.

use ndarray::{Array1, ArrayView2, Axis};

use crate::criteria::residuals::links;
use crate::data::{Mixtures, Whitening};
use crate::numerics::Result;
use crate::numerics::linalg::row_of;
use crate::numerics::simd::{sum_pairs, vectorized};

/// One value per principal component, in descending order of size.
#[derive(Clone, Debug)]
pub struct PrincipalComponents {
    /// Its singular value, as a share of the centred data's norm.
    pub size: Array1<f64>,
    /// The norm of the centred data, in their units.
    pub total: f64,
    /// Its Durbin-Watson value.
    pub roughness: Array1<f64>,
    /// The row that holds the most of it.
    pub main_row: Array1<usize>,
    /// That row's share of it.
    pub main_share: Array1<f64>,
    /// How many rows are a direction of their own in the subspace that ends with it.
    pub lone_rows: Array1<usize>,
    /// The same for variables.
    pub lone_variables: Array1<usize>,
}

/// A row or variable is a direction of its own if its leverage exceeds `lone`.
///
/// # Errors
/// If `whitening` or `adjacent` do not belong to these data.
pub fn principal_components(
    mixtures: &Mixtures,
    whitening: &Whitening,
    adjacent: Option<&[bool]>,
    lone: f64,
) -> Result<PrincipalComponents> {
    whitening.require_of(mixtures)?;
    let (links, count) = (links(adjacent, mixtures.columns())?, mixtures.columns() as f64);
    let roughness = (0..whitening.order()).map(|index| {
        let signal = row_of(whitening.components(), index);
        let steps: Vec<f64> = signal.windows(2).map(|pair| pair[1] - pair[0]).collect();
        vectorized!(sum_pairs(&steps, &links, |step, link| step * step * link)) / count
    });
    let (main_row, main_share): (Vec<_>, Vec<_>) = whitening
        .loadings
        .rows()
        .into_iter()
        .map(|scores| {
            let by_size = |a: &usize, b: &usize| scores[*a].abs().total_cmp(&scores[*b].abs());
            let row = (0..scores.len()).max_by(by_size).expect("there are rows");
            (row, scores[row].powi(2) / scores.dot(&scores))
        })
        .unzip();
    Ok(PrincipalComponents {
        size: whitening.explained().sqrt(),
        total: (whitening.total_variance * count).sqrt() / mixtures.scale(),
        roughness: roughness.collect(),
        main_row: main_row.into(),
        main_share: main_share.into(),
        lone_rows: lone_counts(whitening.loadings.view(), lone),
        lone_variables: lone_counts(whitening.components(), lone),
    })
}

/// Per order, the columns whose leverage in the leading orthogonal `rows` exceeds `lone`.
fn lone_counts(rows: ArrayView2<f64>, lone: f64) -> Array1<usize> {
    let mut leverage = Array1::<f64>::zeros(rows.ncols());
    let count = |row: ndarray::ArrayView1<f64>| {
        let share = 1.0 / row.dot(&row);
        leverage.zip_mut_with(&row, |sum, value| *sum += share * value * value);
        leverage.iter().filter(|value| **value > lone).count()
    };
    rows.axis_iter(Axis(0)).map(count).collect()
}
