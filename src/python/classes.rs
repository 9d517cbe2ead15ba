//! The typed results and thresholds that cross the boundary. `_core.pyi` lists the same.

use ndarray::{Array1, Array2};
use pyo3::prelude::*;

use super::export::{Export, limits, results};
use crate::Cell;

type Vector = Array1<f64>;
type Matrix = Array2<f64>;

results! {
    Agreement { correlations: Vector, matched: Matrix, converged: bool }
    Comparisons { agreement: Matrix, shared: Array2<usize>, spiky: Array2<bool>, rank: usize }
    Decomposition {
        sources: Matrix, mixing: Matrix, unmixing: Matrix, offsets: Vector, explained: Vector,
        noise: f64, converged: bool, iterations: usize,
    }
    Dependence { components: Array1<usize>, predicted: Vector }
    Distortions { shift: Vector, bend: Vector, background: Vector, own_bands: Vector }
    PrincipalComponents {
        size: Vector, total: f64, roughness: Vector, main_row: Array1<usize>, main_share: Vector,
        lone_rows: Array1<usize>, lone_variables: Array1<usize>,
    }
    Projection { proportions: Matrix, offsets: Vector, misfit: Vector }
    Refinement { model: crate::Decomposition }
    ResidualProfile { durbin_watson: Matrix, ssr: Vector }
    SampleSize { effective: f64, kurtosis_error: f64, chance_kurtosis: f64, supported_order: usize }
    Screening {
        wild: Vec<Cell>, variable_noise: Vector, unpredicted: Vector, row_noise: Vector,
        shared_variance: Vector,
    }
    Shapes {
        position: Array1<usize>, height: Vector, width: Array1<usize>, kurtosis: Vector,
        kurtosis_elsewhere: Vector,
    }
    Variation { spread: Vector, roughness: Vector }
    Whitened { components: Matrix, whitener: Matrix, explained: Vector }
}

limits! {
    ComparisonLimits { worth_separating: f64, shared: f64, survives: f64 }
    RefineLimits { stages: Vec<f64>, source_tolerance: f64, widest_margin: f64 }
    SampleSizeLimits {
        uncorrelated: f64, typical_kurtosis: f64, search_gain: f64, spike_leverage: f64,
        over_noise_edge: f64,
    }
    SavitzkyGolay { window: usize, degree: usize, derivative: usize, evenness: f64 }
    SpikeLimits {
        loud: f64, matters: f64, loudest: f64, leverage: f64, two_sided: f64, present: f64,
        fewest_rows: usize,
    }
    WildLimits {
        over_variable: f64, over_row: f64, shoulder: f64, most_per_row: usize, least_freedom: f64,
    }
}
