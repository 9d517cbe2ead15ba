"""Renishaw, OMNIC groups, PerkinElmer and ASD."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from .._base.errors import InputError, import_extra
from .._data.dataset import Dataset
from .binary import unpack
from .images import as_map
from .options import Options
from .units import quantity_in

_WDF_UNITS = {
    "RamanShift": "Raman shift (cm⁻¹)",
    "Wavenumber": "Wavenumber (cm⁻¹)",
    "Nanometre": "Wavelength (nm)",
}
_ASD_HEADER, _ASD_FIELDS, _ASD_REFLECTANCE = 484, 186, 1
_ASD_TYPES = {0: "<f4", 1: "<i4", 2: "<f8"}


def read_renishaw(path: Path, options: Options) -> Dataset:
    with import_extra("wdf", "formats").Wdf(str(path)) as file:
        count, axis = file.hdr.ncollected, file.xlist()
        if 4 * count * len(axis) > path.stat().st_size:
            raise InputError("the file is truncated: export it again")
        values = np.array([file[row] for row in range(count)])
        places = {
            kind.name[-1].lower(): np.array([origin[row] for row in range(count)], float)
            for kind, origin in file.origins.items()
            if kind.name in ("Spatial_X", "Spatial_Y")
        }
    data = Dataset(
        values,
        list(axis),
        [path.stem] if count == 1 else None,
        metadata=places,
        labels=[_WDF_UNITS.get(axis.units.name, axis.units.name)],
    )
    image = as_map(data, places["y"], places["x"]) if len(places) == 2 else None
    return data if image is None else image


def read_omnic_group(path: Path, options: Options) -> Dataset:
    group = import_extra("spectrochempy_omnic", "formats").OMNICReader(
        path.read_bytes(), suffix=".spg"
    )
    label = f"{str(group.x_title).capitalize()} ({group.x_units})"
    data = Dataset(np.asarray(group.data, float), group.x, group.y_labels[1], labels=[label])
    return data.changed(quantity=quantity_in(str(group.title)))


def read_perkin_elmer(path: Path, options: Options) -> Dataset:
    spectrum = import_extra("specio_py310", "formats").specread(str(path), format="SP")
    return Dataset([spectrum.amplitudes], spectrum.wavelength, [path.stem])


def read_asd(path: Path, options: Options) -> Dataset:
    """Parsed here because importing pyASDReader writes a log file into the working folder, and
    takes over the program's logging."""
    content = path.read_bytes()
    kind, first, step, number_type, points = unpack("<B4xffB4xH", content, _ASD_FIELDS)
    if content[:2].lower() != b"as" or number_type not in _ASD_TYPES:
        raise InputError("it is not an ASD file: export it as text")
    dtype = np.dtype(_ASD_TYPES[number_type])
    end = _ASD_HEADER + points * dtype.itemsize
    values, what = np.frombuffer(content, dtype, points, _ASD_HEADER).astype(float), "as stored"
    if kind == _ASD_REFLECTANCE and len(content) > end:
        # The white reference follows a flag, two times and a description.
        has_reference, described = unpack("<h16xH", content, end)
        if has_reference:
            white = np.frombuffer(content, dtype, points, end + 20 + described)
            values, what = values / np.where(white != 0, white, np.nan), "over its white reference"
    return Dataset(
        [values],
        first + step * np.arange(points),
        [path.stem],
        labels=["Wavelength (nm)"],
        notes=[f"Read the ASD spectrum {what}."],
    )
