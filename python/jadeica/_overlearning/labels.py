"""Labels each component (after Hyvärinen, Särelä and Vigário, 1999).

Shape alone cannot tell a bump from an eye blink or a narrow band, so a component is "ok" only on
evidence from outside its own fit. Shape then names what the others are.
"""

from __future__ import annotations

import numpy as np

from .. import _core
from .._base.arrays import Array, Flags
from .._data.dataset import Dataset
from .._data.mixtures import Mixtures, as_signals
from .._ica.algorithms import ALGORITHMS, FastICA, Jade, as_algorithm
from .._ica.sample_size import SampleSize
from .._model.model import Model
from .._order.limits import FEWEST_TO_SPLIT, PASS
from .._order.search import Splitter
from .._prepare.filters import without_drift
from .results import Diagnosis
from .witness import Witness

# Most of a component's variance must lie in what stands above the noise.
_SIGNAL = 0.5
# Where no split can check its shape as well, nearly all of it must.
_NEARLY_ALL = 0.9
# The median of this many splits is taken.
_SPLITS = 3
# Proportions follow from the others' if those predict this share of their variance.
_DEPENDENT = 0.9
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
# One event carries a component if less than this share of its kurtosis is left without it.
_ONE_EVENT = 0.2
# A ray lights one pixel or two.
_WIDEST_SPIKE = 2
# Above this order, FastICA refits the halves sooner than JADE does.
_LARGEST_JADE, _REFIT = 48, FastICA(max_iterations=200)


def judged(mixtures: Mixtures, model: Model, witness: Witness) -> Diagnosis:
    data, size, count = mixtures.data, model.sample_size, model.n_components
    same_variables = data.shape[1] == model.sources.shape[1]
    is_spectra = data.kind == "spectra" and same_variables
    samples = int(witness.groups.max()) + 1
    can_split = is_spectra and samples >= max(2 * count, FEWEST_TO_SPLIT)
    # Evidence from the observations must come from these data, and not from the model's memory.
    sources = (
        model.sources
        if can_split or (model.nonnegative and same_variables)
        else mixtures.core.unmix(model.unmixing)
    )
    filtered = _filtered(sources, mixtures) if model.learned_on_filtered else None
    signals = as_signals(sources, mixtures.threads)
    shapes = signals.shapes(_HELD_OUT)
    reproduced, unmeasured = np.zeros(count), np.full(count, np.nan)
    if is_spectra and witness.signal is not None:
        own = signals if sources is model.sources else as_signals(model.sources, mixtures.threads)
        reproduced = own.share_within(witness.signal)

    agreement = stability = unmeasured
    if filtered is not None:
        # Drift is in every source, and would hide what each was learned on.
        stability = _stability(filtered, mixtures.threads)
        ok = stability > _STABLE
    elif can_split:
        ok = reproduced > _SIGNAL
        if ok.any():
            agreement = _agreement(mixtures, model, witness)
            ok &= agreement >= PASS
    else:
        ok = reproduced > _NEARLY_ALL
        if not (model.nonnegative or ok.all()):
            by_observations, stability = _by_observations(
                sources, shapes, size, ~ok, signals.threads
            )
            ok |= by_observations
    dependent = _dependent(model, ok, witness.n_sources) if is_spectra else np.zeros(count, bool)

    # One deviation above the largest of so many Gaussian values.
    stands_out = shapes.height > np.sqrt(2 * np.log(max(size.effective, 2))) + 1
    is_open = reproduced > _SIGNAL
    if filtered is not None:
        is_open = ~(stands_out & (np.abs(shapes.kurtosis_elsewhere) < _ONE_EVENT * shapes.kurtosis))
    labels = np.select(
        [dependent, ok, is_open, ~stands_out, shapes.width <= _WIDEST_SPIKE],
        ["dependent", "ok", "unproven", "noise", "spike"],
        "bump",
    )
    return Diagnosis(
        labels=tuple(labels.tolist()),
        position=shapes.position,
        width=shapes.width,
        height=shapes.height,
        reproduced=reproduced,
        agreement=agreement,
        stability=stability,
        kurtosis=shapes.kurtosis,
        kurtosis_elsewhere=shapes.kurtosis_elsewhere,
        chance_kurtosis=size.chance_kurtosis,
        effective_size=size.effective,
        durbin_watson=signals.durbin_watson(data.grid.adjacent()),
        grid=data.grid,
    )


def _filtered(sources: Array, mixtures: Mixtures) -> Array | None:
    if mixtures.data.kind != "recording":
        return None
    traces = Dataset(sources, kind="recording").changed(grid=mixtures.data.grid)
    filtered = without_drift(Mixtures(traces, mixtures.threads))
    return None if filtered is None else np.asarray(filtered.data.values, float)


def _stability(sources: Array, threads: int) -> Array:
    return _core.stability(sources, Jade() if len(sources) <= _LARGEST_JADE else _REFIT, threads)


def _agreement(mixtures: Mixtures, model: Model, witness: Witness) -> Array:
    """Per source, how well halves of the samples each find it, with the model's own algorithm."""
    if model.order is not None and witness.training is not None and not model.learned_on_filtered:
        mixtures = witness.training
    splitter = Splitter(witness.groups, mixtures.data.shape[1], model.seed)
    if splitter.folds:
        mixtures.core.keep_folds(splitter.folds)
    splits = splitter.halves(_SPLITS)
    algorithm = None
    # Plain ICA of a half would not give these rotations. It can still show that they hold signal.
    if not (model.nonnegative or model.learned_on_filtered):
        algorithm = as_algorithm(model.method if model.method in ALGORITHMS else "jade", model.seed)
    found = mixtures.core.found_in_halves(splits, model.sources, model.n_components, algorithm)
    return np.asarray(np.median(found, axis=0))


def _by_observations(
    sources: Array, shapes: _core.Shapes, size: SampleSize, open: Flags, threads: int
) -> tuple[Flags, Array]:
    """Which sources are more peaked than overlearning makes them, or are found in both halves of
    the axis; and that stability, if it had to be measured."""
    count, length = sources.shape
    is_spread = shapes.kurtosis * length > _FEWEST_PEAKS * shapes.height**4
    beats_chance = np.minimum(shapes.kurtosis, shapes.kurtosis_elsewhere) > size.chance_kurtosis
    ok = beats_chance & (is_spread | (shapes.width > _WIDEST_SPIKE))
    undecided = open & ~ok & (np.abs(shapes.kurtosis) > _NOT_GAUSSIAN * size.kurtosis_error)
    if not undecided.any() or size.chance_kurtosis >= _HOPELESS:
        return ok, np.full(count, np.nan)
    stability = _stability(sources, threads)
    return ok | (undecided & (stability > _STABLE)), stability


def _dependent(model: Model, ok: Flags, n_sources: int) -> Flags:
    """A minor source's proportions hold much of the major ones', so only components beyond the
    number of sources can be called dependent."""
    dependent, candidates = np.zeros(len(ok), bool), np.flatnonzero(ok)
    surplus = len(candidates) - n_sources
    if n_sources and surplus > 0 and len(model.mixing) > len(candidates):
        found = _core.dependence(model.mixing[:, candidates])
        follows = np.logical_and.accumulate(found.predicted[:surplus] > _DEPENDENT)
        dependent[candidates[found.components[:surplus][follows]]] = True
    return dependent
