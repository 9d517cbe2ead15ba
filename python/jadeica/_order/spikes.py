"""Finds the variables whose noise may have become a component.

Where a few variables are much noisier than the rest, both halves learn the same spikes, so
agreement alone cannot expose them. The core therefore checks that each order's agreement
survives without the variables named here.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from .._dataset import Values
from .._result import Array, Indices
from .screening import Screening

# A residual is loud at this multiple of the median variance...
_LOUD = 4.0
# ...and matters if it reaches this share of the variance of the order's last component.
_MATTERS = 0.01
# Spikes are local, so at most this share of the variables count as loud.
_LOUDEST = 0.12
_SAMPLED = 500


def suspect_variables(
    screening: Screening, components: Array, sizes: Array, reach: int
) -> list[Indices]:
    """Per order: the variables that are still loud after it, or that a component sits on.

    Args:
        components: the whitened data.
        sizes: their SSR, from order 0.
        reach: the number of variables over which the noise is correlated.
    """
    rows, columns = screening.data.shape
    # In units of the data's own size, so that squares stay in range.
    variances = -np.diff((sizes / sizes[0]) ** 2) / rows
    leverages = components**2 / columns
    residual = (screening.variable_noise / sizes[0]) ** 2
    leverage = leverages.sum(axis=0)
    noise_like = np.zeros(columns, bool)
    high = np.flatnonzero(leverage * reach > 0.5)
    noise_like[high] = _two_sided(screening.data.values, high, reach)

    suspects = []
    for index in reversed(range(len(components))):
        ranked = np.sort(residual[:: 1 + columns // _SAMPLED])
        usual, loudest = ranked[len(ranked) // 2], ranked[int((1 - _LOUDEST) * len(ranked))]
        bar = max(_LOUD * usual, loudest, _MATTERS * variances[index])
        # Halfway between the mean leverage and the greatest.
        sat_on = leverage > 0.5 / reach + 0.5 * (index + 1) / columns
        found = _widened(np.flatnonzero((residual > bar) | (sat_on & noise_like)), reach, columns)
        # A source cannot be expected to survive on less than half of its variables.
        suspects.append(found if 2 * len(found) <= columns else found[:0])
        residual = residual + variances[index] * leverages[index]
        leverage = leverage - leverages[index]
    return suspects[::-1]


def _two_sided(values: Values, columns: Indices, reach: int) -> NDArray[np.bool_]:
    """Noise goes both ways. A real band only ever stands out to one side of its surroundings."""
    values, last = values[:: 1 + len(values) // _SAMPLED], values.shape[1] - 1
    sides = (values[:, np.clip(columns + step, 0, last)] for step in (-2 * reach, 2 * reach))
    heights = values[:, columns] - sum(0.5 * side for side in sides)
    up, down = heights.max(axis=0), -heights.min(axis=0)
    tallest = np.maximum(up, down)
    rare = (np.abs(heights) > 0.2 * tallest).sum(axis=0) < 3
    return np.asarray((np.minimum(up, down) > 0.15 * tallest) | rare)


def _widened(found: Indices, reach: int, columns: int) -> Indices:
    if not len(found):
        return found
    edges = np.bincount(np.maximum(found - reach, 0), minlength=columns + 1)
    edges -= np.bincount(np.minimum(found + reach + 1, columns), minlength=columns + 1)
    return np.flatnonzero(edges.cumsum())
