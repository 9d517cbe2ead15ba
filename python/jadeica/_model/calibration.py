"""What a calibration holds, and its predictions."""

from __future__ import annotations

from os import PathLike
from typing import Any

import numpy as np

from .._base import hooks
from .._base.arguments import as_path
from .._base.arrays import Array, Columns
from .._base.result import Result, record
from .._base.words import listed
from .._data.dataset import Dataset
from .._data.grid import Grid
from .._data.missing import filled
from .._data.objects import DataLike, one_sample
from .._data.recipe import Recipe
from .._prepare.replay import conform, new_mixtures

# A gap in a new spectrum is filled from this many components.
_FILLING = 10


@record
class Calibration(Result):
    """From spectra to t known properties, in their own units."""

    targets: tuple[str, ...]
    known: Array
    """m x t, with NaN where a sample has no value."""
    left_out: Array
    """m x t: each sample's prediction by a fit without it and its group."""
    coefficients: Array
    """t x p."""
    intercepts: Array
    is_one_target: bool
    """Whether y was one column, so that results have no axis for the targets."""
    names: tuple[str, ...]
    grid: Grid
    recipe: Recipe
    quantity: str
    centre: Array
    shapes: Array
    sizes: Array
    """The training spectra's mean, principal components and singular values."""
    shrinkages: Array
    """t: as a share of the largest squared singular value."""
    noises: Array

    @property
    def rmsecv(self) -> Any:
        """The root mean square error of cross-validation, per target."""
        errors = self.errors()
        return float(errors[0]) if self.is_one_target else errors

    def errors(self) -> Array:
        """As `rmsecv`, but always an array."""
        return np.asarray(np.sqrt(np.nanmean((self.left_out - self.known) ** 2, axis=0)))

    def predict(self, X: DataLike) -> Array:
        """The targets in new spectra. The preprocessing is replayed.

        Args:
            X: n raw spectra, one per row, or one alone.

        Returns:
            n x t values, or n if y was one column.
        """
        return self._shaped(X, self.predictions(X)[0])

    def uncertainty(self, X: DataLike) -> Array:
        """The standard error of each prediction. It grows as a spectrum differs from those known.

        Args:
            X: n raw spectra, one per row, or one alone.

        Returns:
            As many values as `predict`.
        """
        return self._shaped(X, self.predictions(X)[1])

    def predictions(self, X: DataLike) -> tuple[Array, Array]:
        """Both at once.

        Args:
            X: n raw spectra, one per row, or one alone.

        Returns:
            n x t predictions, and n x t standard errors.
        """
        alone = one_sample(X, self.grid)
        data = conform(X if alone is None else alone, self.grid, self.recipe)
        if isinstance(X, Dataset) and np.isnan(data.values).any():
            data = data.changed(
                values=filled(data.values, np.vstack([self.centre, self.shapes[:_FILLING]]))
            )
        values = new_mixtures(data, None).data.values
        centred = (values - self.centre) / self.sizes[0]
        along = (centred @ self.shapes.T) ** 2
        outside = np.maximum((centred**2).sum(axis=1) - along.sum(axis=1), 0)
        leverage = along @ (1 / ((self.sizes[:, None] / self.sizes[0]) ** 2 + self.shrinkages))
        leverage += outside[:, None] / self.shrinkages + 1 / len(self.known)
        # A training spectrum is fitted better than it is known, so none is given less than RMSECV.
        errors = np.maximum(self.noises * np.sqrt(1 + leverage), self.errors())
        return values @ self.coefficients.T + self.intercepts, errors

    def _shaped(self, X: DataLike, values: Array) -> Array:
        values = values[:, 0] if self.is_one_target else values
        return values if one_sample(X, self.grid) is None else values[0]

    def save(self, path: str | PathLike[str]) -> None:
        """Writes it as a model file, which `jadeica.load` and `jadeica apply` read."""
        hooks.save_record(self, as_path("path", path))

    def summary(self) -> str:
        spreads = np.nanstd(self.known, axis=0)
        parts = (
            f"{name} to ± {error:.3g} (its spread is {spread:.3g})"
            for name, error, spread in zip(self.targets, self.errors(), spreads, strict=True)
        )
        return f"Calibration: left-out samples give {listed(parts, 12)}."

    def table(self) -> Columns:
        table: Columns = {"sample": self.names}
        for name, known, left_out in zip(self.targets, self.known.T, self.left_out.T, strict=True):
            table |= {f"{name} (known)": known, f"{name} (left out)": left_out}
        return table
