"""A sample sheet, and the samples that the user excludes."""

from __future__ import annotations

import csv
import fnmatch
import io
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base.errors import InputError
from .._base.words import listed
from .._data.dataset import Dataset
from .cells import Cells
from .options import Options
from .tables import decoded
from .thousands import cells_from
from .workbooks import sheets_of

WORKBOOKS = ".xlsx .xlsm .xlsb .xls .ods"


def without(data: Dataset, excluded: list[str]) -> Dataset:
    """By name, in any letter case. * and ? stand for any letters."""
    names, wanted = [name.casefold() for name in data.names], np.ones(len(data), bool)
    for pattern in excluded:
        text = pattern.casefold()
        hits = [text in (name, name.partition(": ")[0]) for name in names]
        hits = (
            hits
            if any(hits)
            else [fnmatch.fnmatchcase(name, text) or _stem(text) == name for name in names]
        )
        if not any(hits):
            raise InputError(f"exclude: no sample is named {pattern!r} ({listed(data.names)})")
        wanted &= ~np.array(hits)
    if not wanted.any():
        raise InputError("exclude leaves no sample: exclude fewer")
    left_out = listed(np.array(data.names)[~wanted].tolist(), 20)
    return data.keeping_rows(wanted).omitting(f"Excluded {left_out}.")


def with_sheet(data: Dataset, path: Path, options: Options) -> Dataset:
    """The first column has the samples' or their files' names. A column `name` renames them."""
    if not path.is_file():
        raise InputError(f"{path}: no such sample sheet")
    cells = _sheet_cells(path, options)
    filled = cells.is_number | cells.is_word
    counts = filled.sum(axis=1)
    if counts.max(initial=0) < 2:
        raise InputError(f"{path}: a sample sheet needs a column of names, and one more")
    heading = int(counts.argmax())
    first, *others = np.flatnonzero(filled[heading]).tolist()
    rows: dict[str, int] = {}
    for row in range(heading + 1, len(filled)):
        key = cells.text(row, first).casefold()
        if key and rows.setdefault(key, row) != row:
            raise InputError(f"{path}: {cells.text(row, first)!r} is listed twice: keep one line")
    rows = {_stem(key): row for key, row in rows.items()} | rows
    places = [
        rows.get(name.casefold(), rows.get(name.casefold().partition(": ")[0], -1))
        for name in data.names
    ]
    if lacking := [name for name, place in zip(data.names, places, strict=True) if place < 0]:
        raise InputError(f"{path} has no line for {listed(lacking)}: add them, or exclude them")
    columns = {cells.text(heading, column): column for column in others}
    renaming = next((title for title in columns if title.casefold() == "name"), None)
    if renaming:
        given = cells.texts_at(places, columns.pop(renaming))
        data = data.changed(
            names=tuple(new or old for new, old in zip(given, data.names, strict=True))
        )
    metadata = {title: _column(cells, places, column) for title, column in columns.items()}
    return data.changed(metadata={**data.metadata, **metadata})


def _column(cells: Cells, rows: list[int], column: int) -> NDArray[Any]:
    """As texts if the numbers would merge labels such as 1.1 and 1.10."""
    texts, values = cells.texts_at(rows, column), cells.values_at(rows, column)
    return np.array(texts) if len(set(texts) - {""}) > len(np.unique(values)) else values


def _stem(name: str) -> str:
    """Without a file's extension. A number after the point is part of the name."""
    stem, _, extension = name.rpartition(".")
    return stem if stem and extension.isalpha() else name


def _sheet_cells(path: Path, options: Options) -> Cells:
    if path.suffix.lower() in WORKBOOKS.split():
        return next(iter(sheets_of(path, replace(options, variable=None)).values()))
    text = decoded(path.read_bytes(), options.encoding)
    lines = text.splitlines()
    # Decimal commas are not on every line, and the heading has none.
    separator = max("\t;,", key=lambda mark: (sum(mark in line for line in lines), mark != ","))
    return cells_from(
        list(csv.reader(io.StringIO(text, newline=""), delimiter=separator)), options.decimal
    )
