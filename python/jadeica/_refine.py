"""From independent sources to pure, non-negative spectra; and matching them to references."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from . import _core
from ._checked import handle
from ._dataset import Dataset
from ._errors import InputError
from ._fit import by_variance
from ._matching import correlations
from ._model import Model
from ._objects import as_dataset
from ._order.results import SpectraOrder
from ._prepare import conform
from ._result import Array, Columns, Result, listed, record

# Data whose negative part, noise aside, is this share of the whole have no non-negative sources.
_NEGATIVE = 0.2
_SAMPLES_PER_SOURCE = 15
_FEW = (
    "With so few samples per source, other non-negative spectra may fit as well as these: "
    "check them against references."
)


@record
class Matches(Result):
    """Each source's most similar reference spectrum."""

    correlations: Array
    """sources x references: Pearson's r."""
    references: tuple[str, ...]
    best: tuple[str | None, ...]
    """Per source, the reference that it is paired with, one to one. None if they ran out."""
    scores: Array
    """Per source, r with that reference, or NaN."""

    def summary(self) -> str:
        pairs = enumerate(zip(self.best, self.scores, strict=True), 1)
        return "Matches: " + listed(
            (f"IC{n} is {name} (r = {r:.3f})" for n, (name, r) in pairs if name), 20
        )

    def table(self) -> Columns:
        return {
            "component": [f"IC{number}" for number in range(1, len(self.best) + 1)],
            "best match": [name or "" for name in self.best],
            **{
                f"r with {name}": r
                for name, r in zip(self.references, self.correlations.T, strict=True)
            },
        }


def refine(X: Any, model: Model, *, threads: int | None = None) -> Model:
    """Turns an ICA model into one with non-negative sources and proportions.

    Real spectra are correlated, and independent sources cannot be. This changes the basis, within
    the same span, to the tightest one in which both are non-negative up to the noise.

    Raises:
        InputError: if the data are not non-negative, as after SNV or a derivative.
    """
    data = conform(model.training_rows(X), model.grid, model.recipe)
    replaced = model.order.replaced_cells() if isinstance(model.order, SpectraOrder) else []
    values = handle(data, threads, replaced=replaced)
    # The same span, without the offsets that an ICA model sets apart.
    basis = values.unmix(model.unmixing)
    if (
        np.mean(np.abs((np.maximum(basis, 0) if model.nonnegative else basis) - model.sources))
        > 0.02
    ):
        raise InputError(
            "these are not the model's own data: give the same samples, in the same order"
        )
    _require_nonnegative(model, basis)
    transform, converged, steps = _core.refine(model.mixing, basis, model.noise, values.threads)
    sources = np.maximum(transform @ basis, 0)
    sizes = sources.std(axis=1, keepdims=True)
    if not sizes.all():
        raise InputError("a component has no non-negative form: refine a model with fewer")
    sources /= sizes
    mixing, offsets, noise = values.project(sources, True)
    fields = {"sources": sources, "mixing": mixing, "unmixing": transform @ model.unmixing / sizes}
    return replace(
        model,
        **by_variance(fields, noise),
        offsets=offsets,
        nonnegative=True,
        converged=converged,
        iterations=steps,
        notes=(*model.notes, *[_FEW] * (len(mixing) < _SAMPLES_PER_SOURCE * len(sources))),
    )


def _require_nonnegative(model: Model, basis: Array) -> None:
    rows = slice(None, None, 1 + len(model.mixing) // 64)
    unit = np.abs(model.mixing).max()
    fitted = np.einsum(
        "ik,kj->ij", model.mixing[rows] / unit, basis[:, :: 1 + basis.shape[1] // 512]
    )
    fitted += model.offsets[rows, None] / unit
    share = np.linalg.norm(np.minimum(fitted, 0)) / np.linalg.norm(fitted)
    if share > _NEGATIVE or model.recipe.snv or model.recipe.derivative:
        raise InputError(
            f"the data are not non-negative ({share:.0%} of their size lies below zero), as after "
            "SNV, centring or a derivative: refine a model of the spectra before that step"
        )


def match_sources(model: Model, references: Any) -> Matches:
    """Pairs a model's sources with reference spectra, which get the model's preprocessing.

    References on another axis are interpolated on the model's, which theirs must cover.
    """
    alone = not isinstance(references, Dataset) and np.ndim(references) == 1
    data = _on_axis(as_dataset(np.asarray(references)[None] if alone else references), model)
    between = correlations(
        model.sources, np.asarray(conform(data, model.grid, model.recipe).values, float)
    )
    if not np.isfinite(between).all():
        raise InputError("a reference has missing values where the model has variables: fill them")
    count, known = between.shape
    padded = np.pad(np.abs(between), [(0, 0), (0, max(count - known, 0))])
    places = _core.best_pairing(padded)
    return Matches(
        correlations=between,
        references=data.names,
        best=tuple(data.names[place] if place < known else None for place in places),
        scores=np.array(
            [row[at] if at < known else np.nan for row, at in zip(between, places, strict=True)]
        ),
    )


def _on_axis(data: Dataset, model: Model) -> Dataset:
    target = model.grid.axes[0]
    if (
        target is None
        or data.grid.axes[0] is None
        or len(model.grid.shape) > 1
        or data.recipe.steps()
    ):
        return data
    ascending, used = np.argsort(data.axis), model.axis
    slack = np.ptp(data.axis) / len(data.axis)
    if used.min() < data.axis.min() - slack or used.max() > data.axis.max() + slack:
        raise InputError(
            f"the references span {data.axis.min():g} to {data.axis.max():g}, and the model "
            f"{used.min():g} to {used.max():g}: fit the model on a range that they cover"
        )
    values = [np.interp(target, data.axis[ascending], row[ascending]) for row in data.values]
    return Dataset(values, target, data.names)
