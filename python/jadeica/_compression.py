"""PCA compression: how far the data must be compressed, so that nothing is overlearned."""

from __future__ import annotations

from typing import Any

import numpy as np

from . import _core
from ._arguments import whole_number
from ._checked import balanced, checked
from ._criteria.residuals import require_rank
from ._result import Array, Columns, Result, counted, record

# Weaker principal components than these change the mean autocorrelation little.
_SURVEYED = 128


@record
class Whitened(Result):
    """The leading principal components, each with mean 0 and variance 1."""

    components: Array
    """k x p: `whitener` times the data with each row centred."""
    whitener: Array
    """k x m."""
    explained: Array
    """k: each component's share of the variance."""

    def summary(self) -> str:
        return (
            f"Whitened: {counted(len(self.explained))}, {self.explained.sum():.2%} of the variance"
        )

    def table(self) -> Columns:
        return {"component": np.arange(1, len(self.explained) + 1), "explained": self.explained}


def whiten(X: Any, n_components: int | None = None, *, threads: int | None = None) -> Whitened:
    """Compresses by PCA, as every algorithm does first: by default to `supported_order`."""
    values = checked(X, threads)[1]
    if n_components is None:
        n_components = largest_supported(values, _SURVEYED)[0]
    components, whitener, explained = values.whiten(whole_number("n_components", n_components))
    require_rank(len(components), n_components)
    return Whitened(components=components, whitener=whitener, explained=explained)


def effective_sample_size(X: Any, *, threads: int | None = None) -> float:
    """The number of independent observations that the variables, or time points, are worth.

    It is p / Σρ², where ρ is the mean autocorrelation of the whitened data.
    """
    values = balanced(*checked(X, threads))
    return _core.effective_size(values.components(_SURVEYED), values.threads)[0]


def supported_order(X: Any, *, threads: int | None = None) -> int:
    """The largest order that the effective sample size supports, at most the rank.

    Up to it, what ICA can overlearn from Gaussian noise is less peaked than a typical source.
    Spectra with a low noise floor often support more: ask `select_order`.
    """
    return largest_supported(balanced(*checked(X, threads)), _SURVEYED)[0]


def largest_supported(values: _core.Data, limit: int) -> tuple[int, float, int]:
    """The supported order, the effective size at that order, and the rank (up to limit + 1)."""
    components = values.components(limit + 1)
    order = min(limit, len(components))
    # The leading components are the smoothest, so a lower order has fewer independent points.
    while True:
        size, supported = _core.effective_size(components[:order], values.threads)
        if supported >= order:
            return order, size, len(components)
        order = supported
