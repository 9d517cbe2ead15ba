"""Durbin-Watson maps of EEMs: which wavelengths still hold structure after each order."""

from __future__ import annotations

import numpy as np

from .._base.arguments import whole_number
from .._base.arrays import Array, Columns
from .._base.errors import InputError
from .._base.result import record
from .._data.grid import Grid
from .._data.mixtures import Mixtures, checked
from .._data.objects import DataLike
from .._ica.compression import require_rank
from .criterion import Criterion
from .residuals import read_residuals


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
    X: DataLike | Mixtures, max_components: int, *, threads: int | None = None
) -> DurbinWatsonMaps:
    """Durbin-Watson values along each row and column of the residual EEMs.

    Args:
        X: samples x emission x excitation.
        max_components: the highest order to try.
        threads: the cores to use. The default is all.

    Returns:
        `DurbinWatsonMaps`, with a map of orders x wavelengths for each axis. The reading is that
        of `durbin_watson`.
    """
    limit = whole_number("max_components", max_components)
    mixtures = checked(X, threads)
    data = mixtures.data
    grid = data.grid
    if len(grid.shape) != 2:
        raise InputError("the maps need EEMs, shaped samples x emission x excitation")
    profile = mixtures.core.residual_profile(limit, grid.adjacent())
    require_rank(len(profile.ssr) - 1, limit)
    # The column of each cell of the EEM, or -1 where it is masked.
    columns = np.full(grid.size, -1)
    columns[grid.indices()] = np.arange(data.shape[1])
    columns = columns.reshape(grid.shape)
    means = mixtures.core.durbin_watson_by_line(limit, [*columns, *columns.T])
    overall = read_residuals(data, profile.durbin_watson, profile.ssr)[0]
    return DurbinWatsonMaps(
        n_components=overall.n_components,
        reading=overall.reading,
        by_emission=means[:, : grid.shape[0]],
        by_excitation=means[:, grid.shape[0] :],
        grid=grid,
    )
