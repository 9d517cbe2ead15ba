"""New spectra, fitted with a model's sources."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from .. import _core
from .._base.arrays import Array
from .._base.errors import NotFiniteError
from .._base.threads import threads_for_a_pass
from .._data.dataset import Dataset
from .._data.missing import filled
from .._data.mixtures import Mixtures
from .._data.objects import DataLike
from .._ica.wild_cells import WILD_LIMITS
from .._prepare.replay import conform, new_mixtures
from .fields import ModelFields

# A wild cell too small to raise the residual this much hardly moves the proportions.
_WORTH_SCREENING = 1.2
# Noise-free data still have their rounding: this share of the largest proportion covers it.
ROUNDING = 1e-6


class Fitted(NamedTuple):
    data: Dataset
    """On the model's variables, and preprocessed."""
    proportions: Array
    offsets: Array
    residual: Array
    """The root mean square for each spectrum as given, so that a wild cell still shows in it."""


def fitted(model: ModelFields, X: DataLike, threads: int | None) -> Fitted:
    data = conform(X, model.grid, model.recipe, threads)
    try:
        mixtures = new_mixtures(data, threads, model.variable_weights)
    except NotFiniteError:
        if not isinstance(X, Dataset | np.ma.MaskedArray):
            raise
        data = data.changed(values=filled(data.values, model.sources))
        data = data.noting("Filled missing values from the model.")
        mixtures = new_mixtures(data, threads, model.variable_weights)
    fit = mixtures.core.project(model.sources, model.clips_proportions)
    if model.usual_residuals is not None:
        rows = np.flatnonzero(fit.misfit > _WORTH_SCREENING * expected_residual(model))
        if len(rows):
            suspects = Mixtures(Dataset(data.values[rows]), threads, (), model.variable_weights)
            strengths = np.abs(fit.proportions[rows]).max(axis=1) / np.abs(model.mixing).max()
            cells = suspects.core.wild_cells(
                model.sources, model.usual_residuals, np.maximum(strengths, 1), WILD_LIMITS
            )
            refit = suspects.adjusted(cells, model.variable_weights).core.project(
                model.sources, model.clips_proportions
            )
            fit.proportions[rows], fit.offsets[rows] = refit.proportions, refit.offsets
    return Fitted(data, fit.proportions, fit.offsets, fit.misfit)


def less_components(
    data: Dataset, mixing: Array, sources: Array, offsets: Array, threads: int | None
) -> Array:
    return _core.subtract(
        data.values, mixing, sources, offsets, threads_for_a_pass(threads, data.values.size)
    )


def expected_residual(model: ModelFields) -> float:
    rows, count = model.mixing.shape
    # Training residuals are too small by the share that the fit absorbed, and new ones are larger
    # by the sources' own error.
    expected = model.noise * np.sqrt((rows + count) / max(rows - count, 1))
    return float(max(expected, ROUNDING * np.abs(model.mixing).max()))
