"""How many components the data hold."""

from __future__ import annotations

from typing import Any

from .._base.arguments import Progress
from .._data.mixtures import Mixtures, checked
from .._data.objects import DataLike
from .._ica.algorithms import AlgorithmLike
from .options import SearchOptions
from .recording import select_for_recording
from .results import Order
from .spectra import select_for_spectra


def select_order(
    X: DataLike | Mixtures,
    max_components: int | None = None,
    groups: Any = None,
    kind: str | None = None,
    *,
    algorithm: AlgorithmLike = "jade",
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Order:
    """Finds the number of sources, and the highest order that reproduces in parts of the data.

    Args:
        X: m x p, one mixture per row.
        kind: "spectra" splits the samples, and "recording" splits time. The default is
            "spectra", unless `X` is known to be a recording.
        groups: m labels, or a metadata column's name. Replicates share a label, and stay in one
            half. Exact duplicates do so unasked.
        max_components: the highest order to try. By default the data decide, up to 64.
        algorithm: as in `fit`: a name, an object with settings, or a function.
        seed: for the random splits and starts.
        threads: the cores to use. The default is all.
        progress: called with a stage's name, the steps done and the steps expected.

    Returns:
        A `SpectraOrder` or a `RecordingOrder`: the number, its status and the evidence.

    Raises:
        NoOrderError: if there are fewer than four independent samples.
    """
    options = SearchOptions.of(algorithm, max_components, groups, seed, progress)
    return select(checked(X, threads, kind), options)[0]


def select(mixtures: Mixtures, options: SearchOptions) -> tuple[Order, Mixtures]:
    """The order, and the data as they were when it was found: with replaced cells and weights."""
    if mixtures.data.kind == "recording":
        return select_for_recording(mixtures.balanced, options), mixtures.balanced
    return select_for_spectra(mixtures, options)
