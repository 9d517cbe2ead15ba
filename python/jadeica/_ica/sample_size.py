"""How many components a number of observations can support (Hyvärinen et al. 1999)."""

from __future__ import annotations

from typing import Self

from .. import _core
from .._base.arrays import Array
from .._base.result import record

SAMPLE_SIZE_LIMITS = _core.SampleSizeLimits(
    # Less adds nothing that matters to the sum of the squared autocorrelations.
    uncorrelated=0.05,
    # That of a Laplace source. While chance stays below it, real sources win.
    typical_kurtosis=3.0,
    # The tests hold the formula for chance kurtosis, with this factor, against ICA of noise.
    search_gain=1.8,
    # One observation then is a component all by itself.
    spike_leverage=0.97,
    # The largest eigenvalue of a finite matrix of noise strays a little past the edge.
    over_noise_edge=1.2,
)


@record
class SampleSize:
    """What the data that a model was learned on are worth, at its order."""

    effective: float
    """The number of independent observations."""
    kurtosis_error: float
    """The deviation of the sample kurtosis of Gaussian data."""
    chance_kurtosis: float
    """The excess kurtosis that ICA can reach by chance."""
    supported_order: int

    @classmethod
    def of(cls, size: _core.SampleSize) -> Self:
        return cls(
            effective=size.effective,
            kurtosis_error=size.kurtosis_error,
            chance_kurtosis=size.chance_kurtosis,
            supported_order=size.supported_order,
        )


def sample_size_of(components: Array, threads: int) -> _core.SampleSize:
    return _core.sample_size(components, SAMPLE_SIZE_LIMITS, threads)
