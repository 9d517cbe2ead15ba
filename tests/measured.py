"""Public sets of measured mixtures whose composition is known."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment


class Known(NamedTuple):
    name: str
    values: np.ndarray
    count: int
    amounts: np.ndarray | None
    spectra: np.ndarray | None


def known_sets(folder):
    """Every archive in the folder that states how many chemicals it holds."""
    for path in sorted(folder.glob("*.npz")):
        with np.load(path) as archive:

            def first(*keys):
                return next((archive[key] for key in keys if key in archive), None)

            count = first("k_true", "k_literature")
            if not count:
                continue
            values, amounts = archive["X"].astype(float), first("A_true", "A_partial")
            if "included" in archive:
                values = values[archive["included"]]
                amounts = None if amounts is None else amounts[archive["included"]]
            yield Known(
                path.stem, values, int(count), amounts, first("S_true", "S_partial", "S_ref")
            )


def resolution_error(known, amounts, spectra):
    """The mean of 1 - |r| over the known amounts and spectra that a linear model could reach."""
    flat = known.values.reshape(len(known.values), -1)
    present = np.isfinite(flat).all(axis=0)
    scores = np.linalg.svd(flat[:, present], full_matrices=False)[0][:, : known.count + 1].T
    pairs = []
    if known.amounts is not None:
        pairs.append((known.amounts.reshape(len(flat), -1).T, scores, amounts.T))
    if known.spectra is not None:
        truth = known.spectra.reshape(len(known.spectra), -1)[:, present]
        pairs.append((truth, scores @ flat[:, present], spectra))
    errors = []
    for truth, basis, found in pairs:
        truth = truth[np.ptp(truth, axis=1) > 1e-9 * np.abs(truth).max()]
        basis = np.vstack([basis, np.ones(basis.shape[1])])
        best = truth @ np.linalg.pinv(basis) @ basis
        truth = truth[[np.corrcoef(a, b)[0, 1] >= 0.95 for a, b in zip(truth, best, strict=True)]]
        if len(truth):
            r = np.nan_to_num(np.abs(np.corrcoef(truth, found)[: len(truth), len(truth) :]))
            errors.append(1 - r[linear_sum_assignment(-r)].sum() / len(truth))
    return np.mean(errors) if errors else None


def is_right(found, count):
    """A background is usually there too, so one more than the chemicals is right as well."""
    return count <= found <= count + 1
