//! How much of source j could be added to source i, or taken from it, with as good a fit.

use ndarray::{Array2, ArrayView2};

use super::RefineLimits;
use super::bands::Bands;
use super::span::{Side, Span, sizes};
use crate::numerics::Result;
use crate::numerics::linalg::{inverse, product};

/// With ten times another source in it, a source is as changed as it can be.
const FARTHEST: f64 = 10.0;

/// The multiples that can be added, and those that can be subtracted. Sources have variance 1.
pub(super) fn reach(
    transform: ArrayView2<f64>,
    span: &Span,
    bands: Option<&Bands>,
    limits: &RefineLimits,
) -> Result<[Array2<f64>; 2]> {
    // To add j to spectrum i is to subtract i from the amounts of j.
    let mut added = removable(inverse(transform)?.t(), &span.amounts).reversed_axes();
    let mut subtracted = removable(transform, &span.spectra);
    if let Some(bands) = bands {
        let point = bands.evaluate(transform, 0.0);
        for ((i, j), &curvature) in point.curvature.indexed_iter() {
            // Overlapping bands give a little curvature too, about another point than the truth.
            if curvature > limits.chance_sharpness {
                let width = (limits.band_doubt / (curvature - limits.chance_sharpness)).sqrt();
                let best = -point.gradient[[i, j]] / curvature;
                added[[i, j]] = added[[i, j]].min(best.max(0.0) + width);
                subtracted[[i, j]] = subtracted[[i, j]].min((-best).max(0.0) + width);
            }
        }
    }
    Ok([added, subtracted].map(|mut multiples| {
        multiples.diag_mut().fill(0.0);
        multiples
    }))
}

/// At (i, j): the multiple of row j that row i can lose, and stay non-negative within the noise.
fn removable(map: ArrayView2<f64>, side: &Side) -> Array2<f64> {
    let (values, noise) = (product(map, side.points.view()), sizes(map, &side.errors));
    Array2::from_shape_fn(map.dim(), |(i, j)| {
        let pairs = values.row(i).into_iter().zip(values.row(j));
        pairs.fold(FARTHEST, |least, (own, other)| {
            let (room, load) = (own.max(0.0) + 2.0 * noise[i], other - 2.0 * noise[j]);
            if room < least * load { room / load } else { least }
        })
    })
}
