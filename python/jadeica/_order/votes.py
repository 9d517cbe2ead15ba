"""Counts the evidence of the splits, and puts the verdict into words."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .. import _core
from .._base.words import counted, listed
from . import limits

# The rivals and earlier peaks that are named.
_MOST_NAMED = 2


class Verdict(NamedTuple):
    status: str
    rivals: tuple[int, ...]
    finding: str
    """A sentence on the highest order that reproduces."""
    beyond: str
    """And on what lies past it."""


class Votes:
    """The evidence of several splits for orders 1 to `limit`."""

    def __init__(
        self, rounds: Sequence[_core.Comparisons], limit: int, effective_variables: float
    ) -> None:
        self.limit, self.effective_variables = limit, effective_variables
        # Orders past the rank of a half have no model there, and count as failures.
        self.rank = max(one.rank for one in rounds)
        reached = slice(max(self.rank, 1))
        self.agreement = np.vstack([one.agreement[:, reached] for one in rounds])
        shared = np.vstack([one.shared[:, reached] for one in rounds])
        spiky_splits = np.vstack([one.spiky[:, reached] for one in rounds]).sum(axis=0)
        middle = len(self.agreement) // 2
        self.median = np.sort(self.agreement, axis=0)[middle]
        self._shared = np.sort(shared, axis=0)[middle]

        # Fisher's z of random vectors, in the dimensions that the lower orders leave.
        freedom = np.maximum(self.effective_variables - np.arange(len(self.median)) - 1.5, 0.1)
        self._chance = np.minimum(np.tanh(limits.CHANCE_DEVIATIONS / np.sqrt(freedom)), 0.999)
        self.threshold = np.maximum(self._chance, limits.PASS)
        self.spiky = 2 * spiky_splits > (self.agreement > limits.HINT).sum(axis=0)
        self.share = ((self.agreement >= self.threshold) & ~self.spiky).mean(axis=0)
        self.passing = [int(index) + 1 for index in np.flatnonzero(self.share > 0.5)]
        self.answer = max(self.passing, default=0)
        # Below the answer, what is still loud is the sources to come, and not noise.
        self.spiky[: self.answer] = False

    @property
    def divided(self) -> bool:
        deciding = self.share[max(self.answer - 1, 0) :]
        return bool(((deciding > 0) & (deciding < 1)).any())

    @property
    def shared_directions(self) -> int:
        """Directions that the halves share a little past the answer, separable or not."""
        return int(self._shared[: self.answer + limits.LOOK_AHEAD][-1])

    @property
    def overlearned(self) -> list[int]:
        return [
            int(n) + 1
            for n in np.flatnonzero(self.spiky & (self.median > limits.MISLEADING_SPIKES))
        ]

    def support(self, order: int) -> float:
        """The share of splits in which `order` passes or, for 0, in which the best order fails."""
        return float(self.share[order - 1 : order].sum() if order else 1 - self.share.max())

    def _higher_rivals(self) -> list[int]:
        hinted = (self.median > np.maximum(limits.HINT, limits.HINT_OF_CHANCE * self._chance)) | (
            self.share > limits.HINT_SHARE
        )
        orders = [int(n) + 1 for n in np.flatnonzero(hinted & ~self.spiky) if n >= self.answer]
        if not orders and not self.overlearned and self.shared_directions > self.answer:
            return [self.shared_directions]
        return sorted(orders, key=lambda n: -self.median[n - 1])[:_MOST_NAMED]

    def _earlier_peaks(self) -> list[int]:
        passed = self.share > 0.5
        return [n for n in range(self.answer - 2, 1, -1) if passed[n - 1] and not passed[n]]

    def verdict(self) -> Verdict:
        answer, splits, higher = self.answer, len(self.agreement), self._higher_rivals()
        if answer == 0:
            best = int(np.where(self.spiky, 0, self.median).argmax())
            return Verdict(
                "none",
                tuple(higher),
                f"No order up to {len(self.median)} gives the same real components in independent "
                f"halves of the samples (at best {self.median[best]:.2f}, at order {best + 1}).",
                "The data may be noise, or too few samples may share each source.",
            )
        score, share = self.median[answer - 1], self.share[answer - 1]
        finding = (
            f"With {counted(answer)}, independent halves of the samples give the same sources in "
            f"{round(share * splits)} of {splits} random splits (weakest agreement {score:.2f})."
        )
        weak = score < limits.CLEAR_AGREEMENT or share < limits.CLEAR_SHARE
        status = "at_limit" if answer == self.limit else "ambiguous" if higher or weak else "clear"
        earlier = self._earlier_peaks()[:_MOST_NAMED]
        beyond = self._beyond(higher, weak)
        if self.overlearned:
            beyond += (
                f" The agreement at order {listed(self.overlearned, 4)} rests on one-point spikes, "
                "which are overlearned noise."
            )
        elif earlier:
            beyond += f" Agreement also peaks at order {earlier[0]}, then dips and recovers."
        lower = self.passing[-2:-1] if weak else []
        return Verdict(status, (*higher, *lower, *earlier), finding, beyond)

    def _beyond(self, higher: list[int], weak: bool) -> str:
        if self.answer == self.limit:
            return (
                "That is the highest order tried, so there may be more: "
                "raise max_components, or measure more samples."
            )
        if higher and self.median[higher[0] - 1] > limits.HINT:
            return (
                f"Order {higher[0]} reproduces in part ({self.median[higher[0] - 1]:.2f}), "
                "so there may be more sources than these data can separate."
            )
        if higher:
            return (
                "The halves share further directions that they do not separate alike, "
                f"so there may be {higher[0]} sources."
            )
        if weak:
            return "The weakest of them is near the limit of detection."
        if self.answer == self.rank:
            return "Nothing is left after them but rounding."
        rest = np.where(self.spiky, 0, self.median)[self.answer :].max()
        return f"No higher order comes near: the best reaches {rest:.2f}."
