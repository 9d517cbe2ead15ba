"""The whole job: order, model, labels and any further criteria."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from os import PathLike
from typing import TYPE_CHECKING, Any

import jadeica

from . import _core
from ._algorithms import AlgorithmLike, as_algorithm
from ._arguments import Progress, as_list, as_path, as_progress, one_of
from ._checked import checked
from ._criteria.known import properties
from ._dataset import Dataset
from ._diagnose import Diagnosis, diagnose
from ._errors import InputError, NumericalError
from ._fit import build, choose, model_warnings
from ._model import Model
from ._names import CRITERIA
from ._order.results import Order
from ._refine import refinement
from ._result import Columns, Result, by_component, counted, record

if TYPE_CHECKING:
    from ._references import Matches

# The criteria look this many orders past the answer.
_BEYOND = 5


@record
class Analysis(Result):
    """Everything that `jadeica analyze` finds."""

    description: str
    order: Order | None
    """None if the number of components was given."""
    model: Model | None
    """None if nothing reproduces."""
    diagnosis: Diagnosis | None
    matches: Matches | None
    criteria: dict[str, Any]
    """The further criteria by name: a result, or the reason why there is none."""
    metadata: dict[str, Any]
    color_by: Any
    notes: tuple[str, ...]
    omissions: tuple[str, ...]
    """Those of the notes that tell of data that were left out."""

    @property
    def n_components(self) -> int:
        return self.model.n_components if self.model else 0

    @property
    def status(self) -> str:
        """The order's status, or "given"."""
        return self.order.status if self.order else "given"

    @property
    def explanation(self) -> str:
        return self.order.explanation if self.order else "The number of components was given."

    def readings(self) -> dict[str, tuple[int | None, str]]:
        """What each criterion says, side by side."""
        built_in = {"durbin-watson": "durbin_watson", "ssr": "ssr"}
        results = {name: getattr(self.order, field, None) for name, field in built_in.items()}
        return {
            name: (getattr(result, "n_components", None), _reading(result))
            for name, result in (results | self.criteria).items()
            if result is not None
        }

    def summary(self) -> str:
        lines = [f"{counted(self.n_components)} ({self.status}). {self.explanation}"]
        if self.diagnosis:
            labels = enumerate(self.diagnosis.labels, 1)
            lines.append("Labels: " + ", ".join(f"IC{number} {label}" for number, label in labels))
        if self.matches:
            lines.append(self.matches.summary())
        for name, (number, reading) in self.readings().items():
            lines.append(f"  {name:<14}{'-' if number is None else number:>3}  {reading}")
        return "\n".join([*lines, *(f"Note: {note}" for note in self.notes)])

    def table(self) -> Columns:
        """The proportions, beside each sample's name and metadata."""
        if self.model is None:
            return {}
        return sample_table(self.model.names, self.metadata, by_component(self.model.mixing.T))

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
            figures: "png", "svg", "pdf" or None.
            inputs: the files that were read. They are recorded, and never overwritten.
        """
        from ._outputs import write_analysis

        paths = [as_path("each input", path) for path in as_list("inputs", inputs)]
        write_analysis(self, as_path("folder", folder), figures, report, paths)


def analyze(
    X: Any,
    n_components: int | str = "auto",
    algorithm: AlgorithmLike = "jade",
    *,
    kind: str | None = None,
    groups: Any = None,
    max_components: int | None = None,
    nonnegative: bool = False,
    criteria: Iterable[str] = (),
    y: Any = None,
    references: Any = None,
    true_mixing: Any = None,
    color_by: Any = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Analysis:
    """Chooses the order, fits, and labels the components. Warnings become the result's notes.

    Args:
        nonnegative: also `refine` the model.
        criteria: further criteria to run: "blocks", "durbin-watson", "ssr", "westad", "westad-cv",
            "sonic", "kmo", "compression", or "all".
        y, references, true_mixing: a known property, known spectra or known proportions, for
            `correlation_with`, `match_sources` and `amari_index`.
        color_by: a metadata column, or a value per sample, to colour the proportions.

    The other arguments are those of `fit`.
    """
    progress = as_progress(progress)
    asked = [
        one_of("each criterion", name, (*CRITERIA, "all")) for name in as_list("criteria", criteria)
    ]
    data, values = checked(X, threads, kind)
    colours = None if color_by is None else data.column(color_by, "color_by")
    if y is not None:
        # A mistyped name must stop the run now, and not become a criterion that was not run.
        properties(data, y)
    algorithm = as_algorithm(algorithm, seed)
    order, teacher = choose(
        data, values, n_components, algorithm, max_components, groups, seed, progress
    )

    model = diagnosis = matches = None
    notes = order.notes if order else data.notes
    if order is None or order.n_components:
        progress("Fitting", 1, 3)
        model = build(data, values, teacher, order or n_components, algorithm, {"seed": int(seed)})
        if nonnegative:
            model = refinement(data, model, threads)[0]
        diagnosis = diagnose(data, model, threads=threads)
        model = replace(model, notes=(*model.notes, *(text for _, text in model_warnings(model))))
        notes = model.notes
        matches = None if references is None else jadeica.match_sources(model, references)

    found = model.n_components if model else 0
    limit = max_components or max(found + _BEYOND, 10)
    runs = _runs(data, values, limit, {"algorithm": algorithm, "seed": seed}, groups, threads)
    chosen = {name: runs[name] for name in (CRITERIA if "all" in asked else asked)}
    if "durbin-watson" in chosen and len(data.grid.shape) == 2:
        chosen["dw-maps"] = runs["dw-maps"]
    for name, known in (("y", y), ("spectrum", references)):
        if known is not None:
            chosen[f"known-{name}"] = lambda name=name, known=known: runs["known"](**{name: known})
    if true_mixing is not None and model:
        amounts = (
            jadeica.read(true_mixing).with_rows(data.row_names, len(data), "true_mixing").values
        )
        chosen["amari"] = lambda: jadeica.amari_index(amounts, model.mixing, normalize=True)
    results: dict[str, Any] = {}
    for done, (name, run) in enumerate(chosen.items()):
        progress(name, done, len(chosen))
        try:
            results[name] = run()
        except (InputError, NumericalError) as error:
            results[name] = f"Not run: {error}."
    return Analysis(
        description=data.summary(),
        order=order,
        model=model,
        diagnosis=diagnosis,
        matches=matches,
        criteria=results,
        metadata={name: column.copy() for name, column in data.metadata.items()},
        color_by=None if colours is None else colours.copy(),
        notes=notes,
        omissions=data.omissions,
    )


def _runs(
    data: Dataset,
    values: _core.Data,
    limit: int,
    how: dict[str, Any],
    groups: Any,
    threads: int | None,
) -> dict[str, Callable[..., Any]]:
    """Each criterion, up to `limit` or as far as the rows that it fits at once allow."""

    def run(function: str, parts: int = 1, **fixed: Any) -> Callable[..., Any]:
        def call(**more: Any) -> Any:
            rank = len(values.components(limit))
            order = max(min(rank, len(data) // parts), 1)
            return getattr(jadeica, function)(data, order, threads=threads, **fixed, **more)

        return call

    return {
        "blocks": run("ica_by_blocks", 2, groups=groups, **how),
        "durbin-watson": run("durbin_watson"),
        "dw-maps": run("durbin_watson_maps"),
        "ssr": run("ssr"),
        "westad": run("westad", 3, groups=groups, **how),
        "westad-cv": run("westad", 2, method="cross-validation", groups=groups, **how),
        "sonic": run("sonic", **how),
        "kmo": run("kmo"),
        "known": run("correlation_with", **how),
        "compression": lambda: jadeica.compression_scan(data, seed=how["seed"], threads=threads),
    }


def _reading(result: Any) -> str:
    is_criterion = hasattr(result, "reading") and not isinstance(result, float)
    return str(
        result.reading if is_criterion else result if isinstance(result, str) else repr(result)
    )


def sample_table(names: tuple[str, ...], metadata: dict[str, Any], numbers: Columns) -> Columns:
    """A row per sample. Metadata that repeat the names, or a heading, are kept apart."""
    table: Columns = {"sample": names}
    for name, column in metadata.items():
        if not all(map(_same_label, names, column)):
            table[f"{name} (metadata)" if name in table or name in numbers else name] = column
    return table | numbers


def _same_label(name: str, value: object) -> bool:
    return name == str(value).removesuffix(".0")
