"""Turns the arguments of `prepare` into steps, and runs them on training data."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from .._base.arguments import one_of, whole_number
from .._base.arrays import Array
from .._base.choices import BASELINES, NORMS
from .._base.errors import InputError
from .._data.dataset import Dataset
from .._data.mixtures import Mixtures, checked
from .._data.objects import DataLike, as_dataset, one_sample
from .background import Baseline, Blank
from .replay import conform
from .scaling import Normalization, ScatterCorrection, StandardNormalVariate
from .selection import RamanMask, Ranges, RayleighMask, as_half_width
from .smoothing import SavitzkyGolay
from .step import Step

STEPS: dict[str, type[Step]] = {
    step.kind: step
    for step in (
        Ranges,
        RayleighMask,
        RamanMask,
        Blank,
        Baseline,
        SavitzkyGolay,
        ScatterCorrection,
        Normalization,
        StandardNormalVariate,
    )
}
"""The registry: every step, by its name in the model file."""


def prepare(
    X: DataLike,
    *,
    ranges: ArrayLike = (),
    rayleigh: float = 0.0,
    raman: float = 0.0,
    blank: DataLike | None = None,
    baseline: str | None = None,
    smooth: int = 0,
    degree: int = 2,
    derivative: int = 0,
    msc: bool = False,
    normalize: str | None = None,
    snv: bool = False,
    threads: int | None = None,
) -> Dataset:
    """Preprocesses spectra. A model fitted to the result replays every step on new data.

    Variables that are missing (NaN or masked) in any sample are left out.

    Args:
        X: m x p, one spectrum per row.
        ranges: one (low, high) pair on the axis, or several. Only these are kept.
        rayleigh: for EEMs, masks this many nm on each side of first and second order scatter.
        raman: for EEMs, masks this many nm on each side of water's Raman line.
        blank: a spectrum to subtract, or several, whose mean is taken.
        baseline: "arpls", "airpls" or "asls": subtracts each spectrum's own baseline.
        smooth: the Savitzky-Golay window, an odd number of points. It never crosses a gap.
        degree: the degree of its polynomial.
        derivative: the derivative to take with it, per unit of the axis.
        msc: multiplicative scatter correction, against the mean of these spectra.
        normalize: "area", "length" or "maximum": scales that to 1 in each spectrum.
        snv: scales each spectrum to mean 0 and standard deviation 1, after the other steps.
        threads: the cores to use. The default is all.

    Returns:
        A `Dataset` of m rows over the variables that are left, which records the steps.
    """
    data = as_dataset(X)
    steps: list[Step] = []
    if (restriction := Ranges.of(ranges)).ranges:
        steps.append(restriction)
    if half_width := as_half_width("rayleigh", rayleigh):
        steps.append(RayleighMask(half_width=half_width))
    if half_width := as_half_width("raman", raman):
        steps.append(RamanMask(half_width=half_width))
    if blank is not None:
        steps.append(Blank(spectrum=_mean_blank(blank, data)))
    if baseline is not None:
        steps.append(Baseline(method=one_of("baseline", baseline, BASELINES)))
    smooth, derivative = (
        whole_number("smooth", smooth, 0),
        whole_number("derivative", derivative, 0),
    )
    degree = whole_number("degree", degree, derivative)
    if smooth or derivative:
        steps.append(SavitzkyGolay(window=smooth, degree=degree, derivative=derivative))
    steps += _scalings(msc, normalize, snv)
    if data.recipe and steps:
        raise InputError("these data are already prepared: give all steps in one call")
    return data if data.recipe else prepared(data, steps, threads)


def _mean_blank(blank: DataLike, data: Dataset) -> Array:
    alone = one_sample(blank, data.grid)
    blanks = conform(blank if alone is None else alone, replace(data.grid, kept=None), ())
    return np.asarray(blanks.values.mean(axis=0, dtype=float))


def _scalings(msc: bool, normalize: str | None, snv: bool) -> list[Step]:
    steps: list[Step] = [ScatterCorrection()] if msc else []
    if normalize is not None:
        steps.append(Normalization(norm=one_of("normalize", normalize, NORMS)))
    return [*steps, StandardNormalVariate()] if snv else steps


def prepared(data: Dataset, steps: Sequence[Step], threads: int | None) -> Dataset:
    """All steps choose their variables first, so that a replay needs only the final choice."""
    raw = data.preview() if steps else None
    masks = [step for step in steps if not step.changes_values]
    transforms = [step for step in steps if step.changes_values]
    for step in masks:
        data = step.selected(data)
    mixtures = checked(data, threads)
    data, recipe = mixtures.data, list(masks)
    for step in transforms:
        data = step.selected(data)
    for step in transforms:
        if data is not mixtures.data:
            mixtures = Mixtures(data, threads)
        recipe.append(step.learned(mixtures))
        data = data.changed(values=recipe[-1].applied(mixtures))
    return data.changed(recipe=tuple(recipe), raw=raw)
