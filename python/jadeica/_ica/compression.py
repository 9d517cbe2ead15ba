"""PCA compression: how far the data must be compressed, so that nothing is overlearned."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from .._base.arguments import whole_number
from .._base.arrays import Array, Columns
from .._base.errors import InputError
from .._base.result import Result, record
from .._base.words import counted
from .._data.mixtures import Mixtures, checked
from .._data.objects import DataLike
from .sample_size import sample_size_of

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


def whiten(X: DataLike, n_components: int | None = None, *, threads: int | None = None) -> Whitened:
    """Compresses by PCA, as every algorithm does first.

    Args:
        X: m x p, one mixture per row.
        n_components: k. The default is `supported_order`.
        threads: the cores to use. The default is all.

    Returns:
        `Whitened`, with the k x p components and the k x m matrix that gives them.
    """
    mixtures = checked(X, threads)
    if n_components is None:
        n_components = largest_supported(mixtures, _SURVEYED).n_components
    found = mixtures.core.whiten(whole_number("n_components", n_components))
    require_rank(len(found.components), n_components)
    return Whitened(components=found.components, whitener=found.whitener, explained=found.explained)


def effective_sample_size(X: DataLike, *, threads: int | None = None) -> float:
    """The number of independent observations that the variables, or time points, are worth.

    Args:
        X: m x p, one mixture per row.
        threads: the cores to use. The default is all.

    Returns:
        p / Σρ², where ρ is the mean autocorrelation of the whitened data.
    """
    mixtures = checked(X, threads).balanced
    return sample_size_of(mixtures.core.components(_SURVEYED), mixtures.threads).effective


def supported_order(X: DataLike, *, threads: int | None = None) -> int:
    """The largest order that the effective sample size supports.

    Up to it, what ICA can overlearn from Gaussian noise is less peaked than a typical source.
    Spectra with a low noise floor often support more: ask `select_order`.

    Args:
        X: m x p, one mixture per row.
        threads: the cores to use. The default is all.

    Returns:
        A number from 1 to the rank of the data.
    """
    return largest_supported(checked(X, threads).balanced, _SURVEYED).n_components


class Supported(NamedTuple):
    n_components: int
    effective_size: float
    """At that order."""
    rank: int
    """Up to one more than the limit."""


def largest_supported(mixtures: Mixtures, limit: int) -> Supported:
    components = mixtures.core.components(limit + 1)
    count = min(limit, len(components))
    # The leading components are the smoothest, so a lower order has fewer independent points.
    while True:
        size = sample_size_of(components[:count], mixtures.threads)
        if size.supported_order >= count:
            return Supported(count, size.effective, len(components))
        count = size.supported_order


def require_rank(rank: int, n_components: int) -> None:
    if rank < n_components:
        raise InputError(
            f"{n_components} components exceed the rank of the data, {rank}: ask for at most {rank}"
        )
