"""Pieces of HTML that pages and notebooks share. They need no extra library."""

from __future__ import annotations

import base64
from collections.abc import Iterable
from html import escape
from typing import TYPE_CHECKING

from sexpr.syntax.diagnostics import printable

if TYPE_CHECKING:
    from .canvas import Figure


def facts_html(facts: Iterable[tuple[str, str]]) -> str:
    rows = (cells_html("th", [label], 1) + cells_html("td", [text], 1) for label, text in facts)
    return f'<table class="facts">{"".join(f"<tr>{row}</tr>" for row in rows)}</table>'


def figure_html(figure: Figure) -> str:
    """The figure as an image, so that its ids and styles cannot reach another figure."""
    from .canvas import as_svg

    data = base64.b64encode(as_svg(figure).encode()).decode()
    title = text_html(figure.axes[0].get_title("left"))
    return f'<img alt="{title}" style="max-width:100%" src="data:image/svg+xml;base64,{data}">'


def notebook_cell(parts: Iterable[str]) -> str:
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def cells_html(tag: str, cells: Iterable[str], labels: int) -> str:
    return "".join(
        f'<{tag} style="text-align:{"left" if k < labels else "right"}">{text_html(cell)}</{tag}>'
        for k, cell in enumerate(cells)
    )


def text_html(text: str) -> str:
    return escape(printable(text.replace("\n", " ")))
