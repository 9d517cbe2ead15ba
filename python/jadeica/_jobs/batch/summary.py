"""summary.csv, with a row per data set."""

from __future__ import annotations

import csv
import os
import re
from collections.abc import Iterable
from pathlib import Path

from ..._io.results_folder import OccupiedError, locked
from ..._io.writing import as_text, remove_partials, staged
from .job import Outcome

_COLUMNS = (
    "input",
    "n_components",
    "status",
    "converged",
    "flags",
    "error",
    "seconds",
    "folder",
    "notes",
)
# Version 0.1.0 wrote no notes.
_OUR_HEADERS = (list(_COLUMNS), list(_COLUMNS[:-1]))


def is_our_table(path: Path) -> bool:
    """By its name and its columns."""
    if not (re.fullmatch(r"summary(-\d+-of-\d+)?\.csv", path.name) and path.is_file()):
        return False
    with path.open(encoding="utf-8", errors="replace", newline="") as file:
        rows = csv.reader(file)
        try:
            header = next(rows, [])
            return header in _OUR_HEADERS and all(len(row) == len(header) for row in rows)
        except csv.Error:
            return False


def refuse_anothers_table(path: Path) -> None:
    if os.path.lexists(path) and not is_our_table(path):
        raise OccupiedError(
            f"{path} would be lost (not written by jadeica, or changed since): "
            "move or delete it, or choose another folder"
        )


def write_summary(path: Path, outcomes: Iterable[Outcome]) -> None:
    with locked(path.parent):
        refuse_anothers_table(path)
        remove_partials(path.parent, path.name)
        with staged([path]) as (partial,), partial.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(_COLUMNS)
            for outcome in outcomes:
                cells = (getattr(outcome, column) for column in _COLUMNS)
                writer.writerow("" if cell is None else as_text(cell) for cell in cells)
