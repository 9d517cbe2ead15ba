"""Checks of the arguments that many functions share."""

from __future__ import annotations

import math
import numbers
import operator
import os
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, cast

from ._errors import InputError

Progress = Callable[[str, int, int], object]
"""Called with the name of a stage, the steps done and the steps expected."""

_THREAD_VARIABLES = ("JADEICA_NUM_THREADS", "RAYON_NUM_THREADS", "OMP_NUM_THREADS")
_MOST_THREADS = 512
# Below this many values, waking a pool takes longer than the work.
_SMALL_JOB = 16_000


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


def threads_for_a_pass(threads: int | None, size: int) -> int:
    """For a job that only reads its values once or twice, and so must be larger to need a pool."""
    return thread_count(threads, size // 16)


def thread_count(threads: int | None, size: int = _SMALL_JOB) -> int:
    """The threads for a job on `size` values: the argument, the environment or the free cores."""
    if threads is not None:
        threads = whole_number("threads", threads, 1, _MOST_THREADS)
    if size < _SMALL_JOB:
        return 1
    if threads is not None:
        return threads
    for variable in _THREAD_VARIABLES:
        # OpenMP allows a list, with one entry per level of nesting.
        setting = os.environ.get(variable, "").partition(",")[0].strip()
        if setting.isdecimal() and int(setting) > 0:
            return min(int(setting), _MOST_THREADS)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
