"""Correlates and pairs the rows of two matrices."""

from __future__ import annotations

import numpy as np

from .. import _core
from .._base.arrays import Array


def correlations(first: Array, second: Array, centred: bool = True) -> Array:
    """r between every row of `first` and of `second`. It is 0 where a row is constant."""
    return np.clip(_unit_rows(first, centred) @ _unit_rows(second, centred).T, -1, 1)


def paired(reference: Array, rows: Array, centred: bool = True) -> Array:
    """`rows` sorted and signed so that each resembles the reference row in its place."""
    between = correlations(reference, rows, centred)
    places = _core.best_pairing(np.abs(between))
    signs = np.copysign(1.0, between[np.arange(len(places)), places])
    return np.asarray(rows[places] * signs[:, None])


def _unit_rows(rows: Array, centred: bool) -> Array:
    tiny = np.finfo(float).tiny
    rows = rows / np.maximum(np.abs(rows).max(axis=1, keepdims=True), tiny)
    if centred:
        rows -= rows.mean(axis=1, keepdims=True)
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12))
