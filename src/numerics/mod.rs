//! Threads, memory, errors, and mathematics that knows nothing of mixtures.

pub(crate) mod context;
pub(crate) mod descent;
pub(crate) mod eigen;
pub(crate) mod error;
pub(crate) mod linalg;
mod matching;
mod memory;
pub(crate) mod newton;
pub(crate) mod simd;
pub(crate) mod statistics;

pub use context::Context;
pub use error::{Error, Result};
pub use matching::best_pairing;
