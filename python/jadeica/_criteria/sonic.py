"""SONIC, reconstructed from the 2012 paper's summary of it. It is not the authors' procedure."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._algorithms import AlgorithmLike, as_algorithm
from .._arguments import seed_number, whole_number
from .._checked import checked, handle
from .._dataset import Dataset
from .._result import Array, Columns, Criterion, record

# A component counts when its gap exceeds this many deviations of the Gaussian references.
_DEVIATIONS = 3.0


@record
class Sonic(Criterion):
    """The components' negentropies, against those that ICA finds in Gaussian noise."""

    values: Array
    """Descending."""
    references: Array
    """references x components, each row descending."""
    gap: Array
    """The logarithm of `values`, less the mean logarithm of `references`."""

    def table(self) -> Columns:
        return {
            "component": np.arange(1, len(self.values) + 1),
            "negentropy": self.values,
            "Gaussian mean": self.references.mean(axis=0),
            "gap": self.gap,
        }


def sonic(
    X: Any,
    max_components: int,
    n_references: int = 10,
    *,
    algorithm: AlgorithmLike = "jade",
    seed: int = 0,
    threads: int | None = None,
) -> Sonic:
    """Counts the components that are less Gaussian than those of Gaussian data of the same size.

    Negentropy is approximated as kurtosis² / 48. The references are white, so smooth or uneven
    noise counts as structure.
    """
    order = whole_number("max_components", max_components)
    count = whole_number("n_references", n_references, 3, 1000)
    data, values = checked(X, threads)
    algorithm, random = as_algorithm(algorithm, seed), np.random.default_rng(seed_number(seed))

    def negentropies(mixtures: Any) -> Array:
        sources = Dataset(mixtures.decompose(order, algorithm)["sources"])
        return np.sort(handle(sources, threads).shapes()[:, 3] ** 2 / 48 + 1e-300)[::-1]

    own = negentropies(values)
    # Whitened Gaussian data have the same law whatever the number of rows that they came from.
    noise = (random.standard_normal((order, data.shape[1]), np.float32) for _ in range(count))
    references = np.array([negentropies(handle(Dataset(rows), threads)) for rows in noise])
    logs = np.log(references)
    # Real sources take the first places, so any other competes with the largest Gaussian value.
    bar = logs[:, 0].mean() + _DEVIATIONS * logs[:, 0].std(ddof=1) * np.sqrt(1 + 1 / count)
    above = int((np.log(own) > bar).sum())
    return Sonic(
        n_components=above if above < order else None,
        reading=f"{above} of {order} components are less Gaussian than any found in noise.",
        values=own,
        references=references,
        gap=np.log(own) - logs.mean(axis=0),
    )
