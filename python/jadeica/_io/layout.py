"""Decides which way a table lies."""

from __future__ import annotations

import numpy as np

from .._base.arrays import Array
from .._base.errors import InputError
from .._data.dataset import Dataset
from .._data.headings import AXIS_WORD
from .cells import Cells
from .options import Options, option
from .parts import spectra_of
from .view import ID_WORD, SAMPLE_WORD, Axis, View

# Spectra are smoother than this, and samples in no particular order are rougher.
_UNORDERED, _ROUGH = 0.8, 1.4
# Smooth rows of at least this many points are spectra.
_FEWEST = 32


def interpret(cells: Cells, options: Options) -> Dataset:
    rows, columns, note = cells.table()
    by_rows, by_columns = (View(cells, rows, columns, way) for way in ("rows", "columns"))
    top, side = None if options.header is False else by_rows.axis(), by_columns.axis()
    if options.header and top is None and by_rows.headings == 0:
        top = Axis(0, by_rows.numbers[0], "")
    orientation = options.orientation or _orientation(by_rows, top, side, options.one_of_many)
    if orientation == "eem":
        return _as_eem(by_rows, top, side)
    data = (
        spectra_of(by_rows, top, side)
        if orientation == "rows"
        else spectra_of(by_columns, side, top)
    )
    axis = "no" if data.grid.axes[0] is None else "an"
    how = f"Read as spectra in {orientation}, with {axis} axis."
    data = data.changed(notes=(how, *data.notes))
    return data.omitting(note) if note else data


def _orientation(view: View, top: Axis | None, side: Axis | None, one_of_many: bool) -> str:
    """Labels decide first, then axes, then shape and smoothness."""
    height, width = map(int, view.numbers.shape)
    corner = view.texts(min(top.line if top else view.headings - 1, height - 1), 0)[0]
    across, down = (axis is not None and not axis.merely_counts for axis in (top, side))
    sample = view.numbers[view.headings + 1 :, 1:][:2000, :2000]
    if side and down and side.is_consecutive and _roughness(sample.T) > _ROUGH:
        # 101, 102, 103 beside rows in no particular order are sample numbers.
        down = False
    names_down = view.is_word[view.headings + 1 :, 0]
    if height == 1 or 2 * names_down.sum() > len(names_down) > 0:
        return "rows"
    if width == 1 or (width == 2 and height > 3):
        return "columns"
    if across and down and one_of_many and top and top.line >= view.headings:
        return "eem"
    if AXIS_WORD.search(corner) and side and (height >= width or not across):
        return "columns"
    if SAMPLE_WORD.match(corner) and (across or not down or width > height):
        return "rows"
    if not down and view.headings and ID_WORD.fullmatch(view.texts(0, width - 1)[0]):
        return "rows"
    if across != down:
        return "rows" if across else "columns"
    if across:
        if max(height, width) >= 4 * min(height, width):
            return "rows" if width > height else "columns"
    else:
        along, downward = _roughness(sample), _roughness(sample.T)
        if 2 * downward < along and height > width and along > _UNORDERED:
            return "columns"
        if width >= height or 2 * along < downward or (along < _UNORDERED and width >= _FEWEST):
            return "rows"
    raise InputError(
        f"this {height} x {width} table could hold its spectra in rows or in columns: pass "
        f"{option('orientation', 'rows')} or {option('orientation', 'columns')}"
    )


def _roughness(sample: Array) -> float:
    """Durbin-Watson along the rows, of what is left when row and column means are removed."""
    if min(sample.shape) < 2:
        return 1.0
    sample = np.nan_to_num(sample, posinf=0, neginf=0)
    sample = sample / (np.abs(sample).max() or 1.0)
    sample -= sample.mean(axis=0)
    sample -= sample.mean(axis=1, keepdims=True)
    return float(np.mean(np.diff(sample) ** 2) / (np.mean(sample**2) + 1e-300))


def _as_eem(view: View, top: Axis | None, side: Axis | None) -> Dataset:
    if side is None or top is None:
        raise InputError("an EEM needs wavelengths along its top and down its side")
    table = spectra_of(view, top, side)
    values, down, across = table.values, side.positions[-len(table) :], table.axis
    # Emission lies at the longer wavelengths, and comes first.
    if across.mean() > down.mean():
        values, across, down = values.T, down, across
    eem = Dataset(
        values[None],
        down,
        axis2=across,
        labels=["Emission (nm)", "Excitation (nm)"],
        notes=[f"Read each table as one EEM. For spectra, pass {option('orientation', 'rows')}."],
    )
    return eem.omitting(*table.omissions)
