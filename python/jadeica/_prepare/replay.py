"""Brings new data on to a model's variables, through its preprocessing."""

from __future__ import annotations

import numpy as np

from .._base.arrays import Array
from .._base.errors import InputError, NotFiniteError
from .._base.words import counted
from .._data.alignment import variable_places
from .._data.dataset import Dataset
from .._data.grid import Grid
from .._data.mixtures import Mixtures, for_a_pass
from .._data.objects import DataLike, as_dataset
from .._data.recipe import Recipe, same_recipe
from .step import Step


def conform(X: DataLike, grid: Grid, recipe: Recipe, threads: int | None = None) -> Dataset:
    """New data over a model's variables, preprocessed as its training data were."""
    data = as_dataset(X)
    if data.grid.kept is not None or data.recipe:
        same_variables = np.array_equal(data.grid.indices(), grid.indices())
        same_steps = same_recipe(data.recipe, recipe)
        if not (same_steps and same_variables and variable_places(data.grid, grid) is None):
            raise InputError("these data were prepared in another way: give the model raw data")
        return data
    transforms = [step for step in recipe if isinstance(step, Step) and step.changes_values]
    unlabelled = data.grid.axes[0] is None and not data.grid.names
    already_cut = unlabelled and data.grid.size == len(grid.indices()) and not transforms
    data = data.changed(grid=grid) if already_cut else _on_variables(data, grid)
    for step in transforms:
        data = data.changed(values=step.applied(new_mixtures(data, threads)))
    return data.changed(recipe=recipe)


def new_mixtures(data: Dataset, threads: int | None, weights: Array | None = None) -> Mixtures:
    """Checks data that lie on a model's variables, none of which can be done without."""
    try:
        return for_a_pass(data, threads, weights)
    except NotFiniteError as error:
        row, column = error.cell or (0, 0)
        raise NotFiniteError(
            f"sample {data.names[row]} (row {row}) is NaN or infinite at "
            f"{data.grid.where(column)}, and the model needs that value: fill it in, or leave "
            "the sample out"
        ) from error


def _on_variables(data: Dataset, grid: Grid) -> Dataset:
    places = variable_places(data.grid, grid)
    if extra := data.grid.size - grid.size:
        data = data.omitting(f"Left out {counted(extra, 'variable')} that the model lacks.")
    if grid.kept is not None:
        places = grid.kept if places is None else places[grid.kept]
    values = data.values if places is None else data.values.take(places, axis=1)
    return data.changed(values=values, grid=grid)
