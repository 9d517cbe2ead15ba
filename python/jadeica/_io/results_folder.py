"""A folder of results: which files in it are ours, and how they are replaced as one set.

summary.json lists a run's files with their checksums. It is removed first and written last, so it
never describes a mix of two runs. In between, a journal says which files are ours.
"""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Literal

from .._base.errors import InputError
from .._base.words import listed
from .writing import remove_partials, staged, write_atomically

SUMMARY = "summary.json"
_JOURNAL, _LOCK = ".jadeica-journal", ".jadeica-lock"
_PATIENCE_SECONDS = 600
# Some file systems keep times to two seconds.
_CLOCK_SLACK_SECONDS = 2
Summary = dict[str, Any]
Checksums = dict[str, list[str]]
"""Per file, each content that we may have left in it."""
Fate = Literal["keep", "mark", "remove"]


class OccupiedError(InputError):
    """A file that is not ours to replace is in the way."""


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Makes the folder, and waits until no other run writes to it."""
    import filelock

    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = filelock.FileLock(folder / _LOCK).acquire(_PATIENCE_SECONDS)
    except filelock.Timeout as error:
        raise OccupiedError(
            f"another run keeps {folder} locked: end it, or choose another folder"
        ) from error
    with lock:
        try:
            yield
        finally:
            # Safe while it is held: filelock starts again if it gets a file that has been deleted.
            with contextlib.suppress(OSError):
                (folder / _LOCK).unlink()


def read_summary(folder: Path) -> Summary:
    """The summary of our results in a folder, or nothing if there are none."""
    summary = _read_json(folder / SUMMARY)
    versions, files = summary.get("versions"), summary.get("files")
    ours = isinstance(versions, dict) and "jadeica" in versions and isinstance(files, list)
    return summary if ours else {}


def is_intact(folder: Path, summary: Summary) -> bool:
    """Whether every file that the summary lists is there, as it was written."""
    return all(_holds(folder / name, sums) for name, sums in _checksums(folder, summary).items())


def write_results(
    folder: Path,
    files: Mapping[str, bytes],
    summary: Summary,
    inputs: Iterable[Path],
    may_replace: Callable[[Summary], bool] = lambda earlier: True,
) -> Summary:
    """Replaces the folder's results. Returns the summary as it was written.

    Args:
        summary: must have `versions`. The files' names and checksums are added.
        inputs: files that must not be touched, even if an earlier run wrote them.
        may_replace: asked about the summary of an earlier run.

    Raises:
        OccupiedError: before anything is changed.
    """
    checksums = {name: hashlib.sha256(files[name]).hexdigest() for name in sorted(files)}
    summary = summary | {"files": sorted(files), "sha256": checksums}
    contents = {**files, SUMMARY: _json_bytes(summary)}
    with locked(folder):
        earlier = read_summary(folder)
        if earlier and not may_replace(earlier):
            raise OccupiedError(
                f"{folder} holds other results, which this would replace: choose another folder"
            )
        ours = _our_files(folder, earlier)
        # What an earlier run wrote, and this one does not, would pass for a current result.
        touched = sorted({*ours, *files})
        refuse_overwriting([folder / name for name in (*touched, SUMMARY)], inputs)
        _refuse_others_files(folder, touched if earlier else [*touched, SUMMARY], ours)
        remove_partials(folder)
        with staged(folder / name for name in contents) as partials:
            for partial, content in zip(partials, contents.values(), strict=True):
                partial.write_bytes(content)
            _withdraw(folder, ours, checksums)
        (folder / _JOURNAL).unlink()
    return summary


def retire_results(folder: Path, reason: str, fate: Callable[[Summary], Fate]) -> None:
    """Takes away, or marks, results that no longer hold. Files that are not ours stay."""
    if not read_summary(folder):
        return
    with locked(folder):
        earlier = read_summary(folder)
        decided = fate(earlier) if earlier else "keep"
        if decided == "mark":
            marked = earlier | {"status": "outdated", "error": reason, "fingerprint": None}
            marked["sha256"] = {name: sums[0] for name, sums in _checksums(folder, earlier).items()}
            write_atomically(folder / SUMMARY, _json_bytes(marked))
        elif decided == "remove":
            ours = _our_files(folder, earlier)
            _withdraw(folder, {n: sums for n, sums in ours.items() if _holds(folder / n, sums)}, {})
            (folder / _JOURNAL).unlink()


def refuse_overwriting(targets: Iterable[Path], inputs: Iterable[Path]) -> None:
    existing = {_identity(target): target for target in targets if target.exists()}
    for source in inputs if existing else ():
        if source.exists() and (target := existing.get(_identity(source))):
            raise OccupiedError(
                f"{target} is an input and would be overwritten: choose another folder"
            )


def _withdraw(folder: Path, ours: Checksums, coming: Mapping[str, str]) -> None:
    """Removes the summary, and those of our files that no `coming` one will replace."""
    journal = ours | {name: [*ours.get(name, []), checksum] for name, checksum in coming.items()}
    write_atomically(folder / _JOURNAL, json.dumps(journal).encode())
    for name in (SUMMARY, *sorted(ours.keys() - coming.keys())):
        (folder / name).unlink(missing_ok=True)


def _our_files(folder: Path, summary: Summary) -> Checksums:
    listing = _checksums(folder, summary) if summary else _read_json(folder / _JOURNAL)
    return {name: sums for name, sums in listing.items() if name == Path(name).name != SUMMARY}


def _checksums(folder: Path, summary: Summary) -> Checksums:
    if "sha256" in summary:
        return {name: [checksum] for name, checksum in summary["sha256"].items()}
    # Version 0.1.0 listed only the names. It wrote the summary last, so a later file was edited.
    latest = (folder / SUMMARY).stat().st_mtime + _CLOCK_SLACK_SECONDS
    present = (folder / str(name) for name in summary["files"] if (folder / str(name)).is_file())
    return {
        path.name: [_checksum(path) if path.stat().st_mtime <= latest else ""]
        for path in present
        if path.parent == folder
    }


def _refuse_others_files(folder: Path, names: list[str], ours: Checksums) -> None:
    present = (name for name in names if os.path.lexists(folder / name))
    others = [name for name in present if not _holds(folder / name, ours.get(name, []))]
    if others:
        changed = all(name in ours for name in others)
        reason = "changed since jadeica wrote it" if changed else "not written by jadeica"
        raise OccupiedError(
            f"{listed(folder / name for name in others)} would be lost ({reason}): "
            "move or delete it, or choose another folder. Nothing was changed"
        )


def _holds(path: Path, checksums: list[str]) -> bool:
    return bool(checksums) and path.is_file() and _checksum(path) in checksums


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _json_bytes(summary: Summary) -> bytes:
    return json.dumps(summary, indent=1).encode() + b"\n"


def _read_json(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return content if isinstance(content, dict) else {}


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
