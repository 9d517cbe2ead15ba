"""Steps that scale each spectrum."""

from __future__ import annotations

from typing import Self

import numpy as np

from .._base.arrays import Array
from .._base.errors import InputError
from .._base.result import record
from .._data.dataset import Dataset
from .._data.mixtures import Mixtures
from .step import Step


@record
class StandardNormalVariate(Step):
    kind = "snv"

    def describe(self) -> str:
        return "standard normal variate (SNV) scaling"

    @property
    def keeps_sign(self) -> bool:
        return False

    def applied(self, mixtures: Mixtures) -> Array:
        return mixtures.core.standardise()


@record
class ScatterCorrection(Step):
    kind = "msc"
    reference: Array | None = None
    """The mean of the training spectra."""

    def describe(self) -> str:
        return "multiplicative scatter correction (MSC)"

    def learned(self, mixtures: Mixtures) -> Self:
        return type(self)(reference=mixtures.data.values.mean(axis=0, dtype=float))

    def applied(self, mixtures: Mixtures) -> Array:
        assert self.reference is not None
        fit = mixtures.core.project(self.reference[None], False)
        return _divided(
            mixtures.data,
            mixtures.data.values - fit.offsets[:, None],
            fit.proportions[:, 0],
            "is unlike the mean spectrum",
        )


@record
class Normalization(Step):
    kind = "normalize"
    norm: str

    def describe(self) -> str:
        return f"normalisation to unit {self.norm}"

    def applied(self, mixtures: Mixtures) -> Array:
        values = np.asarray(mixtures.data.values, float)
        if self.norm == "area":
            # A step across a gap in the axis has no area.
            steps = (
                np.abs(np.diff(mixtures.data.axis))
                if len(mixtures.data.grid.shape) == 1
                else np.ones(values.shape[1] - 1)
            )
            adjacent = mixtures.data.grid.adjacent()
            steps = steps if adjacent is None else steps * adjacent
            sizes = (np.abs(values) * np.convolve(steps, [0.5, 0.5])).sum(axis=1)
        else:
            sizes = np.linalg.norm(values, 2 if self.norm == "length" else np.inf, axis=1)
        return _divided(mixtures.data, values, sizes, "is zero everywhere")


def _divided(data: Dataset, values: Array, sizes: Array, fault: str) -> Array:
    if sizes.min() <= 0:
        row = int(sizes.argmin())
        raise InputError(
            f"sample {data.names[row]} (row {row}) {fault}, and cannot be scaled: exclude it"
        )
    return values / sizes[:, None]
