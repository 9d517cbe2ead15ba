"""Fits a model: chooses the order if asked, runs the core, and settles signs."""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np

from . import _core
from ._algorithms import Algorithm, AlgorithmLike, as_algorithm, describe
from ._arguments import Progress, one_of, whole_number
from ._checked import balanced, checked, handle
from ._dataset import Dataset
from ._errors import ConvergenceWarning, InputError, NoOrderError, OverlearningWarning
from ._model import Model
from ._order import select
from ._order.results import Order
from ._result import Array, counted

Fields = dict[str, Any]
_SUPPORT = ("effective_size", "supported_order", "chance_kurtosis", "kurtosis_error")


def fit(
    X: Any,
    n_components: int | str = "auto",
    algorithm: AlgorithmLike = "jade",
    *,
    kind: str | None = None,
    groups: Any = None,
    max_components: int | None = None,
    learn_on: Any = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Model:
    """Separates mixtures into independent sources.

    Args:
        X: one mixture per row: a spectrum per sample, or a time course per channel.
        n_components: a number, or "auto" to have `select_order` find it. Only "auto" sets wild
            cells aside.
        algorithm: "jade", "fastica" or "infomax"; a `FastICA` or `Infomax` with your settings;
            or a function from whitened data (n x p) to an n x n unmixing matrix.
        kind, groups, max_components, seed, progress: as in `select_order`.
        learn_on: a filtered copy of `X`, such as `highpass` makes. The unmixing is learned on it
            and applied to `X`. Its rows are matched by name, where both have names.

    Raises:
        NoOrderError: if "auto" finds nothing that reproduces, or too few samples to split.

    Warns:
        OverlearningWarning: if the data cannot support the number given.
        ConvergenceWarning: if the algorithm did not meet its tolerance.
    """
    data, values = checked(X, threads, kind)
    taught, teacher = data, values
    if learn_on is not None:
        taught, teacher = checked(learn_on, threads, data.kind)
        matched = taught.with_rows(data.row_names, len(data), "learn_on")
        if matched is not taught:
            teacher = handle(matched, threads)
        taught = matched.changed(names=data.names, metadata=data.metadata, notes=())
    algorithm = as_algorithm(algorithm, seed)
    order, teacher = choose(
        taught, teacher, n_components, algorithm, max_components, groups, seed, progress
    )
    settings = {"seed": int(seed), "learned_on_filtered": learn_on is not None}
    model = build(data, values, teacher, order or n_components, algorithm, settings)
    for category, message in model_warnings(model):
        warnings.warn(message, category, stacklevel=2)
    return model


def choose(
    data: Dataset, values: _core.Data, n_components: int | str, algorithm: Algorithm, *search: Any
) -> tuple[Order | None, _core.Data]:
    """The order, if it is to be found; and the data as the unmixing should be learned on them."""
    if not isinstance(n_components, str):
        return None, balanced(data, values)
    one_of("n_components", n_components, ["auto"])
    return select(data, values, algorithm, *search)


def build(
    data: Dataset,
    values: _core.Data,
    teacher: _core.Data,
    order: Any,
    algorithm: Algorithm,
    settings: Fields,
) -> Model:
    """The model of `values` whose unmixing is learned on `teacher`, for an `Order` or a number."""
    found = order if isinstance(order, Order) else None
    if found and found.n_components == 0:
        raise NoOrderError(f"{found.explanation} To fit anyway, give the number of components")
    count = found.n_components if found else whole_number("n_components", order)
    fields = teacher.decompose(count, algorithm)
    support = {name: fields.pop(name) for name in _SUPPORT}
    filtered = settings.get("learned_on_filtered", False)
    row_weights = teacher.row_weights
    weighted = row_weights is not None or teacher.variable_weights is not None
    if teacher.replaced and not filtered:
        values = handle(data, values.threads, replaced=teacher.replaced) if weighted else teacher
    if filtered or weighted:
        weights = np.ones(len(data)) if row_weights is None else np.array(row_weights)
        fields = _transferred(fields, values, weights, keep_maps=data.kind == "recording")
    usual_residuals = None
    if found and data.kind == "spectra" and not filtered:
        usual_residuals = values.largest_residuals(fields["mixing"], fields["sources"])
    notes = found.notes if found else ()
    if filtered:
        notes = tuple(f"In the filtered copy: {note}" for note in notes)
    return Model(
        **with_signs(fields),
        has_names=data.has_names,
        usual_residuals=usual_residuals,
        order=found,
        nonnegative=False,
        grid=data.grid,
        recipe=data.recipe,
        names=data.names,
        image_shape=data.image_shape,
        kind=data.kind,
        scales=1 / np.array(row_weights) if row_weights and data.kind == "recording" else None,
        settings={"algorithm": describe(algorithm), **settings, **support},
        notes=tuple(dict.fromkeys([*data.notes, *notes])),
    )


def model_warnings(model: Model) -> list[tuple[type[Warning], str]]:
    found: list[tuple[type[Warning], str]] = []
    limit, size = model.settings["supported_order"], model.settings["effective_size"]
    if model.order is None and model.n_components > limit:
        message = (
            f"{counted(model.n_components)} were asked for, but these data, worth {size:,.0f} "
            f"independent observations, support about {limit}. The others may be overlearned "
            "spikes or bumps. Ask for fewer, use n_components='auto', or learn on high-passed "
            "data (learn_on=); jadeica.diagnose tells which components to trust."
        )
        found.append((OverlearningWarning, message))
    if not model.converged:
        message = (
            f"{model.settings['algorithm']} did not converge in {model.iterations} steps. Some "
            "components are probably Gaussian noise: ask for fewer, or raise max_iterations."
        )
        found.append((ConvergenceWarning, message))
    return found


def with_signs(fields: Fields) -> Fields:
    """Makes the most intense value of each source positive, as the 2012 paper does."""
    sources = fields["sources"]
    for index in np.flatnonzero(sources.max(axis=1) < -sources.min(axis=1)):
        for vector in (sources[index], fields["unmixing"][index], fields["mixing"][:, index]):
            np.negative(vector, out=vector)
    return fields


def by_variance(fields: Fields, noise: Array, weights: Array | float = 1.0) -> Fields:
    """Sorts the components by their share of the variance. `noise` is each row's residual."""
    scaled, noise = fields["mixing"].T * weights, noise * weights
    unit = np.abs(scaled).max()
    variances = np.sum((scaled / unit) ** 2, axis=1)
    left = np.sum((noise / unit) ** 2)
    ranking = np.argsort(-variances, kind="stable")
    return fields | {
        "sources": fields["sources"][ranking]
        if np.any(np.diff(ranking) < 0)
        else fields["sources"],
        "unmixing": fields["unmixing"][ranking],
        "mixing": fields["mixing"][:, ranking],
        "explained": variances[ranking] / (variances.sum() + left),
        "noise": float(unit * np.sqrt(left / len(noise)) / np.mean(weights)),
    }


def _transferred(learned: Fields, values: _core.Data, weights: Array, keep_maps: bool) -> Fields:
    """Applies an unmixing, learned on a weighted or filtered copy, to the data themselves."""
    unmixing = learned["unmixing"] * weights
    del learned["sources"]
    sources = values.unmix(unmixing)
    sizes = np.array([source.std() for source in sources])[:, None]
    if not sizes.all():
        raise InputError("a component of learn_on is absent from X: give a filtered copy of X")
    sources /= sizes
    mixing, offsets, noise = values.project(sources, False)
    if keep_maps:
        # Slow drifts, which the filter removed, would bend maps that were fitted afresh.
        maps = learned["mixing"] / weights[:, None] * sizes.T
        mixing, offsets = maps, offsets + (mixing - maps) @ sources.mean(axis=1)
    fields = {
        "sources": sources,
        "unmixing": unmixing / sizes,
        "mixing": mixing,
        "offsets": offsets,
    }
    return by_variance(learned | fields, noise, weights if keep_maps else 1.0)
