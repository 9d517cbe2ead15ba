"""A table seen with its spectra in rows, and the search for its axis."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._base.arrays import Array, Indices
from .._data.headings import AXIS_WORD, heading_positions
from .cells import Cells

SAMPLE_WORD = re.compile(
    r"^\W*(sample|name|label|id|file|mixture|spectrum|index|no)(s|\b|_|name|id)\D*$", re.I
)


ID_WORD = re.compile(r"(sample[ _]?)?id|sample", re.I)


class Axis(NamedTuple):
    line: int
    positions: Array
    """One per column of the view, and NaN where a column holds names or metadata."""
    unit: str

    @property
    def is_consecutive(self) -> bool:
        return bool(np.all(np.diff(self.positions[np.isfinite(self.positions)]) == 1))

    @property
    def merely_counts(self) -> bool:
        """0, 1, 2 or 1, 2, 3 number the columns, and say nothing of what they are."""
        return self.is_consecutive and np.nanmin(self.positions) in (0, 1)


class View:
    """For the orientation "columns", this is the table's transpose."""

    def __init__(self, cells: Cells, rows: Indices, columns: Indices, orientation: str) -> None:
        self.cells, self.orientation = cells, orientation
        self._turn = slice(None, None, -1 if orientation == "columns" else 1)
        self._indices = (rows, columns)[self._turn]
        self.numbers, self.is_number, self.is_word = (
            block(array, rows, columns).transpose((0, 1)[self._turn])
            for array in (cells.numbers, cells.is_number, cells.is_word)
        )
        numeric = np.count_nonzero(self.is_number[:200], axis=1)
        self.headings = int(np.argmax(2 * numeric > numeric.max()))
        """The number of leading rows that are mostly not numbers."""

    def place(self, row: Any, column: Any) -> tuple[Any, ...]:
        """The same cells as the file has them."""
        return tuple([self._indices[0][row], self._indices[1][column]][self._turn])

    def texts(self, row: Any, column: Any) -> list[str]:
        return self.cells.texts_at(*self.place(row, column))

    def axis(self) -> Axis | None:
        """The axis among the headings and the first two rows of numbers. Counting comes last."""
        lines = range(min(self.headings + 2, len(self.numbers) - 1))
        found = [axis for axis in map(self._as_axis, lines) if axis]
        if found and found[-1].line > self.headings and not found[0].merely_counts:
            found.pop()
        elif len(found) == 1 and found[0].line > self.headings:
            found = []
        if not found and self.orientation == "columns" and self.is_word[-1, 0]:
            # Headed as an axis, it may also come last.
            last = len(self.numbers) - 1
            named = last > self.headings and AXIS_WORD.search(self.texts(last, 0)[0])
            return self._as_axis(last) if named else None
        return min(found, key=lambda axis: (axis.merely_counts, -axis.line), default=None)

    def _as_axis(self, row: int) -> Axis | None:
        width = self.numbers.shape[1]
        if row >= self.headings:
            positions, unit = self.numbers[row].copy(), ""
        elif self.orientation == "rows" or AXIS_WORD.search(self.texts(row, 0)[0]):
            positions, unit = heading_positions(self.texts(row, np.arange(width)))
        else:
            return None
        known = np.flatnonzero(np.isfinite(positions))
        if len(known) < 2 or 2 * len(known) < width:
            return None
        for ends in (known[:4], known[:-5:-1]) if len(known) > 5 else ():
            steps = np.diff(positions[ends])
            if steps[0] * steps[1] < 0 or (
                ends[0] == 0 and not 0 < steps[0] * steps[1] < 5 * steps[2] ** 2
            ):
                # A number in the corner, or a heading such as 2020 or A260 beside the axis.
                positions[ends[0]], known = np.nan, known[known != ends[0]]
        line = positions[known]
        corner = self.texts(row, 0)[0] if known[0] > 0 else None
        if (
            row < self.headings
            or corner == ""
            or (corner and AXIS_WORD.search(corner))
            or (corner and self.orientation == "rows" and SAMPLE_WORD.match(corner))
        ):
            is_axis = _one_way(line) >= 0.9 or _evenly_spaced(line)
        else:
            is_axis = is_unlike(line, self.numbers[row + 1 : row + 4][:, known])
        return Axis(row, positions, unit) if is_axis else None


def _one_way(line: Array) -> float:
    """The share of steps that go in the usual direction."""
    steps = np.diff(line)
    return float(max(np.mean(steps > 0), np.mean(steps < 0)))


def _evenly_spaced(line: Array) -> bool:
    steps = np.diff(line)
    usual = np.sort(steps)[len(steps) // 2]
    return bool(len(steps) > 1 and np.mean(np.abs(steps - usual) < 0.02 * abs(usual)) > 0.8)


def is_unlike(line: Array, next_lines: Array) -> bool:
    """Whether an unlabelled line is regular in a way that the next ones are not."""
    next_lines = np.nan_to_num(next_lines, posinf=0, neginf=0)
    if _evenly_spaced(line):
        return len(line) > 3 or not all(map(_evenly_spaced, next_lines))
    apart = line.min() > 2 * np.abs(next_lines).max()
    alone = len(line) >= 12 and max(map(_one_way, next_lines)) < 0.9
    return bool(_one_way(line) >= 0.98 and (apart or alone))


def block(array: NDArray[Any], rows: Indices, columns: Indices) -> NDArray[Any]:
    """A view where the indices are consecutive, and a copy where they are not."""
    for axis, indices in enumerate((rows, columns)):
        consecutive = indices[-1] - indices[0] + 1 == len(indices)
        chosen = slice(indices[0], indices[-1] + 1) if consecutive else indices
        array = array[(slice(None),) * axis + (chosen,)]
    return array
