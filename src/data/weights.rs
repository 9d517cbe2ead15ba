//! Weights for rows or variables, to be given back as [`Adjustments`](super::Adjustments).

use ndarray::{Array1, Array2, ArrayView1};

use crate::data::Mixtures;
use crate::numerics::error::require;
use crate::numerics::statistics::{largest, median};
use crate::numerics::{Context, Result};

/// Brings whatever is over `factor` times the median noise down to it. `None` if nothing is.
pub fn noise_weights(noise: ArrayView1<f64>, factor: f64) -> Option<Array1<f64>> {
    if noise.is_empty() {
        return None;
    }
    let usual = median(noise.to_vec());
    let is_loud = |size: f64| size > factor * usual;
    (usual > 0.0 && noise.iter().any(|&size| is_loud(size)))
        .then(|| noise.mapv(|size| if is_loud(size) { usual / size } else { 1.0 }))
}

/// Row weights that give each type of row, such as EEG and magnetometers, the same mean variance.
///
/// # Errors
/// If there is not one type per row.
pub fn type_weights(mixtures: &Mixtures, types: &[usize], context: Context) -> Result<Array1<f64>> {
    require(types.len() == mixtures.rows(), "give one type per row")?;
    let squares = mixtures.row_products(Array2::zeros((0, mixtures.columns())).view(), context)?.1;
    let size_of = |kind: &usize| {
        let own: Vec<f64> =
            (0..types.len()).filter(|&row| types[row] == *kind).map(|row| squares[row]).collect();
        (own.iter().sum::<f64>() / own.len() as f64).sqrt()
    };
    let sizes: Array1<f64> = types.iter().map(size_of).collect();
    let loudest = largest(&sizes);
    Ok(sizes.mapv(|size| if size > 0.0 { loudest / size } else { 1.0 }))
}
