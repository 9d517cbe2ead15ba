"""Durbin-Watson and SSR: what is left after each order. No ICA is needed for either."""

from __future__ import annotations

import numpy as np

from .._base.arguments import whole_number
from .._base.arrays import Array, Columns, Indices
from .._base.result import record
from .._data.dataset import Dataset
from .._data.mixtures import Mixtures, checked
from .._data.objects import DataLike
from .._ica.compression import require_rank
from .criterion import Criterion

# Raw data that score this are as rough as noise.
_UNSTRUCTURED = 1.5
# A jump, or the last drop before a plateau, is this many times any that follows it.
_STANDS_OUT = 3.0
# A smaller rise of the logarithm of the mean value is within its scatter.
_LEAST_JUMP = 0.03
# A sample has levelled off at this share of its final value.
_LEVEL = 0.8
# The orders over which a plateau must be level.
_PLATEAU = 6
# A residual that falls this far in one order has nothing left but rounding.
_ROUNDING = 1e-6


@record
class DurbinWatson(Criterion):
    """Near 0 while a sample's residual has structure, and near 2 once it is white noise."""

    values: Array
    """max_components x samples: row n - 1 is for the residuals of the n-component model."""
    initial: Array
    """Per sample, the value before anything is removed."""
    per_sample: Indices
    """The order from which each sample's value stays level, or 0 if there is no reading."""
    names: tuple[str, ...]

    def table(self) -> Columns:
        orders = {f"order {n}": row for n, row in enumerate([self.initial, *self.values])}
        return {"sample": self.names, "reading": self.per_sample, **orders}


@record
class SSR(Criterion):
    """The root of the sum of squared residuals, which levels off at the right order."""

    values: Array
    """One per order, from 1."""
    initial: float

    def table(self) -> Columns:
        values = np.append(self.initial, self.values)
        return {"order": np.arange(len(values)), "SSR": values}


def durbin_watson(
    X: DataLike | Mixtures, max_components: int, *, threads: int | None = None
) -> DurbinWatson:
    """The Durbin-Watson value of each sample's residual, for orders 1 to `max_components`.

    No difference is taken across a gap or the fold of an EEM.

    Args:
        X: m x p, one mixture per row.
        max_components: the highest order to try.
        threads: the cores to use. The default is all.

    Returns:
        `DurbinWatson`, with max_components x m values.
    """
    return _both(X, max_components, threads)[0]


def ssr(X: DataLike | Mixtures, max_components: int, *, threads: int | None = None) -> SSR:
    """The size of the residuals, for orders 1 to `max_components`.

    Args:
        X: m x p, one mixture per row.
        max_components: the highest order to try.
        threads: the cores to use. The default is all.

    Returns:
        `SSR`, with one value per order, in the data's units.
    """
    return _both(X, max_components, threads)[1]


def _both(
    X: DataLike | Mixtures, max_components: int, threads: int | None
) -> tuple[DurbinWatson, SSR]:
    limit = whole_number("max_components", max_components)
    mixtures = checked(X, threads)
    profile = mixtures.core.residual_profile(limit, mixtures.data.grid.adjacent())
    require_rank(len(profile.ssr) - 1, limit)
    return read_residuals(mixtures.data, profile.durbin_watson, profile.ssr)


def read_residuals(data: Dataset, values: Array, sizes: Array) -> tuple[DurbinWatson, SSR]:
    """Both criteria, from the core's profile over orders 0, 1, 2, ..."""
    left = sizes / sizes[0]
    # The last order of a full-rank model leaves nothing, whatever the data hold.
    full = len(sizes) > min(len(data), data.shape[1] - 1)
    usable = len(sizes) - 1 if full else len(sizes)
    exact = not full and left[-1] < _ROUNDING * left[-2]
    jump, why_jump = _read_jump(values[:usable].mean(axis=1), exact)
    plateau, why_plateau = _read_plateau(left, exact)
    per_sample = np.zeros(len(data), np.intp)
    if jump:
        low = values[:usable] < _LEVEL * values[usable - 1]
        per_sample += 1
        for order, samples in enumerate(low, 1):
            per_sample[samples] = order
    return (
        DurbinWatson(
            n_components=jump,
            reading=why_jump,
            values=values[1:],
            initial=values[0],
            per_sample=per_sample,
            names=data.names,
        ),
        SSR(n_components=plateau, reading=why_plateau, values=sizes[1:], initial=float(sizes[0])),
    )


def _read_jump(curve: Array, exact: bool) -> tuple[int | None, str]:
    if curve[0] > _UNSTRUCTURED:
        return None, (
            f"The data are unstructured (mean value {curve[0]:.2f} before anything is removed), "
            "so the criterion does not apply."
        )
    rises = np.diff(np.log(np.maximum(curve, 1e-300)))
    order = len(rises) if exact else _last_outstanding(rises, _LEAST_JUMP)
    if order is None:
        return None, "The mean value makes no jump that is followed by a level stretch."
    return order, f"The mean value jumps from {curve[order - 1]:.2f} to {curve[order]:.2f}."


def _read_plateau(left: Array, exact: bool) -> tuple[int | None, str]:
    drops = -np.diff(left**2)
    order = len(drops) if exact else _last_outstanding(drops, 0.0)
    # A plateau is level: the drops on it are alike.
    if order is None or (
        not exact and drops[order] > _STANDS_OUT * drops[order : order + _PLATEAU][-1]
    ):
        return None, "The residuals keep shrinking, with no plateau."
    return order, f"The residuals level off at {left[order]:.2%} of the data."


def _last_outstanding(steps: Array, least: float) -> int | None:
    """The last order whose step exceeds `least` and dwarfs all later ones, if there are any."""
    later = np.maximum.accumulate(np.abs(steps)[::-1])[::-1][1:]
    # One level step alone is thin evidence.
    later[-1:] *= _STANDS_OUT
    outstanding = np.flatnonzero(steps[:-1] > np.maximum(_STANDS_OUT * later, least))
    return int(outstanding[-1]) + 1 if len(outstanding) else None
