"""Well-written NumPy and scikit-learn versions of the jobs that have no peer library."""

import numpy as np
from common import fastica, fastica_sweep
from scipy.ndimage import uniform_filter1d
from scipy.optimize import linear_sum_assignment
from scipy.signal import lfilter
from scipy.stats import kurtosis


def centred(X):
    return X - X.mean(axis=1, keepdims=True, dtype=float)


def principal(X):
    """The centred data, and the eigenpairs of the smaller Gram matrix, descending."""
    C = centred(X)
    values, vectors = np.linalg.eigh(C @ C.T if len(C) <= C.shape[1] else C.T @ C)
    return C, values[::-1], vectors[:, ::-1]


def whiten(X, order, parts=None):
    C, values, vectors = parts or principal(X)
    if len(C) > C.shape[1]:
        return vectors[:, :order].T * np.sqrt(C.shape[1])
    return (vectors[:, :order] * np.sqrt(C.shape[1] / values[:order])).T @ C


def fit(X, order):
    """scikit-learn forms a samples x samples matrix, so tall data are whitened for it first."""
    if len(X) <= X.shape[1]:
        return fastica(X, order)
    sources = fastica(whiten(X, order), order)
    return project(X, sources), sources


def blocks(X, limit, count=2):
    if len(X) > X.shape[1] * count:
        X = np.stack([whiten(X[first::count], limit) for first in range(count)], axis=1)
        X = X.reshape(-1, X.shape[-1]) * np.repeat(np.arange(limit, 0, -1), count)[:, None]
    return fastica_sweep(X, limit, count)


def residual_criteria(X, limit):
    """Durbin-Watson and SSR for all orders by expanding the squares, with no residual formed."""
    C, *_ = parts = principal(X)
    Z = whiten(X, limit, parts) / np.sqrt(X.shape[1])
    scores, steps, step_basis = C @ Z.T, np.diff(C), np.diff(Z)
    squares = np.vecdot(C, C)[:, None] - np.cumsum(scores**2, axis=1)
    overlap = step_basis @ step_basis.T
    gains = scores * (
        scores @ (2 * np.triu(overlap, 1) + np.diag(np.diag(overlap))) - 2 * steps @ step_basis.T
    )
    return (np.vecdot(steps, steps)[:, None] + gains.cumsum(axis=1)) / squares, squares.sum(axis=0)


def kmo(X, limit):
    _, values, vectors = principal(X)

    def squared_correlations(order, weights):
        matrix = (vectors[:, order:] * weights[order:]) @ vectors[:, order:].T
        scales = 1 / np.diag(matrix)
        return scales @ matrix**2 @ scales - len(matrix)

    plain, partial = (
        np.array([squared_correlations(n, w) for n in range(limit + 1)])
        for w in (values, 1 / values)
    )
    return plain / (plain + partial)


def sources_of(X, order):
    found = fit(X, order)
    return found[1] if isinstance(found, tuple) else found


def westad(X, order):
    whole, variance = sources_of(X, order), 0
    for first in range(3):
        own = sources_of(X[first::3], order)
        between = whole @ own.T
        rows, columns = linear_sum_assignment(-np.abs(between))
        variance += (own[columns] * np.sign(between[rows, columns])[:, None] - whole) ** 2
    return 2 / 3 * variance


def sonic(X, order):
    random = np.random.default_rng(0)
    sets = [X, *(random.standard_normal((order, X.shape[1])) for _ in range(10))]
    # FastICA never converges on noise, and its 200 steps would only flatter us on long data.
    found = [sources_of(X, order), *(fastica(noise, order, max_iter=10) for noise in sets[1:])]
    return [np.sort(kurtosis(sources, axis=1) ** 2) for sources in found]


def correlation_with(X, limit, y):
    return [
        np.abs(np.corrcoef(project(X, sources_of(X, n)).T, y)[-1, :-1]).max()
        for n in range(1, limit + 1)
    ]


def project(X, sources):
    return X @ np.linalg.pinv(np.vstack([sources, np.ones(X.shape[1])]))[:, :-1]


def residuals(X, sources):
    design = np.vstack([sources, np.ones(X.shape[1])])
    return X - (X @ np.linalg.pinv(design)) @ design


def effective_sample_size(X):
    Z = whiten(X, min(128, len(X), X.shape[1] - 1))
    power = np.abs(np.fft.rfft(Z)) ** 2
    correlations = np.fft.irfft(power.mean(axis=0))
    return X.shape[1] / np.sum((correlations / correlations[0]) ** 2)


def highpass(X, width):
    return X - uniform_filter1d(X, width, output=float)


def ar_whiten(X, order):
    C = centred(X)
    C /= np.linalg.norm(C, axis=1, keepdims=True)
    correlations = np.array(
        [np.vecdot(C[:, lag:], C[:, : C.shape[1] - lag]).mean() for lag in range(order + 1)]
    )
    lags = np.abs(np.subtract.outer(np.arange(order), np.arange(order)))
    return lfilter(np.append(1, -np.linalg.solve(correlations[lags], correlations[1:])), 1, X)


def snv(X):
    C = centred(X)
    C /= C.std(axis=1, ddof=1, keepdims=True)
    return C
