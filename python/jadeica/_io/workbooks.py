"""Workbooks, as cells."""

from __future__ import annotations

from pathlib import Path

from .._base.errors import InputError
from .._base.words import listed
from .._data.dataset import Dataset
from .cells import Cells
from .layout import interpret
from .options import Options, option
from .thousands import cells_from


def read_workbook(path: Path, options: Options) -> Dataset:
    sheets = sheets_of(path, options)
    sizes = {name: int(cells.is_number.sum()) for name, cells in sheets.items()}
    largest = dominant(sizes, "sheet")
    data = interpret(sheets[largest], options)
    return data.noting(f"Read sheet {largest!r} of {listed(sheets)}.") if len(sheets) > 1 else data


def sheets_of(path: Path, options: Options) -> dict[str, Cells]:
    """The one that was asked for, or all that are not hidden."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
        if options.variable is None:
            names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        else:
            names = [
                name for name in book.sheet_names if name.casefold() == options.variable.casefold()
            ]
        if not names:
            raise InputError(
                f"no sheet is named {options.variable!r}: there are {listed(book.sheet_names)}"
            )
        sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
        return {sheet.name: cells_from(sheet.to_python(False), options.decimal) for sheet in sheets}


def dominant(sizes: dict[str, int], noun: str) -> str:
    """The name of the one that holds far more numbers than any other."""
    ranked = sorted(sizes, key=sizes.__getitem__, reverse=True)
    if not ranked:
        raise InputError(f"it holds no {noun} of numbers")
    rivals = [name for name in ranked if 3 * sizes[name] > sizes[ranked[0]]]
    if len(rivals) > 1:
        raise InputError(
            f"the {noun}s {listed(rivals)} could each be the data: choose one, as in "
            f"{option('variable', ranked[0])}"
        )
    return ranked[0]
