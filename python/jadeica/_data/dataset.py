"""Mixtures with their axes, names and metadata."""

from __future__ import annotations

import copy
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core
from .._base.arguments import as_list, one_of, whole_number
from .._base.arrays import Array, Indices
from .._base.choices import KINDS
from .._base.errors import InputError
from .._base.words import counted, listed
from .alignment import row_places
from .grid import Grid, numbering
from .recipe import Recipe

Values = NDArray[np.floating[Any]]

_PREVIEWED = 30


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Dataset:
    """One mixture per row of `values`, which is samples x variables. NaN marks a missing value.

    Args:
        values: numbers, m x p. Or samples x emission x excitation, which is unfolded.
        axis, axis2: positions along the first and second axis of a sample, one per point.
        names: m texts. Without them the rows are numbered, and matched by position.
        metadata: columns of m entries. Their names can be given as `groups` or `y`.
        labels: what the axes measure, for figures.
        image_shape: height and width, if the rows are the pixels of an image.
        kind: "spectra", or "recording" for channels x time.
    """

    values: Values
    grid: Grid
    names: tuple[str, ...]
    has_names: bool
    """False if `names` only number the rows. Such rows are matched by position."""
    metadata: Mapping[str, NDArray[Any]]
    image_shape: tuple[int, ...] | None
    pixels: Indices | None
    """Each row's place in the image, if some pixels were left out."""
    quantity: str
    """What the values are, such as absorbance, if the file says so or they were converted."""
    kind: str
    recipe: Recipe
    raw: Dataset | None
    """If they are prepared, a few of the samples as they were before."""
    notes: tuple[str, ...]
    omissions: tuple[str, ...]
    """Those of the notes that tell of samples, variables or files that were left out."""

    def __init__(
        self,
        values: ArrayLike,
        axis: ArrayLike | None = None,
        names: Iterable[object] | None = None,
        *,
        axis2: ArrayLike | None = None,
        metadata: Mapping[str, ArrayLike] | None = None,
        labels: Sequence[str] = (),
        image_shape: Iterable[int] | None = None,
        kind: str = "spectra",
        notes: Iterable[str] = (),
    ) -> None:
        array = _as_numbers(values)
        if metadata is not None and not hasattr(metadata, "items"):
            raise InputError(f"metadata must map names to columns, not {metadata!r}")
        rows, shape = len(array), array.shape[1:]
        row_names = None
        if names is not None:
            row_names = tuple(
                map(str, names if isinstance(names, str) else as_list("names", names))
            )
        given = [axis, axis2, *[None] * len(shape)]
        axes = tuple(_as_axis(*pair) for pair in zip(given, shape, strict=False))
        vars(self).update(
            values=array.reshape(rows, -1),
            grid=Grid(
                shape=shape,
                axes=axes,
                labels=(*as_list("labels", labels), *[""] * len(shape))[: len(shape)],
            ),
            names=numbering(rows) if row_names is None else row_names,
            has_names=names is not None,
            metadata={
                str(name): by_row(column, row_names, rows, str(name))
                for name, column in ({} if metadata is None else metadata).items()
            },
            image_shape=None
            if image_shape is None
            else tuple(
                whole_number("each side of image_shape", side)
                for side in as_list("image_shape", image_shape)
            ),
            kind=one_of("kind", kind, KINDS),
            pixels=None,
            quantity="",
            raw=None,
            recipe=(),
            notes=tuple(as_list("notes", notes)),
            omissions=(),
        )
        counts = {"names": (len(self.names),), **{k: v.shape for k, v in self.metadata.items()}}
        if self.image_shape is not None:
            is_flat = len(self.image_shape) == 2
            counts["image_shape"] = (math.prod(self.image_shape),) if is_flat else ()
        for name, count in counts.items():
            if count != (rows,):
                raise InputError(f"{name} does not fit the {rows} rows: give one entry per row")

    @property
    def axis(self) -> Array:
        """The position of each variable or, for EEMs, the first axis."""
        return self.grid.axis

    @property
    def axis2(self) -> Array | None:
        return self.grid.ticks(1) if len(self.grid.shape) > 1 else None

    @property
    def row_names(self) -> tuple[str, ...] | None:
        return self.names if self.has_names else None

    @property
    def shape(self) -> tuple[int, ...]:
        return self.values.shape

    def __len__(self) -> int:
        return len(self.values)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.values, dtype=dtype, copy=copy)

    def select(self, rows: Any) -> Self:
        """Some of the samples, by index, slice or boolean mask."""
        chosen = np.arange(len(self))[rows].reshape(-1)
        return self.changed(
            values=self.values[chosen],
            names=tuple(self.names[row] for row in chosen),
            metadata={name: column[chosen] for name, column in self.metadata.items()},
            image_shape=None,
            pixels=None,
        )

    def preview(self) -> Self:
        """A copy of as many samples as a figure can show."""
        return self.select(slice(None, None, math.ceil(len(self) / _PREVIEWED)))

    def keeping_rows(self, wanted: NDArray[np.bool_]) -> Self:
        """As `select`, but an image stays one."""
        places = np.arange(len(self)) if self.pixels is None else self.pixels
        pixels = places[wanted] if self.image_shape else None
        return self.select(wanted).changed(image_shape=self.image_shape, pixels=pixels)

    def column(self, given: Any, argument: str) -> NDArray[Any]:
        """One value per row: a metadata column by its name, in any letter case, or the values."""
        if isinstance(given, str):
            matches = [name for name in self.metadata if name.casefold() == given.casefold()]
            if not matches:
                known = listed(self.metadata, 20) or "none"
                raise InputError(f"{argument}: no metadata column is named {given!r} ({known})")
            return self.metadata[given if given in matches else matches[0]]
        return by_row(given, self.row_names, len(self), argument)

    def headed(self, headings: Iterable[object]) -> Self:
        """The same data with a name for each variable, if the headings tell them apart."""
        names = tuple(map(str, headings))
        return (
            self.changed(grid=replace(self.grid, names=names))
            if len(set(names)) == self.shape[1]
            else self
        )

    def with_rows(self, names: tuple[str, ...] | None, count: int, subject: str) -> Self:
        """The rows of these names, in their order. Without names, there must be `count` rows."""
        places = row_places(self.row_names, len(self), names, count, subject)
        if places is None:
            return self
        chosen = self.select(places)
        if len(chosen) == len(self):
            return chosen
        unused = (self.names[row] for row in np.setdiff1d(np.arange(len(self)), places))
        return chosen.omitting(f"Left out the rows {listed(unused)}, which the model lacks.")

    def changed(self, **fields: Any) -> Self:
        """A copy with other fields, unchecked."""
        other = copy.copy(self)
        vars(other).update(fields)
        return other

    def noting(self, *notes: str) -> Self:
        return self.changed(notes=(*self.notes, *notes))

    def omitting(self, *notes: str) -> Self:
        """A copy that notes what was left out."""
        return self.changed(notes=(*self.notes, *notes), omissions=(*self.omissions, *notes))

    def summary(self) -> str:
        noun = "channel" if self.kind == "recording" else "pixel" if self.image_shape else "sample"
        parts = [f"{counted(len(self), noun)} x {counted(self.shape[1], 'variable')}"]
        for index, positions in enumerate(self.grid.axes):
            if positions is not None:
                parts.append(f"{self.grid.label(index)} from {positions[0]:g} to {positions[-1]:g}")
        if self.metadata:
            parts.append(f"metadata: {listed(self.metadata, 12)}")
        return "; ".join(parts)

    def __repr__(self) -> str:
        return "\n".join([f"Dataset: {self.summary()}", *self.notes])


