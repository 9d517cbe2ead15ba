"""Leaves variables out: those that a user does not want, and those with missing values."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base.arrays import Array
from .._base.errors import InputError, NotFiniteError
from .._base.words import counted, listed
from .dataset import Dataset

# Gaps that cost more than this share of the variables are a fault in some sample.
_MOST_LOST = 0.5
# A gap is filled if at most this share of the samples has it, and it is this small a part of each.
_FEW_SAMPLES, _SMALL_GAP = 0.2, 0.2
# It is filled from at least and at most this many complete samples, by at most so many shapes.
_FEWEST_COMPLETE, _MOST_DONORS, _MOST_SHAPES = 8, 300, 30


def without_missing(data: Dataset) -> Dataset:
    """Leaves out empty pixels, fills sparse gaps, and leaves out the variables that still lack a
    value. A note says each."""
    data = without_empty_pixels(data)
    data = with_gaps_filled(data)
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


def without_empty_pixels(data: Dataset) -> Dataset:
    if data.image_shape is None:
        return data
    holes = np.isnan(data.values)
    holes = holes[:, ~holes.all(axis=0)]
    is_empty = 2 * holes.sum(axis=1) > holes.shape[1]
    if not is_empty.any() or is_empty.all():
        return data
    note = f"Left out {counted(int(is_empty.sum()), 'pixel')} with no data."
    return data.keeping_rows(~is_empty).omitting(note)


def with_gaps_filled(data: Dataset) -> Dataset:
    """Where few samples lack a little, from the principal components of the complete ones."""
    holes = np.isnan(data.values)
    used = holes.mean(axis=0) <= _FEW_SAMPLES
    holes &= used
    incomplete = holes.any(axis=1)
    is_sparse = holes.sum(axis=1).max() <= _SMALL_GAP * used.sum()
    complete = np.flatnonzero(~incomplete)
    if not incomplete.any() or not is_sparse or len(complete) < _FEWEST_COMPLETE:
        return data
    donors = data.values[np.ix_(complete[:: 1 + len(complete) // _MOST_DONORS], used)].astype(float)
    if np.isinf(data.values).any() or not donors.any():
        return data
    _, sizes, shapes = np.linalg.svd(donors / np.abs(donors).max(), full_matrices=False)
    # Shapes that are no larger than the usual one are noise, and would only add theirs.
    count = np.clip(np.count_nonzero(sizes > 2 * np.median(sizes)), 1, _MOST_SHAPES)
    values = data.values.copy()
    block = np.ix_(np.flatnonzero(incomplete), used)
    values[block] = filled(values[block], shapes[:count])
    names = listed((data.names[row] for row in np.flatnonzero(incomplete)), 5)
    return data.changed(values=values).noting(
        f"Filled {counted(int(holes.sum()), 'missing value')} in {names} from the other samples."
    )


def filled(rows: NDArray[Any], shapes: Array) -> Array:
    """Each row's gaps, from the fit of `shapes` and a constant to the rest of it.

    A row with a large gap, or an infinite value, is left as it is.
    """
    basis, rows = np.vstack([shapes, np.ones(shapes.shape[1])]).T, np.array(rows, float)
    for row in rows:
        gaps = np.isnan(row)
        if 0 < gaps.mean() <= _SMALL_GAP and not np.isinf(row).any():
            row[gaps] = basis[gaps] @ np.linalg.lstsq(basis[~gaps], row[~gaps])[0]
    return rows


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
