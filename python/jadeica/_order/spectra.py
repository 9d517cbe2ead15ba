"""The search for the order of spectra: screen, split, widen, and split again."""

from __future__ import annotations

import numpy as np

from .. import _core
from .._base.arrays import Indices
from .._base.errors import NoOrderError
from .._base.words import counted, listed
from .._criteria.residuals import read_residuals
from .._data.mixtures import Mixtures
from .._data.splitting import folded, group_numbers, random_halves, with_duplicates_joined
from .._ica.sample_size import sample_size_of
from . import limits
from .options import SearchOptions
from .results import SpectraOrder
from .screening import screened
from .votes import Votes

# The residual criteria are shown this many orders past the answer.
_SHOWN_BEYOND = 6


class Search:
    """The votes of random splits, up to a limit that the data choose."""

    def __init__(self, mixtures: Mixtures, groups: Indices, options: SearchOptions) -> None:
        data, random = mixtures.data, np.random.default_rng(options.seed)
        columns, given = data.shape[1], options.max_components
        groups, folds = folded(groups, columns, random)
        splits = [random_halves(groups, random) for _ in range(limits.SPLITS)]
        half = min(len(rows) for split in splits for rows in split)
        ceiling = min(given or min(limits.LAST_LIMIT, columns // 2), half, columns - 1)
        self.screened = screened(mixtures, splits, folds, given or limits.FIRST_LIMIT, ceiling)
        mixtures, limit, noise = self.screened

        self.profile, components = mixtures.core.residual_profile(limit, data.grid.adjacent())
        size: float = columns
        if len(components) == limit:
            # The last components are the nearest to noise. Data of lower rank have none.
            size = sample_size_of(components[-limits.LAST_ORDERS :], mixtures.threads).effective
        suspects = mixtures.core.suspect_variables(
            components,
            self.profile.ssr,
            noise.variable_noise,
            round(columns / size),
            limits.SPIKE_LIMITS,
        )

        def compared(splits: list[list[Indices]]) -> _core.Comparisons:
            return mixtures.core.compare_splits(
                splits, suspects, options.algorithm, limits.COMPARISON_LIMITS
            )

        rounds = [compared(splits)]
        self.votes = Votes(rounds, limit, size)
        # A second look counts only if it is clear, and divided votes never are.
        if self.votes.divided and not mixtures.is_weighted:
            rounds.append(
                compared([random_halves(groups, random) for _ in range(limits.MORE_IF_DIVIDED)])
            )
            self.votes = Votes(rounds, limit, size)

    @property
    def ends_on_floor(self) -> bool:
        later = -np.diff((self.profile.ssr[self.votes.answer :] / self.profile.ssr[0]) ** 2)
        return bool(len(later) == 0 or later[0] < limits.FLAT_FLOOR * later[-1])


def select_for_spectra(mixtures: Mixtures, options: SearchOptions) -> tuple[SpectraOrder, Mixtures]:
    """The order, and the data as they were when it was found."""
    data = mixtures.data
    options.progress("Comparing halves of the samples", 0, 2)
    groups = with_duplicates_joined(
        group_numbers(data, options.groups), mixtures.core.fingerprints()
    )
    if groups.max() + 1 < limits.FEWEST_TO_SPLIT:
        mixtures.core.rank(1)  # Constant data have a message of their own.
        raise NoOrderError(
            f"too few samples to split: {groups.max() + 1} independent ones, and choosing the "
            f"number of components needs {limits.FEWEST_TO_SPLIT}. Give the number yourself, as "
            "fit(X, 3) or -k 3; durbin_watson and ssr can guide you. For channels x time, use "
            'kind="recording"'
        )
    search, hidden = _behind_the_noise(Search(mixtures, groups, options), groups, options)
    votes, mixtures = search.votes, search.screened.mixtures
    status, candidates, explanation = votes.verdict(hidden)
    shown = slice(max(limits.FIRST_LIMIT, votes.answer + _SHOWN_BEYOND) + 1)
    watson, sizes = read_residuals(
        data, search.profile.durbin_watson[shown], search.profile.ssr[shown]
    )
    options.progress("Order found", 2, 2)
    order = SpectraOrder(
        n_components=votes.answer,
        status=status,
        candidates=candidates,
        support={n: votes.support(n) for n in candidates},
        explanation=explanation,
        notes=(*data.notes, *_notes(mixtures)),
        agreement=votes.agreement,
        threshold=votes.threshold,
        spiky=votes.spiky,
        effective_variables=votes.effective_variables,
        durbin_watson=watson,
        ssr=sizes,
        wild_cells=np.array([cell[:2] for cell in mixtures.replaced], np.intp).reshape(-1, 2),
        replacements=np.array([value for _, _, value in mixtures.replaced], float),
        variable_weights=mixtures.variable_weights,
        row_weights=mixtures.row_weights,
    )
    return order, mixtures


def _behind_the_noise(first: Search, groups: Indices, options: SearchOptions) -> tuple[Search, int]:
    """Loud variables or odd samples may outrank a weak source, so they are weighted down.

    Returns the search to go by, and a higher order that was seen and not accepted, or 0.
    """
    votes = first.votes
    if not votes.overlearned and votes.shared_directions <= votes.answer:
        return first, 0
    weighted = first.screened.weighted()
    if weighted is None:
        return first, 0
    options.progress("Looking behind the noise", 1, 2)
    second = Search(weighted, groups, options)
    if second.votes.answer <= votes.answer:
        return first, 0
    # Weights bring up faint drifts too. Only a count that ends on a noise floor is taken.
    if second.votes.verdict()[0] == "clear" and second.ends_on_floor:
        return second, 0
    return first, second.votes.answer


def _notes(mixtures: Mixtures) -> list[str]:
    data, notes = mixtures.data, []
    if cells := mixtures.replaced:
        places = (
            f"sample {data.names[row]} at {data.grid.where(column)}" for row, column, _ in cells
        )
        notes.append(
            f"Set aside {counted(len(cells), 'wild cell')}, such as cosmic rays leave: "
            f"{listed(places, 20)}."
        )
    for weights, noun, name in (
        (mixtures.variable_weights, "noisy variable", data.grid.where),
        (mixtures.row_weights, "noisy or unusual sample", data.names.__getitem__),
    ):
        if weights is not None:
            notes.append(
                f"To uncover a weak source, weighted down {counted(int((weights < 1).sum()), noun)}"
                f", most of all {name(int(weights.argmin()))}."
            )
    return notes
