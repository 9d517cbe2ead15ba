"""The preprocessing that a model remembers, and replays on new data."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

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
    follows_axis: bool = False
    """Whether the filter uses the axis's own spacing and gaps. In format 1 it did not."""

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


def unbroken_runs(grid: Grid) -> list[slice]:
    """The stretches of variables in use that have no gap inside."""
    adjacent = grid.adjacent()
    breaks = [] if adjacent is None else list(np.flatnonzero(~np.frombuffer(adjacent, bool)) + 1)
    edges = [0, *breaks, len(grid.indices())]
    return list(map(slice, edges, edges[1:]))
