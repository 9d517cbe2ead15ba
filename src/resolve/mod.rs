//! From independent sources to pure ones.

mod bands;
mod fluorophores;
mod reach;
mod refine;
mod search;
mod span;

pub use fluorophores::{Fluorophores, fluorophores};
pub use refine::{Knowledge, RefineLimits, Refinement, refine};
