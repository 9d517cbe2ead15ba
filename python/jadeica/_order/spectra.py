"""The two numbers for spectra: the sources, and the highest order that reproduces."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._base.arrays import Indices
from .._base.errors import NoOrderError
from .._criteria.residuals import read_residuals
from .._data.mixtures import Mixtures
from .._data.splitting import group_numbers, with_duplicates_joined
from . import limits
from .answer import answer_from
from .counting import Halves, count_sources
from .noise import levelled_by_roughness, varying, without_stuck_variables
from .options import SearchOptions
from .principal import Principal
from .results import SpectraOrder
from .search import searched
from .votes import Verdict
from .wording import notes_on

# The residual criteria and the sizes are shown this many orders past the answer.
_SHOWN_BEYOND = 6
_MOST_CANDIDATES = 4


def select_for_spectra(mixtures: Mixtures, options: SearchOptions) -> tuple[SpectraOrder, Mixtures]:
    """The order, and the data as they were when it was found."""
    data = mixtures.data
    options.progress("Comparing halves of the samples", 0, 2)
    groups = independent_groups(mixtures, options.groups)
    samples, varies = int(groups.max()) + 1, varying(data)
    if samples < limits.FEWEST_SAMPLES:
        mixtures.core.rank(1)  # Constant data have a message of their own.
        raise NoOrderError(
            f"too few samples: {samples} independent ones, and choosing the number of components "
            f"needs {limits.FEWEST_SAMPLES}. Give the number yourself, as fit(X, 2) or -k 2. For "
            'channels x time, use kind="recording"'
        )
    mixtures = without_stuck_variables(mixtures, varies)
    if samples < limits.ENOUGH_SAMPLES:
        mixtures = levelled_by_roughness(mixtures, varies) or mixtures
    if samples >= limits.FEWEST_TO_SPLIT:
        search = searched(mixtures, groups, varies, options)
        mixtures, principal, verdict = search.mixtures, search.principal, search.votes.verdict()
        halves = Halves(search.votes.answer, verdict.status == "clear")
    else:
        search, halves = None, Halves()
        principal = Principal(mixtures, samples, samples, int(varies.sum()))
        unsplit = f"{samples} independent samples are too few to split, so this was not reproduced."
        verdict = Verdict("none", (), unsplit, "")
    count = count_sources(mixtures, principal, halves)
    answer = answer_from(count, principal, search, verdict, options.max_components, data)
    options.progress("Order found", 2, 2)

    shown = max(
        limits.FIRST_LIMIT, answer.n_components + _SHOWN_BEYOND, halves.order + _SHOWN_BEYOND
    )
    profile = (
        search.profile
        if search
        else mixtures.core.residual_profile(min(samples, shown), data.grid.adjacent())
    )
    watson, sizes = read_residuals(
        data, profile.durbin_watson[: shown + 1], profile.ssr[: shown + 1]
    )
    rivals = (n for n in (halves.order, *answer.rivals) if 0 < n <= len(principal))
    candidates = tuple(dict.fromkeys([answer.n_components, *rivals]))[:_MOST_CANDIDATES]
    votes = search.votes if search else None
    order = SpectraOrder(
        n_components=answer.n_components,
        status=answer.status,
        explanation=answer.explanation,
        n_reproducible=halves.order,
        reproducible_status=verdict.status,
        reproducible_explanation=f"{verdict.finding} {verdict.beyond}".strip(),
        n_significant=max(count.significant, halves.order),
        candidates=candidates,
        support={n: votes.support(n) for n in candidates if n <= votes.limit} if votes else {},
        notes=(*data.notes, *notes_on(mixtures)),
        sizes=principal.size[:shown],
        causes=tuple(count.causes.get(index, "") for index in range(count.significant)),
        agreement=votes.agreement if votes else np.zeros((0, 0)),
        threshold=votes.threshold if votes else np.zeros(0),
        spiky=votes.spiky if votes else np.zeros(0, bool),
        effective_variables=votes.effective_variables if votes else float(varies.sum()),
        durbin_watson=watson,
        ssr=sizes,
        wild_cells=np.array([cell[:2] for cell in mixtures.replaced], np.intp).reshape(-1, 2),
        replacements=np.array([value for _, _, value in mixtures.replaced], float),
        variable_weights=mixtures.variable_weights,
        row_weights=mixtures.row_weights,
    )
    return order, mixtures


def independent_groups(mixtures: Mixtures, groups: Any) -> Indices:
    return with_duplicates_joined(
        group_numbers(mixtures.data, groups), mixtures.core.fingerprints()
    )
