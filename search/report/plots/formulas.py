"""How well a formula fits its data, and what its size buys."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from sexpr import Error, Fault, Program
from sexpr.types import FLOAT, erase

from ...plotting.canvas import (
    BLUE,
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
from ...results.result import Result, require_result
from ...results.wording import measure_of
from ...settings.arguments import require

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from sexpr import Cases, Problem

_MOST_POINTS = 2_000
_CURVE_POINTS = 400


class _Cloud(NamedTuple):
    name: str
    cases: Cases
    colour: str
    actual: NDArray[np.float64]
    predicted: NDArray[np.float64]


def fit(result: Result | Program, output: str | None = None, axes: Axes | None = None) -> Figure:
    """Plot a curve through the cases if there is one input, and else predicted against actual."""
    program, output = _program_and_output(result, output)
    problem = program.problem
    inputs = problem.checked.inputs
    along = inputs[0].name if [variable.type for variable in inputs] == [FLOAT] else None
    clouds = _clouds(program, output)

    labels = (along, output) if along else ("actual", "predicted")
    axes = canvas(f"Fit of {output}", *labels, axes)
    for name, cases, colour, actual, predicted in clouds:
        points = [cases.column(along), actual] if along else [actual, predicted]
        _scatter(axes, points, colour, f"{name}, R² {_r_squared(actual, predicted):.5g}")

    # The data sets the view, which a pole in the formula would otherwise flatten.
    targets = np.nan_to_num(drawable(np.concatenate([cloud.actual for cloud in clouds])))
    low, high = targets.min(), targets.max()
    margin = 0.15 * ((high - low) or abs(high) or 1)
    if along:
        grid = np.linspace(axes.dataLim.x0, axes.dataLim.x1, _CURVE_POINTS)
        curve = drawable(_predict(program, {along: grid}, output))
        axes.plot(grid, curve, color=GREY, linewidth=1.3, zorder=0.9, label="program")
    else:
        axes.plot([low, high], [low, high], color=GREY, linewidth=1)
    axes.set_ylim(low - margin, high + margin)
    legend(axes)
    return figure_of(axes)


def residuals(
    result: Result | Program, output: str | None = None, axes: Axes | None = None
) -> Figure:
    """Plot how far each case lies from its prediction. A pattern shows what was missed."""
    program, output = _program_and_output(result, output)
    clouds = _clouds(program, output)
    axes = canvas(f"Residuals of {output}", "predicted", "actual − predicted", axes)
    axes.axhline(0, color=GREY, linewidth=1)
    for name, _, colour, actual, predicted in clouds:
        with np.errstate(all="ignore"):
            _scatter(axes, [predicted, actual - predicted], colour, name)
    legend(axes)
    return figure_of(axes)


def front(result: Result, axes: Axes | None = None) -> Figure:
    """Plot the least error that was found at each size."""
    require_result(result)
    problem, programs = (
        result.program.problem,
        [each.program for each in result.front + result.larger],
    )
    if len(programs) < 2:
        raise NothingToPlot("the front holds only the best program")
    sizes = [program.cost for program in programs]
    errors = {"training": drawable([each.score.error for each in result.front + result.larger])}
    if problem.holdout:
        errors["holdout"] = drawable(
            [s.error for s in problem.score_all(programs, problem.holdout)]
        )
    measure = measure_of(programs)
    axes = canvas(
        f"Error against {measure}", "nodes" if measure == "size" else measure, "error", axes
    )
    scale_to_errors(axes, [*errors.values()])
    for (name, line), colour in zip(errors.items(), (BLUE, ORANGE), strict=False):
        axes.step(sizes, line, "o-", where="post", color=colour, ms=4, linewidth=1.3, label=name)
    if result.larger:
        axes.axvline(result.program.cost, color=GREY, linewidth=1, linestyle=":", label="result")
    count_along(axes.xaxis)
    legend(axes)
    return figure_of(axes)


def float_outputs(problem: Problem) -> list[str]:
    """The outputs that a branch of the program gives as a Float."""
    if not (problem.has_cases and problem.cases.native and problem.checked.inputs):
        return []
    pairs = zip(problem.checked.outputs, problem.vocabulary.result_types, strict=False)
    return [out.variable.name for out, type_ in pairs if out.variable.type == erase(type_) == FLOAT]


def can_run(problem: Problem) -> bool:
    """Whether the problem's hosts are all bound, as they may not be in one from a folder."""
    return len(problem.hosts) == len(problem.checked.hosts)


def _program_and_output(result: Result | Program, output: str | None) -> tuple[Program, str]:
    require(result, (Result, Program), "a run's result or a program")
    program = result if isinstance(result, Program) else result.program
    outputs = float_outputs(program.problem)
    if not outputs:
        raise NothingToPlot(f"{program.problem.name} has no Float output for a formula to fit")
    if output is not None and output not in outputs:
        raise Error(f"{output} is not among the Float outputs: {', '.join(outputs)}")
    return program, outputs[0] if output is None else output


def _clouds(program: Program, output: str) -> list[_Cloud]:
    problem = program.problem
    sets = [("training", problem.cases, BLUE), ("holdout", problem.holdout, ORANGE)]
    return [
        _Cloud(name, cases, colour, cases.column(output), _predict(program, cases, output))
        for name, cases, colour in sets
        if cases
    ]


def _scatter(axes: Axes, points: list[NDArray[np.float64]], colour: str, label: str) -> None:
    count = len(points[0])
    x, y = drawable(points)[:, np.random.default_rng(0).permutation(count)[:_MOST_POINTS]]
    area, opacity = (22, 0.85) if count < 100 else (10, 0.55)
    axes.scatter(x, y, s=area, color=colour, alpha=opacity, linewidths=0, label=label)


def _predict(
    program: Program, inputs: Cases | dict[str, NDArray[np.float64]], output: str
) -> NDArray[np.float64]:
    try:
        columns = program(inputs if isinstance(inputs, dict) else inputs.data)
    except Fault as fault:
        raise NothingToPlot(f"the program has no fit to show: {fault}") from None
    names = [each.variable.name for each in program.problem.checked.outputs]
    return np.asarray(columns[names.index(output)] if isinstance(columns, tuple) else columns)


def _r_squared(actual: NDArray[np.float64], predicted: NDArray[np.float64]) -> float:
    with np.errstate(all="ignore"):
        return float(1 - np.mean((actual - predicted) ** 2) / actual.var())
