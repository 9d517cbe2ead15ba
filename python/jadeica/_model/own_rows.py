"""Data with a model's own rows: its training data, or a new recording of the same channels."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._base.arrays import Array
from .._base.errors import InputError
from .._data.alignment import row_places, variable_places
from .._data.dataset import Dataset
from .._data.mixtures import Mixtures, checked, for_a_pass
from .._data.objects import DataLike, as_dataset
from .._data.recordings import channel_picks, from_mne, is_mne, with_values
from .._prepare.replay import conform
from .fields import ModelFields, require_model
from .projection import fitted, less_components

# These rows are enough to tell new spectra from a new recording.
_SAMPLED = 8
# On other data than their own, the unmixing misses the sources by far more than this share.
_SAME_SOURCES = 0.02


def own_rows(model: ModelFields, X: DataLike) -> Dataset:
    """In the model's order, and with its preprocessing."""
    count = len(model.mixing)
    if is_mne(X):
        data = from_mne(X, channel_picks(X.info, model.row_names, count))
    else:
        data = as_dataset(X)
        if (
            model.pixels is not None
            and data.pixels is None
            and data.image_shape == model.image_shape
        ):
            data = data.keeping_rows(np.isin(np.arange(len(data)), model.pixels))
        data = data.with_rows(model.row_names, count, "the model's own rows")
    if model.recipe or _needs_conforming(model, data):
        return conform(data, model.grid, model.recipe)
    return data


def own_mixtures(model: ModelFields, X: DataLike | Mixtures, threads: int | None) -> Mixtures:
    """As `own_rows`, checked. `Mixtures` are those that the model was just fitted to."""
    require_model(model)
    return X if isinstance(X, Mixtures) else checked(own_rows(model, X), threads, model.kind)


def own_sources(model: ModelFields, mixtures: Mixtures) -> Array | None:
    """The sources before any clipping, or None if these are not the model's training data."""
    if mixtures.data.shape[1] != model.sources.shape[1]:
        return None
    found = mixtures.core.unmix(model.unmixing)
    misses = np.abs((np.maximum(found, 0) if model.clips_sources else found) - model.sources)
    return found if misses.mean() < _SAME_SOURCES * model.sources.std(axis=1).mean() else None


def without_components(
    model: ModelFields, X: DataLike, chosen: list[int], threads: int | None
) -> Any:
    """An array, or for an MNE object a cleaned copy of it."""
    if is_mne(X):
        cleaned = _cleaned_rows(model, own_rows(model, X), chosen, threads)
        return with_values(X, channel_picks(X.info, model.row_names, len(model.mixing)), cleaned)
    given = as_dataset(X)
    if _are_new_spectra(model, given, threads):
        fit = fitted(model, given, threads)
        no_offsets = np.zeros(len(given))
        return less_components(
            fit.data, fit.proportions[:, chosen], model.sources[chosen], no_offsets, threads
        )
    cleaned = _cleaned_rows(model, own_rows(model, given), chosen, threads)
    places = row_places(given.row_names, len(given), model.row_names, len(cleaned), "the data")
    if places is None:
        return cleaned
    if cleaned.shape[1] != given.shape[1]:
        return cleaned[np.argsort(places)]
    whole = np.array(given.values, float)
    whole[places] = cleaned
    return whole


def _cleaned_rows(
    model: ModelFields, data: Dataset, chosen: list[int], threads: int | None
) -> Array:
    sources = for_a_pass(data, threads).core.unmix(model.unmixing[chosen])
    return less_components(data, model.mixing[:, chosen], sources, np.zeros(len(data)), threads)


def _needs_conforming(model: ModelFields, data: Dataset) -> bool:
    """A new recording has other times, and is unmixed as it is."""
    if data.grid.size != model.grid.size:
        return False
    if model.grid.kept is not None:
        return True
    try:
        return model.kind == "spectra" and variable_places(data.grid, model.grid) is not None
    except InputError:
        return False


def _are_new_spectra(model: ModelFields, data: Dataset, threads: int | None) -> bool:
    """Whether the data share the model's variables, and not its rows."""
    if model.kind == "recording" or data.grid.size != model.grid.size:
        return False
    if len(data) != len(model.mixing) or model.nonnegative:
        return True
    # Both shapes fit. New spectra lie in the span of the sources; a new recording does not.
    fit = fitted(model, data.changed(values=data.values[:_SAMPLED]), threads)
    return bool(np.median(fit.residual) < np.median(np.abs(fit.proportions).max(axis=1)))
