"""The course of one run, against the candidates that it has processed."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from ..plotting.canvas import (
    BLUE,
    GREEN,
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
from .result import require_result

if TYPE_CHECKING:
    from ..engine.history import History
    from .result import Result

_HEADROOM = 10
_FARTHEST = 1e4
"""A mean that is more times the best than this is left out of the view."""


def error(result: Result, axes: Axes | None = None) -> Figure:
    """Plot the error of the best program so far, and the mean error."""
    require_result(result)
    history = result.history
    axes = _timeline(result, "Error", "error", axes)
    _frame_errors(axes, history)
    return _best_and_mean(result, history.best_error, history.mean_error, axes)


def fitness(result: Result, axes: Axes | None = None) -> Figure:
    """Plot the thesis's fitness, worst + 1 - error, as a percentage of a perfect program's."""
    require_result(result)
    worst, history = result.program.problem.cases.total_worst, result.history
    if worst is None:
        raise NothingToPlot("fitness needs (scoring :worst …) in the problem; plot the error")
    best, mean = 100 * (1 - drawable([history.best_error, history.mean_error]) / (worst + 1))
    return _best_and_mean(result, best, mean, _timeline(result, "Fitness", "% of perfect", axes))


def hits(result: Result, axes: Axes | None = None) -> Figure:
    """Plot the hits of the best program so far, and the mean hits."""
    require_result(result)
    if result.program.problem.checked.scoring.open_ended:
        raise NothingToPlot("an open-ended problem has no hits")
    axes = _timeline(result, "Hits", f"of {result.score.cases:,} cases", axes)
    count_along(axes.yaxis)
    return _best_and_mean(result, result.history.best_hits, result.history.mean_hits, axes)


def size(result: Result, axes: Axes | None = None) -> Figure:
    require_result(result)
    axes = _timeline(result, "Size", "nodes", axes)
    count_along(axes.yaxis)
    return _best_and_mean(result, result.history.best_size, result.history.mean_size, axes)


def height(result: Result, axes: Axes | None = None) -> Figure:
    require_result(result)
    axes = _timeline(result, "Height", "levels below the root", axes)
    count_along(axes.yaxis)
    return _best_and_mean(result, result.history.best_height, result.history.mean_height, axes)


def size_per_height(result: Result, axes: Axes | None = None) -> Figure:
    """Plot how bushy the programs are."""
    require_result(result)
    history = result.history
    axes = _timeline(result, "Size to height", "nodes a level", axes)
    best = history.best_size / np.maximum(history.best_height, 1)
    return _best_and_mean(result, best, history.mean_size_per_height, axes)


def annealing(result: Result, axes: Axes | None = None) -> Figure:
    """Plot the current program's error as the temperature falls."""
    require_result(result)
    history = result.history
    if not history.temperature.any():
        raise NothingToPlot(f"{result.strategy.name} has no temperature")
    axes = _timeline(result, "Annealing", "error", axes)
    _frame_errors(axes, history)
    [trace] = axes.plot(
        history.processed, drawable(history.mean_error), color=ORANGE, linewidth=0.8
    )

    beside = canvas("", "", "temperature", axes.twinx())
    beside.grid(False)
    beside.set_yscale("log")
    beside.yaxis.set_major_formatter("{x:g}")
    beside.minorticks_off()
    [cooling] = beside.plot(history.processed, history.temperature, color=GREY, linewidth=1.6)
    legend(
        beside, [(trace, _what_is_averaged(history)), (cooling, "temperature")], loc="upper right"
    )
    return figure_of(axes)


def climbs(result: Result, axes: Axes | None = None) -> Figure:
    """Plot the current program's error, with a change of colour at each restart."""
    require_result(result)
    history = result.history
    if history.censuses or history.temperature.any() or not history.climbs.any():
        raise NothingToPlot(f"{result.strategy.name} is not a hill climber that restarts")
    axes = _timeline(result, f"Climbs: {history.climbs[-1]:,}", "error", axes)
    _frame_errors(axes, history)
    current = drawable(history.mean_error)
    restarts = np.flatnonzero(np.diff(history.climbs)) + 1
    for number, rows in enumerate(np.split(np.arange(len(history)), restarts)):
        line = history.processed[rows], current[rows]
        colour = GREEN if number % 2 else BLUE
        axes.step(*line, ".-", where="post", color=colour, linewidth=1.2, markevery=[-1], ms=4)
    best = history.processed, drawable(history.best_error)
    axes.step(*best, ":", where="post", color=GREY, linewidth=1.2, label="best so far")
    legend(axes)
    return figure_of(axes)


def _timeline(result: Result, title: str, unit: str, axes: Axes | None) -> Axes:
    axes = canvas(title, "candidates", unit, axes)
    axes.set_xlim(0, 1.02 * result.processed)
    count_along(axes.xaxis)
    return axes


def _best_and_mean(result: Result, best: ArrayLike, mean: ArrayLike, axes: Axes) -> Figure:
    moments, mean = result.history.processed, drawable(mean)
    line = moments, drawable(best)
    axes.step(*line, "o-", where="post", color=BLUE, markevery=[-1], ms=4, label="best so far")
    if np.isfinite(mean).any():
        name = _what_is_averaged(result.history)
        width = 0.6 if name == "current" else 1.2
        if not axes.get_autoscaley_on() and np.nanmin(mean) > axes.get_ylim()[1]:
            name += ", off the top"
        axes.plot(moments, mean, color=ORANGE, linewidth=width, zorder=1.9, label=name)
    legend(axes)
    return figure_of(axes)


def _frame_errors(axes: Axes, history: History) -> None:
    """Scale the view to the bulk of the run. A few wild programs may go off the top of it."""
    errors = best, mean = drawable([history.best_error, history.mean_error])
    ceiling, floor = np.inf, 0.0
    if np.isfinite(best).any():
        floor = min(0.0, np.nanmin(best))
        early = np.nanquantile(best, 0.98) - floor
        usual = np.nanmedian(mean) - floor if np.isfinite(mean).any() else 0.0
        span = usual if early < usual <= _FARTHEST * early else early
        ceiling = floor + _HEADROOM * (span or np.inf)
    seen = np.minimum(errors, ceiling)
    scale_to_errors(axes, seen)
    if (seen < errors).any():
        axes.update_datalim([(0, np.nanmin(seen)), (0, ceiling)], updatex=False)
        axes.autoscale_view(scalex=False)
        axes.set_autoscaley_on(False)


def _what_is_averaged(history: History) -> str:
    """The label of the mean. A walk has one program, so its mean size is always whole."""
    is_mean = history.censuses or (history.mean_size % 1 > 0).any()
    return "population mean" if is_mean else "current"
