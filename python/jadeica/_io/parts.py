"""Parts a table's spectra from their axis, names and metadata."""

from __future__ import annotations

import re

import numpy as np
from numpy.typing import NDArray

from .._base.arrays import Indices
from .._base.errors import InputError
from .._base.words import counted, listed
from .._data.dataset import Dataset
from .._data.headings import AXIS_WORD, is_monotonic
from .view import ID_WORD, SAMPLE_WORD, Axis, View, block

_NO_NAME = re.compile(r"\d\d|^\W*$|^#|^(nan|inf|n/a)$", re.IGNORECASE)
_SUMMARY = re.compile(r"(mean|average|avg|median|r?sd|std|st(andard)?\.? ?dev\w*|min|max)\W*", re.I)


def spectra_of(view: View, axis: Axis | None, other: Axis | None) -> Dataset:
    """`other` runs across the spectra. Its numbers are their names."""
    leading = axis is not None and axis.line <= view.headings + 1
    first = max(view.headings, axis.line + 1 if axis and leading else 0)
    is_variable = _variables(view, axis, other, first)
    variables, others = np.flatnonzero(is_variable), np.flatnonzero(~is_variable)
    has_numbers = view.is_number[first:].any(axis=1)
    samples = first + np.flatnonzero(has_numbers)
    if axis and len(samples):
        if holes := _holes(view, axis, samples, variables, others):
            raise view.cells.complaint(
                view.place(axis.line, holes[0]), "inside the axis: give its position"
            )
        samples = _without_axes(view, axis, samples, variables)
    if not len(samples) or not len(variables):
        raise InputError("it holds headings but no spectra")
    words = block(view.is_word, samples, variables)
    if words.any():
        row, column = np.argwhere(words)[0]
        remedy = "among the numbers: correct it, or empty the cell to mark it as missing"
        raise view.cells.complaint(view.place(samples[row], variables[column]), remedy)

    data = _labelled(view, axis, axis.line if axis else first - 1, samples, variables, others)
    if len(empty := first + np.flatnonzero(~has_numbers)):
        lines = f"{counted(len(empty), view.orientation[:-1])} with no numbers"
        data = data.omitting(f"Left out {lines}: {listed(map(repr, view.texts(empty, 0)))}.")
    is_summary = np.array([bool(_SUMMARY.fullmatch(name)) for name in data.names])
    if is_summary.any() and (~is_summary).sum() > 1:
        summaries = listed(repr(name) for name in np.array(data.names)[is_summary].tolist())
        data = data.select(~is_summary).omitting(f"Left out {summaries}, which sum up the others.")
    return data


def _without_axes(view: View, axis: Axis, samples: Indices, variables: Indices) -> Indices:
    """Some programs repeat the axis before every spectrum, or give it again in another unit."""
    ends = variables[[0, len(variables) // 2, -1]]
    samples = samples[(view.numbers[np.ix_(samples, ends)] != axis.positions[ends]).any(axis=1)]
    named = len(samples) and AXIS_WORD.search(view.texts(samples[0], 0)[0])
    skipped = int(bool(named) and is_monotonic(view.numbers[samples[0], variables]))
    return np.asarray(samples[skipped:])


def _labelled(
    view: View,
    axis: Axis | None,
    heading: int,
    samples: Indices,
    variables: Indices,
    others: Indices,
) -> Dataset:
    """`heading` is the row that titles the other columns, or -1. The first of those gives names."""
    titles = view.texts(heading, others) if heading >= 0 else [""] * len(others)
    names, label, by_rows = None, axis.unit if axis else "", view.orientation == "rows"
    if len(others) and others[0] < variables[0]:
        names = [text or str(n) for n, text in enumerate(view.texts(samples, others[0]))]
        numbers = np.nan_to_num(view.numbers[samples, others[0]], posinf=0, neginf=0)
        measured = (
            by_rows and titles[0] and not SAMPLE_WORD.match(titles[0]) and np.any(numbers % 1)
        )
        if measured or len(set(names)) == 1 < len(names):
            names = None
        if AXIS_WORD.search(titles[0]) or (axis and not by_rows):
            label, titles[0] = titles[0] or label, ""
    metadata = {
        title or f"field {column + 1}": view.cells.values_at(*view.place(samples, column))
        for title, column in zip(titles, others, strict=True)
        if title or column != others[0] or column > variables[0]
    }
    data = Dataset(
        block(view.numbers, samples, variables),
        axis.positions[variables] if axis and not axis.merely_counts else None,
        names,
        metadata=metadata,
        labels=[label],
    )
    if heading >= 0 and (axis is None or (by_rows and axis.merely_counts)):
        data = data.headed(view.texts(heading, variables))
    return data.noting(f"Metadata, not spectrum: {listed(metadata, 12)}.") if metadata else data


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
                if gaps[0] <= 3 * gaps[1:].max():
                    holes.append(column)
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
    leading = np.nan_to_num(view.numbers[first:, :4], posinf=0, neginf=0)
    whole = (leading % 1 == 0).all(axis=0)
    if (
        len(is_variable) > 4
        and whole[0]
        and not whole[1:].any()
        and len(set(leading[:, 0])) == len(leading) > 3
    ):
        # Distinct whole numbers beside measurements are sample numbers.
        is_variable[0] = False
    if first and len(is_variable) > 1:
        corner, beside, last = view.texts(first - 1, np.array([0, 1, -1]))
        is_variable[-1] &= bool(last == beside or not ID_WORD.fullmatch(last))
        is_variable[0] &= bool(
            corner and (SAMPLE_WORD.match(beside) or not SAMPLE_WORD.match(corner))
        )
    return np.asarray(is_variable)
