"""Spectra with coordinates, as an image."""

from __future__ import annotations

import numpy as np

from .._base.arrays import Array
from .._data.dataset import Dataset
from .._data.grid import numbering


def as_map(data: Dataset, first: Array, second: Array) -> Dataset | None:
    """None unless the coordinates fill a grid. The one that changes more slowly counts the rows."""
    if np.count_nonzero(np.diff(first)) > np.count_nonzero(np.diff(second)):
        first, second = second, first
    (down, rows), (across, columns) = (np.unique(x, return_inverse=True) for x in (first, second))
    pixels = rows * len(across) + columns
    if min(len(down), len(across)) < 2 or not len(data) == len(down) * len(across) == len(
        set(pixels)
    ):
        return None
    image = data if np.all(np.diff(pixels) > 0) else data.select(np.argsort(pixels))
    return image.changed(
        image_shape=(len(down), len(across)), names=numbering(len(data)), has_names=False
    )
