"""Writes files so that a crash or a full disk leaves the old ones whole."""

from __future__ import annotations

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from .. import _core
from .._base.arrays import Columns

_PARTIAL = ".jadeica-partial"
# A spreadsheet runs a cell that starts with one of these as a formula.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


@contextmanager
def staged(paths: Iterable[Path]) -> Iterator[list[Path]]:
    """Temporary names to write to. If all goes well, each then takes its path's place, in order."""
    paths, token = list(paths), secrets.token_hex(4)
    partials = [path.with_name(f".{path.name[:100]}.{token}{_PARTIAL}") for path in paths]
    try:
        yield partials
        for partial, path in zip(partials, paths, strict=True):
            partial.replace(path)
    except BaseException:
        for partial in partials:
            if partial.exists():
                partial.unlink()
        raise


def write_atomically(path: Path, content: bytes) -> None:
    with staged([path]) as (partial,):
        partial.write_bytes(content)


def remove_partials(folder: Path, name: str = "") -> None:
    """Clears what a killed run left."""
    for entry in os.scandir(folder):
        if entry.name.endswith(_PARTIAL) and entry.name.startswith(f".{name}"):
            Path(entry.path).unlink(missing_ok=True)


def as_text(cell: Any) -> str:
    """A cell that a spreadsheet will show, and never run."""
    text = str(cell).encode(errors="replace").decode()
    if not text.lstrip(" ").startswith(_FORMULA_STARTS):
        return text
    is_number = text[1:].replace(".", "", 1).isdecimal() and text[0] in "+-"
    return text if is_number else f"'{text}"


def table_bytes(columns: Columns) -> bytes:
    """CSV in UTF-8. The columns of floats at the end are formatted by the core."""
    cells = list(columns.values())
    floats = [isinstance(column, np.ndarray) and column.dtype.kind == "f" for column in cells]
    leading = len(cells) - [*floats[::-1], False].index(False)
    labels = [_texts(column) for column in cells[:leading]]
    numbers = np.array(cells[leading:], float).reshape(len(cells) - leading, len(cells[0])).T
    return _core.format_table(list(map(as_text, columns)), labels, numbers)


def _texts(column: Any) -> list[str]:
    if isinstance(column, np.ndarray) and column.dtype.kind in "fiub":
        return list(map(str, column.tolist()))
    return list(map(as_text, column))
