"""What all results have in common."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar, dataclass_transform

import numpy as np
from numpy.typing import NDArray

from ._errors import InputError

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Array = NDArray[np.float64]
Indices = NDArray[np.intp]
Columns = dict[str, Any]
"""A table: a sequence of numbers or of texts under each heading."""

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
        from ._plots import draw, sheet_of

        return draw(sheet_of(self), ax)

    def __repr__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        from ._report import notebook_view

        return notebook_view(self)


@record
class Criterion(Result):
    """A criterion's automatic reading: `n_components` is None where it gives none."""

    n_components: int | None
    reading: str

    def summary(self) -> str:
        answer = "no reading" if self.n_components is None else counted(self.n_components)
        return f"{type(self).__name__}: {answer}. {self.reading}"


def as_floats(name: str, values: Any) -> Array:
    try:
        return np.array(values, float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold numbers ({error})") from error


def counted(number: int, noun: str = "component") -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(items: Any, most: int = 6) -> str:
    """'a, b and c', cut short after `most` items."""
    texts = [str(item) for item in items]
    if len(texts) > most:
        texts[most:] = [f"{len(texts) - most} more"]
    return " and ".join(filter(None, [", ".join(texts[:-1]), *texts[-1:]]))


def by_component(rows: Any, suffix: str = "") -> Columns:
    return {f"IC{index}{suffix}": row for index, row in enumerate(rows, 1)}
