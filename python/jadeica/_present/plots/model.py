"""A model's sources and proportions."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ..._base.arrays import Array, as_floats, component_names
from ..._base.errors import InputError
from ..._base.words import counted
from ..._model.fields import ModelFields
from ..._model.model import Pair, Proportions
from ..._resolve.references import Matches
from .sheets import Sheet, panel_of, sheet_of
from .style import (
    BLUE,
    GREY,
    LABEL_COLOURS,
    PALETTE,
    axis_label,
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
_MOST_SHADED, _MOST_DOTS = 4000, 5000
# EEMs are drawn as signed if one reaches this share of its height below zero.
_SIGNED = 0.1


@sheet_of.register(ModelFields)
def sources_sheet(
    model: ModelFields, labels: Sequence[str] = (), matches: Matches | None = None
) -> Sheet:
    return Sheet(
        [partial(_sources, model, labels=labels, matches=matches)],
        _size(model.n_components, model.grid.is_eem),
    )


@sheet_of.register
def _proportions_sheet(shown: Proportions) -> Sheet:
    size = _size(shown.model.n_components, shown.model.image_shape is not None)
    return Sheet([partial(_proportions, shown)], size)


@panel_of(Pair)
def _pair(shown: Pair, ax: Axes) -> None:
    rows = slice(None, None, 1 + len(shown.model.mixing) // _MOST_DOTS)
    across, up = shown.model.mixing[rows][:, [shown.across, shown.up]].T
    area = float(np.clip(3000 / len(up), 1, 24))
    if shown.color_by is None:
        ax.scatter(across, up, area, BLUE, linewidths=0)
    else:
        _coloured(ax, across, up, area, np.asarray(shown.color_by)[rows])
    finish(ax, f"Proportion of IC{shown.across + 1}", f"Proportion of IC{shown.up + 1}")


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


def _names(
    model: ModelFields, labels: Sequence[str], most: int, joint: str, matches: Matches | None = None
) -> list[str]:
    """A source goes by its reference's name, if any. Only a doubt is written beside it."""
    names = list(component_names(min(model.n_components, most)))
    for index, name in enumerate(names):
        match = matches.best[index] if matches else None
        doubt = labels[index] if labels and labels[index] != "ok" else ""
        names[index] = joint.join(filter(None, [plain(match, 11) if match else name, doubt]))
    return names


def _title(title: str, shown: int, model: ModelFields) -> str:
    return (
        title
        if shown == model.n_components
        else f"{title}: the first {shown} of {model.n_components}"
    )


def _sources(
    model: ModelFields, ax: Axes, labels: Sequence[str] = (), matches: Matches | None = None
) -> None:
    grid = model.grid
    if model.grid.is_eem:
        names = _names(model, labels, _MOST_MAPS, ": ", matches)
        is_signed = np.any(model.sources.min(axis=1) < -_SIGNED * model.sources.max(axis=1))
        for panel, source, name in zip(insets(ax, len(names)), model.sources, names, strict=False):
            top = np.abs(source).max()
            levels, colours = (
                (np.linspace(-top, top, 20), "RdBu_r") if is_signed else (12, "viridis")
            )
            image = panel.contourf(
                grid.ticks(0), grid.ticks(1), grid.fold(source).T, levels, cmap=colours
            )
            colour_bar(panel, image)
            finish(panel, axis_label(grid, 0), axis_label(grid, 1), name)
        return
    names = _names(model, labels, _MOST_TRACES, "\n" if model.n_components <= 12 else " ", matches)
    _traces(model, ax, names, labels)
    title = _title("Sources", len(names), model)
    if matches and any(matches.best):
        _references(model, ax, matches, len(names))
        title += ", over their references in grey"
    _scales(ax, model.sources[: len(names)])
    finish(ax, unfolded_axis(grid)[1], "Source" if len(names) <= 12 and not matches else "", title)


def _references(model: ModelFields, ax: Axes, matches: Matches, count: int) -> None:
    for index, (source, spectrum) in enumerate(
        zip(model.sources[:count], matches.spectra, strict=False)
    ):
        if matches.best[index]:
            fitted = np.polyval(np.polyfit(spectrum, source, 1), spectrum)
            places, values = thinned(unfolded_axis(model.grid)[0], model.grid.fold(fitted).ravel())
            ax.plot(places, lane(values, index, source), color="#c4c4c4", linewidth=2.5, zorder=1)


def _scales(ax: Axes, traces: Array) -> None:
    """A zero line in each lane that reaches zero, and its range on the right."""
    ends = np.column_stack([traces.min(axis=1), traces.max(axis=1)])
    across = ax.get_yaxis_transform()
    zeros = np.array([lane(np.zeros(1), index, pair)[0] for index, pair in enumerate(ends)])
    ax.hlines(
        zeros[np.abs(zeros + np.arange(len(ends))) < 0.5],
        0,
        1,
        GREY,
        ":",
        linewidth=0.6,
        transform=across,
        zorder=0,
    )
    for index, pair in enumerate(ends if len(ends) <= 12 else ()):
        for value, height, side in zip(pair, lane(pair, index), ("bottom", "top"), strict=True):
            ax.text(
                1.005,
                height,
                f"{value:.3g}",
                transform=across,
                va=side,
                size="x-small",
                color="#555",
            )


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


def _proportions(shown: Proportions, ax: Axes) -> None:
    model, color_by, against, label = shown
    if model.image_shape is not None:
        names = _names(model, (), _MOST_MAPS, "")
        for panel, column, name in zip(insets(ax, len(names)), model.mixing.T, names, strict=False):
            image = np.full(model.image_shape, np.nan)
            image[model.pixel_places()] = column
            colour_bar(panel, panel.imshow(image, "viridis", interpolation="nearest"))
            finish(panel, "Column", "Row", name)
        return
    names, count = _names(model, (), _MOST_TRACES, ""), len(model.mixing)
    rows = np.arange(0, count, 1 + count // _MOST_DOTS)
    along = np.arange(count, dtype=float) if against is None else as_floats("against", against)
    rows = rows[np.argsort(along[rows], kind="stable")]
    profiles, places = model.mixing[rows, : len(names)], np.tile(along[rows], len(names))
    heights = np.concatenate([lane(column, index) for index, column in enumerate(profiles.T)])
    if model.resolution:
        for index, band in enumerate(
            model.resolution.profile_bands(model.mixing[rows])[: len(names)]
        ):
            _shade(ax, along[rows], band, profiles[:, index], index)
    area = float(np.clip(1500 / len(rows), 1, 20))
    if color_by is None:
        ax.scatter(places, heights, area, BLUE, linewidths=0)
    elif np.shape(color_by) != (count,):
        raise InputError(f"color_by has shape {np.shape(color_by)}: give one value per sample")
    else:
        _coloured(ax, places, heights, area, np.tile(np.asarray(color_by)[rows], len(names)))
    label_lanes(ax, names)
    if color_by is None:
        _scales(ax, profiles.T)
    noun = label or ("Channel" if model.kind == "recording" else "Sample")
    ylabel = "Proportion, each on its own scale"
    finish(ax, noun, ylabel, _title("Proportions", len(names), model), against is None)
    if count <= _MOST_NAMES and model.has_names and against is None:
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
