"""Strategies side by side, over many runs."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import cycle
from typing import TypeAlias

import numpy as np

from sexpr import Error

from ..plotting.canvas import (
    BLUE,
    COLOURS,
    GREY,
    ORANGE,
    Axes,
    Figure,
    NothingToPlot,
    canvas,
    count_along,
    drawable,
    figure_of,
    legend,
    scale_to_errors,
)
from ..settings.arguments import require
from . import Record, Reproduction, Results
from .inference import wilson
from .jobs import by_cell

_Runs: TypeAlias = Results | Iterable[Record]
_MOST_STEPS = 200
_interval = lru_cache(4_096)(wilson)


def success(runs: _Runs, problem: str | None = None, axes: Axes | None = None) -> Figure:
    """The share of each strategy's runs that had succeeded by each candidate, with 95% bands."""
    problem, groups = _by_strategy(runs, problem)
    axes = canvas(f"Success on {problem}", "candidates", "% of runs", axes)
    lines = []
    for (name, records), colour in zip(groups.items(), cycle(COLOURS)):
        solved_at = np.sort([record.processed for record in records if record.solved])
        steps = solved_at[:: -(len(solved_at) // _MOST_STEPS + 1)][::-1]
        moments = np.array([0, *steps, records[0].budget])
        solved = np.searchsorted(solved_at, moments, side="right")
        low, high = np.transpose([_interval(count, len(records)) for count in solved.tolist()])
        band = moments, 100 * low, 100 * high
        axes.fill_between(*band, step="post", color=colour, alpha=0.13, linewidth=0)
        [line] = axes.step(moments, 100 * solved / len(records), where="post", color=colour)
        lines.append((line, name))
    axes.set_ylim(-2, 102)
    axes.margins(x=0)
    count_along(axes.xaxis)
    _legend_below(axes, lines)
    return figure_of(axes)


def final_errors(runs: _Runs, problem: str | None = None, axes: Axes | None = None) -> Figure:
    """A dot for the best program of each run, and a bar at each strategy's median."""
    problem, groups = _by_strategy(runs, problem)
    axes = canvas(f"Final error on {problem}", "", "error", axes)
    errors = [drawable([run.error for run in records]) for records in groups.values()]
    scale_to_errors(axes, np.concatenate(errors))
    clouds = []
    for place, (name, sample, colour) in enumerate(zip(groups, errors, cycle(COLOURS))):
        across = place + np.linspace(-0.25, 0.25, len(sample) + 2)[1:-1]
        dots = axes.scatter(across, sample, s=16, color=colour, alpha=0.6, linewidths=0)
        dots.set_rasterized(len(sample) > _MOST_STEPS)
        median = drawable(np.median(np.where(np.isnan(sample), np.inf, sample)))
        axes.plot([place - 0.35, place + 0.35], [median, median], color=colour, linewidth=2)
        clouds.append((dots, name))
    axes.set_xticks([])
    _legend_below(axes, clouds)
    return figure_of(axes)


def agreement(reproduction: Reproduction, axes: Axes | None = None) -> Figure:
    """Each measured success rate, with its 95% interval, against the published one."""
    require(reproduction, Reproduction, "a reproduction")
    rates = [f for f in reproduction.figures if f.measure == "success" and f.low is not None]
    if not rates:
        raise NothingToPlot("these tables have no measured success rate")
    axes = canvas("Success, published and measured", "published %", "measured %", axes)
    axes.plot([0, 100], [0, 100], color=GREY, linewidth=1)
    for differs, colour, name in ((False, BLUE, "within chance"), (True, ORANGE, "differs")):
        if chosen := [
            (f.published, f.measured, f.low, f.high) for f in rates if f.differs == differs
        ]:
            published, measured, low, high = drawable(chosen).T
            axes.vlines(published, low, high, color=colour, alpha=0.3)
            axes.scatter(published, measured, s=18, color=colour, label=name)
    legend(axes)
    return figure_of(axes)


def _by_strategy(runs: _Runs, problem: str | None) -> tuple[str, dict[str, list[Record]]]:
    require(runs, (Results, Iterable), "a comparison, a reproduction or some of their records")
    cells = by_cell(runs.records if isinstance(runs, Results) else runs)
    problems = list(dict.fromkeys(cell.problem for cell in cells))
    if not problems:
        raise NothingToPlot("no run has finished")
    if problem is None and len(problems) == 1:
        [problem] = problems
    if problem is None or problem not in problems:
        raise Error(f"name one of the problems: {', '.join(problems)}")
    chosen = {cell: records for cell, records in cells.items() if cell.problem == problem}
    are_alike = len({cell.budget for cell in chosen}) == 1
    return problem, {
        cell.strategy if are_alike else f"{cell.strategy}, budget {cell.budget:,}": records
        for cell, records in chosen.items()
    }


def _legend_below(axes: Axes, entries: Sequence[tuple[object, str]]) -> None:
    """Put the legend below the axes, where the long names of strategies cover no data."""
    columns = max(1, min(4, 70 // (max(len(name) for _, name in entries) + 6)))
    legend(
        axes, entries, loc="upper center", bbox_to_anchor=(0.5, 0), borderaxespad=4, ncols=columns
    )
