//! The caller's matrix: checked once, read in tiles, filtered and whitened.

mod filters;
pub(crate) mod mixtures;
mod products;
mod savitzky_golay;
mod scan;
#[cfg(feature = "python")]
pub(crate) mod table;
pub(crate) mod weights;
pub(crate) mod whiten;

pub use filters::{autocorrelations, correlate, less_moving_average, standardise};
pub use mixtures::{Adjustments, Cell, MAX_SHORT_SIDE, Mixtures, Values, admit_shape};
pub use savitzky_golay::SavitzkyGolay;
pub use weights::{Variation, levelling_weights, noise_weights, type_weights, variation};
pub use whiten::{Whitened, Whitening};
