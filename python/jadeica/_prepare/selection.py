"""Steps that choose variables: parts of the axis, and masks for the scatter in EEMs."""

from __future__ import annotations

from typing import Any, Self

import numpy as np

from .._base.arguments import real_number
from .._base.arrays import Array
from .._base.errors import InputError
from .._base.result import record
from .._data.dataset import Dataset
from .._data.grid import Grid
from .._data.missing import keeping
from .step import Step

# The O-H stretch of water, in reciprocal nanometres.
_WATER_SHIFT = 3400e-7


@record
class Ranges(Step):
    kind = "ranges"
    changes_values = False
    ranges: tuple[tuple[float, float], ...]

    @classmethod
    def of(cls, ranges: Any) -> Self:
        try:
            pairs = np.sort(np.asarray(ranges, float).reshape(-1, 2))
        except (TypeError, ValueError) as error:
            raise InputError(f"ranges must be pairs of numbers, not {ranges!r}") from error
        return cls(ranges=tuple((low, high) for low, high in pairs.tolist()))

    def describe(self) -> str:
        return "restriction to " + ", ".join(f"{low:g} to {high:g}" for low, high in self.ranges)

    def selected(self, data: Dataset) -> Dataset:
        positions = data.grid.coordinates()[0]
        wanted = np.zeros(len(positions), bool)
        for low, high in self.ranges:
            inside = (low <= positions) & (positions <= high)
            if not inside.any():
                raise InputError(
                    f"the range {low:g} to {high:g} is outside the axis, "
                    f"{positions.min():g} to {positions.max():g}"
                )
            wanted |= inside
        return keeping(data, wanted)


@record
class RayleighMask(Step):
    kind = "rayleigh"
    changes_values = False
    half_width: float

    def describe(self) -> str:
        return f"masking of Rayleigh scatter (±{self.half_width:g} nm)"

    def selected(self, data: Dataset) -> Dataset:
        emission, excitation = _wavelengths(data.grid)
        distance = np.minimum(np.abs(emission - excitation), np.abs(emission - 2 * excitation))
        return keeping(data, distance >= self.half_width)


@record
class RamanMask(Step):
    kind = "raman"
    changes_values = False
    half_width: float

    def describe(self) -> str:
        return f"masking of water Raman scatter (±{self.half_width:g} nm)"

    def selected(self, data: Dataset) -> Dataset:
        emission, excitation = _wavelengths(data.grid)
        line = excitation / (1 - excitation * _WATER_SHIFT)
        return keeping(data, np.abs(emission - line) >= self.half_width)


def as_half_width(name: str, value: Any) -> float:
    half_width = real_number(f"{name}, a half-width in nm,", value)
    if half_width < 0:
        raise InputError(f"{name} is a half-width in nm, and cannot be negative")
    return half_width


def _wavelengths(grid: Grid) -> tuple[Array, Array]:
    """The emission and the excitation wavelength of each variable in use."""
    if len(grid.shape) != 2 or any(axis is None for axis in grid.axes):
        raise InputError("scatter masks need EEMs with emission and excitation axes, in nm")
    first, second = grid.coordinates()
    # Emission lies at the longer wavelengths, whichever axis holds it.
    return (first, second) if grid.ticks(0).mean() >= grid.ticks(1).mean() else (second, first)
