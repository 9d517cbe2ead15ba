//! The numbers behind the 2012 paper's criteria, and behind each component's label.

pub(crate) mod blocks;
mod kmo;
pub(crate) mod residuals;
mod shape;
mod stability;

pub use blocks::{Agreement, ica_by_blocks};
pub use kmo::kmo;
pub use residuals::{ResidualProfile, durbin_watson, durbin_watson_by_line, residual_profile};
pub use shape::{Shapes, shapes};
pub use stability::{Dependence, dependence, share_within, stability};
