"""SONIC, reconstructed from the 2012 paper's summary of it. It is not the authors' procedure."""

from __future__ import annotations

import numpy as np

from .. import _core
from .._base.arguments import seed_number, whole_number
from .._base.arrays import Array, Columns
from .._base.result import record
from .._data.mixtures import Mixtures, as_signals, checked
from .._data.objects import DataLike
from .._ica.algorithms import AlgorithmLike, as_algorithm
from .criterion import Criterion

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
    X: DataLike | Mixtures,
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

    Args:
        X: m x p, one mixture per row.
        max_components: the order to fit.
        n_references: the number of Gaussian data sets.
        algorithm: as in `fit`: a name, an object with settings, or a function.
        seed: for whatever is random.
        threads: the cores to use. The default is all.

    Returns:
        `Sonic`, with one negentropy per component, and n_references x components for noise.
    """
    n_components = whole_number("max_components", max_components)
    count = whole_number("n_references", n_references, 3, 1000)
    mixtures = checked(X, threads)
    data = mixtures.data
    method, random = as_algorithm(algorithm, seed), np.random.default_rng(seed_number(seed))

    def negentropies(rows: _core.Mixtures) -> Array:
        sources = as_signals(rows.decompose(n_components, method).sources, mixtures.threads)
        return np.sort(sources.shapes(held_out=0.0).kurtosis ** 2 / 48 + 1e-300)[::-1]

    own = negentropies(mixtures.core)
    # Whitened Gaussian data have the same law whatever the number of rows that they came from.
    noise = (
        random.standard_normal((n_components, data.shape[1]), np.float32) for _ in range(count)
    )
    references = np.array([negentropies(as_signals(rows, mixtures.threads)) for rows in noise])
    logs = np.log(references)
    # Real sources take the first places, so any other competes with the largest Gaussian value.
    bar = logs[:, 0].mean() + _DEVIATIONS * logs[:, 0].std(ddof=1) * np.sqrt(1 + 1 / count)
    above = int((np.log(own) > bar).sum())
    return Sonic(
        n_components=above if above < n_components else None,
        reading=f"{above} of {n_components} components are less Gaussian than any found in noise.",
        values=own,
        references=references,
        gap=np.log(own) - logs.mean(axis=0),
    )
