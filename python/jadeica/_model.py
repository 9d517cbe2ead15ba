"""A fitted model, and what it can do with data."""

from __future__ import annotations

from collections.abc import Iterable
from os import PathLike
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._alignment import row_places, variable_places
from ._arguments import as_path, threads_for_a_pass, whole_number
from ._checked import for_a_pass, handle
from ._dataset import Dataset
from ._errors import InputError, NotFiniteError
from ._grid import Grid
from ._objects import as_dataset, channel_picks, from_mne, is_mne, one_sample
from ._order.results import Order
from ._prepare import conform
from ._recipe import Recipe
from ._result import Array, Columns, Result, by_component, counted, record

# A new sample is unexplained when its residual is this many times the training data's.
_UNEXPLAINED = 3.0
# A wild cell too small to raise the residual this much hardly moves the proportions.
_WORTH_SCREENING = 1.2


class Projection(NamedTuple):
    """New spectra, fitted with a model's sources."""

    proportions: Array
    offsets: Array
    misfit: Array
    """Each residual, as a multiple of what an ordinary new sample would leave."""
    unexplained: NDArray[np.bool_]
    """Where the misfit is above 3: the sample holds something that the model does not."""


@record
class Model(Result):
    """`X = mixing @ sources + offsets[:, None] + residuals`, by descending explained variance."""

    sources: Array
    """k x p: `unmixing @ X`. Each has variance 1, and its most intense value is positive."""
    mixing: Array
    """m x k: the proportions. They are not concentrations until calibrated."""
    unmixing: Array
    """k x m."""
    offsets: Array
    """m: each row's constant baseline."""
    explained: Array
    """k: each component's share of the variance."""
    noise: float
    """The root mean square of the residuals."""
    converged: bool
    iterations: int
    order: Order | None
    """The evidence for the number of components, if it was chosen from the data."""
    nonnegative: bool
    """Whether `refine` made it. Its sources are then clipped at zero."""
    grid: Grid
    recipe: Recipe
    names: tuple[str, ...]
    has_names: bool
    """False if `names` only number the rows."""
    usual_residuals: Array | None
    """p: each variable's largest residual in training, if the fit set wild cells aside."""
    image_shape: tuple[int, ...] | None
    kind: str
    scales: Array | None
    """m: the size of each channel's type, if a recording mixed several."""
    settings: dict[str, Any]
    notes: tuple[str, ...]

    @property
    def n_components(self) -> int:
        return len(self.sources)

    @property
    def row_names(self) -> tuple[str, ...] | None:
        return self.names if self.has_names else None

    @property
    def axis(self) -> Array:
        return self.grid.axis

    def project(self, X: Any, *, threads: int | None = None) -> Array:
        """The proportions in new spectra: least squares with an intercept, n x k.

        The model's preprocessing is replayed. If its number of components was chosen from the
        data, wild cells are ignored here as they were there. One spectrum alone gives one vector.
        """
        alone = one_sample(X, self.grid)
        proportions = self._projection(X if alone is None else alone, threads)[1]
        return proportions if alone is None else proportions[0]

    def residuals(self, X: Any, *, threads: int | None = None) -> Array:
        """What the sources and a constant leave of each spectrum, n x p."""
        data, proportions, offsets, _ = self._projection(X, threads)
        return _subtract(data, proportions, self.sources, offsets, threads)

    def projection(self, X: Any, *, threads: int | None = None) -> Projection:
        """As `project`, and also says how well the model explains each spectrum."""
        _, proportions, offsets, residual = self._projection(X, threads)
        misfit = residual / self._expected_residual()
        return Projection(proportions, offsets, misfit, misfit > _UNEXPLAINED)

    def unmix(self, X: Any, *, threads: int | None = None) -> Array:
        """The sources in a new recording of the same channels, k x time."""
        return for_a_pass(self.training_rows(X), threads).unmix(self.unmixing)

    def remove(self, X: Any, components: Iterable[int], *, threads: int | None = None) -> Any:
        """`X` without the given components, counted from 0. An MNE object gives a cleaned copy."""
        last = self.n_components - 1
        listed = components if np.iterable(components) else [components]
        chosen = sorted({whole_number("each component", index, 0, last) for index in listed})
        given = None if is_mne(X) else as_dataset(X)
        if given is not None and self._are_new_spectra(given, threads):
            data, proportions, _, _ = self._projection(given, threads)
            sources = self.sources[chosen]
        else:
            data, proportions = self.training_rows(given or X), self.mixing
            sources = for_a_pass(data, threads).unmix(self.unmixing[chosen])
        cleaned = _subtract(data, proportions[:, chosen], sources, np.zeros(len(data)), threads)
        if given is None:
            from ._mne import with_values

            picks = channel_picks(X.info, self.row_names, len(self.mixing))
            return with_values(X, picks, cleaned)
        if given.row_names == data.row_names:
            return cleaned
        return _in_place_of(given, data, cleaned)

    def to_mne(self, info: Any) -> Any:
        """The model as an `mne.preprocessing.ICA`. `info` is the recording, or its `Info`."""
        from ._mne import to_mne

        return to_mne(self, info)

    def save(self, path: str | PathLike[str]) -> None:
        """Writes the model, atomically and with no pickle in it. `jadeica.load` reads it."""
        from ._store import save

        save(self, as_path("path", path))

    def summary(self) -> str:
        method = self.settings["algorithm"] + (
            ", refined to non-negative" if self.nonnegative else ""
        )
        status = f", order {self.order.status}" if self.order else ""
        return (
            f"Model: {counted(self.n_components)} of {len(self.mixing)} x {self.sources.shape[1]} "
            f"({method}{status}{'' if self.converged else ', not converged'})"
        )

    def table(self) -> Columns:
        return {**self.grid.columns(), **by_component(self.sources)}

    def plot_proportions(self, ax: Any = None, color_by: Any = None) -> Any:
        """Draws the proportions: by sample, or as maps. `color_by` has a value per sample."""
        from ._plots import draw, proportions_sheet

        return draw(proportions_sheet(self, color_by), ax)

    def _expected_residual(self) -> float:
        rows, order = self.mixing.shape
        # Training residuals are too small by the share that the fit absorbed, and new ones are
        # larger by the sources' own error. Noise-free data still have their rounding.
        expected = self.noise * np.sqrt((rows + order) / max(rows - order, 1))
        return float(max(expected, 1e-6 * np.abs(self.mixing).max()))

    def _projection(self, X: Any, threads: int | None) -> tuple[Dataset, Array, Array, Array]:
        """The residual is that of the spectra as given, so that a wild cell still shows in it."""
        data = conform(X, self.grid, self.recipe, threads)
        try:
            values = for_a_pass(data, threads)
        except NotFiniteError as error:
            row, column = error.cell or (0, 0)
            raise NotFiniteError(
                f"sample {data.names[row]} (row {row}) is NaN or infinite at "
                f"{data.grid.where(column)}, and the model needs that value: fill it in, or leave "
                "the sample out"
            ) from error
        proportions, offsets, residual = values.project(self.sources, self.nonnegative)
        if self.usual_residuals is not None:
            rows = np.flatnonzero(residual > _WORTH_SCREENING * self._expected_residual())
            if len(rows):
                suspects = Dataset(data.values[rows])
                strongest = np.abs(self.mixing).max()
                strengths = np.maximum(np.abs(proportions[rows]).max(axis=1) / strongest, 1)
                cells = handle(suspects, threads).wild_cells(
                    self.sources, self.usual_residuals, strengths
                )
                proportions[rows], offsets[rows], _ = handle(
                    suspects, threads, replaced=cells
                ).project(self.sources, self.nonnegative)
        return data, proportions, offsets, residual

    def training_rows(self, X: Any) -> Dataset:
        """Data with the model's own rows, in its order and with its preprocessing."""
        count = len(self.mixing)
        if is_mne(X):
            data = from_mne(X, channel_picks(X.info, self.row_names, count))
        else:
            data = as_dataset(X).with_rows(self.row_names, count, "the model's own rows")
        if self.recipe.steps() or self._has_own_variables(data):
            return conform(data, self.grid, self.recipe)
        return data

    def _has_own_variables(self, data: Dataset) -> bool:
        """A new recording has other times, and is unmixed as it is."""
        if data.grid.size != self.grid.size:
            return False
        if self.grid.kept is not None:
            return True
        try:
            return self.kind == "spectra" and variable_places(data.grid, self.grid) is not None
        except InputError:
            return False

    def _are_new_spectra(self, data: Dataset, threads: int | None) -> bool:
        """Whether the data share the model's variables, and not its rows."""
        if self.kind == "recording" or data.grid.size != self.grid.size:
            return False
        if len(data) != len(self.mixing) or self.nonnegative:
            return True
        # Both shapes fit. New spectra lie in the span of the sources; a new recording does not.
        data, proportions, _, misfit = self._projection(
            data.changed(values=data.values[:8]), threads
        )
        return bool(np.median(misfit) < np.median(np.abs(proportions).max(axis=1)))


def require_model(model: Any) -> None:
    if not isinstance(model, Model):
        raise InputError(f"model must be what fit or load returns, not a {type(model).__name__}")


def _in_place_of(given: Dataset, chosen: Dataset, cleaned: Array) -> Array:
    """`given` with the rows that were chosen from it by name replaced, each where it stood."""
    places = row_places(given.row_names, len(given), chosen.row_names, len(chosen), "the data")
    if places is None or cleaned.shape[1] != given.shape[1]:
        return cleaned if places is None else cleaned[np.argsort(places)]
    whole = np.array(given.values, float)
    whole[places] = cleaned
    return whole


def _subtract(
    data: Dataset, mixing: Array, sources: Array, offsets: Array, threads: int | None
) -> Array:
    return _core.subtract(
        data.values, mixing, sources, offsets, threads_for_a_pass(threads, data.values.size)
    )
