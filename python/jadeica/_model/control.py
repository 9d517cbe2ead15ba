"""Quality control: is a new spectrum like those that the model was fitted to?

Q measures what the sources leave of it, and T² how unusual its proportions are. Both limits are
set on the training samples as each would be if it had been left out of the fit.
"""

from __future__ import annotations

from statistics import NormalDist
from typing import Any

import numpy as np

from .._base.arrays import Array, Columns, Flags, by_component
from .._base.errors import InputError
from .._base.result import Result, record
from .._base.words import counted, listed
from .._data.correlation import correlations
from .._data.dataset import Dataset
from .._data.grid import Grid
from .._data.mixtures import Mixtures, for_a_pass
from .._data.objects import DataLike, one_sample
from .fields import ModelFields
from .projection import ROUNDING, expected_residual, fitted, less_components
from .reference_spectra import as_references

# A new sample is unexplained when its residual is this many times the training data's.
_UNEXPLAINED = 3.0
# A limit needs this many more samples than components, and gains nothing from more than the most.
_SPARE_SAMPLES, _MOST_SAMPLES = 4, 2000
# The residual spectra of this many flagged samples are kept, the largest first.
_MOST_RESIDUALS = 12
# A reference is named if its r with a residual is this high, and this many times that of chance.
_LIKE, _OVER_CHANCE = 0.3, 5.0


@record
class Projection(Result):
    """New spectra, fitted with a model's sources and held against its control limits."""

    proportions: Array
    """n x k."""
    offsets: Array
    misfit: Array
    """Each residual, as a multiple of what an ordinary new sample would leave."""
    q: Array
    """The sum of each spectrum's squared residuals, over 1 + its leverage."""
    t2: Array
    """Hotelling's T² of its proportions."""
    q_limit: float
    t2_limit: float
    """Infinite if the model has too few samples to set it."""
    confidence: float
    names: tuple[str, ...]
    grid: Grid
    residuals: dict[int, Array]
    """By row, the residual spectra of the samples that are furthest over the Q limit."""
    suspects: dict[int, tuple[str, float]]
    """By row, a reference that is like such a residual, and their r."""
    notes: tuple[str, ...]

    @property
    def unexplained(self) -> Flags:
        """Where the misfit is above 3: the sample holds something that the model does not."""
        return self.misfit > _UNEXPLAINED

    @property
    def flagged(self) -> Flags:
        """Per sample: whether it is outside either control limit."""
        return (self.q > self.q_limit) | (self.t2 > self.t2_limit)

    def verdict(self, row: int) -> str:
        """Why a sample is flagged, or nothing."""
        reasons = ["unusual proportions"] if self.t2[row] > self.t2_limit else []
        if self.q[row] > self.q_limit:
            name, r = self.suspects.get(row, ("", 0))
            reasons.append(f"a residual like {name}, r = {r:.2f}" if name else "a large residual")
        return "; ".join(reasons)

    def summary(self) -> str:
        rows = np.flatnonzero(self.flagged).tolist()
        head = (
            f"{len(rows)} of {counted(len(self.q), 'sample')} flagged at {100 * self.confidence:g}%"
        )
        details = listed((f"{self.names[row]} ({self.verdict(row)})" for row in rows), 12)
        return f"{head}: {details}." if rows else f"{head}."

    def table(self) -> Columns:
        return {
            "sample": self.names,
            **by_component(self.proportions.T),
            "misfit": self.misfit,
            "unexplained": self.unexplained.astype(int),
            "Q": self.q,
            "T2": self.t2,
            "flagged": self.flagged.astype(int),
            "why": [self.verdict(row) if is_out else "" for row, is_out in enumerate(self.flagged)],
        }


