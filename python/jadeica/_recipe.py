"""The preprocessing that a model remembers, and replays on new data."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._grid import Grid


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """The arguments of `prepare`. The variables that they leave are recorded in the `Grid`."""

    ranges: tuple[tuple[float, float], ...] = ()
    rayleigh: float = 0.0
    raman: float = 0.0
    smooth: int = 0
    degree: int = 2
    derivative: int = 0
    snv: bool = False

    @property
    def changes_values(self) -> bool:
        return bool(self.smooth or self.snv)

    def steps(self) -> list[str]:
        """Each step in words, in the order of application."""
        ranges = ", ".join(f"{low:g} to {high:g}" for low, high in self.ranges)
        derivative = f", derivative {self.derivative}" if self.derivative else ""
        steps = {
            f"restriction to {ranges}": self.ranges,
            f"masking of Rayleigh scatter (±{self.rayleigh:g} nm)": self.rayleigh,
            f"masking of water Raman scatter (±{self.raman:g} nm)": self.raman,
            f"Savitzky-Golay filtering ({self.smooth} points, degree {self.degree}{derivative})": (
                self.smooth
            ),
            "standard normal variate (SNV) scaling": self.snv,
        }
        return [step for step, used in steps.items() if used]

    def apply(self, values: NDArray[Any], grid: Grid) -> NDArray[Any]:
        """Transforms rows that hold the grid's variables in use. Each row stands alone."""
        if self.smooth:
            from scipy.signal import savgol_filter

            ticks = grid.ticks()
            step = (ticks[-1] - ticks[0]) / (len(ticks) - 1)
            filtered = np.empty(values.shape)
            for run in unbroken_runs(grid):
                part = np.asarray(values[:, run], float)
                filtered[:, run] = savgol_filter(
                    part, self.smooth, self.degree, self.derivative, step
                )
            values = filtered
        if self.snv:
            values = values - values.mean(axis=1, keepdims=True, dtype=float)
            # Through the largest value first, so that squares stay in range. Blanks stay blank.
            peaks = np.maximum(values.max(axis=1), -values.min(axis=1))
            values /= np.where(peaks > 0, peaks, 1)[:, None]
            deviations = np.sqrt(np.vecdot(values, values) / (values.shape[1] - 1))
            values /= np.where(deviations > 0, deviations, 1)[:, None]
        return values


def unbroken_runs(grid: Grid) -> list[slice]:
    """The stretches of variables in use that have no gap inside."""
    indices = grid.indices()
    edges = [0, *(np.flatnonzero(np.diff(indices) != 1) + 1), len(indices)]
    return list(map(slice, edges, edges[1:]))
