"""The model file: a NumPy .npz archive that holds JSON and plain arrays, and never a pickle."""

from __future__ import annotations

import dataclasses
import io
import json
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arguments import as_path
from ._criteria.residuals import SSR, DurbinWatson
from ._errors import InputError
from ._grid import Grid, numbering
from ._io.writing import write_atomically
from ._model import Model
from ._order.results import RecordingOrder, SpectraOrder
from ._recipe import Recipe

FORMAT, FORMAT_VERSION = "jadeica-model", 2
# Renaming one of these classes, or one of their fields, changes the format.
_TYPES = {
    cls.__name__: cls
    for cls in (Model, Grid, Recipe, SpectraOrder, RecordingOrder, DurbinWatson, SSR)
}
# Shorter arrays go into the JSON, where they cost less than a member of the archive.
_INLINE = 128
Arrays = dict[str, NDArray[Any]]


def model_bytes(model: Model) -> bytes:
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


def save(model: Model, path: Path) -> None:
    if path.is_file() and path.stat().st_size and not _is_model(path):
        raise InputError(f"{path} exists and is not a model: choose another name, or delete it")
    write_atomically(path, model_bytes(model))


def load(path: str | PathLike[str]) -> Model:
    """Reads a model that `Model.save` or `jadeica analyze` wrote."""
    path = as_path("path", path)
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
            if header["format_version"] == 1:
                fields = header["model"]["fields"]
                fields["has_names"] = tuple(fields["names"]) != numbering(len(fields["names"]))
                fields["usual_residuals"] = None
            return _consistent(_decoded(header["model"], archive))
    except (InputError, FileNotFoundError, PermissionError):
        raise
    except Exception as error:
        raise InputError(
            f"{path} is not a jadeica model, or is damaged: copy it again, or refit"
        ) from error


def _is_model(path: Path) -> bool:
    try:
        load(path)
    except InputError:
        return False
    return True


def _consistent(model: Model) -> Model:
    rows, order = model.mixing.shape
    expected = [(order, len(model.grid.indices())), (order, rows), (rows,)]
    arrays = [model.sources, model.unmixing, model.offsets]
    if [array.shape for array in arrays] != expected or len(model.names) != rows:
        raise ValueError("its arrays do not fit together")
    if not all(np.isfinite(array).all() for array in (*arrays, model.mixing)):
        raise ValueError("it holds values that are not finite")
    return model


def _encoded(value: Any, name: str, arrays: Arrays) -> Any:
    if isinstance(value, np.ndarray):
        if "." in name and value.size <= _INLINE:
            return {
                "dtype": value.dtype.name,
                "shape": value.shape,
                "values": value.ravel().tolist(),
            }
        arrays[name] = value
        return {"array": name}
    if dataclasses.is_dataclass(value):
        fields = vars(value).items()
        prefix = name and f"{name}."
        encoded = {key: _encoded(item, prefix + key, arrays) for key, item in fields}
        return {"type": type(value).__name__, "fields": encoded}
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
        case {"type": name, "fields": fields}:
            return _TYPES[name](**{key: _decoded(item, archive) for key, item in fields.items()})
        case {"items": items}:
            return dict(items)
        case list():
            return tuple(_decoded(item, archive) for item in value)
    return value
