"""The thesis's experiments run again, with the published figures beside the measured ones."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

from ..engine.strategy import THESIS_BUDGET
from . import inference
from .inference import Estimate
from .jobs import Record
from .measures import MEASURES
from .published import Column, Printed, PublishedRow, PublishedTable, published_tables
from .results import Results
from .sheets import Sheet, as_csv, format_number

Tables: TypeAlias = int | str | Iterable[int | str]


class Figure(NamedTuple):
    """One published figure and its measurement. Extremes have no interval and no test."""

    table: int
    problem: str
    strategy: str
    budget: int
    statistic: str
    measure: str
    published: float
    measured: float | None
    low: float | None = None
    high: float | None = None
    p: float | None = None
    differs: bool = False
    """Whether the two differ beyond chance, after correcting for the table's other tests."""


class Reproduction(Results):
    legend = (
        "Each figure is published → measured. A ≠ in place of the arrow marks a difference beyond\n"
        "chance: p < 0.05 by Fisher's exact test or Welch's t, Holm-corrected in each table."
    )

    def __init__(self, tables: Tables, records: Iterable[Record]) -> None:
        super().__init__(records)
        self.tables = published_tables(tables)

    @cached_property
    def figures(self) -> list[Figure]:
        return [figure for table in self.tables for figure in self._figures_of(table)]

    def sheets(self) -> list[Sheet]:
        # The figures come in the order of the tables, their rows and their columns.
        figures = iter(self.figures)
        return [_sheet(table, figures.__next__) for table in self.tables]

    def to_json(self) -> list[dict[str, Any]]:
        return [figure._asdict() for figure in self.figures]

    def to_csv(self) -> str:
        return as_csv(self.to_json())

    def _figures_of(self, table: PublishedTable) -> list[Figure]:
        figures = [
            _figure(table.number, row, column, self.cells.get(row.cell, []))
            for row in table.rows
            for column in row.figures
        ]
        tested = {k: figure.p for k, figure in enumerate(figures) if figure.p is not None}
        for k, p in zip(tested, inference.holm(list(tested.values())), strict=True):
            figures[k] = figures[k]._replace(differs=p < inference.SIGNIFICANCE)
        return figures


def _figure(table: int, row: PublishedRow, column: Column, records: Sequence[Record]) -> Figure:
    printed = row.figures[column]
    figure = Figure(table, row.label, *row.cell[1:], *column, float(printed.value), measured=None)
    measure = MEASURES[column.measure]
    if column.statistic == "best":
        records = sorted(records, key=lambda run: math.inf if run.error is None else run.error)[:1]
    if column.statistic != "mean":
        extreme = min if column.statistic == "min" else max
        return figure._replace(measured=extreme(measure.sample(records), default=None))
    if not (measured := measure.estimate(records)):
        return figure
    samples = row.solved if column.measure.endswith("_solved") else row.runs
    p = measure.test(_as_estimate(printed, samples, measured), measured)
    return figure._replace(measured=measured.mean, low=measured.low, high=measured.high, p=p)


def _as_estimate(printed: Printed, samples: int, measured: Estimate) -> Estimate:
    """What was published, given the benefit of its rounding, and our deviation if it has none."""
    rounding = float(Decimal("0.5").scaleb(int(printed.value.as_tuple().exponent)))
    value = float(printed.value)
    mean = min(max(measured.mean, value - rounding), value + rounding)
    # Runs that all end alike say nothing of how much the published ones varied.
    borrowed = measured.deviation or None
    deviation = borrowed if printed.deviation is None else float(printed.deviation)
    return Estimate(mean, samples, deviation if samples > 1 else None)


def _sheet(table: PublishedTable, next_figure: Callable[[], Figure]) -> Sheet:
    def line(row: PublishedRow) -> list[str]:
        budget = "" if row.cell.budget == THESIS_BUDGET else f", budget {row.cell.budget:,}"
        figures = [
            _side_by_side(row.figures[column], next_figure()) if column in row.figures else ""
            for column in table.columns
        ]
        return [row.label, row.cell.strategy + budget, *figures]

    header = ["problem", "strategy", *map(_title, table.columns)]
    lines = [line(row) for row in table.rows]
    title = f"Table {table.number}. {table.title}"
    if len({row.label for row in table.rows}) > 1:
        return Sheet(title, header, lines, labels=2)
    return Sheet(title, header[1:], [each[1:] for each in lines], labels=1)


def _title(column: Column) -> str:
    prefix = {"mean": "", "best": "best run's "}.get(column.statistic, f"{column.statistic} ")
    return prefix + MEASURES[column.measure].title


def _side_by_side(printed: Printed, figure: Figure) -> str:
    measured = "none" if figure.measured is None else format_number(figure.measured)
    return f"{printed.value:,} {'≠' if figure.differs else '→'} {measured}"
