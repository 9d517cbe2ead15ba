//! Independent component analysis that finds and validates the number of sources.
//!
//! Data hold one mixture per row. Check them once with [`Mixtures::new`], then fit a model with
//! [`decompose`], or judge the number of components with [`ica_by_blocks`] and
//! [`residual_profile`]. [`screen`] and [`compare_halves`] give the evidence that the Python
//! package's `select_order` weighs. A [`Context`] says whether to use threads, and when to stop.
//!
//! ```
//! use jadeica::{Context, Jade, Mixtures, decompose};
//! use ndarray::{Array2, array};
//!
//! let sources = Array2::from_shape_fn((2, 500), |(source, t)| match source {
//!     0 => (0.05 * t as f64).sin(),
//!     _ => (t % 23) as f64 / 23.0,
//! });
//! let values = array![[1.0, 0.5], [0.3, 1.0], [0.7, 0.7]].dot(&sources);
//!
//! let mixtures = Mixtures::new(values.view(), Context::PARALLEL)?;
//! let model = decompose(&mixtures, 2, &Jade, Context::PARALLEL)?;
//! assert!(model.converged);
//! assert_eq!(model.sources.dim(), (2, 500));
//! # Ok::<(), jadeica::Error>(())
//! ```

#![warn(missing_docs)]

mod blocks;
mod context;
mod deflate;
mod descent;
mod eigen;
mod error;
mod filters;
mod iterative;
mod jade;
mod kmo;
mod linalg;
mod matching;
mod memory;
mod mixtures;
mod model;
mod overlearning;
mod products;
mod project;
#[cfg(feature = "python")]
mod python;
mod refine;
mod residuals;
mod savitzky_golay;
mod scan;
mod screen;
mod separate;
mod shape;
mod simd;
mod splits;
#[cfg(feature = "python")]
mod table;
mod whiten;
mod wild;

pub use blocks::{Agreement, ica_by_blocks};
pub use context::Context;
pub use deflate::subtract;
pub use error::{Error, Result};
pub use filters::{autocorrelations, correlate, less_moving_average, standardise};
pub use iterative::{Contrast, FastIca, Infomax, Schedule};
pub use jade::{Jade, MAX_JADE_ORDER};
pub use kmo::kmo;
pub use matching::best_pairing;
pub use mixtures::{Adjustments, Cell, MAX_SHORT_SIDE, Mixtures, Values, admit_shape};
pub use model::{Decomposition, decompose, unmix};
pub use overlearning::{EffectiveSize, Support, effective_size};
pub use project::{Projection, project};
pub use refine::{Refinement, refine};
pub use residuals::{ResidualProfile, durbin_watson, durbin_watson_by_line, residual_profile};
pub use savitzky_golay::SavitzkyGolay;
pub use screen::{Screening, screen};
pub use separate::{Separation, Separator};
pub use shape::{Shape, shapes};
pub use splits::{Comparison, compare_halves, compare_splits};
pub use whiten::Whitening;
pub use wild::{largest_residuals, wild_cells};
