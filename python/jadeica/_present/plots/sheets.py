"""Draws results. Figures for files bypass pyplot, and so need no display and leave no state."""

from __future__ import annotations

import io
import warnings
from collections.abc import Callable, Sequence
from functools import partial, singledispatch
from typing import Any, NamedTuple, TypeVar

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .style import panels, tiling

Painter = Callable[[Axes], None]
_Result = TypeVar("_Result")
SCREEN, PRINT = 130, 300
SMALL, SINGLE = (3.7, 2.6), (5.2, 3.4)


class Sheet(NamedTuple):
    """The panels of a figure, the main one first, and the size of each in inches."""

    painters: list[Painter]
    size: tuple[float, float]


@singledispatch
def sheet_of(result: object) -> Sheet:
    """The registry of figures, by the type of the result."""
    raise TypeError(f"a {type(result).__name__} has no figure")


def panel_of(
    kind: type[_Result],
) -> Callable[[Callable[[_Result, Axes], None]], Callable[[_Result, Axes], None]]:
    """Registers a function that draws a result of this type as one panel."""

    def register(paint: Callable[[_Result, Axes], None]) -> Callable[[_Result, Axes], None]:
        sheet_of.register(kind, lambda result: Sheet([partial(paint, result)], SINGLE))
        return paint

    return register


def side_by_side(results: Sequence[object]) -> Sheet:
    return Sheet([painter for result in results for painter in sheet_of(result).painters], SMALL)


def draw_sheet(sheet: Sheet, ax: Axes | None) -> Axes:
    if ax is not None:
        sheet.painters[0](ax)
        return ax
    from matplotlib import pyplot

    return _paint(sheet, pyplot.figure())


def render(sheet: Sheet, formats: Sequence[str], dpi: int = SCREEN) -> dict[str, bytes]:
    """The figure as a file of each format."""
    figure, files = Figure(), {}
    _paint(sheet, figure)
    # Without dates, the same figure gives the same bytes.
    options: dict[str, Any] = {
        "png": {"pil_kwargs": {"compress_level": 2}},
        "svg": {"metadata": {"Date": None}},
        "pdf": {"metadata": {"CreationDate": None}},
    }
    for extension in formats:
        buffer = io.BytesIO()
        with warnings.catch_warnings(), rc_context({"svg.fonttype": "none", "pdf.fonttype": 42}):
            # A name in a script that the font lacks is still whole in the tables.
            warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
            figure.savefig(buffer, format=extension, dpi=dpi, **options[extension])
        files[extension] = buffer.getvalue()
    return files


def _paint(sheet: Sheet, figure: Figure) -> Axes:
    painters, size = sheet
    figure.set_layout_engine("none")
    axes = panels(figure, *tiling(len(painters)), size)
    for painter, ax in zip(painters, axes, strict=False):
        painter(ax)
    for ax in axes[len(painters) :]:
        ax.remove()
    return axes[0]
