//! The two algorithms of Hyvärinen, Särelä and Vigário (1999), which pass over the data at every
//! step. Their memory does not grow with the fourth power of the order, as JADE's does.

mod fastica;
mod infomax;
mod moments;
mod real;

use ndarray::{Array2, ArrayView2};

use crate::ica::Settings;
use crate::numerics::Result;
use crate::numerics::error::require;
use crate::numerics::linalg::row_of;
use crate::numerics::simd::{sum_pairs, vectorized};
pub use fastica::FastIca;
pub use infomax::Infomax;
pub use moments::Contrast;

/// Where an iteration starts, and when it stops.
#[derive(Clone, Debug)]
pub struct Schedule {
    /// Seeds the random start.
    pub seed: u64,
    /// An n x n matrix on the whitened data, to start from instead. Lower orders use its corner.
    pub start: Option<Array2<f64>>,
    /// FastICA: the largest 1 − |cos| between steps. Infomax: the largest relative gradient.
    pub tolerance: f64,
    /// The most steps (for deflation, per component).
    pub max_iterations: usize,
}

impl Default for Schedule {
    fn default() -> Self {
        Self { seed: 0, start: None, tolerance: 1e-5, max_iterations: 1000 }
    }
}

impl Schedule {
    fn from_settings(settings: &Settings) -> Result<Self> {
        Ok(Self {
            seed: settings.required("seed")?,
            start: settings.optional("start")?,
            tolerance: settings.required("tolerance")?,
            max_iterations: settings.required("max_iterations")?,
        })
    }

    fn first_matrix(&self, whitened: ArrayView2<f64>) -> Result<Array2<f64>> {
        let order = whitened.nrows();
        if let Some(start) = &self.start {
            let fits = start.is_square() && start.nrows() >= order;
            let valid = fits && start.iter().all(|value| value.is_finite());
            require(valid, "start must be a finite, square matrix with a row per component")?;
            return Ok(start.slice(ndarray::s![..order, ..order]).to_owned());
        }
        // Following each component's skew makes the start independent of the order of the rows.
        let skew = |row| vectorized!(sum_pairs(row, row, |z, _| z * z * z));
        let signs: Vec<f64> =
            (0..order).map(|i| 1f64.copysign(skew(row_of(whitened, i)))).collect();
        let mut random = fastrand::Rng::with_seed(self.seed);
        Ok(Array2::from_shape_fn((order, order), |(_, j)| signs[j] * (random.f64() - 0.5)))
    }
}
