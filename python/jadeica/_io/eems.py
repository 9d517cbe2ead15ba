"""Tells an EEM from other tables with two axes, and its emission from its excitation."""

from __future__ import annotations

import re

import numpy as np

from .._base.arrays import Array
from .._data.dataset import Dataset
from .options import Options, option

LABELS = ["Emission (nm)", "Excitation (nm)"]
# Fluorimeters work between these wavelengths, in nm.
_SHORTEST, _LONGEST = 170, 1700
# Scatter reaches this far from the line of equal wavelengths.
_SCATTER = 25
# Emission at shorter wavelengths than the excitation is weaker than this share of the rest.
_DARK = 0.2
_EM_FIRST = re.compile(r"^\W*em\w*.*[/\\]\W*ex", re.IGNORECASE)
_EX_FIRST = re.compile(r"^\W*ex\w*.*[/\\]\W*em", re.IGNORECASE)


def are_wavelengths(*axes: Array) -> bool:
    return all(np.nanmin(axis) >= _SHORTEST and np.nanmax(axis) <= _LONGEST for axis in axes)


def emission_side(values: Array, down: Array, across: Array) -> str | None:
    """Light is emitted at longer wavelengths than it is absorbed, so one half of an EEM is dark."""
    shift = down[:, None] - across
    halves = [np.abs(values[side * shift > _SCATTER]) for side in (1, -1)]
    if not all(np.isfinite(half).any() for half in halves):
        return None
    below, above = (np.nanmean(half) for half in halves)
    if below == above == 0:
        # A blank. A detector's pixels have uneven wavelengths, and a monochromator whole ones.
        uneven = [bool(np.any(axis % 1)) for axis in (down, across)]
        return None if uneven[0] == uneven[1] else "rows" if uneven[0] else "columns"
    return "rows" if above < _DARK * below else "columns" if below < _DARK * above else None


def as_eem(
    values: Array, down: Array, across: Array, options: Options, corner: str = ""
) -> Dataset:
    by_corner = (
        "rows" if _EM_FIRST.search(corner) else "columns" if _EX_FIRST.search(corner) else None
    )
    by_range = "rows" if down.mean() >= across.mean() else "columns"
    # Programs disagree on which of "Ex/Em" is the side, so the light itself comes first.
    side = options.emission or emission_side(values, down, across) or by_corner or by_range
    if side == "columns":
        values, across, down = values.T, down, across
    note = (
        f"Read each table as one EEM, with emission in its {side} (see --emission). For spectra, "
        f"pass {option('orientation', 'rows')}."
    )
    return Dataset(values[None], down, axis2=across, labels=LABELS, notes=[note])
