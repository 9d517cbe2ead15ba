"""The way into the Rust core: any input becomes a `Dataset` and a checked handle on its values."""

from __future__ import annotations

from typing import Any

import numpy as np

from . import _core
from ._arguments import one_of, thread_count, threads_for_a_pass
from ._dataset import Dataset
from ._errors import NotFiniteError
from ._missing import without_missing
from ._names import KINDS
from ._objects import as_dataset


def checked(X: Any, threads: int | None, kind: str | None = None) -> tuple[Dataset, _core.Data]:
    """NaN is an error in a plain array, and a missing value in a `Dataset` or under a mask."""
    data = as_dataset(X)
    if kind is not None:
        data = data.changed(kind=one_of("kind", kind, KINDS))
    try:
        return data, handle(data, threads)
    except NotFiniteError:
        if hasattr(X, "filled") and hasattr(X, "mask"):
            # What lies in the open is held to the rule for plain arrays.
            handle(Dataset(X.filled(0)), threads)
        elif not isinstance(X, Dataset):
            raise
    data = without_missing(data)
    return data, handle(data, threads)


def handle(data: Dataset, threads: int | None, **adjustments: Any) -> _core.Data:
    # Recordings are stored in single precision, even where they arrive in double.
    return _core.Data(
        data.values,
        thread_count(threads, data.values.size),
        single_precision=data.kind == "recording",
        **adjustments,
    )


def for_a_pass(data: Dataset, threads: int | None) -> _core.Data:
    """As `handle`, for a job that only reads the values once more."""
    return handle(data, threads_for_a_pass(threads, data.values.size))


def balanced(data: Dataset, values: _core.Data) -> _core.Data:
    """Weights a recording's channel types to equal size, or volts would drown tesla."""
    types = data.metadata.get("type") if data.kind == "recording" else None
    if types is None or len(set(types)) == 1:
        return values
    sizes = np.array([row.std(dtype=float) for row in data.values])
    for name in set(types):
        sizes[types == name] = np.sqrt(np.mean(sizes[types == name] ** 2))
    sizes[sizes == 0] = sizes.max() or 1.0
    return handle(data, values.threads, row_weights=sizes.max() / sizes)
