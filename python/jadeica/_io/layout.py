"""Decides which way a table lies, and parts its spectra from their axis, names and metadata."""

from __future__ import annotations

import re

import numpy as np
from numpy.typing import NDArray

from .._dataset import Dataset
from .._errors import InputError
from .._result import Array, Indices, listed
from .cells import Cells
from .options import Options, option
from .view import AXIS_WORD, SAMPLE_WORD, Axis, View, block

# Spectra are smoother than this, and samples in no particular order are rougher.
_UNORDERED = 0.8
# Smooth rows of at least this many points are spectra.
_FEWEST = 32
_NO_NAME = re.compile(r"\d\d|^\W*$|^#|^(nan|inf|n/a)$", re.IGNORECASE)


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
        _spectra(by_rows, top, side) if orientation == "rows" else _spectra(by_columns, side, top)
    )
    axis = "no" if data.grid.axes[0] is None else "an"
    how = f"Read as spectra in {orientation}, with {axis} axis."
    return data.changed(notes=(how, *data.notes), note=note)


def _orientation(view: View, top: Axis | None, side: Axis | None, one_of_many: bool) -> str:
    """Labels decide first, then axes, then shape and smoothness."""
    height, width = map(int, view.numbers.shape)
    corner = view.texts(min(top.line if top else view.headings - 1, height - 1), 0)[0]
    across, down = (axis is not None and not axis.merely_counts for axis in (top, side))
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
    if across != down:
        return "rows" if across else "columns"
    if across:
        if max(height, width) >= 4 * min(height, width):
            return "rows" if width > height else "columns"
    else:
        sample = view.numbers[view.headings + 1 :, 1:][:2000, :2000]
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


def _spectra(view: View, axis: Axis | None, other: Axis | None) -> Dataset:
    """`other` runs across the spectra. Its numbers are their names."""
    leading = axis is not None and axis.line <= view.headings + 1
    first = max(view.headings, axis.line + 1 if axis and leading else 0)
    is_variable = _variables(view, axis, other, first)
    variables, others = np.flatnonzero(is_variable), np.flatnonzero(~is_variable)
    # A line with no number is a remark, or empty.
    samples = first + np.flatnonzero(view.is_number[first:].any(axis=1))
    if not len(samples) or not len(variables):
        raise InputError("it holds headings but no spectra")
    if axis:
        for column in _holes(view, axis, samples, variables, others):
            raise view.cells.complaint(
                view.place(axis.line, column), "inside the axis: give its position"
            )
        # Some programs write the axis again before every spectrum.
        ends = variables[[0, len(variables) // 2, -1]]
        samples = samples[(view.numbers[np.ix_(samples, ends)] != axis.positions[ends]).any(axis=1)]
    if not len(samples):
        raise InputError("it holds an axis but no spectra")
    words = block(view.is_word, samples, variables)
    if words.any():
        row, column = np.argwhere(words)[0]
        remedy = "among the numbers: correct it, or empty the cell to mark it as missing"
        raise view.cells.complaint(view.place(samples[row], variables[column]), remedy)

    heading = axis.line if axis else first - 1
    titles = view.texts(heading, others) if heading >= 0 else [""] * len(others)
    names, label = None, axis.unit if axis else ""
    if len(others) and others[0] < variables[0]:
        names = [text or str(n) for n, text in enumerate(view.texts(samples, others[0]))]
        if AXIS_WORD.search(titles[0]) or (axis and view.orientation == "columns"):
            label, titles[0] = titles[0] or label, ""
    metadata = {
        title or f"field {column + 1}": view.cells.values_at(*view.place(samples, column))
        for title, column in zip(titles, others, strict=True)
        if title or names is None or column != others[0]
    }
    data = Dataset(
        block(view.numbers, samples, variables),
        axis.positions[variables] if axis and not axis.merely_counts else None,
        names,
        metadata=metadata,
        labels=[label],
    )
    return data.changed(
        note=f"Metadata, not spectrum: {listed(metadata, 12)}." * (len(metadata) > 1)
    )


def _holes(
    view: View, axis: Axis, samples: Indices, variables: Indices, others: Indices
) -> list[int]:
    """Columns that are part of the spectra, though their heading is no position."""
    holes = others[(variables[0] < others) & (others < variables[-1])].tolist()
    for edge, step in ((variables[0], -1), (variables[-1], 1)):
        column = edge + step
        if not 0 < column < view.numbers.shape[1] or len(variables) < 4:
            continue
        # The coordinates of a map have blank headings too, but no names before them.
        heading, before = view.texts(axis.line, np.array([column, 0]))
        if _NO_NAME.search(heading) and (heading or before or view.is_word[samples, 0].any()):
            with np.errstate(all="ignore"):
                values = view.numbers[np.ix_(samples, [column, edge, edge - step, edge - 2 * step])]
                gaps = np.abs(np.diff(values)).mean(axis=0)
                holes += [column] * bool(gaps[0] <= 3 * gaps[1:].max())
    return list(map(int, holes))


def _variables(view: View, axis: Axis | None, other: Axis | None, first: int) -> NDArray[np.bool_]:
    if axis:
        return np.isfinite(axis.positions)
    numbers, words = (
        np.count_nonzero(cells[first:], axis=0) for cells in (view.is_number, view.is_word)
    )
    is_variable = (numbers >= words) & np.logical_or.accumulate(numbers > words)
    if other:
        is_variable[: other.line + 1] = False
    if first and len(is_variable) > 1:
        corner, beside = view.texts(first - 1, np.arange(2))
        is_variable[0] &= bool(
            corner and (SAMPLE_WORD.match(beside) or not SAMPLE_WORD.match(corner))
        )
    return np.asarray(is_variable)


def _as_eem(view: View, top: Axis | None, side: Axis | None) -> Dataset:
    if side is None or top is None:
        raise InputError("an EEM needs wavelengths along its top and down its side")
    table = _spectra(view, top, side)
    values, down, across = table.values, side.positions[-len(table) :], table.axis
    # Emission lies at the longer wavelengths, and comes first.
    if across.mean() > down.mean():
        values, across, down = values.T, down, across
    return Dataset(
        values[None],
        down,
        axis2=across,
        labels=["Emission (nm)", "Excitation (nm)"],
        notes=[f"Read each table as one EEM. For spectra, pass {option('orientation', 'rows')}."],
    )
