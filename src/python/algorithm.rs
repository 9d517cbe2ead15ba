//! The `algorithm` argument: one of ours, with its settings, or the user's own function.

use ndarray::{Array2, ArrayView2, s};
use numpy::{PyReadonlyArray2, ToPyArray};
use pyo3::prelude::*;
use std::sync::OnceLock;

use super::runner::run;
use crate::{
    Context, Contrast, Error, FastIca, Infomax, Jade, Result, Schedule, Separation, Separator,
};

/// The fields of the Python classes in `jadeica._algorithms`.
#[derive(FromPyObject)]
pub(super) enum Algorithm<'py> {
    FastIca {
        contrast: String,
        deflation: bool,
        #[pyo3(attribute("schedule"))]
        steps: Steps<'py>,
    },
    Infomax {
        extended: Option<bool>,
        #[pyo3(attribute("schedule"))]
        steps: Steps<'py>,
    },
    Function {
        separate: Py<PyAny>,
    },
    Jade(#[expect(dead_code, reason = "it has no settings")] Bound<'py, PyAny>),
}

type Steps<'py> = (u64, Option<PyReadonlyArray2<'py, f64>>, f64, usize);

fn schedule((seed, start, tolerance, max_iterations): Steps) -> Schedule {
    Schedule {
        seed,
        start: start.map(|start| start.as_array().to_owned()),
        tolerance,
        max_iterations,
    }
}

impl Algorithm<'_> {
    /// Runs a job that needs the algorithm. An exception in a user's function is passed on as it is.
    pub(super) fn run<T: Send>(
        self,
        py: Python,
        threads: usize,
        job: impl FnOnce(&dyn Separator, Context) -> Result<T> + Send,
    ) -> PyResult<T> {
        let separator: Box<dyn Separator> = match self {
            Self::Jade(_) => Box::new(Jade),
            Self::Infomax { extended, steps } => {
                Box::new(Infomax { extended, schedule: schedule(steps) })
            }
            Self::FastIca { contrast, deflation, steps } => {
                let contrast = match contrast.as_str() {
                    "exp" => Contrast::Exp,
                    "cube" => Contrast::Cube,
                    _ => Contrast::LogCosh,
                };
                Box::new(FastIca { contrast, deflation, schedule: schedule(steps) })
            }
            Self::Function { separate } => {
                let function = Function { separate, raised: OnceLock::new() };
                // On the caller's thread, since the function may not be safe on others.
                let result = run(py, 1, |context| job(&function, context));
                return function.raised.into_inner().map_or(result, Err);
            }
        };
        let separator = &*separator;
        run(py, threads, |context| job(separator, context))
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
