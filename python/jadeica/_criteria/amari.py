"""How far an estimated mixing matrix is from a known one."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Self, cast

import numpy as np
from numpy.typing import ArrayLike

from .. import _core
from .._base import hooks
from .._base.arrays import Array, Columns, as_floats
from .._base.errors import InputError

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# The guide values that the 2012 paper quotes.
GOOD, UNACCEPTABLE = 0.05, 0.2


class AmariIndex(float):
    """The index itself, as a number, with a reading and the minimum distance index beside it."""

    gain: Array
    """P, the estimate's pseudo-inverse times the truth. At best a scaled permutation."""
    n_components = None
    """The index judges a separation, and gives no number of components."""

    def __new__(cls, gain: Array) -> Self:
        size = np.abs(gain)
        spread = (size / size.max(axis=0)).sum() + (size.T / size.max(axis=1)).sum()
        index = super().__new__(cls, max(spread / (2 * len(gain)) - 1, 0.0))
        vars(index)["gain"] = np.array(gain)
        index.gain.flags.writeable = False
        return index

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.gain,)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("results are immutable")

    @property
    def reading(self) -> str:
        """By the guide values that the 2012 paper quotes: 0.05 and 0.2."""
        return "good" if self < GOOD else "unacceptable" if self > UNACCEPTABLE else "fair"

    @property
    def minimum_distance(self) -> float:
        """From 0 to 1 (Ilmonen et al. 2010). It ignores the scale of the estimate's columns."""
        shares = (self.gain / np.abs(self.gain).max(axis=1, keepdims=True)) ** 2
        shares /= shares.sum(axis=1, keepdims=True)
        count = len(shares)
        shares[np.arange(count), _core.best_pairing(shares)] = 0
        return float(np.sqrt(shares.sum() / max(count - 1, 1)))

    def table(self) -> Columns:
        return {f"true source {number}": column for number, column in enumerate(self.gain.T, 1)}

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draws |P|, row by row relative to its largest entry."""
        return cast("Axes", hooks.draw(self, ax))

    def __repr__(self) -> str:
        return (
            f"Amari index {self:.4f} ({self.reading}); minimum distance {self.minimum_distance:.4f}"
        )

    def __str__(self) -> str:
        return float.__repr__(self)


def amari_index(
    true_mixing: ArrayLike, estimated_mixing: ArrayLike, *, normalize: bool = False
) -> AmariIndex:
    """Eq. 3 of the 2012 paper: how far a separation is from the truth.

    Args:
        true_mixing, estimated_mixing: m x k each. Their columns may be in any order.
        normalize: scales each column to length 1 first. Short of perfection, the index depends on
            their scale.

    Returns:
        `AmariIndex`, a float: 0 for a perfect separation, and at most k - 1.
    """
    true, estimated = (
        as_floats("true_mixing", true_mixing),
        as_floats("estimated_mixing", estimated_mixing),
    )
    if true.ndim != 2 or true.shape != estimated.shape or not np.isfinite(true + estimated).all():
        raise InputError(
            f"the mixing matrices are {true.shape} and {estimated.shape}: give two finite ones "
            "of the same shape, samples x components"
        )
    for matrix in (true, estimated):
        if not matrix.any(axis=0).all() or not matrix.size:
            raise InputError("a mixing matrix has a column of zeros: leave that component out")
        matrix /= np.abs(matrix).max()
        if normalize:
            matrix /= np.linalg.norm(matrix, axis=0)
    gain = np.linalg.pinv(estimated) @ true
    if np.linalg.matrix_rank(gain) < len(gain):
        raise InputError("the mixing matrices must both have independent columns")
    return AmariIndex(gain)


def minimum_distance_index(true_mixing: ArrayLike, estimated_mixing: ArrayLike) -> float:
    """How far a separation is from the truth, whatever its scale (Ilmonen et al. 2010).

    Args:
        true_mixing, estimated_mixing: m x k each. Their columns may be in any order.

    Returns:
        0 for a perfect separation, and at most 1.
    """
    return amari_index(true_mixing, estimated_mixing).minimum_distance
