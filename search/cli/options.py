"""The arguments and options that several commands share."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import sexpr
from sexpr.syntax.files import Files, shipped_problems

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from ..folders.saved import Saved


def count(text: str | int) -> int:
    """Read a whole number, which may be written 25,500 or 1e6."""
    if match := re.fullmatch(r"(\d[\d_]*|\d{1,3}(?:,\d{3})+)(?:[eE](\d\d?))?", str(text)):
        return int(int(match[1].replace(",", "")) * 10 ** int(match[2] or 0))
    raise typer.BadParameter(f"expected a whole number such as 25500 or 1e6, not {text!r}")


ProblemArgument = Annotated[
    str,
    typer.Argument(
        metavar="PROBLEM", help="A .sexp file, a name from `sexpr list`, or a folder of results."
    ),
]
ProgramArgument = Annotated[
    str | None,
    typer.Argument(
        metavar="[PROGRAM]",
        help="A program's text, a file, or - for stdin. By default, the folder's best.",
    ),
]
RootOption = Annotated[
    list[Path] | None,
    typer.Option(
        "--root",
        metavar="DIR",
        exists=True,
        file_okay=False,
        help="Another folder that the problem may read files from.",
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
SeedOption = Annotated[
    int | None, typer.Option(metavar="N", help="Repeats a run. By default one is chosen and shown.")
]
StrategyOption = Annotated[
    str | None, typer.Option(metavar="SPEC", help="A name such as sa, or (gp :population 1000).")
]
BudgetOption = Annotated[
    int | None, typer.Option(metavar="N", parser=count, help="The most candidates to score.")
]
SecondsOption = Annotated[float | None, typer.Option(metavar="S", help="The longest to search.")]
WorkersOption = Annotated[
    int | None,
    typer.Option(metavar="N", help="The cores to use. By default, all that the work can fill."),
]
SchedulerOption = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
]
StartOption = Annotated[
    list[str] | None,
    typer.Option(metavar="PROGRAM", help="Text, a file or a run's folder to start from."),
]
OutOption = Annotated[
    Path | None,
    typer.Option("--out", metavar="DIR", help="A new folder to keep it all in, for sexpr resume."),
]


@contextmanager
def executor_at(scheduler: str | None) -> Iterator[Executor | None]:
    if scheduler is None:
        yield None
        return
    from ..parallel.cluster import cluster
    from .output import err

    with cluster(scheduler) as executor:
        if not executor.has_workers:
            err.print("Waiting for a worker to join the scheduler.", style="dim")
        yield executor


def load_problem(problem: str, roots: list[Path] | None = None) -> sexpr.Problem:
    """Load a file, a shipped problem or a folder of results. `./NAME` is never a shipped one."""
    if os.path.isdir(problem) and problem not in shipped_problems():
        return _open(problem).problem
    if problem.lower().endswith((".csv", ".tsv")):
        raise sexpr.Error(f"`{problem}` is a table, not a problem; give it to sexpr fit")
    return sexpr.load(problem, root=roots or ())


def load_program(problem: str, program: str | None, roots: list[Path] | None) -> sexpr.Program:
    """Load a problem and read a program for it: by default, the best in a folder of results."""
    if program is not None:
        return read_program(load_problem(problem, roots), program)
    if not os.path.isdir(problem):
        raise sexpr.Error(f"give a PROGRAM, since `{problem}` is not a folder of results")
    return _open(problem).best


def read_program(problem: sexpr.Problem, program: str) -> sexpr.Program:
    """Read a program from text, a file, a folder or stdin. Text that parses is never a path."""
    if program == "-" and sys.stdin:
        return _parse_bytes(problem, sys.stdin.buffer.read(_MOST_BYTES), "<stdin>")
    try:
        return problem.parse(program)
    except sexpr.Error:
        if os.path.isdir(program):
            return problem.adopt(_open(program).best)
        if os.path.exists(program):
            with open(program, "rb") as file:
                return _parse_bytes(problem, file.read(_MOST_BYTES), program)
        if program.endswith((".sexp", ".txt", ".lisp")):
            raise sexpr.Error(f"there is no file `{program}`") from None
        raise


def read_table(path: Path) -> bytes:
    real = path.resolve()
    files = Files([real.parent])
    return files.read(files.table(real.name))


_MOST_BYTES = 2**24 + 4
"""The most to read of a program: more than the parser takes, so nothing is cut silently."""


def _open(folder: str) -> Saved:
    from ..resuming.opening import open_folder

    return open_folder(folder)


def _parse_bytes(problem: sexpr.Problem, data: bytes, origin: str) -> sexpr.Program:
    try:
        return problem.parse(data.decode("utf-8-sig"), origin)
    except UnicodeDecodeError:
        raise sexpr.Error(f"{origin} is not UTF-8; save it as UTF-8") from None
