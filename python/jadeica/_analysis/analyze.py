"""The whole job: order, model, labels and any further criteria."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from .._base.arguments import Progress
from .._base.arrays import as_floats
from .._base.errors import InputError, NumericalError
from .._criteria.amari import amari_index
from .._criteria.known import correlation_with, properties
from .._data.dataset import Dataset
from .._data.mixtures import Mixtures, checked
from .._data.objects import DataLike
from .._ica.algorithms import AlgorithmLike
from .._io.read import read
from .._model.fit import fit_without_drift, model_warnings, order_and_model
from .._model.model import Model
from .._order.options import SearchOptions
from .._order.results import Order, SpectraOrder
from .._overlearning.labels import judged
from .._overlearning.witness import witness_from, witness_of
from .._prepare.filters import DRIFT
from .._resolve.references import match_sources
from .._resolve.refine import has_large_lobes, refinement
from .analysis import Analysis
from .associations import associations, split_targets
from .calibrate import calibrate, can_calibrate
from .criteria import Request, criteria_named, run_criteria

# The criteria look this many orders past the answer, and at least to this order.
_BEYOND, _AT_LEAST = 5, 10
# With more components, a refinement that nobody asked for would take longer than all the rest.
_MOST_REFINED = 12
_LOBES = (
    "The independent sources have large negative lobes, so they are not pure spectra. Non-negative "
    "ones fit too, and the report shows both: --nonnegative (nonnegative=True) uses them."
)


def analyze(
    X: DataLike | Mixtures,
    n_components: int | str = "auto",
    algorithm: AlgorithmLike = "jade",
    *,
    kind: str | None = None,
    groups: Any = None,
    max_components: int | None = None,
    nonnegative: bool = False,
    known: Any = None,
    closure: bool = False,
    criteria: Iterable[str] = (),
    y: Any = None,
    references: Any = None,
    true_mixing: Any = None,
    color_by: Any = None,
    plot_against: Any = None,
    highpass: float = DRIFT,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Analysis:
    """Chooses the order, fits, and labels the components. Warnings become the result's notes.

    Args:
        X: m x p, one mixture per row.
        n_components: k, "auto" or "reproducible", as in `fit`.
        algorithm: "jade", "fastica" or "infomax"; a `FastICA` or `Infomax` with your settings;
            or a function from whitened data (n x p) to an n x n unmixing matrix.
        kind: "spectra" splits the samples, and "recording" splits time. The default is
            "spectra", unless `X` is known to be a recording.
        groups: m labels, or a metadata column's name. Replicates share a label, and stay in one
            half. Exact duplicates do so unasked.
        max_components: the highest order to try. By default the data decide, up to 64.
        nonnegative: also `refine` the model.
        known, closure: as in `refine`. Either one implies `nonnegative`.
        criteria: further criteria to run: "blocks", "durbin-watson", "ssr", "westad", "westad-cv",
            "sonic", "kmo", "compression", or "all".
        y: known properties or classes: m values, or names of metadata columns. Each is related to
            the components, and properties are calibrated.
        references: known spectra, one per row, for `match_sources`.
        true_mixing: m x k known proportions, for `amari_index`.
        color_by: a metadata column's name, or m values, to colour the proportions.
        plot_against: the same, to draw the proportions against, such as time.
        highpass: for a recording with its time in seconds, the Hz above which the unmixing is
            learned. It is applied to the unfiltered data. 0 learns on those.
        seed: for the random splits and starts.
        threads: the cores to use. The default is all.
        progress: called with a stage's name, the steps done and the steps expected.

    Returns:
        An `Analysis`: the order, the model, the labels and each criterion's result.
    """
    options = SearchOptions.of(algorithm, max_components, groups, seed, progress)
    mixtures = checked(X, threads, kind)
    data = mixtures.data
    chosen = criteria_named(criteria, data.grid)
    colours = None if color_by is None else data.column(color_by, "color_by").copy()
    against = (
        None
        if plot_against is None
        else as_floats("plot_against", data.column(plot_against, "plot_against"))
    )
    y, classes = split_targets(data, y)
    colours = next(iter(classes.values()), None) if colours is None else colours
    if y is not None:
        # A mistyped name must stop the run now, and not become a criterion that was not run.
        properties(data, y)
        chosen["known-y"] = lambda on: correlation_with(mixtures, on.limit(), y, **on.method)
    if references is not None:
        chosen["known-spectrum"] = lambda on: correlation_with(
            mixtures, on.limit(), spectrum=references, **on.method
        )

    order, model, training = fit_without_drift(mixtures, n_components, options, highpass)
    diagnosis = matches = pure = related = None
    if model is not None:
        options.progress("Labelling the components", 1, 3)
        if nonnegative or closure or known is not None:
            model = refinement(mixtures, model, known, closure)
        elif pure := _pure_alternative(mixtures, model):
            model = replace(model, notes=(*model.notes, _LOBES))
        witness = witness_from(order, training, groups) if order else witness_of(mixtures, groups)
        diagnosis = judged(mixtures, model, witness)
        model = replace(model, notes=(*model.notes, *map(str, model_warnings(model))))
        if y is not None or classes:
            related = associations(model.mixing, data, y, classes)
        if y is not None and can_calibrate(mixtures, y, groups):
            model = replace(model, calibration=calibrate(mixtures, y, groups))
        if references is not None:
            matches = match_sources(model, references)
        if true_mixing is not None:
            amounts = read(true_mixing).with_rows(data.row_names, len(data), "true_mixing").values
            mixing = model.mixing
            chosen["amari"] = lambda on: amari_index(amounts, mixing, normalize=True)

    limit = options.max_components or max((model.n_components if model else 0) + _BEYOND, _AT_LEAST)
    result = model or order
    return Analysis(
        description=data.summary(),
        order=order,
        model=model,
        diagnosis=diagnosis,
        alternatives=_alternatives(mixtures, order, model, options),
        pure=pure,
        associations=related,
        control=model.projection(data, references=references, threads=threads)
        if model and model.kind == "spectra"
        else None,
        previews=_previews(data, model),
        against=against,
        against_label=plot_against if isinstance(plot_against, str) else "",
        matches=matches,
        criteria=run_criteria(chosen, Request(mixtures, options, limit)),
        metadata={name: column.copy() for name, column in data.metadata.items()},
        color_by=colours,
        notes=result.notes if result else data.notes,
        omissions=data.omissions,
    )


def _previews(data: Dataset, model: Model | None) -> dict[str, Dataset]:
    if data.kind != "spectra":
        return {}
    shown = data.preview()
    previews = {"Raw data": data.raw, "Prepared data": shown} if data.raw else {"Data": shown}
    return (
        previews | {"Residuals": shown.changed(values=model.residuals(shown))}
        if model
        else previews
    )


def _pure_alternative(mixtures: Mixtures, model: Model) -> Model | None:
    """The refined model, if the data are non-negative and the plain sources are far from it."""
    if model.kind != "spectra" or model.n_components > _MOST_REFINED or not has_large_lobes(model):
        return None
    try:
        pure = refinement(mixtures, model)
    except (InputError, NumericalError):
        return None
    return None if has_large_lobes(pure) else pure


def _alternatives(
    mixtures: Mixtures, order: Order | None, model: Model | None, options: SearchOptions
) -> dict[int, Model]:
    """If the number is in doubt, the model that asking for each other candidate would give."""
    if not (isinstance(order, SpectraOrder) and model and model.status == "ambiguous"):
        return {}
    others = (count for count in order.candidates if count != model.n_components)
    fits = {count: order_and_model(mixtures, count, options).model for count in others}
    return {count: fit for count, fit in fits.items() if fit}
