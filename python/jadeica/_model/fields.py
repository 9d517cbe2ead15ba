"""What a model holds. `Model` adds what it can do."""

from __future__ import annotations

from collections.abc import Mapping
from types import MappingProxyType

import numpy as np

from .._base.arrays import Array, Indices
from .._base.errors import InputError
from .._base.result import Result, record
from .._data.grid import Grid
from .._data.recipe import Recipe
from .._ica.sample_size import SampleSize
from .._order.results import Order
from .calibration import Calibration
from .resolution import Resolution


@record
class ModelFields(Result):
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
    """Whether `refine` made it."""
    resolution: Resolution | None
    """What `refine` rested on, and which constraints held."""
    calibration: Calibration | None
    """If `analyze` was given known values."""
    training_residuals: Array | None
    """For spectra: the root mean square residual of each row, or of evenly spaced ones."""
    grid: Grid
    recipe: Recipe
    names: tuple[str, ...]
    has_names: bool
    """False if `names` only number the rows."""
    usual_residuals: Array | None
    """p: each variable's largest residual in training, if the fit set wild cells aside."""
    variable_weights: Array | None
    """p, if noisy variables were weighted down. Proportions and `noise` are then weighted too."""
    groups: Indices | None
    """m: the group of each row, if replicates were marked."""
    image_shape: tuple[int, ...] | None
    pixels: Indices | None
    """m: each row's place in the image, if some pixels were left out."""
    quantity: str
    """What the training values were, as in `Dataset`."""
    kind: str
    scales: Array | None
    """m: the size of each channel's type, if a recording mixed several."""
    method: str
    """The algorithm's name in the registry."""
    algorithm: str
    """Its name, with its settings."""
    citation: str
    seed: int
    learned_on_filtered: bool
    sample_size: SampleSize
    notes: tuple[str, ...]

    @property
    def n_components(self) -> int:
        return len(self.sources)

    @property
    def status(self) -> str:
        """That of its number of components, or "given"."""
        return self._reading()[0]

    @property
    def explanation(self) -> str:
        return self._reading()[1]

    def _reading(self) -> tuple[str, str]:
        if self.order is None:
            return "given", "The number of components was given."
        if self.n_components == self.order.n_components:
            return self.order.status, self.order.explanation
        return self.order.reproducible_status, self.order.reproducible_explanation

    @property
    def lack_of_fit(self) -> float:
        """The residuals' root mean square, as a share of the data's."""
        amounts = np.column_stack([self.mixing, self.offsets])
        unit = np.abs(amounts).max()
        amounts /= unit
        shapes = np.vstack([self.sources, np.ones(self.sources.shape[1])])
        if self.variable_weights is not None:
            shapes *= self.variable_weights
        fit = np.sum(
            np.einsum("ij,ik->jk", amounts, amounts) * np.einsum("ij,kj->ik", shapes, shapes)
        )
        noise = self.noise / unit
        return float(noise / np.sqrt(noise**2 + fit / (len(amounts) * shapes.shape[1])))

    @property
    def ambiguity(self) -> Array | None:
        """k, after `refine`: each source's lowest r with another spectrum that fits as well."""
        return self.resolution.ambiguity(self.sources) if self.resolution else None

    @property
    def clips_sources(self) -> bool:
        return self.resolution.spectra_held if self.resolution else self.nonnegative

    @property
    def clips_proportions(self) -> bool:
        return self.resolution.amounts_held if self.resolution else self.nonnegative

    def pixel_places(self) -> tuple[Indices, ...]:
        """For an image, the row and the column of each row of `mixing`."""
        if self.image_shape is None:
            raise InputError("this model was not fitted to an image")
        pixels = np.arange(len(self.mixing)) if self.pixels is None else self.pixels
        return np.unravel_index(pixels, self.image_shape)

    @property
    def row_names(self) -> tuple[str, ...] | None:
        return self.names if self.has_names else None

    @property
    def settings(self) -> Mapping[str, str | int | bool]:
        """How it was fitted."""
        return MappingProxyType(
            {
                "algorithm": self.algorithm,
                "seed": self.seed,
                "learned_on_filtered": self.learned_on_filtered,
            }
        )

    @property
    def axis(self) -> Array:
        return self.grid.axis


def require_model(model: object) -> None:
    if not isinstance(model, ModelFields):
        raise InputError(f"model must be what fit or load returns, not a {type(model).__name__}")
