"""What a notebook shows of a run."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from sexpr.extras import MissingExtra
from sexpr.programs.drawing import program_html

from ..plotting.html import facts_html, figure_html, notebook_cell
from .wording import result_fields

if TYPE_CHECKING:
    from .result import Result


def result_html(result: Result) -> str:
    """What a notebook shows of a run."""
    parts = [facts_html(run_facts(result)), program_html(result.program)]
    with suppress(MissingExtra):
        from . import plots

        parts.insert(1, figure_html(plots.error(result)))
    return notebook_cell(parts)


def run_facts(result: Result) -> list[tuple[str, str]]:
    """What `sexpr run` prints beside the program."""
    return [(label, text) for label, text in result_fields(result) if label != "program"]
