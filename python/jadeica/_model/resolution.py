"""What `refine` found out about its own answer."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from .._base.arrays import Array
from .._base.result import record


@record
class Resolution:
    evidence: str
    """What pinned it down: "bands" that belong to one source, or "samples" that lack one."""
    spectra_held: bool
    """Whether the sources are clipped at zero. They are not if that would spoil the fit."""
    amounts_held: bool
    """The same for the proportions."""
    closure: bool
    """Whether the sources are scaled so that each sample's proportions sum to about 1."""
    lack_of_fit_before: float
    added: Array
    """k x k: the multiple of source j that could be added to source i, with as good a fit."""
    subtracted: Array
    """And that could be subtracted from it."""
    noise_shares: Array
    """k: the share of each source's variance that is noise."""

    def ambiguity(self, sources: Array) -> Array:
        centred = sources - sources.mean(axis=1, keepdims=True)
        moments = np.einsum("ij,kj->ik", centred, centred)
        lowest = np.ones(len(sources))
        for index, mixes in enumerate(_extremes(self.added, self.subtracted)):
            overlaps = np.einsum("ij,jk->ik", mixes, moments)
            variances = np.maximum((overlaps * mixes).sum(axis=1), np.finfo(float).tiny)
            lowest[index] = (overlaps[:, index] / np.sqrt(variances * moments[index, index])).min()
        return np.clip(lowest * np.sqrt(1 - self.noise_shares), 0, 1)

    def spectrum_bands(self, sources: Array) -> list[tuple[Array, Array]]:
        """Per source, the lowest and highest value of the spectra that fit as well."""
        return _envelopes(sources, self.added, self.subtracted)

    def profile_bands(self, mixing: Array) -> list[tuple[Array, Array]]:
        """To add j to spectrum i is to subtract i from the proportions of j."""
        return _envelopes(mixing.T, self.subtracted.T, self.added.T, all_at_once=False)


def _extremes(added: Array, subtracted: Array, all_at_once: bool = True) -> Iterator[Array]:
    """Per source, the mixes of all sources that lie farthest from it.

    Additions draw on different proportions, so they can be made at once. Subtractions cannot.
    """
    for index, own in enumerate(np.eye(len(added))):
        together = added[index] if all_at_once else np.zeros_like(own)
        yield own + np.vstack([together, np.diag(added[index]), -np.diag(subtracted[index])])


def _envelopes(
    rows: Array, added: Array, subtracted: Array, all_at_once: bool = True
) -> list[tuple[Array, Array]]:
    bands = []
    for row, mixes in zip(rows, _extremes(added, subtracted, all_at_once), strict=True):
        others = mixes @ rows
        sizes = np.abs(others).max(axis=1, keepdims=True)
        others *= np.abs(row).max() / np.where(sizes > 0, sizes, 1)
        bands.append((others.min(axis=0), others.max(axis=0)))
    return bands
