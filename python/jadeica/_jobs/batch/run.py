"""Checks a batch's arguments, runs it, and writes its summary."""

from __future__ import annotations

import inspect
import itertools
import os
import pickle
import secrets
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import joblib

from ... import _core
from ..._analysis.analyze import analyze
from ..._base.arguments import Progress, as_list, as_path, as_progress, one_of, whole_number
from ..._base.choices import FIGURE_FORMATS
from ..._base.errors import InputError
from ..._base.threads import thread_count
from ..._io.read import read
from ..._model.file_format import FORMAT_VERSION
from ..._prepare.prepare import prepare
from .inputs import jobs_of
from .job import Outcome, Plan
from .summary import refuse_anothers_table, write_summary
from .workers import outcomes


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
        progress: called with "Data sets", the number done and the number expected, or 0.
        options: arguments of `analyze`.

    Returns:
        An `Outcome` per data set, in the order of `inputs`.
    """
    folder = None if output is None else as_path("output", output).absolute()
    progress = as_progress(progress)
    formats = (
        one_of("figures", "png" if figures is True else figures, FIGURE_FORMATS)
        if figures
        else None
    )
    if not all(isinstance(given, Mapping | None) for given in (read_options, prepare_options)):
        raise InputError("read_options and prepare_options must be dicts of arguments")
    settings = [dict(read_options or {}), dict(prepare_options or {}), options]
    steps: list[Callable[..., Any]] = [read, prepare, analyze]
    for function, arguments in zip(steps, settings, strict=True):
        try:
            inspect.signature(function).bind(None, **arguments)
        except TypeError as error:
            raise InputError(f"options for {function.__name__}: {error}") from error
    sheet = settings[0].get("samples")
    sheets = [] if sheet is None else [as_path("samples", sheet).read_bytes()]
    plan = Plan(
        output=folder,
        read_options=settings[0],
        prepare_options=settings[1],
        analyze_options=options,
        figures=formats,
        report=report,
        signature=_signature([settings, formats, report, _core.VERSION, FORMAT_VERSION, *sheets]),
        threads=thread_count(threads),
        parent=os.getpid(),
    )
    jobs, count = jobs_of(inputs, folder)
    name = "summary.csv"
    if shard is not None:
        if len(as_list("shard", shard)) != 2:
            raise InputError(f"shard must be a pair such as (3, 10), not {shard!r}")
        shards = whole_number("the number of shards", shard[1])
        index = whole_number("the shard", shard[0], 0, shards - 1)
        jobs, name = itertools.islice(jobs, index, None, shards), f"summary-{index}-of-{shards}.csv"
        count = count and len(range(index, count, shards))
    if folder is not None:
        refuse_anothers_table(folder / name)
        folder.mkdir(parents=True, exist_ok=True)

    results: list[Outcome] = []
    for outcome in outcomes(plan, jobs, count, scheduler):
        results.append(outcome)
        progress("Data sets", len(results), count or 0)
    if folder is not None:
        write_summary(folder / name, results)
    return results


def _signature(settings: object) -> str:
    try:
        return str(joblib.hash(settings))
    except (pickle.PicklingError, AttributeError):
        # Whether a local function has changed cannot be known, so nothing counts as finished.
        return secrets.token_hex()
