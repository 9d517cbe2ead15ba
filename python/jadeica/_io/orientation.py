"""Decides which way a wide table lies. Labels come first, then axes, then shape and smoothness."""

from __future__ import annotations

import re
from typing import NamedTuple

import numpy as np

from .._base.arrays import Array
from .._data.headings import AXIS_WORD
from .view import ID_WORD, SAMPLE_WORD, Axis, View

# Spectra are smoother than this, and samples in no particular order are rougher.
_UNORDERED, _ROUGH = 0.8, 1.4
# Smooth rows of at least this many points are spectra.
_FEWEST = 32
# Between two unlabelled axes, one this many times as long is that of the spectra.
_LONGER = 4
# Smoothness is judged on this many rows and columns.
_JUDGED = 2000
_SERIES_WORD = re.compile(r"^\W*(time|t|temp\w*|ph|potential|retention.*)\b", re.IGNORECASE)


class Signs(NamedTuple):
    view: View
    """Of the table as the file has it."""
    top: Axis | None
    side: Axis | None
    """The axes that say more than 1, 2, 3."""
    corner: str
    sample: Array


def orientation_of(view: View, top: Axis | None, side: Axis | None) -> str | None:
    """Either "rows" or "columns", or None if both fit."""
    corner = view.texts(min(top.line if top else view.headings - 1, len(view.numbers) - 1), 0)[0]
    sample = view.numbers[view.headings + 1 :, 1:][:_JUDGED, :_JUDGED]
    is_named = bool(AXIS_WORD.search(corner))
    # 101, 102, 103 beside rows in no particular order are sample numbers.
    if (
        side
        and not is_named
        and (side.merely_counts or (side.is_consecutive and roughness(sample.T) > _ROUGH))
    ):
        side = None
    signs = Signs(view, None if top is None or top.merely_counts else top, side, corner, sample)
    for rule in (_by_names, _by_corner, _by_axes, _by_smoothness):
        if orientation := rule(signs):
            return orientation
    return None


def _by_names(signs: Signs) -> str | None:
    view = signs.view
    height, width = view.numbers.shape
    names_down = view.is_word[view.headings + 1 :, 0]
    if height == 1 or 2 * names_down.sum() > len(names_down) > 0:
        return "rows"
    return "columns" if width == 1 or (width == 2 and height > 3) else None


def _by_corner(signs: Signs) -> str | None:
    view, top, side, corner, _ = signs
    height, width = view.numbers.shape
    if AXIS_WORD.search(corner) and side:
        # It heads the column below it, unless that starts from nothing, as times and numbers do.
        return (
            "rows"
            if top and _starts_low(side) and not _starts_low(top) and width > height
            else "columns"
        )
    if top and _SERIES_WORD.search(corner):
        return "rows"
    if SAMPLE_WORD.match(corner) and (top or not side or width > height):
        return "rows"
    ends_in_names = view.headings and ID_WORD.fullmatch(view.texts(0, width - 1)[0])
    return "rows" if ends_in_names and not side else None


def _starts_low(axis: Axis) -> bool:
    return bool(np.nanmin(axis.positions) < 0.05 * np.nanmax(axis.positions))


def _by_axes(signs: Signs) -> str | None:
    height, width = signs.view.numbers.shape
    if signs.top is None or signs.side is None:
        return "rows" if signs.top else "columns" if signs.side else None
    if max(height, width) >= _LONGER * min(height, width):
        return "rows" if width > height else "columns"
    return None


def _by_smoothness(signs: Signs) -> str | None:
    if signs.top and signs.side:
        return None
    height, width = signs.view.numbers.shape
    along, downward = roughness(signs.sample), roughness(signs.sample.T)
    if 2 * downward < along and height > width and along > _UNORDERED:
        return "columns"
    is_smooth = 2 * along < downward or (along < _UNORDERED and width >= _FEWEST)
    return "rows" if width >= height or is_smooth else None


def roughness(sample: Array) -> float:
    """Durbin-Watson along the rows, of what is left when row and column means are removed."""
    if min(sample.shape) < 2:
        return 1.0
    sample = np.nan_to_num(sample, posinf=0, neginf=0)
    sample = sample / (np.abs(sample).max() or 1.0)
    sample -= sample.mean(axis=0)
    sample -= sample.mean(axis=1, keepdims=True)
    return float(np.mean(np.diff(sample) ** 2) / (np.mean(sample**2) + np.finfo(float).tiny))
