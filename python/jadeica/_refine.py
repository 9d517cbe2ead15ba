"""From independent sources to pure, non-negative spectra."""

from __future__ import annotations

import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from . import _core
from ._checked import handle
from ._errors import ConvergenceWarning, InputError
from ._fit import by_variance
from ._model import Model, require_model
from ._order.results import SpectraOrder
from ._prepare import conform
from ._result import Array

# Data whose negative part, noise aside, is this share of the whole have no non-negative sources.
_NEGATIVE = 0.2
_SAMPLES_PER_SOURCE = 15
_NOT_CONVERGED = (
    "The non-negative refinement did not converge, so its spectra are approximate: "
    "refine a model with fewer components."
)
_FEW = (
    "With so few samples per source, other non-negative spectra may fit as well as these: "
    "check them against references."
)


def refine(X: Any, model: Model, *, threads: int | None = None) -> Model:
    """Turns an ICA model into one with non-negative sources and proportions.

    Real spectra are correlated, and independent sources cannot be. This changes the basis, within
    the same span, to the tightest one in which both are non-negative up to the noise.

    Raises:
        InputError: if the data are not non-negative, as after SNV or a derivative.
    """
    require_model(model)
    refined, converged = refinement(X, model, threads)
    if not converged:
        warnings.warn(_NOT_CONVERGED, ConvergenceWarning, stacklevel=2)
    return refined


def refinement(X: Any, model: Model, threads: int | None) -> tuple[Model, bool]:
    """The refined model, and whether the refinement converged."""
    data = conform(model.training_rows(X), model.grid, model.recipe)
    replaced = []
    if isinstance(model.order, SpectraOrder) and not model.settings.get("learned_on_filtered"):
        replaced = model.order.replaced_cells()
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
    transform, converged, _ = _core.refine(model.mixing, basis, model.noise, values.threads)
    sources = np.maximum(transform @ basis, 0)
    sizes = sources.std(axis=1, keepdims=True)
    if not sizes.all():
        raise InputError("a component has no non-negative form: refine a model with fewer")
    sources /= sizes
    mixing, offsets, noise = values.project(sources, True)
    fields = {"sources": sources, "mixing": mixing, "unmixing": transform @ model.unmixing / sizes}
    notes = list(model.notes)
    if len(mixing) < _SAMPLES_PER_SOURCE * len(sources):
        notes.append(_FEW)
    if not converged:
        notes.append(_NOT_CONVERGED)
    refined = replace(
        model,
        **by_variance(fields, noise),
        offsets=offsets,
        nonnegative=True,
        notes=tuple(notes),
    )
    return refined, converged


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
