"""What all results have in common."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar, cast, dataclass_transform

import numpy as np

from . import hooks
from .arrays import Columns

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_Class = TypeVar("_Class")


@dataclass_transform(frozen_default=True, eq_default=False, kw_only_default=True)
def record(cls: type[_Class]) -> type[_Class]:
    """An immutable dataclass that may hold arrays."""
    return dataclass(frozen=True, eq=False, repr=False, kw_only=True)(cls)


@record
class Result:
    """Immutable and picklable. It prints a summary, and draws itself."""

    def __post_init__(self) -> None:
        for value in vars(self).values():
            for item in value.values() if isinstance(value, dict) else (value,):
                if isinstance(item, np.ndarray):
                    item.flags.writeable = False

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.__post_init__()

    def summary(self) -> str:
        """The result in a line or two."""
        raise NotImplementedError

    def table(self) -> Columns:
        """The numbers behind the figure, as columns that `pandas.DataFrame` accepts."""
        raise NotImplementedError

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draws the main panel in `ax`, or the whole figure anew. Returns the main panel."""
        return cast("Axes", hooks.draw(self, ax))

    def __repr__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        return str(hooks.notebook_view(self))
