"""What a preprocessing step can do."""

from __future__ import annotations

from typing import ClassVar, Self

from .._base.arrays import Array
from .._base.result import record
from .._data.dataset import Dataset
from .._data.mixtures import Mixtures
from .._data.recipe import RecordedStep


@record
class Step(RecordedStep):
    """Its fields are stored in the model file under their own names, so they are never renamed."""

    kind: ClassVar[str]
    """Its name in the model file."""

    def selected(self, data: Dataset) -> Dataset:
        """The training data without the variables that this step drops. A model keeps the rest."""
        return data

    def learned(self, mixtures: Mixtures) -> Self:
        """This step, with whatever it must remember of the training data."""
        return self

    def applied(self, mixtures: Mixtures) -> Array:
        """The new values, m x p. Each row is treated by itself."""
        raise NotImplementedError
