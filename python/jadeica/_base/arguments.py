"""Checks of the arguments that many functions share."""

from __future__ import annotations

import math
import numbers
import operator
import os
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, cast

from .errors import InputError

Progress = Callable[[str, int, int], object]
"""Called with the name of a stage, the steps done and the steps expected."""


def no_progress(stage: str, done: int, total: int) -> None:
    """The default `progress`."""


def whole_number(name: str, value: Any, least: int = 1, most: int = 2**31) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        number = least - 1
    if isinstance(value, bool) or not least <= number <= most:
        limits = f"of at least {least}" if number <= most == 2**31 else f"from {least} to {most}"
        raise InputError(f"{name} must be a whole number {limits}, not {value!r}")
    return number


def real_number(name: str, value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not math.isfinite(value):
        raise InputError(f"{name} must be one finite number, not {value!r}")
    return float(value)


def as_path(name: str, value: Any) -> Path:
    if not isinstance(value, str | os.PathLike):
        raise InputError(f"{name} must be a path, not {value!r}")
    return Path(value)


def as_list(name: str, value: Any) -> list[Any]:
    """The items of a collection. A text is one item."""
    if isinstance(value, str | os.PathLike):
        return [value]
    try:
        return list(value)
    except TypeError as error:
        raise InputError(f"{name} must be a list, not {value!r}") from error


def as_progress(progress: Any) -> Progress:
    if progress is None:
        return no_progress
    if not callable(progress):
        raise InputError(f"progress must be a function of stage, done and total, not {progress!r}")
    return cast(Progress, progress)


def seed_number(seed: Any) -> int:
    return whole_number("seed", seed, 0, 2**64 - 1)


def one_of(name: str, value: Any, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value.lower() not in choices:
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")
    return value.lower()
