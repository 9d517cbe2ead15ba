from collections.abc import Sequence
from typing import Any, Self, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

_Array: TypeAlias = NDArray[np.float64]
_Values: TypeAlias = NDArray[np.floating[Any]]
_Indices: TypeAlias = NDArray[np.intp]
_Flags: TypeAlias = NDArray[np.bool_]
_Cell: TypeAlias = tuple[int, int, float]

__all__ = [
    "MAX_JADE_ORDER",
    "VERSION",
    "Agreement",
    "ComparisonLimits",
    "Comparisons",
    "Decomposition",
    "Dependence",
    "Distortions",
    "Fluorophores",
    "Mixtures",
    "PrincipalComponents",
    "Projection",
    "RefineLimits",
    "Refinement",
    "ResidualProfile",
    "SampleSize",
    "SampleSizeLimits",
    "SavitzkyGolay",
    "Screening",
    "Shapes",
    "SpikeLimits",
    "Variation",
    "Whitened",
    "WildLimits",
    "admit_shape",
    "best_pairing",
    "dependence",
    "fluorophores",
    "format_table",
    "levelling_weights",
    "noise_weights",
    "parse_table",
    "sample_size",
    "stability",
    "subtract",
]

VERSION: str
MAX_JADE_ORDER: int

@final
class Mixtures:
    def __new__(
        cls,
        array: _Values,
        threads: int,
        replaced: Sequence[_Cell] = ...,
        variable_weights: _Array | None = None,
        row_weights: _Array | None = None,
        single_precision: bool = False,
    ) -> Self: ...
    @property
    def threads(self) -> int: ...
    def fingerprints(self) -> _Array: ...
    def keep_folds(self, folds: Sequence[_Indices]) -> None: ...
    def type_weights(self, types: _Indices) -> _Array: ...
    def row_spreads(self) -> _Array | None: ...
    def rank(self, limit: int) -> int: ...
    def whiten(self, limit: int) -> Whitened: ...
    def components(self, limit: int) -> _Array: ...
    def correlate(self, taps: _Array) -> _Array: ...
    def savitzky_golay(
        self, filter: SavitzkyGolay, positions: _Array, lengths: Sequence[int]
    ) -> _Array: ...
    def less_moving_average(self, width: int) -> _Array: ...
    def autocorrelations(self, most: int) -> _Array: ...
    def standardise(self) -> _Array: ...
    def decompose(
        self, order: int, algorithm: object, rows: _Indices | None = None
    ) -> Decomposition: ...
    def fit(
        self,
        order: int,
        algorithm: object,
        limits: SampleSizeLimits,
        target: tuple[Mixtures, Mixtures] | None,
        keep_maps: bool,
    ) -> tuple[Decomposition, SampleSize]: ...
    def project(self, sources: _Array, nonnegative: bool) -> Projection: ...
    def unmix(self, unmixing: _Array) -> _Array: ...
    def largest_residuals(self, mixing: _Array, sources: _Array) -> _Array: ...
    def wild_cells(
        self, sources: _Array, usual: _Array, strengths: _Array, limits: WildLimits
    ) -> list[_Cell]: ...
    def refine(
        self,
        mixing: _Array,
        basis: _Array,
        noise: float,
        weights: _Array,
        adjacent: NDArray[np.bool_] | None,
        known: _Array,
        cells: NDArray[np.uintp] | None,
        limits: RefineLimits,
    ) -> Refinement: ...
    def ica_by_blocks(
        self, blocks: Sequence[_Indices], limit: int, algorithm: object
    ) -> list[Agreement]: ...
    def residual_profile(self, limit: int, adjacent: _Flags | None) -> ResidualProfile: ...
    def durbin_watson(self, adjacent: _Flags | None) -> _Array: ...
    def durbin_watson_by_line(self, order: int, lines: Sequence[_Indices]) -> _Array: ...
    def kmo(self, limit: int) -> _Array: ...
    def shapes(self, held_out: float) -> Shapes: ...
    def share_within(self, reference: _Array) -> _Array: ...
    def screen(self, halves: Sequence[_Indices], limit: int, limits: WildLimits) -> Screening: ...
    def weakest_sample_size(
        self, limit: int, count: int, limits: SampleSizeLimits
    ) -> SampleSize: ...
    def suspect_variables(
        self, ssr: _Array, variable_noise: _Array, reach: int, limits: SpikeLimits
    ) -> list[_Indices]: ...
    def variation(self) -> Variation: ...
    def principal_components(
        self, limit: int, adjacent: _Flags | None, lone: float
    ) -> PrincipalComponents: ...
    def distortions(self, limit: int, adjacent: _Flags | None, degree: int) -> Distortions: ...
    def found_in_halves(
        self,
        splits: Sequence[Sequence[_Indices]],
        sources: _Array,
        order: int,
        algorithm: object | None,
    ) -> _Array: ...
    def compare_splits(
        self,
        splits: Sequence[Sequence[_Indices]],
        suspects: Sequence[_Indices],
        algorithm: object,
        limits: ComparisonLimits,
    ) -> Comparisons: ...

def admit_shape(rows: int, columns: int) -> None: ...
def best_pairing(similarity: _Array) -> list[int]: ...
def fluorophores(sources: _Array, cells: NDArray[np.uintp]) -> Fluorophores: ...
def dependence(mixing: _Array) -> Dependence: ...
def levelling_weights(noise: _Array, spread: _Array, loud: float) -> tuple[_Array, float]: ...
def noise_weights(noise: _Array, factor: float) -> _Array | None: ...
def sample_size(signals: _Array, limits: SampleSizeLimits, threads: int) -> SampleSize: ...
def stability(sources: _Array, algorithm: object, threads: int) -> _Array: ...
def subtract(
    array: _Values, mixing: _Array, sources: _Array, offsets: _Array, threads: int
) -> _Array: ...
def parse_table(
    content: NDArray[np.uint8], separator: int, decimal: int, threads: int
) -> tuple[_Array, list[tuple[int, int, str]], list[tuple[int, int]]]: ...
def format_table(
    header: Sequence[str], labels: Sequence[Sequence[str]], numbers: _Array
) -> bytes: ...

