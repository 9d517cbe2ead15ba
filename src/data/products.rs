//! Matrix products with the centred data, streamed along its longer side.

use std::ops::Range;

use ndarray::{Array1, Array2, ArrayView2, Axis, CowArray, Ix2, s};

use crate::data::Mixtures;
use crate::data::mixtures::STRETCH;
use crate::numerics::context::spans;
use crate::numerics::error::require;
use crate::numerics::linalg::{
    add_outer_lower, add_product, mirror_lower, product, row_of, set_product,
};
use crate::numerics::simd::{dot, vectorized};
use crate::numerics::{Context, Result};

/// Positions of the longer side in one tile: enough for a matrix product to run at full speed.
const TILE: usize = 256;
/// Rows that are loaded together where each is treated alone.
const BAND: usize = 16;

impl Mixtures<'_> {
    pub(crate) fn is_wide(&self) -> bool {
        self.rows() <= self.columns()
    }

    pub(crate) fn short_side(&self) -> usize {
        self.rows().min(self.columns())
    }

    fn long_side(&self) -> usize {
        self.rows().max(self.columns())
    }

    /// Positions of the longer side that make a task worth handing to a thread.
    fn grain(&self) -> usize {
        (768).max((1 << 16) / self.short_side())
    }

    /// Each piece holds a Gram matrix of its own, so large ones are shared out by rows instead.
    fn gram_grain(&self) -> usize {
        self.grain().max(self.short_side().pow(2) / 128)
    }

    /// The numbers that forming the Gram matrix holds at its peak.
    pub(crate) fn gram_memory(&self, context: Context) -> usize {
        let (n, pieces) = (self.short_side(), (self.long_side() / self.gram_grain()).max(1));
        pieces.min(context.threads() * (1 + pieces.ilog2() as usize)) * n * (n + 2 * TILE)
    }

    /// A tile of shape short side x `span`, transposed if the data are tall.
    fn tile<'b>(&self, span: Range<usize>, buffer: &'b mut Vec<f64>) -> ArrayView2<'b, f64> {
        if self.is_wide() {
            self.load(0..self.rows(), span, buffer)
        } else {
            self.load(span, 0..self.columns(), buffer).reversed_axes()
        }
    }

    /// The Gram matrix of the shorter side. That of all rows is kept, and serves their subsets.
    pub(crate) fn gram(&self, context: Context) -> Result<CowArray<'_, f64, Ix2>> {
        let (rows, columns) = self.values.dim();
        Ok(match self.scan.gram.get() {
            Some(gram) if self.whole => gram.view().into(),
            Some(gram) if rows <= columns && self.is_wide() => {
                let entry = |(i, j): (usize, usize)| gram[[self.rows[i], self.rows[j]]];
                Array2::from_shape_fn((self.rows(), self.rows()), entry).into()
            }
            None if self.whole => {
                let gram = self.fresh_gram(context)?;
                self.scan.gram.get_or_init(|| gram).view().into()
            }
            _ => self.fresh_gram(context)?.into(),
        })
    }

    /// Each centred row's root mean square, if a kept Gram matrix gives it without a pass.
    pub fn row_spreads(&self) -> Option<ndarray::Array1<f64>> {
        let gram = self.scan.gram.get().filter(|_| self.whole && self.is_wide())?;
        Some((&gram.diag() / self.columns() as f64).sqrt() / self.scale())
    }

    /// Keeps the Gram matrix of each of some disjoint, tall sets of rows. That of any union of
    /// them is then a sum, so that splitting tall data many ways takes one pass over them.
    ///
    /// # Errors
    /// If a fold is empty, wide, or names a row that does not exist or is in another fold.
    pub fn keep_folds(&self, folds: &[Vec<usize>], context: Context) -> Result<()> {
        let folds = folds.iter().map(|rows| self.select(rows)).collect::<Result<Vec<_>>>()?;
        let mut seen = vec![false; self.values.dim().0];
        let mut rows = folds.iter().flat_map(|fold| fold.rows.iter());
        let disjoint = rows.all(|&row| !std::mem::replace(&mut seen[row], true));
        require(disjoint && !folds.iter().any(Self::is_wide), "folds must be tall and disjoint")?;
        if self.scan.folds.get().is_none() {
            let each = self.columns().pow(2) + self.gram_memory(context);
            context.require_memory(folds.len() * each)?;
            let kept = context
                .map(&folds, |fold| Ok((fold.rows.to_vec(), fold.gram_without(None, context)?)))?;
            self.scan.folds.get_or_init(|| kept);
        }
        Ok(())
    }

    fn fresh_gram(&self, context: Context) -> Result<Array2<f64>> {
        if let Some(folds) = self.scan.folds.get() {
            let mut in_view = vec![false; self.values.dim().0];
            self.rows.iter().for_each(|&row| in_view[row] = true);
            let inside: Vec<_> =
                folds.iter().filter(|(rows, _)| rows.iter().all(|&row| in_view[row])).collect();
            if inside.iter().map(|(rows, _)| rows.len()).sum::<usize>() == self.rows() {
                let zeros = Array2::zeros((self.columns(), self.columns()));
                return Ok(inside.iter().fold(zeros, |sum, (_, gram)| sum + gram));
            }
        }
        self.gram_without(None, context)
    }

    /// The Gram matrix of the shorter side, after removing the orthonormal rows of `removed`.
    pub(crate) fn gram_without(
        &self,
        removed: Option<ArrayView2<f64>>,
        context: Context,
    ) -> Result<Array2<f64>> {
        let n = self.short_side();
        context.require_memory(self.gram_memory(context))?;
        let piece = |range| {
            let (mut gram, mut buffer) = (Array2::zeros((n, n)), Vec::new());
            for span in spans(range, TILE) {
                let mut tile = CowArray::from(self.tile(span, &mut buffer));
                if let Some(basis) = removed {
                    let scores = product(basis, tile.view());
                    add_product(tile.view_mut(), -1.0, basis.t(), scores.view());
                }
                add_outer_lower(&mut gram, tile.view(), context)?;
            }
            Ok(gram)
        };
        let grain = self.gram_grain();
        let mut gram = context.reduce(self.long_side(), grain, piece, |sum, part| *sum += &part)?;
        mirror_lower(&mut gram);
        Ok(gram)
    }

    /// `weights X`, which combines the rows: k x m gives k x p.
    pub(crate) fn combine_rows(
        &self,
        weights: ArrayView2<f64>,
        context: Context,
    ) -> Result<Array2<f64>> {
        if self.is_wide() {
            self.contract_short_side(weights, context)
        } else {
            self.contract_long_side(weights, context)
        }
    }

    /// `weights Xᵀ`, which combines the columns: k x p gives k x m.
    pub(crate) fn combine_columns(
        &self,
        weights: ArrayView2<f64>,
        context: Context,
    ) -> Result<Array2<f64>> {
        if self.is_wide() {
            self.contract_long_side(weights, context)
        } else {
            self.contract_short_side(weights, context)
        }
    }

    fn contract_short_side(
        &self,
        weights: ArrayView2<f64>,
        context: Context,
    ) -> Result<Array2<f64>> {
        context.require_memory(weights.nrows() * self.long_side())?;
        let mut out = Array2::zeros((weights.nrows(), self.long_side()));
        let grain = self.grain().next_multiple_of(TILE);
        let strips = out.axis_chunks_iter_mut(Axis(1), grain).enumerate();
        context.map(strips, |(index, mut strip)| {
            let (first, mut buffer) = (index * grain, Vec::new());
            for span in spans(0..strip.ncols(), TILE) {
                let tile = self.tile(first + span.start..first + span.end, &mut buffer);
                set_product(strip.slice_mut(s![.., span]), weights, tile);
            }
            Ok(())
        })?;
        Ok(out)
    }

    fn contract_long_side(
        &self,
        weights: ArrayView2<f64>,
        context: Context,
    ) -> Result<Array2<f64>> {
        let piece = |range| {
            let mut out = Array2::zeros((weights.nrows(), self.short_side()));
            let mut buffer = Vec::new();
            for span in spans(range, TILE) {
                let tile = self.tile(span.clone(), &mut buffer);
                add_product(out.view_mut(), 1.0, weights.slice(s![.., span]), tile.t());
            }
            Ok(out)
        };
        context.reduce(self.long_side(), self.grain(), piece, |sum, part| *sum += &part)
    }
}

