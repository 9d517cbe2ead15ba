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
    Fluorophores { emission: Matrix, excitation: Matrix, obeys: Vector }
    PrincipalComponents {
        size: Vector, total: f64, roughness: Vector, main_row: Array1<usize>, main_share: Vector,
        lone_rows: Array1<usize>, lone_variables: Array1<usize>,
    }
    Projection { proportions: Matrix, offsets: Vector, misfit: Vector }
    Refinement {
        model: crate::Decomposition, is_tightest: bool, spectra_held: bool, amounts_held: bool,
        added: Matrix, subtracted: Matrix, noise_shares: Vector, negative_share: f64,
    }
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
    RefineLimits {
        tolerance: f64, stall: f64,
        band_stages: Vec<f64>, volume_stages: Vec<f64>, source_tolerance: f64, widest_margin: f64,
        bands_in_volume: f64, smear_per_conflict: f64, smear_per_sample: f64, most_smear: f64,
        chance_sharpness: f64, band_doubt: f64, nearly_a_product: f64, worse_by_factor: f64,
        worse_by_share: f64,
    }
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
