"""The Kaiser-Meyer-Olkin index of the residuals."""

from __future__ import annotations

import numpy as np

from .._base.arguments import whole_number
from .._base.arrays import Array, Columns
from .._base.errors import InputError
from .._base.result import record
from .._data.mixtures import Mixtures, checked
from .._data.objects import DataLike
from .criterion import Criterion

# Uncorrelated noise scores 0.5, give or take its sampling error.
NO_COMMON_FACTOR = 0.55
# It needs every eigenvector.
_LARGEST_SIDE = 3000


@record
class KMO(Criterion):
    """Near 1 while the residuals share a source, and near 0.5 once they do not."""

    values: Array
    """One per order, from 1."""
    initial: float

    def table(self) -> Columns:
        values = np.append(self.initial, self.values)
        return {"order": np.arange(len(values)), "KMO": values}


def kmo(X: DataLike | Mixtures, max_components: int, *, threads: int | None = None) -> KMO:
    """Σr² / (Σr² + Σq²) over the correlations r and partial correlations q of the residuals.

    They are taken between samples or, if those outnumber the variables, between variables.
    Residuals are singular, so q comes from the pseudo-inverse of their covariance.

    Args:
        X: m x p, one mixture per row.
        max_components: the highest order to try.
        threads: the cores to use. The default is all.

    Returns:
        `KMO`, with one value per order.
    """
    limit = whole_number("max_components", max_components)
    mixtures = checked(X, threads)
    data = mixtures.data
    if min(data.shape) > _LARGEST_SIDE:
        raise InputError(f"kmo is limited to {_LARGEST_SIDE} samples or variables: take a subset")
    index = mixtures.core.kmo(limit)
    level = np.flatnonzero(index <= NO_COMMON_FACTOR)
    found = int(level[0]) if len(level) else None
    return KMO(
        n_components=found,
        reading=f"The index stays above {NO_COMMON_FACTOR}."
        if found is None
        else f"The index falls to {index[found]:.2f}.",
        values=index[1:],
        initial=float(index[0]),
    )
