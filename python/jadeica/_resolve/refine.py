"""From independent sources to pure, non-negative spectra."""

from __future__ import annotations

import warnings
from dataclasses import replace

import numpy as np

from .. import _core
from .._base.arrays import Array
from .._base.errors import ConvergenceWarning, InputError
from .._data.mixtures import Mixtures
from .._data.objects import DataLike
from .._model.model import Model
from .._model.own_rows import own_mixtures
from .._order.results import SpectraOrder

# Data whose negative part, noise aside, is this share of the whole have no non-negative sources.
_NEGATIVE = 0.2
_SAMPLES_PER_SOURCE = 15
_OTHER_DATA = 0.02
_LIMITS = _core.RefineLimits(
    stages=[0.3, 0.1, 0.03, 0.01, 0.01], source_tolerance=0.5, widest_margin=0.25
)
_NOT_CONVERGED = (
    "The non-negative refinement did not converge, so its spectra are approximate: "
    "refine a model with fewer components."
)
_FEW = (
    "With so few samples per source, other non-negative spectra may fit as well as these: "
    "check them against references."
)


def refine(X: DataLike | Mixtures, model: Model, *, threads: int | None = None) -> Model:
    """Turns an ICA model into one with non-negative sources and proportions.

    Real spectra are correlated, and independent sources cannot be. This changes the basis, within
    the same span, to the tightest one in which both are non-negative up to the noise.

    Args:
        X: m x p: the data that the model was fitted to.
        model: from `fit` or `load`.
        threads: the cores to use. The default is all.

    Returns:
        A `Model` of the same order, with `nonnegative` set.

    Raises:
        InputError: if the data are not non-negative, as after SNV or a derivative.
    """
    refined, converged = refinement(own_mixtures(model, X, threads), model)
    if not converged:
        warnings.warn(_NOT_CONVERGED, ConvergenceWarning, stacklevel=2)
    return refined


def refinement(mixtures: Mixtures, model: Model) -> tuple[Model, bool]:
    """The refined model, and whether the refinement converged."""
    if isinstance(model.order, SpectraOrder) and not model.learned_on_filtered:
        mixtures = mixtures.adjusted(model.order.replaced_cells())
    basis = mixtures.core.unmix(model.unmixing)
    clipped = np.maximum(basis, 0) if model.nonnegative else basis
    if basis.shape != model.sources.shape or np.mean(np.abs(clipped - model.sources)) > _OTHER_DATA:
        raise InputError(
            "these are not the model's own data: give the same samples, in the same order"
        )
    _require_nonnegative(model, basis)
    found = mixtures.core.refine(model.mixing, model.unmixing, model.noise, _LIMITS).model
    converged = found.converged
    notes = list(model.notes)
    if len(model.mixing) < _SAMPLES_PER_SOURCE * model.n_components:
        notes.append(_FEW)
    if not converged:
        notes.append(_NOT_CONVERGED)
    refined = replace(
        model,
        sources=found.sources,
        mixing=found.mixing,
        unmixing=found.unmixing,
        offsets=found.offsets,
        explained=found.explained,
        noise=found.noise,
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
    if share > _NEGATIVE or not all(step.keeps_sign for step in model.recipe):
        raise InputError(
            f"the data are not non-negative ({share:.0%} of their size lies below zero), as after "
            "SNV, centring or a derivative: refine a model of the spectra before that step"
        )
