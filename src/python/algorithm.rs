//! The `algorithm` argument: one of ours, with its settings, or the user's own function.

use std::sync::OnceLock;

use ndarray::{Array2, s};
use numpy::{PyReadonlyArray2, ToPyArray};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::runner::run;
use crate::{
    Context, Error, Result, Separation, Separator, Setting, Settings, Subspace, separator,
};

/// An object of `jadeica._ica.algorithms`: its class has a name, and its fields are the settings.
pub(super) enum Algorithm {
    Own(Box<dyn Separator>),
    Function(Py<PyAny>),
}

impl<'py> FromPyObject<'_, 'py> for Algorithm {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let name: String = object.getattr("name")?.extract()?;
        if name == "function" {
            return Ok(Self::Function(object.getattr("separate")?.unbind()));
        }
        let mut settings = Settings::default();
        for (field, value) in object.getattr("__dict__")?.cast::<PyDict>()? {
            if !value.is_none() {
                settings.0.insert(field.extract()?, setting(&value)?);
            }
        }
        Ok(Self::Own(separator(&name, &settings)?))
    }
}

fn setting(value: &Bound<PyAny>) -> PyResult<Setting> {
    if let Ok(matrix) = value.extract::<PyReadonlyArray2<f64>>() {
        return Ok(Setting::Matrix(matrix.as_array().to_owned()));
    }
    (value.extract().map(Setting::Flag))
        .or_else(|_| value.extract().map(Setting::Whole))
        .or_else(|_| value.extract().map(Setting::Number))
        .or_else(|_| value.extract().map(Setting::Text))
}

impl Algorithm {
    /// Runs a job that needs the algorithm. An exception in a user's function is passed on as it is.
    pub(super) fn run<T: Send>(
        self,
        py: Python,
        threads: usize,
        job: impl FnOnce(&dyn Separator, Context) -> Result<T> + Send,
    ) -> PyResult<T> {
        match self {
            Self::Own(separator) => {
                let separator = &*separator;
                run(py, threads, |context| job(separator, context))
            }
            Self::Function(separate) => {
                let function = Function { separate, raised: OnceLock::new() };
                // On the caller's thread, since the function may not be safe on others.
                let result = run(py, 1, |context| job(&function, context));
                function.raised.into_inner().map_or(result, Err)
            }
        }
    }
}

struct Function {
    separate: Py<PyAny>,
    raised: OnceLock<PyErr>,
}

impl Separator for Function {
    fn separate(
        &self,
        subspace: &Subspace,
        orders: &[usize],
        _: Context,
    ) -> Result<Vec<Separation>> {
        let call = |py: Python, order: usize| -> PyResult<Array2<f64>> {
            let answer = self
                .separate
                .call1(py, (subspace.whitened.slice(s![..order, ..]).to_pyarray(py),))?;
            Ok(answer.extract::<PyReadonlyArray2<f64>>(py)?.as_array().to_owned())
        };
        let one = |&order| match Python::attach(|py| call(py, order)) {
            Ok(demixing) => Ok(Separation { demixing, converged: true, iterations: 0 }),
            Err(error) => {
                self.raised.get_or_init(|| error);
                Err(Error::Interrupted)
            }
        };
        orders.iter().map(one).collect()
    }
}
