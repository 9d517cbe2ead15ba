"""A DataFrame, through the same decision as the file that it was read from."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._base.errors import InputError
from .._data.dataset import Dataset
from .._data.objects import as_dataset
from .cells import NUMBER, Cells
from .layout import interpret
from .options import Options

_MADE_UP = "Unnamed: "


def read_frame(frame: Any, options: Options) -> Dataset:
    """Spectra in rows keep pandas' own types. Only an axis can turn a frame."""
    try:
        data = interpret(_cells(frame), options)
    except InputError:
        if options.orientation:
            raise
        return as_dataset(frame)
    in_rows = data.notes[0].startswith("Read as spectra in rows") and len(data) == len(frame)
    is_labelled = data.grid.axes[0] is not None or options.orientation
    return data if is_labelled and (data.image_shape or not in_rows) else as_dataset(frame)


def _cells(frame: Any) -> Cells:
    if not np.array_equal(frame.index, np.arange(len(frame))):
        frame = frame.rename_axis([name or "" for name in frame.index.names]).reset_index(
            allow_duplicates=True
        )
    numbers, texts = np.full((len(frame) + 1, frame.shape[1]), np.nan), []
    numeric = np.array([dtype.kind in "fiu" for dtype in frame.dtypes], bool)
    numbers[1:, numeric] = frame.iloc[:, numeric].to_numpy(float, na_value=np.nan)
    typed = [(0, column, str(title)) for column, title in enumerate(frame.columns)]
    for column in np.flatnonzero(~numeric).tolist():
        typed += [(row, column, str(cell)) for row, cell in enumerate(frame.iloc[:, column], 1)]
    for row, column, text in typed:
        if text and not text.startswith(_MADE_UP):
            numbers[row, column] = float(text) if NUMBER.fullmatch(text) else np.nan
            texts.append((row, column, text))
    return Cells(numbers, texts, [(line, frame.shape[1]) for line in range(1, len(numbers) + 1)])
