"""What `diagnose` and `compression_scan` return."""

from __future__ import annotations

import numpy as np

from .._base.arrays import Array, Columns, Indices, component_names
from .._base.result import Result, record
from .._base.words import counted, listed
from .._data.grid import Grid

LABELS = ("ok", "dependent", "unproven", "spike", "bump", "noise")


@record
class Diagnosis(Result):
    """A label per component, and the numbers behind it."""

    labels: tuple[str, ...]
    """Each is "ok", "dependent", "unproven", "spike", "bump" or "noise"."""
    position: Indices
    """The column of `sources` in which the component is most intense. `table` gives its place."""
    width: Indices
    """The points in that peak, at half its height."""
    height: Array
    """That peak, in standard deviations."""
    reproduced: Array
    """The share of its variance that lies in what these data hold above their noise."""
    agreement: Array
    """The lowest |r| among it and its versions from each half of the samples; NaN if unmeasured."""
    stability: Array
    """The lowest |r| among it and its versions from each half of the axis; NaN if not needed."""
    kurtosis: Array
    kurtosis_elsewhere: Array
    """Excess kurtosis with the fifth of the axis around the peak held out."""
    chance_kurtosis: float
    """What ICA can reach in Gaussian data of this order and effective size."""
    effective_size: float
    durbin_watson: Array
    grid: Grid

    @property
    def n_components(self) -> int:
        """How many are "ok"."""
        return self.labels.count("ok")

    def summary(self) -> str:
        counts = [f"{self.labels.count(label)} {label}" for label in LABELS if label in self.labels]
        return f"Diagnosis of {counted(len(self.labels))}: {listed(counts)}"

    def table(self) -> Columns:
        names = ("width", "height", "reproduced", "agreement", "stability", "kurtosis")
        return {
            "component": component_names(len(self.labels)),
            "label": self.labels,
            **self._places(),
            "column": self.position,
            **{
                name: getattr(self, name)
                for name in (*names, "kurtosis_elsewhere", "durbin_watson")
            },
            "chance_kurtosis": np.full(len(self.labels), self.chance_kurtosis),
        }

    def _places(self) -> Columns:
        """Each peak's position on each axis, as in sources.csv."""
        places = [
            [along[column] for column in self.position] for along in self.grid.columns().values()
        ]
        return {
            "position" if axis == 0 else f"position {axis + 1}": np.array(along)
            for axis, along in enumerate(places)
        }


@record
class CompressionScan(Result):
    """What becomes of the components as fewer principal components are dropped."""

    orders: tuple[int, ...]
    diagnoses: tuple[Diagnosis, ...]
    n_components: int
    """The most components that are "ok" at any order tried."""

    def summary(self) -> str:
        counts = (f"{one.n_components} of {len(one.labels)}" for one in self.diagnoses)
        return f"Compression scan: ok are {listed(counts, 12)}"

    def table(self) -> Columns:
        return {
            "order": np.array(self.orders),
            **{
                label: np.array([one.labels.count(label) for one in self.diagnoses])
                for label in LABELS
            },
        }
