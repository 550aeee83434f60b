"""Figures of the analyses."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from ..plotting.canvas import (
    AS_TEXT,
    BLUE,
    COLOURS,
    GREEN,
    GREY,
    ORANGE,
    Axes,
    Figure,
    canvas,
    count_along,
    legend,
    new_figure,
    short,
)

if TYPE_CHECKING:
    from .landscapes import Landscape, OperatorLandscape
    from .theorem import SchemaGeneration, SchemaRun

_COLUMNS = 4


def plot_schema_run(run: SchemaRun) -> Figure:
    figure = new_figure(11, 3.3 * len(run.histories))
    panels = figure.subplots(len(run.histories), 2, squeeze=False)
    for (left, right), (schema, rows) in zip(panels, run.histories.items(), strict=True):
        _draw_series(
            canvas(str(schema), "generation", "instances", left),
            rows,
            instances=(BLUE, "-", "observed"),
            bound=(ORANGE, "--", "the theorem's bound"),
            corrected_bound=(GREEN, "--", "corrected bound"),
        )
        _draw_series(
            canvas("Greatest probability of disruption", "generation", "probability", right),
            rows,
            disruption=(GREY, "-", "without leaf bias"),
            biased_disruption=(ORANGE, "--", "with leaf bias, as in the thesis"),
            corrected_disruption=(GREEN, "--", "with leaf bias, corrected"),
        )
        count_along(left.yaxis)
    return figure


def _draw_series(axes: Axes, rows: list[SchemaGeneration], **lines: tuple[str, str, str]) -> None:
    for field, (colour, style, label) in lines.items():
        values = [float(getattr(row, field)) for row in rows]
        axes.plot(values, style, color=colour, label=label, marker=".", markersize=3)
    axes.set_ylim(bottom=0)
    count_along(axes.xaxis)
    legend(axes)


def plot_landscape(landscape: Landscape) -> Figure:
    operators = landscape.operators
    columns = min(len(operators), _COLUMNS)
    rows = math.ceil(len(operators) / columns)
    figure = new_figure(12, 3.4 + 3 * rows)
    grid = figure.add_gridspec(2, height_ratios=[3.4, 3 * rows])
    top, bottom = figure.add_subfigure(grid[0]), figure.add_subfigure(grid[1])
    syntax, outcomes, walks = top.subplots(1, 3)
    _draw_syntax(canvas("Syntax correlation", "with the parent", "share below", syntax), operators)
    _draw_outcomes(canvas("Children", "share of those that changed", "", outcomes), operators)
    _draw_walks(canvas("Random walks", "steps apart", "autocorrelation", walks), operators)
    first, by_rank = None, _has_outliers(operators)
    for number, operator in enumerate(operators):
        axes = bottom.add_subplot(rows, columns, number + 1, sharex=first, sharey=first)
        _draw_errors(axes, operator, COLOURS[number % len(COLOURS)], by_rank)
        first = first or axes
    return figure


def _draw_syntax(axes: Axes, operators: list[OperatorLandscape]) -> None:
    for operator in operators:
        similar = np.sort(operator.syntax_correlations)
        label = f"{operator.operator}: mean {operator.syntax_correlation:.2f}"
        axes.step(similar, np.linspace(0, 1, len(similar)), label=label)
    axes.set_xlim(0, 1)
    legend(axes)


def _draw_outcomes(axes: Axes, operators: list[OperatorLandscape]) -> None:
    summaries = [operator.summary() for operator in operators]
    places, left = range(len(operators)), np.zeros(len(operators))
    for key, colour in {"better": GREEN, "neutrality": GREY, "worse": ORANGE}.items():
        shares = np.nan_to_num([summary[key] for summary in summaries])
        axes.barh(places, shares, 0.6, left, color=colour, label=key.removesuffix("ity"))
        left = left + shares
    axes.set_yticks(places, [short(str(each.operator))[:24] for each in operators], **AS_TEXT)
    axes.set_ylim(len(operators) - 0.5, -0.5 - 0.2 * len(operators))
    legend(axes, loc="upper center", ncols=3)


def _draw_walks(axes: Axes, operators: list[OperatorLandscape]) -> None:
    for operator in operators:
        axes.plot(operator.autocorrelation, marker=".", label=str(operator.operator))
    count_along(axes.xaxis)
    legend(axes, loc="upper right")


def _draw_errors(axes: Axes, operator: OperatorLandscape, colour: str, by_rank: bool) -> None:
    errors = operator.errors[:2]
    if by_rank:
        errors = 100 * np.searchsorted(np.sort(errors[0]), errors) / errors.shape[1]
    unit = ", as a percentile" if by_rank else ""
    canvas(str(operator.operator), f"parent's error{unit}", f"child's error{unit}", axes)
    (x, y), counts = np.unique(errors[:, operator.changed], axis=1, return_counts=True)
    axes.scatter(x, y, s=9 * counts**0.7, color=colour, alpha=0.5, linewidths=0)
    ends = errors[0].min(), errors[0].max()
    axes.plot(ends, ends, color=GREY, linewidth=0.8)


def _has_outliers(operators: list[OperatorLandscape]) -> bool:
    errors = np.abs([operator.errors[:2] for operator in operators])
    return bool(errors.max() > 50 * min(float(np.median(errors)), 1e100))
