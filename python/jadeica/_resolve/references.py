"""Names sources after reference spectra."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._base.arrays import Array, Columns, component_names
from .._base.result import Result, record
from .._base.words import listed
from .._data.correlation import correlations
from .._model.fields import require_model
from .._model.model import Model
from .._model.reference_spectra import as_references

# Below this |r|, related compounds match as well as the right one does.
_GOOD = 0.85
# The next reference must be this many times as far away, in 1 - |r|.
_CLEAR = 3.0


@record
class Matches(Result):
    """Each source's most similar reference spectrum, and whether that is good enough for a name."""

    correlations: Array
    """sources x references: Pearson's r."""
    references: tuple[str, ...]
    closest: tuple[str, ...]
    """Per source, the reference with the largest |r|, however small."""
    best: tuple[str | None, ...]
    """The same, or None unless |r| is at least 0.85 and the next is three times as far from 1."""
    scores: Array
    """Per source, r with `best`, or NaN."""
    spectra: Array
    """k x p: each source's closest reference, on the model's variables."""

    def summary(self) -> str:
        return "Matches: " + listed(
            (f"IC{index + 1} {self.verdict(index)}" for index in range(len(self.best))), 20
        )

    def verdict(self, component: int) -> str:
        """What a source was found to be, in words that follow its name."""
        between, closest = self.correlations[component], self.closest[component]
        r = between[np.abs(between).argmax()]
        if self.best[component] is not None:
            return f"is {closest} (r = {r:.3f})"
        if abs(r) < _GOOD:
            return f"has no good match (closest: {closest}, r = {r:.3f})"
        rival = _rival(between, self.references)
        return (
            f"has no clear match ({closest}, r = {r:.3f}; "
            f"{self.references[rival]}, r = {between[rival]:.3f})"
        )

    def table(self) -> Columns:
        return {
            "component": component_names(len(self.best)),
            "best match": [name or "" for name in self.best],
            "closest": self.closest,
            **{
                f"r with {name}": r
                for name, r in zip(_unique(self.references), self.correlations.T, strict=True)
            },
        }


def match_sources(model: Model, references: Any) -> Matches:
    """Compares a model's sources with reference spectra, which get the model's preprocessing.

    Args:
        model: from `fit`, `refine` or `load`.
        references: one raw spectrum per row, or one alone. On another axis they are interpolated
            on the model's, which theirs must cover.

    Returns:
        `Matches`, with sources x references correlations, and a name where one is deserved.
    """
    require_model(model)
    data = as_references(references, model)
    between = correlations(model.sources, np.asarray(data.values, float))
    closest = np.abs(between).argmax(axis=1)
    named = [_deserves_a_name(row, data.names) for row in between]
    return Matches(
        correlations=between,
        spectra=np.asarray(data.values[closest], float),
        references=data.names,
        closest=tuple(data.names[place] for place in closest),
        best=tuple(
            data.names[at] if good else None for at, good in zip(closest, named, strict=True)
        ),
        scores=np.where(named, between[np.arange(len(between)), closest], np.nan),
    )


def _deserves_a_name(between: Array, names: tuple[str, ...]) -> bool:
    best = np.abs(between).max()
    if len(set(names)) == 1:
        return bool(best >= _GOOD)
    return bool(best >= _GOOD and 1 - abs(between[_rival(between, names)]) > _CLEAR * (1 - best))


def _rival(between: Array, names: tuple[str, ...]) -> int:
    """The closest reference of another name. Repeated measurements of a compound are no rivals."""
    ranking = np.argsort(-np.abs(between), kind="stable")
    return next(int(place) for place in ranking if names[place] != names[ranking[0]])


def _unique(names: tuple[str, ...]) -> list[str]:
    if len(set(names)) == len(names):
        return list(names)
    return [f"{name} ({row})" for row, name in enumerate(names)]
