"""Galactic (GRAMS) SPC files, in the old format and in both byte orders of the new one.

This parser is our own because spc-io refuses old and big-endian files, and new ones with no date.
"""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

import numpy as np

from .._base.arrays import Array
from .._base.errors import InputError
from .._data.dataset import Dataset
from .binary import unpack
from .folder import combine
from .options import Options

_SHORT_INTEGERS, _MULTIPLE, _OWN_AXES, _LISTED_AXIS = 0x01, 0x04, 0x40, 0x80
_NEW, _NEW_BIG_ENDIAN, _OLD = 0x4B, 0x4C, 0x4D
_FLOATS = -128
_SUBHEADER = 32
_MASS = 9
_QUANTITIES = {2: "absorbance", 128: "transmittance"}
_UNITS = {
    1: "Wavenumber (cm⁻¹)",
    2: "Wavelength (µm)",
    3: "Wavelength (nm)",
    13: "Raman shift (cm⁻¹)",
}


class _Header(NamedTuple):
    flags: int
    version: int
    endian: str
    size: int
    exponent: int
    points: int
    ends: tuple[float, float]
    count_of_spectra: int
    units: tuple[int, int]
    offset: int


def _header(content: bytes) -> _Header:
    flags, version = unpack("BB", content, 0)
    endian = ">" if version == _NEW_BIG_ENDIAN else "<"
    size = 2 if flags & _SHORT_INTEGERS else 4
    if version == _OLD:
        exponent, points, first, last, *units = unpack("<hfffBB", content, 2)
        # The first subheader is the end of a 256-byte header, and only the length tells the count.
        if not 0 < points < len(content):
            raise InputError("the file is truncated or damaged: it cannot hold its points")
        points, offset = int(points), 256 - _SUBHEADER
        count, spare = divmod(len(content) - offset, _SUBHEADER + size * points)
        if spare:
            raise InputError("the file is truncated: its last spectrum is incomplete")
    elif version in (_NEW, _NEW_BIG_ENDIAN):
        exponent, points, first, last, count, *units = unpack(endian + "bIddIBB", content, 3)
        count, offset = count if flags & _MULTIPLE else 1, 512
    else:
        raise InputError("it is not a Galactic SPC file: export it as text or JCAMP-DX")
    return _Header(
        flags,
        version,
        endian,
        size,
        exponent,
        points,
        (first, last),
        count,
        (units[0], units[1]),
        offset,
    )


def read_spc(path: Path, options: Options) -> Dataset:
    content = path.read_bytes()
    flags, version, endian, size, exponent, points, ends, count, units, offset = _header(content)

    def take(kind: str, length: int) -> Array:
        nonlocal offset
        if not 0 < length * int(kind[1]) <= len(content) - offset:
            raise InputError("the file is truncated: a spectrum is incomplete")
        values = np.frombuffer(content, endian + kind, length, offset)
        offset += values.nbytes
        return values

    listed = take("f4", points) if flags & _LISTED_AXIS and not flags & _OWN_AXES else None
    parts = []
    for _ in range(count):
        own_exponent, own_points = unpack(endian + "xb14xI", content, offset)
        offset += _SUBHEADER
        if flags & _OWN_AXES:
            points, listed = own_points, take("f4", own_points)
        power = own_exponent if flags & _MULTIPLE else exponent
        if power == _FLOATS:
            values = take("f4", points).astype(float)
        else:
            integers = take(f"i{size}", points)
            if version == _OLD and size == 4:
                # The more significant half of each value comes first.
                integers = integers.view("<u2").reshape(-1, 2)[:, ::-1].copy().view("<i4").ravel()
            values = np.ldexp(integers.astype(float), power - 8 * size)
        axis = np.linspace(*ends, points) if listed is None else listed
        part = Dataset([values], axis, [path.stem], labels=[_UNITS.get(units[0], "")])
        parts.append(part.changed(quantity=_QUANTITIES.get(units[1], "")))
    if not parts:
        raise InputError("the file is truncated: it holds no spectrum")
    numbers = [str(number) for number in range(count)]
    if units[0] == _MASS and flags & _OWN_AXES and options.interpolate:
        return _on_whole_masses(parts)
    return parts[0] if count == 1 else combine(parts, numbers, numbers, options)


def _on_whole_masses(parts: list[Dataset]) -> Dataset:
    """Mass spectra list only their peaks. Between those lies nothing, and no straight line."""
    masses = [np.rint(part.axis).astype(np.intp) for part in parts]
    axis = np.unique(np.concatenate(masses))
    values = [
        np.bincount(axis.searchsorted(own), part.values[0], len(axis))
        for own, part in zip(masses, parts, strict=True)
    ]
    return Dataset(values, axis, labels=["m/z"], notes=["Summed the peaks on whole masses."])
