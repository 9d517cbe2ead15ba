"""Finds which layout a table has.

| Layout | Has |
|---|---|
| pairs | x, y, x, y: each spectrum beside its own axis |
| long | a line per value: its keys, its position, the value |
| stacked | x, y spectra one below the other, perhaps with text between |
| EEM | wavelengths along the top and down the side |
| wide | a spectrum per row or per column |

The first three are known by a pattern that a wide table cannot have, so they are tried first.
"""

from __future__ import annotations

import re

import numpy as np

from .._base.choices import SIDES
from .._base.errors import InputError
from .._data.dataset import Dataset
from .cells import NUMBER, Cells
from .eems import are_wavelengths, as_eem, emission_side
from .images import as_map
from .long_tables import long_table, stacked_spectra
from .options import Options, option
from .orientation import orientation_of
from .pairs import paired_spectra
from .parts import spectra_of
from .units import quantity_in
from .view import SAMPLE_WORD, Axis, View

_DEVIATION = re.compile(r"deviation|\b(sigma|error|err|std|sd|uncertainty)\b", re.IGNORECASE)
# The USGS libraries write this for a deleted value.
_DELETED = -1.23e34


def interpret(cells: Cells, options: Options) -> Dataset:
    for layout in (paired_spectra, long_table, stacked_spectra):
        if (data := layout(cells, options)) is not None:
            return data
    rows, columns, note = cells.table()
    by_rows, by_columns = (View(cells, rows, columns, way) for way in ("rows", "columns"))
    top, side = None if options.header is False else by_rows.axis(), by_columns.axis()
    if options.header and top is None and by_rows.headings == 0:
        top = Axis(0, by_rows.numbers[0], "")
    if (eem := _eem(by_rows, top, side, options)) is not None:
        return eem
    orientation = options.orientation if options.orientation in SIDES else None
    orientation = orientation or orientation_of(by_rows, top, side)
    if orientation is None:
        raise InputError(
            f"this {len(rows)} x {len(columns)} table could hold its spectra in rows or in "
            f"columns: pass {option('orientation', 'rows')} or {option('orientation', 'columns')}"
        )
    if orientation == "rows":
        data = _with_coordinates(spectra_of(by_rows, top, side))
    else:
        data = _one_spectrum(spectra_of(by_columns, side, top), cells, int(rows[0]))
    axis = "no" if data.grid.axes[0] is None else "an"
    data = data.changed(notes=(f"Read as spectra in {orientation}, with {axis} axis.", *data.notes))
    return data.omitting(note) if note else data


def _eem(view: View, top: Axis | None, side: Axis | None, options: Options) -> Dataset | None:
    is_asked = options.orientation == "eem" or options.emission is not None
    if side is None or top is None:
        if is_asked:
            raise InputError("an EEM needs wavelengths along its top and down its side")
        return None
    could_be = (
        options.orientation is None and top.line >= view.headings and min(view.numbers.shape) > 3
    )
    could_be = could_be and not SAMPLE_WORD.match(view.texts(top.line, 0)[0])
    if not (is_asked or (could_be and are_wavelengths(top.positions, side.positions))):
        return None
    table = spectra_of(view, top, side)
    values, down = np.asarray(table.values, float), side.positions[-len(table) :]
    if is_asked or options.one_of_many or emission_side(values, down, table.axis):
        eem = as_eem(values, down, table.axis, options, view.texts(top.line, 0)[0])
        return eem.omitting(*table.omissions)
    return None


def _with_coordinates(data: Dataset) -> Dataset:
    """Horiba's maps have two columns of coordinates before the spectra, with no headings."""
    places = [
        column
        for name, column in data.metadata.items()
        if re.fullmatch(r"field 2|[xy]", name, re.I)
    ]
    if "field 2" in data.metadata and all(map(NUMBER.fullmatch, data.names)):
        places.insert(0, np.array(data.names, float))
    if len(places) != 2 or any(column.dtype.kind != "f" for column in places):
        return data
    image = as_map(data, *places)
    return data if image is None else image


def _one_spectrum(data: Dataset, cells: Cells, top: int) -> Dataset:
    """The text above a narrow table says what it measures, and whether a deviation follows."""
    if len(data) > 2:
        return data
    above = [text for (row, _), text in cells.texts.items() if row <= top and text[-1:].isalpha()]
    if len(data) == 2 and (
        _DEVIATION.search(data.names[1])
        or (not data.has_names and any(map(_DEVIATION.search, above)))
    ):
        data = data.select([0]).omitting("Left out the third column, which is a deviation.")
        data = data.changed(values=np.where(data.values == _DELETED, np.nan, data.values))
    return data.changed(quantity=quantity_in(data.names[0])) if len(data) == 1 else data
