"""The file that `jadeica demo` analyses."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from .. import simulate
from .._base.errors import InputError
from .._data.dataset import Dataset
from .._io.read import read
from .._io.results_folder import OccupiedError
from .._io.writing import table_bytes, write_atomically


@contextmanager
def simulated_file(folder: Path) -> Iterator[Path]:
    """Writes the file, unless an earlier demo has. A refusal of the results takes it back."""
    data, path = simulate.infrared().data, folder / "simulated-spectra.csv"
    if os.path.lexists(path):
        if not _holds(path, data):
            raise OccupiedError(
                f"{path} would be lost (not written by jadeica, or changed since): "
                "move or delete it, or choose another folder. Nothing was changed"
            )
        yield path
        return
    folder.mkdir(parents=True, exist_ok=True)
    spectra = dict(zip(data.names, data.values, strict=True))
    write_atomically(path, table_bytes(data.grid.columns() | spectra))
    try:
        yield path
    except OccupiedError:
        path.unlink()
        raise


def _holds(path: Path, data: Dataset) -> bool:
    """To rounding, which differs between processors."""
    try:
        found = read(path)
    except InputError:
        return False
    return found.shape == data.shape and np.allclose(found.values, data.values)
