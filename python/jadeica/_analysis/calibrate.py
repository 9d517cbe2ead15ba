"""From known properties to a calibration."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._base.arrays import Array, Indices
from .._base.errors import InputError
from .._base.words import counted
from .._criteria.known import are_names, properties
from .._data.mixtures import Mixtures, checked
from .._data.objects import DataLike
from .._model.calibration import Calibration
from .._model.ridge import Basis
from .._order.spectra import independent_groups

# With fewer, leaving one out says little about the error.
_FEWEST_GROUPS = 5
# More components than these hardly change an uncertainty, and would fill the model file.
_MOST_KEPT = 200


def calibrate(X: DataLike | Mixtures, y: Any, groups: Any = None) -> Calibration:
    """Learns to predict concentrations, or other properties, from spectra.

    It regresses on all components, and shrinks the weak ones as far as cross-validation advises.

    Args:
        X: m x p, raw or from `prepare`.
        y: m values, m x t, or names of metadata columns. NaN marks a value that is not known.
        groups: m labels, or a metadata column's name. Replicates share a label, and are left out
            together. Exact duplicates are so unasked.

    Returns:
        A `Calibration`, with `rmsecv`, `predict` and `uncertainty`.
    """
    mixtures = checked(X, None)
    data, known = mixtures.data, np.array(properties(mixtures.data, y))
    if np.isinf(known).any():
        raise InputError("y holds an infinite value: correct it, or make it NaN")
    values, numbers = np.asarray(data.values, float), independent_groups(mixtures, groups)
    names, left_out = target_names(y, known.shape[1]), np.full(known.shape, np.nan)
    bases: dict[bytes, Basis] = {}
    fits = []
    for index, (name, column) in enumerate(zip(names, known.T, strict=True)):
        rows = np.isfinite(column)
        if (count := _independent(numbers, column)) < _FEWEST_GROUPS:
            raise InputError(
                f"{name} is known for {counted(count, 'independent sample')}: "
                f"a calibration needs {_FEWEST_GROUPS}"
            )
        if rows.tobytes() not in bases:
            bases[rows.tobytes()] = Basis(values[rows], numbers[rows])
        fits.append(bases[rows.tobytes()].ridge(column[rows]))
        left_out[rows, index] = fits[-1].left_out
    # The uncertainties rest on the fewest samples that any target has.
    basis = bases[min(bases, key=sum)]
    return Calibration(
        targets=names,
        known=known,
        left_out=left_out,
        coefficients=np.array([fit.coefficients for fit in fits]),
        intercepts=np.array([fit.intercept for fit in fits]),
        is_one_target=isinstance(y, str) or (not are_names(y) and np.ndim(y) == 1),
        names=data.names,
        grid=data.grid,
        recipe=data.recipe,
        quantity=data.quantity,
        centre=basis.mean,
        shapes=basis.shapes[:_MOST_KEPT].copy(),
        sizes=basis.sizes[:_MOST_KEPT],
        shrinkages=np.array([fit.shrinkage for fit in fits]),
        noises=np.array([fit.noise for fit in fits]),
    )


def can_calibrate(mixtures: Mixtures, y: Any, groups: Any) -> bool:
    numbers = independent_groups(mixtures, groups)
    known = properties(mixtures.data, y).T
    return all(_independent(numbers, column) >= _FEWEST_GROUPS for column in known)


def _independent(groups: Indices, known: Array) -> int:
    """The number of groups in which a property is known."""
    return len(np.unique(groups[np.isfinite(known)]))


def target_names(y: Any, count: int) -> tuple[str, ...]:
    given = [y] if isinstance(y, str) else y if are_names(y) else getattr(y, "columns", None)
    if given is None and getattr(y, "name", None):
        given = [y.name]
    return (
        tuple(f"target {n + 1}" for n in range(count)) if given is None else tuple(map(str, given))
    )
