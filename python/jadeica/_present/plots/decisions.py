"""Calibrations, control charts, and the data themselves."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from ..._analysis.associations import Associations
from ..._base.arrays import component_names
from ..._base.words import counted
from ..._data.dataset import Dataset
from ..._model.calibration import Calibration
from ..._model.control import Projection
from .sheets import SMALL, Sheet, panel_of, sheet_of
from .style import (
    BLUE,
    GREY,
    PALETTE,
    VERMILION,
    colour_bar,
    finish,
    label_lanes,
    lane,
    plain,
    thinned,
    unfolded_axis,
)

_MOST_TARGETS, _MOST_DOTS, _MOST_NAMED = 12, 5000, 6


@sheet_of.register
def _calibration(calibration: Calibration) -> Sheet:
    def paint(index: int, ax: Axes) -> None:
        known, name = calibration.known[:, index], calibration.targets[index]
        ax.axline((float(np.nanmean(known)),) * 2, slope=1, color=GREY, linewidth=0.8, zorder=0)
        ax.scatter(known, calibration.left_out[:, index], 14, BLUE, linewidths=0)
        title = f"{plain(name, 30)}: RMSECV {calibration.errors()[index]:.3g}"
        finish(ax, "Known", "Predicted, when left out", title)

    count = min(len(calibration.targets), _MOST_TARGETS)
    return Sheet([partial(paint, index) for index in range(count)], SMALL)


@panel_of(Associations)
def _associations(result: Associations, ax: Axes) -> None:
    colour_bar(ax, ax.imshow(result.strengths, "RdBu_r", vmin=-1, vmax=1, aspect="auto"))
    ax.set_xticks(range(len(result.targets)), [plain(name, 12) for name in result.targets])
    ax.set_yticks(range(len(result.strengths)), component_names(len(result.strengths)))
    finish(ax, "", "", "Correlation with the proportions")


@sheet_of.register
def _control(projection: Projection) -> Sheet:
    painters = [partial(_chart, projection), partial(_residuals, projection)]
    return Sheet(list(painters[: 1 + bool(projection.residuals)]), (4.2, 3.2))


def _chart(projection: Projection, ax: Axes) -> None:
    has_limit = np.isfinite(projection.t2_limit)
    across = np.maximum(projection.t2 / (projection.t2_limit if has_limit else 1), 1e-3)
    up, flagged = np.maximum(projection.q / projection.q_limit, 1e-3), projection.flagged
    for rows, colour, marker in ((~flagged, BLUE, "o"), (flagged, VERMILION, "X")):
        shown = np.flatnonzero(rows)[:: 1 + rows.sum() // _MOST_DOTS]
        ax.scatter(across[shown], up[shown], 18, colour, marker=marker, linewidths=0)
    worst = np.argsort(-np.maximum(across, up))[:_MOST_NAMED]
    for row in worst[flagged[worst]]:
        name = plain(projection.names[row], 12)
        ax.annotate(
            name, (across[row], up[row]), (4, 3), textcoords="offset points", size="x-small"
        )
    ax.axhline(1, color=GREY, linewidth=0.8, linestyle="--")
    if has_limit:
        ax.axvline(1, color=GREY, linewidth=0.8, linestyle="--")
    ax.set(xscale="log", yscale="log")
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter("{x:g}")
        axis.set_minor_formatter("")
    title = f"Control chart, with {100 * projection.confidence:g}% limits"
    finish(
        ax,
        "Proportions: T²" + " over its limit" * bool(has_limit),
        "Residual: Q over its limit",
        title,
    )


def _residuals(projection: Projection, ax: Axes) -> None:
    positions, label = unfolded_axis(projection.grid)
    for index, residual in enumerate(projection.residuals.values()):
        places, values = thinned(positions, projection.grid.fold(residual).ravel())
        ax.plot(places, lane(values, index), color=VERMILION, linewidth=0.7)
    label_lanes(ax, [plain(projection.names[row], 11) for row in projection.residuals])
    ax.set_xlim(*positions[projection.grid.indices()[[0, -1]]])
    finish(ax, label, "", "What the sources leave of flagged samples")


def previews_sheet(previews: Mapping[str, Dataset]) -> Sheet:
    def paint(title: str, data: Dataset, ax: Axes) -> None:
        positions, label = unfolded_axis(data.grid)
        for index, row in enumerate(data.values):
            colour = PALETTE[index % 2 * 5]
            ax.plot(*thinned(positions, data.grid.fold(row).ravel()), color=colour, linewidth=0.5)
        ax.axhline(0, color=GREY, linewidth=0.6, linestyle=":")
        ax.set_xlim(*positions[data.grid.indices()[[0, -1]]])
        finish(
            ax,
            label,
            data.quantity.capitalize() or "Value",
            f"{title}, of {counted(len(data), 'sample')}",
        )

    return Sheet([partial(paint, *item) for item in previews.items()], SMALL)
