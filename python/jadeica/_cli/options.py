"""The options that several commands share. Their names are those of the Python arguments."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import click

from .._base.choices import BASELINES, KINDS, NORMS, ORIENTATIONS, SIDES

PATH = click.Path(path_type=Path, readable=False)
COUNT = click.IntRange(1)


def choice(values: tuple[str, ...]) -> click.Choice[str]:
    return click.Choice(values, case_sensitive=False)


class Registered(click.Choice[str]):
    """The names in a registry, which loads only if they are needed."""

    def __init__(self, names: Callable[[], Iterable[str]]) -> None:
        self._names, self.case_sensitive = names, False

    @cached_property
    def choices(self) -> Sequence[str]:  # type: ignore[override]
        return tuple(self._names())


def _number_or_word(text: str) -> int | str:
    return int(text) if text.lstrip("+-").isdecimal() else text


def _algorithms() -> Iterable[str]:
    from .._ica.algorithms import ALGORITHMS

    return ALGORITHMS


def _criteria() -> Iterable[str]:
    from .._analysis.criteria import CRITERIA

    return (*CRITERIA, "all")


class Group:
    """Options that go to one Python function."""

    def __init__(self, *options: click.Option) -> None:
        self.options = options

    def __call__(self, command: click.Command) -> click.Command:
        command.params.extend(self.options)
        return command

    def given(self, values: dict[str, Any]) -> dict[str, Any]:
        """The group's options that the user set."""
        found = {str(option.name): values[str(option.name)] for option in self.options}
        return {name: value for name, value in found.items() if value is not None and value != ()}


def _only_one(context: click.Context, option: click.Parameter, values: tuple[Any, ...]) -> Any:
    """click would keep the last, and drop the others without a word."""
    if len(set(values or ())) > 1:
        raise click.BadParameter(f"it takes one value, and {len(values)} were given")
    return values[0] if values else None


def option(names: str, text: str, **details: Any) -> click.Option:
    if details.get("is_flag") or "/" in names:
        details["default"] = None
    elif not details.get("multiple"):
        details |= {"multiple": True, "callback": _only_one}
    return click.Option(names.split(), help=text, **details)


READ = Group(
    option("--orientation", "Where a table holds each spectrum.", type=choice(ORIENTATIONS)),
    option("--header/--no-header", "Whether a table's first row holds headings."),
    option("--separator", "Between the cells of a text file.", metavar="CHAR"),
    option("--decimal", "The decimal mark.", type=choice((".", ","))),
    option("--encoding", "Of a text file.  [default: utf-8]"),
    option("--variable", "The array, sheet or OPUS block to read.", metavar="NAME"),
    option("--interpolate", "Put files with differing axes on one.", is_flag=True),
    option(
        "--axis-label labels",
        "What the axis measures. Twice for EEMs.",
        metavar="TEXT",
        multiple=True,
    ),
    option("--format", "Read the files as if they had this extension.", metavar="EXT"),
    option("--emission", "EEMs: where a table has its emission wavelengths.", type=choice(SIDES)),
    option("--absorbance", "Convert transmittance to absorbance.", is_flag=True),
    option("--samples", "A sample sheet: names, then groups or known values.", type=PATH),
    option("--exclude", "Leave this sample out. May be repeated.", metavar="NAME", multiple=True),
)
PREPARE = Group(
    option(
        "--range ranges",
        "Keep this part of the axis. May be repeated.",
        type=(float, float),
        multiple=True,
        metavar="LOW HIGH",
    ),
    option("--rayleigh", "EEMs: mask this far around Rayleigh scatter.", type=float, metavar="NM"),
    option("--raman", "EEMs: mask this far around water's Raman line.", type=float, metavar="NM"),
    option("--blank", "Subtract this spectrum, or the mean of these.", type=PATH),
    option("--baseline", "Subtract each spectrum's baseline.", type=choice(BASELINES)),
    option("--smooth", "The Savitzky-Golay window, an odd number.", type=int, metavar="POINTS"),
    option("--degree", "Its polynomial's degree.  [default: 2]", type=int, metavar="N"),
    option("--derivative", "The derivative to take with it.", type=int, metavar="N"),
    option("--msc", "Multiplicative scatter correction.", is_flag=True),
    option("--normalize", "Scale this to 1 in each spectrum.", type=choice(NORMS)),
    option("--snv", "Scale each spectrum by standard normal variate.", is_flag=True),
)
ANALYZE = Group(
    option(
        "-k --n-components",
        "The number of components, or 'reproducible'.  [default: the sources found]",
        type=_number_or_word,
        metavar="N",
    ),
    option("--max-components", "The highest order to try.", type=int, metavar="N"),
    option("--algorithm", "[default: jade]", type=Registered(_algorithms)),
    option("--kind", "A recording is channels x time.", type=choice(KINDS)),
    option("--highpass", "Recordings: learn above this.  [default: 1]", type=float, metavar="HZ"),
    option("--groups", "The metadata column that marks replicates.", metavar="COLUMN"),
    option("--nonnegative", "Refine to non-negative spectra and proportions.", is_flag=True),
    option(
        "--known", "Spectra that are among the sources. May be repeated.", type=PATH, multiple=True
    ),
    option("--closure", "Each sample's proportions sum to 1.", is_flag=True),
    option(
        "--criterion criteria",
        "Also run this criterion. May be repeated.",
        type=Registered(_criteria),
        multiple=True,
    ),
    option(
        "--y",
        "Calibrate on this column, or relate it if it holds classes. May be repeated.",
        metavar="COLUMN",
        multiple=True,
    ),
    option(
        "--references",
        "Match the sources with these spectra. May be repeated.",
        type=PATH,
        multiple=True,
    ),
    option("--true-mixing", "Known proportions, for the Amari index.", type=PATH),
    option("--color-by", "Colour the proportions by this column.", metavar="COLUMN"),
    option("--plot-against", "Draw the proportions against this column.", metavar="COLUMN"),
    option("--seed", "For the random splits.  [default: 0]", type=int),
)
output = click.option(
    "-o", "--output", type=PATH, required=True, metavar="DIR", help="The folder for the results."
)
threads = click.option(
    "--threads", type=COUNT, metavar="N", help="The cores to use.  [default: all]"
)
