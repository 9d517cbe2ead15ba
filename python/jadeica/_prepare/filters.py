"""Filters that remove slow correlations, to learn an unmixing on: `fit(X, learn_on=...)`.

The same linear filter on every row keeps the mixing, and raises the effective sample size.
"""

from __future__ import annotations

import numpy as np

from .._base.arguments import real_number, whole_number
from .._base.arrays import Array
from .._base.errors import InputError
from .._data.dataset import Dataset
from .._data.grid import Grid
from .._data.mixtures import Mixtures, checked
from .._data.objects import DataLike
from .._data.recordings import SECONDS

# Higher differences leave only noise, and longer predictors are never needed to whiten.
_MOST_DIFFERENCES, _LONGEST_PREDICTOR = 8, 200
# Below this many Hz, electrodes drift each by itself, and that is no mixture of sources.
DRIFT = 1.0
# The filter costs each stretch one period, and needs a few points in one.
_FEWEST_PERIODS = 4


def difference(X: DataLike, order: int = 1, *, threads: int | None = None) -> Array:
    """Differences between neighbouring variables.

    Args:
        X: m x p, one mixture per row.
        order: how many times to take them.
        threads: the cores to use. The default is all.

    Returns:
        An array of m rows, shorter by `order` values for each stretch between gaps.
    """
    taps = np.ones(1)
    for _ in range(whole_number("order", order, 1, _MOST_DIFFERENCES)):
        taps = np.convolve(taps, [-1, 1])
    return _filtered(checked(X, threads), taps)


def highpass(
    X: DataLike | Mixtures, cutoff: float, sfreq: float | None = None, *, threads: int | None = None
) -> Array:
    """The data less their moving average over one period of `cutoff`.

    Args:
        X: m x p, one mixture per row.
        cutoff: in cycles per unit of the axis: Hz for a recording.
        sfreq: points per unit of the axis. The default is the data's own axis, or else 1.
        threads: the cores to use. The default is all.

    Returns:
        An array of m rows, without half a period at each end and beside each gap.
    """
    mixtures = checked(X, threads)
    grid = mixtures.data.grid
    ticks, cutoff = grid.ticks(len(grid.shape) - 1), real_number("cutoff", cutoff)
    sfreq = points_per_unit(ticks) if sfreq is None else real_number("sfreq", sfreq)
    if not sfreq / len(ticks) < cutoff <= sfreq / 2:
        raise InputError(
            f"cutoff must be above {sfreq / len(ticks):g} and at most {sfreq / 2:g}, not "
            f"{cutoff!r}: give sfreq if it is in Hz"
        )
    width = 2 * round(sfreq / cutoff / 2) + 1
    return _whole_windows(grid, mixtures.core.less_moving_average(width), width)


def ar_whiten(X: DataLike, order: int = 10, *, threads: int | None = None) -> Array:
    """The errors of one autoregressive model, fitted to all rows together.

    Args:
        X: m x p, one mixture per row.
        order: the number of earlier values that predict each.
        threads: the cores to use. The default is all.

    Returns:
        An array of m rows, shorter by `order` values for each stretch between gaps.
    """
    mixtures = checked(X, threads)
    longest = min(_LONGEST_PREDICTOR, max(mixtures.data.shape[1] // 2, 1))
    length = whole_number("order", order, 1, longest)
    by_lag = mixtures.core.autocorrelations(length)
    lags = np.abs(np.subtract.outer(np.arange(length), np.arange(length)))
    # The Yule-Walker equations.
    predictor = np.linalg.lstsq(by_lag[lags], by_lag[1:])[0]
    return _filtered(mixtures, np.append(-predictor[::-1], 1))


def without_drift(mixtures: Mixtures, cutoff: float = DRIFT) -> Mixtures | None:
    """A high-passed copy of a recording, if its axis is in seconds and it is long enough."""
    data, cutoff = mixtures.data, real_number("highpass", cutoff)
    if not cutoff or data.kind != "recording" or data.grid.labels != (SECONDS,):
        return None
    rate, adjacent = points_per_unit(data.axis), data.grid.adjacent()
    stretches = 1 if adjacent is None else 1 + np.count_nonzero(~adjacent)
    if cutoff == DRIFT and (
        rate < _FEWEST_PERIODS * cutoff
        or data.shape[1] / stretches < _FEWEST_PERIODS * rate / cutoff
    ):
        return None
    values = highpass(mixtures, cutoff, rate)
    copy = Dataset(values, names=data.row_names, metadata=data.metadata, kind="recording")
    return Mixtures(copy, mixtures.threads)


def points_per_unit(ticks: Array) -> float:
    """From the median of some steps along the axis, which a gap does not change."""
    stride = 1 + len(ticks) // 100
    steps = np.sort(np.abs(ticks[1::stride] - ticks[:-1:stride]))
    return 1 / float(steps[len(steps) // 2] or 1.0) if len(steps) else 1.0


def _filtered(mixtures: Mixtures, taps: Array) -> Array:
    return _whole_windows(mixtures.data.grid, mixtures.core.correlate(taps), len(taps))


def _whole_windows(grid: Grid, filtered: Array, width: int) -> Array:
    """Drops the windows that cross a gap, or the fold of an EEM."""
    adjacent = grid.adjacent()
    if adjacent is not None:
        breaks = np.append(0, np.cumsum(~adjacent))
        filtered = filtered[:, breaks[width - 1 :] == breaks[: filtered.shape[1]]]
    if filtered.shape[1] < 2:
        raise InputError(f"a filter of {width} points leaves nothing of these data: shorten it")
    return filtered
