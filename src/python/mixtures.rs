//! A checked matrix that Python holds on to, so that its scan, its Gram matrix and its whitening
//! are made once. Each method runs the crate's function of that name.

use std::sync::Arc;

use ndarray::{Array1, Array2, s};
use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use super::algorithm::Algorithm;
use super::classes::{
    ComparisonLimits, RefineLimits, SampleSizeLimits, SavitzkyGolay, SpikeLimits, WildLimits,
};
use super::export::{Export, Exported};
use super::runner::run;
use super::{Rows, indices};
use crate::data::mixtures::Scan;
use crate::{Adjustments, Cell, Context, Result, Separator, Values, Whitening};

#[derive(FromPyObject)]
pub(super) enum Array<'py> {
    F64(PyReadonlyArray2<'py, f64>),
    F32(PyReadonlyArray2<'py, f32>),
}

impl Array<'_> {
    pub(super) fn values(&self) -> Values<'_> {
        match self {
            Self::F64(array) => array.as_array().into(),
            Self::F32(array) => array.as_array().into(),
        }
    }
}

type Vector<'py> = PyReadonlyArray1<'py, f64>;
type Matrix<'py> = PyReadonlyArray2<'py, f64>;
type Flags<'py> = Option<PyReadonlyArray1<'py, bool>>;

#[pyclass(frozen, module = "jadeica._core")]
pub(super) struct Mixtures {
    array: Py<PyAny>,
    scan: Arc<Scan>,
    #[pyo3(get)]
    threads: usize,
}

impl Mixtures {
    fn with<T>(
        &self,
        py: Python,
        body: impl FnOnce(&crate::Mixtures) -> PyResult<T>,
    ) -> PyResult<T> {
        let array: Array = self.array.extract(py)?;
        body(&crate::Mixtures::scanned(array.values(), self.scan.clone()))
    }

    fn run<T: Export>(
        &self,
        py: Python,
        job: impl FnOnce(&crate::Mixtures, Context) -> Result<T> + Send,
    ) -> Exported<T> {
        self.with(py, |mixtures| run(py, self.threads, |context| job(mixtures, context)))?
            .export(py)
    }

    fn separate<T: Export>(
        &self,
        py: Python,
        algorithm: Algorithm,
        job: impl FnOnce(&crate::Mixtures, &dyn Separator, Context) -> Result<T> + Send,
    ) -> Exported<T> {
        let result = self.with(py, |mixtures| {
            algorithm.run(py, self.threads, |algorithm, context| job(mixtures, algorithm, context))
        });
        result?.export(py)
    }
}

#[pymethods]
impl Mixtures {
    #[new]
    #[pyo3(signature = (array, threads, replaced=Vec::new(), variable_weights=None, row_weights=None, single_precision=false))]
    fn new(
        array: Bound<PyAny>,
        threads: usize,
        replaced: Vec<(usize, usize, f64)>,
        variable_weights: Option<Vector>,
        row_weights: Option<Vector>,
        single_precision: bool,
    ) -> PyResult<Self> {
        let replaced = replaced.into_iter().map(|(row, column, value)| Cell { row, column, value });
        let adjustments = Adjustments {
            replaced: replaced.collect(),
            variable_weights: variable_weights.map(|weights| weights.as_array().to_vec()),
            row_weights: row_weights.map(|weights| weights.as_array().to_vec()),
            single_precision,
        };
        let borrowed: Array = array.extract()?;
        let values = borrowed.values();
        let scan = run(array.py(), threads, |context| {
            Ok(crate::Mixtures::adjusted(values, adjustments, context)?.scan)
        })?;
        Ok(Self { array: array.unbind(), scan, threads })
    }

    // The data.

    fn fingerprints(&self, py: Python) -> Exported<Array1<f64>> {
        self.run(py, |mixtures, context| Ok(Array1::from(mixtures.fingerprints(context)?)))
    }

    fn keep_folds(&self, py: Python, folds: Vec<Rows>) -> PyResult<()> {
        let folds: Vec<_> = folds.iter().map(indices).collect();
        self.run(py, |mixtures, context| mixtures.keep_folds(&folds, context))
    }

