"""Sets wild cells aside, and widens the search limit until the halves share nothing new."""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from .. import _core
from .._base.arrays import Array, Indices
from .._data.dataset import Dataset
from .._data.mixtures import Cell, Mixtures
from .._ica.wild_cells import WILD_LIMITS
from . import limits


class Screened(NamedTuple):
    mixtures: Mixtures
    """With the wild cells replaced."""
    limit: int
    noise: _core.Screening
    """From the last round, in which nothing more was found."""

    def weighted(self) -> Mixtures | None:
        """The same data with noisy variables and samples weighted down, if there are any."""
        by_variable = _core.noise_weights(self.noise.unpredicted, limits.NOISY_VARIABLE)
        by_row = _core.noise_weights(self.noise.row_noise, limits.NOISY_SAMPLE)
        if by_variable is None and by_row is None:
            return None
        present = self.mixtures.variable_weights
        if present is not None:
            by_variable = present if by_variable is None else present * by_variable
        return self.mixtures.adjusted(self.mixtures.replaced, by_variable, by_row)


def screened(
    mixtures: Mixtures, splits: list[list[Indices]], folds: list[Indices], limit: int, ceiling: int
) -> Screened:
    """Screens with each split in turn, from `limit` orders up to `ceiling`."""
    wild = {(row, column): value for row, column, value in mixtures.replaced}
    limit, turns, rounds = min(limit, ceiling), itertools.cycle(splits), 0
    while True:
        if folds:
            mixtures.core.keep_folds(folds)
        found = mixtures.core.screen(next(turns), limit, WILD_LIMITS)
        cells = [
            cell
            for cell in found.wild
            if cell[:2] not in wild and _stands_alone(mixtures.data, wild, cell)
        ]
        if cells and rounds < limits.SCREENING_ROUNDS:
            rounds += 1
            wild |= {(row, column): value for row, column, value in cells}
            replaced = _without_shared_bands(wild, mixtures.data.shape[1])
            mixtures = mixtures.adjusted(replaced, mixtures.variable_weights, mixtures.row_weights)
        elif limit < ceiling and still_sharing(found.shared_variance, limit):
            limit = min(2 * limit, ceiling)
        else:
            return Screened(mixtures, limit, found)


def _without_shared_bands(wild: Mapping[tuple[int, int], float], columns: int) -> list[Cell]:
    hits, rate = Counter(column for _, column in wild), len(wild) / columns

    def by_chance(count: int) -> bool:
        poisson = math.exp(count * math.log(rate) - rate - math.lgamma(count + 1))
        return count <= max(rate, 1) or columns * poisson > limits.CHANCE_OF_HITS

    return [(*place, wild[place]) for place in sorted(wild) if by_chance(hits[place[1]])]


def _stands_alone(data: Dataset, wild: Collection[tuple[int, int]], cell: Cell) -> bool:
    """Not beside an earlier find, nor on a ridge of scatter, narrow on one axis only."""
    row, column, expected = cell
    if (row, column - 2) in wild or (row, column + 2) in wild:
        return False
    if len(data.grid.shape) == 1:
        return True
    values, indices, stride = data.values[row], data.grid.indices(), math.prod(data.grid.shape[1:])
    beside = values[np.isin(indices, indices[column] + np.array([-stride, stride]))]
    above = (values[column] - beside) / (values[column] - expected)
    return bool(len(beside) and np.all(above > limits.STANDS_ALONE))


def still_sharing(shared_variance: Array, limit: int) -> bool:
    if len(shared_variance) < limit:
        return False
    before = shared_variance[-1 - limits.LAST_ORDERS] if limit > limits.LAST_ORDERS else 0.0
    return bool(shared_variance[-1] - before > limits.LAST_ORDERS * limits.STILL_SHARING)
