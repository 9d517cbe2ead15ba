"""Delimited text, as cells. `layout` then finds the spectra in them.

Text is parsed by the core, given a separator and a decimal mark that are chosen here. Sniffers
choose the separator alone, and so misread headerless files with decimal commas.
"""

from __future__ import annotations

import codecs
import csv
import io
import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._base.arrays import Array
from .._base.errors import InputError
from .._base.threads import thread_count
from .._data.dataset import Dataset
from .cells import Cells
from .layout import interpret
from .options import Options, option
from .thousands import cells_from, may_group_thousands

_SEPARATORS = "\t;|, "
_SAMPLE_BYTES = 1 << 16
# Copying a larger file into memory would take a quarter as long as parsing it.
_MAPPED_BYTES = 1 << 24
# Headings of more columns than this are an axis, and no names.
_MOST_NAMES = 20_000


def read_text(path: Path, options: Options) -> Dataset:
    cells = text_cells(path, options)
    data = interpret(cells, options)
    if any("\\x" in text for text in cells.texts.values()):
        return data.noting(
            f"Some letters are not {options.encoding}, and are shown as codes such as \\xfc: try "
            f"{option('encoding', 'cp1252')}."
        )
    return data


def text_cells(path: Path, options: Options) -> Cells:
    content = _as_utf8(path, options.encoding)
    head = _head(content)
    separator, decimal = _dialect(head, options)
    middle = content[max(len(content) // 2, len(head)) :][:_SAMPLE_BYTES].tobytes()
    sample = (head + middle).decode(errors="ignore")
    if may_group_thousands(sample, separator):
        return cells_from(_rows(content.tobytes().decode(), separator), options.decimal)
    threads = thread_count(options.threads, len(content) // 32)
    cells = Cells(*_core.parse_table(content, ord(separator), ord(decimal), threads))
    _keep_spelling(cells, head.decode(errors="ignore"), separator)
    return cells


def decoded(content: Any, encoding: str) -> str:
    """Bytes that are not of the encoding stay apart, as codes."""
    if bytes(content[:2]) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        encoding = "utf-16"
    return str(content, encoding, "backslashreplace").removeprefix("\ufeff")


def _as_utf8(path: Path, encoding: str) -> NDArray[np.uint8]:
    large = path.stat().st_size > _MAPPED_BYTES
    content = np.asarray(np.memmap(path, np.uint8, "r")) if large else np.fromfile(path, np.uint8)
    if encoding == "utf-8" and content.max() < 128:
        return content
    return np.frombuffer(decoded(content.data, encoding).encode(), np.uint8)


def _head(content: NDArray[np.uint8]) -> bytes:
    size = _SAMPLE_BYTES
    while size < len(content) and np.isin(content[:size], list(b"\r\n")).sum() < 6:
        size *= 4
    return content[:size].tobytes().decode(errors="ignore").encode()


def _rows(text: str, separator: str) -> list[list[Any]]:
    lines = (line.strip(" \r\n") for line in io.StringIO(text, newline=""))
    return list(csv.reader(lines, delimiter=separator, skipinitialspace=separator == " "))


def _keep_spelling(cells: Cells, head: str, separator: str) -> None:
    """Headings such as 001 and 1.10 may be names."""
    lines = re.split(r"\r\n|\r|\n", head, maxsplit=200)
    counts = cells.is_number[:100].sum(axis=1)
    for row in np.flatnonzero(2 * counts > counts.max(initial=0))[:1].tolist():
        if cells.lines[row] < len(lines) and cells.widths[row] < _MOST_NAMES:
            for column, text in enumerate(
                _rows(lines[cells.lines[row] - 1], separator)[0][: cells.widths[row]]
            ):
                if cells.is_number[row, column] and "0" in text[:1] + text[-1:]:
                    cells.texts[row, column] = text.strip()


def _dialect(sample: bytes, options: Options) -> tuple[str, str]:
    """The separator and decimal mark under which the most of the text is numbers."""
    separators = options.separator or [mark for mark in _SEPARATORS if ord(mark) in sample] or ","
    decimals = options.decimal or (".," if b"," in sample else ".")
    dialects = [(separator, decimal) for separator in separators for decimal in decimals]
    # Thousands separators must not count against the true separator.
    if b"," in sample and b"." in sample and any(mark in sample for mark in b';\t"'):
        sample = re.sub(rb'[.,](?=\d{3}[.,]\d+[;\t"])', b"", sample)
    return max(dialects, key=lambda dialect: _score(sample, *dialect))


def _parsed(sample: bytes, separator: str, decimal: str) -> tuple[Array, list[Any], list[Any]]:
    return _core.parse_table(np.frombuffer(sample, np.uint8), ord(separator), ord(decimal), 1)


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
