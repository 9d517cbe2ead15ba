"""Draws results. Figures for files bypass pyplot, and so need no display and leave no state."""

from __future__ import annotations

import io
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from . import criteria, evidence, model
from .style import panels, tiling

if TYPE_CHECKING:
    from .._model import Model

Painter = Callable[[Axes], None]
Sheet = tuple[list[Painter], tuple[float, float]]
"""The panels of a figure, the main one first, and the size of each in inches."""

_SMALL, _SINGLE = (3.7, 2.6), (5.2, 3.4)
_PAINTERS: dict[str, Callable[[Any, Axes], None]] = {
    "AmariIndex": criteria.amari,
    "Blocks": criteria.blocks,
    "CompressionScan": evidence.compression_scan,
    "Correlation": criteria.correlation,
    "Diagnosis": evidence.diagnosis,
    "DurbinWatson": criteria.durbin_watson,
    "KMO": criteria.kmo,
    "Matches": criteria.matches,
    "RecordingOrder": evidence.reliability,
    "SSR": criteria.ssr,
    "Sonic": criteria.sonic,
    "Westad": criteria.westad,
    "Whitened": criteria.whitened,
}


def sheet_of(result: Any) -> Sheet:
    match type(result).__name__:
        case "Analysis":
            return sheet_of(result.order or result.model)
        case "Model":
            return sources_sheet(result)
        case "SpectraOrder":
            painters, _ = side_by_side([result.durbin_watson, result.ssr])
            rivals = [partial(evidence.support, result)] * (len(result.candidates) > 1)
            return [partial(evidence.agreement, result), *painters, *rivals], _SMALL
        case "DurbinWatsonMaps":
            return [
                partial(criteria.durbin_watson_map, result, axis=axis) for axis in (1, 0)
            ], _SMALL
        case name:
            return [partial(_PAINTERS[name], result)], _SINGLE


def side_by_side(results: Sequence[Any]) -> Sheet:
    return [painter for result in results for painter in sheet_of(result)[0]], _SMALL


def sources_sheet(fitted: Model, labels: Sequence[str] = ()) -> Sheet:
    size = model.size(fitted.n_components, model.is_eem(fitted))
    return [partial(model.sources, fitted, labels=labels)], size


def proportions_sheet(fitted: Model, color_by: Any = None) -> Sheet:
    size = model.size(fitted.n_components, fitted.image_shape is not None)
    return [partial(model.proportions, fitted, color_by=color_by)], size


def draw(sheet: Sheet, ax: Axes | None) -> Axes:
    if ax is not None:
        sheet[0][0](ax)
        return ax
    from matplotlib import pyplot

    return _paint(sheet, pyplot.figure())


def render(sheet: Sheet, formats: Sequence[str]) -> dict[str, bytes]:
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
        with warnings.catch_warnings():
            # A name in a script that the font lacks is still whole in the tables.
            warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
            figure.savefig(buffer, format=extension, dpi=130, **options[extension])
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
