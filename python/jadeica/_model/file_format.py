"""The model file: a NumPy .npz archive that holds JSON and plain arrays, and never a pickle."""

from __future__ import annotations

import dataclasses
import io
import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._base.errors import InputError
from .._criteria.residuals import SSR, DurbinWatson
from .._data.grid import Grid
from .._ica.sample_size import SampleSize
from .._io.writing import write_atomically
from .._order.results import RecordingOrder, SpectraOrder
from .._prepare.prepare import STEPS
from .._prepare.step import Step
from .calibration import Calibration
from .fields import ModelFields
from .format_1 import from_format_1
from .resolution import Resolution

FORMAT, FORMAT_VERSION = "jadeica-model", 2
# Shorter arrays go into the JSON, where they cost less than a member of the archive.
_INLINE = 128
Arrays = dict[str, NDArray[Any]]
Stored = ModelFields | Calibration

_ORDER = (
    "n_components status explanation n_reproducible reproducible_status reproducible_explanation "
    "candidates support notes"
)
_RECORDS: dict[str, tuple[type, str]] = {
    "model": (
        ModelFields,
        "sources mixing unmixing offsets explained noise converged iterations order nonnegative "
        "variables=grid preprocessing=recipe names has_names usual_residuals image_shape kind "
        "variable_weights groups scales method algorithm citation seed learned_on_filtered "
        "sample_size notes resolution pixels "
        "calibration training_residuals quantity",
    ),
    "resolution": (
        Resolution,
        "evidence spectra_held amounts_held closure lack_of_fit_before added subtracted "
        "noise_shares",
    ),
    "calibration": (
        Calibration,
        "targets known left_out coefficients intercepts is_one_target names variables=grid "
        "preprocessing=recipe centre shapes sizes shrinkages noises quantity",
    ),
    "variables": (Grid, "shape axes labels kept names"),
    "sample-size": (SampleSize, "effective kurtosis_error chance_kurtosis supported_order"),
    "order-of-spectra": (
        SpectraOrder,
        f"{_ORDER} agreement threshold spiky effective_variables durbin_watson ssr wild_cells "
        "replacements variable_weights row_weights n_significant sizes causes",
    ),
    "order-of-recording": (RecordingOrder, f"{_ORDER} reliability effective_size rank"),
    "durbin-watson": (DurbinWatson, "n_components reading values initial per_sample names"),
    "ssr": (SSR, "n_components reading values initial"),
}
"""The format's records and fields. Where an attribute has another name, it is field=attribute."""


def model_bytes(model: Stored) -> bytes:
    arrays: Arrays = {}
    header = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "versions": {"jadeica": _core.VERSION, "numpy": np.__version__},
        "model": _encoded(model, "", arrays),
    }
    arrays["header"] = np.frombuffer(json.dumps(header).encode(), np.uint8)
    buffer = io.BytesIO()
    np.savez(buffer, **arrays)  # type: ignore[arg-type]
    return buffer.getvalue()


def save_record(model: Stored, path: Path) -> None:
    if path.is_file() and path.stat().st_size:
        try:
            read_model(path)
        except InputError as error:
            raise InputError(
                f"{path} exists and is not a model: choose another name, or delete it"
            ) from error
    write_atomically(path, model_bytes(model))


def read_model(path: Path) -> Stored:
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
            header = json.loads(archive["header"].tobytes())
            if header["format"] != FORMAT:
                raise ValueError("its header is of another format")
            if header["format_version"] > FORMAT_VERSION:
                raise InputError(
                    f"{path} has format version {header['format_version']}, and this jadeica reads "
                    f"up to {FORMAT_VERSION}: upgrade to {header['versions']['jadeica']} or later"
                )
            tree = header["model"]
            if header["format_version"] == 1:
                tree = from_format_1(tree)
            return _consistent(_decoded(tree, archive))
    except (InputError, FileNotFoundError, PermissionError, MemoryError):
        raise
    except Exception as error:
        raise InputError(
            f"{path} is not a jadeica model, or is damaged: copy it again, or refit"
        ) from error


def _consistent(model: Stored) -> Stored:
    if isinstance(model, Calibration):
        if model.coefficients.shape != (len(model.targets), len(model.grid.indices())):
            raise ValueError("its arrays do not fit together")
        return model
    rows, count = model.mixing.shape
    expected = [(count, len(model.grid.indices())), (count, rows), (rows,)]
    arrays = [model.sources, model.unmixing, model.offsets]
    if [array.shape for array in arrays] != expected or len(model.names) != rows:
        raise ValueError("its arrays do not fit together")
    if not all(np.isfinite(array).all() for array in (*arrays, model.mixing)):
        raise ValueError("it holds values that are not finite")
    return model


def _attributes(kind: str) -> dict[str, str]:
    """Each field of a record, and the attribute that holds it."""
    if kind in STEPS:
        return {one.name: one.name for one in dataclasses.fields(STEPS[kind])}
    return {
        entry.partition("=")[0]: entry.rpartition("=")[2] for entry in _RECORDS[kind][1].split()
    }


def _kind_of(value: object) -> str:
    if isinstance(value, Step):
        return value.kind
    return next(kind for kind, (cls, _) in _RECORDS.items() if isinstance(value, cls))


def _encoded(value: Any, name: str, arrays: Arrays) -> Any:
    if isinstance(value, np.ndarray):
        if "." in name and value.size <= _INLINE and np.isfinite(value).all():
            return {
                "dtype": value.dtype.name,
                "shape": value.shape,
                "values": value.ravel().tolist(),
            }
        arrays[name] = value
        return {"array": name}
    if dataclasses.is_dataclass(value):
        kind, prefix = _kind_of(value), name and f"{name}."
        fields = {
            key: _encoded(getattr(value, attribute), prefix + key, arrays)
            for key, attribute in _attributes(kind).items()
        }
        return {"record": kind, "fields": fields}
    if isinstance(value, dict):
        return {"items": list(value.items())}
    if isinstance(value, tuple) and value and not isinstance(value[0], str):
        return [_encoded(item, f"{name}.{index}", arrays) for index, item in enumerate(value)]
    return value


def _decoded(value: Any, archive: Any) -> Any:
    match value:
        case {"array": name}:
            return archive[name]
        case {"dtype": dtype, "shape": shape, "values": values}:
            return np.array(values, dtype).reshape(shape)
        case {"record": kind, "fields": fields}:
            cls = STEPS[kind] if kind in STEPS else _RECORDS[kind][0]
            attributes = _attributes(kind)
            return cls(**{attributes[key]: _decoded(item, archive) for key, item in fields.items()})
        case {"items": items}:
            return dict(items)
        case list():
            return tuple(_decoded(item, archive) for item in value)
    return value
