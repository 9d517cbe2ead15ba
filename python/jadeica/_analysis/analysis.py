"""What `analyze` returns."""

from __future__ import annotations

from collections.abc import Iterable
from os import PathLike
from typing import Any

from numpy.typing import NDArray

from .._base import hooks
from .._base.arguments import as_list, as_path
from .._base.arrays import Array, Columns, by_component
from .._base.result import Result, record
from .._base.words import counted
from .._criteria.criterion import Criterion
from .._data.dataset import Dataset
from .._model.control import Projection
from .._model.model import Model
from .._order.results import Order, SpectraOrder
from .._overlearning.results import Diagnosis
from .._resolve.references import Matches
from .associations import Associations
from .criteria import Reading


@record
class Analysis(Result):
    """Everything that `jadeica analyze` finds."""

    description: str
    order: Order | None
    """None if the number of components was given."""
    model: Model | None
    """None if no component was found."""
    diagnosis: Diagnosis | None
    alternatives: dict[int, Model]
    """If the number is ambiguous, the plain model of each other candidate."""
    pure: Model | None
    """The refined model, if none was asked for and the sources have large negative lobes."""
    matches: Matches | None
    associations: Associations | None
    control: Projection | None
    """The samples against the model's own control limits."""
    previews: dict[str, Dataset]
    """A few samples: raw, prepared, and their residuals."""
    against: Array | None
    against_label: str
    criteria: dict[str, Reading | str]
    """The further criteria by name: a result, or the reason why there is none."""
    metadata: dict[str, NDArray[Any]]
    color_by: NDArray[Any] | None
    notes: tuple[str, ...]
    omissions: tuple[str, ...]
    """Those of the notes that tell of data that were left out."""

    @property
    def n_components(self) -> int:
        return self.model.n_components if self.model else 0

    @property
    def status(self) -> str:
        """The order's status, or "given"."""
        return self.model.status if self.model else "none"

    @property
    def explanation(self) -> str:
        if self.model:
            return self.model.explanation
        assert self.order is not None
        return (
            self.order.reproducible_explanation
            if self.order.n_components
            else self.order.explanation
        )

    def readings(self) -> dict[str, tuple[int | None, str]]:
        """What each criterion says, side by side."""
        results: dict[str, Reading | str] = {}
        if isinstance(self.order, SpectraOrder):
            results = {"durbin-watson": self.order.durbin_watson, "ssr": self.order.ssr}
        return {name: _in_brief(result) for name, result in (results | self.criteria).items()}

    def summary(self) -> str:
        lines = [f"{counted(self.n_components)} ({self.status}). {self.explanation}"]
        if self.diagnosis:
            labels = enumerate(self.diagnosis.labels, 1)
            lines.append("Labels: " + ", ".join(f"IC{number} {label}" for number, label in labels))
        if self.alternatives:
            others = " or ".join(f"-k {count}" for count in self.alternatives)
            first = next(iter(self.alternatives))
            lines.append(f"Also possible: run again with {others} (in Python, fit(X, {first})).")
        calibration = self.model.calibration if self.model else None
        lines += [part.summary() for part in (self.matches, self.associations, calibration) if part]
        for name, (number, reading) in self.readings().items():
            lines.append(f"  {name:<14}{'-' if number is None else number:>3}  {reading}")
        return "\n".join([*lines, *(f"Note: {note}" for note in self.notes)])

    def table(self) -> Columns:
        """The proportions, beside each sample's name and metadata."""
        if self.model is None:
            return {}
        numbers = by_component(self.model.mixing.T)
        if self.model.image_shape:
            numbers |= dict(zip(("row", "column"), self.model.pixel_places(), strict=True))
        return sample_table(self.model.names, self.metadata, numbers)

    def write(
        self,
        folder: str | PathLike[str],
        *,
        figures: str | None = "png",
        report: bool = True,
        inputs: Iterable[str | PathLike[str]] = (),
    ) -> None:
        """Writes the summary, tables, model, figures and report.

        Only an earlier run's own, unchanged files are replaced. Any other in the way is an error.

        Args:
            folder: it is made if need be.
            report: whether to write report.html.
            figures: "png", "svg", "pdf" or None.
            inputs: the files that were read. They are recorded, and never overwritten.
        """
        paths = [as_path("each input", path) for path in as_list("inputs", inputs)]
        hooks.write_analysis(self, as_path("folder", folder), figures, report, paths)


def _in_brief(result: Reading | str) -> tuple[int | None, str]:
    if isinstance(result, str):
        return None, result
    return result.n_components, result.reading if isinstance(result, Criterion) else repr(result)


def sample_table(names: tuple[str, ...], metadata: dict[str, Any], numbers: Columns) -> Columns:
    """A row per sample. Metadata that repeat the names, or a heading, are kept apart."""
    table: Columns = {"sample": names}
    for name, column in metadata.items():
        if not all(map(_same_label, names, column)):
            table[f"{name} (metadata)" if name in table or name in numbers else name] = column
    return table | numbers


def _same_label(name: str, value: object) -> bool:
    return name == str(value).removesuffix(".0")
