"""How many components the data hold."""

from __future__ import annotations

from typing import Any

from .. import _core
from .._algorithms import Algorithm, AlgorithmLike, as_algorithm
from .._arguments import Progress, as_progress, seed_number, whole_number
from .._checked import balanced, checked
from .._dataset import Dataset
from .recording import select_for_recording
from .results import Order
from .spectra import select_for_spectra


def select_order(
    X: Any,
    max_components: int | None = None,
    groups: Any = None,
    kind: str | None = None,
    *,
    algorithm: AlgorithmLike = "jade",
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Order:
    """Finds the number of components that reproduce in independent parts of the data.

    Args:
        X: one mixture per row.
        max_components: the highest order to try. By default the data decide, up to 64.
        groups: a label per row, or the name of a metadata column. Replicates share a label, and
            stay in one half. Exact duplicates do so unasked.
        kind: "spectra" splits the samples, and "recording" splits time. The default is
            "spectra", unless `X` is known to be a recording.
        seed: for the random splits.
        progress: called with a stage's name, the steps done and the steps expected.

    Raises:
        NoOrderError: if there are too few samples to split.
    """
    data, handle = checked(X, threads, kind)
    algorithm = as_algorithm(algorithm, seed)
    return select(data, handle, algorithm, max_components, groups, seed, progress)[0]


def select(
    data: Dataset,
    handle: _core.Data,
    algorithm: Algorithm,
    max_components: int | None = None,
    groups: Any = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> tuple[Order, _core.Data]:
    """The order, and a handle on the data as they were when it was found."""
    if max_components is not None:
        max_components = whole_number("max_components", max_components)
    progress = as_progress(progress)
    if data.kind == "recording":
        handle = balanced(data, handle)
        return select_for_recording(data, handle, algorithm, max_components, progress), handle
    seed = seed_number(seed)
    return select_for_spectra(data, handle, algorithm, max_components, groups, seed, progress)
