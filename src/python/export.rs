//! How the crate's results become Python objects, and Python's thresholds the crate's.

use ndarray::{Array, Dimension};
use numpy::{IntoPyArray, PyArray};
use pyo3::prelude::*;

use crate::Cell;

/// A result that Python can take.
pub(super) trait Export: Send {
    type Python;

    fn export(self, py: Python) -> PyResult<Self::Python>;
}

macro_rules! as_it_is {
    ($($type:ty),*) => {$(
        impl Export for $type {
            type Python = Self;

            fn export(self, _: Python) -> PyResult<Self> {
                Ok(self)
            }
        }
    )*};
}
as_it_is!((), bool, usize, f64);

macro_rules! as_array {
    ($($type:ty),*) => {$(
        impl<D: Dimension + 'static> Export for Array<$type, D> {
            type Python = Py<PyArray<$type, D>>;

            fn export(self, py: Python) -> PyResult<Self::Python> {
                Ok(self.into_pyarray(py).unbind())
            }
        }
    )*};
}
as_array!(bool, f64);

/// NumPy's indices are signed.
impl<D: Dimension + 'static> Export for Array<usize, D> {
    type Python = Py<PyArray<isize, D>>;

    fn export(self, py: Python) -> PyResult<Self::Python> {
        Ok(self.mapv(|index| index as isize).into_pyarray(py).unbind())
    }
}

impl Export for Cell {
    type Python = (usize, usize, f64);

    fn export(self, _: Python) -> PyResult<Self::Python> {
        Ok((self.row, self.column, self.value))
    }
}

impl<T: Export> Export for Vec<T> {
    type Python = Vec<T::Python>;

    fn export(self, py: Python) -> PyResult<Self::Python> {
        self.into_iter().map(|item| item.export(py)).collect()
    }
}

impl<T: Export> Export for Option<T> {
    type Python = Option<T::Python>;

    fn export(self, py: Python) -> PyResult<Self::Python> {
        self.map(|item| item.export(py)).transpose()
    }
}

impl<A: Export, B: Export> Export for (A, B) {
    type Python = (A::Python, B::Python);

    fn export(self, py: Python) -> PyResult<Self::Python> {
        Ok((self.0.export(py)?, self.1.export(py)?))
    }
}

pub(super) type Exported<T> = PyResult<<T as Export>::Python>;

/// Declares a read-only Python class with the fields of the crate's struct of the same name.
macro_rules! results {
    ($($name:ident { $($field:ident: $type:ty),* $(,)? })*) => {$(
        #[pyclass(frozen, get_all, module = "jadeica._core")]
        pub(super) struct $name {
            $($field: <$type as Export>::Python),*
        }

        impl Export for crate::$name {
            type Python = Py<$name>;

            fn export(self, py: Python) -> PyResult<Self::Python> {
                Py::new(py, $name { $($field: <$type>::from(self.$field).export(py)?),* })
            }
        }
    )*};
}
pub(super) use results;

/// Declares a Python class that takes the fields of the crate's struct of that name, by keyword.
macro_rules! limits {
    ($($name:ident { $($field:ident: $type:ty),* $(,)? })*) => {$(
        #[pyclass(frozen, module = "jadeica._core")]
        pub(super) struct $name(pub(super) crate::$name);

        #[pymethods]
        impl $name {
            #[new]
            #[pyo3(signature = (*, $($field),*))]
            #[allow(clippy::too_many_arguments)]
            fn new($($field: $type),*) -> Self {
                Self(crate::$name { $($field),* })
            }
        }
    )*};
}
pub(super) use limits;
