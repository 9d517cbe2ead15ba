"""The Kaiser-Meyer-Olkin index of the residuals."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._arguments import whole_number
from .._checked import checked
from .._errors import InputError
from .._result import Array, Columns, Criterion, record

NO_COMMON_FACTOR = 0.55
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


def kmo(X: Any, max_components: int, *, threads: int | None = None) -> KMO:
    """Σr² / (Σr² + Σq²) over the correlations r and partial correlations q of the residuals.

    They are taken between samples or, if those outnumber the variables, between variables.
    Residuals are singular, so q comes from the pseudo-inverse of their covariance.
    """
    order = whole_number("max_components", max_components)
    data, values = checked(X, threads)
    if min(data.shape) > _LARGEST_SIDE:
        raise InputError(f"kmo is limited to {_LARGEST_SIDE} samples or variables: take a subset")
    index = values.kmo(order)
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
