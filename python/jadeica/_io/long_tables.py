"""Narrow tables in which the axis repeats: a line per value, or spectra one below the other."""

from __future__ import annotations

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base.arrays import Indices
from .._base.errors import InputError
from .._data.dataset import Dataset
from .._data.grid import numbering
from .._data.headings import AXIS_WORD, is_monotonic
from .cells import Cells
from .eems import LABELS, are_wavelengths, as_eem
from .folder import combine
from .images import as_map
from .options import Options, option

# Keys, a position and a value.
_WIDEST = 5
_FEWEST_POINTS = 8
_MOSTLY = 0.7
_COORDINATE = re.compile(r"([xy]|row|col(umn)?|field)(\b|_|pos)", re.IGNORECASE)
_TITLE = re.compile(r"\W*(?:title|name|sample)\s*[=:]\s*(.+)", re.IGNORECASE)


def long_table(cells: Cells, options: Options) -> Dataset | None:
    filled = cells.is_number | cells.is_word if cells.numbers.shape[1] <= 4 * _WIDEST else None
    if filled is None or len(filled) < 2 * _FEWEST_POINTS:
        return None
    width = int(np.median(filled.sum(axis=1)))
    if not 3 <= width <= _WIDEST:
        return None
    rows = np.flatnonzero(
        filled[:, : width - 1].all(axis=1)
        & (cells.is_word[:, :width].sum(axis=1) < width - 1)
        & ~cells.is_word[:, width - 1]
    )
    if len(rows) < 2 * _FEWEST_POINTS:
        return None
    titles = (
        [
            text
            for text in cells.texts_at(max(rows[0] - 1, 0), np.arange(2 * width)[: filled.shape[1]])
            if text
        ]
        if rows[0]
        else []
    )
    titles = titles if len(titles) == width else [""] * width
    numeric = [column for column in range(width - 1) if cells.is_number[rows, column].all()]
    named = [
        column
        for column in numeric
        if AXIS_WORD.search(titles[column].lstrip("#"))
        and titles[column].lstrip("#").lower() != "x"
    ]
    if not numeric:
        return None
    along = (named or numeric)[-1]
    axis, places = _in_order_of_appearance(cells.numbers[rows, along])
    if not is_monotonic(axis):
        axis, places = np.unique(cells.numbers[rows, along], return_inverse=True)
    if not _FEWEST_POINTS <= len(axis) <= len(rows) // 2:
        return None
    # The values come last, unless known values of the samples follow them.
    after = [column for column in (*numeric, width - 1) if column > along]
    measured = max(after[::-1], key=lambda column: len(np.unique(cells.numbers[rows, column])))
    keys = [column for column in range(width) if column not in (along, measured)]
    codes = [np.unique(cells.values_at(rows, column), return_inverse=True)[1] for column in keys]
    combined, samples = _in_order_of_appearance(
        np.ravel_multi_index(codes, [code.max() + 1 for code in codes])
    )
    if len(combined) * len(axis) > 2 * len(rows):
        return None
    if len(np.unique(samples * len(axis) + places)) < len(rows):
        if not named:
            return None
        raise InputError(
            "it seems to hold a line per value, but a sample has some position twice: "
            "give each sample its own key"
        )
    values = np.full((len(combined), len(axis)), np.nan)
    values[samples, places] = cells.numbers[rows, measured]
    firsts = rows[np.unique(samples, return_index=True)[1]]
    metadata = {
        titles[column].lstrip("#") or f"field {column + 1}": cells.values_at(firsts, column)
        for column in keys
    }
    naming = [column for column in keys if column < measured] or keys
    names = map(" ".join, zip(*(cells.texts_at(firsts, column) for column in naming), strict=True))
    data = Dataset(
        values,
        axis,
        list(names),
        metadata=metadata,
        labels=[titles[along].lstrip("#")],
        notes=["Read as a long table, with a line per value."],
    )
    return _shaped(data, options)


def _shaped(data: Dataset, options: Options) -> Dataset:
    """Two numeric keys are a map's coordinates, and one may be an excitation."""
    keys = [column for column in data.metadata.values() if column.dtype.kind == "f"]
    are_places = all(map(_COORDINATE.match, data.metadata))
    if (
        are_places
        and len(keys) == len(data.metadata) == 2
        and (image := as_map(data, *keys)) is not None
    ):
        return image
    is_excitation = any(
        re.match(r"(ex|em)", name, re.I) for name in data.metadata
    ) and are_wavelengths(data.axis, *keys)
    if len(keys) == 1 and (
        options.orientation == "eem" or (is_excitation and not options.orientation)
    ):
        return as_eem(np.asarray(data.values, float), keys[0], data.axis, options)
    return data


def _in_order_of_appearance(values: NDArray[Any]) -> tuple[NDArray[Any], Indices]:
    distinct, firsts, places = np.unique(values, return_index=True, return_inverse=True)
    order = np.argsort(firsts)
    return distinct[order], np.argsort(order)[places]


def stacked_spectra(cells: Cells, options: Options) -> Dataset | None:
    if not 2 <= cells.numbers.shape[1] <= 8 * _WIDEST or len(cells.numbers) < 2 * _FEWEST_POINTS:
        return None
    counts = cells.is_number.sum(axis=1)
    rows = np.flatnonzero((counts == 2) & cells.is_number[:, :2].all(axis=1))
    if 2 * len(rows) < np.count_nonzero(counts) or len(rows) < 2 * _FEWEST_POINTS:
        return None
    x = cells.numbers[rows, 0]
    steps = np.diff(x) * np.sign(np.median(np.diff(x)))
    # A new spectrum goes back over most of the axis, and a change of detector only a little.
    runs = np.split(rows, 1 + np.flatnonzero(steps < -0.5 * np.ptp(x)))
    if len(runs) < 2 or any(
        len(run) < _FEWEST_POINTS or not is_monotonic(cells.numbers[run, 0]) for run in runs
    ):
        return None
    titles = [found[1] for text in cells.texts.values() if (found := _TITLE.fullmatch(text))]
    names = titles if len(titles) == len(runs) else list(numbering(len(runs)))
    parts = [Dataset([cells.numbers[run, 1]], cells.numbers[run, 0]) for run in runs]
    data = combine(parts, names, names, options)
    is_bare = rows[-1] - rows[0] + 1 == len(rows) and are_wavelengths(data.axis) and len(runs) > 3
    if options.orientation == "eem" or (
        is_bare and options.orientation is None and (options.one_of_many or _has_moving_ridge(data))
    ):
        note = (
            f"Read stacked spectra as one EEM. The file does not give the excitations. "
            f"For spectra, pass {option('orientation', 'rows')}."
        )
        return Dataset(
            data.values.T[None], data.axis, labels=[LABELS[0], "Excitation (number)"], notes=[note]
        )
    if is_bare and options.orientation is None:
        raise InputError(
            f"these {len(runs)} stacked spectra could be samples or one EEM: pass "
            f"{option('orientation', 'rows')} or {option('orientation', 'eem')}"
        )
    return data.changed(notes=("Read as spectra one below the other.", *data.notes[1:]))


def _has_moving_ridge(data: Dataset) -> bool:
    """Scatter is the sharpest peak of each scan, and moves on with the excitation."""
    sharpness = -np.diff(np.nan_to_num(data.values), 2)
    return bool(np.mean(np.diff(sharpness.argmax(axis=1)) > 0) > _MOSTLY)
