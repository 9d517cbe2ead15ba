"""The sizes of the principal components, and where they meet the noise."""

from __future__ import annotations

import numpy as np

from .._base.arrays import Array
from .._data.mixtures import Mixtures

# A row or variable with this leverage is a component all by itself.
_LONE = 0.9
# A floor is judged on this many components. Their variances may differ this much more than those
# of white noise would, since no real noise is quite even.
_FLOOR_LENGTH, _FLOOR_SLOPE = 5, 2.0
# White noise spreads widely where the matrix is nearly square, but a floor never this much.
_STEEPEST_NOISE = 3.0
# Data whose rank is at most this share of what it could be have no noise.
_EXACT = 0.6


class Principal:
    """Up to `depth` components. Orders count from 1, so `size[n]` is the first after order n.

    Args:
        samples, variables: how many of each are independent of the others, and vary.
    """

    def __init__(self, mixtures: Mixtures, depth: int, samples: int, variables: int) -> None:
        rows, columns = mixtures.data.shape
        self.samples, self.variables = samples, min(variables, columns - 1)
        # Past this order, even noise runs out.
        self.most = max(min(self.samples, self.variables), 1)
        depth = min(depth, self.most)
        found = mixtures.core.principal_components(depth, mixtures.data.grid.adjacent(), _LONE)
        rank = len(found.size)
        self.is_exact = rank < depth and rank <= _EXACT * self.most
        if rank < depth and not self.is_exact:
            # Centring, or a sample that is the mean of others, costs noisy data a little rank too.
            self.most = max(rank, 1)
            if self.samples <= self.variables:
                self.samples = self.most
            else:
                self.variables = self.most
        self.roughness, self._found = found.roughness, found
        spread = mixtures.core.variation().spread / found.total
        # Identical rows have no variation to measure against.
        variation = np.sqrt(rows * np.sum(spread**2)) or 1.0
        self.size: Array = found.size / variation
        """Each singular value, as a share of the variation between the samples."""
        self.drop: Array = self.size[:-1] / self.size[1:]
        """At n - 1, the factor by which the size falls after order n."""
        self.left: Array = (
            np.sqrt(np.maximum(1 - np.append(0, np.cumsum(found.size**2)), 0)) / variation
        )
        """At n, the size of all that order n leaves."""

    def __len__(self) -> int:
        return len(self.size)

    def noise_edge(self, order: int) -> float:
        """The largest size that white noise as large as what `order` leaves would have."""
        down, across = max(self.samples - order, 1), max(self.variables - order, 1)
        return float(self.left[order] * (down**-0.5 + across**-0.5))

    def has_floor_after(self, order: int) -> bool:
        if order >= len(self):
            return self.is_exact
        last = min(order + _FLOOR_LENGTH, len(self) - 1)
        # The singular values of noise run about evenly from √long + √short to √long - √short.
        long, short = np.sqrt(max(self.samples, self.variables) - order), np.sqrt(self.most - order)
        lowest = long + short * (1 - 2 * (last - order) / max(self.most - 1 - order, 1))
        expected = min((long + short) / max(lowest, 1e-9), _STEEPEST_NOISE)
        return bool(self.size[order] < np.sqrt(_FLOOR_SLOPE) * expected * self.size[last])

    def main_row(self, index: int) -> tuple[int, float]:
        """The row that holds the most of a component, and its share."""
        return int(self._found.main_row[index]), float(self._found.main_share[index])

    def lone_directions(self, order: int) -> int:
        """How many of these components are a single sample's, or a single variable's.

        With few of either to each component, all would seem so.
        """
        rows, variables = self._found.lone_rows[order - 1], self._found.lone_variables[order - 1]
        by_rows = rows if self.samples >= 3 * (order + 1) else 0
        return int(max(by_rows, variables if self.variables >= 10 * order else 0))
