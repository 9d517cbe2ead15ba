"""Where the variables lie: their axes, how they fold, and which of them are in use."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._result import Array, Columns, Indices, record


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

    def columns(self) -> Columns:
        if self.names:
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

    def adjacent(self) -> bytes | None:
        """Whether each variable in use directly precedes the next, with no gap or fold between."""
        if self.kept is None and len(self.shape) == 1:
            return None
        indices = self.indices()
        return bytes((np.diff(indices) == 1) & (indices[1:] % self.shape[-1] != 0))

    def keeping(self, wanted: NDArray[np.bool_]) -> Grid:
        return self if wanted.all() else replace(self, kept=self.indices()[wanted])

    def fold(self, rows: ArrayLike) -> Array:
        """Rows over the variables in use, in the samples' own shape, with NaN at the others."""
        rows = np.asarray(rows)
        whole = np.full((*rows.shape[:-1], self.size), np.nan)
        whole[..., self.indices()] = rows
        return whole.reshape(*rows.shape[:-1], *self.shape)


def same_positions(first: Array, second: Array) -> bool:
    """Equal to a twentieth of a step, which allows for the digits that text files drop."""
    if first.shape != second.shape:
        return False
    step = np.ptp(first) / max(len(first) - 1, 1)
    return bool(np.all(np.abs(first - second) <= 0.05 * step))
