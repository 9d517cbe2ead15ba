//! Deflation residuals, and the Durbin-Watson and SSR criteria computed from them.
//!
//! The residuals of an ICA model do not depend on how its components are rotated, so one
//! whitening serves every order and every algorithm.

use std::ops::Range;

use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut2, Axis, s};

use crate::data::{Mixtures, Whitening};
use crate::numerics::context::spans;
use crate::numerics::error::require;
use crate::numerics::linalg::{add_product, product, row_of};
use crate::numerics::simd::{LANES, dot, vectorized};
use crate::numerics::{Context, Result};

/// Columns in a tile: the components' share of it stays in cache while the rows pass.
const WIDTH: usize = 256;
const HEIGHT: usize = 24;
/// What noise scores, and so what a signal scores of which nothing is left.
const NO_STRUCTURE: f64 = 2.0;

/// What is left of each mixture after removing 0, 1, 2, ... components.
#[derive(Clone, Debug)]
pub struct ResidualProfile {
    /// (order + 1) x m: Durbin-Watson values (Eq. 5 of the 2012 paper). Row 0 is of the centred data.
    pub durbin_watson: Array2<f64>,
    /// order + 1: the root of the sum of squared residuals (Eq. 2), in the data's units.
    pub ssr: Array1<f64>,
}

/// The residual criteria for every order up to that of `whitening`.
///
/// `adjacent[j]` says whether variable j + 1 follows variable j on the axis. No difference is
/// taken where it does not: across a gap, or the fold of an unfolded matrix.
///
/// # Errors
/// If `whitening` or `adjacent` do not belong to these data.
pub fn residual_profile(
    mixtures: &Mixtures,
    whitening: &Whitening,
    adjacent: Option<&[bool]>,
    context: Context,
) -> Result<ResidualProfile> {
    let (rows, columns, order) = (mixtures.rows(), mixtures.columns(), whitening.order());
    whitening.require_of(mixtures)?;
    context.require_memory((order + 1) * rows + columns)?;
    let links = links(adjacent, columns)?;
    // Only the last residual R is formed. Those of lower orders are R plus the components still to
    // come, and adding those back loses no digits, as subtracting them from the data would.
    let piece = |band: Range<usize>, stretch: Range<usize>| {
        // Per row: ΔR · Δzᵢ for each component, then |R|² and |ΔR|².
        let mut sums = Array2::<f64>::zeros((band.len(), order + 2));
        let (mut buffer, mut steps, mut basis_steps) = (Vec::new(), Vec::new(), Vec::new());
        for span in spans(stretch, WIDTH) {
            let reach = span.start..columns.min(span.end + 1);
            let (basis, links) = (whitening.components.slice(s![.., reach.clone()]), &links[span]);
            let basis_steps = differences(basis, links, &mut basis_steps);
            for part in spans(0..band.len(), HEIGHT) {
                let own = band.start + part.start..band.start + part.end;
                let shape = mixtures.load(own.clone(), reach.clone(), &mut buffer).dim();
                let mut left = ArrayViewMut2::from_shape(shape, &mut buffer).expect("just loaded");
                add_product(
                    left.view_mut(),
                    -1.0,
                    whitening.loadings.slice(s![.., own]).t(),
                    basis,
                );
                let steps = differences(left.view(), links, &mut steps);
                add_product(sums.slice_mut(s![part.clone(), ..order]), 1.0, steps, basis_steps.t());
                vectorized!(for (offset, row) in part.enumerate() {
                    let (left, steps) = (row_of(left.view(), offset), row_of(steps, offset));
                    sums[[row, order]] += dot(&left[..links.len()], left);
                    sums[[row, order + 1]] += dot(steps, steps);
                });
            }
        }
        Ok(sums)
    };
    let add = |sum: &mut Array2<f64>, part| *sum += &part;
    let overlap = context.reduce(
        columns,
        16 * WIDTH,
        |stretch| {
            let reach = stretch.start..columns.min(stretch.end + 1);
            let mut buffer = Vec::new();
            let steps = differences(
                whitening.components.slice(s![.., reach]),
                &links[stretch],
                &mut buffer,
            );
            Ok(product(steps, steps.t()))
        },
        add,
    )?;

    let total = whitening.total_variance * columns as f64;
    let rounding = mixtures.rounding_level(total).powi(2) / rows as f64;
    let mut durbin_watson = Array2::zeros((order + 1, rows));
    let height = (rows / 64).clamp(2 * HEIGHT, 16 * HEIGHT);
    let bands = spans(0..rows, height).zip(durbin_watson.axis_chunks_iter_mut(Axis(1), height));
    let squares = context.map(bands, |(band, mut values)| {
        let sums =
            context.reduce(columns, 8 * WIDTH, |stretch| piece(band.clone(), stretch), add)?;
        let (mut totals, mut loadings) = (Array1::<f64>::zeros(order + 1), vec![0.0; order]);
        for (offset, sums) in sums.rows().into_iter().enumerate() {
            let (mut squares, mut steps) = (sums[order], sums[order + 1]);
            for n in (0..=order).rev() {
                if n < order {
                    loadings[n] = whitening.loadings[[n, band.start + offset]];
                    let later = dot(&loadings[n + 1..], &row_of(overlap.view(), n)[n + 1..]);
                    squares += loadings[n] * loadings[n] * columns as f64;
                    steps +=
                        loadings[n] * (2.0 * (sums[n] + later) + loadings[n] * overlap[[n, n]]);
                }
                values[[n, offset]] = ratio(steps.max(0.0), squares, rounding);
                totals[n] += squares;
            }
        }
        Ok(totals)
    })?;
    let squares = squares.iter().fold(Array1::<f64>::zeros(order + 1), |sum, part| sum + part);
    Ok(ResidualProfile { durbin_watson, ssr: squares.sqrt() / mixtures.scale() })
}

