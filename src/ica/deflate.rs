//! Deflation: the data with components taken out.

use ndarray::{Array2, ArrayView1, ArrayView2, ArrayViewMut2, Axis, s};

use crate::data::Values;
use crate::numerics::context::spans;
use crate::numerics::error::require;
use crate::numerics::linalg::add_product;
use crate::numerics::{Context, Result};

const HEIGHT: usize = 32;
const WIDTH: usize = 1024;

/// `X − mixing · sources − offsets`. With no sources and offsets of 0, that is X to the last bit.
///
/// # Errors
/// If the shapes do not match.
pub fn subtract<'a>(
    values: impl Into<Values<'a>>,
    mixing: ArrayView2<f64>,
    sources: ArrayView2<f64>,
    offsets: ArrayView1<f64>,
    context: Context,
) -> Result<Array2<f64>> {
    let values = values.into();
    let (rows, columns) = values.dim();
    let fits = mixing.dim() == (rows, sources.nrows()) && sources.ncols() == columns;
    require(fits && offsets.len() == rows, "the model and the data have different shapes")?;
    context.require_memory(rows * columns)?;
    let mut left = Array2::zeros((rows, columns));
    let mut tiles: Vec<(_, _, ArrayViewMut2<f64>)> = Vec::new();
    let height = HEIGHT.max(HEIGHT * WIDTH / columns.max(1));
    for (band, mut rest) in spans(0..rows, height).zip(left.axis_chunks_iter_mut(Axis(0), height)) {
        for span in spans(0..columns, WIDTH) {
            let (tile, later) = rest.split_at(Axis(1), span.len());
            tiles.push((band.clone(), span, tile));
            rest = later;
        }
    }
    context.map(tiles, |(band, span, mut tile)| {
        for (row, mut out) in band.clone().zip(tile.rows_mut()) {
            let (place, offset) = (s![row, span.clone()], offsets[row]);
            match values {
                Values::F64(view) => {
                    out.zip_mut_with(&view.slice(place), |out, x| *out = x - offset)
                }
                Values::F32(view) => {
                    out.zip_mut_with(&view.slice(place), |out, &x| *out = f64::from(x) - offset)
                }
            }
        }
        add_product(tile, -1.0, mixing.slice(s![band, ..]), sources.slice(s![.., span]));
        Ok(())
    })?;
    Ok(left)
}
