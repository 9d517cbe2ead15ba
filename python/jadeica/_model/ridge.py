"""Regression on all components, with the weak ones shrunk as far as cross-validation advises.

ICA only rotates the principal components, so this needs no ICA. With shrinkage, the error of a
refit without some samples has a closed form, and one SVD serves every fold and every shrinkage.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from .._base.arrays import Array, Indices
from .._base.errors import InputError

# Shrinkages are tried from this share of the largest squared singular value, three to a decade.
_SHRINKAGES = np.logspace(-13, 0, 40)
# Shrinkages whose errors are this many samples' worth worse still count a third in the average.
_DOUBT = 4.0


class Ridge(NamedTuple):
    coefficients: Array
    """p."""
    intercept: float
    left_out: Array
    """Each sample's prediction by a fit without its group."""
    shrinkage: float
    noise: float
    """The error of a prediction at the centre of the samples."""


class Basis:
    """The principal components of the samples, about their mean."""

    def __init__(self, values: Array, groups: Indices) -> None:
        self.mean = values.mean(axis=0)
        self._scores, self.sizes, self.shapes = np.linalg.svd(
            values - self.mean, full_matrices=False
        )
        if not self.sizes[0]:
            raise InputError("the spectra are all the same, so they can predict nothing")
        self._groups = groups
        squares = (self.sizes / self.sizes[0]) ** 2
        self._kept = squares / (squares + _SHRINKAGES[:, None])

    def ridge(self, y: Array) -> Ridge:
        along = (y - y.mean()) @ self._scores
        leverage = 1 / len(y) + self._kept @ (self._scores**2).T
        errors = self._left_out(y - y.mean() - (self._kept * along) @ self._scores.T, leverage)
        squares = np.mean(errors**2, axis=1) + np.finfo(float).tiny
        # The best of many is partly luck, so those that are nearly as good are averaged.
        weights = (squares.min() / squares) ** (len(y) / _DOUBT)
        weights /= weights.sum()
        gains = np.divide(
            weights @ self._kept, self.sizes, np.zeros_like(along), where=self.sizes > 0
        )
        coefficients, error = (gains * along) @ self.shapes, weights @ errors
        shrinkage, relative = np.exp(weights @ np.log(_SHRINKAGES)), self.sizes / self.sizes[0]
        own = 1 / len(y) + self._scores**2 @ (relative**2 / (relative**2 + shrinkage))
        return Ridge(
            coefficients=coefficients,
            intercept=float(y.mean() - self.mean @ coefficients),
            left_out=y - error,
            shrinkage=float(shrinkage),
            noise=float(np.sqrt(np.mean(error**2 * np.abs(1 - own)))),
        )

    def _left_out(self, residuals: Array, leverage: Array) -> Array:
        errors = residuals / (1 - leverage)
        for group in np.flatnonzero(np.bincount(self._groups) > 1):
            rows = np.flatnonzero(self._groups == group)
            errors[:, rows] = self._without(rows, residuals[:, rows])
        return errors

    def _without(self, rows: Indices, residuals: Array) -> Array:
        """Solves (I - H) e = r for one group, in the smaller of its two forms."""
        scores = np.column_stack(
            [self._scores[rows], np.full(len(rows), len(self._scores) ** -0.5)]
        )
        kept = np.column_stack([self._kept, np.ones(len(self._kept))])[:, None]
        if len(rows) <= scores.shape[1]:
            hat = (scores * kept) @ scores.T
            return np.linalg.solve(np.eye(len(rows)) - hat, residuals[..., None])[..., 0]
        system = np.eye(scores.shape[1]) - (scores.T @ scores) * kept
        inner = np.linalg.solve(system, (residuals @ scores)[..., None])[..., 0]
        return np.asarray(residuals + (inner * kept[:, 0]) @ scores.T)
