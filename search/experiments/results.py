"""What the results of any experiment can be turned into."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any, ClassVar

from .jobs import Record, by_cell
from .sheets import Sheet, as_csv, as_markdown, as_text


class Results(ABC):
    legend: ClassVar[str]
    """How to read the sheets."""

    def __init__(self, records: Iterable[Record]) -> None:
        self.records = tuple(records)
        self.cells = by_cell(self.records)

    @abstractmethod
    def sheets(self) -> list[Sheet]:
        """The summary, for people."""

    @abstractmethod
    def to_json(self) -> list[dict[str, Any]]:
        """The summary as values that `json.dumps` writes as strict JSON."""

    @abstractmethod
    def to_csv(self) -> str: ...

    def to_text(self, width: int | None = None) -> str:
        return "\n\n".join([*(as_text(sheet, width) for sheet in self.sheets()), self.legend])

    def to_markdown(self) -> str:
        return "\n\n".join([*map(as_markdown, self.sheets()), self.legend]) + "\n"

    def files(self) -> dict[str, str]:
        """The text of each file of a finished experiment's folder, by name."""
        runs = [asdict(record) for record in self.records]
        return {
            "runs.json": json.dumps(runs, indent=1, allow_nan=False),
            "runs.csv": as_csv([*map(_with_counters, runs)]),
            "summary.json": json.dumps(self.to_json(), indent=1, allow_nan=False),
            "summary.csv": self.to_csv(),
            "summary.md": self.to_markdown(),
        }

    def __str__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        from .notebook import results_html

        return results_html(self)


def repeatable(record: Record) -> dict[str, Any]:
    """The record as JSON, without its time: the one thing that a rerun would change."""
    return _without(asdict(record), "seconds")


def _with_counters(run: dict[str, Any]) -> dict[str, Any]:
    """A run's row. A strategy's own counter never takes the place of another column."""
    counters = run["counters"].items()
    named = {f"counter_{name}" if name in run else name: count for name, count in counters}
    return _without(run, "counters") | named


def _without(fields: dict[str, Any], name: str) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if key != name}
