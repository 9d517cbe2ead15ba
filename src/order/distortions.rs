//! How far each principal component is a distortion of the stronger ones, and no new source.
//!
//! A shifted or broadened spectrum gains a multiple of its own slope or curvature. A bent detector
//! adds its square, and a background adds something smooth. All of these are combinations of the
//! components and their derivatives, so one Gram matrix of those serves every row and every order.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, s};

use crate::criteria::residuals::links;
use crate::data::Whitening;
use crate::data::weights::sampled_rows;
use crate::numerics::error::require;
use crate::numerics::linalg::{cholesky, inner_products, product};
use crate::numerics::{Context, Result};

/// Keeps a Gram matrix of nearly dependent shapes positive definite.
const RIDGE: f64 = 1e-10;

/// Per principal component, the share of its variance that each cause accounts for.
#[derive(Clone, Debug)]
pub struct Distortions {
    /// The slope and curvature of each row's own fit, with coefficients per row.
    pub shift: Array1<f64>,
    /// The square of each row's own fit, with one coefficient for all rows.
    pub bend: Array1<f64>,
    /// A polynomial along the axis.
    pub background: Array1<f64>,
    /// What no slope or curvature of a stronger component, and no cubic, can imitate.
    pub own_bands: Array1<f64>,
}

/// The shapes whose inner products are needed, as consecutive blocks of one Gram matrix.
struct Shapes {
    gram: Array2<f64>,
    order: usize,
}

/// Judges each component of `whitening`. A background is a polynomial of up to `degree`.
///
/// # Errors
/// If `adjacent` does not belong to these data.
pub fn distortions(
    whitening: &Whitening,
    adjacent: Option<&[bool]>,
    degree: usize,
    context: Context,
) -> Result<Distortions> {
    let (order, columns) = whitening.components.dim();
    require(degree >= 3, "a background's degree must be at least 3")?;
    context.require_memory((3 * order + degree) * columns)?;
    let shapes = Shapes::new(whitening.components(), &links(adjacent, columns)?, degree, context)?;
    let scores = whitening.loadings.select(Axis(1), &sampled_rows(whitening.loadings.ncols()));
    let each = context.parallel_if(order * columns > 1 << 16).map(0..order, |index| {
        let stronger = |block: usize| block * order..block * order + index;
        let polynomials = |degree: usize| 3 * order..3 * order + degree;
        let imitations: Vec<usize> = stronger(1).chain(stronger(2)).chain(polynomials(3)).collect();
        // So many shapes in so few variables could imitate anything.
        let has_room = 4 * (index + imitations.len()) < columns;
        Ok([
            shapes.shift_share(scores.view(), index),
            bend_share(whitening.components(), scores.view(), index),
            shapes.share_in(&polynomials(degree).collect::<Vec<_>>(), index),
            if has_room { 1.0 - shapes.share_in(&imitations, index) } else { 0.0 },
        ])
    })?;
    let [shift, bend, background, own_bands] = std::array::from_fn(|cause| {
        each.iter().map(|shares| shares[cause].clamp(0.0, 1.0)).collect()
    });
    Ok(Distortions { shift, bend, background, own_bands })
}

impl Shapes {
    fn new(
        components: ArrayView2<f64>,
        links: &[f64],
        degree: usize,
        context: Context,
    ) -> Result<Self> {
        let (order, columns) = components.dim();
        let mut rows = Array2::zeros((3 * order + degree, columns));
        rows.slice_mut(s![..order, ..]).assign(&components);
        for (index, signal) in components.rows().into_iter().enumerate() {
            for j in (1..columns - 1).filter(|&j| links[j - 1] * links[j] > 0.0) {
                rows[[order + index, j]] = 0.5 * (signal[j + 1] - signal[j - 1]);
                rows[[2 * order + index, j]] = signal[j + 1] - 2.0 * signal[j] + signal[j - 1];
            }
        }
        for j in 0..columns {
            // Chebyshev's polynomials, by their recurrence.
            let x = 2.0 * j as f64 / (columns - 1) as f64 - 1.0;
            let (mut previous, mut current) = (1.0, x);
            for power in 0..degree {
                rows[[3 * order + power, j]] = current;
                (previous, current) = (current, 2.0 * x * current - previous);
            }
        }
        rows -= &rows.mean_axis(Axis(1)).expect("there are variables").insert_axis(Axis(1));
        Ok(Self {
            gram: inner_products(rows.view(), rows.view(), context)? / columns as f64,
            order,
        })
    }

