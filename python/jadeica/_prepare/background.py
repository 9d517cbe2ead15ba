"""Steps that subtract a background."""

from __future__ import annotations

import warnings

import numpy as np

from .._base.arrays import Array
from .._base.errors import InputError, import_extra
from .._base.result import record
from .._data.mixtures import Mixtures
from .step import Step

# The smoothness that suits a spectrum of this many points. It grows with their fourth power.
_STIFFNESS, _POINTS = 1e6, 1000
# Past this, its equations are singular in double precision.
_STIFFEST = 1e12
# Fewer points in a stretch cannot tell a band from a baseline.
_SHORTEST = 8


@record
class Blank(Step):
    kind = "blank"
    spectrum: Array
    """Over all variables, including those that are not in use."""

    def describe(self) -> str:
        return "subtraction of a blank"

    def applied(self, mixtures: Mixtures) -> Array:
        blank = self.spectrum[mixtures.data.grid.indices()]
        if not np.isfinite(blank).all():
            raise InputError("the blank has missing values where the samples have none: fill them")
        return np.asarray(mixtures.data.values - blank)


@record
class Baseline(Step):
    kind = "baseline"
    method: str

    def describe(self) -> str:
        return f"baseline correction ({self.method}, by pybaselines)"

    def applied(self, mixtures: Mixtures) -> Array:
        pybaselines, data = import_extra("pybaselines", "baselines"), mixtures.data
        if len(data.grid.shape) > 1:
            raise InputError("a baseline is for spectra with one axis: for EEMs, subtract a blank")
        values, adjacent = np.array(data.values, float), data.grid.adjacent()
        gaps = [] if adjacent is None else (np.flatnonzero(~adjacent) + 1).tolist()
        stiffness = _STIFFNESS * (data.grid.size / _POINTS) ** 4
        for stretch in np.split(values, gaps, axis=1):
            if stretch.shape[1] < _SHORTEST:
                raise InputError(f"a baseline needs {_SHORTEST} points in each range: widen them")
            estimate = getattr(pybaselines.Baseline(), self.method)
            for row in stretch:
                if unit := np.ptp(row):
                    with warnings.catch_warnings():
                        # It warns where it ends early, because nothing is left below its fit.
                        warnings.simplefilter("ignore")
                        row -= unit * estimate(row / unit, lam=min(stiffness, _STIFFEST))[0]
                else:
                    row[:] = 0
        return values
