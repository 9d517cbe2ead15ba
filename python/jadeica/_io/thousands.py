"""Numbers that are written as text, perhaps with a mark between the thousands."""

from __future__ import annotations

import re
from typing import Any

import numpy as np

from .._base.errors import InputError
from .cells import NUMBER, Cells
from .options import option

_OTHER = {".": ",", ",": "."}
_GROUPED = {
    mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+(?:[{other}]\d+)?")
    for mark, other in _OTHER.items()
}
_DECIMAL = {mark: re.compile(rf"[-+]?\d*[{mark}]\d+(?:[eE][-+]?\d+)?") for mark in _OTHER}
_UNMARKED = re.compile(r"[-+]?\d{1,3}")
# Spaces and apostrophes can only be thousands separators.
_SPACES = " \u00a0\u202f'\u2019"
_SPACED = re.compile(rf"[-+]?\d{{1,3}}(?:[{_SPACES}]\d{{3}})+(?:[.,]\d+)?")


def may_group_thousands(sample: str, separator: str) -> bool:
    """A quick look at some lines of text, which spares most files the reading cell by cell."""
    # Of a decimal mark, the first value in the second half is usually proof enough.
    body = sample[len(sample) // 2 :]
    for mark in filter(sample.__contains__, _OTHER):
        if mark == separator:
            if '"' in sample and re.search(r'"-?[1-9]\d{0,2},\d{3}(?!\d)', sample):
                return True
            continue
        decimal = rf"{re.escape(separator)}-?(?:0[{mark}]\d|\d+[{mark}](?:\d\d?|\d{{4,}})(?!\d))"
        if not re.search(decimal, body) and re.search(rf"[{mark}]\d{{3}}(?!\d)", sample):
            return True
    spaces = [space for space in _SPACES if space != separator and space in sample]
    return any(re.search(rf"{space}(?<=\d{space})\d{{3}}(?!\d)", sample) for space in spaces)


def cells_from(rows: list[list[Any]], decimal: str | None) -> Cells:
    """From cells that are floats, or anything else, which is read as its text."""
    typed = {
        (row, column): text
        for row, cells in enumerate(rows)
        for column, cell in enumerate(cells)
        if type(cell) is not float and (text := str(cell).strip())
    }
    numbers = np.full((len(rows), max(map(len, rows), default=0)), np.nan)
    for row, cells in enumerate(rows):
        numbers[row, : len(cells)] = [cell if type(cell) is float else np.nan for cell in cells]
    numeric = [row for (row, column), text in typed.items() if column and text[-1].isdigit()]
    top = min([*numeric, *np.flatnonzero(np.isfinite(numbers[:, 1:]).any(axis=1))[:1]], default=0)
    # The axis is often formatted otherwise than the values.
    regions: list[dict[tuple[int, int], str]] = [{}, {}, {}]
    for (row, column), text in typed.items():
        regions[_region_of(row, column, top)][row, column] = text
    bare: list[list[tuple[int, int]]] = [[], [], []]
    if any(pattern.fullmatch(text) for text in typed.values() for pattern in _GROUPED.values()):
        small = np.argwhere((np.abs(numbers) < 1000) & (np.floor(numbers) == numbers)).tolist()
        for row, column in [*small, *(at for at in typed if _UNMARKED.fullmatch(typed[at]))]:
            bare[_region_of(row, column, top)].append((row, column))
    usual = decimal or _decimal_mark(regions[0], bare[0], None)
    texts = []
    for region, unmarked in zip(regions, bare, strict=True):
        mark = decimal or (
            usual if region is regions[0] else _decimal_mark(region, unmarked, usual)
        )
        for (row, column), text in region.items():
            numbers[row, column] = _number(text, mark or ".")
            if region is not regions[0] or text[0] == "0" or np.isnan(numbers[row, column]):
                is_grouped = _GROUPED[_OTHER[mark or "."]].fullmatch(text) or _SPACED.fullmatch(
                    text
                )
                texts += [] if is_grouped else [(row, column, text)]
    return Cells(numbers, texts, list(enumerate(map(len, rows), 1)))


def _region_of(row: int, column: int, top: int) -> int:
    """0 for the body, 1 for the headings down to row `top`, and 2 for the first column."""
    if column == 0:
        return 2
    return 1 if row <= top else 0


def _number(text: str, mark: str) -> float:
    if _GROUPED[_OTHER[mark]].fullmatch(text) or _SPACED.fullmatch(text):
        text = re.sub(rf"[^-+\d{mark}]", "", text)
    elif mark == "," and "." in text:
        return np.nan
    text = text.replace(mark, ".")
    return float(text) if NUMBER.fullmatch(text) else np.nan


def _decimal_mark(
    region: dict[tuple[int, int], str], bare: list[tuple[int, int]], elsewhere: str | None
) -> str | None:
    """None if no cell has a mark. `elsewhere` is the mark of the table's values."""
    grouped = {
        mark: [place for place, text in region.items() if pattern.fullmatch(text)]
        for mark, pattern in _GROUPED.items()
    }
    for mark, other in _OTHER.items():
        has_both = any(
            mark in region[place] or region[place].count(other) > 1 for place in grouped[other]
        )
        texts = (text for text in region.values() if _DECIMAL[mark].fullmatch(text))
        if has_both or not all(map(_GROUPED[mark].fullmatch, texts)):
            return mark
    mark = max(grouped, key=lambda mark: len(grouped[mark]))
    if not grouped[mark]:
        return elsewhere
    # Three fixed decimals would be on every number, and so would not stand beside a bare 204.
    if elsewhere == _OTHER[mark] or _are_mixed(bare, grouped[mark]):
        return _OTHER[mark]
    if mark == "," and bare and elsewhere is None:
        raise InputError(
            f"the comma in {region[grouped[mark][0]]} may mark decimals or thousands: pass "
            f"{option('decimal', ',')} or {option('decimal', '.')}"
        )
    return mark


def _are_mixed(first: list[tuple[int, int]], second: list[tuple[int, int]]) -> bool:
    """Whether they share both rows and columns, as a column of sample numbers would not."""
    lines = [[{place[axis] for place in places} for places in (first, second)] for axis in (0, 1)]
    is_one_line = any(len(ours | theirs) == 1 for ours, theirs in lines)
    return bool(first) and (is_one_line or all(ours & theirs for ours, theirs in lines))
