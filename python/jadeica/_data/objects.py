"""Turns arrays, and the objects of pandas, xarray and MNE, into a `Dataset`.

None of those libraries is imported here: whoever holds such an object has loaded its library.
"""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from .._base.errors import InputError
from .._base.words import listed
from .dataset import Dataset, refuse_oversized
from .grid import Grid
from .headings import AXIS_WORD, heading_positions, is_monotonic
from .recordings import MneObject, from_mne, is_mne

DataLike: TypeAlias = ArrayLike | Dataset | MneObject
"""One mixture per row: an array, a masked array, a pandas, xarray or MNE object, or a Dataset."""


def as_dataset(X: Any) -> Dataset:
    if isinstance(X, Dataset):
        return X
    if is_mne(X):
        return from_mne(X)
    if isinstance(X, list | tuple) and X and all(hasattr(row, "to_frame") for row in X):
        # pandas lines the spectra up by their labels.
        X = type(X[0].to_frame())(list(X))
    if hasattr(X, "iloc") and X.ndim == 2:
        return _from_frame(X)
    if hasattr(X, "coords") and hasattr(X, "dims"):
        return _from_xarray(X)
    return Dataset(X)


def one_sample(X: Any, grid: Grid) -> Any:
    """`X` as data of one row, with its labels, if it is a single spectrum or an EEM on `grid`."""
    if isinstance(X, Dataset) or is_mne(X):
        return None
    if np.ndim(X) != 1 and np.shape(X) != grid.shape:
        return None
    if hasattr(X, "expand_dims"):
        return X.expand_dims("one sample")
    if not hasattr(X, "iloc"):
        return np.ma.asanyarray(X)[None]
    if X.ndim == 1:
        return X.to_frame().T
    axes = [heading_positions(labels)[0] for labels in X.axes]
    down, across = (a if np.isfinite(a).all() and a.min() > 1 else None for a in axes)
    return Dataset(X.to_numpy()[None], down, axis2=across)


def _from_frame(frame: Any) -> Dataset:
    """Columns headed by a position are variables, and the others are metadata."""
    numeric = np.array([dtype.kind in "fiub" for dtype in frame.dtypes], bool)
    if any(dtype.kind == "c" for dtype in set(frame.dtypes)) or not numeric.any():
        return Dataset(frame.to_numpy())
    if (
        numeric[0]
        and len(frame) > 3
        and AXIS_WORD.search(str(frame.columns[0]))
        and is_monotonic(frame.iloc[:, 0].to_numpy(float))
        and np.isnan(heading_positions(frame.columns[:1])[0][0])
    ):
        # An axis down the first column: the spectra stand beside it.
        return _from_frame(frame.iloc[:, numeric].set_index(frame.columns[0]).T)
    if frame.columns.dtype.kind in "fiu":
        positions, unit = frame.columns.to_numpy(float), ""
    else:
        positions, unit = heading_positions(list(frame.columns))
    on_axis = np.isfinite(positions)
    has_axis = 2 * on_axis.sum() > numeric.sum()
    variables = on_axis if has_axis else numeric
    block = frame if variables.all() else frame.iloc[:, variables]
    plain = all(isinstance(dtype, np.dtype) for dtype in set(block.dtypes))
    # 0, 1, 2 in any order are labels that pandas made up, and no axis.
    has_axis &= not np.array_equal(np.sort(positions[variables]), np.arange(variables.sum()))
    if len(set(block.dtypes)) > 1:
        refuse_oversized(block.shape)
    data = Dataset(
        block.to_numpy() if plain else block.to_numpy(na_value=np.nan),
        positions[variables] if has_axis else None,
        _row_names(frame),
        metadata={
            frame.columns[i]: frame.iloc[:, i].to_numpy() for i in np.flatnonzero(~variables)
        },
        labels=[str(frame.columns.name or unit)],
    )
    if len(set_apart := frame.columns[numeric & ~variables]):
        data = data.noting(f"Metadata, not spectrum: {listed(set_apart, 12)}.")
    return data if has_axis else data.headed(block.columns)


def _row_names(frame: Any) -> Any:
    """The index or, as in a file, a first column of distinct texts beside the default index."""
    first = frame.iloc[:, 0]
    is_default = np.array_equal(frame.index, np.arange(len(frame)))
    return first if is_default and first.dtype.kind in "OU" and first.is_unique else frame.index


def _from_xarray(array: Any) -> Dataset:
    """The first dimension counts the samples. Its other coordinates are metadata."""
    if hasattr(array, "data_vars"):
        if len(array.data_vars) != 1:
            raise InputError(
                f"choose one variable of the xarray Dataset: {listed(array.data_vars)}"
            )
        (array,) = array.data_vars.values()
    if array.ndim < 2:
        return Dataset(array.values)
    samples, *variables = array.dims
    coords = {name: coordinate.values for name, coordinate in array.coords.items()}
    numeric = {name: values for name, values in coords.items() if values.dtype.kind in "fiu"}
    axes = [*(numeric.get(name) for name in variables), None]
    data = Dataset(
        array.values,
        axes[0],
        coords.pop(samples, None),
        axis2=axes[1],
        metadata={
            name: values for name, values in coords.items() if array[name].dims == (samples,)
        },
        labels=[str(name) for name in variables],
    )
    named = len(variables) == 1 and variables[0] in coords and axes[0] is None
    return data.headed(coords[variables[0]]) if named else data
