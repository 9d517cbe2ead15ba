"""The types of arrays and tables."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .errors import InputError

Array = NDArray[np.float64]
Indices = NDArray[np.intp]
Flags = NDArray[np.bool_]
Columns = dict[str, Any]
"""A table: a sequence of numbers or of texts under each heading."""


def as_floats(name: str, values: Any) -> Array:
    try:
        return np.array(values, float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold numbers ({error})") from error


def component_names(count: int) -> list[str]:
    return [f"IC{number}" for number in range(1, count + 1)]


def by_component(rows: Array, suffix: str = "") -> Columns:
    return {name + suffix: row for name, row in zip(component_names(len(rows)), rows, strict=True)}
