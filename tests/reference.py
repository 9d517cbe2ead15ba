"""Plain NumPy versions of the mathematics, sharing nothing with the core."""

import itertools

import numpy as np


def centre(X):
    return X - X.mean(axis=1, keepdims=True)


def whiten(X, k):
    return np.linalg.svd(centre(X), full_matrices=False)[2][:k] * np.sqrt(X.shape[1])


def cumulant_matrices(Z):
    k, p = Z.shape
    products = (Z[:, None] * Z[None]).reshape(k * k, p)
    moments = (products @ products.T / p).reshape(k, k, k, k)
    pairings = ("ij,kl->ijkl", "ik,jl->ijkl", "il,jk->ijkl")
    gaussian = sum(np.einsum(pairing, np.eye(k), np.eye(k)) for pairing in pairings)
    return (moments - gaussian).reshape(k, k, k * k)


def contrast(sources):
    """JADE's criterion: the squared diagonals of all cumulant matrices."""
    return float((np.einsum("iir->ir", cumulant_matrices(centre(sources))) ** 2).sum())


def jade(X, k, tolerance=1e-9):
    """Centred sources, by cyclic Jacobi rotations of all k² cumulant matrices."""
    Z = whiten(X, k)
    M, V = cumulant_matrices(Z), np.eye(k)
    for _ in range(5000):
        largest = 0.0
        for p, q in itertools.combinations(range(k), 2):
            on, off = M[p, p] - M[q, q], M[p, q] + M[q, p]
            angle = np.arctan2(2 * on @ off, on @ on - off @ off) / 4
            largest = max(largest, abs(angle))
            G = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
            V[[p, q]] = G @ V[[p, q]]
            M[[p, q]] = np.tensordot(G, M[[p, q]], 1)
            M[:, [p, q]] = G @ M[:, [p, q]]
        if largest < tolerance:
            return V @ Z
    raise AssertionError("the reference did not converge")


def residuals(X, sources):
    """What least squares on the sources and an intercept leaves."""
    design = np.vstack([sources, np.ones(X.shape[1])]).T
    return X - (design @ np.linalg.lstsq(design, X.T)[0]).T


def durbin_watson(rows):
    return (np.diff(rows) ** 2).sum(axis=1) / (rows**2).sum(axis=1)


def correlation_vector(models):
    """The paper's recipe, word for word: all |r|, sorted, past the ones, every second value."""
    n, blocks = len(models[0]), len(models)
    ordered = np.sort(np.abs(np.corrcoef(np.vstack(models))).ravel())[::-1]
    return ordered[n * blocks : n * blocks + n * (blocks**2 - blocks) : 2]


def correlations(A, B):
    return np.abs(np.corrcoef(A, B)[: len(A), len(A) :])


def mismatch(A, B):
    """1 - |r| for the row of A that has the worst best match in B."""
    return float(1 - correlations(A, B).max(axis=1).min())
