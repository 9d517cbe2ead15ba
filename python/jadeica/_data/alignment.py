"""The one rule by which rows and variables are matched: by label wherever both sides have labels.

Labels that agree only in part are refused. Position decides only if a side has no labels, or if
it merely counts and shares no label with the other.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from .._base.arrays import Array, Indices
from .._base.errors import InputError
from .._base.words import listed
from .grid import Grid, same_positions
from .headings import heading_positions

Names = Sequence[str]
_BY_POSITION = "or pass a plain array to match by position"


def row_places(
    given: Names | None, count: int, wanted: Names | None, needed: int, subject: str
) -> Indices | None:
    """Where each of `needed` wanted rows is among `count` given ones. None: they are in place.

    Args:
        given, wanted: the rows' names, or None if they have none.
        subject: what messages call the given side.
    """
    if given is not None and wanted is not None and not _unrelated_numbering(given, wanted):
        return _name_places(given, wanted, subject, "rows")
    if count != needed:
        raise InputError(f"{subject}: there are {count} rows, and the same {needed} are needed")
    return None


def variable_places(given: Grid, wanted: Grid) -> Indices | None:
    """Where each variable of the whole `wanted` grid is in `given`. None: they are in place."""
    if given.names and wanted.names and not _unrelated_numbering(given.names, wanted.names):
        return _name_places(given.names, wanted.names, "the data", "variables")
    if given.size != wanted.size:
        raise InputError(
            f"the data have {given.size} variables and the model's axis has {wanted.size}: "
            "measure or interpolate them on the model's axis"
        )
    if len(given.shape) != len(wanted.shape) and 1 in (len(given.shape), len(wanted.shape)):
        # One side is unfolded, and so has lost its axes.
        return None
    if given.shape != wanted.shape:
        raise InputError(f"a sample is {given.shape}, and the model's axes are {wanted.shape}")
    by_axis = [_axis_places(given, wanted, axis) for axis in range(len(wanted.shape))]
    if all(places is None for places in by_axis):
        return None
    unfolded = np.arange(given.size).reshape(given.shape)
    for axis, places in enumerate(by_axis):
        if places is not None:
            unfolded = unfolded.take(places, axis)
    return unfolded.ravel()


def _axis_places(given: Grid, wanted: Grid, axis: int) -> Indices | None:
    if any(grid.axes[axis] is None and not grid.names for grid in (given, wanted)):
        return None
    theirs, ours = _positions(given, axis), _positions(wanted, axis)
    if theirs is not None and ours is not None:
        if same_positions(ours, theirs):
            return None
        if same_positions(ours, theirs[::-1]):
            return np.arange(len(ours))[::-1]
        if same_positions(np.sort(ours), np.sort(theirs)):
            return np.argsort(theirs, kind="stable")[np.argsort(np.argsort(ours, kind="stable"))]
    counting = any(grid.axes[axis] is None and _counts(grid.names) for grid in (given, wanted))
    if counting and (
        theirs is None
        or ours is None
        or np.isin(theirs, ours).mean() < 0.5
        or bool(given.names and wanted.names)
    ):
        return None
    if theirs is None or ours is None:
        raise InputError(
            f"the data's variables ({_described(given)}) are not the model's "
            f"({_described(wanted)}): give the same headings, {_BY_POSITION}"
        )
    raise InputError(
        f"the data's axis ({theirs[0]:g} to {theirs[-1]:g}) does not match the model's "
        f"({ours[0]:g} to {ours[-1]:g}): interpolate the data on the model's axis"
    )


def _positions(grid: Grid, axis: int) -> Array | None:
    if grid.axes[axis] is not None:
        return grid.axes[axis]
    positions = heading_positions(grid.names)[0]
    return positions if np.isfinite(positions).all() else None


def _described(grid: Grid) -> str:
    return listed(grid.names, 3) or f"{grid.ticks()[0]:g} to {grid.ticks()[-1]:g}"


def _name_places(given: Names, wanted: Names, subject: str, noun: str) -> Indices | None:
    """Names match in any letter case, unless only their case tells them apart."""
    if given is wanted or tuple(given) == tuple(wanted):
        return None
    theirs, ours = list(map(_key, given)), list(map(_key, wanted))
    if len(set(theirs)) < len(set(given)) or len(set(ours)) < len(set(wanted)):
        theirs, ours = list(given), list(wanted)
    if theirs == ours:
        return None
    places, needed = {key: place for place, key in enumerate(theirs)}, set(ours)
    if absent := [name for name, key in zip(wanted, ours, strict=True) if key not in places]:
        others = [name for name, key in zip(given, theirs, strict=True) if key not in needed]
        instead = f" (not needed are {listed(others)})" if others else ""
        raise InputError(
            f"{subject}: the {noun} {listed(absent)} are missing{instead}: "
            f"give the same names, {_BY_POSITION}"
        )
    times = Counter(theirs) | Counter(ours)
    if repeated := {name: 0 for name, key in zip(wanted, ours, strict=True) if times[key] > 1}:
        raise InputError(
            f"{subject}: the {noun} are in another order, and {listed(repeated)} each name "
            f"several: make the names unique, {_BY_POSITION}"
        )
    return np.array([places[key] for key in ours])


def _unrelated_numbering(given: Names, wanted: Names) -> bool:
    if given is wanted or tuple(given) == tuple(wanted):
        return False
    counting = [_counts(given), _counts(wanted)]
    return all(counting) or (any(counting) and _keys(given).isdisjoint(_keys(wanted)))


def _counts(names: Names) -> bool:
    """0, 1, 2 and V1, V2, V3 are what programs call things that have no name."""
    first = re.fullmatch(r"([VX]?)([01])", names[0])
    return first is not None and all(
        name == f"{first[1]}{number}" for number, name in enumerate(names, int(first[2]))
    )


def _key(name: str) -> str:
    return name.strip().casefold()


def _keys(names: Names) -> set[str]:
    return set(map(_key, names))
