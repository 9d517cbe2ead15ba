"""Files of named arrays: NumPy's and MATLAB's."""

from __future__ import annotations

import re
import warnings
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from .._base.errors import InputError, import_extra
from .._base.words import counted, listed
from .._data.dataset import Dataset
from .._data.headings import is_monotonic
from .options import Options, option
from .view import Axis, is_unlike
from .workbooks import dominant

_AXIS_NAME = re.compile(r"ax|wave|^w[ln]|shift|lambda|^nm|^em|^ex|ppm|freq|^x$|time", re.IGNORECASE)
_SPECTRAL_NAME = re.compile(r"^ax|wave|^w[ln]|shift|lambda|^nm|ppm|freq", re.IGNORECASE)
_EEM_NAME = re.compile(r"eem|^e[mx](ax|_|$)|emiss|excit|^axis2$", re.IGNORECASE)
_CUBE_NAME = re.compile(r"cube|image|img|map|hsi|hyper", re.IGNORECASE)
# An image has at least this many lines, and an axis as many points.
_FEWEST_LINES = 8
# Smoothness is judged on this many points along each axis, and differs if under this ratio.
_JUDGED, _SMOOTHER = 100, 0.6
_NAME_KEYS = ("sample_names", "names", "samples", "labels")
# Larger files are mapped, so that the core streams them from disk.
_MAPPED_BYTES = 1 << 26


def read_numpy(path: Path, options: Options) -> Dataset:
    if not zipfile.is_zipfile(path):
        mapped = path.stat().st_size > _MAPPED_BYTES
        array = np.load(path, mmap_mode="r" if mapped else None, allow_pickle=False)
        return _from_array(np.atleast_2d(array), path.stem, options)
    with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
        return _from_arrays(dict(archive), options)


def read_matlab(path: Path, options: Options) -> Dataset:
    pymatreader = import_extra("pymatreader", "formats")
    with warnings.catch_warnings():
        # It warns of every MATLAB object, DataSets included.
        warnings.simplefilter("ignore")
        variables = pymatreader.read_mat(str(path))
    arrays: dict[str, Any] = {}
    objects: dict[str, dict[str, Any]] = {}
    for name, value in variables.items():
        if isinstance(value, dict) and {"data", "axisscale", "label"} <= set(value):
            arrays[name], objects[name] = np.atleast_2d(value["data"]), value
        elif isinstance(value, dict):
            arrays.update({f"{name}.{field}": _array(item) for field, item in value.items()})
        elif not name.startswith("__"):
            arrays[name] = _array(value)
    name = _data_name(arrays, options)
    if name in objects:
        return _from_pls_toolbox(objects[name]).noting(f"Read the DataSet object {name!r}.")
    return _from_arrays(arrays, options)


def _array(value: Any) -> Any:
    is_text = isinstance(value, list) and all(isinstance(item, str) for item in value)
    return (
        np.asarray(value) if is_text or isinstance(value, np.ndarray | float | int) else np.zeros(0)
    )


def _data_name(arrays: Mapping[str, Any], options: Options) -> str:
    matrices = {
        name: a.size for name, a in arrays.items() if a.ndim >= 2 and a.dtype.kind in "fiuc"
    }
    if options.variable is None:
        return "X" if "X" in matrices else dominant(matrices, "array")
    if options.variable not in arrays:
        raise InputError(f"no array is named {options.variable!r}: there are {listed(arrays, 20)}")
    return options.variable


def _oriented(array: Any, orientation: str | None) -> Any:
    if orientation == "columns":
        return np.moveaxis(array, -1, 0)
    return array[None] if orientation == "eem" and array.ndim == 2 else array


def _from_array(array: Any, name: str, options: Options) -> Dataset:
    values = _oriented(array, options.orientation)
    if values.ndim == 3 and _is_cube(values, name, [], options):
        return Dataset(values.reshape(-1, values.shape[2]), image_shape=values.shape[:2])
    return Dataset(values)


