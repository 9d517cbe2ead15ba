"""What the commands show: progress, text and errors."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import click

from .._base.errors import InputError, NumericalError

# Work that ends sooner than this shows no bar, and does not wait for tqdm to load.
_PATIENCE = 0.5


def say(text: object) -> None:
    """Prints text that may come from a file, without its control characters."""
    shown = "".join(
        letter if letter.isprintable() or letter == "\n" else " " for letter in str(text)
    )
    encoding = sys.stdout.encoding or "ascii"
    click.echo(shown.encode(encoding, "replace").decode(encoding))


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    """A `progress` callback. It draws on a terminal only."""
    start, bar, shown = time.monotonic(), None, ""

    def update(stage: str, done: int, total: int) -> None:
        nonlocal bar, shown
        if bar is None:
            if time.monotonic() - start < _PATIENCE:
                return
            from tqdm import tqdm

            bar = tqdm(total=total or None, initial=done, desc=stage, leave=False, disable=None)
        if stage != shown:
            bar.total, shown = total or None, stage
            bar.set_description_str(stage)
        bar.update(done - bar.n)

    try:
        yield update
    finally:
        if bar is not None:
            bar.close()


class Commands(click.Group):
    """Turns the errors that a user can mend into one line and exit code 1."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (InputError, NumericalError, MemoryError) as error:
            raise click.ClickException(str(error) or "out of memory: use fewer data") from error
        except OSError as error:
            where = f"{error.filename}: " if error.filename else ""
            remedy = "check the path, its permissions and the free space"
            raise click.ClickException(f"{where}{error.strerror or error}: {remedy}") from error