    fn type_weights(&self, py: Python, types: Rows) -> Exported<Array1<f64>> {
        let types = indices(&types);
        self.run(py, |mixtures, context| crate::type_weights(mixtures, &types, context))
    }

    fn row_spreads(&self, py: Python) -> Exported<Option<Array1<f64>>> {
        self.run(py, |mixtures, _| Ok(mixtures.row_spreads()))
    }

    fn rank(&self, py: Python, limit: usize) -> PyResult<usize> {
        self.run(py, |mixtures, context| mixtures.rank(limit, context))
    }

    fn whiten(&self, py: Python, limit: usize) -> Exported<crate::Whitened> {
        self.run(py, |mixtures, context| {
            Ok(Whitening::at_most(mixtures, limit, context)?.in_units_of(mixtures))
        })
    }

    /// The components of `whiten` alone, which for tall data saves passes over them.
    fn components(&self, py: Python, limit: usize) -> Exported<Array2<f64>> {
        self.run(py, |mixtures, context| {
            mixtures.rank(limit, context)?;
            Whitening::components_up_to(mixtures, limit, context)
        })
    }

    fn correlate(&self, py: Python, taps: Vec<f64>) -> Exported<Array2<f64>> {
        self.run(py, |mixtures, context| crate::correlate(mixtures, &taps, context))
    }

    fn savitzky_golay(
        &self,
        py: Python,
        filter: &SavitzkyGolay,
        positions: Vector,
        lengths: Vec<usize>,
    ) -> Exported<Array2<f64>> {
        let positions = positions.as_array().to_vec();
        self.run(py, |mixtures, context| filter.0.apply(mixtures, &positions, &lengths, context))
    }

    fn less_moving_average(&self, py: Python, width: usize) -> Exported<Array2<f64>> {
        self.run(py, |mixtures, context| crate::less_moving_average(mixtures, width, context))
    }

    fn autocorrelations(&self, py: Python, most: usize) -> Exported<Array1<f64>> {
        self.run(py, |mixtures, context| crate::autocorrelations(mixtures, most, context))
    }

    fn standardise(&self, py: Python) -> Exported<Array2<f64>> {
        self.run(py, crate::standardise)
    }

    // Models.

    #[pyo3(signature = (order, algorithm, rows=None))]
    fn decompose(
        &self,
        py: Python,
        order: usize,
        algorithm: Algorithm,
        rows: Option<Rows>,
    ) -> Exported<crate::Decomposition> {
        let rows = rows.as_ref().map(indices);
        self.separate(py, algorithm, |mixtures, algorithm, context| {
            let chosen = rows.map_or(Ok(mixtures.clone()), |rows| mixtures.select(&rows))?;
            crate::decompose(&chosen, order, algorithm, context)
        })
    }

    /// `decompose` with the sample size, and then `transfer` if there is a `target`.
    fn fit(
        &self,
        py: Python,
        order: usize,
        algorithm: Algorithm,
        limits: &SampleSizeLimits,
        target: Option<(PyRef<Self>, PyRef<Self>)>,
        keep_maps: bool,
    ) -> Exported<(crate::Decomposition, crate::SampleSize)> {
        let (plain, weighted) = target.as_ref().map_or((self, self), |(a, b)| (a, b));
        let is_transferred = target.is_some();
        plain.with(py, |plain| {
            weighted.with(py, |weighted| {
                self.separate(py, algorithm, |mixtures, algorithm, context| {
                    algorithm.admit(order.min(mixtures.short_side()))?;
                    let whitening = Whitening::new(mixtures, order, context)?;
                    let size = whitening.sample_size(&limits.0, context)?;
                    let mut model =
                        crate::decompose_whitened(mixtures, whitening, algorithm, context)?;
                    if is_transferred {
                        model = crate::transfer(
                            model,
                            mixtures.row_weights().view(),
                            plain,
                            weighted,
                            keep_maps,
                            context,
                        )?;
                    }
                    Ok((model, size))
                })
            })
        })
    }

    fn project(
        &self,
        py: Python,
        sources: Matrix,
        nonnegative: bool,
    ) -> Exported<crate::Projection> {
        let sources = sources.as_array();
        self.run(py, |mixtures, context| crate::project(mixtures, sources, nonnegative, context))
    }