/// The linked differences along each row. `signals` reach one value past `links`, but at the end.
fn differences<'b>(
    signals: ArrayView2<f64>,
    links: &[f64],
    buffer: &'b mut Vec<f64>,
) -> ArrayView2<'b, f64> {
    buffer.resize(signals.nrows() * links.len(), 0.0);
    vectorized!(for (row, out) in buffer.chunks_exact_mut(links.len()).enumerate() {
        let signal = row_of(signals, row);
        out[links.len() - 1] = 0.0;
        for (((out, link), before), after) in
            out.iter_mut().zip(links).zip(signal).zip(&signal[1..])
        {
            *out = link * (after - before);
        }
    });
    ArrayView2::from_shape((signals.nrows(), links.len()), buffer).expect("sized for them")
}

/// The Durbin-Watson value of each centred row of `signals`, such as a model's sources.
///
/// # Errors
/// If `adjacent` does not have one entry per neighbouring pair of variables.
pub fn durbin_watson(
    signals: &Mixtures,
    adjacent: Option<&[bool]>,
    context: Context,
) -> Result<Vec<f64>> {
    context.require_memory((1 + 2 * context.threads()) * signals.columns())?;
    let links = links(adjacent, signals.columns())?;
    context.map(0..signals.rows(), |row| {
        let (mut signal, mut steps) = (Vec::new(), Vec::new());
        differences(
            signals.load(row..row + 1, 0..signals.columns(), &mut signal),
            &links,
            &mut steps,
        );
        Ok(vectorized!(ratio(dot(&steps, &steps), dot(&signal, &signal), 0.0)))
    })
}

/// Order x line: the residuals' Durbin-Watson value along each line, averaged over the mixtures.
///
/// A line lists neighbouring variables, such as one row of an EEM, with `None` for a gap. One with
/// no two neighbours gives NaN.
///
/// # Errors
/// If `whitening` does not belong to these data, or a line names a variable past the last.
pub fn durbin_watson_by_line(
    mixtures: &Mixtures,
    whitening: &Whitening,
    lines: &[Vec<Option<usize>>],
    context: Context,
) -> Result<Array2<f64>> {
    let (rows, columns, order) = (mixtures.rows(), mixtures.columns(), whitening.order());
    whitening.require_of(mixtures)?;
    let within = lines.iter().flatten().flatten().all(|&column| column < columns);
    require(within, "a line names a variable past the last")?;
    context.require_memory(2 * LANES * context.threads() * columns)?;
    let piece = |band: Range<usize>| {
        let (mut sums, mut buffer) = (Array2::zeros((order, lines.len())), Vec::new());
        let mut residuals = vec![[0.0; LANES]; columns];
        // Side by side in the lanes, mixtures share every step along a line.
        for band in spans(band, LANES) {
            let tile = mixtures.load(band.clone(), 0..columns, &mut buffer);
            for (lanes, values) in residuals.iter_mut().zip(tile.columns()) {
                *lanes = std::array::from_fn(|lane| values.get(lane).copied().unwrap_or(0.0));
            }
            for (removed, mut sums) in sums.rows_mut().into_iter().enumerate() {
                let loadings = whitening.loadings.slice(s![removed, band.clone()]);
                let loadings: [f64; LANES] =
                    std::array::from_fn(|lane| loadings.get(lane).copied().unwrap_or(0.0));
                vectorized!({
                    for (lanes, value) in
                        residuals.iter_mut().zip(row_of(whitening.components(), removed))
                    {
                        *lanes = std::array::from_fn(|lane| lanes[lane] - loadings[lane] * value);
                    }
                    for (sum, line) in sums.iter_mut().zip(lines) {
                        *sum += along_line(&residuals, line)[..band.len()].iter().sum::<f64>();
                    }
                });
            }
        }
        Ok(sums)
    };
    Ok(context.reduce(rows, 2 * LANES, piece, |sum, part| *sum += &part)? / rows as f64)
}

#[inline(always)]
fn along_line(residuals: &[[f64; LANES]], line: &[Option<usize>]) -> [f64; LANES] {
    let (mut squares, mut steps) = ([0.0; LANES], [0.0; LANES]);
    let (mut last, mut linked) = (None::<&[f64; LANES]>, false);
    for place in line {
        let current = place.map(|column| &residuals[column]);
        if let Some(values) = current {
            let before = last.unwrap_or(values);
            linked |= last.is_some();
            for lane in 0..LANES {
                squares[lane] += values[lane] * values[lane];
                steps[lane] += (values[lane] - before[lane]).powi(2);
            }
        }
        last = current;
    }
    std::array::from_fn(
        |lane| {
            if linked { ratio(steps[lane], squares[lane], 0.0) } else { f64::NAN }
        },
    )
}

fn ratio(steps: f64, squares: f64, rounding: f64) -> f64 {
    if squares > rounding { steps / squares } else { NO_STRUCTURE }
}

/// Per variable, 1 if a difference is taken to the next one and 0 if not.
pub(crate) fn links(adjacent: Option<&[bool]>, columns: usize) -> Result<Vec<f64>> {
    let fits = adjacent.is_none_or(|adjacent| adjacent.len() + 1 == columns);
    require(fits, "adjacent needs one entry per neighbouring pair of variables")?;
    let linked = |j: usize| j + 1 < columns && adjacent.is_none_or(|adjacent| adjacent[j]);
    Ok((0..columns).map(|j| f64::from(u8::from(linked(j)))).collect())
}
