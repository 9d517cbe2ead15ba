//! Pairing the components of two models one to one.

use ndarray::ArrayView2;
use pathfinding::kuhn_munkres::kuhn_munkres;
use pathfinding::matrix::Matrix;

use crate::numerics::Result;
use crate::numerics::error::require;
use crate::numerics::statistics::largest;

/// For each row, the column that it is paired with, such that the paired values sum to the most.
///
/// # Errors
/// If there are more rows than columns, or a value is not finite.
pub fn best_pairing(similarity: ArrayView2<f64>) -> Result<Vec<usize>> {
    let (rows, columns) = similarity.dim();
    let valid = rows <= columns && similarity.iter().all(|value| value.is_finite());
    require(valid, "pairing needs finite values, and no more rows than columns")?;
    let unit = largest(similarity);
    // The solver needs totally ordered weights; twelve digits are more than any correlation has.
    let weight = |(i, j)| (similarity[[i, j]] / unit * 1e12) as i64;
    Ok(match rows {
        0 => Vec::new(),
        _ => kuhn_munkres(&Matrix::from_fn(rows, columns, weight)).1,
    })
}
