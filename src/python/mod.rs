//! The private extension module `jadeica._core`: conversions only.

mod algorithm;
#[cfg(target_os = "linux")]
mod allocator;
mod classes;
mod export;
mod mixtures;
mod runner;

use ndarray::Array1;
use numpy::{IntoPyArray, PyArray2, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;

use crate::Error;
use crate::data::table;
use algorithm::Algorithm;
use classes::SampleSizeLimits;
use export::{Export, Exported};
use runner::run;

pyo3::import_exception!(jadeica._base.errors, InputError);
pyo3::import_exception!(jadeica._base.errors, NotFiniteError);
pyo3::import_exception!(jadeica._base.errors, NumericalError);

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        match error {
            Error::NotFinite { row, column, .. } => {
                NotFiniteError::new_err((error.to_string(), (row, column)))
            }
            Error::Numerical(_) => NumericalError::new_err(error.to_string()),
            Error::OutOfMemory { .. } => PyMemoryError::new_err(error.to_string()),
            _ => InputError::new_err(error.to_string()),
        }
    }
}

type Matrix<'py> = Bound<'py, PyArray2<f64>>;
type Rows<'py> = PyReadonlyArray1<'py, isize>;

fn indices(rows: &Rows) -> Vec<usize> {
    rows.as_array().iter().map(|&row| row as usize).collect()
}

#[pyfunction]
fn subtract<'py>(
    py: Python<'py>,
    array: mixtures::Array,
    mixing: PyReadonlyArray2<f64>,
    sources: PyReadonlyArray2<f64>,
    offsets: PyReadonlyArray1<f64>,
    threads: usize,
) -> PyResult<Matrix<'py>> {
    let (values, offsets) = (array.values(), offsets.as_array());
    let (mixing, sources) = (mixing.as_array(), sources.as_array());
    Ok(run(py, threads, |context| crate::subtract(values, mixing, sources, offsets, context))?
        .into_pyarray(py))
}

#[pyfunction]
fn admit_shape(rows: usize, columns: usize) -> PyResult<()> {
    Ok(crate::admit_shape(rows, columns)?)
}

#[pyfunction]
fn best_pairing(similarity: PyReadonlyArray2<f64>) -> PyResult<Vec<usize>> {
    Ok(crate::best_pairing(similarity.as_array())?)
}

#[pyfunction]
fn sample_size(
    py: Python,
    signals: PyReadonlyArray2<f64>,
    limits: &SampleSizeLimits,
    threads: usize,
) -> Exported<crate::SampleSize> {
    let signals = signals.as_array();
    run(py, threads, |context| crate::sample_size(signals, &limits.0, context))?.export(py)
}

#[pyfunction]
fn stability(
    py: Python,
    sources: PyReadonlyArray2<f64>,
    algorithm: Algorithm,
    threads: usize,
) -> Exported<Array1<f64>> {
    let sources = sources.as_array();
    algorithm
        .run(py, threads, |algorithm, context| crate::stability(sources, algorithm, context))?
        .export(py)
}

#[pyfunction]
fn dependence(py: Python, mixing: PyReadonlyArray2<f64>) -> Exported<crate::Dependence> {
    crate::dependence(mixing.as_array())?.export(py)
}

#[pyfunction]
fn fluorophores(
    py: Python,
    sources: PyReadonlyArray2<f64>,
    cells: PyReadonlyArray2<usize>,
) -> Exported<crate::Fluorophores> {
    crate::fluorophores(sources.as_array(), cells.as_array())?.export(py)
}

#[pyfunction]
fn levelling_weights(
    py: Python,
    noise: PyReadonlyArray1<f64>,
    spread: PyReadonlyArray1<f64>,
    loud: f64,
) -> Exported<(Array1<f64>, f64)> {
    crate::levelling_weights(noise.as_array(), spread.as_array(), loud).export(py)
}

#[pyfunction]
fn noise_weights(
    py: Python,
    noise: PyReadonlyArray1<f64>,
    factor: f64,
) -> Exported<Option<Array1<f64>>> {
    crate::noise_weights(noise.as_array(), factor).export(py)
}

/// A byte order mark overrides `encoding`, and bytes that do not fit it become U+FFFD.
type Cells<'py> = (Matrix<'py>, Vec<(usize, usize, String)>, Vec<(usize, usize)>);

#[pyfunction]
fn parse_table<'py>(
    py: Python<'py>,
    content: PyReadonlyArray1<u8>,
    separator: u8,
    decimal: u8,
    threads: usize,
) -> PyResult<Cells<'py>> {
    let text = std::str::from_utf8(content.as_slice()?)
        .map_err(|_| InputError::new_err("give the table as UTF-8"))?;
    let table = run(py, threads, |context| table::parse(text, separator, decimal, context))?;
    Ok((table.numbers.into_pyarray(py), table.texts, table.lines))
}

#[pyfunction]
fn format_table(
    py: Python,
    header: Vec<String>,
    labels: Vec<Vec<String>>,
    numbers: PyReadonlyArray2<f64>,
) -> PyResult<Vec<u8>> {
    let numbers = numbers.as_array();
    Ok(py.detach(|| table::format(&header, &labels, numbers))?)
}

#[pymodule(gil_used = true)]
mod _core {
    #[pymodule_export]
    use super::classes::{
        Agreement, ComparisonLimits, Comparisons, Decomposition, Dependence, Distortions,
        Fluorophores, PrincipalComponents, Projection, RefineLimits, Refinement, ResidualProfile,
        SampleSize, SampleSizeLimits, SavitzkyGolay, Screening, Shapes, SpikeLimits, Variation,
        Whitened, WildLimits,
    };
    #[pymodule_export]
    use super::{
        admit_shape, best_pairing, dependence, fluorophores, format_table, levelling_weights,
        mixtures::Mixtures, noise_weights, parse_table, sample_size, stability, subtract,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const MAX_JADE_ORDER: usize = crate::MAX_JADE_ORDER;
}
