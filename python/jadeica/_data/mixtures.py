"""Data that have been checked once. Every later step takes them in this form."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from .. import _core
from .._base.arguments import one_of
from .._base.arrays import Array
from .._base.choices import KINDS
from .._base.errors import NotFiniteError
from .._base.threads import thread_count, threads_for_a_pass
from .dataset import Dataset, Values
from .missing import without_missing
from .objects import DataLike, as_dataset

Cell = tuple[int, int, float]
"""A row, a column and a value."""


class Mixtures:
    """A finite `Dataset`, and the core's view of it, which keeps its Gram matrix and whitening.

    Args:
        threads: as the user gave them. A small job gets one.
        replaced: cells that are read as another value.
        variable_weights, row_weights: factors, applied as the values are read.
    """

    def __init__(
        self,
        data: Dataset,
        threads: int | None,
        replaced: Sequence[Cell] = (),
        variable_weights: Array | None = None,
        row_weights: Array | None = None,
    ) -> None:
        self.data, self.replaced = data, list(replaced)
        self.variable_weights, self.row_weights = variable_weights, row_weights
        self.threads = thread_count(threads, data.values.size)
        # Recordings are stored in single precision, even where they arrive in double.
        single = data.kind == "recording"
        self.core = _core.Mixtures(
            data.values, self.threads, self.replaced, variable_weights, row_weights, single
        )

    @property
    def is_weighted(self) -> bool:
        return self.variable_weights is not None or self.row_weights is not None

    def adjusted(
        self,
        replaced: Sequence[Cell] = (),
        variable_weights: Array | None = None,
        row_weights: Array | None = None,
    ) -> Mixtures:
        """The same data, with these adjustments in place of the present ones."""
        unweighted = variable_weights is None and row_weights is None and not self.is_weighted
        if unweighted and list(replaced) == self.replaced:
            return self
        return Mixtures(self.data, self.threads, replaced, variable_weights, row_weights)

    @property
    def balanced(self) -> Mixtures:
        """With a recording's channel types weighted to equal size, or volts would drown tesla."""
        return self._weighted_by_type or self

    @cached_property
    def _weighted_by_type(self) -> Mixtures | None:
        types = self.data.metadata.get("type") if self.data.kind == "recording" else None
        if types is None or len(set(types)) == 1:
            return None
        numbers = np.unique(types.astype(str), return_inverse=True)[1]
        return self.adjusted(row_weights=self.core.type_weights(numbers))


def checked(X: DataLike | Mixtures, threads: int | None, kind: str | None = None) -> Mixtures:
    """NaN is an error in a plain array, and a missing value in a `Dataset` or under a mask."""
    if isinstance(X, Mixtures):
        return X
    data = as_dataset(X)
    if kind is not None:
        data = data.changed(kind=one_of("kind", kind, KINDS))
    try:
        return Mixtures(data, threads)
    except NotFiniteError:
        if isinstance(X, np.ma.MaskedArray):
            # What lies in the open is held to the rule for plain arrays.
            Mixtures(Dataset(X.filled(0)), threads)
        elif not isinstance(X, Dataset):
            raise
    return Mixtures(without_missing(data), threads)


def for_a_pass(
    data: Dataset, threads: int | None, variable_weights: Array | None = None
) -> Mixtures:
    """For a job that only reads the values once more."""
    return Mixtures(data, threads_for_a_pass(threads, data.values.size), (), variable_weights)


def as_signals(rows: Values, threads: int | None) -> _core.Mixtures:
    """The core's view of rows that have no labels, such as a model's sources."""
    return _core.Mixtures(rows, thread_count(threads, rows.size))
