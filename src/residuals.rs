//! Deflation residuals, and the Durbin-Watson and SSR criteria computed from them.
//!
//! The residuals of an ICA model do not depend on how its components are rotated, so one
//! whitening serves every order and every algorithm.

use std::ops::Range;

use ndarray::{Array1, Array2, ArrayView2, Axis, s};

use crate::context::spans;
use crate::error::require;
use crate::linalg::row_of;
use crate::simd::{LANES, dot, sum_pairs, total, vectorized};
use crate::{Context, Mixtures, Result, Whitening};

/// Columns in a tile: the components' share of it stays in cache while the rows pass.
const WIDTH: usize = 512;
const HEIGHT: usize = 32;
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
    let own = whitening.loadings.ncols() == rows && whitening.components.ncols() == columns;
    require(own, "the whitening belongs to other data")?;
    let links = links(adjacent, columns)?;
    let band_sums = |band: Range<usize>, stretch: Range<usize>| {
        // Per row and order: the squared residuals, and their squared differences.
        let mut sums = Array2::zeros((band.len(), 2 * (order + 1)));
        let (mut buffer, mut residual) = (Vec::new(), Vec::new());
        for span in spans(stretch, WIDTH) {
            let reach = span.start..columns.min(span.end + 1);
            let tile = mixtures.load(band.clone(), reach.clone(), &mut buffer);
            let (components, links) = (whitening.components.slice(s![.., reach]), &links[span]);
            let basis = Stepped::rows(components, links);
            for (offset, mut sums) in sums.rows_mut().into_iter().enumerate() {
                let loadings = whitening.loadings.column(band.start + offset);
                vectorized!({
                    Stepped::fill(&mut residual, row_of(tile, offset), links);
                    for removed in 0..=order {
                        let (loading, component) = match removed {
                            0 => (0.0, &basis[0]),
                            _ => (loadings[removed - 1], &basis[removed - 1]),
                        };
                        let (squares, steps) = deflate(&mut residual, loading, component);
                        sums[2 * removed] += squares;
                        sums[2 * removed + 1] += steps;
                    }
                });
            }
        }
        Ok(sums)
    };
    let bands = context.map(spans(0..rows, HEIGHT), |band| {
        let piece = |stretch| band_sums(band.clone(), stretch);
        context.reduce(columns, 8 * WIDTH, piece, |sum, part| *sum += &part)
    })?;
    let views: Vec<_> = bands.iter().map(|band| band.view()).collect();
    let sums = ndarray::concatenate(Axis(0), &views).expect("equal widths");

    let (squares, steps) = (sums.slice(s![.., ..;2]), sums.slice(s![.., 1..;2]));
    let rounding = mixtures.rounding_level(squares.column(0).sum()).powi(2) / rows as f64;
    Ok(ResidualProfile {
        durbin_watson: Array2::from_shape_fn((order + 1, rows), |(removed, row)| {
            ratio(steps[[row, removed]], squares[[row, removed]], rounding)
        }),
        ssr: squares.sum_axis(Axis(0)).mapv(|sum| sum.sqrt() / mixtures.scale()),
    })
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
    let links = links(adjacent, signals.columns())?;
    context.map(0..signals.rows(), |row| {
        let mut signal = Vec::new();
        signals.load(row..row + 1, 0..signals.columns(), &mut signal);
        let steps: Vec<f64> = signal.windows(2).map(|pair| pair[1] - pair[0]).collect();
        let steps = vectorized!(sum_pairs(&steps, &links, |step, link| link * step * step));
        Ok(ratio(steps, vectorized!(dot(&signal, &signal)), 0.0))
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
    let own = whitening.loadings.ncols() == rows && whitening.components.ncols() == columns;
    let within = lines.iter().flatten().flatten().all(|&column| column < columns);
    require(own && within, "the whitening or the lines belong to other data")?;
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
    let (mut sums, mut last, mut linked) = (Stepped::default(), None::<&[f64; LANES]>, false);
    for place in line {
        let current = place.map(|column| &residuals[column]);
        if let Some(values) = current {
            let before = last.unwrap_or(values);
            linked |= last.is_some();
            for lane in 0..LANES {
                sums.values[lane] += values[lane] * values[lane];
                sums.steps[lane] += (values[lane] - before[lane]).powi(2);
            }
        }
        last = current;
    }
    std::array::from_fn(|lane| {
        if linked { ratio(sums.steps[lane], sums.values[lane], 0.0) } else { f64::NAN }
    })
}

fn ratio(steps: f64, squares: f64, rounding: f64) -> f64 {
    if squares > rounding { steps / squares } else { NO_STRUCTURE }
}

/// Per variable, 1 if a difference is taken to the next one and 0 if not.
fn links(adjacent: Option<&[bool]>, columns: usize) -> Result<Vec<f64>> {
    let fits = adjacent.is_none_or(|adjacent| adjacent.len() + 1 == columns);
    require(fits, "adjacent needs one entry per neighbouring pair of variables")?;
    let linked = |j: usize| j + 1 < columns && adjacent.is_none_or(|adjacent| adjacent[j]);
    Ok((0..columns).map(|j| f64::from(u8::from(linked(j)))).collect())
}

/// A few values of a signal, with their differences to the next ones.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Stepped {
    values: [f64; LANES],
    steps: [f64; LANES],
}

impl Stepped {
    fn rows(signals: ArrayView2<f64>, links: &[f64]) -> Vec<Vec<Self>> {
        // One blank row more, so that data of rank 0 have something to subtract.
        let mut rows =
            vec![vec![Self::default(); links.len().div_ceil(LANES)]; signals.nrows() + 1];
        vectorized!(for (index, row) in rows[..signals.nrows()].iter_mut().enumerate() {
            Self::fill(row, row_of(signals, index), links);
        });
        rows
    }

    /// `signal` reaches one value past `links`, except at the end of the axis.
    #[inline(always)]
    fn fill(out: &mut Vec<Self>, signal: &[f64], links: &[f64]) {
        out.resize(links.len().div_ceil(LANES), Self::default());
        for (index, (out, links)) in out.iter_mut().zip(links.chunks(LANES)).enumerate() {
            let signal = &signal[index * LANES..];
            if let (Some(signal), Some(links)) =
                (signal.first_chunk::<{ LANES + 1 }>(), links.first_chunk::<LANES>())
            {
                out.values = std::array::from_fn(|j| signal[j]);
                out.steps = std::array::from_fn(|j| links[j] * (signal[j + 1] - signal[j]));
            } else {
                *out = Self::default();
                for (j, link) in links.iter().enumerate() {
                    out.values[j] = signal[j];
                    out.steps[j] = signal.get(j + 1).map_or(0.0, |next| link * (next - signal[j]));
                }
            }
        }
    }
}

/// Subtracts a component, and returns the squares of what is left and of its differences.
#[inline(always)]
fn deflate(residual: &mut [Stepped], loading: f64, component: &[Stepped]) -> (f64, f64) {
    let mut sums = Stepped::default();
    for (residual, component) in residual.iter_mut().zip(component) {
        let (mut left, component) = (*residual, *component);
        for lane in 0..LANES {
            left.values[lane] -= loading * component.values[lane];
            left.steps[lane] -= loading * component.steps[lane];
            sums.values[lane] += left.values[lane] * left.values[lane];
            sums.steps[lane] += left.steps[lane] * left.steps[lane];
        }
        *residual = left;
    }
    (total(sums.values), total(sums.steps))
}
