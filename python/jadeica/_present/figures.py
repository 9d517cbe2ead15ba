"""A result's figure: on the screen, or in a notebook."""

from __future__ import annotations

import base64
import html

from matplotlib.axes import Axes

from .plots.sheets import draw_sheet, render, sheet_of


def draw(result: object, ax: Axes | None) -> Axes:
    return draw_sheet(sheet_of(result), ax)


def notebook_view(result: object) -> str:
    picture = data_url(render(sheet_of(result), ["png"])["png"])
    text = html.escape(repr(result))
    # The class keeps MathJax from reading a name such as $a$ as mathematics.
    return (
        f'<pre class="tex2jax_ignore" style="white-space:pre-wrap">{text}</pre>'
        f'<img src="{picture}" alt="Figure of this result" style="max-width:100%">'
    )


def data_url(png: bytes) -> str:
    return "data:image/png;base64," + base64.b64encode(png).decode()
