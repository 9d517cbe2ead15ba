//! A checked matrix that Python holds on to, so that its scan and its Gram matrix are made once.

use std::sync::Arc;

use numpy::{IntoPyArray, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::algorithm::Algorithm;
use super::runner::run;
use super::{Matrix, Rows, Vector, indices};
use crate::mixtures::Scan;
use crate::{Adjustments, Cell, Context, Mixtures, Result, Values, Whitening};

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

type Triple = (usize, usize, f64);

#[pyclass(frozen, module = "jadeica._core")]
pub(super) struct Data {
    array: Py<PyAny>,
    scan: Arc<Scan>,
    #[pyo3(get)]
    threads: usize,
}

impl Data {
    fn with<T>(&self, py: Python, body: impl FnOnce(&Mixtures) -> PyResult<T>) -> PyResult<T> {
        let array: Array = self.array.extract(py)?;
        body(&Mixtures::scanned(array.values(), self.scan.clone()))
    }

    fn run<T: Send>(
        &self,
        py: Python,
        job: impl FnOnce(&Mixtures, Context) -> Result<T> + Send,
    ) -> PyResult<T> {
        self.with(py, |mixtures| run(py, self.threads, |context| job(mixtures, context)))
    }
}

#[pymethods]
impl Data {
    #[new]
    #[pyo3(signature = (array, threads, replaced=Vec::new(), variable_weights=None, row_weights=None, single_precision=false))]
    fn new(
        array: Bound<PyAny>,
        threads: usize,
        replaced: Vec<Triple>,
        variable_weights: Option<Vec<f64>>,
        row_weights: Option<Vec<f64>>,
        single_precision: bool,
    ) -> PyResult<Self> {
        let replaced = replaced.into_iter().map(|(row, column, value)| Cell { row, column, value });
        let adjustments = Adjustments {
            replaced: replaced.collect(),
            variable_weights,
            row_weights,
            single_precision,
        };
        let borrowed: Array = array.extract()?;
        let values = borrowed.values();
        let scan = run(array.py(), threads, |context| {
            Ok(Mixtures::adjusted(values, adjustments, context)?.scan)
        })?;
        Ok(Self { array: array.unbind(), scan, threads })
    }

    #[getter]
    fn replaced(&self) -> Vec<Triple> {
        self.scan
            .adjustments
            .replaced
            .iter()
            .map(|cell| (cell.row, cell.column, cell.value))
            .collect()
    }

    #[getter]
    fn variable_weights(&self) -> Option<Vec<f64>> {
        self.scan.adjustments.variable_weights.clone()
    }

    #[getter]
    fn row_weights(&self) -> Option<Vec<f64>> {
        self.scan.adjustments.row_weights.clone()
    }

    fn whiten<'py>(
        &self,
        py: Python<'py>,
        order: usize,
    ) -> PyResult<(Matrix<'py>, Matrix<'py>, Vector<'py>)> {
        let (whitening, scale) = self.run(py, |mixtures, context| {
            Ok((Whitening::at_most(mixtures, order, context)?, mixtures.scale()))
        })?;
        let explained = whitening.explained().into_pyarray(py);
        let whitener = (whitening.whitener * scale).into_pyarray(py);
        Ok((whitening.components.into_pyarray(py), whitener, explained))
    }

    #[pyo3(signature = (order, algorithm, rows=None))]
    fn decompose<'py>(
        &self,
        py: Python<'py>,
        order: usize,
        algorithm: Algorithm,
        rows: Option<Rows>,
    ) -> PyResult<Bound<'py, PyDict>> {
        let model = self.with(py, |mixtures| {
            let mixtures =
                rows.map_or(Ok(mixtures.clone()), |rows| mixtures.select(&indices(&rows)))?;
            algorithm.run(py, self.threads, |algorithm, context| {
                crate::decompose(&mixtures, order, algorithm, context)
            })
        })?;
        let fields = PyDict::new(py);
        fields.set_item("sources", model.sources.into_pyarray(py))?;
        fields.set_item("mixing", model.mixing.into_pyarray(py))?;
        fields.set_item("unmixing", model.unmixing.into_pyarray(py))?;
        fields.set_item("offsets", model.offsets.into_pyarray(py))?;
        fields.set_item("explained", model.explained.into_pyarray(py))?;
        fields.set_item("converged", model.converged)?;
        fields.set_item("iterations", model.iterations)?;
        fields.set_item("noise", model.noise)?;
        let size = model.support.effective_size;
        fields.set_item("effective_size", size.for_correlation)?;
        fields.set_item("chance_kurtosis", size.chance_kurtosis(order))?;
        fields.set_item("kurtosis_error", (24.0 / size.for_kurtosis).sqrt())?;
        fields.set_item("supported_order", model.support.order)?;
        Ok(fields)
    }

    fn ica_by_blocks<'py>(
        &self,
        py: Python<'py>,
        blocks: Vec<Rows>,
        order: usize,
        algorithm: Algorithm,
    ) -> PyResult<Vec<(Vector<'py>, Matrix<'py>, bool)>> {
        let blocks: Vec<_> = blocks.iter().map(indices).collect();
        let orders = self.with(py, |mixtures| {
            algorithm.run(py, self.threads, |algorithm, context| {
                crate::ica_by_blocks(mixtures, &blocks, order, algorithm, context)
            })
        })?;
        let convert = |one: crate::Agreement| {
            (one.correlations.into_pyarray(py), one.matched.into_pyarray(py), one.converged)
        };
        Ok(orders.into_iter().map(convert).collect())
    }

    /// Per split, a row per order: agreement, shared directions, and 1 if it rests on spikes.
    fn compare_halves<'py>(
        &self,
        py: Python<'py>,
        splits: Vec<[Rows; 2]>,
        suspects: Vec<Rows>,
        algorithm: Algorithm,
    ) -> PyResult<Vec<Matrix<'py>>> {
        let splits: Vec<_> = splits.iter().map(|halves| halves.each_ref().map(indices)).collect();
        let suspects: Vec<_> = suspects.iter().map(indices).collect();
        let evidence = self.with(py, |mixtures| {
            algorithm.run(py, self.threads, |algorithm, context| {
                crate::compare_splits(mixtures, &splits, &suspects, algorithm, context)
            })
        })?;
        let row = |one: crate::Comparison| [one.agreement, one.shared as f64, f64::from(one.spiky)];
        Ok(evidence.into_iter().map(|split| table(py, split.into_iter().map(row))).collect())
    }

    fn screen<'py>(
        &self,
        py: Python<'py>,
        halves: [Rows; 2],
        order: usize,
    ) -> PyResult<(Vec<Triple>, [Vector<'py>; 3], Matrix<'py>)> {
        let halves = halves.each_ref().map(indices);
        let found =
            self.run(py, |mixtures, context| crate::screen(mixtures, &halves, order, context))?;
        let wild = found.wild.iter().map(|cell| (cell.row, cell.column, cell.value)).collect();
        let noise = [found.variable_noise, found.unpredicted, found.row_noise];
        Ok((wild, noise.map(|sizes| sizes.into_pyarray(py)), found.cross.into_pyarray(py)))
    }

    /// Durbin-Watson values and SSR for orders 0, 1, ..., up to `order` or the rank; and the
    /// whitened components.
    fn residual_profile<'py>(
        &self,
        py: Python<'py>,
        order: usize,
        adjacent: Option<Vec<u8>>,
    ) -> PyResult<(Matrix<'py>, Vector<'py>, Matrix<'py>)> {
        let adjacent = flags(adjacent);
        let (profile, components) = self.run(py, |mixtures, context| {
            let whitening = Whitening::at_most(mixtures, order, context)?;
            let profile =
                crate::residual_profile(mixtures, &whitening, adjacent.as_deref(), context)?;
            Ok((profile, whitening.components))
        })?;
        Ok((
            profile.durbin_watson.into_pyarray(py),
            profile.ssr.into_pyarray(py),
            components.into_pyarray(py),
        ))
    }

    fn durbin_watson<'py>(
        &self,
        py: Python<'py>,
        adjacent: Option<Vec<u8>>,
    ) -> PyResult<Vector<'py>> {
        let adjacent = flags(adjacent);
        Ok(self
            .run(py, |signals, context| {
                crate::durbin_watson(signals, adjacent.as_deref(), context)
            })?
            .into_pyarray(py))
    }

    /// In `lines`, -1 marks a gap.
    fn durbin_watson_by_line<'py>(
        &self,
        py: Python<'py>,
        order: usize,
        lines: Vec<Rows>,
    ) -> PyResult<Matrix<'py>> {
        let places =
            |line: &Rows| line.as_array().iter().map(|&column| column.try_into().ok()).collect();
        let lines: Vec<_> = lines.iter().map(places).collect();
        let means = self.run(py, |mixtures, context| {
            crate::durbin_watson_by_line(
                mixtures,
                &Whitening::new(mixtures, order, context)?,
                &lines,
                context,
            )
        })?;
        Ok(means.into_pyarray(py))
    }

    fn project<'py>(
        &self,
        py: Python<'py>,
        sources: PyReadonlyArray2<f64>,
        nonnegative: bool,
    ) -> PyResult<(Matrix<'py>, Vector<'py>, Vector<'py>)> {
        let sources = sources.as_array();
        let fit = self
            .run(py, |mixtures, context| crate::project(mixtures, sources, nonnegative, context))?;
        Ok((
            fit.proportions.into_pyarray(py),
            fit.offsets.into_pyarray(py),
            fit.misfit.into_pyarray(py),
        ))
    }

    fn unmix<'py>(
        &self,
        py: Python<'py>,
        unmixing: PyReadonlyArray2<f64>,
    ) -> PyResult<Matrix<'py>> {
        let unmixing = unmixing.as_array();
        Ok(self
            .run(py, |mixtures, context| crate::unmix(mixtures, unmixing, context))?
            .into_pyarray(py))
    }

    /// A row per signal: position, height, width, kurtosis, and kurtosis away from the peak.
    fn shapes<'py>(&self, py: Python<'py>) -> PyResult<Matrix<'py>> {
        let shapes = self.run(py, crate::shapes)?.into_iter();
        let rows = shapes.map(|s| {
            [s.position as f64, s.height, s.width as f64, s.kurtosis, s.kurtosis_elsewhere]
        });
        Ok(table(py, rows))
    }

    fn kmo<'py>(&self, py: Python<'py>, order: usize) -> PyResult<Vector<'py>> {
        Ok(self.run(py, |mixtures, context| crate::kmo(mixtures, order, context))?.into_pyarray(py))
    }

    fn correlate<'py>(&self, py: Python<'py>, taps: Vec<f64>) -> PyResult<Matrix<'py>> {
        Ok(self
            .run(py, |mixtures, context| crate::correlate(mixtures, &taps, context))?
            .into_pyarray(py))
    }

    fn savitzky_golay<'py>(
        &self,
        py: Python<'py>,
        positions: PyReadonlyArray1<f64>,
        lengths: Vec<usize>,
        settings: (usize, usize, usize, f64),
    ) -> PyResult<Matrix<'py>> {
        let (window, degree, derivative, evenness) = settings;
        let filter = crate::SavitzkyGolay { window, degree, derivative, evenness };
        let positions = positions.as_array().to_vec();
        Ok(self
            .run(py, |mixtures, context| filter.apply(mixtures, &positions, &lengths, context))?
            .into_pyarray(py))
    }

    fn largest_residuals<'py>(
        &self,
        py: Python<'py>,
        mixing: PyReadonlyArray2<f64>,
        sources: PyReadonlyArray2<f64>,
    ) -> PyResult<Vector<'py>> {
        let (mixing, sources) = (mixing.as_array(), sources.as_array());
        Ok(self
            .run(py, |mixtures, context| {
                crate::largest_residuals(mixtures, mixing, sources, context)
            })?
            .into_pyarray(py))
    }

    fn wild_cells(
        &self,
        py: Python,
        sources: PyReadonlyArray2<f64>,
        usual: PyReadonlyArray1<f64>,
        strengths: PyReadonlyArray1<f64>,
    ) -> PyResult<Vec<Triple>> {
        let (sources, usual, strengths) =
            (sources.as_array(), usual.as_array(), strengths.as_array());
        let cells = self.run(py, |mixtures, context| {
            crate::wild_cells(mixtures, sources, usual, strengths, context)
        })?;
        Ok(cells.iter().map(|cell| (cell.row, cell.column, cell.value)).collect())
    }

    fn less_moving_average<'py>(&self, py: Python<'py>, width: usize) -> PyResult<Matrix<'py>> {
        Ok(self
            .run(py, |mixtures, context| crate::less_moving_average(mixtures, width, context))?
            .into_pyarray(py))
    }

    fn autocorrelations<'py>(&self, py: Python<'py>, most: usize) -> PyResult<Vector<'py>> {
        Ok(self
            .run(py, |mixtures, context| crate::autocorrelations(mixtures, most, context))?
            .into_pyarray(py))
    }

    fn standardise<'py>(&self, py: Python<'py>) -> PyResult<Matrix<'py>> {
        Ok(self.run(py, crate::standardise)?.into_pyarray(py))
    }

    /// The components of `whiten` alone, which for tall data saves passes over them.
    fn components<'py>(&self, py: Python<'py>, order: usize) -> PyResult<Matrix<'py>> {
        let found = self
            .run(py, |mixtures, context| Whitening::components_up_to(mixtures, order, context))?;
        if found.is_empty() {
            Err(crate::Error::Constant.into())
        } else {
            Ok(found.into_pyarray(py))
        }
    }

    fn keep_folds(&self, py: Python, folds: Vec<Rows>) -> PyResult<()> {
        let folds: Vec<_> = folds.iter().map(indices).collect();
        self.run(py, |mixtures, context| mixtures.keep_folds(&folds, context))
    }

    fn fingerprints<'py>(&self, py: Python<'py>) -> PyResult<Vector<'py>> {
        Ok(self.run(py, |mixtures, context| mixtures.fingerprints(context))?.into_pyarray(py))
    }
}

fn flags(bytes: Option<Vec<u8>>) -> Option<Vec<bool>> {
    bytes.map(|bytes| bytes.into_iter().map(|byte| byte != 0).collect())
}

fn table<const WIDTH: usize>(
    py: Python<'_>,
    rows: impl Iterator<Item = [f64; WIDTH]>,
) -> Matrix<'_> {
    ndarray::Array2::from(rows.collect::<Vec<_>>()).into_pyarray(py)
}
