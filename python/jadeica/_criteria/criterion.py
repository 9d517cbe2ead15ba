"""What all criteria have in common."""

from __future__ import annotations

from .._base.result import Result, record
from .._base.words import counted


@record
class Criterion(Result):
    """A criterion's automatic reading: `n_components` is None where it gives none."""

    n_components: int | None
    reading: str

    def summary(self) -> str:
        answer = "no reading" if self.n_components is None else counted(self.n_components)
        return f"{type(self).__name__}: {answer}. {self.reading}"
