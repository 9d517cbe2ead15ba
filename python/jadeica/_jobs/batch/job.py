"""One data set of a batch: recognise it as finished, or analyse it and write its results."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import os
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import joblib

from ..._analysis.analyze import analyze
from ..._base.errors import InputError, NumericalError
from ..._io.read import companions, input_files, read
from ..._io.results_folder import (
    Fate,
    OccupiedError,
    Summary,
    is_intact,
    read_summary,
    retire_results,
    write_results,
)
from ..._prepare.prepare import prepare
from ..._present.outputs import analysis_files, summary_of

if TYPE_CHECKING:
    from ..._model.model import Model


class Outcome(NamedTuple):
    """One row of summary.csv, and the model if the batch had no folder to write it to."""

    input: str
    n_components: int | None
    status: str
    """The order's status, "given", or "error"."""
    converged: bool | None
    flags: str
    """Components that are not "ok", wild cells, and data that were left out."""
    error: str
    seconds: float
    folder: str
    model: Model | None = None
    notes: str = ""
    """All that the reader and the analysis noted."""
    left_out: str = ""
    """Those of the flags that tell of data that were left out."""


class Job(NamedTuple):
    label: str
    folder: str
    source: Any
    """An absolute path, or the data."""
    identity: str
    """What makes it the same input in a later batch: its path, its name, or else its content."""

    @property
    def other_folder(self) -> str:
        """Where its results go if another input's hold its own name."""
        return f"{self.folder}-{hashlib.sha256(os.fsencode(self.identity)).hexdigest()[:8]}"

    def files(self) -> list[Path]:
        return input_files([self.source])[0] if isinstance(self.source, Path) else []

    def owns(self, summary: Summary) -> bool:
        """Whether these are results of this input, however old."""
        if "identity" in summary:
            return bool(summary["identity"] == self.identity)
        # They were written by analyze, or by version 0.1.0.
        files = [Path(name).resolve() for name in summary.get("inputs", ())]
        if not files:
            return not isinstance(self.source, Path) and "fingerprint" in summary
        return all(Path(self.identity) in (file, file.parent) for file in files)


@dataclass(frozen=True, kw_only=True)
class Plan:
    """What is the same for every data set."""

    output: Path | None
    read_options: dict[str, Any]
    prepare_options: dict[str, Any]
    analyze_options: dict[str, Any]
    figures: str | None
    report: bool
    signature: str
    """Changes with anything above that can change a result, and with the version."""
    threads: int
    parent: int
    """The process that started the batch."""

    def run(self, job: Job) -> Outcome:
        if os.getppid() == self.parent:
            _end_with(self.parent)
        start = time.perf_counter()
        try:
            outcome = self._analysed(job)
        except OccupiedError as error:
            outcome = _failure(job, str(error))
        except (InputError, NumericalError, OSError) as error:
            outcome = self.failed(job, str(error))
        except Exception as error:
            outcome = self.failed(job, f"{type(error).__name__}: {error}")
        return outcome._replace(seconds=round(time.perf_counter() - start, 4))

    def failed(self, job: Job, error: str) -> Outcome:
        """The input's earlier results must not pass for current ones.

        They are removed if the input has changed, and only marked if the settings are to blame.
        """

        def fate(earlier: Summary) -> Fate:
            if not job.owns(earlier):
                return "keep"
            try:
                unchanged = earlier.get("content") == _content_digest(job)
            except (InputError, OSError):
                unchanged = False
            return "remove" if "content" in earlier and not unchanged else "mark"

        if self.output is not None:
            for name in (job.folder, job.other_folder):
                # A folder that cannot be written to must not stop the other data sets.
                with contextlib.suppress(OSError, OccupiedError):
                    retire_results(self.output / name, error, fate)
        return _failure(job, error)

    def _analysed(self, job: Job) -> Outcome:
        files = job.files()
        if self.output is not None:
            content = _content_digest(job)
            fingerprint = f"{content}-{self.signature}"
            folder, earlier = _folder_for(job, self.output, content)
            if earlier.get("fingerprint") == fingerprint and is_intact(folder, earlier):
                return _success(job, earlier, folder.name)
        data = read(job.source, threads=self.threads, **self.read_options) if files else job.source
        if self.prepare_options:
            data = prepare(data, threads=self.threads, **self.prepare_options)
        analysis = analyze(data, threads=self.threads, **self.analyze_options)
        summary = summary_of(analysis, files)
        if self.output is None:
            return _success(job, summary, "")._replace(model=analysis.model)
        contents = analysis_files(analysis, summary, self.figures, self.report)
        summary |= {"identity": job.identity, "content": content, "fingerprint": fingerprint}
        # Another batch may have taken the folder meanwhile.
        write_results(folder, contents, summary, files, lambda now: now == earlier or job.owns(now))
        return _success(job, summary, folder.name)


def _content_digest(job: Job) -> str:
    """Copying a file changes its date, and editing one may not."""
    if not isinstance(job.source, Path):
        return str(joblib.hash(job.source))
    digest = hashlib.sha256()
    for file in job.files():
        for part in companions(file):
            with part.open("rb") as content:
                digest.update(os.fsencode(part.name))
                digest.update(hashlib.file_digest(content, "sha256").digest())
    return digest.hexdigest()


def _folder_for(job: Job, output: Path, content: str) -> tuple[Path, Summary]:
    """The job's folder, and the summary that is in it."""
    earlier = read_summary(output / job.folder)
    # Equal content is the same file, moved or copied.
    if earlier and not job.owns(earlier) and earlier.get("content") != content:
        return output / job.other_folder, read_summary(output / job.other_folder)
    return output / job.folder, earlier


def _success(job: Job, summary: Summary, folder: str) -> Outcome:
    flags = [f"IC{n} {label}" for n, label in enumerate(summary["labels"], 1) if label != "ok"]
    if summary["wild_cells"]:
        flags.append(f"wild cells: {len(summary['wild_cells'])}")
    return Outcome(
        input=job.label,
        n_components=summary["n_components"],
        status=summary["status"],
        converged=summary["converged"],
        flags="; ".join([*flags, *summary["left_out"]]),
        error="",
        seconds=0.0,
        folder=folder,
        notes=" ".join(summary["notes"]),
        left_out=" ".join(summary["left_out"]),
    )


def _failure(job: Job, error: str) -> Outcome:
    return Outcome(job.label, None, "error", None, "", error, 0.0, "")


@functools.cache
def _end_with(parent: int) -> None:
    """Workers outlive a parent that is killed outright, and would write beside its rerun."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.05)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
