"""Counts the evidence of the splits, and puts the verdict into words."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from .._result import Array, counted, listed

# Halves that agree this well put the source from all the samples at |r| of about 0.87.
_PASS = 0.6
_CLEAR = 0.85
# An order past the answer that reaches this hints at one more, weak source.
_HINT = 0.3
# Spikes that agree this well would mislead the eye, and are worth a sentence.
_OVERLEARNED = 0.5


class Votes:
    """The evidence of several splits for orders 1 to `limit`."""

    def __init__(self, evidence: Sequence[Array], limit: int, effective_variables: float) -> None:
        self.limit, self.effective_variables = limit, effective_variables
        # Orders past the rank of a half have no model there, and count as failures.
        self.rank = max(map(len, evidence))
        table = np.zeros((3, len(evidence), max(self.rank, 1)))
        for split, rows in enumerate(evidence):
            table[:, split, : len(rows)] = rows.T
        self.agreement = table[0]
        self.median, self._shared = np.sort(table[:2], axis=1)[:, len(evidence) // 2]

        # The |r| that one pair of random vectors in a thousand exceeds, in the dimensions that
        # the lower orders leave.
        free = self.effective_variables - np.arange(len(self.median))
        self._chance = np.minimum(np.tanh(3.3 / np.sqrt(np.maximum(free - 1.5, 0.1))), 0.999)
        self.threshold = np.maximum(self._chance, _PASS)
        self.spiky = 2 * table[2].sum(axis=0) > (self.agreement > _HINT).sum(axis=0)
        self.share = ((self.agreement >= self.threshold) & ~self.spiky).mean(axis=0)
        self.answer = int(np.flatnonzero(np.append(True, self.share > 0.5))[-1])
        # Below the answer, what is still loud is the sources to come, and not noise.
        self.spiky[: self.answer] = False

    @property
    def divided(self) -> bool:
        deciding = self.share[max(self.answer - 1, 0) :]
        return bool(((deciding > 0) & (deciding < 1)).any())

    @property
    def shared_directions(self) -> int:
        """Directions that the halves share a little past the answer, separable or not."""
        return int(self._shared[: self.answer + 4][-1])

    @property
    def overlearned(self) -> list[int]:
        return [int(n) + 1 for n in np.flatnonzero(self.spiky & (self.median > _OVERLEARNED))]

    def support(self, order: int) -> float:
        """The share of splits in which `order` passes or, for 0, in which the best order fails."""
        return float(self.share[order - 1 : order].sum() if order else 1 - self.share.max())

    def _higher_rivals(self) -> list[int]:
        hinted = (self.median > np.maximum(_HINT, 0.8 * self._chance)) | (self.share > 0.15)
        orders = [int(n) + 1 for n in np.flatnonzero(hinted & ~self.spiky) if n >= self.answer]
        if not orders and not self.overlearned and self.shared_directions > self.answer:
            return [self.shared_directions]
        return sorted(orders, key=lambda n: -self.median[n - 1])[:2]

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
        weak = score < _CLEAR or share < 0.9
        earlier = self._earlier_peaks()[:2]
        lower = [n for n in range(answer - 1, 0, -1) if weak and self.share[n - 1] > 0.5][:1]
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
