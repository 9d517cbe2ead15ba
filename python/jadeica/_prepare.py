"""Chooses the variables to use, and preprocesses them."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arguments import whole_number
from ._dataset import Dataset
from ._errors import InputError, NotFiniteError
from ._grid import Grid, same_positions
from ._objects import as_dataset
from ._recipe import Recipe, unbroken_runs
from ._result import counted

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
    data = without_missing(_keep(data, _wanted(data.grid, recipe)))
    if recipe.smooth or recipe.derivative:
        data = _keep(data, _long_enough(data.grid, recipe))
    return data.changed(values=recipe.apply(data.values, data.grid), recipe=recipe)


def without_missing(data: Dataset) -> Dataset:
    """Leaves out the variables that are NaN in any sample, and says so."""
    missing = np.isnan(data.values.min(axis=0))
    _refuse_infinity(data, ~missing)
    if not missing.any():
        return data
    holes = np.isnan(data.values[:, missing])
    row, column = np.unravel_index(holes.argmax(), holes.shape)
    worst = int(holes.sum(axis=1).argmax())
    # Holes that all samples share are a mask. One sample's own holes must not cost the others much.
    if np.count_nonzero(~holes.all(axis=0)) > 0.5 * np.count_nonzero(~missing) + 0.5 * len(holes.T):
        raise NotFiniteError(
            f"{missing.sum()} of {len(missing)} variables are missing (NaN) in some samples, "
            f"{holes[worst].sum()} of them in {data.names[worst]!r} (row {worst}): "
            "leave the incomplete samples out, or fill the gaps"
        )
    first = data.grid.where(int(np.flatnonzero(missing)[column]))
    return _keep(data, ~missing).changed(
        note=f"Left out {counted(int(missing.sum()), 'variable')} with missing values (NaN), "
        f"first in sample {data.names[row]} (row {row}) at {first}."
    )


def conform(X: Any, grid: Grid, recipe: Recipe) -> Dataset:
    """New data over a model's variables, preprocessed as its training data were."""
    data = as_dataset(X)
    theirs = data.grid
    if theirs.kept is not None or data.recipe.steps():
        if data.recipe != recipe or not np.array_equal(theirs.indices(), grid.indices()):
            raise InputError("these data were prepared in another way: give the model raw data")
        _reversed_axes(theirs, grid)
        return data
    values = data.values
    if theirs.size == grid.size:
        flips = [axis + 1 for axis in _reversed_axes(theirs, grid)]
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
        _refuse_infinity(data, np.ones(values.shape[1], bool))
    return data.changed(values=recipe.apply(values, grid), recipe=recipe)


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


def _refuse_infinity(data: Dataset, columns: NDArray[np.bool_]) -> None:
    extremes = np.stack([data.values.min(axis=0), data.values.max(axis=0)])
    for column in np.flatnonzero(columns & ~np.isfinite(extremes).all(axis=0))[:1]:
        row = int(np.isfinite(data.values[:, column]).argmin())
        raise NotFiniteError(
            f"sample {data.names[row]} (row {row}) is {data.values[row, column]} at "
            f"{data.grid.where(int(column))}: correct the value, or leave the sample out"
        )


def _keep(data: Dataset, wanted: NDArray[np.bool_]) -> Dataset:
    if wanted.all():
        return data
    if wanted.sum() < 2:
        raise InputError(
            f"fewer than two variables are left ({data.summary()}): "
            "check the ranges, masks and missing values"
        )
    return data.changed(values=data.values.compress(wanted, axis=1), grid=data.grid.keeping(wanted))


def _pairs(ranges: Any) -> tuple[tuple[float, float], ...]:
    try:
        pairs = np.sort(np.asarray(ranges, float).reshape(-1, 2))
    except (TypeError, ValueError) as error:
        raise InputError(f"ranges must be pairs of numbers, not {ranges!r}") from error
    return tuple((low, high) for low, high in pairs.tolist())


def _wanted(grid: Grid, recipe: Recipe) -> NDArray[np.bool_]:
    coordinates = grid.coordinates()
    inside = [(low <= coordinates[0]) & (coordinates[0] <= high) for low, high in recipe.ranges]
    wanted: NDArray[np.bool_] = np.any(inside or [np.ones(len(coordinates[0]))], axis=0)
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
    if recipe.smooth % 2 == 0 or not recipe.degree < recipe.smooth <= lengths.max():
        raise InputError(
            f"smooth must be an odd number of points from {recipe.degree + 1} to {lengths.max()}, "
            f"not {recipe.smooth}; a derivative needs it too"
        )
    return np.repeat(lengths >= recipe.smooth, lengths)
