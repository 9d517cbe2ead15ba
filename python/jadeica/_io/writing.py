"""Writes files so that a crash or a full disk leaves the old ones whole."""

from __future__ import annotations

import os
import secrets
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from .. import _core
from .._errors import InputError
from .._result import Columns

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


def write_folder(
    folder: Path,
    files: Mapping[str, bytes],
    inputs: Iterable[Path],
    seal: str,
    stale: Iterable[str],
) -> None:
    """Writes all files or none. The one named `seal` marks them as complete, so it goes last.

    Files named in `stale` are removed, unless they are written anew.
    """
    names = sorted(files, key=lambda name: name == seal)
    stale = [name for name in stale if name not in files]
    refuse_overwriting([folder / name for name in (*names, *stale)], inputs)
    folder.mkdir(parents=True, exist_ok=True)
    remove_partials(folder)
    with staged(folder / name for name in names) as partials:
        for partial, name in zip(partials, names, strict=True):
            partial.write_bytes(files[name])
        for name in (seal, *stale):
            (folder / name).unlink(missing_ok=True)


def remove_partials(folder: Path, name: str = "") -> None:
    """Clears what a killed run left."""
    for entry in os.scandir(folder):
        if entry.name.endswith(_PARTIAL) and entry.name.startswith(f".{name}"):
            Path(entry.path).unlink(missing_ok=True)


def refuse_overwriting(targets: Iterable[Path], inputs: Iterable[Path]) -> None:
    existing = {_identity(target): target for target in targets if target.exists()}
    for source in inputs if existing else ():
        if source.exists() and (target := existing.get(_identity(source))):
            raise InputError(
                f"{target} is an input and would be overwritten: choose another folder"
            )


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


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
