"""Puts the count of sources, and what lies beyond it, into words."""

from __future__ import annotations

from collections import Counter

import numpy as np

from .._base.words import counted, listed
from .._data.dataset import Dataset
from .._data.mixtures import Mixtures
from .counting import GAP, Cause, Count
from .principal import Principal

# A detector is clipped if this many cells hold the very largest value.
_CLIPPED_CELLS = 5
_CAUSES: dict[Cause, tuple[str, str]] = {
    "shift": ("bands that shift or change width", "align the spectra"),
    "bend": (
        "a detector that is not linear",
        "dilute, or keep a range without the strongest bands",
    ),
    "background": ("a changing background", "correct the baseline"),
}


def reason_for(count: Count, principal: Principal) -> str:
    """Why this many, from the sizes alone."""
    number, span = counted(count.n_components), count.span
    stand = "stands" if count.n_components == 1 else "stand"
    if count.ends_on == "all":
        return (
            f"All {number} that so few samples or variables can hold are structure, so there may "
            "be more: measure more."
        )
    if span >= len(principal):
        return f"Nothing but rounding is left after {number}." if principal.is_exact else ""
    drop, size = principal.drop[span - 1], principal.size[span]
    if count.ends_on == "floor" and count.significant == span:
        return f"{number} {stand} above a level floor of noise, the last {drop:.1f} times as high."
    if drop >= GAP:
        return f"After {number} the sizes drop: the next is {drop:.1f} times smaller."
    return (
        f"{number} {'matters' if count.n_components == 1 else 'matter'}: the next is "
        f"{100 * size:.2g}% of the variation between the samples."
    )


def beyond_the_sources(count: Count, principal: Principal, data: Dataset) -> str:
    """What the significant components that were not counted look like, and the remedy."""
    if not count.causes:
        return ""
    times = Counter(count.causes.values())
    parts = [
        f"{times[cause]} like {what} ({remedy})"
        for cause, (what, remedy) in _CAUSES.items()
        if times[cause]
    ]
    if times["sample"]:
        rows = (
            principal.main_row(index)[0]
            for index, cause in count.causes.items()
            if cause == "sample"
        )
        names = listed(dict.fromkeys(repr(data.names[row]) for row in rows), 3)
        parts.append(f"{times['sample']} mostly in one sample (check {names}, or leave it out)")
    if times[""]:
        parts.append(f"{times['']} of no known cause (minor compounds, scatter or drift)")
    others = (
        "1 further component is"
        if len(count.causes) == 1
        else f"{len(count.causes)} further components are"
    )
    return f"{others} real but not counted: {'; '.join(parts)}.{_clipping(data)}"


def _clipping(data: Dataset) -> str:
    sample = data.values[:: 1 + len(data) // 1000]
    at_top = sample == sample.max()
    # Spectra that were scaled to their highest point reach it once each.
    if at_top.sum() < _CLIPPED_CELLS or at_top.sum(axis=1).max() < 2:
        return ""
    place = data.grid.where(int(at_top.sum(axis=0).argmax()))
    return (
        f" The detector seems clipped at {sample.max():g}, around {place}: keep a range without it."
    )


def notes_on(mixtures: Mixtures) -> list[str]:
    """What was done to the data for the search."""
    data, notes = mixtures.data, []
    if cells := mixtures.replaced:
        places = (
            f"sample {data.names[row]} at {data.grid.where(column)}" for row, column, _ in cells
        )
        notes.append(
            f"Set aside {counted(len(cells), 'wild cell')}, such as cosmic rays leave: "
            f"{listed(places, 20)}."
        )
    by_variable = mixtures.variable_weights
    if by_variable is not None and not by_variable.all():
        stuck = np.flatnonzero(by_variable == 0)
        notes.append(
            f"Gave no weight to {counted(len(stuck), 'variable')} with the same value in every "
            f"sample, first {data.grid.where(int(stuck[0]))}."
        )
        by_variable = np.where(by_variable == 0, 1, by_variable)
    for weights, noun, name in (
        (by_variable, "noisy variable", data.grid.where),
        (mixtures.row_weights, "noisy or unusual sample", data.names.__getitem__),
    ):
        if weights is not None and weights.min() < 1:
            lowered = counted(int((weights < 1).sum()), noun)
            notes.append(
                f"So that they hide no source, weighted down {lowered}, most of all "
                f"{name(int(weights.argmin()))}."
            )
    return notes
