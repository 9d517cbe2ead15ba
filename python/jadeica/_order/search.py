"""The search for the highest order that reproduces: screen, level, widen, and split."""

from __future__ import annotations

import numpy as np

from .. import _core
from .._base.arrays import Flags, Indices
from .._data.mixtures import Mixtures
from .._data.splitting import folded, random_halves
from .._ica.sample_size import SAMPLE_SIZE_LIMITS
from . import limits
from .counting import gap_to_noise
from .noise import levelled
from .options import SearchOptions
from .principal import Principal
from .screening import Screened, screened, still_sharing
from .votes import Votes

# Sizes are looked at this far past an order, to see whether a floor follows it.
_PAST_THE_ORDER = 6


class Splitter:
    """Seeded random halves, which keep each group whole."""

    def __init__(self, groups: Indices, columns: int, seed: int) -> None:
        self._random = np.random.default_rng(seed)
        self._groups, self.folds = folded(groups, columns, self._random)

    def halves(self, count: int) -> list[list[Indices]]:
        return [random_halves(self._groups, self._random) for _ in range(count)]


class Search:
    """The votes of random splits, up to a limit that the data choose.

    Args:
        varies: per variable, whether it differs between any two rows.
        may_level: whether noisy variables are to be weighted down, if they matter.
    """

    def __init__(
        self,
        mixtures: Mixtures,
        groups: Indices,
        varies: Flags,
        options: SearchOptions,
        may_level: bool,
    ) -> None:
        data, given, variables = mixtures.data, options.max_components, int(varies.sum())
        splitter = Splitter(groups, data.shape[1], options.seed)
        splits = splitter.halves(limits.SPLITS)
        half = min(len(rows) for split in splits for rows in split)
        ceiling = max(min(given or min(limits.LAST_LIMIT, variables // 2), half, variables - 1), 1)

        def screen(mixtures: Mixtures) -> Screened:
            return screened(mixtures, splits, splitter.folds, given or limits.FIRST_LIMIT, ceiling)

        self.screened, self.is_levelled = screen(mixtures), False
        for _ in range(limits.LEVELLING_ROUNDS if may_level else 0):
            mixtures, _, noise = self.screened
            quieter = levelled(mixtures, noise.unpredicted, always=self.is_levelled)
            if quieter is None:
                break
            self.screened, self.is_levelled = screen(quieter), True
        mixtures, limit, noise = self.screened
        # At the ceiling, the sources may go on past the halves' reach.
        self.is_cut_short = limit == ceiling and still_sharing(noise.shared_variance, limit)
        depth = _core.MAX_JADE_ORDER if limit == ceiling and not given else limit
        self.principal = Principal(
            mixtures, depth + _PAST_THE_ORDER, int(groups.max()) + 1, variables
        )

        self.profile = mixtures.core.residual_profile(limit, data.grid.adjacent())
        size: float = data.shape[1]
        if len(self.profile.ssr) > limit:
            # Data of lower rank have no noise whose correlation could be measured.
            size = mixtures.core.weakest_sample_size(
                limit, limits.LAST_ORDERS, SAMPLE_SIZE_LIMITS
            ).effective
        reach = round(data.shape[1] / size)
        suspects = mixtures.core.suspect_variables(
            self.profile.ssr, noise.variable_noise, reach, limits.SPIKE_LIMITS
        )
        # Overlearned spikes fade into the noise. Lines that stand clear of it are true.
        true_lines = gap_to_noise(self.principal, 0)
        suspects[:true_lines] = [np.zeros(0, np.intp) for _ in suspects[:true_lines]]
        rounds: list[_core.Comparisons] = []

        def vote(splits: list[list[Indices]]) -> Votes:
            rounds.append(
                mixtures.core.compare_splits(
                    splits, suspects, options.algorithm, limits.COMPARISON_LIMITS
                )
            )
            return Votes(rounds, limit, min(size, variables))

        self.votes = vote(splits)
        # A second look counts only if it is clear, and divided votes never are.
        if self.votes.divided and mixtures.row_weights is None:
            self.votes = vote(splitter.halves(limits.MORE_IF_DIVIDED))

    @property
    def mixtures(self) -> Mixtures:
        """The data as they were compared: with replaced cells, and perhaps with weights."""
        return self.screened.mixtures

    @property
    def ends_on_floor(self) -> bool:
        later = -np.diff((self.profile.ssr[self.votes.answer :] / self.profile.ssr[0]) ** 2)
        return bool(len(later) == 0 or later[0] < limits.FLAT_FLOOR * later[-1])

    def shares_more(self, order: int) -> bool:
        """Whether the halves share more past `order` than random subspaces would, twice over."""
        by_chance = (self.votes.limit - order) ** 2 / self.votes.effective_variables
        return bool(self.screened.noise.shared_variance[-1] - order > 0.5 + 2 * by_chance)


def searched(mixtures: Mixtures, groups: Indices, varies: Flags, options: SearchOptions) -> Search:
    """Loud variables or odd samples may outrank a weak source. If so, it looks behind them."""
    may_level = groups.max() + 1 >= limits.ENOUGH_SAMPLES
    first = Search(mixtures, groups, varies, options, may_level)
    votes = first.votes
    if first.is_levelled or not (votes.overlearned or votes.shared_directions > votes.answer):
        return first
    weighted = first.screened.weighted()
    if weighted is None:
        return first
    options.progress("Looking behind the noise", 1, 2)
    second = Search(weighted, groups, varies, options, may_level=False)
    # Weights bring up faint drifts too. Only a count that ends on a noise floor is taken.
    is_clear = second.votes.verdict().status == "clear" and second.ends_on_floor
    return second if is_clear and second.votes.answer > votes.answer else first
