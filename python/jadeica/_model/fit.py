"""Fits a model: chooses the order if asked, runs the core, and settles signs."""

from __future__ import annotations

import warnings
from dataclasses import replace
from typing import Any, NamedTuple

from .._base.arguments import Progress, one_of, whole_number
from .._base.errors import ConvergenceWarning, NoOrderError, OverlearningWarning
from .._base.words import counted
from .._data.mixtures import Mixtures, checked
from .._data.objects import DataLike
from .._data.splitting import group_numbers
from .._ica.algorithms import AlgorithmLike
from .._ica.sample_size import SAMPLE_SIZE_LIMITS, SampleSize
from .._ica.signs import with_signs
from .._order.options import SearchOptions
from .._order.results import Order
from .._order.select import select
from .._prepare.filters import DRIFT, without_drift
from .control import plain_residuals, training_residuals
from .model import Model


def fit(
    X: DataLike | Mixtures,
    n_components: int | str = "auto",
    algorithm: AlgorithmLike = "jade",
    *,
    kind: str | None = None,
    groups: Any = None,
    max_components: int | None = None,
    learn_on: DataLike | None = None,
    highpass: float = DRIFT,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Model:
    """Separates mixtures into independent sources.

    Args:
        X: m x p, one mixture per row: a spectrum per sample, or a time course per channel.
        n_components: k; "auto" for the sources that `select_order` counts; or "reproducible"
            for the highest order that reproduces. A given number is plain ICA. The other two set
            wild cells aside, and weight noisy variables down.
        algorithm: "jade", "fastica" or "infomax"; a `FastICA` or `Infomax` with your settings;
            or a function from whitened data (n x p) to an n x n unmixing matrix.
        kind: "spectra" splits the samples, and "recording" splits time. The default is
            "spectra", unless `X` is known to be a recording.
        groups: m labels, or a metadata column's name. Replicates share a label, and stay in one
            half. Exact duplicates do so unasked.
        max_components: the highest order to try. By default the data decide, up to 64.
        learn_on: m rows of any length: a filtered copy of `X`, such as `highpass` makes. The
            unmixing is learned on it and applied to `X`. Named rows are matched by name.
        highpass: for a recording with its time in seconds, the Hz above which the unmixing is
            learned. It is applied to the unfiltered data. 0 learns on those.
        seed: for the random splits and starts.
        threads: the cores to use. The default is all.
        progress: called with a stage's name, the steps done and the steps expected.

    Returns:
        A `Model`, with k x p sources and m x k proportions.

    Raises:
        NoOrderError: if nothing is found, or there are too few samples to choose.

    Warns:
        OverlearningWarning: if the data cannot support the number given.
        ConvergenceWarning: if the algorithm did not meet its tolerance.
    """
    options = SearchOptions.of(algorithm, max_components, groups, seed, progress)
    mixtures = checked(X, threads, kind)
    if learn_on is None:
        order, model, _ = fit_without_drift(mixtures, n_components, options, highpass)
    else:
        filtered = _filtered_copy(learn_on, mixtures)
        order, model, _ = order_and_model(mixtures, n_components, options, filtered)
    if model is None:
        assert order is not None
        why = order.reproducible_explanation if order.n_components else order.explanation
        raise NoOrderError(f"{why} To fit anyway, give the number of components")
    for warning in model_warnings(model):
        warnings.warn(warning, stacklevel=2)
    return model


class Fit(NamedTuple):
    order: Order | None
    """None if the number was given."""
    model: Model | None
    """None if no component was found."""
    training: Mixtures
    """The data as the unmixing was learned on them."""


def order_and_model(
    mixtures: Mixtures,
    n_components: int | str,
    options: SearchOptions,
    filtered: Mixtures | None = None,
) -> Fit:
    training, order = filtered or mixtures, None
    if isinstance(n_components, str):
        reading = one_of("n_components", n_components, ["auto", "reproducible"])
        order, training = select(training, options)
        count = order.n_components if reading == "auto" else order.n_reproducible
    else:
        count, training = whole_number("n_components", n_components), training.balanced
    if not count:
        return Fit(order, None, training)
    return Fit(
        order, model_of(mixtures, training, count, order, options, filtered is not None), training
    )


def fit_without_drift(
    mixtures: Mixtures, n_components: int | str, options: SearchOptions, highpass: float
) -> Fit:
    filtered = without_drift(mixtures, highpass)
    found = order_and_model(mixtures, n_components, options, filtered)
    if filtered is None or found.model is None:
        return found
    note = f"Learned on the data above {highpass:g} Hz, and applied to all (see --highpass)."
    return found._replace(model=replace(found.model, notes=(*found.model.notes, note)))


def model_warnings(model: Model) -> list[Warning]:
    found: list[Warning] = []
    size = model.sample_size
    if model.order is None and model.n_components > size.supported_order:
        message = (
            f"{counted(model.n_components)} were asked for, but these data, worth "
            f"{size.effective:,.0f} independent observations, support about "
            f"{size.supported_order}. The others may be overlearned spikes or bumps. Ask for "
            "fewer, use n_components='auto', or learn on high-passed data (learn_on=); "
            "jadeica.diagnose tells which components to trust."
        )
        found.append(OverlearningWarning(message))
    if not model.converged:
        message = (
            f"{model.algorithm} did not converge in {model.iterations} steps. Some "
            "components are probably Gaussian noise: ask for fewer, or raise max_iterations."
        )
        found.append(ConvergenceWarning(message))
    return found


def _filtered_copy(learn_on: DataLike, mixtures: Mixtures) -> Mixtures:
    """With the rows of `mixtures`, and their names and metadata."""
    data = mixtures.data
    copy = checked(learn_on, mixtures.threads, data.kind).data
    copy = copy.with_rows(data.row_names, len(data), "learn_on")
    return Mixtures(
        copy.changed(names=data.names, metadata=data.metadata, notes=()), mixtures.threads
    )


def model_of(
    mixtures: Mixtures,
    training: Mixtures,
    count: int,
    order: Order | None,
    options: SearchOptions,
    is_filtered: bool,
) -> Model:
    """The model of `mixtures` whose unmixing is learned on `training`."""
    data, is_recording = mixtures.data, mixtures.data.kind == "recording"
    if is_filtered:
        target = mixtures
    else:
        target = training.adjusted(training.replaced) if training.replaced else mixtures
    weights = None if is_filtered else training.variable_weights
    weighted = target
    if weights is not None:
        weighted = (
            training
            if training.row_weights is None
            else training.adjusted(training.replaced, weights)
        )
    found, size = training.core.fit(
        count,
        options.algorithm,
        SAMPLE_SIZE_LIMITS,
        target=None if target is training else (target.core, weighted.core),
        keep_maps=is_recording,
    )
    found = with_signs(found)
    usual_residuals, notes = None, order.notes if order else ()
    if is_filtered:
        notes = tuple(f"In the filtered copy: {note}" for note in notes)
    elif order and not is_recording:
        usual_residuals = weighted.core.largest_residuals(found.mixing, found.sources)
    residuals = None
    if not is_recording:
        residuals = (
            plain_residuals(training, found.mixing, found.sources)
            if target is training
            else training_residuals(weighted, found.sources, False)
        )
    return Model(
        sources=found.sources,
        mixing=found.mixing,
        unmixing=found.unmixing,
        offsets=found.offsets,
        explained=found.explained,
        noise=found.noise,
        converged=found.converged,
        iterations=found.iterations,
        order=order,
        nonnegative=False,
        resolution=None,
        calibration=None,
        training_residuals=residuals,
        grid=data.grid,
        recipe=data.recipe,
        names=data.names,
        has_names=data.has_names,
        usual_residuals=usual_residuals,
        variable_weights=weights,
        groups=None if options.groups is None else group_numbers(data, options.groups),
        image_shape=data.image_shape,
        pixels=data.pixels,
        quantity=data.quantity,
        kind=data.kind,
        scales=1 / training.row_weights
        if is_recording and training.row_weights is not None
        else None,
        method=options.algorithm.name,
        algorithm=options.algorithm.describe(),
        citation=options.algorithm.citation,
        seed=options.seed,
        learned_on_filtered=is_filtered,
        sample_size=SampleSize.of(size),
        notes=tuple(dict.fromkeys([*data.notes, *notes])),
    )
