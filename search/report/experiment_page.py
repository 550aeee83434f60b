"""What the page of an experiment holds."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence

from sexpr import Problem

from ..experiments import Cell, Record, Reproduction, Results
from ..plotting.canvas import COLOURS
from ..results.wording import counted, number
from . import plots
from .parts import Chart, Page, Section, chart, program_section, source_listing, tables

_SUCCESS = "The runs solved so far, with Wilson's 95% intervals."
_ERRORS = "A dot for each run's best program, and a bar at the median."


def experiment_page(results: Results, problems: Mapping[str, Problem]) -> Page:
    """The page of an experiment, which draws the best programs of the given `problems`."""
    records, names = results.records, list(dict.fromkeys(cell.problem for cell in results.cells))
    headlines = [
        (f"{len(records):,}", "runs"),
        (f"{sum(record.solved for record in records):,}", "solved"),
        (f"{sum(record.processed for record in records):,}", "candidates"),
        (f"{sum(record.seconds for record in records):,.1f}", "seconds of search"),
    ]
    sources = Section("Details", listings=[source_listing(each) for each in problems.values()])
    if isinstance(results, Reproduction):
        subtitle = "O'Reilly, An Analysis of Genetic Programming (1995), run again"
        return Page("Reproduction", subtitle, headlines, [*_reproduction(results), sources])
    sections = [section for name in names for section in _problem(results, name, problems)]
    summary = Section("Tables", results.legend, blocks=tables(results.sheets()))
    title = ", ".join(names) if len(names) <= 4 else counted(len(names), "problem")
    strategies = dict.fromkeys(cell.strategy for cell in results.cells)
    subtitle = f"A comparison of {', '.join(strategies)}"
    return Page(title, subtitle, headlines, [*sections, summary, sources])


def _problem(results: Results, name: str, problems: Mapping[str, Problem]) -> Iterator[Section]:
    charts = []
    for runs in _groups(results, [cell for cell in results.cells if cell.problem == name]):
        if any(run.solved for run in runs):
            charts += chart(_SUCCESS, plots.success, runs)
        if not all(run.solved for run in runs):
            charts += chart(_ERRORS, plots.final_errors, runs)
    best = min((run for run in results.records if run.problem == name), key=Record.rank)
    error = number(math.inf if best.error is None else float(best.error))
    note = (
        f"The best program, by {best.strategy} with seed {best.seed}, has "
        f"{counted(best.size, 'node')} and error {error}."
    )
    section = Section(name, note, best.program)
    if name in problems:
        section = program_section(name, note, problems[name].parse(best.program))
    yield section._replace(charts=charts)


def _reproduction(results: Reproduction) -> Iterator[Section]:
    caption = "Bars are 95% intervals. On the diagonal, the two agree."
    yield Section("Overview", results.legend, charts=chart(caption, plots.agreement, results))
    for table, sheet in zip(results.tables, results.sheets(), strict=True):
        cells = [*dict.fromkeys(row.cell for row in table.rows if row.cell in results.cells)]
        charts: list[Chart] = []
        for name in dict.fromkeys(cell.problem for cell in cells):
            for runs in _groups(results, [cell for cell in cells if cell.problem == name]):
                if any(run.solved for run in runs):
                    charts += chart(_SUCCESS, plots.success, runs)
        yield Section(f"Table {table.number}", blocks=tables([sheet]), charts=charts)


def _groups(results: Results, cells: Sequence[Cell]) -> Iterator[list[Record]]:
    """The runs of as many cells at a time as a plot has colours for."""
    for first in range(0, len(cells), len(COLOURS)):
        yield [run for cell in cells[first:][: len(COLOURS)] for run in results.cells[cell]]