    fn unmix(&self, py: Python, unmixing: Matrix) -> Exported<Array2<f64>> {
        let unmixing = unmixing.as_array();
        self.run(py, |mixtures, context| crate::unmix(mixtures, unmixing, context))
    }

    fn largest_residuals(
        &self,
        py: Python,
        mixing: Matrix,
        sources: Matrix,
    ) -> Exported<Array1<f64>> {
        let (mixing, sources) = (mixing.as_array(), sources.as_array());
        self.run(py, |mixtures, context| {
            crate::largest_residuals(mixtures, mixing, sources, context)
        })
    }

    fn wild_cells(
        &self,
        py: Python,
        sources: Matrix,
        usual: Vector,
        strengths: Vector,
        limits: &WildLimits,
    ) -> Exported<Vec<Cell>> {
        let (sources, usual, strengths) =
            (sources.as_array(), usual.as_array(), strengths.as_array());
        self.run(py, |mixtures, context| {
            crate::wild_cells(mixtures, sources, usual, strengths, &limits.0, context)
        })
    }

    #[expect(clippy::too_many_arguments, reason = "Python gives them by name")]
    fn refine(
        &self,
        py: Python,
        mixing: Matrix,
        basis: Matrix,
        noise: f64,
        weights: PyReadonlyArray1<f64>,
        adjacent: Flags,
        known: Matrix,
        cells: Option<PyReadonlyArray2<usize>>,
        limits: &RefineLimits,
    ) -> Exported<crate::Refinement> {
        let (mixing, basis) = (mixing.as_array(), basis.as_array());
        let adjacent = flags(adjacent);
        let knowledge = crate::Knowledge {
            weights: weights.as_array(),
            adjacent: adjacent.as_deref(),
            spectra: known.as_array(),
            cells: cells.as_ref().map(|cells| cells.as_array()),
        };
        self.run(py, |mixtures, context| {
            crate::refine(mixtures, mixing, basis, noise, knowledge, &limits.0, context)
        })
    }

    // Criteria.

    fn ica_by_blocks(
        &self,
        py: Python,
        blocks: Vec<Rows>,
        limit: usize,
        algorithm: Algorithm,
    ) -> Exported<Vec<crate::Agreement>> {
        let blocks: Vec<_> = blocks.iter().map(indices).collect();
        self.separate(py, algorithm, |mixtures, algorithm, context| {
            crate::ica_by_blocks(mixtures, &blocks, limit, algorithm, context)
        })
    }

    /// Up to `limit` or the rank.
    fn residual_profile(
        &self,
        py: Python,
        limit: usize,
        adjacent: Flags,
    ) -> Exported<crate::ResidualProfile> {
        let adjacent = flags(adjacent);
        self.run(py, |mixtures, context| {
            let whitening = Whitening::shared(mixtures, limit, context)?;
            crate::residual_profile(mixtures, &whitening, adjacent.as_deref(), context)
        })
    }

    fn durbin_watson(&self, py: Python, adjacent: Flags) -> Exported<Array1<f64>> {
        let adjacent = flags(adjacent);
        self.run(py, |signals, context| {
            Ok(Array1::from(crate::durbin_watson(signals, adjacent.as_deref(), context)?))
        })
    }

    /// In `lines`, -1 marks a gap.
    fn durbin_watson_by_line(
        &self,
        py: Python,
        order: usize,
        lines: Vec<Rows>,
    ) -> Exported<Array2<f64>> {
        let places =
            |line: &Rows| line.as_array().iter().map(|&column| column.try_into().ok()).collect();
        let lines: Vec<_> = lines.iter().map(places).collect();
        self.run(py, |mixtures, context| {
            let whitening = Whitening::new(mixtures, order, context)?;
            crate::durbin_watson_by_line(mixtures, &whitening, &lines, context)
        })
    }

    fn kmo(&self, py: Python, limit: usize) -> Exported<Array1<f64>> {
        self.run(py, |mixtures, context| crate::kmo(mixtures, limit, context))
    }

    fn shapes(&self, py: Python, held_out: f64) -> Exported<crate::Shapes> {
        self.run(py, |signals, context| crate::shapes(signals, held_out, context))
    }

    fn share_within(&self, py: Python, reference: Matrix) -> Exported<Array1<f64>> {
        let reference = reference.as_array();
        self.run(py, |signals, context| crate::share_within(signals, reference, context))
    }

