"""The ICA algorithms and their settings. The core reads these objects' attributes."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from ._arguments import one_of, real_number, seed_number, whole_number
from ._errors import InputError
from ._names import ALGORITHMS
from ._result import Array, as_floats


@dataclass(frozen=True)
class Jade:
    """Joint approximate diagonalisation of fourth-order cumulants. It has no random start."""

    name: ClassVar[str] = "jade"


@dataclass(frozen=True, kw_only=True)
class _Iterative:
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
        start: a k x k matrix on the whitened data, like scikit-learn's `w_init`.
    """

    name: ClassVar[str] = "fastica"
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
        start: a k x k matrix on the whitened data.
    """

    name: ClassVar[str] = "infomax"
    extended: bool | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        vars(self).update(extended=None if self.extended is None else bool(self.extended))


@dataclass(frozen=True, repr=False)
class _Function:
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


Algorithm = Jade | FastICA | Infomax | _Function
AlgorithmLike = str | Algorithm | Callable[[Array], ArrayLike]


def as_algorithm(algorithm: Any, seed: int = 0) -> Algorithm:
    seed = seed_number(seed)
    if isinstance(algorithm, Algorithm):
        return algorithm
    if isinstance(algorithm, type) and algorithm in (Jade, FastICA, Infomax):
        algorithm = algorithm.__name__
    if callable(algorithm):
        return _Function(algorithm)
    name = one_of("algorithm", algorithm, ALGORITHMS)
    return Jade() if name == "jade" else (FastICA if name == "fastica" else Infomax)(seed=seed)


def describe(algorithm: Algorithm) -> str:
    return "JADE" if isinstance(algorithm, Jade) else repr(algorithm)
