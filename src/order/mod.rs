//! The evidence for the number of components: their sizes, and what halves of the rows agree on.

mod distortions;
mod halves;
mod principal;
mod screen;
mod spikes;
mod splits;

pub use distortions::{Distortions, distortions};
pub use principal::{PrincipalComponents, principal_components};
pub use screen::{Screening, screen};
pub use spikes::{SpikeLimits, suspect_variables};
pub use splits::{
    Comparison, ComparisonLimits, Comparisons, compare_halves, compare_splits, found_in_halves,
};
