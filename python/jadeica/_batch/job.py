"""One data set of a batch: recognise it as finished, or analyse it and write its results."""

from __future__ import annotations

import functools
import hashlib
import os
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from .._analysis import analyze
from .._errors import InputError
from .._io import input_files, read
from .._outputs import read_summary, summary_of, write_analysis
from .._prepare import prepare

if TYPE_CHECKING:
    from .._model import Model

# These formats keep their values in other files of the same name.
_WITH_COMPANIONS = (".hdr", ".img", ".set", ".vhdr")


class Outcome(NamedTuple):
    """One row of summary.csv, and the model if the batch had no folder to write it to."""

    input: str
    n_components: int | None
    status: str
    """The order's status, "given", or "error"."""
    converged: bool | None
    flags: str
    """Components that are not "ok", and wild cells."""
    error: str
    seconds: float
    folder: str
    model: Model | None = None


class Job(NamedTuple):
    label: str
    folder: str
    source: Any
    """An absolute path, or the data."""

    def failed(self, error: str, seconds: float = 0.0) -> Outcome:
        return Outcome(self.label, None, "error", None, "", error, seconds, "")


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
            summary, model = self._results(job)
        except Exception as error:
            known = isinstance(error, InputError | OSError)
            message = str(error) if known else f"{type(error).__name__}: {error}"
            return job.failed(message, round(time.perf_counter() - start, 4))
        flags = [f"IC{n} {label}" for n, label in enumerate(summary["labels"], 1) if label != "ok"]
        flags += [f"wild cells: {len(summary['wild_cells'])}"] * bool(summary["wild_cells"])
        return Outcome(
            job.label,
            summary["n_components"],
            summary["status"],
            summary["converged"],
            "; ".join(flags),
            "",
            round(time.perf_counter() - start, 4),
            job.folder if self.output else "",
            model,
        )

    def _results(self, job: Job) -> tuple[dict[str, Any], Model | None]:
        files = input_files([job.source])[0] if isinstance(job.source, Path) else []
        if self.output is not None:
            folder, fingerprint = self.output / job.folder, self._fingerprint(job, files)
            if summary := read_summary(folder):
                complete = all((folder / name).is_file() for name in summary.get("files", ()))
                if complete and summary.get("fingerprint") == fingerprint:
                    return summary, None
        data = read(job.source, threads=self.threads, **self.read_options) if files else job.source
        if self.prepare_options:
            data = prepare(data, threads=self.threads, **self.prepare_options)
        analysis = analyze(data, threads=self.threads, **self.analyze_options)
        if self.output is None:
            return summary_of(analysis, files), analysis.model
        return write_analysis(analysis, folder, self.figures, self.report, files, fingerprint), None

    def _fingerprint(self, job: Job, files: list[Path]) -> str:
        """Of the content, since copying a file changes its date and editing one may not."""
        digest = hashlib.sha256(self.signature.encode())
        if not files:
            import joblib

            digest.update(joblib.hash(job.source).encode())
        for file in files:
            parts = [file]
            if file.suffix.lower() in _WITH_COMPANIONS:
                parts = sorted(p for p in file.parent.iterdir() if file.stem in (p.stem, p.name))
            for part in filter(Path.is_file, parts):
                with part.open("rb") as content:
                    digest.update(os.fsencode(part.name))
                    digest.update(hashlib.file_digest(content, "sha256").digest())
        return digest.hexdigest()


@functools.cache
def _end_with(parent: int) -> None:
    """Workers outlive a parent that is killed outright, and would write beside its rerun."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.05)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
