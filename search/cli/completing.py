"""The end of `sexpr fit` on examples: filling the target's empty cells."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ..results.wording import counted, result_fields
from .new import write_beside_others
from .output import err, print_fields, print_json, print_programs, printable
from .run import result_json

if TYPE_CHECKING:
    from ..fitting.examples import Examples
    from ..results.result import Result

_SHOWN = 5


class Completion(NamedTuple):
    path: Path | None = None
    filled: Sequence[tuple[int, str]] = ()
    """The number of each row that was filled, and its new cell."""
    doubt: str | None = None
    """Why the program is not trusted to fill any."""


class Completer(NamedTuple):
    """Writes a copy of the table with its target filled in, and shows the result of the search."""

    examples: Examples
    table: Path
    data: bytes

    def print_text(self, commands: list[tuple[str, str]], result: Result) -> None:
        path, filled, doubt = self._complete(result)
        told = f"{counted(len(filled), 'row')}, in {path}" if path else f"nothing, since {doubt}"
        fields = [("filled", told)] if self.examples.wanted else []
        print_fields([*result_fields(result), *fields, *commands])
        rows = ([str(line), text] for line, text in filled[:_SHOWN])
        print_programs([["row", self.examples.target], *rows])

    def print_json(self, problem: Path, result: Result) -> None:
        path = self._complete(result).path
        report = {"problem": str(problem), "columns": self.examples.read_as}
        print_json(result_json(result) | report | {"completed": path and str(path)})

    def _complete(self, result: Result) -> Completion:
        from ..fitting.examples import why_not_trusted
        from ..fitting.predictions import Predictions

        if not self.examples.wanted:
            return Completion()
        if doubt := why_not_trusted(result.program):
            return Completion(doubt=doubt)
        predictions = Predictions(result.program, self.data, self.table.name)
        text, filled = predictions.completed(self.examples.target, self.examples.markers)
        path = write_beside_others(f"{self.table.stem}-filled", ".csv", text)
        for notice in predictions.notices():
            err.print(printable(notice))
        return Completion(path, filled)