def _limit_rows(count: int) -> slice:
    return slice(None, None, 1 + (count - 1) // _MOST_SAMPLES)


def training_residuals(mixtures: Mixtures, sources: Array, nonnegative: bool) -> Array:
    data, rows = mixtures.data, _limit_rows(len(mixtures.data))
    if rows.step > 1:
        cells = [
            (row // rows.step, column, value)
            for row, column, value in mixtures.replaced
            if row % rows.step == 0
        ]
        mixtures = Mixtures(
            Dataset(data.values[rows]), mixtures.threads, cells, mixtures.variable_weights
        )
    return mixtures.core.project(sources, nonnegative).misfit


def plain_residuals(mixtures: Mixtures, mixing: Array, sources: Array) -> Array:
    """The same for the sources of a plain fit. They are uncorrelated, which can spare the pass."""
    spreads = mixtures.core.row_spreads()
    if spreads is None or not spreads.all():
        return training_residuals(mixtures, sources, False)
    explained = ((mixing / spreads[:, None]) ** 2).sum(axis=1)
    return np.asarray(spreads * np.sqrt(np.maximum(1 - explained, 0)))[_limit_rows(len(spreads))]


def projection_of(
    model: ModelFields, X: DataLike, confidence: float, references: Any, threads: int | None
) -> Projection:
    if not (isinstance(confidence, float) and 0.5 <= confidence < 1):
        raise InputError(f"confidence must be a share such as 0.99, not {confidence!r}")
    alone = one_sample(X, model.grid)
    fit = fitted(model, X if alone is None else alone, threads)
    # Each of the two limits takes half of the false alarms.
    risk, notes = (1 - confidence) / 2, fit.data.notes
    limit, (t2, t2_limit) = _residual_limit(model, risk), _hotelling(model, fit.proportions, risk)
    if limit is None:
        limit = _UNEXPLAINED * expected_residual(model)
        notes = (
            *notes,
            "The Q limit is a misfit of 3: the model has too few samples, or is from 0.1.0.",
        )
    # The sources' own errors leave more of a sample that lies far out, up to the limit of T².
    rows = len(model.mixing)
    leverage = 1 / rows + np.minimum(t2, t2_limit) / (rows - 1) if np.isfinite(t2_limit) else 0
    residual = fit.residual / np.sqrt(1 + leverage)
    worst = np.argsort(-residual, kind="stable")[:_MOST_RESIDUALS]
    worst = worst[residual[worst] > limit]
    left = np.zeros((0, model.sources.shape[1]))
    if len(worst):
        left = less_components(
            fit.data.select(worst), fit.proportions[worst], model.sources, fit.offsets[worst], 1
        )
    suspects = [None] * len(worst) if references is None else _suspects(model, left, references)
    count = model.sources.shape[1]
    with np.errstate(over="ignore"):
        q, q_limit = count * residual**2, float(count * np.square(limit))
    return Projection(
        proportions=fit.proportions,
        offsets=fit.offsets,
        misfit=fit.residual / expected_residual(model),
        q=q,
        t2=t2,
        q_limit=q_limit,
        t2_limit=t2_limit,
        confidence=confidence,
        names=fit.data.names,
        grid=model.grid,
        residuals=dict(zip(worst.tolist(), left, strict=True)),
        suspects={row: found for row, found in zip(worst.tolist(), suspects, strict=True) if found},
        notes=notes,
    )


def _residual_limit(model: ModelFields, risk: float) -> float | None:
    rows, count = model.mixing.shape
    if model.training_residuals is None or rows < count + _SPARE_SAMPLES:
        return None
    # Left out, a sample has its residual, and 1 + its leverage, larger by 1 / (1 - h).
    leverage = (np.linalg.qr(model.mixing)[0] ** 2).sum(axis=1)[_limit_rows(rows)]
    left_out = model.training_residuals / np.sqrt(np.maximum(1 - leverage, 1 / rows))
    floor = ROUNDING * np.abs(model.mixing).max()
    return float(np.exp(_upper_limit(np.log(np.maximum(left_out, floor)), risk)))


def _hotelling(model: ModelFields, proportions: Array, risk: float) -> tuple[Array, float]:
    (rows, count), unit = model.mixing.shape, np.abs(model.mixing).max()
    centre = model.mixing.mean(axis=0)
    centred = (model.mixing - centre) / unit
    scatter = centred.T @ centred + rows * ROUNDING**2 * np.eye(count)
    whitener = np.linalg.inv(np.linalg.cholesky(scatter)).T
    t2 = (rows - 1) * (((proportions - centre) / unit @ whitener) ** 2).sum(axis=1)
    if rows < count + _SPARE_SAMPLES:
        return t2, np.inf
    own = ((centred[_limit_rows(rows)] @ whitener) ** 2).sum(axis=1) * rows / (rows - 1)
    left_out = (rows - 2) * rows / (rows - 1) * own / np.maximum(1 - own, 1 / rows)
    # The cube root of a sum of squares is nearly Gaussian.
    return t2, max(_upper_limit(np.cbrt(left_out), risk) ** 3, _gaussian_t2(rows, count, risk))


def _gaussian_t2(rows: int, count: int, risk: float) -> float:
    """Hotelling's limit for a new sample, with Paulson's approximation of the quantile of F."""
    z, a, b = NormalDist().inv_cdf(1 - risk), 2 / (9 * count), 2 / (9 * (rows - count))
    leading = (1 - b) ** 2 - z * z * b
    if leading <= 0:
        return 0.0
    half = (1 - a) * (1 - b)
    root = (half + np.sqrt(half**2 - leading * ((1 - a) ** 2 - z * z * a))) / leading
    return float(count * (rows**2 - 1) / (rows * (rows - count)) * root**3)


def _upper_limit(values: Array, risk: float) -> float:
    """Student's limit for one more value, or the values' own quantile if their tail is longer."""
    z, freedom = NormalDist().inv_cdf(1 - risk), len(values) - 1
    student = z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)
    gaussian = values.mean() + student * values.std(ddof=1) * np.sqrt(1 + 1 / len(values))
    return float(max(gaussian, np.quantile(values, 1 - risk, method="lower")))


def _suspects(model: ModelFields, residuals: Array, references: Any) -> list[Any]:
    """The sources absorb part of a contaminant, so they are taken out of the references too."""
    library = as_references(references, model)
    if not len(residuals):
        return []
    fit = for_a_pass(library, 1, model.variable_weights).core.project(model.sources, False)
    own = less_components(library, fit.proportions, model.sources, fit.offsets, 1)
    weights = 1 if model.variable_weights is None else model.variable_weights
    least = max(_LIKE, _OVER_CHANCE / np.sqrt(own.shape[1]))
    between = np.nan_to_num(correlations(residuals * weights, own * weights))
    return [
        (library.names[row.argmax()], float(row.max())) if row.max() >= least else None
        for row in between
    ]
