"""The order of a recording. Its sources are local, so time is split instead of the channels."""

from __future__ import annotations

import numpy as np

from .._base.arrays import Array
from .._base.words import counted
from .._data.correlation import correlations, paired
from .._data.dataset import Dataset
from .._data.mixtures import Mixtures
from .._ica.algorithms import Algorithm
from .._ica.compression import largest_supported
from .limits import LAST_LIMIT
from .options import SearchOptions
from .results import RecordingOrder

# Maps that agree this well look alike on the scalp.
RELIABLE = 0.9


def select_for_recording(mixtures: Mixtures, options: SearchOptions) -> RecordingOrder:
    data, algorithm, progress = mixtures.data, options.algorithm, options.progress
    progress("Measuring the effective sample size", 0, 3)
    limit = options.max_components or LAST_LIMIT
    count, size, rank = largest_supported(mixtures, limit)
    progress("Fitting the whole recording", 1, 3)
    maps = mixtures.core.decompose(count, algorithm).mixing.T
    progress("Fitting each half", 2, 3)
    first, second = (
        _maps_in(data.changed(values=values), maps, algorithm, mixtures)
        for values in np.array_split(data.values, 2, axis=1)
    )
    reliability = np.abs(np.diag(correlations(first, second, centred=False)))
    reliable = int((reliability >= RELIABLE).sum())

    if count == rank:
        reason = f"enough for all {counted(count)} that its rank allows"
    elif count == limit:
        reason = f"enough for at least {counted(count)}, the most that were tried"
    else:
        reason = f"which support {counted(count)} before spikes and bumps take over "
        reason += "(a high-pass filter may raise that)"
    status = "at_limit" if count == limit < rank else "clear" if reliable == rank else "ambiguous"
    candidates = tuple(dict.fromkeys([count, reliable or count]))
    explanation = (
        f"The recording is worth {size:,.0f} independent time points, {reason}. "
        f"The same map (|r| ≥ {RELIABLE}) is found in both halves of the time for {reliable}. "
        "Judge each component by its own reliability."
    )
    progress("Order found", 3, 3)
    return RecordingOrder(
        n_components=count,
        status=status,
        candidates=candidates,
        support={n: float(reliable >= n) for n in candidates},
        explanation=explanation,
        n_reproducible=count,
        reproducible_status=status,
        reproducible_explanation=explanation,
        notes=data.notes,
        reliability=reliability,
        effective_size=size,
        rank=rank,
    )


def _maps_in(stretch: Dataset, maps: Array, algorithm: Algorithm, whole: Mixtures) -> Array:
    """The stretch's own version of each map, or zeros where its rank leaves none."""
    core = Mixtures(stretch, whole.threads, row_weights=whole.row_weights).core
    count = core.rank(len(maps))
    own = np.zeros_like(maps)
    own[:count] = core.decompose(count, algorithm).mixing.T
    # One loud channel would be most of every map, and make them all alike.
    sizes = np.linalg.norm(maps / np.abs(maps).max(), axis=0) + np.finfo(float).eps
    return paired(maps / sizes, own / sizes, centred=False)
