"""What data and models remember of their preprocessing: a list of steps."""

from __future__ import annotations

from typing import ClassVar

import numpy as np

from .._base.result import record


@record
class RecordedStep:
    """One step, with its settings and whatever it has learned. `_prepare` has the steps."""

    changes_values: ClassVar[bool] = True
    """False for a step that only chooses variables."""

    def describe(self) -> str:
        """The step in words that can follow "preprocessed by"."""
        raise NotImplementedError

    @property
    def keeps_sign(self) -> bool:
        """Whether mixtures of non-negative spectra are still such mixtures after it."""
        return True


Recipe = tuple[RecordedStep, ...]


def same_recipe(first: Recipe, second: Recipe) -> bool:
    return len(first) == len(second) and all(map(_same_step, first, second))


def _same_step(first: RecordedStep, second: RecordedStep) -> bool:
    if type(first) is not type(second):
        return False
    return all(np.array_equal(value, getattr(second, name)) for name, value in vars(first).items())
