"""Files of named arrays: NumPy's and MATLAB's."""

from __future__ import annotations

import re
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from .._base.errors import InputError, import_extra
from .._base.words import listed
from .._data.dataset import Dataset
from .._data.headings import is_monotonic
from .options import Options, option
from .tables import dominant

_AXIS_NAME = re.compile(r"ax|wave|^w[ln]|shift|lambda|^nm|^em|^ex|ppm|freq|^x$|time", re.IGNORECASE)
_NAME_KEYS = ("sample_names", "names", "samples", "labels")
# Larger files are mapped, so that the core streams them from disk.
_MAPPED_BYTES = 1 << 26


def read_numpy(path: Path, options: Options) -> Dataset:
    if path.suffix.lower() == ".npy":
        mapped = path.stat().st_size > _MAPPED_BYTES
        array = np.load(path, mmap_mode="r" if mapped else None, allow_pickle=False)
        return Dataset(_oriented(np.atleast_2d(array), options))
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


def _oriented(array: Any, options: Options) -> Any:
    return (
        np.moveaxis(array, -1, 0)
        if options.orientation == "columns"
        else array[None]
        if options.orientation == "eem"
        else array
    )


def _from_arrays(arrays: dict[str, Any], options: Options) -> Dataset:
    """The main array, with whatever else in the file fits it as axes, names and metadata."""
    name = _data_name(arrays, options)
    values = _oriented(np.atleast_2d(arrays.pop(name)), options)
    arrays = {key: array.squeeze() if array.size > 1 else array for key, array in arrays.items()}
    vectors = {key: array for key, array in arrays.items() if array.ndim == 1}
    rows = len(values)

    def axis_for(length: int, key: str) -> Any:
        fitting = [k for k, v in vectors.items() if len(v) == length and v.dtype.kind in "fiu"]
        named = [k for k in fitting if _AXIS_NAME.search(k) and is_monotonic(vectors[k])]
        chosen = key if key in fitting else named[0] if len(named) == 1 else None
        return vectors.pop(chosen) if chosen else None

    axes = [axis_for(*pair) for pair in zip(values.shape[1:], ("axis", "axis2"), strict=False)]
    if values.ndim == 2 and axes[0] is None and options.orientation is None:
        down = [k for k, v in vectors.items() if len(v) == rows and re.search("ax|wave", k, re.I)]
        if down:
            raise InputError(
                f"{down[0]!r} fits the rows of {name!r}, so its spectra may be in columns: pass "
                f"{option('orientation', 'columns')} or {option('orientation', 'rows')}"
            )
    by_row = {key: vector for key, vector in vectors.items() if len(vector) == rows}
    names = next(
        (by_row.pop(k) for k in _NAME_KEYS if k in by_row and by_row[k].dtype.kind == "U"), None
    )
    titles = arrays.get("y_names", ())
    if "y" in arrays and arrays["y"].shape == (rows, len(titles)):
        by_row.update(zip(titles, arrays["y"].T, strict=True))
    recording = "sfreq" in arrays
    return Dataset(
        values,
        axes[0],
        names,
        axis2=axes[1] if len(axes) > 1 else None,
        metadata=by_row,
        labels=["Time"] if recording else ["Emission", "Excitation"] if values.ndim == 3 else [],
        image_shape=arrays.get("image_shape"),
        kind="recording" if recording else "spectra",
        notes=[f"Read the array {name!r}, with one mixture per row."],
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
