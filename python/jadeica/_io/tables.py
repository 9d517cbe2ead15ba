"""Delimited text and workbooks, as cells. `layout` then finds the spectra in them.

Text is parsed by the core, given a separator and a decimal mark that are chosen here. Sniffers
choose the separator alone, and so misread headerless files with decimal commas.
"""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._base.arrays import Array
from .._base.errors import InputError
from .._base.threads import thread_count
from .._base.words import listed
from .._data.dataset import Dataset
from .cells import NUMBER, Cells
from .layout import interpret
from .options import Options, option

_SEPARATORS = "\t;|, "
_SAMPLE_BYTES = 1 << 16
# Copying a larger file into memory would take a quarter as long as parsing it.
_MAPPED_BYTES = 1 << 24
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


def read_text(path: Path, options: Options) -> Dataset:
    large = path.stat().st_size > _MAPPED_BYTES
    content = np.asarray(np.memmap(path, np.uint8, "r")) if large else np.fromfile(path, np.uint8)
    separator, decimal = _dialect(content, options)
    threads = thread_count(options.threads, len(content) // 32)
    cells = Cells(
        *_core.parse_table(content, options.encoding, ord(separator), ord(decimal), threads)
    )
    data = interpret(cells, options)
    if any("\ufffd" in text for text in (*data.names[:1000], *data.metadata, *data.grid.labels)):
        return data.noting(
            f"Some letters are not {options.encoding}: try {option('encoding', 'cp1252')}."
        )
    return data


def _dialect(content: NDArray[np.uint8], options: Options) -> tuple[str, str]:
    """The separator and decimal mark under which the most of the text is numbers."""
    size = _SAMPLE_BYTES
    while size < len(content) and np.isin(content[:size], list(b"\r\n")).sum() < 6:
        size *= 4
    text = _core.decode(content[:size].tobytes(), options.encoding)
    separators = options.separator or [mark for mark in _SEPARATORS if mark in text] or ","
    decimals = options.decimal or (".," if "," in text else ".")
    dialects = [(separator, decimal) for separator in separators for decimal in decimals]
    sample = text.encode()
    separator, decimal = max(dialects, key=lambda dialect: _score(sample, *dialect))
    if decimal == "," and options.decimal is None:
        whole, texts, _ = _parsed(sample, separator, ".")
        commas = [text for _, _, text in texts if NUMBER.fullmatch(text.replace(",", "."))]
        if commas and np.isfinite(whole[1:, 1:]).any() and all(map(_GROUPED.fullmatch, commas)):
            raise InputError(
                f"the comma in {commas[0]} may mark decimals or thousands: pass "
                f"{option('decimal', ',')}, or save the file without thousands separators"
            )
    return separator, decimal


def _parsed(sample: bytes, separator: str, decimal: str) -> tuple[Array, list[Any], list[Any]]:
    return _core.parse_table(
        np.frombuffer(sample, np.uint8), "utf-8", ord(separator), ord(decimal), 1
    )


def _score(sample: bytes, separator: str, decimal: str) -> float:
    """Each line's share of numbers, not their count: commas cut "1,5;2,5" into too many."""
    try:
        numbers, _, lines = _parsed(sample, separator, decimal)
    except InputError:
        return 0.0
    widths = np.array([width for _, width in lines])
    # A line that stays in one piece is weak evidence.
    return float(
        np.sum(
            np.isfinite(numbers).sum(axis=1) / np.maximum(widths, 1) * np.where(widths > 1, 1, 0.3)
        )
    )


def read_workbook(path: Path, options: Options) -> Dataset:
    from python_calamine import CalamineWorkbook

    with CalamineWorkbook.from_path(path) as book:
        names = book.sheet_names
        if options.variable is not None:
            names = [name for name in names if name.casefold() == options.variable.casefold()]
        if not names:
            raise InputError(
                f"no sheet is named {options.variable!r}: there are {listed(book.sheet_names)}"
            )
        sheets = {
            name: _cells(book.get_sheet_by_name(name, load_merged_cells=False).to_python(False))
            for name in names
        }
    sizes = {name: int(np.isfinite(cells.numbers).sum()) for name, cells in sheets.items()}
    largest = dominant(sizes, "sheet")
    data = interpret(sheets[largest], options)
    return data.noting(f"Read sheet {largest!r} of {listed(names)}.") if len(names) > 1 else data


def dominant(sizes: dict[str, int], noun: str) -> str:
    """The name of the one that holds far more numbers than any other."""
    ranked = sorted(sizes, key=sizes.__getitem__, reverse=True)
    if not ranked:
        raise InputError(f"it holds no {noun} of numbers")
    rivals = [name for name in ranked if 3 * sizes[name] > sizes[ranked[0]]]
    if len(rivals) > 1:
        raise InputError(
            f"the {noun}s {listed(rivals)} could each be the data: choose one, as in "
            f"{option('variable', ranked[0])}"
        )
    return ranked[0]


def _cells(rows: list[list[Any]]) -> Cells:
    numbers = np.full((len(rows), max(map(len, rows), default=0)), np.nan)
    typed = [
        [(column, str(cell).strip()) for column, cell in enumerate(row) if type(cell) is not float]
        for row in rows
    ]
    # Numbers are often stored as text. A comma is their decimal mark if it cannot group thousands.
    commas = (
        text
        for row in typed
        for _, text in row
        if "," in text and NUMBER.fullmatch(text.replace(",", "."))
    )
    mark = "." if all(map(_GROUPED.fullmatch, commas)) else ","
    texts = []
    for index, (row, others) in enumerate(zip(rows, typed, strict=True)):
        for column, text in others:
            number = text.replace(mark, ".")
            row[column] = float(number) if NUMBER.fullmatch(number) else np.nan
            if text and (text[0] == "0" or np.isnan(row[column])):
                texts.append((index, column, text))
        numbers[index, : len(row)] = row
    return Cells(numbers, texts, [(line, numbers.shape[1]) for line in range(1, len(rows) + 1)])
