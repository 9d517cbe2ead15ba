"""What a spectrum measures. Mixing is linear in absorbance, and not in transmittance."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np

from .._base.errors import InputError
from .._data.dataset import Dataset
from .options import Options

_QUANTITIES = {
    "% transmittance": r"%\s*t(rans\w*)?\b|\bt(rans\w*)?\W*%",
    "transmittance": r"\btransmi(tt|ss)",
    "absorbance": r"\babs(orbance)?\b",
}
_AXIS_UNITS = {
    "cm⁻¹": r"cm.?.?[1¹]|1/cm|wavenumber",
    "nm": r"\bnm\b|nanomet",
    "µm": r"[µμu]m\b|micro[mn]",
}
_NANOMETRES = {"nm": 1.0, "µm": 1e3}
# No transmittance as a fraction comes near this.
_PER_CENT = 5.0
TRANSMITTANCES = ("transmittance", "% transmittance")
CONVERTED = "absorbance (converted)"
_CONVERT = "pass absorbance=True (--absorbance)"


def quantity_in(text: str) -> str:
    return _first_found(_QUANTITIES, text)


def _first_found(patterns: dict[str, str], text: str) -> str:
    return next((name for name, pattern in patterns.items() if re.search(pattern, text, re.I)), "")


def settled(data: Dataset, options: Options) -> Dataset:
    """As absorbance if that was asked for. Transmittance that stays gets a note."""
    if options.absorbance:
        return as_absorbance(data)
    if data.quantity in TRANSMITTANCES:
        return data.noting(f"These are transmittances, which do not mix linearly: {_CONVERT}.")
    return data


def as_absorbance(data: Dataset) -> Dataset:
    """Data that do not say what they are, are taken for transmittance."""
    if data.quantity.startswith("absorbance"):
        return data
    is_per_cent = "%" in data.quantity or np.nanmax(data.values) > _PER_CENT
    values = np.log10((100 if is_per_cent else 1) / np.where(data.values > 0, data.values, np.nan))
    data = data.changed(values=values, quantity=CONVERTED)
    scale = "in per cent" if is_per_cent else "as a fraction"
    return data.noting(f"Converted transmittance, taken {scale}, to absorbance.")


def in_common_units(parts: list[Dataset], origins: list[str], options: Options) -> list[Dataset]:
    if options.absorbance:
        parts = list(map(as_absorbance, parts))
    elif mix := _mix([part.quantity for part in parts], origins):
        raise InputError(f"{mix}, and they cannot be analysed together: {_CONVERT}")
    units = [_first_found(_AXIS_UNITS, part.grid.labels[0]) for part in parts]
    if mix := _mix(units, origins):
        if any("raman" in part.grid.labels[0].casefold() for part in parts):
            raise InputError(f"the axis of {mix}: convert them all to Raman shift first")
        if not options.interpolate:
            raise InputError(
                f"the axis of {mix}: to convert them, pass interpolate=True (--interpolate)"
            )
        target = next(filter(None, units))
        parts = [
            _on_unit(part, unit or target, target) for part, unit in zip(parts, units, strict=True)
        ]
    return parts


def _mix(units: list[str], origins: list[str]) -> str:
    examples = {
        unit: origin for unit, origin in zip(units[::-1], origins[::-1], strict=True) if unit
    }
    return (
        " and ".join(f"{origin} is in {unit}" for unit, origin in examples.items())
        if len(examples) > 1
        else ""
    )


def _on_unit(data: Dataset, unit: str, target: str) -> Dataset:
    if unit == target:
        return data
    nanometres = 1e7 / data.axis if unit == "cm⁻¹" else _NANOMETRES[unit] * data.axis
    axis = 1e7 / nanometres if target == "cm⁻¹" else nanometres / _NANOMETRES[target]
    return data.changed(grid=replace(data.grid, axes=(axis,), labels=(target,)))
