"""The registry of criteria: what `analyze(criteria=...)` and `--criterion` can run."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from .._base.arguments import as_list, one_of
from .._base.errors import InputError, NumericalError
from .._criteria.amari import AmariIndex
from .._criteria.blocks import ica_by_blocks
from .._criteria.criterion import Criterion
from .._criteria.eem import durbin_watson_maps
from .._criteria.kmo import kmo
from .._criteria.residuals import durbin_watson, ssr
from .._criteria.sonic import sonic
from .._criteria.westad import westad
from .._data.grid import Grid
from .._data.mixtures import Mixtures
from .._order.options import SearchOptions
from .._overlearning.diagnose import compression_scan
from .._overlearning.results import CompressionScan

Reading = Criterion | AmariIndex | CompressionScan


@dataclass(frozen=True)
class Request:
    """What a criterion is run on."""

    mixtures: Mixtures
    options: SearchOptions
    max_components: int

    def limit(self, parts: int = 1) -> int:
        """The highest order for a criterion that fits the rows in this many parts."""
        rank = self.mixtures.core.rank(self.max_components)
        return max(min(rank, len(self.mixtures.data) // parts), 1)

    @property
    def method(self) -> dict[str, Any]:
        return {"algorithm": self.options.algorithm, "seed": self.options.seed}

    @property
    def splitting(self) -> dict[str, Any]:
        return {"groups": self.options.groups, **self.method}


Run = Callable[[Request], Reading]

CRITERIA: dict[str, Run] = {
    "blocks": lambda on: ica_by_blocks(on.mixtures, on.limit(2), **on.splitting),
    "durbin-watson": lambda on: durbin_watson(on.mixtures, on.limit()),
    "ssr": lambda on: ssr(on.mixtures, on.limit()),
    "westad": lambda on: westad(on.mixtures, on.limit(3), **on.splitting),
    "westad-cv": lambda on: westad(on.mixtures, on.limit(2), "cross-validation", **on.splitting),
    "sonic": lambda on: sonic(on.mixtures, on.limit(), **on.method),
    "kmo": lambda on: kmo(on.mixtures, on.limit()),
    "compression": lambda on: compression_scan(on.mixtures, seed=on.options.seed),
}


def criteria_named(names: str | Iterable[str], grid: Grid) -> dict[str, Run]:
    choices = (*CRITERIA, "all")
    asked = [one_of("each criterion", name, choices) for name in as_list("criteria", names)]
    chosen = {name: CRITERIA[name] for name in (CRITERIA if "all" in asked else asked)}
    if "durbin-watson" in chosen and len(grid.shape) == 2:
        chosen["dw-maps"] = lambda on: durbin_watson_maps(on.mixtures, on.limit())
    return chosen


def run_criteria(chosen: Mapping[str, Run], request: Request) -> dict[str, Reading | str]:
    """Each one's result, or the reason why there is none."""
    results: dict[str, Reading | str] = {}
    for done, (name, run) in enumerate(chosen.items()):
        request.options.progress(name, done, len(chosen))
        try:
            results[name] = run(request)
        except (InputError, NumericalError) as error:
            results[name] = f"Not run: {error}."
    return results
