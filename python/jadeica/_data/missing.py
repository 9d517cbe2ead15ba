"""Leaves variables out: those that a user does not want, and those with missing values."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from .._base.errors import InputError, NotFiniteError
from .._base.words import counted
from .dataset import Dataset

# Gaps that cost more than this share of the variables are a fault in some sample.
_MOST_LOST = 0.5


def without_missing(data: Dataset) -> Dataset:
    """Leaves out the variables that are NaN in any sample, and says so."""
    missing = np.isnan(data.values.min(axis=0))
    _refuse_infinity(data, ~missing)
    if not missing.any():
        return data
    holes = np.isnan(data.values[:, missing])
    row, column = np.unravel_index(holes.argmax(), holes.shape)
    worst = int(holes.sum(axis=1).argmax())
    # Holes that all samples share are a mask. One sample's own holes must not cost the others much.
    if np.count_nonzero(~holes.all(axis=0)) > _MOST_LOST * len(missing):
        raise NotFiniteError(
            f"{missing.sum()} of {len(missing)} variables are missing (NaN) in some samples, "
            f"{holes[worst].sum()} of them in {data.names[worst]!r} (row {worst}): "
            "leave the incomplete samples out, or fill the gaps"
        )
    first = data.grid.where(int(np.flatnonzero(missing)[column]))
    return keeping(data, ~missing).omitting(
        f"Left out {counted(int(missing.sum()), 'variable')} with missing values (NaN), "
        f"first in sample {data.names[row]} (row {row}) at {first}."
    )


def _refuse_infinity(data: Dataset, columns: NDArray[np.bool_]) -> None:
    extremes = np.stack([data.values.min(axis=0), data.values.max(axis=0)])
    infinite = columns & ~np.isfinite(extremes).all(axis=0)
    if infinite.any():
        column = int(infinite.argmax())
        row = int(np.isfinite(data.values[:, column]).argmin())
        raise NotFiniteError(
            f"sample {data.names[row]} (row {row}) is {data.values[row, column]} at "
            f"{data.grid.where(column)}: correct the value, or leave the sample out"
        )


def keeping(data: Dataset, wanted: NDArray[np.bool_]) -> Dataset:
    if wanted.all():
        return data
    if wanted.sum() < 2:
        raise InputError(
            f"fewer than two variables are left ({data.summary()}): "
            "check the ranges, masks and missing values"
        )
    return data.changed(values=data.values.compress(wanted, axis=1), grid=data.grid.keeping(wanted))