def by_row(given: Any, names: tuple[str, ...] | None, count: int, argument: str) -> NDArray[Any]:
    """One value for each of `count` rows. A pandas object is matched by its index."""
    values = np.asarray(given)
    if hasattr(given, "iloc"):
        index = tuple(map(str, given.index))
        places = row_places(index, len(index), names, count, argument)
        return values if places is None else values[places]
    if values.shape[:1] != (count,):
        raise InputError(f"{argument} has shape {values.shape}: give {count}, one per row")
    return values


def refuse_oversized(shape: tuple[int, ...]) -> None:
    """For data that must be copied: the core would refuse them only afterwards."""
    if len(shape) > 1:
        _core.admit_shape(shape[0], math.prod(shape[1:]))


def _as_numbers(values: Any) -> Values:
    """Floats in native byte order, copied only if they are not. Masked cells become NaN."""
    if hasattr(values, "tocsr"):
        raise InputError("sparse data are not supported: convert them with .toarray()")
    try:
        if isinstance(values, list | tuple) and any(hasattr(row, "mask") for row in values):
            values = np.ma.stack(values)
        array = np.asanyarray(values)
        if array.dtype.kind not in "fiubO":
            kind = "complex" if array.dtype.kind == "c" else f"of type {array.dtype}"
            raise TypeError(f"they are {kind}")
        single = array.dtype.kind == "f" and array.dtype.itemsize <= 4
        dtype = np.dtype(np.float32 if single else float)
        if array.dtype != dtype or not array.flags.aligned or hasattr(array, "mask"):
            refuse_oversized(array.shape)
        array = np.require(array, dtype, "A")
    except InputError:
        raise
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(
            f"the data must be real numbers in rows of equal length ({error}); "
            "for a file, call jadeica.read first"
        ) from error
    if array.ndim < 2:
        raise InputError(
            f"the data have {counted(array.ndim, 'dimension')}: give a matrix with one mixture "
            "per row, since a single signal cannot be separated"
        )
    if array.size == 0:
        raise InputError(f"the data are empty (shape {array.shape}): give one mixture per row")
    filled = getattr(array, "filled", None)
    return np.asarray(array if filled is None else filled(np.nan))


def _as_axis(positions: Any, length: int) -> Array | None:
    if positions is None:
        return None
    axis = np.array(positions)
    if axis.dtype.kind not in "fiu" or axis.shape != (length,) or not np.isfinite(axis).all():
        raise InputError(f"an axis has shape {axis.shape}: give {length} finite numbers")
    return axis.astype(float)