    /// The Gram matrix of some shapes, once the components before `index` are taken out of them.
    fn beyond(&self, shapes: &[usize], index: usize) -> Array2<f64> {
        let rows = self.gram.select(Axis(0), shapes);
        let within = rows.slice(s![.., ..index]);
        rows.select(Axis(1), shapes) - product(within, within.t())
    }

    /// The share of a component in the span of some shapes and the stronger components.
    fn share_in(&self, shapes: &[usize], index: usize) -> f64 {
        let mut gram = self.beyond(shapes, index);
        for (entry, &shape) in gram.diag_mut().iter_mut().zip(shapes) {
            *entry += RIDGE * self.gram[[shape, shape]] + f64::MIN_POSITIVE;
        }
        let overlap = self.gram.row(index).select(Axis(0), shapes);
        cholesky(gram.view()).map_or(0.0, |(_, inverse)| inverse.dot(&overlap).pow2().sum())
    }

    fn shift_share(&self, scores: ArrayView2<f64>, index: usize) -> f64 {
        let order = self.order;
        let derivatives: Vec<usize> =
            (order..order + index).chain(2 * order..2 * order + index).collect();
        let gram = self.beyond(&derivatives, index);
        let overlap = self.gram.select(Axis(0), &derivatives).slice_move(s![.., index..order]);
        let (fits, rest, own) =
            (scores.slice(s![..index, ..]), scores.slice(s![index.., ..]), scores.row(index));
        // Per row: the normal equations of its residual on its fit's slope and curvature.
        let block = |which: usize| which * index..(which + 1) * index;
        let with_fits = |matrix: Array2<f64>| (matrix * fits).sum_axis(Axis(0));
        let [ss, sc, cc] = [(0, 0), (0, 1), (1, 1)]
            .map(|(a, b)| with_fits(product(gram.slice(s![block(a), block(b)]), fits)));
        let [rs, rc] = [0, 1].map(|a| with_fits(product(overlap.slice(s![block(a), ..]), rest)));
        let determinant =
            (&ss * &cc * (1.0 + RIDGE) - sc.pow2()).mapv(|value| value.max(f64::MIN_POSITIVE));
        let coefficients =
            [(&rs * &cc - &rc * &sc) / &determinant, (&rc * &ss - &rs * &sc) / &determinant];
        // What all rows' distortions add to this component, as a combination of the derivatives.
        let weights = &own / own.dot(&own);
        let added: Array1<f64> =
            coefficients.iter().flat_map(|each| fits.dot(&(each * &weights))).collect();
        let share = 2.0 * added.dot(&overlap.column(0)) - added.dot(&gram.dot(&added));
        if share.is_finite() { share } else { 0.0 }
    }
}

fn bend_share(components: ArrayView2<f64>, scores: ArrayView2<f64>, index: usize) -> f64 {
    let (stronger, fits) = (components.slice(s![..index, ..]), scores.slice(s![..index, ..]));
    // Σᵢ scoreᵢ · fitᵢ² is the shape that a bend would give this component.
    let moments = product((&fits * &scores.row(index)).view(), fits.t());
    let mut shape = (product(moments.view(), stronger) * stronger).sum_axis(Axis(0));
    shape -= shape.mean().unwrap_or(0.0);
    let count = shape.len() as f64;
    let along = |component: ArrayView1<f64>| component.dot(&shape).powi(2) / count;
    let left = shape.dot(&shape) - stronger.rows().into_iter().map(along).sum::<f64>();
    if left <= RIDGE * shape.dot(&shape) {
        return 0.0;
    }
    // One detector bends all rows alike, so the scores must follow from the fits too.
    let overlaps = product((&stronger * &components.row(index)).view(), stronger.t());
    let mut expected = (product(overlaps.view(), fits) * fits).sum_axis(Axis(0));
    for earlier in fits.rows() {
        let within = earlier.dot(&expected) / earlier.dot(&earlier);
        expected.scaled_add(-within, &earlier);
    }
    let own = scores.row(index);
    let follows = own.dot(&expected).powi(2) / (own.dot(&own) * expected.dot(&expected));
    if follows.is_finite() { follows.min(along(components.row(index)) / left) } else { 0.0 }
}
