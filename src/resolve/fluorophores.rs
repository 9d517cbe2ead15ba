//! In an EEM, a fluorophore is an emission spectrum times an excitation spectrum.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};

use crate::numerics::Result;
use crate::numerics::error::require;
use crate::numerics::linalg::{inverse, product};

/// Rounds of alternating least squares from a cold start, where masked cells slow it down.
const FIRST_ROUNDS: usize = 6;
const MOST_ROUNDS: usize = 30;
/// A round that gains less than this share of a source is the last.
const SETTLED: f64 = 2e-5;

/// The nearest product to each source.
#[derive(Clone, Debug)]
pub struct Fluorophores {
    /// A row per source, along the first axis.
    pub emission: Array2<f64>,
    /// Along the second axis, with a largest value of 1.
    pub excitation: Array2<f64>,
    /// The share of each source's sum of squares that the product explains.
    pub obeys: Array1<f64>,
}

/// `cells` has the emission index and the excitation index of each variable, as its two rows.
///
/// # Errors
/// If `cells` do not belong to these sources.
pub fn fluorophores(sources: ArrayView2<f64>, cells: ArrayView2<usize>) -> Result<Fluorophores> {
    require(cells.dim() == (2, sources.ncols()), "give two indices per variable")?;
    let each: Vec<_> =
        sources.rows().into_iter().map(|source| Product::of(source, cells)).collect();
    let stacked = |axis: usize| {
        Array2::from_shape_fn((each.len(), length(cells, axis)), |(source, at)| {
            let top =
                each[source].factors[1].iter().copied().max_by(|a, b| a.abs().total_cmp(&b.abs()));
            let top = top.filter(|top| *top != 0.0).unwrap_or(1.0);
            each[source].factors[axis][at] * if axis == 0 { top } else { top.recip() }
        })
    };
    let obeys = each.iter().map(|product| product.obeys).collect();
    Ok(Fluorophores { emission: stacked(0), excitation: stacked(1), obeys })
}

/// Moves each source that is nearly a product to the nearest one that the basis can give.
pub(super) fn as_products(
    mut transform: Array2<f64>,
    basis: ArrayView2<f64>,
    cells: ArrayView2<usize>,
    known: &[usize],
    nearly: f64,
) -> Result<Array2<f64>> {
    require(cells.dim() == (2, basis.ncols()), "give two indices per variable")?;
    let solver = inverse(product(basis, basis.t()).view())?;
    let mixed =
        |row: ArrayView1<f64>| product(row.insert_axis(Axis(0)), basis).remove_axis(Axis(0));
    for row in (0..basis.nrows()).filter(|row| !known.contains(row)) {
        let mut coefficients = transform.row(row).to_owned();
        let mut nearest = Product::of(mixed(coefficients.view()).view(), cells);
        if nearest.obeys < nearly {
            continue;
        }
        for _ in 0..MOST_ROUNDS {
            coefficients = solver.dot(&basis.dot(&nearest.unfolded(cells)));
            let before = nearest.obeys;
            nearest.improve(mixed(coefficients.view()).view(), cells);
            if nearest.obeys - before < SETTLED {
                break;
            }
        }
        // Two sources must not slide to the same product: each must stay mostly itself.
        let parts = coefficients.dot(&inverse(transform.view())?).abs();
        if parts[row] > parts.sum() - parts[row] {
            transform.row_mut(row).assign(&coefficients);
        }
    }
    Ok(transform)
}

fn length(cells: ArrayView2<usize>, axis: usize) -> usize {
    cells.row(axis).iter().max().map_or(0, |last| last + 1)
}

struct Product {
    factors: [Vec<f64>; 2],
    obeys: f64,
}

impl Product {
    fn of(source: ArrayView1<f64>, cells: ArrayView2<usize>) -> Self {
        let mut product =
            Self { factors: [0, 1].map(|axis| vec![1.0; length(cells, axis)]), obeys: 0.0 };
        for _ in 0..FIRST_ROUNDS {
            let before = product.obeys;
            product.improve(source, cells);
            if product.obeys - before < SETTLED {
                break;
            }
        }
        product
    }

    /// One round of alternating least squares.
    fn improve(&mut self, source: ArrayView1<f64>, cells: ArrayView2<usize>) {
        for axis in [0, 1] {
            let mut sums = vec![(0.0, f64::MIN_POSITIVE); self.factors[axis].len()];
            let other = &self.factors[1 - axis];
            ndarray::Zip::from(source).and(cells.row(axis)).and(cells.row(1 - axis)).for_each(
                |value, &own, &across| {
                    sums[own].0 += value * other[across];
                    sums[own].1 += other[across] * other[across];
                },
            );
            self.factors[axis] = sums.iter().map(|(overlap, squares)| overlap / squares).collect();
            let explained: f64 =
                sums.iter().map(|(overlap, squares)| overlap * overlap / squares).sum();
            self.obeys = explained / source.dot(&source);
        }
    }

    fn unfolded(&self, cells: ArrayView2<usize>) -> Array1<f64> {
        let [emission, excitation] = &self.factors;
        ndarray::Zip::from(cells.row(0))
            .and(cells.row(1))
            .map_collect(|&i, &j| emission[i] * excitation[j])
    }
}
