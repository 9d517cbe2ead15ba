"""Many data sets in one call."""

from __future__ import annotations

import csv
import inspect
import itertools
import os
import pickle
import secrets
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import joblib

from .. import _core
from .._analysis import analyze
from .._arguments import Progress, no_progress, one_of, thread_count, whole_number
from .._errors import InputError
from .._io import read
from .._io.writing import as_text, refuse_overwriting, remove_partials, staged
from .._names import FIGURE_FORMATS
from .._prepare import prepare
from .inputs import jobs_of
from .job import Job, Outcome, Plan
from .workers import outcomes

__all__ = ["Outcome", "batch"]
_COLUMNS = Outcome._fields[:-1]


def batch(
    inputs: str | os.PathLike[str] | Iterable[Any] | Mapping[str, Any],
    output: str | os.PathLike[str] | None = None,
    *,
    figures: str | bool | None = None,
    report: bool = False,
    read_options: Mapping[str, Any] | None = None,
    prepare_options: Mapping[str, Any] | None = None,
    shard: tuple[int, int] | None = None,
    scheduler: Any = None,
    threads: int | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> list[Outcome]:
    """Runs `analyze` on every data set. One that fails gets an `error`, and the others go on.

    Args:
        inputs: arrays or paths, a mapping from names to those, a folder of data sets, or a file
            that lists paths. A generator is consumed as the work proceeds.
        output: gets a folder per data set, and summary.csv. A rerun skips the sets whose input
            and settings are unchanged. Without it, each outcome holds its model.
        figures, report: as in `Analysis.write`.
        read_options, prepare_options: arguments of `read` and `prepare`.
        shard: (i, n) takes every n-th data set, starting with number i from 0.
        scheduler: the address of a Dask scheduler, or a client. Its workers must see the files.
        threads: the cores to use in all.
        options: arguments of `analyze`.
    """
    folder = None if output is None else Path(output).absolute()
    formats = (
        one_of("figures", "png" if figures is True else figures, FIGURE_FORMATS)
        if figures
        else None
    )
    settings = [dict(read_options or {}), dict(prepare_options or {}), options]
    steps: list[Callable[..., Any]] = [read, prepare, analyze]
    for function, arguments in zip(steps, settings, strict=True):
        try:
            inspect.signature(function).bind(None, **arguments)
        except TypeError as error:
            raise InputError(f"options for {function.__name__}: {error}") from error
    plan = Plan(
        output=folder,
        read_options=settings[0],
        prepare_options=settings[1],
        analyze_options=options,
        figures=formats,
        report=report,
        signature=_signature([settings, formats, report, _core.VERSION]),
        threads=thread_count(threads),
        parent=os.getpid(),
    )
    jobs, count = jobs_of(inputs, folder)
    name = "summary.csv"
    if shard is not None:
        shards = whole_number("the number of shards", shard[1])
        index = whole_number("the shard", shard[0], 0, shards - 1)
        jobs, name = itertools.islice(jobs, index, None, shards), f"summary-{index}-of-{shards}.csv"
        count = count and len(range(index, count, shards))
    if folder is not None:
        folder.mkdir(parents=True, exist_ok=True)
        remove_partials(folder, name)
        jobs = (_not_the_summary(job, folder / name) for job in jobs)

    results: list[Outcome] = []
    for outcome in outcomes(plan, jobs, count, scheduler):
        results.append(outcome)
        (progress or no_progress)("Data sets", len(results), count or 0)
    if folder is not None:
        with (
            staged([folder / name]) as (partial,),
            partial.open("w", encoding="utf-8", newline="") as file,
        ):
            rows = ([as_text("" if cell is None else cell) for cell in row[:-1]] for row in results)
            csv.writer(file, lineterminator="\n").writerows(itertools.chain([_COLUMNS], rows))
    return results


def _signature(settings: object) -> str:
    try:
        return str(joblib.hash(settings))
    except (pickle.PicklingError, AttributeError):
        # Whether a local function has changed cannot be known, so nothing counts as finished.
        return secrets.token_hex()


def _not_the_summary(job: Job, summary: Path) -> Job:
    if isinstance(job.source, Path):
        refuse_overwriting([summary], [job.source])
    return job
