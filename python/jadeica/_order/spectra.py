"""The search for the order of spectra: screen, split, widen, and split again."""

from __future__ import annotations

from typing import Any

import numpy as np

from .. import _core
from .._algorithms import Algorithm
from .._arguments import Progress
from .._criteria.residuals import read_residuals
from .._dataset import Dataset
from .._errors import NoOrderError
from .._result import Indices, counted, listed
from .._splitting import folded, group_numbers, random_halves, with_duplicates_joined
from .results import SpectraOrder
from .screening import Screening
from .spikes import suspect_variables
from .votes import Votes

FEWEST_SAMPLES = 8
_FIRST_LIMIT, _LAST_LIMIT = 12, 64
_SPLITS, _MORE_IF_DIVIDED = 5, 10
# On a noise floor, the eigenvalues after the answer differ by less than this factor.
_FLAT = 2.5


class _Search:
    """The votes of random splits, up to a limit that the data choose."""

    def __init__(
        self,
        screening: Screening,
        groups: Indices,
        algorithm: Algorithm,
        limit: int | None,
        seed: int,
    ) -> None:
        data, random = screening.data, np.random.default_rng(seed)
        groups, folds = folded(groups, data.shape[1], random)
        splits = [random_halves(groups, random) for _ in range(_SPLITS)]
        half, columns = min(len(rows) for split in splits for rows in split), data.shape[1]
        ceiling = min(limit or min(_LAST_LIMIT, columns // 2), half, columns - 1)
        limit = screening.run(splits, folds, limit or _FIRST_LIMIT, ceiling)

        handle = screening.handle
        durbin_watson, sizes, components = handle.residual_profile(limit, data.grid.adjacent())
        noise_free = len(components) < limit
        size = columns if noise_free else _core.effective_size(components[-3:], handle.threads)[0]
        suspects = suspect_variables(screening, components, sizes, round(columns / size))
        evidence = handle.compare_halves(splits, suspects, algorithm)
        votes = Votes(evidence, limit, size)
        # A second look counts only if it is clear, and divided votes never are.
        if votes.divided and not screening.is_weighted:
            splits = [random_halves(groups, random) for _ in range(_MORE_IF_DIVIDED)]
            evidence += handle.compare_halves(splits, suspects, algorithm)
            votes = Votes(evidence, limit, size)
        self.screening, self.votes = screening, votes
        later = -np.diff((sizes[votes.answer :] / sizes[0]) ** 2)
        self.ends_on_floor = len(later) == 0 or later[0] < _FLAT * later[-1]
        shown = max(_FIRST_LIMIT, votes.answer + 6) + 1
        self.criteria = read_residuals(data, durbin_watson[:shown], sizes[:shown])


def select_for_spectra(
    data: Dataset,
    handle: _core.Data,
    algorithm: Algorithm,
    max_components: int | None,
    groups: Any,
    seed: int,
    progress: Progress,
) -> tuple[SpectraOrder, _core.Data]:
    progress("Comparing halves of the samples", 0, 2)
    numbers = with_duplicates_joined(group_numbers(data, groups), handle.fingerprints())
    if numbers.max() + 1 < FEWEST_SAMPLES:
        handle.components(1)  # Constant data have a message of their own.
        raise NoOrderError(
            f"too few samples to split: {numbers.max() + 1} independent ones, and choosing the "
            f"number of components needs {FEWEST_SAMPLES}. Give the number yourself, as "
            "fit(X, 3) or -k 3; durbin_watson and ssr can guide you. For channels x time, use "
            'kind="recording"'
        )
    search = _Search(Screening(data, handle), numbers, algorithm, max_components, seed)
    # Loud variables or odd samples may outrank a weak source. If so, quieten them and look again.
    hidden, votes = 0, search.votes
    if (votes.overlearned or votes.shared_directions > votes.answer) and (
        quiet := search.screening.quietened()
    ):
        progress("Looking behind the noise", 1, 2)
        second = _Search(quiet, numbers, algorithm, max_components, seed)
        if second.votes.answer > votes.answer:
            # Weights bring up faint drifts too. Only a count that ends on a noise floor is taken.
            if second.votes.verdict()[0] == "clear" and second.ends_on_floor:
                search = second
            else:
                hidden = second.votes.answer

    votes, screening = search.votes, search.screening
    status, candidates, explanation = votes.verdict(hidden)
    cells = sorted(screening.wild)
    progress("Order found", 2, 2)
    order = SpectraOrder(
        n_components=votes.answer,
        status=status,
        candidates=candidates,
        support={n: votes.support(n) for n in candidates},
        explanation=explanation,
        notes=(*data.notes, *_notes(screening)),
        agreement=votes.agreement,
        threshold=votes.threshold,
        spiky=votes.spiky,
        effective_variables=votes.effective_variables,
        durbin_watson=search.criteria[0],
        ssr=search.criteria[1],
        wild_cells=np.array(cells, np.intp).reshape(-1, 2),
        replacements=np.array([screening.wild[cell] for cell in cells], float),
        variable_weights=screening.variable_weights,
        row_weights=screening.row_weights,
    )
    return order, screening.handle


def _notes(screening: Screening) -> list[str]:
    data, notes = screening.data, []
    if cells := sorted(screening.wild):
        places = (f"sample {data.names[row]} at {data.grid.where(column)}" for row, column in cells)
        notes.append(
            f"Set aside {counted(len(cells), 'wild cell')}, such as cosmic rays leave: "
            f"{listed(places, 20)}."
        )
    for weights, noun, name in (
        (screening.variable_weights, "noisy variable", data.grid.where),
        (screening.row_weights, "noisy or unusual sample", data.names.__getitem__),
    ):
        if weights is not None:
            notes.append(
                f"To uncover a weak source, weighted down {counted(int((weights < 1).sum()), noun)}"
                f", most of all {name(int(weights.argmin()))}."
            )
    return notes