    // The order.

    fn screen(
        &self,
        py: Python,
        halves: [Rows; 2],
        limit: usize,
        limits: &WildLimits,
    ) -> Exported<crate::Screening> {
        let halves = halves.each_ref().map(indices);
        self.run(py, |mixtures, context| {
            crate::screen(mixtures, &halves, limit, &limits.0, context)
        })
    }

    /// Of the last `count` of `limit` components, which are the nearest to noise.
    fn weakest_sample_size(
        &self,
        py: Python,
        limit: usize,
        count: usize,
        limits: &SampleSizeLimits,
    ) -> Exported<crate::SampleSize> {
        self.run(py, |mixtures, context| {
            let whitening = Whitening::shared(mixtures, limit, context)?;
            let first = whitening.order().saturating_sub(count);
            crate::sample_size(whitening.components().slice(s![first.., ..]), &limits.0, context)
        })
    }

    fn suspect_variables(
        &self,
        py: Python,
        ssr: Vector,
        variable_noise: Vector,
        reach: usize,
        limits: &SpikeLimits,
    ) -> Exported<Vec<Array1<usize>>> {
        let (ssr, noise) = (ssr.as_array(), variable_noise.as_array());
        self.run(py, |mixtures, context| {
            let whitening = Whitening::shared(mixtures, ssr.len().saturating_sub(1), context)?;
            let found = crate::suspect_variables(
                mixtures,
                whitening.components(),
                ssr,
                noise,
                reach,
                &limits.0,
                context,
            )?;
            Ok(found.into_iter().map(Array1::from).collect::<Vec<_>>())
        })
    }

    fn variation(&self, py: Python) -> Exported<crate::Variation> {
        self.run(py, crate::variation)
    }

    fn principal_components(
        &self,
        py: Python,
        limit: usize,
        adjacent: Flags,
        lone: f64,
    ) -> Exported<crate::PrincipalComponents> {
        let adjacent = flags(adjacent);
        self.run(py, |mixtures, context| {
            let whitening = Whitening::shared(mixtures, limit, context)?;
            crate::principal_components(mixtures, &whitening, adjacent.as_deref(), lone)
        })
    }

    fn distortions(
        &self,
        py: Python,
        limit: usize,
        adjacent: Flags,
        degree: usize,
    ) -> Exported<crate::Distortions> {
        let adjacent = flags(adjacent);
        self.run(py, |mixtures, context| {
            let whitening = Whitening::shared(mixtures, limit, context)?;
            crate::distortions(&whitening, adjacent.as_deref(), degree, context)
        })
    }

    fn found_in_halves(
        &self,
        py: Python,
        splits: Vec<[Rows; 2]>,
        sources: Matrix,
        order: usize,
        algorithm: Option<Algorithm>,
    ) -> Exported<Array2<f64>> {
        let splits: Vec<_> = splits.iter().map(|halves| halves.each_ref().map(indices)).collect();
        let sources = sources.as_array();
        let job =
            |mixtures: &crate::Mixtures, algorithm: Option<&dyn Separator>, context: Context| {
                crate::found_in_halves(mixtures, &splits, sources, order, algorithm, context)
            };
        match algorithm {
            Some(algorithm) => self.separate(py, algorithm, |mixtures, own, context| {
                job(mixtures, Some(own), context)
            }),
            None => self.run(py, |mixtures, context| job(mixtures, None, context)),
        }
    }

    fn compare_splits(
        &self,
        py: Python,
        splits: Vec<[Rows; 2]>,
        suspects: Vec<Rows>,
        algorithm: Algorithm,
        limits: &ComparisonLimits,
    ) -> Exported<crate::Comparisons> {
        let splits: Vec<_> = splits.iter().map(|halves| halves.each_ref().map(indices)).collect();
        let suspects: Vec<_> = suspects.iter().map(indices).collect();
        self.separate(py, algorithm, |mixtures, algorithm, context| {
            crate::compare_splits(mixtures, &splits, &suspects, algorithm, &limits.0, context)
        })
    }
}

fn flags(flags: Flags) -> Option<Vec<bool>> {
    flags.map(|flags| flags.as_array().to_vec())
}
