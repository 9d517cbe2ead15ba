"""How many threads a job gets."""

from __future__ import annotations

import os

from .arguments import whole_number

_THREAD_VARIABLES = ("JADEICA_NUM_THREADS", "RAYON_NUM_THREADS", "OMP_NUM_THREADS")
_MOST_THREADS = 512
# Below this many values, waking a pool takes longer than the work.
_SMALL_JOB = 16_000
# A job that only reads its values once must be this many times larger to need a pool.
_LIGHT_JOB = 16


def threads_for_a_pass(threads: int | None, size: int) -> int:
    """For a job that only reads its values once or twice, and so must be larger to need a pool."""
    return thread_count(threads, size // _LIGHT_JOB)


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
