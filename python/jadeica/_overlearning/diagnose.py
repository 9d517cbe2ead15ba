"""Labels each component ok, spike, bump or noise (after Hyvärinen, Särelä and Vigário, 1999).

Shape alone cannot tell a bump from an eye blink or a narrow band, so a component is "ok" only on
evidence from outside its own fit. Shape then names what the others are.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from .. import _core
from .._base.arguments import Progress, as_list, whole_number
from .._data.mixtures import Mixtures, checked
from .._data.objects import DataLike
from .._ica.algorithms import AlgorithmLike
from .._model.fit import order_and_model
from .._model.model import Model
from .._model.own_rows import own_mixtures
from .._order.options import SearchOptions
from .labels import judged
from .results import CompressionScan, Diagnosis
from .witness import witness_for, witness_of

_SCANNED_ORDERS = 8


def diagnose(
    X: DataLike | Mixtures, model: Model, *, groups: Any = None, threads: int | None = None
) -> Diagnosis:
    """Tells which of a model's components to trust.

    Each label rests on a measurement of that component in `X`. A component of spectra is "ok" if
    independent halves of the samples each find it. Where they are too few for that, it must stand
    above the noise, or be less Gaussian than overlearning can make it.

    Args:
        X: m x p: the data that the model was fitted to.
        model: from `fit`, `refine` or `load`.
        groups: m labels, or a metadata column's name, that mark replicates. The default is those
            that the model was fitted with.
        threads: the cores to use. The default is all.

    Returns:
        A `Diagnosis`, with a label per component and the numbers behind it.
    """
    mixtures = own_mixtures(model, X, threads)
    return judged(mixtures, model, witness_for(mixtures, model, groups))


def compression_scan(
    X: DataLike | Mixtures,
    orders: Iterable[int] | None = None,
    algorithm: AlgorithmLike = "fastica",
    *,
    kind: str | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> CompressionScan:
    """Fits and diagnoses several orders.

    Args:
        X: m x p, one mixture per row.
        orders: by default up to eight, from 2 to the rank or 100.
        algorithm: as in `fit`: a name, an object with settings, or a function.
        kind: "spectra" or "recording". The default is "spectra", unless `X` is a known recording.
        seed: for the random starts.
        threads: the cores to use. The default is all.
        progress: called with a stage's name, the steps done and the steps expected.

    Returns:
        A `CompressionScan`, with a `Diagnosis` per order.
    """
    mixtures = checked(X, threads, kind)
    options = SearchOptions.of(algorithm, seed=seed, progress=progress)
    if orders is None:
        rank = mixtures.balanced.core.rank(_core.MAX_JADE_ORDER)
        orders = np.geomspace(min(2, rank), rank, _SCANNED_ORDERS).round().astype(int)
    counts = sorted({whole_number("each order", count) for count in as_list("orders", orders)})
    witness, diagnoses = witness_of(mixtures, None), []
    for done, count in enumerate(counts):
        options.progress(f"Order {count}", done, len(counts))
        model = order_and_model(mixtures, count, options).model
        assert model is not None
        diagnoses.append(judged(mixtures, model, witness))
    most = max((one.n_components for one in diagnoses), default=0)
    return CompressionScan(orders=tuple(counts), diagnoses=tuple(diagnoses), n_components=most)
