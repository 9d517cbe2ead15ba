//! Weights for rows or variables, to be given back as [`Adjustments`](super::Adjustments).

use ndarray::{Array1, Array2, ArrayView1};

use crate::data::Mixtures;
use crate::numerics::context::spans;
use crate::numerics::error::require;
use crate::numerics::simd::vectorized;
use crate::numerics::statistics::{largest, median};
use crate::numerics::{Context, Result};

/// Weights that bring the noise of every variable down to that of the median one, and the share of
/// the variation that is noise of over `loud` times that. Variables that do not vary are ignored.
pub fn levelling_weights(
    noise: ArrayView1<f64>,
    spread: ArrayView1<f64>,
    loud: f64,
) -> (Array1<f64>, f64) {
    let unit = largest(spread);
    let noise: Array1<f64> =
        noise.iter().zip(spread).map(|(noise, spread)| noise.min(*spread) / unit).collect();
    let varying: Vec<f64> = noise.iter().copied().filter(|size| *size > 0.0).collect();
    let usual = if varying.is_empty() { 0.0 } else { median(varying) };
    // Data that are exact to rounding have no noise to level.
    if usual < f64::EPSILON.sqrt() {
        return (Array1::ones(noise.len()), 0.0);
    }
    let excess = noise.mapv(|size| (size * size - (loud * usual).powi(2)).max(0.0)).sum();
    (noise.mapv(|size| usual / size.max(usual)), (excess / (&spread / unit).pow2().sum()).sqrt())
}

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

/// The rows from which a statistic of very many is estimated.
const SAMPLED_ROWS: usize = 2048;

/// How each variable varies between the rows, in the data's units.
#[derive(Clone, Debug)]
pub struct Variation {
    /// Its standard deviation.
    pub spread: Array1<f64>,
    /// The white noise that would make its differences from its neighbours vary as much.
    pub roughness: Array1<f64>,
}

/// Ascending rows: all of them, or a seeded sample of very many.
pub(crate) fn sampled_rows(count: usize) -> Vec<usize> {
    let mut rows = fastrand::Rng::with_seed(0).choose_multiple(0..count, SAMPLED_ROWS);
    rows.sort_unstable();
    rows
}

/// The variation of the centred rows about their mean.
///
/// # Errors
/// If interrupted.
pub fn variation(mixtures: &Mixtures, context: Context) -> Result<Variation> {
    let (sample, columns) = (mixtures.select(&sampled_rows(mixtures.rows()))?, mixtures.columns());
    let count = sample.rows() as f64;
    let strips = context.map(spans(0..columns, 512), |strip| {
        let reach = strip.start.saturating_sub(1)..columns.min(strip.end + 1);
        let (mut first, mut row) = (Vec::new(), Vec::new());
        sample.load(0..1, reach.clone(), &mut first);
        // Sums are of the differences from the first row, which keeps their digits.
        let [mut sums, mut squares, mut curves] = [(); 3].map(|()| vec![0.0; reach.len()]);
        for index in 1..sample.rows() {
            sample.load(index..index + 1, reach.clone(), &mut row);
            vectorized!({
                for (((value, first), sum), square) in
                    row.iter_mut().zip(&first).zip(&mut sums).zip(&mut squares)
                {
                    *value -= first;
                    *sum += *value;
                    *square += *value * *value;
                }
                for (curve, near) in curves[1..].iter_mut().zip(row.windows(3)) {
                    *curve += (near[0] - 2.0 * near[1] + near[2]).powi(2);
                }
            });
        }
        let deviation =
            |squares: f64, sum: f64| ((squares - sum * sum / count).max(0.0) / count).sqrt();
        let each = strip.map(|column| {
            let at = column - reach.start;
            let inner = at.min(reach.len().saturating_sub(2)).max(1);
            let curve = sums.get(inner + 1).map_or(0.0, |after| {
                deviation(curves[inner], sums[inner - 1] - 2.0 * sums[inner] + after)
            });
            // A second difference of white noise has six times its variance.
            (deviation(squares[at], sums[at]), curve / 6f64.sqrt())
        });
        Ok(each.collect::<Vec<_>>())
    })?;
    let (all, unit) = (strips.concat(), 1.0 / mixtures.scale());
    Ok(Variation {
        spread: all.iter().map(|pair| pair.0 * unit).collect(),
        roughness: all.iter().map(|pair| pair.1 * unit).collect(),
    })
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
