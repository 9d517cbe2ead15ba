"""The evidence for the order, and for each component."""

from __future__ import annotations

from functools import partial

import numpy as np
from matplotlib.axes import Axes

from ..._analysis.analysis import Analysis
from ..._order.recording import RELIABLE
from ..._order.results import RecordingOrder, SpectraOrder
from ..._overlearning.results import CompressionScan, Diagnosis
from .criteria import ORDER
from .sheets import SMALL, Painter, Sheet, panel_of, sheet_of, side_by_side
from .style import BLUE, GREY, LABEL_COLOURS, ORANGE, SKY, finish, legend_beside, mark_order


@sheet_of.register
def _spectra_order(order: SpectraOrder) -> Sheet:
    painters: list[Painter] = []
    if len(order.sizes):
        painters.append(partial(_sizes, order))
    if order.agreement.size:
        painters.append(partial(_agreement, order))
    return Sheet([*painters, *side_by_side([order.durbin_watson, order.ssr]).painters], SMALL)


@sheet_of.register
def _analysis(analysis: Analysis) -> Sheet:
    return sheet_of(analysis.order or analysis.model)


def _agreement(order: SpectraOrder, ax: Axes) -> None:
    shown = max(12, max(order.candidates) + 6)
    splits, spiky = order.agreement[:, :shown], order.spiky[:shown]
    orders, median = np.arange(1, splits.shape[1] + 1), np.median(splits, axis=0)
    ax.plot(
        np.tile(orders, len(splits)), splits.ravel(), ".", color=SKY, markersize=4, label="Split"
    )
    ax.plot(orders, median, "o-", color=BLUE, markersize=4, label="Median")
    ax.plot(orders, order.threshold[:shown], ":", color=GREY, label="Pass")
    if spiky.any():
        ax.plot(orders[spiky], median[spiky], "X", color=ORANGE, markersize=7, label="Spikes")
    mark_order(ax, order.n_reproducible)
    ax.set_ylim(0, 1.22)
    ax.set_yticks(np.linspace(0, 1, 6))
    ax.legend(
        loc="upper right",
        ncols=4,
        fontsize="small",
        borderaxespad=0,
        edgecolor="none",
        framealpha=1,
        columnspacing=1,
        handlelength=1.5,
    )
    title = f"Random halves reproduce {order.n_reproducible or 'none'}"
    finish(ax, ORDER, "Weakest agreement, |r|", title, True)


def _sizes(order: SpectraOrder, ax: Axes) -> None:
    sizes, numbers = 100 * order.sizes, np.arange(1, len(order.sizes) + 1)
    causes = np.array([*order.causes, *[""] * len(sizes)][: len(sizes)])
    is_source = (causes == "") & (np.cumsum(causes == "") <= order.n_components)
    is_real = ~is_source & (numbers <= order.n_significant)
    ax.plot(numbers, sizes, color="#cccccc", linewidth=1)
    for chosen, marker, colour, label in (
        (is_source, "o", BLUE, "Source"),
        (is_real, "s", ORANGE, "Real, not counted"),
        (~is_source & ~is_real, ".", GREY, "The rest"),
    ):
        if chosen.any():
            ax.plot(numbers[chosen], sizes[chosen], marker, color=colour, markersize=5, label=label)
    ax.set_yscale("log")
    ax.yaxis.set_major_formatter("{x:g}")
    ax.yaxis.set_minor_formatter("")
    ax.legend(frameon=False, fontsize="small", loc="upper right")
    title = f"Sources: {order.n_components} ({order.status.replace('_', ' ')})"
    finish(ax, "Principal component", "Size (% of the variation)", title, True)


@panel_of(RecordingOrder)
def _reliability(order: RecordingOrder, ax: Axes) -> None:
    colours = [BLUE if value >= RELIABLE else GREY for value in order.reliability]
    ax.bar(np.arange(1, order.n_components + 1), order.reliability, color=colours)
    ax.axhline(RELIABLE, color="black", linewidth=1, linestyle=":")
    ax.set(ylim=(0, 1.02), xlim=(0.3, order.n_components + 0.7))
    finish(
        ax,
        "Component",
        "|r| between the halves' maps",
        f"Supported order: {order.n_components}",
        True,
    )


@panel_of(Diagnosis)
def _diagnosis(result: Diagnosis, ax: Axes) -> None:
    labels, numbers = np.array(result.labels), np.arange(1, len(result.labels) + 1)
    for (label, colour), marker in zip(LABEL_COLOURS.items(), "oDv^sx", strict=True):
        if (own := labels == label).any():
            ax.plot(numbers[own], result.kurtosis[own], marker, color=colour, label=label)
    ax.axhline(result.chance_kurtosis, color="black", linewidth=1, linestyle=":", label="chance")
    ax.set_yscale("symlog")
    ax.yaxis.set_major_formatter("{x:g}")
    ax.set_ylim(
        min(0, 1.2 * result.kurtosis.min()), 2 * max(result.kurtosis.max(), result.chance_kurtosis)
    )
    legend_beside(ax)
    finish(
        ax,
        "Component",
        "Excess kurtosis",
        f"{result.n_components} of {len(labels)} components are ok",
        True,
    )


@panel_of(CompressionScan)
def _compression_scan(scan: CompressionScan, ax: Axes) -> None:
    table, below = scan.table(), np.zeros(len(scan.orders))
    for label, colour in LABEL_COLOURS.items():
        shares = 100 * table[label] / table["order"]
        bars = ax.bar(
            [str(order) for order in scan.orders], shares, bottom=below, color=colour, label=label
        )
        counts = [
            str(count) if share > 6 else ""
            for count, share in zip(table[label], shares.tolist(), strict=True)
        ]
        ax.bar_label(bars, counts, label_type="center", color="white" if label == "ok" else "black")
        below += shares
    legend_beside(ax)
    finish(ax, "Principal components kept", "Components (%)", "Compression scan")
