"""Labels each component ok, spike, bump or noise (after Hyvärinen, Särelä and Vigário, 1999).

Shape alone cannot tell a bump from an eye blink or a narrow band, so a component is "ok" only on
evidence from outside its own fit. Shape then names what the others are.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from . import _core
from ._algorithms import AlgorithmLike, FastICA, Jade, as_algorithm
from ._arguments import Progress, as_list, as_progress, whole_number
from ._checked import balanced, checked, handle
from ._dataset import Dataset
from ._errors import InputError, NoOrderError, NumericalError
from ._fit import build
from ._grid import Grid
from ._model import Model, require_model
from ._order import select
from ._order.spectra import FEWEST_SAMPLES
from ._result import Array, Columns, Indices, Result, counted, listed, record

LABELS = ("ok", "spike", "bump", "noise")
_REPRODUCED = 0.5
_STABLE = 0.75
# Where chance reaches this kurtosis, half of the observations can reproduce nothing.
_HOPELESS = 20.0
_LARGEST_JADE = 48
_WIDEST_SPIKE = 2
# Above this Durbin-Watson value, a component is nearly as rough as white noise.
_ROUGH = 1.2
# A component stands clear of the noise floor if the next has this many times less variance.
_CLEAR_GAP = 10.0


@record
class Diagnosis(Result):
    """A label per component, and the numbers behind it."""

    labels: tuple[str, ...]
    """Each is "ok", "spike", "bump" or "noise"."""
    position: Indices
    """The column of `sources` in which the component is most intense. `table` gives its place."""
    width: Indices
    """The points in that peak, at half its height."""
    height: Array
    """That peak, in standard deviations."""
    reproduced: Array
    """The share of its variance that independent halves of the rows reproduce."""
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
        names = ("width", "height", "reproduced", "stability", "kurtosis")
        return {
            "component": [f"IC{number}" for number in range(1, len(self.labels) + 1)],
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


def diagnose(X: Any, model: Model, *, threads: int | None = None) -> Diagnosis:
    """Tells which of a model's components to trust. `X` is what the model was fitted to.

    A component is "ok" if independent halves of the rows reproduce most of it; if it is more
    peaked than overlearning can make it, even with its largest event held out; or if each half of
    the axis, fitted alone, finds it again.
    """
    require_model(model)
    data, values = checked(model.training_rows(X), threads, model.kind)
    if model.order is not None and data.shape[1] == model.sources.shape[1]:
        reference = model.sources if model.kind == "spectra" else None
        return _judge(data, model, model.sources, reference, True, threads)
    sources = model.sources if model.nonnegative else values.unmix(model.unmixing)
    return _judge(data, model, sources, *_reproducible(data, values), threads)


def compression_scan(
    X: Any,
    orders: Iterable[int] | None = None,
    algorithm: AlgorithmLike = "fastica",
    *,
    kind: str | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> CompressionScan:
    """Fits and diagnoses several orders: by default up to eight, from 2 to the rank or 100."""
    data, values = checked(X, threads, kind)
    teacher, algorithm = balanced(data, values), as_algorithm(algorithm, seed)
    if orders is None:
        rank = len(teacher.components(_core.MAX_JADE_ORDER))
        orders = np.geomspace(min(2, rank), rank, 8).round().astype(int)
    orders = tuple(
        sorted({whole_number("each order", order) for order in as_list("orders", orders)})
    )
    evidence, diagnoses = _reproducible(data, values), []
    for done, order in enumerate(orders):
        as_progress(progress)(f"Order {order}", done, len(orders))
        model = build(data, values, teacher, order, algorithm, {})
        diagnoses.append(_judge(data, model, model.sources, *evidence, threads))
    sound = [one.n_components for one in diagnoses]
    return CompressionScan(
        orders=orders, diagnoses=tuple(diagnoses), n_components=max(sound, default=0)
    )


def _reproducible(data: Dataset, values: _core.Data) -> tuple[Array | None, bool]:
    """Sources that span what halves of the rows reproduce, and whether that is clearly all."""
    if data.kind == "recording":
        return None, False
    try:
        order, teacher = select(data, values, Jade())
        return build(data, values, teacher, order, Jade(), {}).sources, order.status == "clear"
    except NoOrderError:
        # With too few rows to split, the noise floor is the only witness.
        if len(data) >= FEWEST_SAMPLES:
            return None, False
        components, _, shares = values.whiten(len(data))
        gaps = np.flatnonzero(shares[:-1] > _CLEAR_GAP * shares[1:]) + 1
        above = len(shares) if len(shares) < len(data) else max(gaps, default=0)
        return components[:above] if above else None, False


def _judge(
    data: Dataset,
    model: Model,
    sources: Array,
    reference: Array | None,
    settled: bool,
    threads: int | None,
) -> Diagnosis:
    signals = handle(Dataset(sources), threads)
    position, height, width, kurtosis, elsewhere = signals.shapes().T
    roughness = signals.durbin_watson(data.grid.adjacent())
    reproduced = np.zeros(len(sources))
    if reference is not None:
        variances = np.array([source.var() for source in sources])
        reproduced = np.clip(1 - signals.project(reference, False)[2] ** 2 / variances, 0, 1)
    # Overlearning depends on the data that the unmixing was learned on.
    size, chance = model.settings["effective_size"], model.settings["chance_kurtosis"]
    # Two wild cells in one sample are peaked in two places, and still not a source.
    spread = (kurtosis * sources.shape[1] > 3 * height**4) | (width > _WIDEST_SPIKE)
    ok = (np.minimum(kurtosis, elsewhere) > chance) & spread
    eligible = np.ones(len(sources), bool)
    if data.kind == "spectra" and 2 * len(sources) <= len(data) and reference is not None:
        # There were rows enough to reproduce it, and shot noise is peaked too.
        eligible = (roughness < _ROUGH) & (not settled)
    ok = (reproduced > _REPRODUCED) | (ok & eligible)
    undecided = ~ok & eligible & (np.abs(kurtosis) > 4.5 * model.settings["kurtosis_error"])
    stability = np.full(len(sources), np.nan)
    if undecided.any() and chance < _HOPELESS:
        stability = _stability(sources, signals.threads)
        ok |= undecided & (stability > _STABLE)
    stands_out = height > np.sqrt(2 * np.log(max(size, 2))) + 1
    labels = np.select(
        [ok, ~stands_out, width <= _WIDEST_SPIKE],
        ["ok", "noise", "spike"],
        "bump",
    )
    return Diagnosis(
        labels=tuple(labels.tolist()),
        position=position.astype(np.intp),
        width=width.astype(np.intp),
        height=height,
        reproduced=reproduced,
        stability=stability,
        kurtosis=kurtosis,
        kurtosis_elsewhere=elsewhere,
        chance_kurtosis=chance,
        effective_size=size,
        durbin_watson=roughness,
        grid=data.grid,
    )


def _stability(sources: Array, threads: int) -> Array:
    """Separates each half of the axis afresh, and finds each source's best match there."""
    order = len(sources)
    algorithm = Jade() if order <= _LARGEST_JADE else FastICA(max_iterations=200)
    found = []
    for half in np.array_split(sources, 2, axis=1):
        try:
            unmixing = handle(Dataset(half), threads).decompose(order, algorithm)["unmixing"]
        except (InputError, NumericalError):
            # Some source is absent from this half altogether.
            return np.zeros(order)
        unmixing /= np.linalg.norm(unmixing, axis=1, keepdims=True)
        found.append(unmixing[np.abs(unmixing).argmax(axis=0)])
    # Each half also resembles what was fitted to both. Only their agreement is independent.
    between = [np.vecdot(*found), *(np.diag(matches) for matches in found)]
    return np.asarray(np.abs(between).min(axis=0))
