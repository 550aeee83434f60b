"""Problems × strategies × seeds, with the thesis's columns and tests of the differences."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple

from . import inference
from .inference import Estimate
from .jobs import Cell, Record
from .measures import MEASURES
from .results import Results, repeatable
from .sheets import Sheet, as_csv, format_number

_TESTED = ("success", "error", "processed")
_SECTIONS = {
    "search": ("success", "effort", "used", "used_solved"),
    "best programs": ("error", "fitness", "size_solved", "height_solved"),
    "holdout": ("holdout_error", "holdout_hits", "holdout_success_solved"),
    "climbs": ("steps_per_climb", "evaluations_per_climb", "evaluations_per_step"),
}


class Row(NamedTuple):
    """The runs of one strategy on one problem."""

    problem: str
    strategy: str
    budget: int
    runs: int
    successes: int
    mean_processed: float
    effort: int | None
    measures: Mapping[str, Estimate]
    """An estimate of each measure that any of the runs has a value for."""


class Difference(NamedTuple):
    """A test of one measure between two strategies on a problem."""

    problem: str
    strategy: str
    against: str
    measure: str
    difference: float
    p: float
    corrected_p: float

    @property
    def significant(self) -> bool:
        return self.corrected_p < inference.SIGNIFICANCE


class Comparison(Results):
    legend = (
        "Means, with 95% confidence intervals. Effort is Koza's: the candidates needed to solve\n"
        "with 99% certainty. Success is tested by Fisher's exact test, error and candidates\n"
        "processed by Welch's t-test; p is corrected by Holm's method over all the tests."
    )

    @cached_property
    def rows(self) -> list[Row]:
        return [_summarise(cell, records) for cell, records in self.cells.items()]

    @cached_property
    def differences(self) -> list[Difference]:
        """The tests of every pair of strategies on each problem, significant or not."""
        tests = [
            test
            for rows in self._rows_by_problem().values()
            for first, second in combinations(rows, 2)
            for test in _differences(first, second)
        ]
        corrected = inference.holm([test.p for test in tests])
        return [test._replace(corrected_p=p) for test, p in zip(tests, corrected, strict=True)]

    def sheets(self) -> list[Sheet]:
        sheets = []
        for problem, rows in self._rows_by_problem().items():
            scale = f"runs {rows[0].runs:,}, budget {rows[0].budget:,}"
            for section, columns in _SECTIONS.items():
                title = f"{problem}: {scale if section == 'search' else section}"
                sheets.append(_measures_sheet(title, columns, rows))
            if len(rows) > 1:
                sheets.append(_differences_sheet(problem, self.differences))
        return [sheet for sheet in sheets if sheet.rows]

    def to_json(self) -> list[dict[str, Any]]:
        return [
            row._asdict()
            | {
                "measures": {name: estimate._asdict() for name, estimate in row.measures.items()},
                "tests": [
                    test._asdict() | {"significant": test.significant}
                    for test in self.differences
                    if (test.problem, test.strategy) == (row.problem, row.strategy)
                ],
                "records": [repeatable(record) for record in records],
            }
            for row, records in zip(self.rows, self.cells.values(), strict=True)
        ]

    def to_csv(self) -> str:
        return as_csv([_flatten(row) for row in self.rows])

    def files(self) -> dict[str, str]:
        tests = [test._asdict() for test in self.differences]
        return super().files() | ({"tests.csv": as_csv(tests)} if tests else {})

    def _rows_by_problem(self) -> dict[str, list[Row]]:
        problems = dict.fromkeys(row.problem for row in self.rows)
        return {name: [row for row in self.rows if row.problem == name] for name in problems}


def _summarise(cell: Cell, records: Sequence[Record]) -> Row:
    measures = {
        name: estimate
        for name, measure in MEASURES.items()
        if (estimate := measure.estimate(records))
    }
    solved_at = [record.processed for record in records if record.solved]
    effort = inference.computational_effort(solved_at, len(records))
    return Row(*cell, len(records), len(solved_at), measures["processed"].mean, effort, measures)


def _differences(first: Row, second: Row) -> Iterator[Difference]:
    for name in _TESTED:
        ours, theirs = first.measures.get(name), second.measures.get(name)
        if ours and theirs and (p := MEASURES[name].test(ours, theirs)) is not None:
            gap = ours.mean - theirs.mean
            yield Difference(first.problem, first.strategy, second.strategy, name, gap, p, p)


def _flatten(row: Row) -> dict[str, object]:
    fields = row._asdict()
    for name, estimate in fields.pop("measures").items():
        fields |= {name: estimate.mean, f"{name}_low": estimate.low, f"{name}_high": estimate.high}
    return fields


def _measures_sheet(title: str, columns: Sequence[str], rows: Sequence[Row]) -> Sheet:
    """A sheet of these measures, without the rows and columns that would be empty."""
    columns = [name for name in columns if any(_figure(row, name) for row in rows)]
    figures = {row.strategy: [_figure(row, name) for name in columns] for row in rows}
    header = [MEASURES[name].title if name in MEASURES else name for name in columns]
    lines = [[strategy, *line] for strategy, line in figures.items() if any(line)]
    return Sheet(title, ["strategy", *header], lines, labels=1)


def _figure(row: Row, name: str) -> str:
    if name == "effort":
        return f"{row.effort:,}" if row.effort else ""
    if not (estimate := row.measures.get(name)):
        return ""
    mean = format_number(estimate.mean)
    if estimate.low is None or estimate.high is None or estimate.low == estimate.high:
        return mean
    if MEASURES[name].is_rate:
        return f"{mean} ({estimate.low:.0f}-{estimate.high:.0f})"
    return f"{mean} ± {format_number(estimate.high - estimate.mean)}"


def _differences_sheet(problem: str, differences: Iterable[Difference]) -> Sheet:
    lines = [
        [
            test.strategy,
            test.against,
            MEASURES[test.measure].title,
            ("+" if test.difference > 0 else "") + format_number(test.difference),
            f"{test.corrected_p:.2g}",
        ]
        for test in differences
        if test.problem == problem and test.significant
    ]
    header = ["strategy", "against", "measure", "difference", "p"]
    return Sheet(f"{problem}: significant differences", header, lines or [["none", *[""] * 4]], 3)
