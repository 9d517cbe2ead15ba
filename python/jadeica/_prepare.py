"""Chooses the variables to use, and preprocesses them."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.polynomial import polynomial
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arguments import whole_number
from ._checked import checked, handle
from ._dataset import Dataset
from ._errors import InputError
from ._grid import Grid, same_positions
from ._missing import keeping
from ._objects import as_dataset
from ._recipe import Recipe, unbroken_runs
from ._result import Array, listed

# The O-H stretch of water, in reciprocal nanometres.
_WATER_SHIFT = 3400e-7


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
        rayleigh=float(rayleigh),
        raman=float(raman),
        smooth=whole_number("smooth", smooth, 0),
        degree=whole_number("degree", degree, derivative),
        derivative=derivative,
        snv=bool(snv),
    )
    if data.recipe.steps():
        if recipe.steps():
            raise InputError("these data are already prepared: give all steps in one call")
        return data
    if recipe.ranges or recipe.rayleigh or recipe.raman:
        data = keeping(data, _wanted(data.grid, recipe))
    data, values = checked(data, threads)
    if recipe.smooth or recipe.derivative:
        data = keeping(data, _long_enough(data.grid, recipe))
    return _transformed(data, values, recipe)


def _transformed(data: Dataset, values: _core.Data, recipe: Recipe) -> Dataset:
    """Filters and scales each row, by itself. `values` are those of `data`."""
    if recipe.smooth:
        runs = unbroken_runs(data.grid)
        whole = data.grid.kept is None
        pieces = (data.changed(values=data.values[:, run]) for run in runs)
        parts = [
            _savitzky_golay(part, values if whole else handle(part, values.threads), recipe)
            for part in pieces
        ]
        data = data.changed(values=parts[0] if len(parts) == 1 else np.hstack(parts))
    if recipe.snv:
        data = data.changed(
            values=(handle(data, values.threads) if recipe.smooth else values).standardise()
        )
    return data.changed(recipe=recipe)


def _savitzky_golay(data: Dataset, values: _core.Data, recipe: Recipe) -> Array:
    """Near the ends, the first and the last window's polynomial is used."""
    ticks, width, half = data.grid.ticks(), recipe.smooth, recipe.smooth // 2
    places, step = np.linspace(-1, 1, width), (ticks[-1] - ticks[0]) / (len(ticks) - 1)
    coefficients = np.linalg.pinv(polynomial.polyvander(places, recipe.degree))
    slopes = polynomial.polyder(coefficients, recipe.derivative, 1 / (half * step))
    weights = np.asarray(polynomial.polyval(places, slopes), float)
    filtered = values.correlate(weights[:, half], half)
    filtered[:, :half] = np.einsum("ij,jk->ik", data.values[:, :width], weights[:, :half])
    filtered[:, -half:] = np.einsum("ij,jk->ik", data.values[:, -width:], weights[:, -half:])
    return filtered


def conform(X: Any, grid: Grid, recipe: Recipe, threads: int | None = None) -> Dataset:
    """New data over a model's variables, preprocessed as its training data were."""
    data = as_dataset(X)
    theirs = data.grid
    if theirs.kept is not None or data.recipe.steps():
        if data.recipe != recipe or not np.array_equal(theirs.indices(), grid.indices()):
            raise InputError("these data were prepared in another way: give the model raw data")
        _reversed_axes(theirs, grid)
        return data
    values = data.values
    if theirs.names and grid.names and theirs.names != grid.names:
        if absent := set(grid.names) - set(theirs.names):
            raise InputError(f"the data lack the model's variables {listed(sorted(absent))}")
        values, theirs = values[:, [theirs.names.index(name) for name in grid.names]], grid
    if theirs.size == grid.size:
        flips = tuple(axis + 1 for axis in _reversed_axes(theirs, grid))
        if flips:
            values = np.flip(values.reshape(-1, *grid.shape), flips).reshape(values.shape)
        if grid.kept is not None:
            values = values[:, grid.kept]
    elif theirs.size != len(grid.indices()) or theirs.axes[0] is not None or recipe.changes_values:
        raise InputError(
            f"the data have {theirs.size} variables and the model's axis has {grid.size}: "
            "measure or interpolate them on the model's axis"
        )
    data = data.changed(values=values, grid=grid)
    if recipe.changes_values:
        return _transformed(data, handle(data, threads), recipe)
    return data.changed(recipe=recipe)


def _reversed_axes(theirs: Grid, ours: Grid) -> list[int]:
    """The axes that run the other way. Any other difference is refused."""
    if len(theirs.shape) == 1 < len(ours.shape):
        return []
    if len(ours.shape) > 1 and theirs.shape != ours.shape:
        raise InputError(f"a sample is {theirs.shape}, and the model's axes are {ours.shape}")
    flips = []
    for axis, (given, known) in enumerate(zip(theirs.axes, ours.axes, strict=False)):
        if given is None or known is None or same_positions(known, given):
            continue
        if not same_positions(known, given[::-1]):
            raise InputError(
                f"the data's axis ({given[0]:g} to {given[-1]:g}) does not match the model's "
                f"({known[0]:g} to {known[-1]:g}): interpolate the data on the model's axis"
            )
        flips.append(axis)
    return flips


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
