"""The thesis's tables of results, read from thesis.toml."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterable, Mapping
from decimal import Decimal
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from sexpr import Error

from ..engine.strategy import THESIS_BUDGET
from .jobs import THESIS_RUNS, Cell

_AVAILABLE = "1-7, 9-12 and 14-38 (39-43 repeat those)"
_NUMBERS = re.compile(r"(\d{1,9})(?:-(\d{1,9}))?")


class Column(NamedTuple):
    statistic: str
    """The statistic is one of mean, min, max and best."""
    measure: str


class Printed(NamedTuple):
    """A figure, with as many digits as it was printed with."""

    value: Decimal
    deviation: Decimal | None = None


class PublishedRow(NamedTuple):
    label: str
    cell: Cell
    runs: int
    solved: int
    figures: Mapping[Column, Printed]


class PublishedTable(NamedTuple):
    number: int
    title: str
    columns: tuple[Column, ...]
    rows: tuple[PublishedRow, ...]


def published_tables(numbers: int | str | Iterable[int | str] = ()) -> list[PublishedTable]:
    """The tables with these numbers or in these ranges, such as "14-18"; by default, all."""
    wanted = [numbers] if isinstance(numbers, int | str) else numbers
    chosen = {number for each in wanted for number in _numbers_in(str(each))}
    return [table for table in _all_tables() if table.number in chosen or not chosen]


def _numbers_in(text: str) -> list[int]:
    match = _NUMBERS.fullmatch(text.strip())
    span = range(int(match[1]), int(match[2] or match[1]) + 1) if match else range(0)
    if numbers := [table.number for table in _all_tables() if table.number in span]:
        return numbers
    raise Error(f"there is no table of results {text!r}; the tables are {_AVAILABLE}")


@cache
def _all_tables() -> list[PublishedTable]:
    declared = tomllib.loads(files(__package__).joinpath("thesis.toml").read_text("utf-8"))
    return [_table(int(number), table) for number, table in declared.items()]


def _table(number: int, table: dict[str, Any]) -> PublishedTable:
    columns = tuple(Column(*["mean", *name.split()][-2:]) for name in table["columns"])
    rows = tuple(_row(table | row, columns) for row in table["rows"])
    return PublishedTable(number, table["title"], columns, rows)


def _row(row: dict[str, Any], columns: tuple[Column, ...]) -> PublishedRow:
    figures = {
        column: Printed(*map(Decimal, numbers))
        for column, text in zip(columns, row["figures"].split("|"), strict=True)
        if (numbers := re.findall(r"[\d.]+", text))
    }
    runs = row.get("runs", THESIS_RUNS)
    success = figures.get(Column("mean", "success"))
    solved = round(success.value * runs / 100) if success else row.get("solved", 0)
    cell = Cell(row["problem"], row["strategy"], row.get("budget", THESIS_BUDGET))
    return PublishedRow(row.get("label", cell.problem), cell, runs, solved, figures)