impl Mixtures<'_> {
    /// Each centred row's inner products with `vectors` (m x k), and with itself.
    ///
    /// A matrix product would be as fast, but would round a row according to its neighbours.
    pub(crate) fn row_products(
        &self,
        vectors: ArrayView2<f64>,
        context: Context,
    ) -> Result<(Array2<f64>, Array1<f64>)> {
        let mut products = Array2::zeros((self.rows(), vectors.nrows()));
        let mut squares = Array1::zeros(self.rows());
        let height = ((1 << 16) / self.columns()).max(1).next_multiple_of(BAND);
        let bands = products.axis_chunks_iter_mut(Axis(0), height);
        let bands = bands.zip(squares.axis_chunks_iter_mut(Axis(0), height));
        context.map(
            bands.zip(spans(0..self.rows(), height)),
            |((mut out, mut squares), rows)| {
                let mut buffer = Vec::new();
                for stretch in spans(0..self.columns(), STRETCH) {
                    for band in spans(rows.clone(), BAND) {
                        let tile = self.load(band.clone(), stretch.clone(), &mut buffer);
                        vectorized!(for (offset, row) in
                            band.map(|row| row - rows.start).enumerate()
                        {
                            let values = row_of(tile, offset);
                            squares[row] += dot(values, values);
                            for index in 0..vectors.nrows() {
                                out[[row, index]] +=
                                    dot(values, &row_of(vectors, index)[stretch.clone()]);
                            }
                        });
                    }
                }
                Ok(())
            },
        )?;
        Ok((products, squares))
    }

    /// A number per row that is equal for exact duplicates, and almost surely differs otherwise.
    ///
    /// # Errors
    /// If interrupted.
    pub fn fingerprints(&self, context: Context) -> Result<Vec<f64>> {
        let mut random = fastrand::Rng::with_seed(0);
        let probe = Array2::from_shape_simple_fn((1, self.columns()), || random.f64() - 0.5);
        Ok(self.row_products(probe.view(), context)?.0.into_iter().collect())
    }
}
