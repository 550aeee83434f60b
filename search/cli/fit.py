"""The command `sexpr fit`."""

from __future__ import annotations

import os
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import sexpr
from sexpr.syntax.files import Files, path_from
from sexpr.tables.decoding import UTF_8

from ..results.wording import number, result_fields, shown_front
from .extensions import LoadOption
from .new import write_new
from .options import BudgetOption, JsonOption, SecondsOption, SeedOption, StrategyOption
from .output import command_line, err, print_fields, print_json, print_programs, printable
from .run import exit_if_interrupted, result_json, watch_search

if TYPE_CHECKING:
    from sexpr import Cases, Program

    from ..fitting.columns import InferredColumns
    from ..results.result import Result

SECONDS = 10.0
"""How long to search when neither a budget nor a time is given."""


def fit(
    table: Annotated[Path, typer.Argument(metavar="TABLE", help="A CSV file with a header.")],
    target: Annotated[str, typer.Option(metavar="COLUMN", help="The column to predict.")],
    exclude: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="A column not to use.")
    ] = None,
    encoding: Annotated[
        str, typer.Option(metavar="NAME", help="The table's encoding, such as cp1252 or utf-16.")
    ] = UTF_8,
    holdout: Annotated[
        float, typer.Option(metavar="SHARE", help="The share of rows to hold out.")
    ] = 0.25,
    save: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Where to save the problem.  [default: ./TABLE.sexp]"),
    ] = None,
    strategy: StrategyOption = None,
    budget: BudgetOption = None,
    seconds: SecondsOption = None,
    seed: SeedOption = None,
    load: LoadOption = None,
    as_json: JsonOption = False,
) -> None:
    """Find a formula for one column of a table, and save the problem that states the task."""
    if not 0 <= holdout < 1:
        raise sexpr.Error("--holdout must be at least 0 and below 1")
    columns = _read_columns(table, target, exclude or [], encoding)
    path, problem = _save_problem(table, columns, encoding, holdout, save)
    for notice in columns.notices():
        err.print(printable(notice))
    if budget is None and seconds is None:
        seconds = SECONDS
    result = watch_search(problem, strategy, budget=budget, seconds=seconds, seed=seed)

    measure, trained = _quality(result.program, problem.cases)
    held = _quality(result.program, problem.holdout)[1] if problem.holdout else None
    if as_json:
        report: dict[str, Any] = result_json(result) | {"problem": str(path), measure: trained}
        report |= {"columns": columns.read_as, "formula": result.program.infix()}
        if held is not None:
            report["holdout"][measure] = held
        print_json(report)
    else:
        quality = f"{trained:.4f} in training" + ("" if held is None else f", {held:.4f} held out")
        label = "R²" if measure == "r2" else measure
        fields = [("formula", result.program.infix()), *result_fields(result), (label, quality)]
        print_fields([*fields, ("again", _command(path, table))])
        print_programs(_front_table(result, label))
    exit_if_interrupted(result)


def _read_columns(table: Path, target: str, excluded: list[str], encoding: str) -> InferredColumns:
    from ..fitting.columns import infer_columns

    table = table.resolve()
    files = Files([table.parent])
    data = files.read(files.table(table.name))
    return infer_columns(data, table.name, target, excluded, encoding)


def _save_problem(
    table: Path, columns: InferredColumns, encoding: str, held_out: float, save: Path | None
) -> tuple[Path, sexpr.Problem]:
    """Save the problem if it loads, but never over a different file."""
    from ..fitting.drafting import load_draft, problem_text

    table, home = table.resolve(), (save.parent if save else Path()).resolve()
    relative = path_from(home, table).as_posix()
    text = problem_text(columns.draft, relative, held_out, encoding)
    problem = load_draft(text, (save or table).stem, [home, table.parent])

    for attempt in count(1):
        path = save or Path(f"{table.stem}{f'-{attempt}' if attempt > 1 else ''}.sexp")
        if path.is_file() and path.read_text(encoding="utf-8", errors="replace") == text:
            break
        if save or not os.path.lexists(path):
            write_new(path, text)
            break
    return path, problem


def _quality(program: Program, cases: Cases) -> tuple[str, float]:
    """The share of the variance that is explained, or of the classes that are right."""
    score, target = program.problem.score(program, cases), cases.column(cases.names[-1])
    if target.dtype != float:
        return "accuracy", score.hits / score.cases
    variance = float((target * cases.checked.scoring.scale).var())
    return "r2", 1 - score.error / variance if variance else float(score.solved)


def _front_table(result: Result, measure: str) -> list[list[str]]:
    problem, front = result.program.problem, shown_front(result)
    rows = [["", "size", "error", f"held-out {measure}" if problem.holdout else measure, "formula"]]
    for program, score in front if len(front) > 1 else ():
        quality = _quality(program, problem.holdout or problem.cases)[1]
        figures = [str(program.size), number(score.error), f"{quality:.4f}"]
        rows.append(["*" * (program is result.program), *figures, program.infix()])
    return rows


def _command(problem: Path, table: Path) -> str:
    folder = table.resolve().parent
    is_near = any(folder.is_relative_to(home.resolve()) for home in (Path(), problem.parent))
    return command_line("run", problem, *([] if is_near else ["--root", folder]))
