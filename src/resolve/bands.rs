//! The evidence of bands that belong to one source.
//!
//! Where only one source has a band, the others' curvature is nothing but noise. So the basis is
//! sought in which the local variances of the second differences have the smallest product: the
//! block-Gaussian likelihood of Pham and Cardoso (2001), over several widths of band.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, s};

use super::span::evenly;
use crate::numerics::Result;
use crate::numerics::descent::Evaluation;
use crate::numerics::linalg::{flat, flat_mut, inverse, product, row_of};

/// The steps of the second differences, in variables.
const WIDTHS: [usize; 4] = [1, 2, 4, 8];
/// A filter must fit into the axis this many times.
const ROOM: usize = 6;
/// Differences in one block.
const LENGTH: usize = 4;
/// More blocks add time and no accuracy: in all, and per source.
const BLOCKS: (usize, usize) = (200, 40);
/// A block counts if it is this many times the noise, in root mean square.
const LOUD: f64 = 3.0;
/// No real source is flat to within this share of the mean variance.
const FLOOR: f64 = 1e-5;

pub(super) struct Bands {
    /// k x (LENGTH · blocks): each block's first difference, then each one's second, and so on.
    differences: Array2<f64>,
    /// Their mean products.
    mean: Array2<f64>,
    noise: Array2<f64>,
}

impl Bands {
    /// `noise` is the covariance of the noise in one variable of `basis`, once that is weighted.
    pub(super) fn new(
        basis: ArrayView2<f64>,
        weights: ArrayView1<f64>,
        links: &[f64],
        noise: &Array2<f64>,
    ) -> Result<Self> {
        let (order, columns) = basis.dim();
        let most = BLOCKS.0 + BLOCKS.1 * order;
        let fitting = |width: &usize| *width == 1 || ROOM * (4 * width - 1) <= columns;
        let mut blocks: Vec<(usize, usize)> = Vec::new();
        for width in WIDTHS.into_iter().filter(fitting) {
            let (step, reach) = (stride(width), 4 * width - 1);
            let span = (LENGTH - 1) * step + reach;
            let starts = (0..(columns + 1).saturating_sub(span)).step_by(LENGTH * step);
            let is_whole = |start: &usize| links[*start..start + span - 1].iter().all(|l| *l > 0.0);
            blocks.extend(starts.filter(is_whole).map(|start| (width, start)));
        }
        let blocks: Vec<_> = evenly(blocks.len(), 8 * most).map(|index| blocks[index]).collect();
        let all = second_differences(basis, weights, &blocks);
        let count = blocks.len().max(1) as f64;
        let mean = product(all.view(), all.t()) / (LENGTH as f64 * count);
        let noise = noise + &(&mean * FLOOR) + &(Array2::<f64>::eye(order) * f64::EPSILON);

        let power = (product(inverse(noise.view())?.view(), all.view()) * &all).sum_axis(Axis(0));
        let is_loud = |block: &usize| {
            let sum: f64 = (0..LENGTH).map(|place| power[place * blocks.len() + block]).sum();
            sum > LOUD * LOUD * (LENGTH * order) as f64
        };
        let loud: Vec<usize> = (0..blocks.len()).filter(is_loud).collect();
        let kept: Vec<usize> = evenly(loud.len(), most).map(|index| loud[index]).collect();
        let differences = Array2::from_shape_fn((order, LENGTH * kept.len()), |(row, at)| {
            all[[row, at / kept.len() * blocks.len() + kept[at % kept.len()]]]
        });
        Ok(Self { differences, mean, noise })
    }

    /// Too few blocks to each source could be fitted by chance.
    pub(super) fn are_enough(&self) -> bool {
        self.differences.ncols() / LENGTH >= 2 * self.differences.nrows()
    }

    /// Half the sum of the sources' mean log variances. `blur` adds that share of the mean variance.
    pub(super) fn evaluate(&self, transform: ArrayView2<f64>, blur: f64) -> Evaluation {
        let (order, count) = (transform.nrows(), self.differences.ncols() / LENGTH);
        let floor = &self.noise + &(&self.mean * blur);
        let floor = product(product(transform, floor.view()).view(), transform.t());
        let mapped = product(transform, self.differences.view());
        let mut variances = Array2::zeros((order, count));
        let mut divided = mapped.clone();
        let (mut loss, mut inverses) = (0.0, variances.clone());
        for row in 0..order {
            let own = &mut flat_mut(&mut variances)[row * count..][..count];
            own.fill(floor[[row, row]]);
            for plane in flat(&mapped)[row * LENGTH * count..].chunks_exact(count).take(LENGTH) {
                own.iter_mut().zip(plane).for_each(|(sum, y)| *sum += y * y / LENGTH as f64);
            }
            // One logarithm serves eight variances.
            loss += own.chunks(8).map(|some| some.iter().product::<f64>().ln()).sum::<f64>();
            let inverse = &mut flat_mut(&mut inverses)[row * count..][..count];
            inverse.iter_mut().zip(own).for_each(|(inverse, variance)| *inverse = variance.recip());
            let planes = flat_mut(&mut divided)[row * LENGTH * count..].chunks_exact_mut(count);
            for plane in planes.take(LENGTH) {
                plane.iter_mut().zip(&*inverse).for_each(|(y, inverse)| *y *= inverse);
            }
        }
        let share = 1.0 / count as f64;
        let gradient = product(divided.view(), mapped.t()) / LENGTH as f64
            + floor * inverses.sum_axis(Axis(1)).insert_axis(Axis(1));
        let curvature = product(inverses.view(), variances.t());
        Evaluation::plain(0.5 * share * loss, gradient * share, curvature * share)
    }
}

/// Wide differences overlap, so not every one is needed.
fn stride(width: usize) -> usize {
    (width / 2).max(1)
}

/// A second difference of this step, smoothed by a triangle as wide.
fn filter(width: usize) -> Array1<f64> {
    let triangle =
        Array1::from_shape_fn(2 * width - 1, |at| (at + 1).min(2 * width - 1 - at) as f64);
    let mut taps = Array1::zeros(4 * width - 1);
    for (shift, factor) in [(0, 1.0), (width, -2.0), (2 * width, 1.0)] {
        taps.slice_mut(s![shift..shift + triangle.len()]).scaled_add(factor, &triangle);
    }
    taps
}

/// Each is scaled to the noise of one weighted variable. A block is its width and its start.
fn second_differences(
    basis: ArrayView2<f64>,
    weights: ArrayView1<f64>,
    blocks: &[(usize, usize)],
) -> Array2<f64> {
    let filters = WIDTHS.map(|width| filter(width).to_vec());
    let variances: Vec<f64> = weights.iter().map(|weight| weight.max(1e-30).powi(-2)).collect();
    let mut differences = Array2::zeros((basis.nrows(), LENGTH * blocks.len()));
    for (block, &(width, start)) in blocks.iter().enumerate() {
        let taps = &filters[width.ilog2() as usize];
        for place in 0..LENGTH {
            let first = start + place * stride(width);
            let noise: f64 = taps.iter().zip(&variances[first..]).map(|(t, v)| t * t * v).sum();
            let scale = noise.sqrt().recip();
            for row in 0..basis.nrows() {
                let values = &row_of(basis, row)[first..];
                let sum: f64 = taps.iter().zip(values).map(|(tap, value)| tap * value).sum();
                differences[[row, place * blocks.len() + block]] = sum * scale;
            }
        }
    }
    differences
}
