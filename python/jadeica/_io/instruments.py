"""OPUS, OMNIC, ENVI, and the recordings that MNE reads."""

from __future__ import annotations

import warnings
from pathlib import Path
from typing import Any

import numpy as np

from .._base.errors import InputError, import_extra
from .._base.words import listed
from .._data.dataset import Dataset
from .._data.recordings import from_mne
from .binary import unpack
from .options import Options

# Processed spectra first; single-beam ones only if the file has nothing else.
_OPUS_BLOCKS = ("a", "t", "r", "ra", "km", "atr", "logr", "pas", "e", "sm")
_OPUS_UNITS = {"WN": "Wavenumber (cm⁻¹)", "MI": "Wavelength (µm)"}
_OMNIC_HEADER, _OMNIC_VALUES = 2, 3
_OMNIC_QUANTITIES = {16: "% transmittance", 17: "absorbance"}
_OMNIC_UNITS = {
    1: "Wavenumber (cm⁻¹)",
    3: "Wavelength (nm)",
    4: "Wavelength (µm)",
    32: "Raman shift (cm⁻¹)",
}


def read_opus(path: Path, options: Options) -> Dataset:
    opus = import_extra("brukeropus", "formats").read_opus(path)
    if not opus:
        raise InputError("its numbered name suggests an OPUS file, but it is not one")
    # The library reads a short file without complaint.
    if max(entry["start"] + entry["size"] for entry in opus.directory.toc) > path.stat().st_size:
        raise InputError("the file is truncated: export it again")
    present = opus.all_data_keys
    wanted = [options.variable] if options.variable else _OPUS_BLOCKS
    key = next((key for key in wanted if key in present), None)
    if key is None:
        raise InputError(
            f"it has the blocks {listed(present)}: choose one with variable= (--variable)"
        )
    block = getattr(opus, key)
    return Dataset(
        np.atleast_2d(block.y).astype(float),
        block.x,
        [path.name] if block.y.ndim == 1 else None,
        labels=[_OPUS_UNITS.get(block.params.dxu, "")],
        notes=[f"Read the OPUS block {key!r} ({block.label})."],
    ).changed(quantity={"a": "absorbance", "t": "transmittance"}.get(key, ""))


def read_omnic(path: Path, options: Options) -> Dataset:
    """Parsed here so that this common format needs no extra."""
    content = path.read_bytes()
    if not content.startswith(b"Spectral Data File"):
        raise InputError("it is not an OMNIC .spa file")
    (entries,) = unpack("<H", content, 294)
    directory: dict[int, tuple[int, int]] = {}
    for index in range(entries):
        key, start, size = unpack("<BxII", content, 304 + 16 * index)
        directory.setdefault(key, (start, size))
    if _OMNIC_HEADER not in directory or _OMNIC_VALUES not in directory:
        raise InputError("the file is damaged: its directory lists no spectrum")
    points, unit, quantity, first, last = unpack(
        "<4xIB3xB3xff", content, directory[_OMNIC_HEADER][0]
    )
    start, size = directory[_OMNIC_VALUES]
    if size != 4 * points or start + size > len(content):
        raise InputError("the file is truncated or damaged: its spectrum is incomplete")
    return Dataset(
        [np.frombuffer(content, "<f4", points, start).astype(float)],
        np.linspace(first, last, points),
        [content[30:286].partition(b"\0")[0].decode("latin-1") or path.stem],
        labels=[_OMNIC_UNITS.get(unit, "")],
    ).changed(quantity=_OMNIC_QUANTITIES.get(quantity, ""))


def read_envi(path: Path, options: Options) -> Dataset:
    envi = import_extra("spectral.io.envi", "formats")
    with warnings.catch_warnings():
        # It warns of capital letters in the header.
        warnings.simplefilter("ignore")
        # For a library, it overwrites the value for no data in its own copy of the header.
        image, header = envi.open(str(path)), envi.read_envi_header(str(path))
    labels = [image.bands.band_unit or ""]
    if hasattr(image, "spectra"):
        return _as_stated(
            Dataset(image.spectra, image.bands.centers, image.names, labels=labels), header
        )
    image.fid.close()
    height, width, bands = image.shape
    if (
        Path(image.filename).stat().st_size
        < image.offset + height * width * bands * image.sample_size
    ):
        raise InputError(f"{image.filename} is truncated: it is shorter than its header says")
    pixels = image.open_memmap(interleave="bip").reshape(height * width, bands)
    data = Dataset(pixels, image.bands.centers, labels=labels, image_shape=(height, width))
    return _as_stated(data, header)


def _as_stated(data: Dataset, header: dict[str, Any]) -> Dataset:
    """With an ENVI header's value for no data, its bad bands and its scale."""
    values = data.values
    if "data ignore value" in header:
        ignored = np.isclose(values, float(header["data ignore value"]), rtol=1e-6, atol=0)
        values = np.where(ignored, np.nan, values)
    if "bbl" in header and not (usable := np.array(header["bbl"], float) != 0).all():
        values = np.where(usable, values, np.nan)
    scale = float(header.get("reflectance scale factor", 1))
    return data.changed(values=values if scale == 1 else values / scale)


def read_recording(path: Path, options: Options) -> Dataset:
    mne = import_extra("mne", "mne")
    if "epo." in path.name:
        return from_mne(mne.read_epochs(path, verbose="error"))
    with warnings.catch_warnings(record=True) as caught, mne.utils.catch_logging():
        warnings.simplefilter("always")
        data = from_mne(mne.io.read_raw(path, verbose="warning"))
    # MNE reads what there is of a short file, and only warns.
    for warning in caught:
        if any(
            sign in str(warning.message) for sign in ("does not match the file size", "Invalid tag")
        ):
            raise InputError(f"the file is truncated ({warning.message})")
    return data
