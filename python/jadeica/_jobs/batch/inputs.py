"""Turns a batch's inputs into jobs, each with a folder name of its own."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sized
from pathlib import Path
from typing import Any

import joblib

from ..._base.errors import InputError
from ..._io.folder import natural_key
from ..._io.read import is_readable
from ..._io.results_folder import read_summary
from .job import Job
from .summary import is_our_table


def jobs_of(inputs: Any, output: Path | None) -> tuple[Iterator[Job], int | None]:
    """The jobs, made as they are needed, and their number if it is known."""
    if isinstance(inputs, str | os.PathLike):
        inputs = data_sets_in(Path(inputs), output)
    if getattr(inputs, "ndim", 3) < 3 or not isinstance(inputs, Iterable):
        raise InputError("batch takes a folder, or several arrays or paths: for one, call analyze")
    pairs = inputs.items() if isinstance(inputs, Mapping) else ((None, item) for item in inputs)
    jobs = _named(pairs, by_content=output is not None)
    if output is not None:
        jobs = _apart_from_inputs(jobs, output)
    if isinstance(inputs, list | tuple | dict):
        # These are in memory already, and a refusal should come before anything is written.
        jobs = iter(list(jobs))
    return jobs, len(inputs) if isinstance(inputs, Sized) else None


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
    found = []
    for entry in filter(_is_data_set, _entries(path)):
        if entry.resolve() != results:
            found.append(entry)
        elif any(file.is_file() and _is_data_set(file) for file in _entries(entry)):
            raise InputError(f"{entry} holds inputs: write the results to another folder")
    if not found:
        raise InputError(f"{path} holds no data set")
    return sorted(found, key=natural_key)


def _is_data_set(entry: Path) -> bool:
    """The results of an earlier run are none."""
    return (
        not read_summary(entry)
        if entry.is_dir()
        else is_readable(entry) and not is_our_table(entry)
    )


def passed_over(folder: Path) -> list[Path]:
    """The files of a folder that are no data set, and no part of one."""
    files = [entry for entry in _entries(folder) if entry.is_file()]
    stems = {entry.stem for entry in files if is_readable(entry)}
    others = (
        file for file in files if not is_readable(file) and stems.isdisjoint([file.stem, file.name])
    )
    return sorted(others, key=natural_key)


def _entries(folder: Path) -> Iterator[Path]:
    return (entry for entry in folder.iterdir() if not entry.name.startswith((".", "~$")))


def paths_listed_in(listing: Path) -> list[Path]:
    """One path per line, relative to the list's own folder or else to the current one."""
    lines = (
        line.strip() for line in listing.read_text("utf-8-sig", "surrogateescape").splitlines()
    )
    names = [line for line in lines if line and not line.startswith("#")]
    return [beside if (beside := listing.parent / name).exists() else Path(name) for name in names]


def _named(pairs: Iterable[tuple[Any, Any]], by_content: bool) -> Iterator[Job]:
    taken = {"summary"}
    for index, (key, item) in enumerate(pairs):
        if isinstance(item, str | os.PathLike):
            source = Path(item).absolute()
            label, stem = (str(item), source.stem) if key is None else (str(key), str(key))
            identity = str(source.resolve())
        else:
            source, label = item, f"set-{index:05}" if key is None else str(key)
            stem, identity = label, joblib.hash(item) if key is None and by_content else label
        job = Job(label, re.sub(r"[^\w+ -]+", "_", stem).strip()[:60] or "set", source, identity)
        # Compared without case, as macOS and Windows do.
        while job.folder.casefold() in taken:
            repeated = job.other_folder.casefold() in taken
            job = job._replace(folder=f"{job.folder}-{index}" if repeated else job.other_folder)
        taken.add(job.folder.casefold())
        yield job


def _apart_from_inputs(jobs: Iterable[Job], output: Path) -> Iterator[Job]:
    """Results among raw spectra would be read as spectra the next time."""
    root = output.resolve()
    read_from: set[Path] = set()
    written_to = {root}
    for job in jobs:
        target = (root / job.folder).resolve()
        written_to.add(target)
        if isinstance(job.source, Path):
            source = Path(job.identity)
            read_from.add(source)
            if source in written_to:
                raise InputError(f"{source} holds inputs: write the results to another folder")
        if target in read_from:
            raise InputError(f"{target} holds inputs: write the results to another folder")
        yield job
