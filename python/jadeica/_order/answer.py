"""How far the count of sources can be trusted: its status, and the reason in words."""

from __future__ import annotations

from typing import NamedTuple

from .. import _core
from .._base.words import counted
from .._data.dataset import Dataset
from .counting import Count
from .principal import Principal
from .search import Search
from .votes import Verdict
from .wording import beyond_the_sources, reason_for

# Sources that leave more than this share of the variation have not been shown to be all.
_MOSTLY_LEFT = 0.5
# After such a drop, what follows cannot be mistaken for a source, even if it is no level floor.
_CLIFF = 10.0


class Answer(NamedTuple):
    n_components: int
    status: str
    explanation: str
    rivals: tuple[int, ...] = ()


def answer_from(
    count: Count,
    principal: Principal,
    search: Search | None,
    verdict: Verdict,
    given: int | None,
    data: Dataset,
) -> Answer:
    """`given` is the user's own limit on the order, and `verdict` that of the halves."""
    number, reproducible = count.n_components, search.votes.answer if search else 0
    by_halves = f"{verdict.finding} {verdict.beyond}"
    if number == 0:
        by_size = "No component stands out from the others, so the data may be noise."
        return Answer(0, "none", by_halves if search else by_size, verdict.rivals)
    mostly_left = count.span < len(principal) and principal.left[count.span] > _MOSTLY_LEFT
    if limit := _limit_reached(count, search if mostly_left else None, given):
        return Answer(
            limit,
            "at_limit",
            f"Structure goes on to {counted(limit)}, the most that were tried, so there may be "
            "more: raise max_components, or measure more samples.",
        )
    by_size, beyond = reason_for(count, principal), beyond_the_sources(count, principal, data)
    if count.ends_on == "all":
        return Answer(number, "at_limit", by_size)

    if search and number == reproducible and verdict.status != "at_limit":
        is_clear = verdict.status == "clear" and not (mostly_left and search.shares_more(number))
        status = "clear" if is_clear else "ambiguous"
        return Answer(number, status, f"{by_halves} {beyond}".strip(), verdict.rivals)

    finding = verdict.finding
    if search and number > reproducible:
        finding = (
            f"Halves of the samples reproduce {reproducible or 'none'} of them: each half may "
            "hold too few samples of the others."
        )
    explanation = " ".join(filter(None, [by_size, finding, beyond]))
    if _ends_plainly(count, principal) and not mostly_left:
        return Answer(number, "clear", explanation)
    return Answer(number, "ambiguous", explanation, (number + 1,))


def _limit_reached(count: Count, unfinished: Search | None, given: int | None) -> int:
    """The most components that could be tried, if the sources may go on past it. Otherwise 0."""
    number, most = count.n_components, given or _core.MAX_JADE_ORDER
    if unfinished and unfinished.is_cut_short:
        number = most = max(unfinished.votes.limit, number)
    if number > most or (number == most and (count.ends_on != "floor" or given)):
        return most
    return 0


def _ends_plainly(count: Count, principal: Principal) -> bool:
    """Whether the sources are followed by a cliff, or by known distortions and then noise."""
    if count.ends_on == "floor":
        return all(count.causes.values())
    return count.span < len(principal) and bool(principal.drop[count.span - 1] >= _CLIFF)
