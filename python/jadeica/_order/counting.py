"""The sources that a chemist would count, among all that stands above the noise.

Measured data seldom end on a noise floor. Behind the chemicals comes a tail of small, real
structure. So a component counts if it is large, if a gap follows it, or if only noise does; and
never if it is a distortion of the stronger ones.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from .._base.arrays import Array
from .._data.mixtures import Mixtures
from .limits import ENOUGH_SAMPLES, SMOOTH, WHITE
from .principal import Principal

# Sizes are shares of the variation between the samples. The tail seldom reaches this one.
LARGE = 0.055
# A component with bands of its own, or with only noise after it, matters from this size on.
_NOTABLE = 0.035
# Anything smaller is instrumental, unless a gap follows it.
_NEGLIGIBLE = 0.002
# A tail falls steadily. Such a drop sets what precedes it apart.
GAP = 3.0
# White noise falls so slowly that this drop is enough before it.
_GAP_TO_NOISE = 1.8
# The largest singular value of real noise strays this far past the edge of white noise.
_OVER_EDGE = 1.2
# A component has bands of its own if this share of its variance can be imitated in no way.
_OWN_BANDS = 0.3
# A component is a shift or a bend if that accounts for this share of what is not noise in it.
_DISTORTED = 0.6
# Polynomials imitate far more, so a background must be one almost wholly.
_BACKGROUND, _BACKGROUND_DEGREE = 0.95, 6
# Near the noise, at least this share of a component is taken to be signal.
_LEAST_SIGNAL = 0.25
# Broad bands are slopes of each other by chance. Spectra are sharp enough to tell distortions from
# sources if they turn this many times along the axis.
_SHARP = 30
# No chance makes this many components in a row almost wholly slopes: that is one band wandering.
_SERIES, _WHOLLY = 3, 0.95
# A component is one sample's if that holds this share of it.
_ONE_SAMPLE = 0.5
# The first components of the tail are examined. They hold nearly all of it.
_EXAMINED = 20

Cause = Literal["shift", "bend", "background", "sample", ""]


class Halves(NamedTuple):
    """What the splits found. With too few samples to split, that is nothing."""

    order: int = 0
    is_clear: bool = False


@dataclass(frozen=True)
class Count:
    n_components: int
    span: int
    """The leading principal components that hold the sources, and any distortions among them."""
    significant: int
    """Those that stand above the noise."""
    ends_on: Literal["floor", "gap", "size", "all"]
    """What follows the sources: noise, a gap, smaller components, or no component at all."""
    causes: dict[int, Cause]
    """For each significant component that is not counted, by index, what it looks like."""


def gap_to_noise(principal: Principal, reproducible: int) -> int:
    """The last order after which the sizes drop on to a noise floor, or 0."""
    for order in range(len(principal) - 1, 0, -1):
        size, drop = principal.size[order - 1], principal.drop[order - 1]
        is_white = order < len(principal) - 1 and principal.roughness[order] > WHITE
        if drop < (_GAP_TO_NOISE if is_white else GAP) or not principal.has_floor_after(order):
            continue
        # Noise also ends in a cliff, where replicates or smoothing have used up its rank.
        is_few = principal.samples < ENOUGH_SAMPLES and drop >= GAP
        if (size >= _NOTABLE or order <= reproducible or is_few) and _is_above_noise(
            principal, order
        ):
            return order if order <= reproducible else order - principal.lone_directions(order)
    return 0


def count_sources(mixtures: Mixtures, principal: Principal, halves: Halves) -> Count:
    depth = len(principal)
    if principal.is_exact:
        return Count(depth, depth, depth, "floor", {})
    by_gap = gap_to_noise(principal, halves.order)
    significant = min(max(halves.order, by_gap, _smooth_and_large(principal)), depth)
    if significant == 0:
        return Count(0, 0, 0, "floor", {})
    if significant == principal.most:
        return Count(depth, depth, depth, "all", {})
    on_floor = principal.has_floor_after(significant) and (halves.is_clear or by_gap == significant)
    if on_floor and principal.size[significant - 1] >= LARGE:
        return Count(significant, significant, significant, "floor", {})

    shapes = _Shapes(mixtures, principal, significant)
    own = [index for index in range(significant) if not shapes.is_distortion(index)]
    before_gap = _before_last_gap(principal, own, significant)
    span = max(_large(principal, shapes, significant, on_floor), before_gap, by_gap, 1)
    rest = [index for index in own if index >= span]
    # One weak component before the noise is a minor source. Several are a tail, unless the noise
    # after them is so plain that nothing else can have gone wrong.
    if rest and (len(rest) == 1 or on_floor) and principal.size[rest[-1]] > _NEGLIGIBLE:
        span, rest = rest[-1] + 1, []

    dropped = [index for index in range(significant) if index >= span or index not in own]
    # A large background is a source to the reader, however many components its changes take.
    for index in dropped:
        if index < span and shapes.cause(index) == "background" and principal.size[index] >= LARGE:
            dropped.remove(index)
            break
    return Count(
        n_components=span - sum(index < span for index in dropped),
        span=span,
        significant=max(significant, span),
        ends_on="floor" if on_floor and not rest else "gap" if span == before_gap else "size",
        causes={index: shapes.cause(index) for index in dropped},
    )


def _is_above_noise(principal: Principal, order: int) -> bool:
    return bool(principal.size[order - 1] > _OVER_EDGE * principal.noise_edge(order))


def _smooth_and_large(principal: Principal) -> int:
    """With few samples, halves are too small to hold all sources. Then shape must tell."""
    if principal.samples >= ENOUGH_SAMPLES or len(principal) < 2:
        return 0
    is_large, roughness = principal.size >= LARGE, principal.roughness
    stands_out = (roughness[:-1] < 0.5 * roughness[-1]) | (principal.drop >= _GAP_TO_NOISE)
    orders = np.flatnonzero(is_large[:-1] & stands_out) + 1
    if len(orders) and is_large[-1] and roughness[-1] < SMOOTH:
        return len(principal)
    return int(orders.max(initial=0))


def _large(principal: Principal, shapes: _Shapes, significant: int, on_floor: bool) -> int:
    """The last large component, and then the notable ones with bands of their own."""
    large = (n for n in range(significant, 0, -1) if principal.size[n - 1] >= LARGE)
    order = next((n for n in large if _is_above_noise(principal, n)), 0)
    while order and not on_floor and order < len(principal) - 1:
        is_notable = principal.size[order] >= _NOTABLE and principal.drop[order - 1] < GAP
        if not (is_notable and shapes.has_own_bands(order)):
            break
        # A source that is in few samples need not reproduce, but it must be unlike noise.
        is_real = order < significant or (
            principal.roughness[order] < 0.5 * SMOOTH
            and principal.main_row(order)[1] < _ONE_SAMPLE
            and principal.size[order] > 2 * principal.noise_edge(order + 1)
        )
        if not is_real:
            break
        order += 1
    return order


def _before_last_gap(principal: Principal, own: list[int], significant: int) -> int:
    """Distortions do not fill a gap."""
    sizes = principal.size[own if significant == len(principal) else [*own, significant]]
    gaps = np.flatnonzero(sizes[:-1] >= GAP * sizes[1:])
    return own[gaps[-1]] + 1 if len(gaps) else 0


class _Shapes:
    """What each of the leading components looks like."""

    def __init__(self, mixtures: Mixtures, principal: Principal, significant: int) -> None:
        notable = np.count_nonzero(principal.size >= _NOTABLE)
        examined = min(max(significant, int(notable)), _EXAMINED, len(principal))
        adjacent, columns = mixtures.data.grid.adjacent(), mixtures.data.shape[1]
        found = mixtures.core.distortions(examined, adjacent, _BACKGROUND_DEGREE)
        self._principal, self._own_bands = principal, found.own_bands
        noise = principal.noise_edge(significant) / principal.size[:examined]
        signal = np.maximum(1 - noise**2, _LEAST_SIGNAL)
        self._excess: dict[Cause, Array] = {
            "background": found.background / (_BACKGROUND * signal),
            "shift": found.shift / (_DISTORTED * signal),
            "bend": found.bend / (_DISTORTED * signal),
        }
        roughness = principal.roughness[: min(significant, 3)].max()
        is_shift = found.shift[1:significant] > _WHOLLY * signal[1:significant]
        is_series = bool(len(is_shift) >= _SERIES and is_shift[:_SERIES].all())
        self._can_tell = is_series or columns * np.sqrt(roughness) / np.pi > _SHARP

    def has_own_bands(self, index: int) -> bool:
        return index < len(self._own_bands) and bool(self._own_bands[index] >= _OWN_BANDS)

    def is_distortion(self, index: int) -> bool:
        return self._can_tell and index > 0 and self.cause(index) not in ("", "sample")

    def cause(self, index: int) -> Cause:
        if index >= len(self._own_bands):
            return ""
        for cause, excess in self._excess.items():
            if excess[index] > 1:
                return cause
        is_odd = (
            self._principal.samples >= ENOUGH_SAMPLES
            and self._principal.main_row(index)[1] > _ONE_SAMPLE
        )
        return "sample" if is_odd else ""
