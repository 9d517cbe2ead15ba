"""One panel for each criterion."""

from __future__ import annotations

from functools import partial

import numpy as np
from matplotlib.axes import Axes

from ..._base.arrays import Array, component_names
from ..._criteria.amari import GOOD, UNACCEPTABLE, AmariIndex
from ..._criteria.blocks import Blocks
from ..._criteria.criterion import Criterion
from ..._criteria.eem import DurbinWatsonMaps
from ..._criteria.kmo import KMO, NO_COMMON_FACTOR
from ..._criteria.known import Correlation
from ..._criteria.residuals import SSR, DurbinWatson
from ..._criteria.sonic import Sonic
from ..._criteria.westad import Westad
from ..._ica.compression import Whitened
from ..._resolve.references import Matches
from .sheets import SMALL, Sheet, panel_of, sheet_of
from .style import (
    BLUE,
    GREY,
    PALETTE,
    SKY,
    VERMILION,
    colour_bar,
    finish,
    label_lanes,
    legend_beside,
    mark_order,
    plain,
    unfolded_axis,
)

ORDER = "Number of components"


def _title(name: str, result: Criterion) -> str:
    return f"{name}: {'no reading' if result.n_components is None else result.n_components}"


def _curve(
    ax: Axes, values: Array, first: int, colour: str = BLUE, label: str | None = None
) -> None:
    ax.plot(np.arange(len(values)) + first, values, "o-", color=colour, markersize=4, label=label)


@panel_of(Criterion)
def _any_criterion(result: Criterion, ax: Axes) -> None:
    """For one with no figure of its own: the other columns of its table against the first."""
    (across, places), *curves = result.table().items()
    for (name, values), colour in zip(curves, PALETTE, strict=False):
        ax.plot(places, values, "o-", color=colour, markersize=4, label=plain(name))
    legend_beside(ax)
    mark_order(ax, result.n_components)
    finish(ax, across, "Value", _title(type(result).__name__, result), True)


@panel_of(Blocks)
def _blocks(result: Blocks, ax: Axes) -> None:
    """The signal-correlation graph, Fig. 3 of the 2012 paper."""
    pairs = len(result.correlations[1])
    for order, vector in result.correlations.items():
        chosen = order == result.n_components
        colour = VERMILION if chosen else BLUE if order < (result.n_components or 0) else GREY
        places = np.arange(1, len(vector) + 1) / pairs
        marker = "o" if len(vector) < 40 else ""
        ax.plot(
            places,
            vector,
            marker=marker,
            markersize=3,
            color=colour,
            linewidth=2 if chosen else 1,
            zorder=3 if chosen else 2,
        )
        ax.annotate(
            str(order), (places[-1], vector[-1]), (3, 3), textcoords="offset points", color=colour
        )
    ax.set(ylim=(0, 1.08), xlim=(0, len(result.correlations) + 0.7))
    title = _title(f"ICA-by-Blocks ({len(result.blocks)} blocks)", result)
    finish(
        ax,
        "Possible number of significant components",
        "Correlation between blocks, |r|",
        title,
        True,
    )


