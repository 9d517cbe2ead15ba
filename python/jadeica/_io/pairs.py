"""Tables of x, y, x, y, as Cary instruments write them."""

from __future__ import annotations

import re

import numpy as np

from .._base.arrays import Array
from .._data.dataset import Dataset
from .._data.grid import numbering
from .._data.headings import AXIS_WORD, is_monotonic
from .cells import Cells
from .eems import LABELS
from .folder import combine
from .options import Options
from .units import quantity_in

_EXCITATION = re.compile(r"(?:\b|_)ex\D{0,8}?(\d{3}(?:[.,]\d+)?)", re.IGNORECASE)
# A few points can be in order by chance.
_FEWEST = 8


def paired_spectra(cells: Cells, options: Options) -> Dataset | None:
    counts = cells.is_number[:100].sum(axis=1)
    width = int(counts.max(initial=0))
    if width < 4 or width % 2 or options.orientation == "rows":
        return None
    first = int(counts.argmax())
    if not _are_axes(cells.numbers[first : first + _FEWEST, :width:2]):
        return None
    ends = np.flatnonzero(
        cells.is_word[first:, :width].any(axis=1) | ~cells.is_number[first:].any(axis=1)
    )
    block = cells.numbers[first : first + ends[0] if len(ends) else None, :width]
    axes = [x[np.isfinite(x)] for x in block.T[::2]]
    is_headed = first > 0 and all(
        map(AXIS_WORD.search, cells.texts_at(first - 1, np.arange(0, width, 2)))
    )
    overlap = is_headed or min(map(np.max, axes)) > max(map(np.min, axes))
    # A stray word among the numbers is for the wide table's reader to point out.
    is_cut = len(ends) and cells.is_number[first + ends[0]].sum() > width // 2
    if (
        is_cut
        or not (overlap and all(map(is_monotonic, axes)))
        or (not is_headed and _are_axes(block[:_FEWEST, 1::2]))
    ):
        return None

    def headings(above: int, start: int) -> list[str]:
        columns = np.arange(start, width, 2)
        return cells.texts_at(first - above, columns) if first >= above else [""] * len(columns)

    labels, units = headings(1, 0), headings(1, 1)
    if len(set(labels)) > 1 and not all(map(AXIS_WORD.search, labels)):
        return None
    titled = all(headings(2, 0)) and len(set(headings(2, 0))) > 1
    names = (
        headings(2, 0)
        if titled
        else units
        if len(set(units)) == len(units)
        else list(numbering(len(axes)))
    )
    parts = [
        Dataset([y[np.isfinite(x)]], axis, labels=[label]).changed(quantity=quantity_in(unit))
        for x, y, axis, label, unit in zip(
            block.T[::2], block.T[1::2], axes, labels, units, strict=True
        )
    ]
    data = combine(parts, names, names, options)
    excitations = [
        float(found[1].replace(",", ".")) for found in map(_EXCITATION.search, names) if found
    ]
    if len(set(excitations)) == len(names) and options.orientation in (None, "eem"):
        note = "Read x, y pairs as one EEM, with the excitations in their headings."
        return Dataset(
            data.values.T[None], data.axis, axis2=excitations, labels=LABELS, notes=[note]
        )
    return data.changed(notes=("Read as x, y pairs of columns.", *data.notes[1:]))


def _are_axes(columns: Array) -> bool:
    """Whether every column advances in nearly even steps."""
    steps = np.diff(columns, axis=0)
    if len(columns) < _FEWEST or not np.isfinite(steps).all():
        return False
    usual = np.median(steps, axis=0)
    return bool(np.all(np.abs(steps - usual) < 0.3 * np.abs(usual)))
