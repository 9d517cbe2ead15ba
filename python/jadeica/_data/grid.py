"""Where the variables lie: their axes, how they fold, and which of them are in use."""

from __future__ import annotations

import functools
import math
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._base.arrays import Array, Columns, Flags, Indices
from .._base.result import record

# A step this many times the steps around it is a gap in the axis. One dropped point is not.
_GAP = 2.5
# Positions this share of a step apart are equal, which allows for the digits that text files drop.
_SAME = 0.05


@record
class Grid:
    """The variables of one sample. Several axes (an EEM) are unfolded in C order."""

    shape: tuple[int, ...]
    axes: tuple[Array | None, ...]
    """Positions along each axis, or None where they are unknown."""
    labels: tuple[str, ...]
    kept: Indices | None = None
    """The unfolded variables in use, or None for all."""
    names: tuple[str, ...] = ()
    """The headings of variables that lie on no axis, such as Fe and Cu."""

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def ticks(self, axis: int = 0) -> Array:
        """The positions along one whole axis, or their numbers if they are unknown."""
        positions = self.axes[axis]
        return np.arange(self.shape[axis], dtype=float) if positions is None else positions

    def label(self, axis: int = 0) -> str:
        unnamed = "Variable" if self.axes[axis] is None else "Axis"
        return self.labels[axis] or (unnamed if len(self.shape) == 1 else f"{unnamed} {axis + 1}")

    def indices(self) -> Indices:
        return np.arange(self.size) if self.kept is None else self.kept

    def coordinates(self) -> list[Array]:
        """Per axis, the position of every variable in use."""
        places = np.unravel_index(self.indices(), self.shape)
        return [self.ticks(axis)[place] for axis, place in enumerate(places)]

    @property
    def is_eem(self) -> bool:
        return len(self.shape) == 2 and min(self.shape) > 1

    def cells(self) -> NDArray[np.uintp] | None:
        """For an EEM, each variable's index along emission, and below that along excitation."""
        if not self.is_eem:
            return None
        return np.array(np.unravel_index(self.indices(), self.shape), np.uintp)

    def columns(self) -> Columns:
        if self.names and self.names != numbering(self.size):
            return {"variable": [self.names[index] for index in self.indices()]}
        return {self.label(axis): values for axis, values in enumerate(self.coordinates())}

    @property
    def axis(self) -> Array:
        return self.coordinates()[0] if len(self.shape) == 1 else self.ticks(0)

    def where(self, column: int) -> str:
        """A variable in use, in words."""
        original = int(column if self.kept is None else self.kept[column])
        if self.axes[0] is None:
            return f"column {original}"
        place = np.unravel_index(original, self.shape)
        position = " / ".join(f"{self.ticks(axis)[index]:g}" for axis, index in enumerate(place))
        return f"{position} (column {original})"

    def adjacent(self) -> Flags | None:
        """Whether each variable in use directly precedes the next, with no gap or fold between.

        None if all do.
        """
        last = self.axes[-1]
        gaps = None if last is None else _gaps(last)
        if self.kept is None and len(self.shape) == 1:
            return None if gaps is None else ~gaps
        indices = self.indices()
        ends_run = np.append(np.zeros(self.shape[-1] - 1, bool) if gaps is None else gaps, True)
        return np.asarray((np.diff(indices) == 1) & ~ends_run[indices[:-1] % self.shape[-1]])

    def run_lengths(self) -> list[int]:
        """The lengths of the stretches of variables in use that have no gap inside."""
        adjacent = self.adjacent()
        breaks = () if adjacent is None else np.flatnonzero(~adjacent) + 1
        return list(
            map(int, np.diff([0, *breaks, self.size if self.kept is None else len(self.kept)]))
        )

    def keeping(self, wanted: NDArray[np.bool_]) -> Grid:
        return self if wanted.all() else replace(self, kept=self.indices()[wanted])

    def fold(self, rows: ArrayLike) -> Array:
        """Rows over the variables in use, in the samples' own shape, with NaN at the others."""
        rows = np.asarray(rows)
        whole = np.full((*rows.shape[:-1], self.size), np.nan)
        whole[..., self.indices()] = rows
        return whole.reshape(*rows.shape[:-1], *self.shape)


def same_positions(first: Array, second: Array) -> bool:
    if first.shape != second.shape:
        return False
    step = np.ptp(first) / max(len(first) - 1, 1)
    return bool(np.all(np.abs(first - second) <= _SAME * step))


def _gaps(positions: Array) -> NDArray[np.bool_] | None:
    """Per step, whether the axis jumps, stands still or turns back there. None if it never does."""
    steps = np.diff(positions)
    if len(steps) < 2:
        return None
    if np.count_nonzero(steps < 0) > len(steps) / 2:
        steps = -steps
    if 0 < steps.max() <= _GAP * steps.min():
        return None
    # The wider side counts, so that a change of resolution is no gap.
    padded = np.pad(np.abs(steps), 3)
    usual = np.median(np.lib.stride_tricks.sliding_window_view(padded, 3), axis=1)
    around = np.maximum(usual[: len(steps)], usual[4:])
    gaps = (steps <= 0) | ((steps > _GAP * around) & (around > 0))
    return gaps if gaps.any() else None


@functools.lru_cache(maxsize=4)
def numbering(count: int) -> tuple[str, ...]:
    """ "0", "1", ...: what rows or variables with no names are called."""
    return tuple(map(str, range(count)))
