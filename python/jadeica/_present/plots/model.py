"""A model's sources and proportions."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ..._base.arrays import Array, component_names
from ..._base.errors import InputError
from ..._base.words import counted
from ..._model.fields import ModelFields
from ..._model.model import Proportions
from .sheets import Sheet, sheet_of
from .style import (
    BLUE,
    LABEL_COLOURS,
    PALETTE,
    colour_bar,
    finish,
    insets,
    label_lanes,
    lane,
    legend_beside,
    plain,
    thinned,
    tiling,
    unfolded_axis,
)

# More than these cannot be told apart on one page.
_MOST_TRACES, _MOST_MAPS = 64, 25
_MOST_NAMES, _MOST_COMPARED = 36, 20
_MOST_SHADED = 4000


@sheet_of.register(ModelFields)
def sources_sheet(model: ModelFields, labels: Sequence[str] = ()) -> Sheet:
    return Sheet(
        [partial(_sources, model, labels=labels)], _size(model.n_components, _is_eem(model))
    )


@sheet_of.register
def _proportions_sheet(shown: Proportions) -> Sheet:
    size = _size(shown.model.n_components, shown.model.image_shape is not None)
    return Sheet([partial(_proportions, shown.model, color_by=shown.color_by)], size)


def candidates_sheet(models: Sequence[ModelFields]) -> Sheet:
    """The sources at each order side by side, the chosen one first."""

    def paint(model: ModelFields, ax: Axes) -> None:
        _traces(model, ax, component_names(min(model.n_components, _MOST_COMPARED)))
        chosen = "as chosen" if model is models[0] else f"-k {model.n_components}"
        title = f"{counted(model.n_components)}: {chosen}"
        finish(
            ax,
            unfolded_axis(model.grid)[1],
            "",
            _title(title, min(model.n_components, _MOST_COMPARED), model),
        )

    tallest = min(max(model.n_components for model in models), _MOST_COMPARED)
    return Sheet([partial(paint, model) for model in models], (3.7, max(2.6, 0.3 * tallest)))


def _size(count: int, as_maps: bool) -> tuple[float, float]:
    if not as_maps:
        return 7.5, max(2.5, min(0.85 * count, 5 + 0.22 * min(count, _MOST_TRACES)))
    rows, columns = tiling(min(count, _MOST_MAPS))
    return 3.6 * columns, 2.9 * rows


def _is_eem(model: ModelFields) -> bool:
    return model.grid.cells() is not None


def _names(model: ModelFields, labels: Sequence[str], most: int, joint: str) -> list[str]:
    names = component_names(min(model.n_components, most))
    return [f"{name}{joint}{label}" for name, label in zip(names, labels, strict=False)] or names


def _title(title: str, shown: int, model: ModelFields) -> str:
    return (
        title
        if shown == model.n_components
        else f"{title}: the first {shown} of {model.n_components}"
    )


def _sources(model: ModelFields, ax: Axes, labels: Sequence[str] = ()) -> None:
    grid = model.grid
    if _is_eem(model):
        names = _names(model, labels, _MOST_MAPS, ": ")
        for panel, source, name in zip(insets(ax, len(names)), model.sources, names, strict=False):
            image = panel.contourf(
                grid.ticks(0), grid.ticks(1), grid.fold(source).T, 12, cmap="viridis"
            )
            colour_bar(panel, image)
            finish(panel, grid.label(0), grid.label(1), name)
        return
    names = _names(model, labels, _MOST_TRACES, "\n" if model.n_components <= 12 else " ")
    _traces(model, ax, names, labels)
    ylabel = "Source, each on its own scale" if len(names) <= 12 and not labels else ""
    finish(ax, unfolded_axis(grid)[1], ylabel, _title("Sources", len(names), model))


def _traces(model: ModelFields, ax: Axes, names: list[str], labels: Sequence[str] = ()) -> None:
    positions = unfolded_axis(model.grid)[0]
    for index, source in enumerate(model.sources[: len(names)]):
        colour = LABEL_COLOURS[labels[index]] if labels else BLUE
        places, values = thinned(positions, model.grid.fold(source).ravel())
        ax.plot(places, lane(values, index), color=colour, linewidth=0.9)
    if model.resolution:
        for index, band in enumerate(model.resolution.spectrum_bands(model.sources)[: len(names)]):
            edges = [model.grid.fold(edge).ravel() for edge in band]
            _shade(ax, positions, edges, model.sources[index], index)
    label_lanes(ax, names)
    ax.set_xlim(*positions[model.grid.indices()[[0, -1]]])


def _shade(ax: Axes, positions: Array, edges: Sequence[Array], trace: Array, index: int) -> None:
    """What else fits as well, kept within the trace's lane."""
    shown = slice(None, None, 1 + len(positions) // _MOST_SHADED)
    low, high = (
        np.clip(lane(edge[shown], index, trace), -index - 0.5, 0.5 - index) for edge in edges
    )
    ax.fill_between(positions[shown], low, high, color=BLUE, alpha=0.2, linewidth=0, zorder=0)


def _proportions(model: ModelFields, ax: Axes, color_by: Any = None) -> None:
    if model.image_shape is not None:
        names = _names(model, (), _MOST_MAPS, "")
        for panel, column, name in zip(insets(ax, len(names)), model.mixing.T, names, strict=False):
            image = np.full(model.image_shape, np.nan)
            image[model.pixel_places()] = column
            colour_bar(panel, panel.imshow(image, "viridis", interpolation="nearest"))
            finish(panel, "Column", "Row", name)
        return
    names, count = _names(model, (), _MOST_TRACES, ""), len(model.mixing)
    rows = np.arange(0, count, 1 + count // 5000)
    places = np.tile(rows, len(names))
    heights = np.concatenate(
        [lane(column[rows], index) for index, column in enumerate(model.mixing.T[: len(names)])]
    )
    ax.hlines(0.5 - np.arange(1, len(names)), -0.5, count - 0.5, "#dddddd", linewidth=0.6)
    if model.resolution:
        profiles = model.mixing[rows]
        for index, band in enumerate(model.resolution.profile_bands(profiles)[: len(names)]):
            _shade(ax, rows.astype(float), band, profiles[:, index], index)
    area = float(np.clip(1500 / len(rows), 1, 20))
    if color_by is None:
        ax.scatter(places, heights, area, BLUE, linewidths=0)
    elif np.shape(color_by) != (count,):
        raise InputError(f"color_by has shape {np.shape(color_by)}: give one value per sample")
    else:
        _coloured(ax, places, heights, area, np.asarray(color_by)[places])
    label_lanes(ax, names)
    ax.set_xlim(-0.5, count - 0.5)
    noun = "Channel" if model.kind == "recording" else "Sample"
    finish(
        ax,
        noun,
        "Proportion, each on its own scale",
        _title("Proportions", len(names), model),
        True,
    )
    if count <= _MOST_NAMES and model.has_names:
        ax.set_xticks(
            rows,
            [plain(name, 9) for name in model.names],
            rotation=40,
            ha="right",
            rotation_mode="anchor",
            fontsize="x-small",
        )
        ax.set_xlabel("")


def _coloured(ax: Axes, places: Any, heights: Any, area: float, values: Any) -> None:
    if values.dtype.kind not in "fiu":
        values = values.astype(str)
    classes = np.unique(values)
    if values.dtype.kind != "U" and len(classes) > len(PALETTE):
        colour_bar(ax, ax.scatter(places, heights, area, values, cmap="viridis", linewidths=0))
        return
    handles = []
    for index, name in enumerate(classes[:35]):
        own = values == name if index < 34 else values >= name
        colour, marker = PALETTE[index % len(PALETTE)], "os^Dv"[index % 5]
        handles.append(
            ax.scatter(places[own], heights[own], area, colour, marker=marker, linewidths=0)
        )
    texts = [" " + plain(name, 9) for name in classes[:34]]
    if len(classes) > 34:
        texts.append("others")
    legend_beside(ax, handles, texts)
