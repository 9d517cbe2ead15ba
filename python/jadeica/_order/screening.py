"""Sets wild cells aside, and widens the search limit until the halves share nothing new."""

from __future__ import annotations

import itertools
import math

import numpy as np

from .. import _core
from .._checked import handle as new_handle
from .._dataset import Dataset
from .._result import Array, Indices

# Large rays hide small ones, and use up the orders that would predict them.
_MOST_ROUNDS = 6
# While the last three orders each add this much shared variance, more may lie beyond them.
_STILL_SHARING = 0.25
# Variables and samples count as noisy at these multiples of the median.
_NOISY_VARIABLE, _NOISY_SAMPLE = 2.5, 1.5


class Screening:
    """The data as the search sees them: with wild cells replaced, and perhaps with weights."""

    variable_noise: Array
    unpredicted: Array
    row_noise: Array

    def __init__(self, data: Dataset, handle: _core.Data) -> None:
        self.data, self.handle = data, handle
        self.wild: dict[tuple[int, int], float] = {}
        self.variable_weights: Array | None = None
        self.row_weights: Array | None = None

    @property
    def is_weighted(self) -> bool:
        return self.variable_weights is not None or self.row_weights is not None

    def quietened(self) -> Screening | None:
        """The same data with noisy variables and samples weighted down, if there are any."""
        other = Screening(self.data, self.handle)
        other.wild = dict(self.wild)
        other.variable_weights = _weights(self.unpredicted, _NOISY_VARIABLE)
        other.row_weights = _weights(self.row_noise, _NOISY_SAMPLE)
        if not other.is_weighted:
            return None
        other._reopen()
        return other

    def run(
        self, splits: list[list[Indices]], folds: list[Indices], limit: int, ceiling: int
    ) -> int:
        """Screens until nothing more is found. Returns the limit at which that was so."""
        limit, turns, rounds = min(limit, ceiling), itertools.cycle(splits), 0
        while True:
            if folds:
                self.handle.keep_folds(folds)

            found, noise, cross = self.handle.screen(next(turns), limit)
            self.variable_noise, self.unpredicted, self.row_noise = noise
            found = [cell for cell in found if self._stands_alone(*cell)]
            if found and rounds < _MOST_ROUNDS:
                rounds += 1
                self.wild.update({(row, column): value for row, column, value in found})
                self._reopen()
            elif limit < ceiling and cross.shape == (limit, limit) and _still_sharing(cross):
                limit = min(2 * limit, ceiling)
            else:
                return limit

    def _reopen(self) -> None:
        replaced = [(*cell, value) for cell, value in self.wild.items()]
        self.handle = new_handle(
            self.data,
            self.handle.threads,
            replaced=replaced,
            variable_weights=self.variable_weights,
            row_weights=self.row_weights,
        )

    def _stands_alone(self, row: int, column: int, expected: float) -> bool:
        """Not beside an earlier find, nor on a ridge of scatter, narrow on one axis only."""
        grid, values = self.data.grid, self.data.values[row]
        if any((row, column + step) in self.wild for step in (-2, 2)):
            return False
        if len(grid.shape) == 1:
            return True
        indices, stride = grid.indices(), math.prod(grid.shape[1:])
        beside = values[np.isin(indices, indices[column] + np.array([-stride, stride]))]
        excess = values[column] - expected
        return bool(len(beside) and np.all((values[column] - beside) / excess > 0.8))


def _still_sharing(cross: Array) -> bool:
    gained = np.sum(cross**2) - np.sum(cross[:-3, :-3] ** 2)
    return bool(gained > 3 * _STILL_SHARING)


def _weights(noise: Array, factor: float) -> Array | None:
    usual = np.median(noise)
    loud = noise > factor * usual
    if usual == 0 or not loud.any():
        return None
    return np.divide(usual, noise, out=np.ones_like(noise), where=loud)
