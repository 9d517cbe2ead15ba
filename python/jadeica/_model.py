"""A fitted model, and what it can do with data."""

from __future__ import annotations

from collections.abc import Iterable
from os import PathLike
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arguments import threads_for_a_pass, whole_number
from ._checked import for_a_pass
from ._dataset import Dataset
from ._errors import InputError, NotFiniteError
from ._grid import Grid
from ._objects import as_dataset, from_mne, is_mne, one_sample
from ._order.results import Order
from ._prepare import conform
from ._recipe import Recipe
from ._result import Array, Columns, Result, by_component, counted, record

# A new sample is unexplained when its residual is this many times the training data's.
_UNEXPLAINED = 3.0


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
    def axis(self) -> Array:
        return self.grid.axis

    def project(self, X: Any, *, threads: int | None = None) -> Array:
        """The proportions in new spectra: least squares with an intercept, n x k.

        The model's preprocessing is replayed. One spectrum alone gives one vector.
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
        rows, order = self.mixing.shape
        # Training residuals are too small by the share that the fit absorbed, and new ones are
        # larger by the sources' own error. Noise-free data still have their rounding.
        expected = self.noise * np.sqrt((rows + order) / max(rows - order, 1))
        misfit = residual / float(max(expected, 1e-6 * np.abs(self.mixing).max()))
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

            return with_values(X, self.names, cleaned)
        return cleaned

    def to_mne(self, info: Any) -> Any:
        """The model as an `mne.preprocessing.ICA`. `info` is the recording, or its `Info`."""
        from ._mne import to_mne

        return to_mne(self, info)

    def save(self, path: str | PathLike[str]) -> None:
        """Writes the model, atomically and with no pickle in it. `jadeica.load` reads it."""
        from ._store import save

        save(self, path)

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

    def _projection(self, X: Any, threads: int | None) -> tuple[Dataset, Array, Array, Array]:
        data = conform(X, self.grid, self.recipe, threads)
        try:
            return data, *for_a_pass(data, threads).project(self.sources, self.nonnegative)
        except NotFiniteError as error:
            place = str(error).partition(": ")[0]
            raise NotFiniteError(
                f"{place}, and the model needs it: fill it in, or leave the sample out"
            ) from error

    def training_rows(self, X: Any) -> Dataset:
        """Data with the model's own rows, in its order and with its preprocessing."""
        data = from_mne(X, self.names) if is_mne(X) else as_dataset(X)
        if len(data) != len(self.mixing):
            raise InputError(
                f"the data have {len(data)} rows and the model has {len(self.mixing)}: give the "
                "same channels, or use project for new spectra"
            )
        data = data.in_order_of(self.names)
        if self.recipe.steps() or (self.grid.kept is not None and data.grid.size == self.grid.size):
            return conform(data, self.grid, self.recipe)
        return data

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


def _subtract(
    data: Dataset, mixing: Array, sources: Array, offsets: Array, threads: int | None
) -> Array:
    return _core.subtract(
        data.values, mixing, sources, offsets, threads_for_a_pass(threads, data.values.size)
    )
