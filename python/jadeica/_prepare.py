"""Chooses the variables to use, and preprocesses them."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._alignment import variable_places
from ._arguments import real_number, whole_number
from ._checked import checked, handle
from ._dataset import Dataset
from ._errors import InputError
from ._grid import Grid
from ._missing import keeping
from ._objects import as_dataset
from ._recipe import Recipe, unbroken_runs
from ._result import counted

# The O-H stretch of water, in reciprocal nanometres.
_WATER_SHIFT = 3400e-7

# Positions within this share of a step of an even axis have only lost digits in a text file.
_EVEN = 0.01


def prepare(
    X: Any,
    *,
    ranges: ArrayLike = (),
    rayleigh: float = 0.0,
    raman: float = 0.0,
    smooth: int = 0,
    degree: int = 2,
    derivative: int = 0,
    snv: bool = False,
    threads: int | None = None,
) -> Dataset:
    """Preprocesses spectra. A model fitted to the result replays every step on new data.

    Variables that are missing (NaN or masked) in any sample are left out.

    Args:
        ranges: one (low, high) pair on the axis, or several. Only these are kept.
        rayleigh: for EEMs, masks this many nm on each side of first and second order scatter.
        raman: for EEMs, masks this many nm on each side of water's Raman line.
        smooth: the Savitzky-Golay window, an odd number of points. It never crosses a gap.
        degree: the degree of its polynomial.
        derivative: the derivative to take with it, per unit of the axis.
        snv: scales each spectrum to mean 0 and standard deviation 1, after the other steps.
    """
    data = as_dataset(X)
    derivative = whole_number("derivative", derivative, 0)
    recipe = Recipe(
        ranges=_pairs(ranges),
        rayleigh=real_number("rayleigh, a half-width in nm,", rayleigh),
        raman=real_number("raman, a half-width in nm,", raman),
        smooth=whole_number("smooth", smooth, 0),
        degree=whole_number("degree", degree, derivative),
        derivative=derivative,
        snv=bool(snv),
        follows_axis=bool(smooth),
    )
    if data.recipe.steps():
        if recipe.steps():
            raise InputError("these data are already prepared: give all steps in one call")
        return data
    if recipe.ranges or recipe.rayleigh or recipe.raman:
        data = keeping(data, _wanted(data.grid, recipe))
    data, values = checked(data, threads)
    if recipe.smooth or recipe.derivative:
        wanted = _long_enough(data.grid, recipe)
        if not wanted.all():
            first = data.grid.where(int(wanted.argmin()))
            data = keeping(data, wanted).omitting(
                f"Left out {counted(int((~wanted).sum()), 'variable')} in stretches too short for "
                f"the filter's window, first at {first}."
            )
            values = handle(data, threads)
    return _transformed(data, values, recipe)


def _transformed(data: Dataset, values: _core.Data, recipe: Recipe) -> Dataset:
    """Filters and scales each row, by itself. `values` are those of `data`."""
    if recipe.smooth:
        grid = data.grid
        if not recipe.follows_axis:
            even = np.linspace(grid.ticks()[0], grid.ticks()[-1], grid.size)
            grid = replace(grid, axes=(even,))
        lengths = [run.stop - run.start for run in unbroken_runs(grid)]
        settings = (recipe.smooth, recipe.degree, recipe.derivative, _EVEN)
        data = data.changed(values=values.savitzky_golay(grid.axis, lengths, settings))
    if recipe.snv:
        data = data.changed(
            values=(handle(data, values.threads) if recipe.smooth else values).standardise()
        )
    return data.changed(recipe=recipe)


def conform(X: Any, grid: Grid, recipe: Recipe, threads: int | None = None) -> Dataset:
    """New data over a model's variables, preprocessed as its training data were."""
    data = as_dataset(X)
    theirs = data.grid
    if theirs.kept is not None or data.recipe.steps():
        same_variables = np.array_equal(theirs.indices(), grid.indices())
        same_steps = data.recipe.steps() == recipe.steps()
        if not (same_steps and same_variables and variable_places(theirs, grid) is None):
            raise InputError("these data were prepared in another way: give the model raw data")
        return data
    unlabelled = theirs.axes[0] is None and not theirs.names
    already_cut = unlabelled and theirs.size == len(grid.indices()) and not recipe.changes_values
    if not already_cut:
        places = variable_places(theirs, grid)
        if theirs.size > grid.size:
            data = data.omitting(
                f"Left out {counted(theirs.size - grid.size, 'variable')} that the model lacks."
            )
        if grid.kept is not None:
            places = grid.kept if places is None else places[grid.kept]
        if places is not None:
            data = data.changed(values=data.values.take(places, axis=1))
    data = data.changed(grid=grid)
    if recipe.changes_values:
        return _transformed(data, handle(data, threads), recipe)
    return data.changed(recipe=recipe)


def _pairs(ranges: Any) -> tuple[tuple[float, float], ...]:
    try:
        pairs = np.sort(np.asarray(ranges, float).reshape(-1, 2))
    except (TypeError, ValueError) as error:
        raise InputError(f"ranges must be pairs of numbers, not {ranges!r}") from error
    return tuple((low, high) for low, high in pairs.tolist())


def _wanted(grid: Grid, recipe: Recipe) -> NDArray[np.bool_]:
    coordinates = grid.coordinates()
    inside = [(low <= coordinates[0]) & (coordinates[0] <= high) for low, high in recipe.ranges]
    for (low, high), part in zip(recipe.ranges, inside, strict=True):
        if not part.any():
            raise InputError(
                f"the range {low:g} to {high:g} is outside the axis, "
                f"{coordinates[0].min():g} to {coordinates[0].max():g}"
            )
    wanted: NDArray[np.bool_] = np.any(inside or [np.ones(len(coordinates[0]), bool)], axis=0)
    if not (recipe.rayleigh >= 0 and recipe.raman >= 0):
        raise InputError("rayleigh and raman are half-widths in nm, and cannot be negative")
    if recipe.rayleigh or recipe.raman:
        if len(grid.shape) != 2 or any(axis is None for axis in grid.axes):
            raise InputError("scatter masks need EEMs with emission and excitation axes, in nm")
        # Emission lies at the longer wavelengths, whichever axis holds it.
        excitation, emission = sorted(coordinates, key=lambda positions: float(positions.mean()))
        for order in (1, 2):
            wanted &= np.abs(emission - order * excitation) >= recipe.rayleigh
        wanted &= np.abs(emission - excitation / (1 - excitation * _WATER_SHIFT)) >= recipe.raman
    return wanted


def _long_enough(grid: Grid, recipe: Recipe) -> NDArray[np.bool_]:
    """The variables in stretches that can hold the filter's window."""
    if len(grid.shape) > 1:
        raise InputError("Savitzky-Golay filters need spectra with one axis, not EEMs")
    lengths = np.array([run.stop - run.start for run in unbroken_runs(grid)])
    if recipe.smooth % 2 == 0 or not max(recipe.degree, 1) < recipe.smooth <= lengths.max():
        raise InputError(
            f"smooth must be an odd number of points from {recipe.degree + 1} to {lengths.max()}, "
            f"not {recipe.smooth}; a derivative needs it too"
        )
    return np.repeat(lengths >= recipe.smooth, lengths)
