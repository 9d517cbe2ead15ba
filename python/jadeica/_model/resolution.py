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
        lowest = _lowest_correlations(sources, _extremes(self.added, self.subtracted))
        return np.asarray(lowest * np.sqrt(1 - self.noise_shares))

    def profile_ambiguity(self, mixing: Array) -> Array:
        profiles = mixing.T / np.abs(mixing).max()
        return _lowest_correlations(profiles, _extremes(self.subtracted.T, self.added.T))

    def spectrum_bands(self, sources: Array) -> list[tuple[Array, Array]]:
        """Per source, the lowest and highest value of the spectra that fit as well."""
        return _envelopes(sources, self.added, self.subtracted)

    def profile_bands(self, mixing: Array) -> list[tuple[Array, Array]]:
        """To add j to spectrum i is to subtract i from the proportions of j."""
        return _envelopes(mixing.T, self.subtracted.T, self.added.T)


def _extremes(added: Array, subtracted: Array) -> Iterator[Array]:
    """Per source, the mixes of all sources that lie farthest from it: by one other, or by all."""
    for own, up, down in zip(np.eye(len(added)), added, subtracted, strict=True):
        yield own + np.vstack([up, -down, np.diag(up), -np.diag(down)])


def _lowest_correlations(rows: Array, extremes: Iterator[Array]) -> Array:
    centred = rows - rows.mean(axis=1, keepdims=True)
    moments = np.einsum("ij,kj->ik", centred, centred)
    mixes = np.array(list(extremes))
    overlaps = mixes @ moments
    sizes = np.sqrt(np.abs((overlaps * mixes).sum(axis=2) * moments.diagonal()[:, None]))
    own = np.einsum("iei->ie", overlaps)
    return np.asarray(np.clip(own / np.where(sizes > 0, sizes, 1), 0, 1).min(axis=1))


def _envelopes(rows: Array, added: Array, subtracted: Array) -> list[tuple[Array, Array]]:
    bands = []
    for row, mixes in zip(rows, _extremes(added, subtracted), strict=True):
        others = mixes @ rows
        sizes = np.abs(others).max(axis=1, keepdims=True)
        others *= np.abs(row).max() / np.where(sizes > 0, sizes, 1)
        bands.append((others.min(axis=0), others.max(axis=0)))
    return bands
