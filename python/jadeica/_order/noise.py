"""Weights that keep dead and noisy variables from hiding a source, or from posing as one."""

from __future__ import annotations

import numpy as np

from .. import _core
from .._base.arrays import Array, Flags
from .._data.dataset import Dataset
from .._data.mixtures import Mixtures
from . import limits
from .counting import LARGE
from .principal import Principal

# Roughness is pooled over this many variables, since few samples measure it poorly.
_POOLED = 3


def varying(data: Dataset) -> Flags:
    """Per variable, whether it differs between any two rows."""
    values = data.values
    varies = np.asarray((values[0] != values[len(values) // 2]) | (values[0] != values[-1]))
    if not varies.all():
        unsure = np.flatnonzero(~varies)
        for rows in np.array_split(values, 1 + len(values) * len(unsure) // 2**22):
            varies[unsure] |= (rows[:, unsure] != values[0, unsure]).any(axis=0)
    return varies


def without_stuck_variables(mixtures: Mixtures, varies: Flags) -> Mixtures:
    """A variable that is always 0 is one where no source absorbs. Any other constant is stuck."""
    stuck = ~varies & (mixtures.data.values[0] != 0)
    if not stuck.any() or varies.sum() < 2:
        return mixtures
    return mixtures.adjusted(variable_weights=np.where(stuck, 0.0, 1.0))


def levelled(mixtures: Mixtures, noise: Array, always: bool = False) -> Mixtures | None:
    """With each variable's `noise` brought down to the median, if it is loud enough to matter."""
    spread, present = mixtures.core.variation().spread, mixtures.variable_weights
    if present is not None:
        # Both were measured under the present weights.
        noise, spread = (
            np.divide(x, present, np.zeros_like(x), where=present > 0) for x in (noise, spread)
        )
    weights, share = _core.levelling_weights(noise, spread, limits.LOUD_NOISE)
    if share < limits.NOISE_MATTERS and not always:
        return None
    if present is not None:
        weights[present == 0] = 0
    return mixtures.adjusted(mixtures.replaced, weights)


def levelled_by_roughness(mixtures: Mixtures, varies: Flags) -> Mixtures | None:
    """For samples too few to measure noise as a residual.

    Sharp bands are rough too. So the spectra must be smooth, and several large components white.
    """
    grid, variation = mixtures.data.grid, mixtures.core.variation()
    principal = Principal(mixtures, len(mixtures.data), len(mixtures.data), int(varies.sum()))
    is_white = (principal.size >= LARGE) & (principal.roughness > limits.WHITE)
    if is_white.sum() < 2 or principal.roughness[0] > limits.SMOOTH or grid.adjacent() is not None:
        return None
    unit = variation.roughness.max() or 1.0
    pooled = np.convolve((variation.roughness / unit) ** 2, np.ones(_POOLED) / _POOLED, "same")
    return levelled(mixtures, unit * np.sqrt(pooled[: len(varies)]))
