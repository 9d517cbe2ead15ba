"""Correlation with something known: a measured property, or a pure spectrum."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._base.arguments import whole_number
from .._base.arrays import Array, Columns, Indices, as_floats
from .._base.errors import InputError
from .._base.result import record
from .._data.correlation import correlations
from .._data.dataset import Dataset
from .._data.mixtures import Mixtures, checked
from .._data.objects import DataLike, one_sample
from .._ica.algorithms import AlgorithmLike, as_algorithm
from .._io.cells import NUMBER
from .._prepare.replay import conform
from .criterion import Criterion

# A higher order that gains less |r| than this is no better.
_AS_GOOD = 0.005
# At this |r|, a component holds half of the known quantity's variance.
_RELATED = 0.7


@record
class Correlation(Criterion):
    """How well each order's best component follows each known quantity."""

    values: Array
    """orders x targets: the largest |r|."""
    components: Indices
    """orders x targets: which component has it, counted from 0."""
    targets: tuple[str, ...]

    def table(self) -> Columns:
        targets = {
            f"|r| with {name}": r for name, r in zip(self.targets, self.values.T, strict=True)
        }
        return {"order": np.arange(1, len(self.values) + 1), **targets}


def correlation_with(
    X: DataLike | Mixtures,
    max_components: int,
    y: Any = None,
    spectrum: Any = None,
    *,
    algorithm: AlgorithmLike = "jade",
    seed: int = 0,
    threads: int | None = None,
) -> Correlation:
    """Correlates the proportions with `y`, or the sources with `spectrum`, at every order.

    Args:
        X: m x p, one mixture per row.
        max_components: the highest order to try.
        y: m values, m x properties, or names of metadata columns. A sample with NaN is left out
            of that property's correlation.
        spectrum: p values, or known spectra x p.
        algorithm: as in `fit`: a name, an object with settings, or a function.
        seed: for whatever is random.
        threads: the cores to use. The default is all.

    Returns:
        `Correlation`, with orders x targets values. Its reading is the lowest order that comes
        within 0.005 of the best.
    """
    limit = whole_number("max_components", max_components)
    if (y is None) == (spectrum is None):
        raise InputError("give either y, a value per sample, or spectrum, a value per variable")
    mixtures = checked(X, threads)
    data = mixtures.data
    y = [y] if isinstance(y, str) else y
    targets = properties(data, y).T if spectrum is None else _spectra(data, spectrum)
    known = np.isfinite(targets)
    if known.sum(axis=1).min() < 3:
        raise InputError("y or spectrum needs at least three values that are numbers")
    algorithm = as_algorithm(algorithm, seed)
    found: list[Array] = []
    for count in range(limit, 0, -1):
        model = mixtures.core.decompose(count, algorithm)
        own = model.mixing.T if spectrum is None else model.sources
        found.insert(
            0,
            np.abs(
                np.hstack(
                    [
                        correlations(own[:, at], target[None, at])
                        for target, at in zip(targets, known, strict=True)
                    ]
                )
            ),
        )
    best = np.array([between.max(axis=0) for between in found])
    mean = best.mean(axis=1)
    lowest = int(np.argmax(mean >= mean.max() - _AS_GOOD))
    return Correlation(
        n_components=lowest + 1 if mean.max() >= _RELATED else None,
        reading=f"The correlation reaches {mean[lowest]:.3f}.",
        values=best,
        targets=tuple(y) if are_names(y) else tuple(f"target {n + 1}" for n in range(len(targets))),
        components=np.array([between.argmax(axis=0) for between in found]),
    )


def are_names(y: Any) -> bool:
    return isinstance(y, list | tuple) and bool(y) and all(isinstance(name, str) for name in y)


def properties(data: Dataset, y: Any) -> Array:
    """samples x properties."""
    columns = [data.column(given, "y") for given in (y if are_names(y) else [y])]
    for column in columns:
        for name, cell in zip(data.names, column, strict=True) if column.dtype.kind == "U" else ():
            if isinstance(cell, str) and cell and not NUMBER.fullmatch(cell):
                raise InputError(
                    f"y must hold numbers, and is {str(cell)!r} for sample {name}: give a number, "
                    "or leave it empty"
                )
    return as_floats("y", np.column_stack(columns)).reshape(len(data), -1)


def _spectra(data: Dataset, spectrum: Any) -> Array:
    alone = one_sample(spectrum, data.grid)
    return np.array(
        conform(spectrum if alone is None else alone, data.grid, data.recipe).values, float
    )
