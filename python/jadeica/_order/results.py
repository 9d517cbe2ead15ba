"""What `select_order` returns."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from .._base.arrays import Array, Columns, Indices
from .._base.result import Result, record
from .._base.words import counted
from .._criteria.residuals import SSR, DurbinWatson


@record
class Order(Result):
    """The number of components, and how far to trust it."""

    n_components: int
    """The sources that a chemist would count. 0 if nothing stands above the noise."""
    n_reproducible: int
    """The 2012 paper's reading: the highest order that reproduces. 0 if there is none, or the
    samples are too few to split."""
    reproducible_status: str
    reproducible_explanation: str
    status: str
    """For `n_components`: one of "clear", "ambiguous", "at_limit" and "none"."""
    candidates: tuple[int, ...]
    """The answer, then its rivals."""
    support: dict[int, float]
    """For each candidate, the share of splits in which it passes, if they could try it."""
    explanation: str
    notes: tuple[str, ...]

    def summary(self) -> str:
        headline = f"{counted(self.n_components)} ({self.status}). {self.explanation}"
        return "\n".join([headline, *self.notes])


@record
class SpectraOrder(Order):
    """The order of spectra, from the components' sizes and from random halves of the samples."""

    n_significant: int
    """The principal components that stand above the noise: sources, distortions and tail."""
    sizes: Array
    """The leading singular values, as shares of the variation between the samples."""
    causes: tuple[str, ...]
    """Per significant component: "shift", "bend", "background" or "sample" if it is not counted and
    looks like that, and else ""."""
    agreement: Array
    """splits x orders: how well the halves agree on their least reproducible component."""
    threshold: Array
    """Per order, the agreement that passes."""
    spiky: NDArray[np.bool_]
    """Per order, whether the agreement rests on one-point spikes."""
    effective_variables: float
    durbin_watson: DurbinWatson
    ssr: SSR
    wild_cells: Indices
    """n x 2: the row and column of each cell that was set aside."""
    replacements: Array
    """The value used in place of each."""
    variable_weights: Array | None
    """Set if noisy or stuck variables had to be weighted down."""
    row_weights: Array | None
    """The same for noisy samples, and for those that hold something no other does."""

    def replaced_cells(self) -> list[tuple[int, int, float]]:
        """The row, column and replacement of each wild cell."""
        cells = zip(self.wild_cells.tolist(), self.replacements.tolist(), strict=True)
        return [(row, column, value) for (row, column), value in cells]

    def table(self) -> Columns:
        count = max(len(self.sizes), len(self.threshold))

        def padded(values: Array) -> Array:
            return np.pad(
                np.asarray(values, float), (0, count - len(values)), constant_values=np.nan
            )

        table: Columns = {
            "order": np.arange(1, count + 1),
            "looks like": [*self.causes, *[""] * count][:count],
            "size": padded(self.sizes),
        }
        if not self.agreement.size:
            return table
        return table | {
            "median agreement": padded(np.median(self.agreement, axis=0)),
            "threshold": padded(self.threshold),
            "holds spikes": np.pad(self.spiky.astype(int), (0, count - len(self.spiky))),
            **{f"split {index}": padded(row) for index, row in enumerate(self.agreement, 1)},
        }


@record
class RecordingOrder(Order):
    """The order that a recording's length supports, with each component's reliability."""

    reliability: Array
    """Per component, |r| between its mixing maps in the first and the second half of the time."""
    effective_size: float
    rank: int

    def table(self) -> Columns:
        return {"component": np.arange(1, self.n_components + 1), "reliability": self.reliability}
