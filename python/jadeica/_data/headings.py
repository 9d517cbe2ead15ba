"""Reads positions on an axis from the headings of columns."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base.arrays import Array

# A number, perhaps with a prefix or a unit: 1100, X1100, nm_1100, 1100 nm, 1650.5 cm-1.
_HEADING = re.compile(r"([^\W\d]*[ _]?)([-+]?\d+(?:[.,]\d+)?(?:[eE][-+]?\d+)?)(\s*[^\d\s.,].*)?")
AXIS_WORD = re.compile(
    r"wave|raman|shift|lambda|λ|cm.?.?[1¹]|1/cm|\bnm\b|ppm|m/z|energy|freq|2.?(theta|θ)|^(x|wn|wl|axis)$",
    re.I,
)
_UNIT = re.compile(r"[nµμu]m|k?ev|[kmg]?hz|m?s|min|°|deg|amu|da")
# Pb206 and 207Pb are names, and A400, A402, ... a spectrum. What tells them apart is that a
# spectrum has many points, and nearly all of the numbered headings.
_FEWEST_AFFIXED, _SHARE_AFFIXED = 8, 0.9


def heading_positions(headings: Sequence[Any]) -> tuple[Array, str]:
    """The axis position in each heading, NaN where there is none, and the unit that they share."""
    matches = [_HEADING.fullmatch(str(heading).strip()) for heading in headings]
    forms = [match and (match[1].casefold(), (match[3] or "").casefold()) for match in matches]
    positions, unit = np.full(len(forms), np.nan), ""
    counts = Counter(filter(None, forms))
    if not counts:
        return positions, unit
    usual, count = counts.most_common(1)[0]
    affixes = filter(None, (affix.strip(" _()[]") for affix in usual))
    marks_an_axis = all(AXIS_WORD.search(affix) or _UNIT.fullmatch(affix) for affix in affixes)
    if not marks_an_axis and count < max(_FEWEST_AFFIXED, _SHARE_AFFIXED * counts.total()):
        return positions, unit
    for index, (match, form) in enumerate(zip(matches, forms, strict=True)):
        if match and form == usual:
            positions[index], unit = float(match[2].replace(",", ".")), (match[3] or "").strip()
    return positions, unit


def is_monotonic(positions: NDArray[Any]) -> bool:
    steps = np.diff(positions)
    return bool(np.isfinite(positions).all() and ((steps > 0).all() or (steps < 0).all()))
