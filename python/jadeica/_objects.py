"""Turns arrays, and the objects of pandas, xarray and MNE, into a `Dataset`.

None of those libraries is imported here: whoever holds such an object has loaded its library.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from ._alignment import row_places
from ._dataset import Dataset, refuse_oversized
from ._errors import InputError
from ._grid import Grid
from ._headings import AXIS_WORD, heading_positions, is_monotonic
from ._result import counted, listed

_BRAIN_TYPES = {"eeg", "mag", "grad", "csd", "seeg", "ecog", "dbs", "hbo", "hbr"}


def as_dataset(X: Any) -> Dataset:
    if isinstance(X, Dataset):
        return X
    if is_mne(X):
        return from_mne(X)
    if hasattr(X, "iloc") and X.ndim == 2:
        return _from_frame(X)
    if hasattr(X, "coords") and hasattr(X, "dims"):
        return _from_xarray(X)
    return Dataset(X)


def one_sample(X: Any, grid: Grid) -> Any:
    """`X` as a matrix of one row if it is a single sample on this grid, and else None."""
    if isinstance(X, Dataset) or np.shape(X) not in ((grid.size,), grid.shape):
        return None
    return X.to_frame().T if hasattr(X, "iloc") and X.ndim == 1 else np.ma.asanyarray(X)[None]


def is_mne(X: Any) -> bool:
    return hasattr(X, "ch_names") and hasattr(X, "get_data")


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
        frame.index,
        metadata={
            frame.columns[i]: frame.iloc[:, i].to_numpy() for i in np.flatnonzero(~variables)
        },
        labels=[str(frame.columns.name or unit)],
    )
    if len(set_apart := frame.columns[numeric & ~variables]):
        data = data.noting(f"Metadata, not spectrum: {listed(set_apart, 12)}.")
    return data if has_axis else data.headed(block.columns)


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


def channel_picks(info: Any, names: Sequence[str] | None, count: int) -> list[int]:
    """Where a model's rows are among the channels of an MNE `Info`."""
    channels = info["ch_names"]
    places = row_places(channels, len(channels), names, count, "the recording")
    return list(range(count)) if places is None else places.tolist()


def from_mne(instance: Any, picks: Sequence[int] | None = None) -> Dataset:
    """The picked channels, whole, with epochs laid end to end.

    By default it gives what is fit to learn from, as MNE's own ICA does: the good brain channels,
    without the stretches annotated as bad.
    """
    if picks is not None:
        return _channels(instance, picks, omit_bad_stretches=False)
    names, types = instance.ch_names, instance.get_channel_types()
    good = [index for index, name in enumerate(names) if name not in instance.info["bads"]]
    if not good:
        raise InputError("every channel of the recording is marked as bad: unmark some")
    picks = [index for index in good if types[index] in _BRAIN_TYPES] or good
    data = _channels(instance, picks, omit_bad_stretches=hasattr(instance, "n_times"))
    alive = np.ptp(data.values, axis=1) != 0
    if alive.any() and not alive.all():
        data = data.select(alive)
    if unused := [name for name in names if name not in data.names]:
        data = data.omitting(f"Left out as bad, flat or auxiliary: {listed(unused)}.")
    return data


def _channels(instance: Any, picks: Sequence[int], omit_bad_stretches: bool) -> Dataset:
    types, times, omitted = instance.get_channel_types(), None, 0
    if omit_bad_stretches:
        values, times = instance.get_data(
            picks, reject_by_annotation="omit", return_times=True, verbose="error"
        )
        omitted = instance.n_times - len(times)
    else:
        values = instance.get_data(picks, verbose="error")
    if values.ndim == 3:
        values = np.concatenate(values, axis=1)
    data = Dataset(
        values,
        times if omitted else np.arange(values.shape[1]) / instance.info["sfreq"],
        [instance.ch_names[index] for index in picks],
        metadata={"type": [types[index] for index in picks]},
        labels=["Time (s)"],
        kind="recording",
    )
    if omitted:
        return data.omitting(f"Left out {counted(omitted, 'time point')} annotated as bad.")
    return data
