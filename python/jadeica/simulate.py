"""Simulated data, for examples and tests. Nothing here is measured."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ._base.arguments import real_number, seed_number, whole_number
from ._base.arrays import Array
from ._base.errors import InputError
from ._data.dataset import Dataset

# Position (cm⁻¹), half-width and height of bands, after the group frequencies of an aromatic
# with one ring substituent, two with two, a cyclic alkene and an alkyne.
_BANDS = (
    ((698, 9, 1.0), (746, 10, 0.5), (1030, 9, 0.1), (1456, 13, 0.3), (1497, 8, 0.35),
     (2880, 14, 0.3), (2972, 15, 0.9), (3034, 14, 0.5), (3072, 13, 0.4)),
    ((795, 9, 1.0), (1115, 10, 0.1), (1517, 9, 0.7), (1890, 12, 0.08), (2874, 16, 0.25),
     (2930, 18, 0.6), (3015, 20, 0.45)),
    ((690, 8, 0.4), (769, 9, 1.0), (1168, 9, 0.08), (1490, 14, 0.35), (1612, 12, 0.5),
     (2868, 15, 0.2), (2926, 17, 0.55), (3028, 18, 0.45)),
    ((722, 10, 0.6), (878, 11, 1.0), (1255, 9, 0.15), (1322, 9, 0.2), (1664, 11, 0.45),
     (2985, 17, 0.75), (3078, 12, 0.3)),
    ((1340, 10, 0.45), (1440, 16, 0.35), (2240, 12, 0.15), (2862, 13, 0.45), (2921, 14, 1.0)),
)  # fmt: skip
# The same in nm: water, scatter, anthocyanin, chlorophyll, carotenoid and sugar.
_FRUIT_BANDS = (
    ((975, 45, 0.15), (1195, 50, 0.25), (1450, 70, 0.9), (1930, 70, 1.0)),
    ((380, 500, 1.0),),
    ((545, 40, 1.0),),
    ((432, 22, 0.9), (676, 20, 1.0)),
    ((470, 30, 1.0),),
    ((1580, 55, 0.8), (1770, 40, 1.0)),
)
_NOTES = ("Simulated data.",)


class Simulation(NamedTuple):
    """`data.values` is `mixing @ sources` plus noise."""

    data: Dataset
    sources: Array
    mixing: Array


def infrared(
    n_samples: int = 100, n_variables: int = 800, noise: float = 0.001, seed: int = 0
) -> Simulation:
    """The 2012 paper's experiment: five IR-like spectra, mixed in uniform random proportions.

    Args:
        n_samples, n_variables: m and p.
        noise: the standard deviation of white noise, as a share of the clean data's RMS.
        seed: the same seed gives the same data.

    Returns:
        A `Simulation`: m x p data, 5 x p sources and m x 5 proportions.
    """
    random = np.random.default_rng(seed_number(seed))
    axis = np.linspace(3700, 550, whole_number("n_variables", n_variables, 2))
    sources = _spectra(axis, _BANDS)
    mixing = random.uniform(size=(whole_number("n_samples", n_samples), len(sources)))
    values = _noisy(mixing @ sources, noise, random)
    names = [f"mixture {number}" for number in range(1, n_samples + 1)]
    data = Dataset(values, axis, names, labels=["Wavenumber (cm⁻¹)"], notes=_NOTES)
    return Simulation(data, sources, mixing)


def sparse_signals(
    n_mixtures: int = 500, n_points: int = 500, noise: float = 0.01, seed: int = 0
) -> Simulation:
    """The 1999 paper's experiment: three positively kurtotic signals in many noisy mixtures.

    Args:
        n_mixtures, n_points: m and p.
        noise: the standard deviation of white noise, as a share of the clean data's RMS.
            The default is the paper's.
        seed: the same seed gives the same data.

    Returns:
        A `Simulation`: m x p data, 3 x p sources and an m x 3 mixing matrix.
    """
    random = np.random.default_rng(seed_number(seed))
    time = np.arange(whole_number("n_points", n_points, 2))
    phases = random.uniform(0, 2 * np.pi, 2)
    sources = np.array(
        [
            np.sin(time / 23.0 + phases[0]) ** 201,
            np.sin(time / 1.1) * np.exp(12 * np.cos(time / 37.0 + phases[1])),
            random.normal(size=n_points) ** 3,
        ]
    )
    sources /= sources.std(axis=1, keepdims=True)
    mixing = random.normal(size=(whole_number("n_mixtures", n_mixtures), len(sources)))
    values = _noisy(mixing @ sources, noise, random)
    return Simulation(Dataset(values, time, labels=["Time"], notes=_NOTES), sources, mixing)


def fluorescence(n_samples: int = 320, noise: float = 0.01, seed: int = 0) -> Simulation:
    """EEMs like the 2012 paper's oils: 126 x 111, with seven major and ten minor fluorophores.

    The minor ones are about equally strong, so blocks find them in different orders, and their
    agreement dips before it recovers at 17.

    Args:
        n_samples: m.
        noise: the standard deviation of white noise, as a share of the clean data's RMS.
        seed: the same seed gives the same data.

    Returns:
        A `Simulation`: m x 13,986 unfolded data, 17 sources and m x 17 proportions.
    """
    random = np.random.default_rng(seed_number(seed))
    emission, excitation = np.arange(300.0, 551, 2), np.arange(280.0, 501, 2)
    absorbed = random.permutation(np.linspace(290, 440, 17))
    emitted = absorbed + random.uniform(25, 100, 17)
    across, down = (
        np.exp2(-(((axis - centres[:, None]) / random.uniform(8, 18, (17, 1))) ** 2))
        for axis, centres in ((excitation, absorbed), (emission, emitted))
    )
    sources = (down[:, :, None] * across[:, None, :]).reshape(17, -1)
    sources /= sources.std(axis=1, keepdims=True)
    strengths = np.append(np.geomspace(1, 0.15, 7), np.full(10, 0.03))
    mixing = random.uniform(size=(whole_number("n_samples", n_samples), 17)) * strengths
    values = _noisy(mixing @ sources, noise, random).reshape(-1, len(emission), len(excitation))
    labels = ["Emission (nm)", "Excitation (nm)"]
    return Simulation(
        Dataset(values, emission, axis2=excitation, labels=labels, notes=_NOTES), sources, mixing
    )


def fruit(n_samples: int = 94, noise: float = 0.002, seed: int = 0) -> Simulation:
    """Visible and near-IR spectra like the 2012 paper's apples: six broad sources, 217 points.

    Every second sample is a red face, and holds a pigment that the others lack.

    Args:
        n_samples: m.
        noise: the standard deviation of white noise, as a share of the clean data's RMS.
        seed: the same seed gives the same data.

    Returns:
        A `Simulation`: m x 217 data, 6 x 217 sources and m x 6 proportions.
    """
    random = np.random.default_rng(seed_number(seed))
    axis = np.linspace(380, 2000, 217)
    sources = _spectra(axis, _FRUIT_BANDS)
    mixing = random.uniform(0.3, 1, (whole_number("n_samples", n_samples), 6)) * [
        3,
        1.5,
        1,
        0.4,
        0.3,
        0.3,
    ]
    mixing[1::2, 2] = 0
    metadata = {"face": np.resize(["red", "green"], n_samples)}
    values = _noisy(mixing @ sources, noise, random)
    return Simulation(
        Dataset(values, axis, metadata=metadata, labels=["Wavelength (nm)"], notes=_NOTES),
        sources,
        mixing,
    )


def recording(n_channels: int = 16, n_points: int = 20_000, seed: int = 0) -> Simulation:
    """A recording at 200 Hz with a source per channel: blinks, a heart, and bursts of activity.

    Args:
        n_channels, n_points: m and p.
        seed: the same seed gives the same data.

    Returns:
        A `Simulation`: m x p data, m x p sources and an m x m mixing matrix.
    """
    random = np.random.default_rng(seed_number(seed))
    count = whole_number("n_channels", n_channels, 2)
    time = np.arange(whole_number("n_points", n_points, 200)) / 200
    loudness = np.exp(0.6 * random.normal(size=(count, n_points // 50 + 1)))
    sources = random.normal(size=(count, n_points)) * np.repeat(loudness, 50, axis=1)[:, :n_points]
    blinks = np.convolve(random.uniform(size=n_points) < 0.002, np.hanning(40), "same")
    sources[0] = 0.02 * sources[0] + blinks
    sources[1] = 0.02 * sources[1] + np.cos(np.pi * 1.17 * time) ** 400
    sources /= sources.std(axis=1, keepdims=True)
    mixing = random.normal(size=(count, count))
    mixing[:, 0] *= 3
    names = [f"EEG {number}" for number in range(1, count + 1)]
    data = Dataset(
        mixing @ sources, time, names, labels=["Time (s)"], kind="recording", notes=_NOTES
    )
    return Simulation(data, sources, mixing)


def _spectra(axis: Array, compounds: Sequence[Sequence[tuple[float, float, float]]]) -> Array:
    return np.array(
        [
            sum(height * _band((axis - centre) / width) for centre, width, height in bands)
            for bands in compounds
        ]
    )


def _band(distance: Array) -> Array:
    """Half Gaussian and half Lorentzian, by distance in half-widths."""
    return 0.5 * np.exp2(-(distance**2)) + 0.5 / (1 + distance**2)


def _noisy(clean: Array, noise: float, random: np.random.Generator) -> Array:
    if real_number("noise", noise) < 0:
        raise InputError(f"noise must be 0 or more, not {noise!r}")
    return np.asarray(clean + noise * np.sqrt(np.mean(clean**2)) * random.normal(size=clean.shape))