def _is_cube(values: Any, name: str, beside: list[str], options: Options) -> bool:
    """An image is y x x x band, and EEMs are sample x emission x excitation."""
    if options.orientation is not None:
        return options.orientation == "image"
    if _EEM_NAME.search(name) or any(map(_EEM_NAME.search, beside)) or len(values) < _FEWEST_LINES:
        return False
    if _CUBE_NAME.search(name):
        return True
    # EEMs are far smoother along their emission than from sample to sample. An image is as smooth
    # down as across.
    corner = np.nan_to_num(
        np.asarray(values[:_JUDGED, :_JUDGED, :: 1 + values.shape[2] // _JUDGED], float),
        posinf=0,
        neginf=0,
    )
    corner /= np.abs(corner).max() or 1.0
    down, across = (np.mean(np.abs(np.diff(corner, axis=axis))) for axis in (0, 1))
    if across < _SMOOTHER * down:
        return False
    if down > _SMOOTHER * across and values.shape[2] > max(values.shape[:2]):
        return True
    raise InputError(
        f"this {' x '.join(map(str, values.shape))} array could be an image or a stack of EEMs: "
        f"pass {option('orientation', 'image')} or {option('orientation', 'eem')}"
    )


def _axis_for(vectors: dict[str, Any], length: int, key: str) -> Any:
    """Takes it out of `vectors`."""
    fitting = [k for k, v in vectors.items() if len(v) == length and v.dtype.kind in "fiu"]
    named = [k for k in fitting if _AXIS_NAME.search(k) and is_monotonic(vectors[k])]
    chosen = key if key in fitting else named[0] if len(named) == 1 else None
    return vectors.pop(chosen) if chosen else None


def _turned(values: Any, vectors: dict[str, Any], options: Options) -> tuple[Any, Any]:
    """A matrix with its spectra in rows, and its axis: a named vector, or its own first line."""
    spectral = {k: v for k, v in vectors.items() if _SPECTRAL_NAME.search(k)}
    fits = [any(len(v) == length for v in spectral.values()) for length in values.shape]
    if options.orientation is None and fits == [True, False]:
        values = values.T
    axis = _axis_for(vectors, values.shape[1], "axis")
    if axis is not None or min(values.shape) < 3:
        return values, axis
    for lines in (values.T, values) if options.orientation is None else (values,):
        line = np.asarray(lines[0], float)
        is_axis = (
            len(line) >= _FEWEST_LINES
            and is_monotonic(line)
            and is_unlike(line, np.asarray(lines[1:4], float))
        )
        # 1, 2, 3 number the samples.
        if is_axis and not Axis(0, line, "").merely_counts:
            return lines[1:], line
    return values, None


def _from_arrays(arrays: dict[str, Any], options: Options) -> Dataset:
    """The main array, with whatever else in the file fits it as axes, names and metadata."""
    name = _data_name(arrays, options)
    values = _oriented(np.atleast_2d(arrays.pop(name)), options.orientation)
    arrays = {key: array.squeeze() if array.size > 1 else array for key, array in arrays.items()}
    vectors = {key: array for key, array in arrays.items() if array.ndim == 1}
    image_shape, recording = arrays.get("image_shape"), "sfreq" in arrays
    if values.ndim == 3 and _is_cube(values, name, list(vectors), options):
        image_shape, values = values.shape[:2], values.reshape(-1, values.shape[2])
    if values.ndim == 2 and image_shape is None and not recording:
        values, axis = _turned(values, vectors, options)
    else:
        axis = _axis_for(vectors, values.shape[1], "axis")
    axis2 = _axis_for(vectors, values.shape[2], "axis2") if values.ndim > 2 else None
    by_row = {key: vector for key, vector in vectors.items() if len(vector) == len(values)}
    names = next(
        (by_row.pop(k) for k in _NAME_KEYS if k in by_row and by_row[k].dtype.kind == "U"), None
    )
    titles = arrays.get("y_names", ())
    if "y" in arrays and arrays["y"].shape == (len(values), len(titles)):
        by_row.update(zip(titles, arrays["y"].T, strict=True))
    return Dataset(
        values,
        axis,
        names,
        axis2=axis2,
        metadata=by_row,
        labels=["Time"] if recording else ["Emission", "Excitation"] if values.ndim == 3 else [],
        image_shape=image_shape,
        kind="recording" if recording else "spectra",
        notes=[f"Read the array {name!r}, as {counted(len(values), 'mixture')}."],
    )


def _from_pls_toolbox(fields: dict[str, Any]) -> Dataset:
    """Its cell arrays have a row per mode, holding the contents and then their names."""
    values = np.atleast_2d(fields["data"])

    def first_set(field: str, mode: int) -> tuple[Any, str]:
        content, title = fields[field][mode][:2]
        if isinstance(content, list) and content and not isinstance(content[0], str):
            content, title = content[0], title[0]
        fits = np.shape(content) == (values.shape[mode],)
        return (
            (np.asarray(content), title if isinstance(title, str) else "") if fits else (None, "")
        )

    scales = [first_set("axisscale", mode) for mode in range(values.ndim)]
    names = first_set("label", 0)[0]
    per_sample = (scales[0], first_set("class", 0))
    data = Dataset(
        values,
        scales[1][0],
        None if names is None else map(str.strip, names),
        axis2=scales[2][0] if values.ndim > 2 else None,
        metadata={title or "class": column for column, title in per_sample if column is not None},
        labels=[title for _, title in scales[1:]],
    )
    # What the author excluded stays excluded: variables as missing values, and samples outright.
    included = [np.asarray(mode[0], int).ravel() - 1 for mode in fields.get("include", ())]
    if [len(indices) for indices in included] in ([], list(values.shape)):
        return data
    wanted = np.zeros(values.shape[1:], bool)
    wanted[np.ix_(*included[1:])] = True
    data = data.changed(values=np.where(wanted.ravel(), data.values, np.nan)).select(included[0])
    return data.omitting("Left out what the DataSet marks as excluded.")
