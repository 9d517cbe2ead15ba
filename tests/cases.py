"""Simulated mixtures with a known number of sources, spoiled as measured spectra are."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

FAULTS = (
    "smooth noise",
    "loud stretch",
    "loud edge",
    "shot noise",
    "cosmic rays",
    "uneven samples",
    "minor source",
    "closure",
    "alternation",
    "duplicates",
    "baselines",
    "odd sample",
    "few samples",
)


def bands(random, count, points=700):
    axis = np.arange(points)
    centres = random.uniform(20, points - 20, (count, 7, 1))
    widths, heights = random.uniform(1.5, 9, centres.shape), random.uniform(size=centres.shape)
    sources = (heights / (1 + ((axis - centres) / widths) ** 2)).sum(axis=1)
    return sources / sources.max(axis=1, keepdims=True)


def spoiled(faults, seed):
    """The data, and the number of sources in them."""
    random = np.random.default_rng([seed, *map(FAULTS.index, faults)])
    count = int(random.integers(2, 7))
    rows = 30 if "few samples" in faults else int(random.integers(60, 130))
    *sources, contaminant = bands(random, count + 1)
    amounts = random.uniform(size=(rows, count))
    if "minor source" in faults:
        amounts[:, -1] /= 25
    if "alternation" in faults:
        amounts[::2, 0] = 0
    if "closure" in faults:
        amounts /= amounts.sum(axis=1, keepdims=True)
    clean = amounts @ sources
    noise = 4e-4 * random.normal(size=clean.shape)
    if "smooth noise" in faults:
        noise = 3 * gaussian_filter1d(noise, 3)
    if "loud stretch" in faults:
        noise[:, 300:350] *= 5
    if "loud edge" in faults:
        noise[:, -12:] *= np.geomspace(1, 100, 12)
    if "shot noise" in faults:
        noise *= np.sqrt(0.1 + clean / clean.mean())
    if "uneven samples" in faults:
        noise *= random.lognormal(0, 0.5, (rows, 1))
    X = clean + noise
    if "baselines" in faults:
        X += random.normal(size=(rows, 1))
    if "odd sample" in faults:
        X[5] += contaminant
    if "cosmic rays" in faults:
        X[random.integers(rows, size=4), random.integers(700, size=4)] += [0.5, 3, 20, 100]
    if "duplicates" in faults:
        X = np.vstack([X, X[10:]])
    return X, count


def fading(seed, strength, rows=80, columns=700):
    """Data whose last source has this size, in noise deviations per sample; and the number."""
    random = np.random.default_rng(seed)
    count = int(random.integers(2, 7))
    sources, amounts = bands(random, count, columns), random.uniform(size=(rows, count))
    others = np.vstack([sources[:-1], np.ones(columns)])
    own = sources[-1] - sources[-1] @ np.linalg.pinv(others) @ others
    amounts[:, -1] *= 1e-3 * strength / np.linalg.norm(own) / amounts[:, -1].std()
    return amounts @ sources + 1e-3 * random.normal(size=(rows, columns)), count
