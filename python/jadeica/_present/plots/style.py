"""Colours, layout and labels. Nothing here touches matplotlib's global settings."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ..._base.arrays import Array
from ..._data.grid import Grid

# Okabe and Ito's palette, which stays distinct under colour blindness.
BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY = (
    "#0072B2",
    "#D55E00",
    "#009E73",
    "#E69F00",
    "#CC79A7",
    "#56B4E9",
)
PALETTE = (BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY, "#000000")
GREY = "#8a8a8a"
LABEL_COLOURS = {
    "ok": BLUE,
    "dependent": PURPLE,
    "unproven": SKY,
    "spike": VERMILION,
    "bump": ORANGE,
    "noise": GREY,
}
# Inches around each panel: left, right, bottom and top. Fixed margins draw twice as fast as
# automatic layout.
_MARGINS = (0.9, 0.98, 0.6, 0.4)
_MOST_POINTS = 4000


def panels(figure: Figure, rows: int, columns: int, size: tuple[float, float]) -> list[Axes]:
    """Fills a figure with panels whose plotting area is `size` inches."""
    left, right, bottom, top = _MARGINS
    across, down = left + size[0] + right, bottom + size[1] + top
    width, height = columns * across, rows * down
    figure.set_size_inches(width, height)
    return [
        figure.add_axes(
            (
                (c * across + left) / width,
                (r * down + bottom) / height,
                size[0] / width,
                size[1] / height,
            )
        )
        for r in reversed(range(rows))
        for c in range(columns)
    ]


def tiling(count: int) -> tuple[int, int]:
    columns = count if count <= 3 else min(math.ceil(math.sqrt(count)), 5)
    return math.ceil(count / columns), columns


def insets(ax: Axes, count: int) -> list[Axes]:
    """Divides a panel into small ones."""
    rows, columns = tiling(count)
    ax.set_axis_off()
    places = (divmod(index, columns) for index in range(count))
    return [
        ax.inset_axes(
            (c / columns, (rows - 1 - r) / rows, 0.66 / columns, (0.78 if rows > 1 else 1) / rows)
        )
        for r, c in places
    ]


def plain(text: object, longest: int = 60) -> str:
    """A user's text, which matplotlib must not read as mathematics."""
    shown = "".join(letter if letter.isprintable() else " " for letter in str(text))
    shown = shown if len(shown) <= longest else shown[: longest - 1] + "…"
    return shown.replace("$", r"\$")


def finish(ax: Axes, xlabel: str, ylabel: str, title: str = "", counts: bool = False) -> None:
    """Labels a panel. `counts` says that the horizontal axis holds whole numbers."""
    ax.set(xlabel=plain(xlabel), ylabel=plain(ylabel))
    # A fixed height spares matplotlib a search for room.
    ax.set_title(title, loc="left", fontsize="medium", y=1.0)
    ax.spines[["top", "right"]].set_visible(False)
    if counts:
        ax.xaxis.set_major_locator(
            MaxNLocator(10, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1)
        )


def mark_order(ax: Axes, order: int | None) -> None:
    if order:
        ax.axvline(order, color=VERMILION, linewidth=1, linestyle="--", zorder=0)


def legend_beside(ax: Axes, *entries: Any) -> None:
    spacing = {"borderaxespad": 0, "borderpad": 0, "handlelength": 1, "handletextpad": 0.4}
    ax.legend(
        *entries,
        loc="upper left",
        bbox_to_anchor=(1.01, 1),
        fontsize="small",
        frameon=False,
        **spacing,
    )


def colour_bar(ax: Axes, image: ScalarMappable, label: str = "") -> None:
    bar = ax.figure.colorbar(image, cax=ax.inset_axes((1.03, 0, 0.035, 1)), label=plain(label))
    bar.locator = MaxNLocator(4)


def axis_label(grid: Grid, axis: int = 0) -> str:
    """The data's own label, or as much as is known without one."""
    if grid.labels[axis]:
        return grid.labels[axis]
    if len(grid.shape) == 2:
        return ("Emission", "Excitation")[axis]
    return "Variable number" if grid.axes[axis] is None else "Position in the spectrum"


def unfolded_axis(grid: Grid) -> tuple[Array, str]:
    if len(grid.shape) > 1:
        return np.arange(grid.size, dtype=float), "Unfolded variable"
    return grid.ticks(), axis_label(grid)


def thinned(positions: Array, values: Array) -> tuple[Array, Array]:
    """A long trace as the lowest and highest value of each stretch, so that no spike is lost."""
    if len(values) <= 2 * _MOST_POINTS:
        return positions, values
    starts = np.linspace(0, len(values), _MOST_POINTS // 2, endpoint=False).astype(int)
    extremes = [np.fmin.reduceat(values, starts), np.fmax.reduceat(values, starts)]
    return np.repeat(positions[starts], 2), np.column_stack(extremes).ravel()


def lane(values: Array, index: int, like: Array | None = None) -> Array:
    """A trace in the index-th lane of a stack from the top, scaled so that `like` would fill it."""
    like = values if like is None else like
    unit = np.nanmax(np.abs(like)) or 1.0
    values, low, high = values / unit, np.nanmin(like) / unit, np.nanmax(like) / unit
    return np.asarray(0.85 * (values - 0.5 * (low + high)) / (high - low or 1.0) - index)


def label_lanes(ax: Axes, labels: list[Any]) -> None:
    ax.set_yticks(-np.arange(len(labels)), labels)
    ax.set_ylim(0.45 - len(labels), 0.55)
    ax.tick_params(axis="y", length=0)
