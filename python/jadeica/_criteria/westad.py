"""Westad's uncertainty of the sources (Eq. 1 of the 2012 paper)."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._base.arguments import one_of, whole_number
from .._base.arrays import Array, Columns, by_component
from .._base.result import record
from .._data.correlation import paired
from .._data.grid import Grid
from .._data.mixtures import Mixtures, checked
from .._data.objects import DataLike
from .._data.splitting import blocks_of
from .._ica.algorithms import AlgorithmLike, as_algorithm
from .._ica.signs import with_signs
from .criterion import Criterion

# Sources have variance 1, so this uncertainty is half of the source itself.
CERTAIN = 0.5
# The 2012 paper's number of blocks, and the usual number of segments.
_BLOCKS, _SEGMENTS = 3, 10


@record
class Westad(Criterion):
    """How much each source changes when samples are left out."""

    sources: Array
    """k x p, from all samples."""
    variance: Array
    """k x p: Eq. 1, per variable."""
    values: Array
    """Per component, the root of its mean variance."""
    method: str
    grid: Grid

    def table(self) -> Columns:
        deviations = by_component(np.sqrt(self.variance), " uncertainty")
        return {**self.grid.columns(), **by_component(self.sources), **deviations}


def westad(
    X: DataLike | Mixtures,
    max_components: int,
    method: str = "blocks",
    n_blocks: int | None = None,
    split: Any = "venetian",
    *,
    groups: Any = None,
    algorithm: AlgorithmLike = "jade",
    seed: int = 0,
    threads: int | None = None,
) -> Westad:
    """The uncertainty of every source of the `max_components` model.

    Args:
        X: m x p, one mixture per row.
        max_components: k, the order to fit.
        method: "cross-validation" is the original: each segment is left out in turn, and the
            sources are turned onto the full model's by Procrustes rotation. "blocks" is the 2012
            paper's: each block is fitted alone, and its sources are only oriented and sorted.
        n_blocks: by default 3 blocks, or up to 10 segments.
        split: "venetian", "contiguous" or "random"; or your own, as in `ica_by_blocks`.
        groups: m labels, or a metadata column's name. Rows that share a label stay together.
        algorithm: as in `fit`: a name, an object with settings, or a function.
        seed: for whatever is random.
        threads: the cores to use. The default is all.

    Returns:
        `Westad`, with the k x p sources and their k x p variances.
    """
    n_components = whole_number("max_components", max_components)
    by_blocks = one_of("method", method, ("blocks", "cross-validation")) == "blocks"
    mixtures = checked(X, threads)
    data = mixtures.data
    algorithm = as_algorithm(algorithm, seed)
    blocks = blocks_of(
        data, n_blocks or (_BLOCKS if by_blocks else min(_SEGMENTS, len(data))), split, groups, seed
    )
    sources = with_signs(mixtures.core.decompose(n_components, algorithm)).sources
    # Baselines are not part of what ICA estimates, so the shapes are compared.
    centred = sources - sources.mean(axis=1, keepdims=True)
    variance = np.zeros_like(sources)
    for block in blocks:
        rows = block if by_blocks else np.delete(np.arange(len(data)), block)
        own = mixtures.core.decompose(n_components, algorithm, rows).sources
        own -= own.mean(axis=1, keepdims=True)
        if by_blocks:
            own = paired(centred, own)
        else:
            left, _, right = np.linalg.svd(centred @ own.T)
            own = left @ right @ own
        variance += (own - centred) ** 2
    variance *= (len(blocks) - 1) / len(blocks)
    uncertainty = np.sqrt(variance.mean(axis=1))
    certain = int((uncertainty < CERTAIN).sum())
    return Westad(
        n_components=certain if certain < n_components else None,
        reading=f"{certain} of {n_components} sources have an uncertainty under half their size.",
        sources=sources,
        variance=variance,
        values=uncertainty,
        method=method.lower(),
        grid=data.grid,
    )
