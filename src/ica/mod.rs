//! The algorithms, the model that they give, and what a model does with data.

mod deflate;
mod iterative;
mod jade;
pub(crate) mod model;
pub(crate) mod project;
mod sample_size;
mod separate;
mod settings;
pub(crate) mod wild;

pub use deflate::subtract;
pub use iterative::{Contrast, FastIca, Infomax, Schedule};
pub use jade::{Jade, MAX_JADE_ORDER};
pub use model::{Decomposition, decompose, decompose_whitened, transfer, unmix};
pub use project::{Projection, project};
pub use sample_size::{SampleSize, SampleSizeLimits, sample_size};
pub use separate::{Coordinates, Separation, Separator, Subspace};
pub use settings::{Setting, Settings};
pub use wild::{WildLimits, largest_residuals, wild_cells};

use crate::numerics::{Error, Result};

/// The registry of algorithms. Each reads its own settings.
///
/// # Errors
/// If no algorithm has this name, or a setting is missing or of another type.
pub fn separator(name: &str, settings: &Settings) -> Result<Box<dyn Separator>> {
    Ok(match name {
        "jade" => Box::new(Jade),
        "fastica" => Box::new(FastIca::from_settings(settings)?),
        "infomax" => Box::new(Infomax::from_settings(settings)?),
        _ => return Err(Error::Argument(format!("no algorithm is named {name:?}"))),
    })
}
