"""The settings of a search for the order, checked once."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Self

from .._base.arguments import Progress, as_progress, seed_number, whole_number
from .._ica.algorithms import Algorithm, AlgorithmLike, as_algorithm


@dataclass(frozen=True)
class SearchOptions:
    algorithm: Algorithm
    max_components: int | None
    groups: Any
    seed: int
    progress: Progress

    @classmethod
    def of(
        cls,
        algorithm: AlgorithmLike = "jade",
        max_components: int | None = None,
        groups: Any = None,
        seed: int = 0,
        progress: Progress | None = None,
    ) -> Self:
        if max_components is not None:
            max_components = whole_number("max_components", max_components)
        seed = seed_number(seed)
        return cls(
            as_algorithm(algorithm, seed), max_components, groups, seed, as_progress(progress)
        )
