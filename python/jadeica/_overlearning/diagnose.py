"""Labels each component ok, spike, bump or noise (after Hyvärinen, Särelä and Vigário, 1999).

Shape alone cannot tell a bump from an eye blink or a narrow band, so a component is "ok" only on
evidence from outside its own fit. Shape then names what the others are.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from .. import _core
from .._base.arguments import Progress, as_list, whole_number
from .._base.arrays import Array
from .._base.errors import NoOrderError
from .._data.mixtures import Mixtures, as_signals, checked
from .._data.objects import DataLike
from .._ica.algorithms import AlgorithmLike, FastICA, Jade
from .._model.fit import order_and_model
from .._model.model import Model
from .._model.own_rows import own_mixtures
from .._order.limits import FEWEST_TO_SPLIT
from .._order.options import SearchOptions
from .results import CompressionScan, Diagnosis

# Most of a component's variance must lie in what independent halves reproduce.
_REPRODUCED = 0.5
# Two halves of the axis that agree this well have found the same source.
_STABLE = 0.75
# A kurtosis this many errors from 0 is not that of a Gaussian, which no ICA can separate.
_NOT_GAUSSIAN = 4.5
# Where chance reaches this kurtosis, half of the observations can reproduce nothing.
_HOPELESS = 20.0
# The share of the axis around the peak that is held out, so that one event cannot carry a source.
_HELD_OUT = 0.2
# A source has at least this many peaks' worth of kurtosis. Two wild cells are not one.
_FEWEST_PEAKS = 3
# A ray lights one pixel or two.
_WIDEST_SPIKE = 2
# Above this Durbin-Watson value, a component is nearly as rough as white noise.
_ROUGH = 1.2
# A component stands clear of the noise floor if the next has this many times less variance.
_CLEAR_GAP = 10.0
# Above this order, FastICA refits the halves sooner than JADE does.
_LARGEST_JADE, _REFIT = 48, FastICA(max_iterations=200)
_SCANNED_ORDERS = 8


class Witness(NamedTuple):
    """What other rows say."""

    sources: Array | None
    """They span what reproduces."""
    is_settled: bool
    """Whether that is clearly all."""


def diagnose(X: DataLike | Mixtures, model: Model, *, threads: int | None = None) -> Diagnosis:
    """Tells which of a model's components to trust.

    A component is "ok" if independent halves of the rows reproduce most of it; if it is more
    peaked than overlearning can make it, even with its largest event held out; or if each half of
    the axis, fitted alone, finds it again.

    Args:
        X: m x p: the data that the model was fitted to.
        model: from `fit`, `refine` or `load`.
        threads: the cores to use. The default is all.

    Returns:
        A `Diagnosis`, with a label per component and the numbers behind it.
    """
    mixtures = own_mixtures(model, X, threads)
    if model.order is not None and mixtures.data.shape[1] == model.sources.shape[1]:
        witness = Witness(model.sources if model.kind == "spectra" else None, True)
        return _judge(mixtures, model, model.sources, witness)
    sources = model.sources if model.nonnegative else mixtures.core.unmix(model.unmixing)
    return _judge(mixtures, model, sources, _witness(mixtures))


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
    witness, diagnoses = _witness(mixtures), []
    for done, count in enumerate(counts):
        options.progress(f"Order {count}", done, len(counts))
        _, model = order_and_model(mixtures, count, options)
        assert model is not None
        diagnoses.append(_judge(mixtures, model, model.sources, witness))
    most = max((one.n_components for one in diagnoses), default=0)
    return CompressionScan(orders=tuple(counts), diagnoses=tuple(diagnoses), n_components=most)


def _witness(mixtures: Mixtures) -> Witness:
    rows = len(mixtures.data)
    if mixtures.data.kind == "recording":
        return Witness(None, False)
    with contextlib.suppress(NoOrderError):
        order, model = order_and_model(mixtures, "auto", SearchOptions.of())
        if order and model:
            return Witness(model.sources, order.status == "clear")
    if rows >= FEWEST_TO_SPLIT:
        return Witness(None, False)
    # With too few rows to split, the noise floor is the only witness.
    whitened = mixtures.core.whiten(rows)
    shares = whitened.explained
    gaps = np.flatnonzero(shares[:-1] > _CLEAR_GAP * shares[1:]) + 1
    above = len(shares) if len(shares) < rows else max(gaps, default=0)
    return Witness(whitened.components[:above] if above else None, False)


def _judge(mixtures: Mixtures, model: Model, sources: Array, witness: Witness) -> Diagnosis:
    data, size, count = mixtures.data, model.sample_size, len(sources)
    signals = as_signals(sources, mixtures.threads)
    shapes, roughness = signals.shapes(_HELD_OUT), signals.durbin_watson(data.grid.adjacent())
    reproduced = np.zeros(count)
    eligible = np.ones(count, bool)
    if witness.sources is not None:
        reproduced = signals.share_within(witness.sources)
        if 2 * count <= len(data):
            # There were rows enough to reproduce it, and shot noise is peaked too.
            eligible = (roughness < _ROUGH) & (not witness.is_settled)
    is_narrow = shapes.width <= _WIDEST_SPIKE
    is_spread = (shapes.kurtosis * data.shape[1] > _FEWEST_PEAKS * shapes.height**4) | ~is_narrow
    beats_chance = np.minimum(shapes.kurtosis, shapes.kurtosis_elsewhere) > size.chance_kurtosis
    ok = (reproduced > _REPRODUCED) | (eligible & beats_chance & is_spread)
    undecided = ~ok & eligible & (np.abs(shapes.kurtosis) > _NOT_GAUSSIAN * size.kurtosis_error)
    stability = np.full(count, np.nan)
    if undecided.any() and size.chance_kurtosis < _HOPELESS:
        algorithm = Jade() if count <= _LARGEST_JADE else _REFIT
        stability = _core.stability(sources, algorithm, signals.threads)
        ok |= undecided & (stability > _STABLE)
    # One deviation above the largest of so many Gaussian values.
    stands_out = shapes.height > np.sqrt(2 * np.log(max(size.effective, 2))) + 1
    labels = np.select([ok, ~stands_out, is_narrow], ["ok", "noise", "spike"], "bump")
    return Diagnosis(
        labels=tuple(labels.tolist()),
        position=shapes.position,
        width=shapes.width,
        height=shapes.height,
        reproduced=reproduced,
        stability=stability,
        kurtosis=shapes.kurtosis,
        kurtosis_elsewhere=shapes.kurtosis_elsewhere,
        chance_kurtosis=size.chance_kurtosis,
        effective_size=size.effective,
        durbin_watson=roughness,
        grid=data.grid,
    )
