"""Filters that remove slow correlations, to learn an unmixing on: `fit(X, learn_on=...)`.

The same linear filter on every row keeps the mixing, and raises the effective sample size.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from . import _core
from ._arguments import real_number, whole_number
from ._checked import checked
from ._dataset import Dataset
from ._errors import InputError
from ._result import Array


def difference(X: Any, order: int = 1, *, threads: int | None = None) -> Array:
    """Differences between neighbouring variables, `order` times over."""
    taps = np.ones(1)
    for _ in range(whole_number("order", order, 1, 8)):
        taps = np.convolve(taps, [-1, 1])
    return _filtered(*checked(X, threads), taps)


def highpass(
    X: Any, cutoff: float, sfreq: float | None = None, *, threads: int | None = None
) -> Array:
    """The data less their moving average over one period of `cutoff`. The ends are dropped.

    Args:
        cutoff: in cycles per unit of the axis: Hz for a recording.
        sfreq: points per unit of the axis. The default is the data's own axis, or else 1.
    """
    data, values = checked(X, threads)
    ticks = data.grid.ticks(len(data.grid.shape) - 1)
    cutoff = real_number("cutoff", cutoff)
    if sfreq is None:
        # The median step, which a gap does not change.
        sfreq = 1 / (float(np.median(np.abs(np.diff(ticks)))) or 1.0)
    sfreq = real_number("sfreq", sfreq)
    if not sfreq / len(ticks) < cutoff <= sfreq / 2:
        raise InputError(
            f"cutoff must be above {sfreq / len(ticks):g} and at most {sfreq / 2:g}, not "
            f"{cutoff!r}: give sfreq if it is in Hz"
        )
    width = 2 * round(sfreq / cutoff / 2) + 1
    return _valid(data, values.less_moving_average(width), width)


def ar_whiten(X: Any, order: int = 10, *, threads: int | None = None) -> Array:
    """The errors of one autoregressive model of the given order, fitted to all rows together."""
    data, values = checked(X, threads)
    order = whole_number("order", order, 1, min(200, max(data.shape[1] // 2, 1)))
    correlations = values.autocorrelations(order)
    lags = np.abs(np.subtract.outer(np.arange(order), np.arange(order)))
    # The Yule-Walker equations.
    predictor = np.linalg.lstsq(correlations[lags], correlations[1:])[0]
    return _filtered(data, values, np.append(-predictor[::-1], 1))


def _filtered(data: Dataset, values: _core.Data, taps: Array) -> Array:
    return _valid(data, values.correlate(taps), len(taps))


def _valid(data: Dataset, filtered: Array, width: int) -> Array:
    """Drops the windows that cross a gap, or the fold of an EEM."""
    adjacent = data.grid.adjacent()
    if adjacent is not None:
        breaks = np.append(0, np.cumsum(~np.frombuffer(adjacent, bool)))
        filtered = filtered[:, breaks[width - 1 :] == breaks[: filtered.shape[1]]]
    if filtered.shape[1] < 2:
        raise InputError(f"a filter of {width} points leaves nothing of these data: shorten it")
    return filtered
