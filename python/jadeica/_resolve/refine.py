"""From independent sources to pure, non-negative spectra."""

from __future__ import annotations

import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from .._base.arrays import Array
from .._base.errors import ConvergenceWarning, InputError, NoOrderError
from .._base.words import counted
from .._data.mixtures import Mixtures, for_a_pass
from .._data.objects import DataLike
from .._model.control import training_residuals
from .._model.fit import model_of
from .._model.model import Model
from .._model.own_rows import own_mixtures, own_sources
from .._model.reference_spectra import as_references
from .._model.resolution import Resolution
from .._order.noise import levelled
from .._order.options import SearchOptions
from .._order.results import SpectraOrder
from .._order.spectra import select_for_spectra
from .._order.wording import notes_on
from . import limits
from .wording import NOT_CONVERGED, notes_on_resolution, without_earlier_notes


def refine(
    X: DataLike | Mixtures,
    model: Model,
    known: Any = None,
    closure: bool = False,
    *,
    threads: int | None = None,
) -> Model:
    """Turns an ICA model into one with non-negative sources and proportions.

    Real spectra are correlated, and independent sources cannot be. This changes the basis within
    the same span, on the evidence of bands that belong to one source and of samples that lack one.
    A constraint that would spoil the fit is left off, and a note says so.

    Args:
        X: m x p: the data that the model was fitted to.
        model: from `fit` or `load`.
        known: raw spectra that are among the sources, one per row. They are held fixed.
        closure: whether each sample's proportions sum to 1. That fixes the sources' scales.
        threads: the cores to use. The default is all.

    Returns:
        A `Model` of the same order, with `nonnegative` set and an `ambiguity` per source.

    Raises:
        InputError: if the data are not non-negative, as after SNV or a derivative, or if they
            contradict `known` or `closure`.
    """
    refined = refinement(own_mixtures(model, X, threads), model, known, closure)
    if NOT_CONVERGED in refined.notes:
        warnings.warn(NOT_CONVERGED, ConvergenceWarning, stacklevel=2)
    return refined


def refinement(mixtures: Mixtures, model: Model, known: Any = None, closure: bool = False) -> Model:
    if isinstance(model.order, SpectraOrder) and not model.learned_on_filtered:
        mixtures = mixtures.adjusted(model.order.replaced_cells())
    basis = own_sources(model, mixtures)
    if basis is None:
        raise InputError(
            "these are not the model's own data: give the same samples, in the same order"
        )
    if not all(step.keeps_sign for step in model.recipe):
        raise _not_nonnegative("their preprocessing does not keep the sign")
    if quieter := _with_noise_levelled(mixtures, model):
        model, basis = quieter, quieter.sources
    weights, grid = model.variable_weights, mixtures.data.grid
    weighted = mixtures.adjusted(mixtures.replaced, weights)
    found = weighted.core.refine(
        model.mixing,
        basis,
        model.noise,
        weights=np.ones(basis.shape[1]) if weights is None else weights,
        adjacent=grid.adjacent(),
        known=_known_spectra(known, model),
        cells=grid.cells(),
        limits=limits.REFINE_LIMITS,
    )
    if found.negative_share > limits.NEGATIVE:
        raise _not_nonnegative(f"{found.negative_share:.0%} of their size lies below zero")
    pure = found.model
    scales = _closing_scales(pure.mixing) if closure else np.ones(model.n_components)
    relative = scales / scales[:, None]
    refined = replace(
        model,
        sources=pure.sources / scales[:, None],
        mixing=pure.mixing * scales,
        unmixing=np.einsum("ij,jk->ik", pure.unmixing / scales[:, None], model.unmixing),
        offsets=pure.offsets,
        explained=pure.explained,
        noise=pure.noise,
        training_residuals=training_residuals(weighted, pure.sources, found.amounts_held),
        nonnegative=True,
        resolution=Resolution(
            evidence="samples" if found.is_tightest else "bands",
            spectra_held=found.spectra_held,
            amounts_held=found.amounts_held,
            closure=bool(closure),
            lack_of_fit_before=model.lack_of_fit,
            added=found.added * relative,
            subtracted=found.subtracted * relative,
            noise_shares=found.noise_shares,
        ),
    )
    notes = notes_on_resolution(refined, pure.converged)
    return replace(refined, notes=(*without_earlier_notes(model.notes), *notes))


def has_large_lobes(model: Model) -> bool:
    below = np.linalg.norm(np.minimum(model.sources, 0), axis=1)
    return bool(np.any(below > limits.LARGE_LOBES * np.linalg.norm(model.sources, axis=1)))


def _not_nonnegative(why: str) -> InputError:
    return InputError(
        f"the data are not non-negative ({why}), as after SNV, centring or a derivative: refine a "
        "model of the spectra before that step"
    )


def _with_noise_levelled(mixtures: Mixtures, model: Model) -> Model | None:
    """A plain fit spends its components on the loudest variables. No change of basis mends that."""
    if model.order or model.nonnegative or model.learned_on_filtered or model.kind != "spectra":
        return None
    unit = np.abs(model.mixing).max()
    if model.noise / unit < limits.QUIET * np.sqrt((model.mixing / unit).var(axis=0).sum()):
        return None
    noise = mixtures.core.largest_residuals(model.mixing, model.sources) / limits.LARGEST_RESIDUAL
    if levelled(mixtures, noise) is None:
        return None
    options = SearchOptions.of(
        max_components=model.n_components + limits.SPARE_ORDERS,
        groups=model.groups,
        seed=model.seed,
    )
    try:
        weights = select_for_spectra(mixtures, options)[1].variable_weights
    except NoOrderError:
        return None
    if weights is None:
        return None
    weighted = mixtures.adjusted(variable_weights=weights)
    refit = model_of(mixtures, weighted, model.n_components, None, options, is_filtered=False)
    return replace(
        model,
        sources=refit.sources,
        mixing=refit.mixing,
        unmixing=refit.unmixing,
        offsets=refit.offsets,
        noise=refit.noise,
        variable_weights=weights,
        notes=(*model.notes, *notes_on(weighted)),
    )


def _known_spectra(known: Any, model: Model) -> Array:
    if known is None:
        return np.zeros((0, model.sources.shape[1]))
    data = as_references(known, model)
    if len(data) > model.n_components:
        raise InputError(
            f"known has {len(data)} spectra, and the model {counted(model.n_components)}: "
            "fit more components, or give only spectra that are in the mixtures"
        )
    misfit = for_a_pass(data, 1, model.variable_weights).core.project(model.sources, False)
    for name, row, left in zip(data.names, data.values, misfit.misfit, strict=True):
        spread = np.std(row if model.variable_weights is None else row * model.variable_weights)
        r = np.sqrt(max(1 - (left / spread) ** 2, 0)) if spread else 0.0
        if r < limits.IS_PRESENT:
            raise InputError(
                f"the known spectrum {name!r} is not in these mixtures: the sources imitate it "
                f"only to r = {r:.2f}. Leave it out, or fit more components"
            )
    return np.asarray(data.values, float)


def _closing_scales(mixing: Array) -> Array:
    units = np.abs(mixing).max(axis=0)
    scales = np.linalg.lstsq(mixing / units, np.ones(len(mixing)))[0] / units
    miss = np.sqrt(np.mean((mixing @ scales - 1) ** 2))
    if scales.min() <= 0 or miss > limits.CLOSED:
        why = (
            f"the sums vary by {miss:.0%}"
            if scales.min() > 0
            else "a source has no part in the sum"
        )
        raise InputError(f"the proportions cannot sum to 1 ({why}): leave closure off")
    return np.asarray(scales)
