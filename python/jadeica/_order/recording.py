"""The order of a recording. Its sources are local, so time is split instead of the channels."""

from __future__ import annotations

import numpy as np

from .. import _core
from .._algorithms import Algorithm
from .._arguments import Progress
from .._checked import handle as new_handle
from .._compression import largest_supported
from .._dataset import Dataset
from .._matching import correlations, paired
from .._result import Array, counted
from .results import RecordingOrder

RELIABLE = 0.9
_LAST_LIMIT = 64


def select_for_recording(
    data: Dataset,
    handle: _core.Data,
    algorithm: Algorithm,
    max_components: int | None,
    progress: Progress,
) -> RecordingOrder:
    progress("Measuring the effective sample size", 0, 3)
    limit = max_components or _LAST_LIMIT
    order, size, rank = largest_supported(handle, limit)
    progress("Fitting the whole recording", 1, 3)
    maps = handle.decompose(order, algorithm)["mixing"].T
    progress("Fitting each half", 2, 3)
    first, second = (
        _maps_in(data.changed(values=values), maps, algorithm, handle)
        for values in np.array_split(data.values, 2, axis=1)
    )
    reliability = np.abs(np.diag(correlations(first, second, centred=False)))
    reliable = int((reliability >= RELIABLE).sum())

    if order == rank:
        reason = f"enough for all {counted(order)} that its rank allows"
    elif order == limit:
        reason = f"enough for at least {counted(order)}, the most that were tried"
    else:
        reason = f"which support {counted(order)} before spikes and bumps take over "
        reason += "(a high-pass filter may raise that)"
    status = "at_limit" if order == limit < rank else "clear" if reliable == rank else "ambiguous"
    candidates = tuple(dict.fromkeys([order, reliable or order]))
    progress("Order found", 3, 3)
    return RecordingOrder(
        n_components=order,
        status=status,
        candidates=candidates,
        support={n: float(reliable >= n) for n in candidates},
        explanation=f"The recording is worth {size:,.0f} independent time points, {reason}. "
        f"The same map (|r| ≥ {RELIABLE}) is found in both halves of the time for {reliable}. "
        "Judge each component by its own reliability.",
        notes=data.notes,
        reliability=reliability,
        effective_size=size,
        rank=rank,
    )


def _maps_in(stretch: Dataset, maps: Array, algorithm: Algorithm, whole: _core.Data) -> Array:
    """The stretch's own version of each map, or zeros where its rank leaves none."""
    handle = new_handle(stretch, whole.threads, row_weights=whole.row_weights)
    order = len(handle.components(len(maps)))
    own = np.zeros_like(maps)
    own[:order] = handle.decompose(order, algorithm)["mixing"].T
    return paired(maps, own, centred=False)