def _colour_plot(
    ax: Axes, values: Array, span: tuple[float, float], ylabel: str, title: str
) -> None:
    """Orders across, and samples or wavelengths down."""
    shown = values[:, :: 1 + values.shape[1] // 2000].T
    extent = (0.5, len(values) + 0.5, span[1], span[0])
    image = ax.imshow(
        shown, "cividis", vmin=0, vmax=2, aspect="auto", interpolation="nearest", extent=extent
    )
    colour_bar(ax, image, "Durbin-Watson value")
    finish(ax, ORDER, ylabel, title, True)


@panel_of(DurbinWatson)
def _durbin_watson(result: DurbinWatson, ax: Axes) -> None:
    """The colour plot, Fig. 4."""
    span = (-0.5, result.values.shape[1] - 0.5)
    _colour_plot(ax, result.values, span, "Sample", _title("Durbin-Watson", result))


@sheet_of.register
def _durbin_watson_maps(result: DurbinWatsonMaps) -> Sheet:
    return Sheet([partial(_durbin_watson_map, result, axis=axis) for axis in (1, 0)], SMALL)


def _durbin_watson_map(result: DurbinWatsonMaps, ax: Axes, axis: int) -> None:
    ticks, values = result.grid.ticks(axis), (result.by_emission, result.by_excitation)[axis]
    half = (ticks[-1] - ticks[0]) / max(len(ticks) - 1, 1) / 2
    _colour_plot(
        ax,
        values,
        (ticks[0] - half, ticks[-1] + half),
        result.grid.label(axis),
        "Mean over the samples",
    )


@panel_of(SSR)
def _ssr(result: SSR, ax: Axes) -> None:
    """Fig. 6, on a logarithmic scale where weak sources would not show otherwise."""
    # In per cent, since the data's own units may be beyond what a tick can say.
    shares = np.maximum(100 * (result.values / result.initial), 1e-14)
    _curve(ax, shares, 1)
    if shares[0] > 30 * shares[-1]:
        ax.set_yscale("log")
        ax.yaxis.set_major_formatter("{x:g}")
        ax.minorticks_off()
    else:
        ax.set_ylim(bottom=0)
    mark_order(ax, result.n_components)
    finish(ax, ORDER, "√SSR (% of the data's size)", _title("Size of the residuals", result), True)


@panel_of(Westad)
def _westad(result: Westad, ax: Axes) -> None:
    """Each source with a band of two standard uncertainties, Fig. 10."""
    positions, label = unfolded_axis(result.grid)
    sources, errors = (
        result.grid.fold(rows).reshape(len(rows), -1) for rows in (result.sources, result.variance)
    )
    for index, (source, error) in enumerate(zip(sources, 2 * np.sqrt(errors), strict=True)):
        low, high = np.nanmin(source - error), np.nanmax(source + error)
        centre, half = (0.9 * part / (high - low) for part in (source - (low + high) / 2, error))
        ax.fill_between(
            positions,
            centre - half - index,
            centre + half - index,
            color=SKY,
            alpha=0.6,
            linewidth=0,
        )
        ax.plot(positions, centre - index, color="black", linewidth=0.6)
    label_lanes(ax, component_names(len(sources)))
    ax.set_xlim(positions[0], positions[-1])
    finish(ax, label, "Source ± 2 uncertainties", _title(f"Westad, by {result.method}", result))


@panel_of(Sonic)
def _sonic(result: Sonic, ax: Axes) -> None:
    places, references = np.arange(1, len(result.values) + 1), result.references
    ax.fill_between(
        places,
        references.min(axis=0),
        references.max(axis=0),
        color=GREY,
        alpha=0.4,
        linewidth=0,
        label="Gaussian noise",
    )
    _curve(ax, result.values, 1, label="Data")
    ax.set_yscale("log")
    legend_beside(ax)
    mark_order(ax, result.n_components)
    finish(
        ax, "Component, by negentropy", "Negentropy", _title("SONIC (reconstructed)", result), True
    )


@panel_of(KMO)
def _kmo(result: KMO, ax: Axes) -> None:
    _curve(ax, np.append(result.initial, result.values), 0)
    ax.axhline(NO_COMMON_FACTOR, color=GREY, linewidth=1, linestyle=":")
    mark_order(ax, result.n_components)
    finish(ax, ORDER, "KMO index of the residuals", _title("KMO", result), True)


@panel_of(Correlation)
def _correlation(result: Correlation, ax: Axes) -> None:
    for index, values in enumerate(result.values.T):
        _curve(ax, values, 1, PALETTE[index % len(PALETTE)], plain(result.targets[index], 20))
    if result.values.shape[1] > 1:
        legend_beside(ax)
    mark_order(ax, result.n_components)
    finish(ax, ORDER, "Best correlation, |r|", _title("Correlation with the known", result), True)


def _matrix(ax: Axes, values: Array, label: str) -> None:
    colour_bar(
        ax,
        ax.imshow(values, "cividis", vmin=0, vmax=1, aspect="auto", interpolation="nearest"),
        label,
    )
    ax.set_yticks(range(len(values)), component_names(len(values)))


@panel_of(AmariIndex)
def _amari(result: AmariIndex, ax: Axes) -> None:
    size = np.abs(result.gain)
    _matrix(ax, size / size.max(axis=1, keepdims=True), "|P|, relative to its row")
    title = f"Amari index {result:.3f} (good < {GOOD}, unacceptable > {UNACCEPTABLE})"
    finish(ax, "True source", "Estimated component", title, True)


@panel_of(Matches)
def _matches(result: Matches, ax: Axes) -> None:
    _matrix(ax, np.abs(result.correlations), "Correlation, |r|")
    finish(ax, "Reference", "Source", "Sources against references", True)
    if len(result.references) <= 8:
        labels = [plain(name, 60 // len(result.references)) for name in result.references]
        ax.set_xticks(range(len(labels)), labels, fontsize="small")


@panel_of(Whitened)
def _whitened(result: Whitened, ax: Axes) -> None:
    _curve(ax, result.explained, 1)
    ax.set_yscale("log")
    finish(ax, "Principal component", "Share of the variance", "PCA compression", True)
