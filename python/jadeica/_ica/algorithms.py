"""The ICA algorithms and their settings. The core reads these objects' attributes."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import ClassVar, cast

import numpy as np
from numpy.typing import ArrayLike

from .._base.arguments import one_of, real_number, seed_number, whole_number
from .._base.arrays import Array, as_floats
from .._base.errors import InputError


@dataclass(frozen=True)
class Algorithm:
    """The fields of a subclass are its settings."""

    name: ClassVar[str]
    citation: ClassVar[str] = ""

    def describe(self) -> str:
        return repr(self)


@dataclass(frozen=True)
class Jade(Algorithm):
    """Joint approximate diagonalisation of fourth-order cumulants. It has no random start."""

    name: ClassVar[str] = "jade"
    citation: ClassVar[str] = "JADE (Cardoso and Souloumiac, 1993)"

    def describe(self) -> str:
        return "JADE"


@dataclass(frozen=True, kw_only=True)
class _Iterative(Algorithm):
    seed: int = 0
    tolerance: float = 1e-5
    max_iterations: int = 1000
    start: ArrayLike | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        vars(self).update(
            seed=seed_number(self.seed),
            max_iterations=whole_number("max_iterations", self.max_iterations),
            tolerance=real_number("tolerance", self.tolerance),
        )
        if not 0 < self.tolerance < 1:
            raise InputError(f"tolerance must be between 0 and 1, not {self.tolerance!r}")
        if self.start is not None:
            start = vars(self)["start"] = as_floats("start", self.start)
            if start.ndim != 2:
                raise InputError("start must be a square matrix with a row per component")


@dataclass(frozen=True, kw_only=True)
class FastICA(_Iterative):
    """The fixed-point algorithm.

    Args:
        contrast: "logcosh", "exp" or "cube".
        deflation: find the components one after another, instead of all at once.
        seed: for the random start.
        tolerance: the largest 1 - |cos| between two steps, as in scikit-learn.
        max_iterations: the most steps.
        start: a k x k matrix on the whitened data, like scikit-learn's `w_init`.
    """

    name: ClassVar[str] = "fastica"
    citation: ClassVar[str] = "FastICA (Hyvärinen and Oja, 1997)"
    contrast: str = "logcosh"
    deflation: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        contrast = one_of("contrast", self.contrast, ("logcosh", "exp", "cube"))
        vars(self).update(contrast=contrast, deflation=bool(self.deflation))


@dataclass(frozen=True, kw_only=True)
class Infomax(_Iterative):
    """Maximum likelihood, solved by a quasi-Newton method.

    Args:
        extended: whether to separate sources that are flatter than a Gaussian. By default the
            plain form runs first, and the extended one only if it meets such a source.
        seed: for the random start.
        tolerance: the largest entry of the relative gradient, as in python-picard.
        max_iterations: the most steps.
        start: a k x k matrix on the whitened data.
    """

    name: ClassVar[str] = "infomax"
    citation: ClassVar[str] = "Infomax (Bell and Sejnowski, 1995)"
    extended: bool | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        vars(self).update(extended=None if self.extended is None else bool(self.extended))


@dataclass(frozen=True, repr=False)
class _Function(Algorithm):
    """The user's own ICA: from whitened data (n x p) to an n x n matrix, or to the sources."""

    name: ClassVar[str] = "function"
    function: Callable[[Array], ArrayLike]

    def separate(self, whitened: Array) -> Array:
        order, count = whitened.shape
        answer = as_floats("the algorithm's answer", self.function(whitened.copy()))
        if answer.shape == whitened.shape:
            answer = answer @ whitened.T / count
        if answer.shape != (order, order) or not np.isfinite(answer).all():
            raise InputError(
                f"the algorithm returned shape {answer.shape}: return a finite {order} x {order} "
                f"unmixing matrix, or the {order} x {count} sources"
            )
        if np.linalg.matrix_rank(answer) < order:
            raise InputError("the algorithm returned components that are linearly dependent")
        return np.asarray(answer / np.linalg.norm(answer, axis=1, keepdims=True))

    def __repr__(self) -> str:
        return str(getattr(self.function, "__name__", type(self.function).__name__))


AlgorithmLike = str | Algorithm | type[Algorithm] | Callable[[Array], ArrayLike]


def as_algorithm(algorithm: AlgorithmLike, seed: int = 0) -> Algorithm:
    """`seed` serves an algorithm that is given by its name, and has a random start."""
    seed = seed_number(seed)
    if isinstance(algorithm, Algorithm):
        return algorithm
    if isinstance(algorithm, type) and issubclass(algorithm, Algorithm):
        chosen = algorithm
    elif callable(algorithm):
        return _Function(cast(Callable[[Array], ArrayLike], algorithm))
    else:
        chosen = ALGORITHMS[one_of("algorithm", algorithm, ALGORITHMS)]
    return chosen(seed=seed) if issubclass(chosen, _Iterative) else chosen()


ALGORITHMS: dict[str, type[Algorithm]] = {cls.name: cls for cls in (Jade, FastICA, Infomax)}
"""The registry. The core knows each under the same name."""
