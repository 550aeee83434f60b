"""What a notebook shows of an experiment."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from sexpr.extras import MissingExtra

from ..plotting.html import cells_html, figure_html, notebook_cell, text_html
from .sheets import Sheet

if TYPE_CHECKING:
    from .results import Results

_MOST_PLOTS = 6


def results_html(results: Results) -> str:
    """What a notebook shows of an experiment."""
    parts = [
        *map(sheet_html, results.sheets()),
        f"<p><small>{text_html(results.legend)}</small></p>",
    ]
    problems = dict.fromkeys(record.problem for record in results.records if record.solved)
    with suppress(MissingExtra):
        from . import plots

        parts += (figure_html(plots.success(results, name)) for name in [*problems][:_MOST_PLOTS])
    return notebook_cell(parts)


def sheet_html(sheet: Sheet) -> str:
    rows = "".join(f"<tr>{cells_html('td', row, sheet.labels)}</tr>" for row in sheet.rows)
    return (
        f'<table class="sheet"><caption style="caption-side:top;text-align:left">'
        f"<b>{text_html(sheet.title)}</b></caption>"
        f"<thead><tr>{cells_html('th', sheet.header, sheet.labels)}</tr></thead>"
        f"<tbody>{rows}</tbody></table>"
    )
