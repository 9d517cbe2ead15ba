"""Steps that scale each spectrum."""

from __future__ import annotations

from .._base.arrays import Array
from .._base.result import record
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
