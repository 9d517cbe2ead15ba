"""A file's cells, and the table among them: without titles, comments, empty lines or totals."""

from __future__ import annotations

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base.arrays import Array, Indices
from .._base.errors import InputError

NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_MISSING = {"na", "n/a", "#n/a", "nan", "null", "none", "-", "--", "?"}
_COMMENT = re.compile(r"(#|%|//|!|```)\s*")
_TOTAL = re.compile(r"(grand |sub)?(totals?|sum)\W*", re.IGNORECASE)
# In a table this narrow, a line such as "Points, 800" is as wide as the data.
_NARROW = 3
# With this many words to each number, a table holds no spectra.
_MOSTLY_TEXT = 3


class Cells:
    """Numbers, with NaN for the other cells; the texts of those; and each row's line and width."""

    def __init__(
        self, numbers: Array, texts: list[tuple[int, int, str]], lines: list[tuple[int, int]]
    ) -> None:
        # NaN is the one value that differs from itself.
        self.numbers, self.is_number = numbers, numbers == numbers
        self.lines, self.widths = np.array(lines, int).reshape(-1, 2).T
        self.texts = {(row, column): text for row, column, text in texts}
        self.is_word = np.zeros(numbers.shape, bool)
        words = [place for place, text in self.texts.items() if text.casefold() not in _MISSING]
        places = tuple(np.array(words, int).reshape(-1, 2).T)
        self.is_word[places] = ~self.is_number[places]
        self._words_by_row = np.bincount(places[0][self.is_word[places]], minlength=len(numbers))

    def text(self, row: int, column: int) -> str:
        if (row, column) in self.texts:
            return self.texts[row, column]
        return f"{self.numbers[row, column]:.15g}" if self.is_number[row, column] else ""

    def texts_at(self, rows: Any, columns: Any) -> list[str]:
        places = np.broadcast_arrays(*np.atleast_1d(rows, columns))
        return list(map(self.text, *(indices.tolist() for indices in places)))

    def values_at(self, rows: Any, columns: Any) -> NDArray[Any]:
        """As numbers if none of the cells is a word, and else as texts."""
        if self.is_word[rows, columns].any():
            return np.array(self.texts_at(rows, columns))
        return np.asarray(self.numbers[rows, columns])

    def complaint(self, place: tuple[Any, ...], remedy: str) -> InputError:
        row, column = map(int, place)
        content = self.text(row, column)
        return InputError(
            f"line {self.lines[row]}, column {column + 1} "
            f"{f'holds {content!r}' if content else 'is empty'} {remedy}"
        )

    def table(self) -> tuple[Indices, Indices, str]:
        """The rows and columns of the table, headings included, and a note if a row was cut."""
        numeric = np.bitwise_count(np.packbits(self.is_number, axis=1)).sum(axis=1, dtype=np.intp)
        counts = numeric + self._words_by_row
        # Weighted by their numbers, the rows of data outvote any length of title.
        ranking = np.argsort(counts)
        votes = np.cumsum(numeric[ranking])
        self._require_numbers(numeric)
        usual = ranking[np.searchsorted(votes, votes[-1] / 2)]
        rows = np.flatnonzero((counts > 0) & ~self._comments(counts, counts[usual]))
        body = self._body(rows, numeric, usual, counts[usual])

        top = self._top(rows[rows <= body[0]], counts, counts[usual])
        # Sparse rows of numbers below the body are samples with gaps, or a truncated one.
        below = rows[rows > body[-1]]
        sparse = (numeric[below] > 1) | self.is_number[below, 0]
        bottom, note = [body[-1], *below[np.logical_and.accumulate(sparse)]][-1], ""
        if self.is_word[bottom, 0] and _TOTAL.fullmatch(self.texts[bottom, 0]) and bottom > top:
            bottom, note = bottom - 1, f"Left out the row {self.texts[bottom, 0]!r}."
        rows = rows[(top <= rows) & (rows <= bottom)]
        self._mend_heading(rows[0], int(np.median(self.widths[body])))
        self._require_whole(rows[rows >= body[0]])
        filled = self.is_number[rows].any(axis=0)
        filled[~filled] = self.is_word[:, ~filled][rows].any(axis=0)
        return rows, np.flatnonzero(filled), note

    def _require_numbers(self, numeric: Indices) -> None:
        if not numeric.any():
            raise InputError("it holds no numbers: check its separator and decimal mark")
        if self._words_by_row[len(numeric) // 2 :].sum() > _MOSTLY_TEXT * numeric.sum():
            row = np.flatnonzero(self._words_by_row)[-1]
            raise self.complaint(
                (row, np.flatnonzero(self.is_word[row])[-1]),
                "and most cells are text: save the spectra as plain numbers",
            )

    def _body(self, rows: Indices, numeric: Indices, usual: Any, width: int) -> Indices:
        """The rows of numbers, without the details such as "Points, 800" around a narrow table."""
        body = rows[2 * numeric[rows] > numeric[usual]]
        if width <= _NARROW and len(body) and self.is_number[body, 0].mean() > 0.5:
            details = self.is_word[body, 0] & (numeric[body] < numeric[usual] - 1 + (width == 2))
            body = body[np.argmin(details) : len(body) - np.argmin(details[::-1])]
        if not len(body):
            raise InputError("all its numbers are in comment lines")
        return np.asarray(body)

    def _comments(self, counts: Indices, width: int) -> NDArray[np.bool_]:
        """Lines that start with a comment mark, unless they are rows of a wide table: "#1"."""
        comments = np.zeros(len(counts), bool)
        for row in np.flatnonzero(self.is_word[:, 0] & ((counts != width) | (width <= _NARROW))):
            comments[row] = bool(_COMMENT.match(self.text(int(row), 0)))
        return comments

    def _top(self, rows: Indices, counts: Indices, width: int) -> int:
        """Climbs from the first row of data through the headings, to a gap or a narrow line."""
        top = rows[-1]
        for row in rows[-2::-1]:
            headed = self.is_word[top].sum() > 1 or self.is_word[top, 0] > self.is_word[rows[-1], 0]
            gap = row + 1 < top or self.lines[row] + 1 < self.lines[top]
            wide = abs(counts[row] - width) <= 1 if width <= _NARROW else 2 * counts[row] > width
            if (
                not wide
                or (headed and (gap or width <= _NARROW))
                or self.widths[row] < min(width, 2)
            ):
                break
            top = row
        return int(top)

    def _mend_heading(self, row: int, width: int) -> None:
        """NumPy puts a comment mark before the first heading, and R leaves the corner out."""
        first = self.texts.get((row, 0), "")
        if (mark := _COMMENT.match(first)) and NUMBER.fullmatch(rest := first[mark.end() :]):
            if self.is_number[row + 1 : row + 2, 0].all():
                self.numbers[row, 0], self.is_number[row, 0] = float(rest), True
                self.is_word[row, 0] = False
        elif (
            self.widths[row] == width - 1
            and (self.is_number | self.is_word)[row + 1 :, width - 1].any()
        ):
            for array, blank in ((self.numbers, np.nan), (self.is_number, 0), (self.is_word, 0)):
                array[row] = np.append(blank, array[row, :-1])
            self.texts = {(r, c + (r == row)): text for (r, c), text in self.texts.items()}
            self.widths[row] = width

    def _require_whole(self, rows: Indices) -> None:
        """A row that is cut short, or has cells to spare, would lose or shift values."""
        usual = int(np.sort(self.widths[rows])[len(rows) // 2]) if len(rows) else 0
        for row in rows[self.widths[rows] != usual]:
            ends = sorted((self.widths[row], usual))
            filled = self.is_number[:, slice(*ends)] | self.is_word[:, slice(*ends)]
            if filled[row if ends[0] == usual else rows].any():
                raise InputError(
                    f"line {self.lines[row]} has {self.widths[row]} cells where the others have "
                    f"{usual}: the file is truncated, or that line needs mending"
                )
