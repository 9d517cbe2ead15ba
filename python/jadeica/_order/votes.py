"""Counts the evidence of the splits, and puts the verdict into words."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from .. import _core
from .._base.words import counted, listed
from . import limits

# The rivals and earlier peaks that are named.
_MOST_NAMED = 2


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

    def verdict(self, hidden: int = 0) -> tuple[str, tuple[int, ...], str]:
        """The status, candidates and explanation. `hidden` is an order seen behind the noise."""
        answer, splits, higher = self.answer, len(self.agreement), self._higher_rivals()
        if answer == 0:
            best = int(np.where(self.spiky, 0, self.median).argmax())
            return (
                "none",
                (0, *higher),
                f"No order up to {len(self.median)} gives the same real components in independent "
                f"halves of the samples (at best {self.median[best]:.2f}, at order {best + 1}). "
                "The data may be noise, or too few samples may share each source.",
            )
        score, share = self.median[answer - 1], self.share[answer - 1]
        sentences = [
            f"With {counted(answer)}, independent halves of the samples give the same sources in "
            f"{round(share * splits)} of {splits} random splits (weakest agreement {score:.2f})."
        ]
        weak = score < limits.CLEAR_AGREEMENT or share < limits.CLEAR_SHARE
        earlier = self._earlier_peaks()[:_MOST_NAMED]
        lower = self.passing[-2:-1] if weak else []
        status = "ambiguous" if higher or weak or hidden else "clear"
        if answer == self.limit:
            status = "at_limit"
            sentences.append(
                "That is the highest order tried, so there may be more: "
                "raise max_components, or measure more samples."
            )
        elif higher:
            sentences.append(
                f"Order {higher[0]} reproduces in part ({self.median[higher[0] - 1]:.2f}), "
                "so there may be more sources than these data can separate."
            )
        elif hidden:
            sentences.append(
                f"With the noisiest parts weighted down, order {hidden} reproduces too, so there "
                "may be weaker sources."
            )
        elif weak:
            sentences.append("The weakest of them is near the limit of detection.")
        elif answer == self.rank:
            sentences.append("Nothing is left after them but rounding.")
        else:
            rest = np.where(self.spiky, 0, self.median)[answer:].max()
            sentences.append(f"No higher order comes near: the best reaches {rest:.2f}.")
        if self.overlearned:
            sentences.append(
                f"The agreement at order {listed(self.overlearned, 4)} rests on one-point spikes, "
                "which are overlearned noise."
            )
        elif earlier:
            sentences.append(f"Agreement also peaks at order {earlier[0]}, then dips and recovers.")
        return (
            status,
            tuple(dict.fromkeys([answer, *higher, *filter(None, [hidden]), *lower, *earlier])),
            " ".join(sentences),
        )
