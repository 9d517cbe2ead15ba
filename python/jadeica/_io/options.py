"""The reading options, and the limit that all readers share."""

from __future__ import annotations

from dataclasses import dataclass, replace

from .._base.arguments import one_of
from .._base.choices import ORIENTATIONS, SIDES
from .._base.errors import InputError

_SEPARATORS = [chr(code) for code in range(128) if chr(code) not in '\r\n"']
MOST_POINTS = 50_000_000
"""In one file of a compressed instrument format, where a few bytes can claim any number."""


@dataclass(frozen=True)
class Options:
    orientation: str | None
    header: bool | None
    separator: str | None
    decimal: str | None
    encoding: str
    variable: str | None
    threads: int | None
    format: str | None = None
    emission: str | None = None
    interpolate: bool = False
    absorbance: bool = False
    one_of_many: bool = False
    """The file is one of several, so a table with two axes is probably one EEM."""

    def __post_init__(self) -> None:
        if self.orientation is not None:
            vars(self)["orientation"] = one_of("orientation", self.orientation, ORIENTATIONS)
        if self.emission is not None:
            vars(self)["emission"] = one_of("emission", self.emission, SIDES)
        if self.decimal is not None:
            one_of("decimal", self.decimal, (".", ","))
        if self.separator is not None and self.separator not in _SEPARATORS:
            raise InputError(
                "separator must be one plain character, other than a quote or a line end, "
                f"not {self.separator!r}"
            )
        try:
            b" ".decode(self.encoding, "ignore")
        except (LookupError, TypeError, ValueError) as error:
            raise InputError(f"unknown encoding {self.encoding!r}: try utf-8 or cp1252") from error
        if not isinstance(self.variable, str | None):
            raise InputError(f"variable must be a name, not {self.variable!r}")

    def for_one_of_many(self) -> Options:
        return replace(self, one_of_many=True)


def option(name: str, value: str) -> str:
    """An option as both Python and the command line spell it."""
    return f'{name}="{value}" (--{name} {value})'
