//! From independent sources to pure ones.

mod refine;

pub use refine::{RefineLimits, Refinement, refine};
