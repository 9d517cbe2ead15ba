"""ICA-by-Blocks, as published: one split, and the sorted correlations at each order."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._base.arguments import whole_number
from .._base.arrays import Array, Columns, Indices
from .._base.result import record
from .._data.mixtures import Mixtures, checked
from .._data.objects import DataLike
from .._data.splitting import blocks_of
from .._ica.algorithms import AlgorithmLike, as_algorithm
from .criterion import Criterion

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
    X: DataLike | Mixtures,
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
        X: m x p, one mixture per row.
        max_components: the highest order to try.
        n_blocks: B, the number of blocks.
        split: "venetian", "contiguous" or "random"; or your own blocks, as a label per row or
            as a list of row numbers per block.
        groups: m labels, or a metadata column's name. Rows that share a label stay together.
        algorithm: as in `fit`: a name, an object with settings, or a function.
        seed: for whatever is random.
        threads: the cores to use. The default is all.

    Returns:
        `Blocks`, with the n (B² - B) / 2 largest correlations of each order n.
    """
    limit = whole_number("max_components", max_components)
    mixtures = checked(X, threads)
    blocks = blocks_of(mixtures.data, n_blocks, split, groups, seed)
    orders = mixtures.core.ica_by_blocks(blocks, limit, as_algorithm(algorithm, seed))
    # Per order, the median over the pairs of blocks.
    weakest = np.sort([order.matched[:, -1] for order in orders])[:, len(orders[0].matched) // 2]
    bar = max(1 / (1 + (1 / _TWO_AGREE - 1) * len(blocks) / 2), _LOWEST)
    agreeing = np.flatnonzero(weakest >= bar)
    if len(agreeing):
        reading = f"It is the highest order whose blocks agree (|r| = {weakest[agreeing[-1]]:.2f})."
    else:
        reading = f"At no order does every component agree between blocks (|r| ≥ {bar:.2f})."
    return Blocks(
        n_components=int(agreeing[-1]) + 1 if len(agreeing) else 0,
        reading=reading,
        correlations={n: order.correlations for n, order in enumerate(orders, 1)},
        matched={n: order.matched for n, order in enumerate(orders, 1)},
        blocks=tuple(blocks),
        converged=all(order.converged for order in orders),
    )
