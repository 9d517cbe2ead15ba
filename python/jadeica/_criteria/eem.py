"""Durbin-Watson maps of EEMs: which wavelengths still hold structure after each order."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._arguments import whole_number
from .._checked import checked
from .._errors import InputError
from .._grid import Grid
from .._result import Array, Columns, Criterion, record
from .residuals import read_residuals, require_rank


@record
class DurbinWatsonMaps(Criterion):
    """Durbin-Watson values of the residual EEMs' rows and columns, averaged over the samples."""

    by_emission: Array
    """orders x emission wavelengths: along the excitation axis. NaN where all is masked."""
    by_excitation: Array
    """orders x excitation wavelengths: along the emission axis."""
    grid: Grid

    def table(self) -> Columns:
        values = np.hstack([self.by_emission, self.by_excitation])
        return {
            "axis": np.repeat([self.grid.label(0), self.grid.label(1)], self.grid.shape),
            "position": np.append(self.grid.ticks(0), self.grid.ticks(1)),
            **{f"order {order}": row for order, row in enumerate(values, 1)},
        }


def durbin_watson_maps(
    X: Any, max_components: int, *, threads: int | None = None
) -> DurbinWatsonMaps:
    """For samples x emission x excitation data. The reading is that of `durbin_watson`."""
    order = whole_number("max_components", max_components)
    data, values = checked(X, threads)
    grid = data.grid
    if len(grid.shape) != 2:
        raise InputError("the maps need EEMs, shaped samples x emission x excitation")
    profile, sizes, _ = values.residual_profile(order, grid.adjacent())
    require_rank(len(sizes) - 1, order)
    # The column of each cell of the EEM, or -1 where it is masked.
    columns = np.full(grid.size, -1)
    columns[grid.indices()] = np.arange(data.shape[1])
    columns = columns.reshape(grid.shape)
    means = values.durbin_watson_by_line(order, [*columns, *columns.T])
    overall = read_residuals(data, profile, sizes)[0]
    return DurbinWatsonMaps(
        n_components=overall.n_components,
        reading=overall.reading,
        by_emission=means[:, : grid.shape[0]],
        by_excitation=means[:, grid.shape[0] :],
        grid=grid,
    )
