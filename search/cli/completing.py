"""The end of `sexpr fit` on examples: filling the target's empty cells."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from ..results.wording import counted, result_fields
from .new import write_beside_others
from .output import err, print_fields, print_json, print_programs, printable
from .run import result_json

if TYPE_CHECKING:
    from ..fitting.examples import Examples
    from ..results.result import Result

_SHOWN = 5


class Completer:
    """Writes a copy of the table with its target filled in, and shows the result of the search."""

    def __init__(self, examples: Examples, table: Path, data: bytes) -> None:
        self._examples, self._table, self._data = examples, table, data
        self._doubt: str | None = None
        self._path: Path | None = None
        self._filled: list[tuple[int, str]] = []

    def print_text(self, commands: list[tuple[str, str]], result: Result) -> None:
        self._complete(result)
        print_fields([*result_fields(result), *self._fields(), *commands])
        rows = ([str(line), text] for line, text in self._filled[:_SHOWN])
        print_programs([["row", self._examples.target], *rows])

    def print_json(self, problem: Path, result: Result) -> None:
        self._complete(result)
        report = {"problem": str(problem), "columns": self._examples.read_as}
        print_json(result_json(result) | report | {"completed": self._path and str(self._path)})

    def _fields(self) -> Iterator[tuple[str, str]]:
        if self._path:
            yield "filled", f"{counted(len(self._filled), 'row')}, in {self._path}"
        elif self._examples.wanted:
            yield "filled", f"nothing, since {self._doubt}"

    def _complete(self, result: Result) -> None:
        from ..fitting.examples import why_not_trusted
        from ..fitting.predictions import Predictions

        self._doubt = why_not_trusted(result.program)
        if self._doubt or not self._examples.wanted:
            return
        predictions = Predictions(result.program, self._data, self._table.name)
        text, self._filled = predictions.completed(self._examples.target, self._examples.markers)
        self._path = write_beside_others(f"{self._table.stem}-filled", ".csv", text)
        for notice in predictions.notices():
            err.print(printable(notice))
