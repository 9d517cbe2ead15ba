"""A fitted model, and what it can do with data."""

from __future__ import annotations

from collections.abc import Iterable
from os import PathLike
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .. import _core
from .._base import hooks
from .._base.arguments import as_path, whole_number
from .._base.arrays import Array, Columns, by_component
from .._base.errors import InputError
from .._base.result import record
from .._base.words import counted
from .._data.dataset import by_row
from .._data.mixtures import for_a_pass
from .._data.objects import DataLike, one_sample
from .control import Projection, projection_of
from .fields import ModelFields
from .file_format import read_model, save_record
from .mne_ica import to_mne
from .own_rows import own_rows, without_components
from .projection import fitted, less_components


@record
class Model(ModelFields):
    """`X = mixing @ sources + offsets[:, None] + residuals`, by descending explained variance.

    It has k components, and was fitted to m rows of p variables. In every method, `threads` is the
    number of cores to use, by default all.
    """

    def project(self, X: DataLike, *, threads: int | None = None) -> Array:
        """The proportions in new spectra: least squares with an intercept.

        The model's preprocessing is replayed. If its number of components was chosen from the
        data, wild cells are ignored here as they were there.

        Args:
            X: n raw spectra, one per row, or one spectrum alone.

        Returns:
            n x k proportions, or k for a spectrum alone.
        """
        alone = one_sample(X, self.grid)
        proportions = fitted(self, X if alone is None else alone, threads).proportions
        return proportions if alone is None else proportions[0]

    def projection(
        self,
        X: DataLike,
        confidence: float = 0.99,
        references: Any = None,
        *,
        threads: int | None = None,
    ) -> Projection:
        """As `project`, and also checks each spectrum against the training samples.

        Args:
            X: n raw spectra, one per row.
            confidence: the share of samples like the training ones that should not be flagged.
            references: spectra among which to seek what a flagged sample holds.

        Returns:
            A `Projection`, with n x k proportions, and `flagged` per spectrum.
        """
        return projection_of(self, X, confidence, references, threads)

    def residuals(self, X: DataLike, *, threads: int | None = None) -> Array:
        """What the sources and a constant leave of each spectrum.

        Args:
            X: n raw spectra, one per row.

        Returns:
            n x p residuals of the preprocessed spectra.
        """
        fit = fitted(self, X, threads)
        return less_components(fit.data, fit.proportions, self.sources, fit.offsets, threads)

    def unmix(self, X: DataLike, *, threads: int | None = None) -> Array:
        """The sources in a new recording of the same channels.

        Args:
            X: m x time.

        Returns:
            k x time.
        """
        return for_a_pass(own_rows(self, X), threads).core.unmix(self.unmixing)

    def remove(self, X: DataLike, components: Iterable[int], *, threads: int | None = None) -> Any:
        """The data without some components.

        Args:
            X: new spectra, one per row; or a recording of the model's channels.
            components: their numbers, counted from 0.

        Returns:
            An array with a row for each of X's. An MNE object gives a cleaned copy of itself.
        """
        last = self.n_components - 1
        given = components if np.iterable(components) else [components]
        chosen = sorted({whole_number("each component", index, 0, last) for index in given})
        return without_components(self, X, chosen, threads)

    def fluorophores(self) -> Fluorophores:
        """Each source of an EEM as an emission spectrum times an excitation spectrum.

        Returns:
            `.emission` and `.excitation`, with a row per source, and `.obeys`: the share of each
            source's sum of squares that their product explains.
        """
        cells = self.grid.cells()
        if cells is None:
            raise InputError("fluorophores need EEMs, shaped samples x emission x excitation")
        found = _core.fluorophores(self.sources, cells)
        emission, excitation = (
            np.pad(rows, ((0, 0), (0, length - rows.shape[1])))
            for rows, length in zip(
                (found.emission, found.excitation), self.grid.shape, strict=True
            )
        )
        return Fluorophores(emission, excitation, found.obeys)

    def to_mne(self, info: Any) -> Any:
        """The model in MNE's form.

        Args:
            info: the recording, or its `Info`.

        Returns:
            An `mne.preprocessing.ICA`.
        """
        return to_mne(self, info)

    def save(self, path: str | PathLike[str]) -> None:
        """Writes the model, atomically and with no pickle in it. `jadeica.load` reads it."""
        save_record(self, as_path("path", path))

    def summary(self) -> str:
        details = [self.algorithm]
        if self.nonnegative:
            details.append("refined to non-negative")
        if self.order:
            details.append(f"order {self.status}")
        if not self.converged:
            details.append("not converged")
        shape = f"{len(self.mixing)} x {self.sources.shape[1]}"
        return f"Model: {counted(self.n_components)} of {shape} ({', '.join(details)})"

    def table(self) -> Columns:
        return {**self.grid.columns(), **by_component(self.sources)}

    def plot_proportions(
        self,
        ax: Any = None,
        color_by: ArrayLike | None = None,
        against: Any = None,
        label: str = "",
    ) -> Any:
        """Draws the proportions: by sample, against a column such as time, or as maps.

        Args:
            ax: the matplotlib axes to draw in. The default is a new figure.
            color_by: m values or labels.
            against: m numbers for the horizontal axis.
            label: what those measure.

        Returns:
            The axes.
        """
        shown = Proportions(
            self, self._by_row(color_by, "color_by"), self._by_row(against, "against"), label
        )
        return hooks.draw(shown, ax)

    def plot_pair(
        self, first: int = 0, second: int = 1, ax: Any = None, color_by: ArrayLike | None = None
    ) -> Any:
        """Draws one component's proportions against another's.

        Args:
            first, second: the components, counted from 0.
            ax: the matplotlib axes to draw in. The default is a new figure.
            color_by: m values or labels, such as classes.

        Returns:
            The axes.
        """
        across, up = (
            whole_number("each component", n, 0, self.n_components - 1) for n in (first, second)
        )
        return hooks.draw(Pair(self, across, up, self._by_row(color_by, "color_by")), ax)

    def _by_row(self, given: Any, argument: str) -> Any:
        return None if given is None else by_row(given, self.row_names, len(self.mixing), argument)


class Fluorophores(NamedTuple):
    emission: Array
    excitation: Array
    """Each has a largest value of 1."""
    obeys: Array


class Proportions(NamedTuple):
    """A model's proportions, as something to draw."""

    model: ModelFields
    color_by: Any = None
    against: Any = None
    label: str = ""


class Pair(NamedTuple):
    """Two components' proportions, as something to draw."""

    model: ModelFields
    across: int
    up: int
    color_by: Any = None


def load(path: str | PathLike[str]) -> Any:
    """Reads a model that `Model.save` or `jadeica analyze` wrote, in any released format.

    Args:
        path: of the model file.

    Returns:
        The `Model`, or the `Calibration` if one was saved by itself.
    """
    stored = read_model(as_path("path", path))
    return Model(**vars(stored)) if isinstance(stored, ModelFields) else stored
