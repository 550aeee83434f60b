"""What a page is made of. Each `str` is text, and is escaped; only `Markup` is HTML."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from markupsafe import Markup

from sexpr import Problem, Program
from sexpr.programs.drawing import trees_html

from ..experiments.notebook import sheet_html
from ..experiments.sheets import Sheet
from ..plotting.canvas import Figure, NothingToPlot, new_figure
from ..plotting.html import figure_html

_LONGEST_SOURCE = 30_000


class Chart(NamedTuple):
    image: Markup
    caption: str
    is_narrow: bool


class Listing(NamedTuple):
    """Text in a box that opens."""

    title: str
    text: str


class Section(NamedTuple):
    title: str
    note: str = ""
    code: str = ""
    charts: Sequence[Chart] = ()
    blocks: Sequence[Markup] = ()
    listings: Sequence[Listing] = ()

    def __bool__(self) -> bool:
        return any([self.code, self.charts, self.blocks, self.listings])


class Page(NamedTuple):
    title: str
    subtitle: str
    headlines: Sequence[tuple[str, str]]
    """The figures at the top of the page, each with its label."""
    sections: Sequence[Section]
    warnings: Sequence[str] = ()
    versions: Mapping[str, str] | None = None
    """The versions of the code that ran the search."""


def chart(
    caption: str, plot: Callable[..., Figure], *arguments: Any, narrow: bool = False
) -> list[Chart]:
    """The chart, or none where the plot does not apply. Three narrow ones fill a row."""
    axes = new_figure(3.8, 3.0).add_subplot() if narrow else None
    try:
        return [Chart(Markup(figure_html(plot(*arguments, axes=axes))), caption, narrow)]
    except NothingToPlot:
        return []


def tables(sheets: Iterable[Sheet]) -> list[Markup]:
    return [Markup(sheet_html(sheet)) for sheet in sheets]


def program_section(title: str, note: str, program: Program) -> Section:
    return Section(title, note, code=str(program), blocks=[Markup(trees_html(program))])


def source_listing(problem: Problem) -> Listing:
    """The problem's own text, without its includes or tables."""
    recipe = problem.recipe
    text = recipe.files[0].data.decode("utf-8-sig") if recipe.text is None else recipe.text
    ending = "\n…" if len(text) > _LONGEST_SOURCE else ""
    return Listing(f"The text of {problem.name}", text[:_LONGEST_SOURCE] + ending)
