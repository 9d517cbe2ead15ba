"""Savitzky-Golay smoothing and derivatives."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from .. import _core
from .._base.arrays import Array
from .._base.errors import InputError
from .._base.result import record
from .._base.words import counted
from .._data.dataset import Dataset
from .._data.missing import keeping
from .._data.mixtures import Mixtures
from .step import Step

# Positions within this share of a step of an even axis have only lost digits in a text file.
_EVEN = 0.01


@record
class SavitzkyGolay(Step):
    kind = "savitzky-golay"
    window: int
    degree: int
    derivative: int
    follows_axis: bool = True
    """False in a model of format 1, which was fitted as if its axis were even and had no gaps."""

    def describe(self) -> str:
        derivative = f", derivative {self.derivative}" if self.derivative else ""
        return f"Savitzky-Golay filtering ({self.window} points, degree {self.degree}{derivative})"

    @property
    def keeps_sign(self) -> bool:
        return not self.derivative

    def selected(self, data: Dataset) -> Dataset:
        if len(data.grid.shape) > 1:
            raise InputError("Savitzky-Golay filters need spectra with one axis, not EEMs")
        lengths = np.array(data.grid.run_lengths())
        if self.window % 2 == 0 or not max(self.degree, 1) < self.window <= lengths.max():
            raise InputError(
                f"smooth must be an odd number of points from {self.degree + 1} to "
                f"{lengths.max()}, not {self.window}; a derivative needs it too"
            )
        if lengths.min() >= self.window:
            return data
        wanted = np.repeat(lengths >= self.window, lengths)
        return keeping(data, wanted).omitting(
            f"Left out {counted(int((~wanted).sum()), 'variable')} in stretches too short for the "
            f"filter's window, first at {data.grid.where(int(wanted.argmin()))}."
        )

    def applied(self, mixtures: Mixtures) -> Array:
        grid = mixtures.data.grid
        if not self.follows_axis:
            grid = replace(grid, axes=(np.linspace(grid.ticks()[0], grid.ticks()[-1], grid.size),))
        settings = _core.SavitzkyGolay(
            window=self.window, degree=self.degree, derivative=self.derivative, evenness=_EVEN
        )
        return mixtures.core.savitzky_golay(settings, grid.axis, grid.run_lengths())
