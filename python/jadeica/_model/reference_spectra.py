"""Brings reference spectra on to a model's variables."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._base.errors import InputError
from .._data.dataset import Dataset
from .._data.objects import as_dataset, one_sample
from .._prepare.replay import conform
from .fields import ModelFields


def as_references(references: Any, model: ModelFields) -> Dataset:
    """On the model's variables, and with its preprocessing."""
    alone = one_sample(references, model.grid)
    data = _on_axis(as_dataset(references if alone is None else alone), model)
    data = conform(data, model.grid, model.recipe)
    if not np.isfinite(data.values).all():
        raise InputError("a reference has missing values where the model has variables: fill them")
    return data


def _on_axis(data: Dataset, model: ModelFields) -> Dataset:
    target = model.grid.axes[0]
    if target is None or data.grid.axes[0] is None or len(model.grid.shape) > 1 or data.recipe:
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
