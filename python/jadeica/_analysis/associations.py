"""Which component carries each known property or class."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base.arguments import as_list
from .._base.arrays import Array, Columns, component_names
from .._base.result import Result, record
from .._criteria.known import are_names, properties
from .._data.correlation import correlations
from .._data.dataset import Dataset
from .._io.cells import NUMBER
from .calibrate import target_names

# At this strength, a component holds half of a property's variance.
_CARRIES = 0.7


@record
class Associations(Result):
    targets: tuple[str, ...]
    strengths: Array
    """k x t: Pearson's r with a property, or the correlation ratio with a class."""

    def summary(self) -> str:
        def verdict(name: str, column: Array) -> str:
            best = int(np.abs(column).argmax())
            found = f"IC{best + 1} ({column[best]:.2f})"
            return (
                f"{name} follows {found}"
                if abs(column[best]) >= _CARRIES
                else f"{name} follows no one component, at best {found}"
            )

        return "Known values: " + "; ".join(map(verdict, self.targets, self.strengths.T)) + "."

    def table(self) -> Columns:
        columns = {
            f"with {name}": r for name, r in zip(self.targets, self.strengths.T, strict=True)
        }
        return {"component": component_names(len(self.strengths)), **columns}


def split_targets(data: Dataset, y: Any) -> tuple[Any, dict[str, NDArray[Any]]]:
    """The numeric part of `y`, or None; and its classes by name."""
    if y is None:
        return None, {}
    if isinstance(y, str) or are_names(y):
        columns = {name: data.column(name, "y") for name in as_list("y", y)}
        classes = {name: column for name, column in columns.items() if _is_class(column)}
        return [name for name in columns if name not in classes] or None, classes
    column = data.column(y, "y")
    return (None, {target_names(y, 1)[0]: column}) if _is_class(column) else (y, {})


def _is_class(column: NDArray[Any]) -> bool:
    """A column of numbers with a word in it is a mistake, which `properties` points out."""
    words = sum(isinstance(cell, str) and not NUMBER.fullmatch(cell) for cell in column)
    return column.ndim == 1 and 2 * words > len(column)


def associations(
    mixing: Array, data: Dataset, y: Any, classes: dict[str, NDArray[Any]]
) -> Associations:
    known = np.zeros((len(data), 0)) if y is None else properties(data, y)
    strengths = [
        correlations(mixing[rows].T, column[None, rows])[:, 0]
        for column, rows in zip(known.T, np.isfinite(known.T), strict=True)
    ]
    centred = (mixing - mixing.mean(axis=0)) / np.abs(mixing).max()
    for labels in classes.values():
        numbers = np.unique(labels.astype(str), return_inverse=True)[1]
        between = [np.sum(np.bincount(numbers, c) ** 2 / np.bincount(numbers)) for c in centred.T]
        strengths.append(np.sqrt(between / ((centred**2).sum(axis=0) + np.finfo(float).tiny)))
    names = () if y is None else target_names(y, known.shape[1])
    return Associations(
        targets=(*names, *classes), strengths=np.nan_to_num(np.column_stack(strengths))
    )
