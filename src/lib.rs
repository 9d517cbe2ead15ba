//! The computations behind jadeica: ICA, and measures of how many components reproduce.
//!
//! Data hold one mixture per row. Check them once with [`Mixtures::new`], then fit a model with
//! [`decompose`], or measure each order with [`ica_by_blocks`] and [`residual_profile`]. The crate
//! chooses no number and labels no component: the Python package weighs the evidence, and holds the
//! thresholds that the `...Limits` arguments carry. A [`Context`] says whether to use threads, and
//! when to stop.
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

// Each layer uses only those above it.
mod numerics;

mod data;

mod ica;

mod criteria;

mod order;

mod resolve;

#[cfg(feature = "python")]
mod python;

pub use {criteria::*, data::*, ica::*, numerics::*, order::*, resolve::*};
