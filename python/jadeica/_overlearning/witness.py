"""What the data say by themselves, whatever model is held against them."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from .._base.arrays import Array, Indices
from .._base.errors import NoOrderError
from .._data.mixtures import Mixtures
from .._model.model import Model
from .._model.own_rows import own_sources
from .._order.options import SearchOptions
from .._order.results import Order, SpectraOrder
from .._order.spectra import independent_groups, select_for_spectra


class Witness(NamedTuple):
    groups: Indices
    """Rows of one group are not independent."""
    n_sources: int = 0
    signal: Array | None = None
    """Rows that span all that stands above the noise."""
    training: Mixtures | None = None
    """The data with the replaced cells and weights under which that was found."""


def witness_of(mixtures: Mixtures, groups: Any) -> Witness:
    if mixtures.data.kind == "recording":
        return Witness(np.arange(len(mixtures.data)))
    try:
        order, training = select_for_spectra(mixtures, SearchOptions.of(groups=groups))
    except NoOrderError:
        return Witness(independent_groups(mixtures, groups))
    return witness_from(order, training, groups)


def witness_from(order: Order, training: Mixtures, groups: Any) -> Witness:
    """From a search that has just been made on these data."""
    if not isinstance(order, SpectraOrder):
        return Witness(np.arange(len(training.data)))
    numbers = independent_groups(training, groups)
    if not order.n_significant:
        return Witness(numbers, training=training)
    if not training.is_weighted:
        return Witness(
            numbers, order.n_components, training.core.components(order.n_significant), training
        )
    whitener = training.core.whiten(order.n_significant).whitener
    if training.row_weights is not None:
        whitener = whitener * training.row_weights
    signal = training.adjusted(training.replaced).core.unmix(whitener)
    return Witness(numbers, order.n_components, signal, training)


def witness_for(mixtures: Mixtures, model: Model, groups: Any) -> Witness:
    """The model's own search is used only if these are the data that it was made on."""
    order = model.order
    if groups is None and isinstance(order, SpectraOrder) and not model.learned_on_filtered:
        cleaned = mixtures.adjusted(order.replaced_cells())
        if own_sources(model, cleaned) is not None:
            training = cleaned.adjusted(cleaned.replaced, order.variable_weights, order.row_weights)
            return witness_from(order, training, model.groups)
    return witness_of(mixtures, model.groups if groups is None else groups)
