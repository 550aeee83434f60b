"""How commands print: results to `out`, everything else to `err`, and never as markup."""

from __future__ import annotations

import json
import math
import os
import re
import shlex
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from sexpr.programs.drawing import abridge
from sexpr.syntax.diagnostics import printable as printable
from sexpr.syntax.indenting import indented

from ..results.wording import front_table

if TYPE_CHECKING:
    from sexpr import Program, Score

    from ..results.result import Result

_NARROWEST = 30

out = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
err = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)


def print_error(error: object) -> None:
    lines = str(error).split("\n")
    err.print(Text.assemble(("error: ", "bold red"), "\n".join(map(printable, lines))))


def print_json(result: Any) -> None:
    print(json.dumps(_strict(result), allow_nan=False))


def print_file(text: str) -> None:
    """Print a file's contents as UTF-8 and with their own line endings, whatever the terminal's."""
    sys.stdout.buffer.write(text.encode(errors="backslashreplace"))


def command_line(*arguments: object) -> str:
    """The `sexpr` command with these arguments, as it is typed in this system's shell."""
    quote = _quote_for_windows if sys.platform == "win32" else shlex.quote
    return " ".join(["sexpr", *(quote(str(argument)) for argument in arguments)])


def print_fields(fields: Iterable[tuple[str, str]]) -> None:
    """Print a label and its text on each line. A program is indented to the terminal's width."""
    rows = list(fields)
    width = max(cell_len(label) for label, _ in rows) + 2
    for label, text in rows:
        first, *others = indented(text, _room(width)) if label == "program" else [text]
        out.print(Text.assemble((_pad(printable(label), width), "bold"), printable(first)))
        for line in others:
            out.print(" " * width + printable(line))


def print_front(result: Result) -> None:
    print_programs(front_table(result))


def print_programs(table: Sequence[Sequence[str]]) -> None:
    """A header and any rows, each ending with a program that is cut to the terminal's width."""
    header, *rows = table or [[]]
    if rows:
        used = sum(max(map(len, column)) + 2 for column in [*zip(header, *rows, strict=True)][:-1])
        out.print()
        print_table(header, ([*row[:-1], abridge(row[-1], _room(used))] for row in rows))


def _room(used: int) -> int:
    """Count the columns left on a line. In a file or a pipe lines have no end, for scripts."""
    has_width = out.is_terminal or "COLUMNS" in os.environ
    return max(out.width - used, _NARROWEST) if has_width else sys.maxsize


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    cells = [[printable(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) + 2 for column in zip(*cells, strict=True)]
    for number, row in enumerate(cells):
        out.print("".join(map(_pad, row, widths)).rstrip(), style=None if number else "bold")


def score_json(program: Program, score: Score) -> dict[str, Any]:
    return {
        "error": score.error,
        "hits": score.hits,
        "cases": score.cases,
        "faults": score.faults,
        "solved": score.solved,
        "size": program.size,
        "cost": program.cost,
        "height": program.height,
    }


def _quote_for_windows(word: str) -> str:
    """A word for both cmd and PowerShell, or for PowerShell alone if either would expand it."""
    if re.fullmatch(r"[\w.:/\\-]+", word):
        return word
    if re.search(r'[$`%!"“”„]|\\$', word):
        return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"
    return f'"{word}"'


def _pad(text: str, width: int) -> str:
    return text + " " * (width - cell_len(text))


def _strict(value: Any) -> Any:
    """The value with None for each infinity or NaN, which JSON lacks."""
    match value:
        case float() if not math.isfinite(value):
            return None
        case dict():
            return {key: _strict(item) for key, item in value.items()}
        case list() | tuple():
            return list(map(_strict, value))
    return value
