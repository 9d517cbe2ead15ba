"""Chooses the reader for each file."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from .._base.arguments import as_list, as_path, one_of
from .._base.errors import InputError
from .._base.words import listed
from .._data.dataset import Dataset
from .._data.objects import as_dataset
from . import arrays, instruments, jcamp, spc, tables, vendors, workbooks
from .folder import data_files, stack
from .frames import read_frame
from .options import Options, option
from .samples import WORKBOOKS, with_sheet, without
from .units import settled

Source = str | os.PathLike[str]
Reader = Callable[[Path, Options], Dataset]

_READERS: dict[str, Reader] = {
    suffix: reader
    for suffixes, reader in {
        ".csv .tsv .txt .dpt .dat .prn .asc .xy .tab": tables.read_text,
        WORKBOOKS: workbooks.read_workbook,
        ".npy .npz": arrays.read_numpy,
        ".mat": arrays.read_matlab,
        ".jdx .dx .jcm .jcamp": jcamp.read_jcamp,
        ".spc": spc.read_spc,
        ".spa": instruments.read_omnic,
        ".spg": vendors.read_omnic_group,
        ".wdf": vendors.read_renishaw,
        ".sp": vendors.read_perkin_elmer,
        ".asd": vendors.read_asd,
        ".hdr": instruments.read_envi,
        ".edf .bdf .fif .set .vhdr": instruments.read_recording,
    }.items()
    for suffix in suffixes.split()
}


def read(
    source: Source | Iterable[Source] | Any,
    *,
    orientation: str | None = None,
    header: bool | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8",
    variable: str | None = None,
    interpolate: bool = False,
    format: str | None = None,
    emission: str | None = None,
    absorbance: bool = False,
    labels: Iterable[str] | str = (),
    samples: Source | None = None,
    exclude: Iterable[str] | str = (),
    threads: int | None = None,
) -> Dataset:
    """Reads a file, a folder or a list of paths. Printing the result says what was understood.

    Objects of pandas, xarray and MNE are converted. The options settle what a file leaves open.

    Args:
        source: a path, several paths, or an object to convert.
        orientation: "rows" or "columns": where a table holds each spectrum. "eem" says that the
            whole table is one sample, or that an array holds EEMs. "image" is y x x x band.
        header: whether a table's first row holds headings.
        separator, decimal, encoding: of delimited text.
        variable: the array in a .mat or .npz file, the sheet of a workbook, or the block of an
            OPUS file.
        interpolate: puts files with differing axes on the first one's, where they overlap.
        format: an extension such as "csv", to read the files as if they had it.
        emission: "rows" or "columns": where the table of an EEM has a line per emission wavelength.
        absorbance: converts transmittance to absorbance.
        labels: what each axis measures, in place of what the file says.
        samples: the path of a sample sheet, whose columns become metadata.
        exclude: names of samples to leave out. * and ? stand for any letters.
        threads: the cores to use. The default is all.

    Returns:
        A `Dataset` with one mixture per row, and NaN where a value is missing.
    """
    options = Options(
        orientation,
        header,
        separator,
        decimal,
        encoding,
        variable,
        threads,
        format=None
        if format is None
        else one_of("format", str(format).lstrip("."), [s[1:] for s in _READERS]),
        emission=emission,
        interpolate=interpolate,
        absorbance=absorbance,
    )
    sheet = None if samples is None else as_path("samples", samples)
    paths = as_paths(source)
    if paths is not None:
        data = _read_paths(paths, options, sheet)
    elif hasattr(source, "iloc") and hasattr(source, "columns"):
        data = read_frame(source, options)
    else:
        data = as_dataset(source)
    if given := tuple(map(str, as_list("labels", labels))):
        known = data.grid.labels
        data = data.changed(
            grid=replace(data.grid, labels=(*given, *known[len(given) :])[: len(known)])
        )
    if excluded := [str(name) for name in as_list("exclude", exclude)]:
        data = without(data, excluded)
    return settled(data if sheet is None else with_sheet(data, sheet, options), options)


def _read_paths(paths: list[Path], options: Options, sheet: Path | None) -> Dataset:
    files, skipped = input_files(paths, options.format)
    files = [path for path in files if sheet is None or path.resolve() != sheet.resolve()] or files
    if len(files) == 1:
        data = _read_file(files[0], options)
    else:
        data = stack(files, lambda path: _read_file(path, options.for_one_of_many()), options)
    return (
        data.omitting(f"Passed over {listed(path.name for path in skipped)}.") if skipped else data
    )


def as_paths(source: Any) -> list[Path] | None:
    """The paths that `source` names, or None if it is data."""
    if isinstance(source, str | os.PathLike):
        return [Path(source)]
    if hasattr(source, "shape") or hasattr(source, "info") or not isinstance(source, Iterable):
        return None
    items = list(source)
    return list(map(Path, items)) if all(isinstance(i, str | os.PathLike) for i in items) else None


def input_files(paths: list[Path], format: str | None = None) -> tuple[list[Path], list[Path]]:
    """The files that `paths` name, with folders opened, and those passed over."""
    return data_files(paths, Path.is_file if format else is_readable)


def is_readable(path: Path) -> bool:
    """Values with a header beside them are read through that."""
    return _reader(path) is not None and _header_of(path) is None


def _header_of(path: Path) -> Path | None:
    if _reader(path) is not None and path.suffix.lower() != ".dat":
        return None
    headers = (path.with_suffix(".hdr"), Path(f"{path}.hdr"), path.with_suffix(".vhdr"))
    return next(filter(Path.is_file, headers), None)


def companions(path: Path) -> list[Path]:
    """A file, and those beside it that its reader may open: a header, or the values themselves."""
    path = _header_of(path) or path
    if _reader(path) not in (None, instruments.read_envi, instruments.read_recording):
        return [path]
    # cube.img goes with cube.hdr or cube.img.hdr, and a long a.fif goes on in a-1.fif.
    related = re.compile(rf"{re.escape(path.stem)}(-\d+\.fif|\.[^.]+(\.hdr)?)?", re.IGNORECASE)
    found = {entry for entry in path.parent.iterdir() if related.fullmatch(entry.name)}
    if path.suffix.lower() == ".vhdr":
        named = re.findall(r"^(?:Data|Marker)File=(.+)", path.read_text("latin-1"), re.MULTILINE)
        found |= {path.parent / name.strip() for name in named}
    return sorted(filter(Path.is_file, found | {path}))


def _reader(path: Path) -> Reader | None:
    suffix = (
        Path(path.name.lower().removesuffix(".gz")).suffix if ".fif" in path.name else path.suffix
    )
    # OPUS numbers its files instead: .0, .1, .0001.
    return instruments.read_opus if suffix[1:].isdecimal() else _READERS.get(suffix.lower())


def _read_file(path: Path, options: Options) -> Dataset:
    if options.format is None:
        path = _header_of(path) or path
    reader = _READERS[f".{options.format}"] if options.format else _reader(path)
    if reader is None:
        raise InputError(
            f"{path}: unknown type of file. These are read: {' '.join(_READERS)} .0. If it is one "
            f"of them, say which, as in {option('format', 'txt')}"
        )
    try:
        if path.stat().st_size == 0:
            raise InputError("the file is empty: export it again")
        return reader(path, options)
    except InputError as error:
        raise type(error)(f"{path}: {error}") from error
    except (MemoryError, PermissionError):
        raise
    except Exception as error:
        # Libraries fail on damaged files in every possible way.
        raise InputError(
            f"{path}: it could not be read as its name says ({type(error).__name__}: {error}). "
            "If it is truncated or damaged, export it again; otherwise give its --format"
        ) from error
