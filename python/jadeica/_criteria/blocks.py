"""ICA-by-Blocks, as published: one split, and the sorted correlations at each order."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._algorithms import AlgorithmLike, as_algorithm
from .._arguments import whole_number
from .._checked import checked
from .._result import Array, Columns, Criterion, Indices, record
from .._splitting import blocks_of

# The |r| at which two blocks agree. More blocks are smaller, and so noisier: 1 / |r| - 1 grows
# in proportion to their number.
_TWO_AGREE, _LOWEST = 0.7, 0.45


@record
class Blocks(Criterion):
    """How well the models of separate blocks of samples agree."""

    correlations: dict[int, Array]
    """By order n, the paper's n (B² - B) / 2 largest |r| between blocks, descending."""
    matched: dict[int, Array]
    """By order n, pairs of blocks x n: the |r| of a one-to-one pairing, descending."""
    blocks: tuple[Indices, ...]
    converged: bool

    def table(self) -> Columns:
        vectors = self.correlations
        return {
            "order": np.repeat(list(vectors), [len(vector) for vector in vectors.values()]),
            "rank": np.concatenate([np.arange(1, len(vector) + 1) for vector in vectors.values()]),
            "correlation": np.concatenate(list(vectors.values())),
        }


def ica_by_blocks(
    X: Any,
    max_components: int,
    n_blocks: int = 2,
    split: Any = "venetian",
    *,
    groups: Any = None,
    algorithm: AlgorithmLike = "jade",
    seed: int = 0,
    threads: int | None = None,
) -> Blocks:
    """Fits orders 1 to `max_components` in each block of rows, and correlates their sources.

    This is the paper's method, to look at. `select_order` repeats it on random splits, and guards
    it against chance, spikes and wild cells.

    Args:
        split: "venetian", "contiguous" or "random"; or your own blocks, as a label per row or
            as a list of row numbers per block.
        groups: a label per row, or a metadata column. Rows that share a label stay together.
    """
    order = whole_number("max_components", max_components)
    data, handle = checked(X, threads)
    blocks = blocks_of(data, n_blocks, split, groups, seed)
    vectors, matched, converged = zip(
        *handle.ica_by_blocks(blocks, order, as_algorithm(algorithm, seed)), strict=True
    )
    weakest = np.sort([pairs[:, -1] for pairs in matched])[:, len(matched[0]) // 2]
    bar = max(1 / (1 + (1 / _TWO_AGREE - 1) * len(blocks) / 2), _LOWEST)
    agreeing = np.flatnonzero(weakest >= bar)
    if len(agreeing):
        reading = f"It is the highest order whose blocks agree (|r| = {weakest[agreeing[-1]]:.2f})."
    else:
        reading = f"At no order does every component agree between blocks (|r| ≥ {bar:.2f})."
    return Blocks(
        n_components=int(agreeing[-1]) + 1 if len(agreeing) else 0,
        reading=reading,
        correlations=dict(enumerate(vectors, 1)),
        matched=dict(enumerate(matched, 1)),
        blocks=tuple(blocks),
        converged=all(converged),
    )
