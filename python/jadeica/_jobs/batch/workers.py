"""Spreads jobs over threads, processes or a Dask cluster, and survives the death of a worker."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import joblib

from ..._base.errors import InputError, import_extra
from .job import Job, Outcome, Plan

# Starting processes takes as long as this many small data sets do.
_WORTH_A_PROCESS = 30


def outcomes(
    plan: Plan, jobs: Iterator[Job], count: int | None, scheduler: Any
) -> Iterator[Outcome]:
    """The outcome of each job, in order. `plan.threads` is the budget for all workers together."""
    options: dict[str, Any]
    with ExitStack() as stack:
        if scheduler is not None:
            client = import_extra("distributed", "dask").Client
            if not isinstance(scheduler, client):
                try:
                    scheduler = stack.enter_context(client(scheduler))
                except (TypeError, ValueError) as error:
                    raise InputError(
                        f"scheduler must be a Client or an address such as tcp://host:8786, "
                        f"not {scheduler!r}"
                    ) from error
            stack.enter_context(scheduler.as_current())
            stack.enter_context(joblib.parallel_config("dask"))
        if "dask" in type(joblib.parallel.get_active_backend()[0]).__name__.lower():
            # A cluster has a slot per core already.
            plan, options = replace(plan, threads=1), {"n_jobs": -1}
        else:
            workers = min(plan.threads, count or plan.threads)
            plan, options = replace(plan, threads=plan.threads // workers), {"n_jobs": workers}
            # matplotlib holds the interpreter's lock, so figures need processes.
            few = count is not None and count < _WORTH_A_PROCESS * workers
            options["prefer"] = (
                "threads" if few and not (plan.figures or plan.report) else "processes"
            )
        yield from _surviving(plan, jobs, options)


def _surviving(plan: Plan, jobs: Iterator[Job], options: dict[str, Any]) -> Iterator[Outcome]:
    sent: deque[Job] = deque()
    faults: list[BaseException] = []

    def tasks() -> Iterator[Any]:
        try:
            for job in jobs:
                sent.append(job)
                yield joblib.delayed(plan.run)(job)
        except Exception as error:
            faults.append(error)

    while True:
        try:
            for outcome in joblib.Parallel(return_as="generator", max_nbytes=None, **options)(
                tasks()
            ):
                sent.popleft()
                yield outcome
            break
        except Exception:
            # Plan.run catches everything, so a worker died. Alone, the job to blame shows itself.
            if not sent:
                raise
        while sent:
            yield _alone(plan, sent.popleft(), options)
    # The caller's own iterator failed.
    for fault in faults:
        raise fault


def _alone(plan: Plan, job: Job, options: dict[str, Any]) -> Outcome:
    try:
        outcome: Outcome = joblib.Parallel(**options)([joblib.delayed(plan.run)(job)])[0]
    except Exception as error:
        return plan.failed(job, f"its worker died, perhaps out of memory ({type(error).__name__})")
    return outcome
