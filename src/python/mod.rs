//! The private extension module `jadeica._core`: conversions only.

mod runner;

use numpy::{IntoPyArray, PyArray1, PyArray2, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::{Error, Jade, Mixtures, Values, Whitening};
use runner::run;

pyo3::import_exception!(jadeica._errors, InputError);

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        InputError::new_err(error.to_string())
    }
}

type Vector<'py> = Bound<'py, PyArray1<f64>>;
type Matrix<'py> = Bound<'py, PyArray2<f64>>;

#[derive(FromPyObject)]
enum Data<'py> {
    F64(PyReadonlyArray2<'py, f64>),
    F32(PyReadonlyArray2<'py, f32>),
}

impl Data<'_> {
    fn values(&self) -> Values<'_> {
        match self {
            Self::F64(array) => array.as_array().into(),
            Self::F32(array) => array.as_array().into(),
        }
    }
}

#[pyfunction]
fn decompose<'py>(py: Python<'py>, data: Data, order: usize, threads: usize) -> PyResult<Bound<'py, PyDict>> {
    let values = data.values();
    let model = run(py, threads, |context| crate::decompose(&Mixtures::new(values, context)?, order, &Jade, context))?;
    let fields = PyDict::new(py);
    fields.set_item("sources", model.sources.into_pyarray(py))?;
    fields.set_item("mixing", model.mixing.into_pyarray(py))?;
    fields.set_item("converged", model.converged)?;
    fields.set_item("iterations", model.iterations)?;
    Ok(fields)
}

#[pyfunction]
fn ica_by_blocks<'py>(py: Python<'py>, data: Data, blocks: Vec<Vec<usize>>, order: usize, threads: usize) -> PyResult<Vec<(Vector<'py>, Matrix<'py>, bool)>> {
    let values = data.values();
    let orders = run(py, threads, |context| crate::ica_by_blocks(&Mixtures::new(values, context)?, &blocks, order, &Jade, context))?;
    Ok(orders.into_iter().map(|a| (a.correlations.into_pyarray(py), a.matched.into_pyarray(py), a.converged)).collect())
}

#[pyfunction]
fn residual_profile<'py>(py: Python<'py>, data: Data, order: usize, adjacent: Option<PyReadonlyArray1<bool>>, threads: usize) -> PyResult<(Matrix<'py>, Vector<'py>)> {
    let values = data.values();
    let adjacent = adjacent.map(|a| a.as_array().to_vec());
    let p = run(py, threads, |context| { let m = Mixtures::new(values, context)?; crate::residual_profile(&m, &Whitening::new(&m, order, context)?, adjacent.as_deref(), context)})?;
    Ok((p.durbin_watson.into_pyarray(py), p.ssr.into_pyarray(py)))
}

#[pymodule(gil_used = true)]
mod _core {
    #[pymodule_export]
    use super::{decompose, ica_by_blocks, residual_profile};
}
