//! A model reduced to what non-negativity needs: a sample of its amounts and its spectra.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};

use crate::numerics::Result;
use crate::numerics::linalg::{flat, flat_mut, inverse, product, row_of};

/// A face is a quantile of the points, which this many fix well enough: in all, and per source.
const POINTS: (usize, usize) = (500, 40);
/// Mixtures that are tried for a negative value in each variable.
const WITNESSES: usize = 64;
/// A value this many deviations of the noise below zero is truly negative.
const TRULY_NEGATIVE: f64 = 3.0;

/// The amounts or the spectra of a basis, a row per source.
pub(super) struct Side {
    pub(super) points: Array2<f64>,
    /// The covariance of the noise in one point.
    pub(super) errors: Array2<f64>,
}

pub(super) struct Span {
    pub(super) amounts: Side,
    /// Weighted, and without the variables in which a mixture itself is negative.
    pub(super) spectra: Side,
    /// The mean products of the weighted spectra, over all variables.
    pub(super) mean_squares: Array2<f64>,
    /// The share of the fitted mixtures' size that lies below zero.
    pub(super) negative_share: f64,
}

impl Span {
    /// `basis` is weighted as `noise` is.
    pub(super) fn new(mixing: ArrayView2<f64>, basis: ArrayView2<f64>, noise: f64) -> Result<Self> {
        let unit = mixing.fold(f64::MIN_POSITIVE, |most, value| most.max(value.abs()));
        let (amounts, noise) = (&mixing.t() / unit, noise / unit);
        let squares = product(basis, basis.t());
        let spectra = sample(basis);
        let rows: Vec<usize> = evenly(amounts.ncols(), WITNESSES).collect();
        let fitted = product(amounts.select(Axis(1), &rows).t(), spectra.view());
        let lowest = fitted.fold_axis(Axis(0), 0.0, |least: &f64, value| least.min(*value));
        let allowed: Vec<usize> =
            (0..lowest.len()).filter(|&at| lowest[at] >= -TRULY_NEGATIVE * noise).collect();
        let below = fitted.iter().map(|value| value.min(0.0).powi(2)).sum::<f64>();
        Ok(Self {
            negative_share: (below / fitted.pow2().sum()).sqrt(),
            spectra: Side {
                points: spectra.select(Axis(1), &allowed).as_standard_layout().into_owned(),
                errors: inverse(product(amounts.view(), amounts.t()).view())? * noise.powi(2),
            },
            amounts: Side {
                points: sample(amounts.view()),
                errors: inverse(squares.view())? * noise.powi(2),
            },
            mean_squares: squares / basis.ncols() as f64,
        })
    }
}

pub(super) fn evenly(count: usize, most: usize) -> impl Iterator<Item = usize> {
    let taken = count.min(most);
    (0..taken).map(move |index| index * count / taken)
}

/// Evenly spaced columns, and each row's extremes, so that a rare source is among them.
fn sample(rows: ArrayView2<f64>) -> Array2<f64> {
    let mut columns: Vec<usize> =
        evenly(rows.ncols(), POINTS.0 + POINTS.1 * rows.nrows()).collect();
    for row in rows.rows() {
        let by_value = |a: &usize, b: &usize| row[*a].total_cmp(&row[*b]);
        columns.extend((0..row.len()).min_by(by_value));
        columns.extend((0..row.len()).max_by(by_value));
    }
    columns.sort_unstable();
    columns.dedup();
    Array2::from_shape_fn((rows.nrows(), columns.len()), |(row, at)| rows[[row, columns[at]]])
}

/// Per row of `map`, the root of its quadratic form with `moments`.
pub(super) fn sizes(map: ArrayView2<f64>, moments: &Array2<f64>) -> Array1<f64> {
    (product(map, moments.view()) * map).sum_axis(Axis(1)).abs().sqrt()
}

/// A penalty's value, and its derivatives for a relative step of the map.
pub(super) struct Penalty {
    pub(super) loss: f64,
    pub(super) gradient: Array2<f64>,
    /// Per row of the step, the second derivatives among its entries: all, or only the diagonal.
    pub(super) curvatures: Vec<Array2<f64>>,
}

impl Side {
    /// The mean quadratic penalty on the values of `map · points` below minus each row's `slack`.
    pub(super) fn penalty(
        &self,
        map: ArrayView2<f64>,
        slack: ArrayView1<f64>,
        softness: ArrayView1<f64>,
        in_full: bool,
    ) -> Penalty {
        let (order, count) = self.points.dim();
        let mapped = product(map, self.points.view());
        let (mut loss, mut gradient, mut curvatures) =
            (0.0, Array2::zeros((order, order)), Vec::new());
        let (mut below, mut point) = (vec![0; count], vec![0.0; order]);
        for row in 0..order {
            let (weight, slack) = (softness[row].powi(-2) / count as f64, slack[row]);
            // Few values are penalised. They are gathered without a branch, then visited.
            let mut found = 0;
            for (column, value) in row_of(mapped.view(), row).iter().enumerate() {
                below[found] = column;
                found += usize::from(*value < -slack);
            }
            let mut curvature = Array2::zeros((if in_full { order } else { 1 }, order));
            let (own, seconds) =
                (&mut flat_mut(&mut gradient)[row * order..][..order], flat_mut(&mut curvature));
            for &column in &below[..found] {
                let values = flat(&mapped)[column..].iter().step_by(count);
                point.iter_mut().zip(values).for_each(|(entry, value)| *entry = *value);
                let depth = point[row] + slack;
                loss += 0.5 * weight * depth * depth;
                own.iter_mut().zip(&point).for_each(|(sum, value)| *sum += weight * depth * value);
                if in_full {
                    for (line, factor) in seconds.chunks_exact_mut(order).zip(&point) {
                        line.iter_mut()
                            .zip(&point)
                            .for_each(|(sum, value)| *sum += weight * factor * value);
                    }
                } else {
                    seconds
                        .iter_mut()
                        .zip(&point)
                        .for_each(|(sum, value)| *sum += weight * value * value);
                }
            }
            curvatures.push(curvature);
        }
        Penalty { loss, gradient, curvatures }
    }
}
