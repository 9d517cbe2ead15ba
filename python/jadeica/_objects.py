"""Turns arrays, and the objects of pandas, xarray and MNE, into a `Dataset`.

None of those libraries is imported here: whoever holds such an object has loaded its library.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._dataset import Dataset
from ._errors import InputError
from ._grid import Grid
from ._result import Array, listed

# A number, perhaps with a prefix or a unit: 1100, X1100, nm_1100, 1100 nm, 1650.5 cm-1.
_HEADING = re.compile(r"([^\W\d]*[ _]?)([-+]?\d+(?:[.,]\d+)?(?:[eE][-+]?\d+)?)(\s*[^\d\s.,].*)?")
AXIS_WORD = re.compile(
    r"wave|raman|shift|lambda|λ|cm.?.?[1¹]|1/cm|\bnm\b|ppm|m/z|energy|freq|^(x|wn|wl|axis)$", re.I
)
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


def heading_positions(headings: Sequence[Any]) -> tuple[Array, str]:
    """The axis position in each heading, NaN where there is none, and the unit that they share."""
    matches = [_HEADING.fullmatch(str(heading).strip()) for heading in headings]
    forms = [match and (match[1].casefold(), (match[3] or "").casefold()) for match in matches]
    usual = next(iter(Counter(filter(None, forms)).most_common(1)), [None])[0]
    positions, unit = np.full(len(forms), np.nan), ""
    for index, (match, form) in enumerate(zip(matches, forms, strict=True)):
        if match and form == usual:
            positions[index], unit = float(match[2].replace(",", ".")), (match[3] or "").strip()
    return positions, unit


def is_monotonic(positions: NDArray[Any]) -> bool:
    steps = np.diff(positions)
    return bool(np.isfinite(positions).all() and ((steps > 0).all() or (steps < 0).all()))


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
    numbered = np.array_equal(positions[variables], np.arange(variables.sum()))
    data = Dataset(
        block.to_numpy() if plain else block.to_numpy(na_value=np.nan),
        positions[variables] if has_axis and not numbered else None,
        frame.index,
        metadata={
            frame.columns[i]: frame.iloc[:, i].to_numpy() for i in np.flatnonzero(~variables)
        },
        labels=[str(frame.columns.name or unit)],
    )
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
    return Dataset(
        array.values,
        axes[0],
        coords.pop(samples, None),
        axis2=axes[1],
        metadata={
            name: values for name, values in coords.items() if array[name].dims == (samples,)
        },
        labels=[str(name) for name in variables],
    )


def from_mne(instance: Any, channels: Sequence[str] | None = None) -> Dataset:
    """The named channels or else the good brain channels, with epochs laid end to end."""
    types = dict(zip(instance.ch_names, instance.get_channel_types(), strict=True))
    if channels is None:
        good = [name for name in types if name not in instance.info["bads"]]
        names = [name for name in good if types[name] in _BRAIN_TYPES] or good
    else:
        names = list(channels)
    if not names or set(names) - set(types):
        absent = listed(sorted(set(names) - set(types))) or "that are not marked bad"
        raise InputError(f"the recording lacks the channels {absent}")
    # To learn from, stretches annotated as bad are left out, as MNE's own ICA does.
    learning = channels is None and hasattr(instance, "n_times")
    options = {"reject_by_annotation": "omit"} if learning else {}
    picks = [instance.ch_names.index(name) for name in names]
    values = instance.get_data(picks, verbose="error", **options)
    if values.ndim == 3:
        values = np.concatenate(values, axis=1)
    data = Dataset(
        values,
        np.arange(values.shape[1]) / instance.info["sfreq"],
        names,
        metadata={"type": [types[name] for name in names]},
        labels=["Time (s)"],
        kind="recording",
    )
    if channels is not None:
        return data
    alive = np.ptp(values, axis=1) != 0
    data = data if alive.all() or not alive.any() else data.select(alive)
    unused = [name for name in types if name not in data.names]
    return data.changed(
        note=f"Left out as bad, flat or auxiliary: {listed(unused)}." * bool(unused)
    )