# Results and thresholds, as in src/python/classes.rs.

@final
class Agreement:
    @property
    def correlations(self) -> _Array: ...
    @property
    def matched(self) -> _Array: ...
    @property
    def converged(self) -> bool: ...

@final
class Comparisons:
    @property
    def agreement(self) -> _Array: ...
    @property
    def shared(self) -> _Indices: ...
    @property
    def spiky(self) -> _Flags: ...
    @property
    def rank(self) -> int: ...

@final
class Decomposition:
    @property
    def sources(self) -> _Array: ...
    @property
    def mixing(self) -> _Array: ...
    @property
    def unmixing(self) -> _Array: ...
    @property
    def offsets(self) -> _Array: ...
    @property
    def explained(self) -> _Array: ...
    @property
    def noise(self) -> float: ...
    @property
    def converged(self) -> bool: ...
    @property
    def iterations(self) -> int: ...

@final
class Dependence:
    @property
    def components(self) -> _Indices: ...
    @property
    def predicted(self) -> _Array: ...

@final
class Distortions:
    @property
    def shift(self) -> _Array: ...
    @property
    def bend(self) -> _Array: ...
    @property
    def background(self) -> _Array: ...
    @property
    def own_bands(self) -> _Array: ...

@final
class Fluorophores:
    @property
    def emission(self) -> _Array: ...
    @property
    def excitation(self) -> _Array: ...
    @property
    def obeys(self) -> _Array: ...

@final
class PrincipalComponents:
    @property
    def size(self) -> _Array: ...
    @property
    def total(self) -> float: ...
    @property
    def roughness(self) -> _Array: ...
    @property
    def main_row(self) -> _Indices: ...
    @property
    def main_share(self) -> _Array: ...
    @property
    def lone_rows(self) -> _Indices: ...
    @property
    def lone_variables(self) -> _Indices: ...

@final
class Projection:
    @property
    def proportions(self) -> _Array: ...
    @property
    def offsets(self) -> _Array: ...
    @property
    def misfit(self) -> _Array: ...

@final
class Refinement:
    @property
    def model(self) -> Decomposition: ...
    @property
    def is_tightest(self) -> bool: ...
    @property
    def spectra_held(self) -> bool: ...
    @property
    def amounts_held(self) -> bool: ...
    @property
    def added(self) -> _Array: ...
    @property
    def subtracted(self) -> _Array: ...
    @property
    def noise_shares(self) -> _Array: ...
    @property
    def negative_share(self) -> float: ...

@final
class ResidualProfile:
    @property
    def durbin_watson(self) -> _Array: ...
    @property
    def ssr(self) -> _Array: ...

@final
class SampleSize:
    @property
    def effective(self) -> float: ...
    @property
    def kurtosis_error(self) -> float: ...
    @property
    def chance_kurtosis(self) -> float: ...
    @property
    def supported_order(self) -> int: ...

@final
class Screening:
    @property
    def wild(self) -> list[_Cell]: ...
    @property
    def variable_noise(self) -> _Array: ...
    @property
    def unpredicted(self) -> _Array: ...
    @property
    def row_noise(self) -> _Array: ...
    @property
    def shared_variance(self) -> _Array: ...

@final
class Shapes:
    @property
    def position(self) -> _Indices: ...
    @property
    def height(self) -> _Array: ...
    @property
    def width(self) -> _Indices: ...
    @property
    def kurtosis(self) -> _Array: ...
    @property
    def kurtosis_elsewhere(self) -> _Array: ...

@final
class Variation:
    @property
    def spread(self) -> _Array: ...
    @property
    def roughness(self) -> _Array: ...

@final
class Whitened:
    @property
    def components(self) -> _Array: ...
    @property
    def whitener(self) -> _Array: ...
    @property
    def explained(self) -> _Array: ...

@final
class ComparisonLimits:
    def __new__(cls, *, worth_separating: float, shared: float, survives: float) -> Self: ...

@final
class RefineLimits:
    def __new__(
        cls,
        *,
        tolerance: float,
        stall: float,
        band_stages: Sequence[float],
        volume_stages: Sequence[float],
        source_tolerance: float,
        widest_margin: float,
        bands_in_volume: float,
        smear_per_conflict: float,
        smear_per_sample: float,
        most_smear: float,
        chance_sharpness: float,
        band_doubt: float,
        nearly_a_product: float,
        worse_by_factor: float,
        worse_by_share: float,
    ) -> Self: ...

@final
class SampleSizeLimits:
    def __new__(
        cls,
        *,
        uncorrelated: float,
        typical_kurtosis: float,
        search_gain: float,
        spike_leverage: float,
        over_noise_edge: float,
    ) -> Self: ...

@final
class SavitzkyGolay:
    def __new__(cls, *, window: int, degree: int, derivative: int, evenness: float) -> Self: ...

@final
class SpikeLimits:
    def __new__(
        cls,
        *,
        loud: float,
        matters: float,
        loudest: float,
        leverage: float,
        two_sided: float,
        present: float,
        fewest_rows: int,
    ) -> Self: ...

@final
class WildLimits:
    def __new__(
        cls,
        *,
        over_variable: float,
        over_row: float,
        shoulder: float,
        most_per_row: int,
        least_freedom: float,
    ) -> Self: ...
