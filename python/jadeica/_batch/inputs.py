"""Turns a batch's inputs into jobs, each with a folder name of its own."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sized
from pathlib import Path
from typing import Any

from .._errors import InputError
from .._io import is_readable
from .._io.folder import natural_key
from .job import Job


def jobs_of(inputs: Any, output: Path | None) -> tuple[Iterator[Job], int | None]:
    """The jobs, made as they are needed, and their number if it is known."""
    if isinstance(inputs, str | os.PathLike):
        inputs = data_sets_in(Path(inputs), output)
    if getattr(inputs, "ndim", 3) < 3 or not isinstance(inputs, Iterable):
        raise InputError("batch takes a folder, or several arrays or paths: for one, call analyze")
    pairs = inputs.items() if isinstance(inputs, Mapping) else ((None, item) for item in inputs)
    return _named(pairs), len(inputs) if isinstance(inputs, Sized) else None


def data_sets_in(path: Path, output: Path | None) -> list[Path]:
    """A folder's readable files and subfolders; the paths in a list file; or the file itself."""
    if path.is_file() and path.suffix.lower() in (".txt", ".lst", ".list", ""):
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            first = next((line.strip() for line in file if line.strip()[:1] not in ("", "#")), "")
        # A table starts with numbers or headings, and a list with the name of something.
        if first and any(os.path.lexists(base / first) for base in (path.parent, Path())):
            return paths_listed_in(path)
    if not path.is_dir():
        return [path]
    results = output.resolve() if output else None
    if path.resolve() == results:
        raise InputError(f"{path} holds the inputs: write the results to another folder")
    entries = (entry for entry in path.iterdir() if not entry.name.startswith((".", "~$")))
    found = [e for e in entries if (e.resolve() != results if e.is_dir() else is_readable(e))]
    if not found:
        raise InputError(f"{path} holds no data set")
    return sorted(found, key=natural_key)


def paths_listed_in(listing: Path) -> list[Path]:
    """One path per line, relative to the list's own folder or else to the current one."""
    lines = (
        line.strip() for line in listing.read_text("utf-8-sig", "surrogateescape").splitlines()
    )
    names = [line for line in lines if line and not line.startswith("#")]
    return [beside if (beside := listing.parent / name).exists() else Path(name) for name in names]


def _named(pairs: Iterable[tuple[Any, Any]]) -> Iterator[Job]:
    taken = {"summary"}
    for index, (key, item) in enumerate(pairs):
        is_path = isinstance(item, str | os.PathLike)
        source = Path(item).absolute() if is_path else item
        label = str(key if key is not None else item if is_path else f"set-{index:05}")
        stem = source.stem if is_path and key is None else label
        name = re.sub(r"[^\w+ -]+", "_", stem).strip()[:60] or "set"
        # Compared without case, as macOS and Windows do.
        while name.casefold() in taken:
            name = f"{name[:60]}-{hashlib.sha256(os.fsencode(name + label)).hexdigest()[:8]}"
        taken.add(name.casefold())
        yield Job(label, name, source)
