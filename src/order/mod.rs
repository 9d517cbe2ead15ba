//! The evidence for the number of components: what independent halves of the rows agree on.

mod screen;
mod spikes;
mod splits;

pub use screen::{Screening, screen};
pub use spikes::{SpikeLimits, suspect_variables};
pub use splits::{Comparison, ComparisonLimits, Comparisons, compare_halves, compare_splits};
