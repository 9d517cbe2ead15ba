"""The `jadeica` command. Each command loads what it needs, so that --help answers at once."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

import jadeica

from .._base.choices import FIGURE_FORMATS
from .console import Commands, progress_bar, say
from .options import ANALYZE, PATH, PREPARE, READ, choice, output, threads

_FIGURES = choice((*FIGURE_FORMATS, "none"))
_SETS_SHOWN = 10
# 1 and 2 are taken by errors.
_FLAGGED = 3


@click.group(
    cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(package_name="jadeica")
def main() -> None:
    """How many sources are in these mixtures, what are they, and which can be trusted?"""


@READ
@PREPARE
@ANALYZE
@main.command()
@click.argument("inputs", nargs=-1, required=True, type=PATH)
@output
@click.option("--figures", type=_FIGURES, default="png", show_default=True)
@click.option("--report/--no-report", default=True, help="Write report.html.  [default: report]")
@threads
def analyze(
    inputs: tuple[Path, ...],
    output: Path,
    figures: str,
    report: bool,
    threads: int | None,
    **values: Any,
) -> None:
    """Find the sources in one data set.

    INPUTS is a file, or a folder or several files with one spectrum or EEM each.
    """
    with progress_bar() as progress:
        data, files = _read(inputs, output, threads, values)
        if steps := _with_files_read(PREPARE.given(values), values):
            data = jadeica.prepare(data, threads=threads, **steps)
        options = _with_files_read(ANALYZE.given(values), values)
        analysis = jadeica.analyze(data, threads=threads, progress=progress, **options)
        progress("Writing", 2, 3)
        files += [*(values["references"] or ()), *(values["known"] or ())]
        files += filter(None, [values["true_mixing"], values["blank"]])
        analysis.write(output, figures=_format(figures), report=report, inputs=files)
    say(analysis)
    say(f"Results: {output / 'report.html' if report else output}")


@main.command()
@click.option("-o", "--output", type=PATH, default="jadeica-demo", show_default=True, metavar="DIR")
@click.pass_context
def demo(context: click.Context, output: Path) -> None:
    """Simulate 100 mixtures of five spectra, and analyze them."""
    from .demo import simulated_file

    with simulated_file(output) as path:
        say("Simulated 100 mixtures of five infrared spectra.")
        say(f"$ jadeica analyze {path} -o {output} --nonnegative")
        context.invoke(analyze, inputs=(path,), output=output, nonnegative=True)


@READ
@main.command()
@click.argument("model", type=PATH)
@click.argument("inputs", nargs=-1, required=True, type=PATH)
@output
@click.option("--confidence", default=0.99, show_default=True, help="Of the control limits.")
@click.option("--references", type=PATH, multiple=True, help="Seek contaminants among these.")
@click.option("--fail-if-flagged", is_flag=True, help="Exit with 3 if a sample is flagged.")
@click.option("--report/--no-report", default=True, help="Write report.html.  [default: report]")
@threads
def apply(
    model: Path,
    inputs: tuple[Path, ...],
    output: Path,
    confidence: float,
    references: tuple[Path, ...],
    fail_if_flagged: bool,
    report: bool,
    threads: int | None,
    **values: Any,
) -> None:
    """Project new samples on a saved model, check them, and predict concentrations.

    MODEL is a model file, or the folder that holds it. Its preprocessing is replayed, and samples
    outside its control limits are flagged.
    """
    from .._base.words import listed
    from .._io.units import CONVERTED
    from .._present.application import Request, write_application
    from .._present.outputs import MODEL

    model = model / MODEL if model.is_dir() else model
    stored = jadeica.load(model)
    if fail_if_flagged and getattr(stored, "kind", "") != "spectra":
        raise jadeica.InputError(
            f"{model} has no control limits: use a model of spectra from analyze"
        )
    if stored.quantity == CONVERTED:
        values["absorbance"] = True
    data, files = _read(inputs, output, threads, values)
    library = (
        _with_files_read({"references": references}, values)["references"] if references else None
    )
    request = Request(confidence, library, report, threads)
    summary, projection = write_application(
        stored, data, output, [model, *files, *references], request
    )
    for note in summary["notes"]:
        say(f"Note: {note}")
    if summary.get("unexplained"):
        say(f"Not explained by the model: {listed(summary['unexplained'], 20)}.")
    if projection:
        say(projection)
    say(f"Results: {listed(output / name for name in summary['files'])}")
    if fail_if_flagged and summary["flagged"]:
        raise SystemExit(_FLAGGED)


@READ
@PREPARE
@ANALYZE
@main.command()
@click.argument("inputs", nargs=-1, type=PATH)
@output
@click.option("--list", "listing", type=PATH, help="A file with the path of one data set per line.")
@click.option("--each-folder", is_flag=True, help="Take each folder given as one data set.")
@click.option("--figures", type=_FIGURES, default="none", show_default=True)
@click.option("--report", is_flag=True, help="Write report.html for each data set.")
@click.option("--shard", metavar="I/N", help="Take every N-th data set, starting with I (from 0).")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@threads
def batch(
    inputs: tuple[Path, ...],
    output: Path,
    listing: Path | None,
    each_folder: bool,
    figures: str,
    shard: str | None,
    **values: Any,
) -> None:
    """Analyze many data sets, resuming where an earlier run stopped.

    Each file is a data set. A folder gives its files and subfolders. The exit code is 1 if any
    data set failed.
    """
    from .._base.words import listed
    from .._jobs.batch.inputs import data_sets_in, passed_over, paths_listed_in

    paths = [
        found
        for path in inputs
        for found in ([path] if each_folder else data_sets_in(path, output))
    ]
    paths += paths_listed_in(listing) if listing else []
    for folder in () if each_folder else filter(Path.is_dir, inputs):
        if others := passed_over(folder):
            say(f"Note: {folder}: Passed over {listed(file.name for file in others)}.")
    if not paths:
        raise click.UsageError("give at least one input, or --list")
    index, slash, count = (shard or "").partition("/")
    if shard is not None and not (slash and index.isdecimal() and count.isdecimal()):
        raise click.BadParameter("write it as in 3/10", param_hint="--shard")
    with progress_bar() as progress:
        outcomes = jadeica.batch(
            paths,
            output,
            figures=_format(figures),
            read_options=READ.given(values),
            prepare_options=_with_files_read(PREPARE.given(values), values),
            shard=(int(index), int(count)) if shard else None,
            progress=progress,
            **{name: values[name] for name in ("report", "scheduler", "threads")},
            **_with_files_read(ANALYZE.given(values), values),
        )
    cut = [outcome for outcome in outcomes if outcome.left_out]
    for outcome in cut[:_SETS_SHOWN]:
        say(f"Note: {outcome.input}: {outcome.left_out}")
    if len(cut) > _SETS_SHOWN:
        say(
            f"Note: data were left out of {len(cut) - _SETS_SHOWN} more data sets: see the summary."
        )
    failed = [outcome for outcome in outcomes if outcome.error]
    for outcome in failed[:_SETS_SHOWN]:
        reason = outcome.error.removeprefix(f"{Path(outcome.input).absolute()}: ")
        say(f"Failed: {outcome.input}: {reason}")
    say(f"{len(outcomes) - len(failed)} of {len(outcomes)} data sets done. Results: {output}")
    raise click.exceptions.Exit(1 if failed else 0)


def _read(
    inputs: tuple[Path, ...], output: Path, threads: int | None, values: dict[str, Any]
) -> tuple[jadeica.Dataset, list[Path]]:
    from .._io.read import input_files

    if output.resolve() in [path.resolve() for path in inputs]:
        raise jadeica.InputError(f"{output} is an input: write the results to another folder")
    data = jadeica.read(inputs, threads=threads, **READ.given(values))
    say(f"Read {data.summary()}.")
    if len(data) == 1:
        # No analysis will follow to show the notes, and they name the other ways to read it.
        say(" ".join(data.notes))
    files = input_files(list(inputs), values["format"])[0]
    return data, list(dict.fromkeys([*files, *filter(None, [values["samples"]])]))


def _with_files_read(options: dict[str, Any], values: dict[str, Any]) -> dict[str, Any]:
    from .._io.units import TRANSMITTANCES, as_absorbance

    for name, noun in (
        ("references", "references"),
        ("known", "known spectra"),
        ("blank", "blank"),
    ):
        if name in options:
            spectra = jadeica.read(options[name], interpolate=True)
            # A library is seldom from the same instrument, so it must say what it holds.
            is_alike = name != "references" or spectra.quantity in TRANSMITTANCES
            options[name] = as_absorbance(spectra) if values["absorbance"] and is_alike else spectra
            for note in options[name].omissions:
                say(f"Note: the {noun}: {note}")
    if "true_mixing" in options:
        options["true_mixing"] = jadeica.read(options["true_mixing"], orientation="rows")
    return options


def _format(figures: str) -> str | None:
    return None if figures == "none" else figures
