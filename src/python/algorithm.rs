//! The `algorithm` argument: one of ours, with its settings, or the user's own function.

use ndarray::{Array2, ArrayView2, s};
use numpy::{PyReadonlyArray2, ToPyArray};
use pyo3::prelude::*;
use std::sync::OnceLock;

use super::runner::run;
use crate::{
    Context, Contrast, Error, FastIca, Infomax, Jade, Result, Schedule, Separation, Separator,
};

/// One of the Python classes in `jadeica._algorithms`, told apart by its `name`.
pub(super) enum Algorithm {
    Own(Box<dyn Separator>),
    Function(Py<PyAny>),
}

impl<'py> FromPyObject<'_, 'py> for Algorithm {
    type Error = PyErr;

    fn extract(settings: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let name: String = settings.getattr("name")?.extract()?;
        Ok(Self::Own(match name.as_str() {
            "function" => return Ok(Self::Function(settings.getattr("separate")?.unbind())),
            "jade" => Box::new(Jade),
            "fastica" => Box::new(FastIca {
                contrast: contrast(&settings.getattr("contrast")?.extract::<String>()?)?,
                deflation: settings.getattr("deflation")?.extract()?,
                schedule: schedule(&settings)?,
            }),
            "infomax" => Box::new(Infomax {
                extended: settings.getattr("extended")?.extract()?,
                schedule: schedule(&settings)?,
            }),
            _ => return Err(Error::Argument(format!("no algorithm is named {name:?}")).into()),
        }))
    }
}

fn contrast(name: &str) -> Result<Contrast> {
    match name {
        "logcosh" => Ok(Contrast::LogCosh),
        "exp" => Ok(Contrast::Exp),
        "cube" => Ok(Contrast::Cube),
        _ => Err(Error::Argument(format!("no contrast is named {name:?}"))),
    }
}

fn schedule(settings: &Bound<PyAny>) -> PyResult<Schedule> {
    let start: Option<PyReadonlyArray2<f64>> = settings.getattr("start")?.extract()?;
    Ok(Schedule {
        seed: settings.getattr("seed")?.extract()?,
        start: start.map(|start| start.as_array().to_owned()),
        tolerance: settings.getattr("tolerance")?.extract()?,
        max_iterations: settings.getattr("max_iterations")?.extract()?,
    })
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
        whitened: ArrayView2<f64>,
        orders: &[usize],
        _: Context,
    ) -> Result<Vec<Separation>> {
        let call = |py: Python, order: usize| -> PyResult<Array2<f64>> {
            let answer =
                self.separate.call1(py, (whitened.slice(s![..order, ..]).to_pyarray(py),))?;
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
