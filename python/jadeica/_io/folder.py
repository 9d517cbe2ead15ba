"""Many files, each with one spectrum or one EEM, as one data set."""

from __future__ import annotations

import re
from collections.abc import Callable
from pathlib import Path

import numpy as np

from .._base.arrays import Array
from .._base.errors import InputError
from .._base.words import counted, listed
from .._data.alignment import variable_places
from .._data.dataset import Dataset
from .options import Options
from .units import in_common_units

_NOT_DATA = ("readme", "license", "licence", "notes")


def natural_key(path: Path) -> tuple[list[str | int], str]:
    """Sorts s2 before s10."""
    parts = re.split(r"(\d+)", path.name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], path.name


def data_files(
    paths: list[Path], readable: Callable[[Path], bool]
) -> tuple[list[Path], list[Path]]:
    """Files stay in the order given. A folder gives its readable files, in natural order."""
    files: list[Path] = []
    skipped: list[Path] = []
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
        if not path.is_dir():
            files.append(path)
            continue
        # Hidden files, and the locks that Office leaves, are nobody's data.
        entries = (entry for entry in path.iterdir() if not entry.name.startswith((".", "~$")))
        for entry in sorted(filter(Path.is_file, entries), key=natural_key):
            is_data = readable(entry) and not entry.name.casefold().startswith(_NOT_DATA)
            (files if is_data else skipped).append(entry)
    if not files:
        raise InputError(f"no file of a known type in {listed(paths) or 'an empty list'}")
    return files, skipped


def stack(files: list[Path], read: Callable[[Path], Dataset], options: Options) -> Dataset:
    parts = list(map(read, files))
    if any(part.kind == "recording" or part.image_shape for part in parts):
        raise InputError("recordings and images are analysed one at a time: use batch for several")
    short = [path.stem for path in files]
    labels = short if len(set(short)) == len(short) else [path.name for path in files]
    return combine(parts, labels, list(map(str, files)), options)


def combine(
    parts: list[Dataset], labels: list[str], origins: list[str], options: Options
) -> Dataset:
    """Stacks data sets on the first one's axes. A single spectrum is named by its label."""
    parts = in_common_units(parts, origins, options)
    first = parts[0]
    aligned = [_aligned(part, first) for part in parts]
    differing = [index for index, values in enumerate(aligned) if values is None]
    axes, notes = (
        list(first.grid.axes),
        [f"Combined {counted(len(parts), 'part')}: {listed(labels, 3)}."],
    )
    if differing and options.interpolate:
        common = _common_axes(parts, origins)
        aligned, axes = [_interpolated(part, common) for part in parts], list(common)
        notes.append(f"Interpolated {len(differing)} of them on the axis of {labels[0]}.")
    elif differing:
        raise InputError(
            f"{listed(origins[index] for index in differing)}: the axis "
            f"({parts[differing[0]].summary()}) differs from that of {origins[0]} "
            f"({first.summary()}). To put all on one, pass interpolate=True (--interpolate)"
        )
    names = [
        label if len(part) == 1 else f"{label}: {name}"
        for part, label in zip(parts, labels, strict=True)
        for name in part.names
    ]
    shared = [name for name in first.metadata if all(name in part.metadata for part in parts)]
    metadata = {name: np.concatenate([part.metadata[name] for part in parts]) for name in shared}
    if len(names) > len(parts):
        metadata.setdefault("file", np.repeat(labels, list(map(len, parts))))
    data = Dataset(
        np.concatenate([values for values in aligned if values is not None]),
        axes[0],
        names,
        axis2=axes[1] if len(axes) > 1 else None,
        metadata=metadata,
        labels=first.grid.labels,
        notes=[*notes, *(note for note in first.notes if note not in first.omissions)],
    )
    data = data.changed(quantity=max(part.quantity for part in parts))
    if first.grid.names:
        data = data.headed(first.grid.names)
    if cut := max(part.shape[1] for part in parts) - data.shape[1]:
        data = data.omitting(f"Left out up to {counted(cut, 'variable')} that not all parts have.")
    return data.omitting(
        *(
            f"{label}: {note}"
            for part, label in zip(parts, labels, strict=True)
            for note in part.omissions
        )
    )


def _aligned(part: Dataset, first: Dataset) -> Array | None:
    """The part's values, folded, on the first one's variables; or None if it has others."""
    try:
        places = variable_places(part.grid, first.grid)
    except InputError:
        return None
    values = part.values if places is None else part.values[:, places]
    return np.asarray(values, float).reshape(len(part), *first.grid.shape)


def _common_axes(parts: list[Dataset], origins: list[str]) -> list[Array]:
    for part, origin in zip(parts, origins, strict=True):
        if len(part.grid.axes) != len(parts[0].grid.axes) or any(a is None for a in part.grid.axes):
            raise InputError(f"{origin} has no axis like that of {origins[0]} to interpolate on")
    common = []
    for index in range(len(parts[0].grid.axes)):
        ticks = [part.grid.ticks(index) for part in parts]
        low, high = max(map(np.min, ticks)), min(map(np.max, ticks))
        shared = ticks[0][(low <= ticks[0]) & (ticks[0] <= high)]
        # With no stretch that all have, each keeps what it has of the first one's axis.
        common.append(shared if len(shared) > 1 else ticks[0])
        if any(own.min() >= ticks[0].max() or own.max() <= ticks[0].min() for own in ticks):
            raise InputError(f"the axes of {listed(origins)} do not overlap: check their units")
    return common


def _interpolated(part: Dataset, axes: list[Array]) -> Array:
    values = np.asarray(part.values, float).reshape(len(part), *part.grid.shape)
    for index, target in enumerate(axes):
        order = np.argsort(part.grid.ticks(index))
        own = part.grid.ticks(index)[order]
        values = np.apply_along_axis(
            _resampled, index + 1, values.take(order, index + 1), own, target
        )
    return values


def _resampled(row: Array, own: Array, target: Array) -> Array:
    return np.asarray(np.interp(target, own, row, np.nan, np.nan))
