"""The command `sexpr fit`."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import sexpr
from sexpr.syntax.files import path_from
from sexpr.tables.decoding import UTF_8

from ..fitting.quality import quality
from ..results.wording import number, result_fields, shown_front
from .completing import Completer
from .extensions import LoadOption
from .new import holds, write_beside_others, write_new
from .options import (
    BudgetOption,
    JsonOption,
    SecondsOption,
    SeedOption,
    StartOption,
    StrategyOption,
    read_program,
    read_table,
)
from .output import command_line, err, print_fields, print_json, print_programs, printable
from .run import result_json, search_and_show

if TYPE_CHECKING:
    from ..fitting.columns import InferredColumns
    from ..results.result import Result

SECONDS = 10.0
"""The longest to search when neither a budget nor a time is given."""
HELD_OUT = 0.25


def fit(
    table: Annotated[Path, typer.Argument(metavar="TABLE", help="A CSV file with a header.")],
    target: Annotated[list[str], typer.Option(metavar="COLUMN", help="The column to predict.")],
    exclude: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="A column not to use.")
    ] = None,
    types: Annotated[
        list[str] | None,
        typer.Option(
            "--type",
            metavar="COLUMN=TYPE",
            help="numbers, labels, truths, text, dates or %d/%m/%Y.",
        ),
    ] = None,
    missing: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[COLUMN=]RULE", help="For missing cells: skip, fill, refuse or a value."
        ),
    ] = None,
    na: Annotated[
        list[str] | None,
        typer.Option(metavar="TEXT", help="Another text that means missing, such as -999."),
    ] = None,
    encoding: Annotated[
        str, typer.Option(metavar="NAME", help="Such as cp1252 or utf-16.")
    ] = UTF_8,
    operators: Annotated[
        list[str] | None,
        typer.Option(metavar="LIST", help='All the operators, such as "+ - * / sin".'),
    ] = None,
    function: Annotated[
        list[str] | None, typer.Option(metavar="LIST", help="More operators, or 'f(x) = …'.")
    ] = None,
    without: Annotated[
        list[str] | None, typer.Option(metavar="LIST", help="Operators not to use.")
    ] = None,
    loss: Annotated[
        str | None,
        typer.Option(
            metavar="LOSS", help="absolute, relative, huber=D, quantile=Q or an expression."
        ),
    ] = None,
    weights: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Each row's weight.")
    ] = None,
    holdout: Annotated[
        float | None,
        typer.Option(
            metavar="SHARE", help="The rows to hold out.  [default: 0.25; of examples, 0]"
        ),
    ] = None,
    save: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Where to save the problem.  [default: ./TABLE.sexp]"),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option("--out", metavar="DIR", help="A new folder for the model, for sexpr predict."),
    ] = None,
    strategy: StrategyOption = None,
    budget: BudgetOption = None,
    seconds: SecondsOption = None,
    seed: SeedOption = None,
    start: StartOption = None,
    workers: Annotated[int | None, typer.Option(metavar="N", help="The cores to use.")] = None,
    load: LoadOption = None,
    as_json: JsonOption = False,
) -> None:
    """Find a formula or a program for one column of a table, and save that problem."""
    from .. import run as search
    from ..fitting.columns import Choices, infer_columns
    from ..fitting.drafting import declarations
    from ..fitting.examples import Examples
    from ..fitting.losses import loss_expression
    from ..fitting.operators import choose_operators

    if not 0 <= (holdout or 0) < 1:
        raise sexpr.Error("--holdout must be at least 0 and below 1")
    if len(target) > 1:
        raise sexpr.Error("fit takes one --target; fit each in turn, and --exclude the others")
    choices = Choices(
        target[0],
        exclude or (),
        weights,
        encoding,
        types=_by_column(types or []),
        missing=_by_column([each for each in missing or () if "=" in each]),
        usual_rule=next((each for each in reversed(missing or ()) if "=" not in each), None),
        markers=tuple(text.strip() for text in na or ()),
    )
    data = read_table(table)
    columns = infer_columns(data, table.name, choices)
    if isinstance(columns, Examples):
        if operators or function or without or loss or weights or missing:
            raise sexpr.Error(
                f"{target[0]} is worked out from text or lists, which takes no operators, loss, "
                "weights or --missing"
            )
        completer, declared = Completer(columns, table, data), columns.declarations()
        show_json, show_text = completer.print_json, completer.print_text
    else:
        draft = columns.draft
        draft.operators = choose_operators(draft.is_regression, operators, function, without)
        draft.loss = loss_expression(loss, draft.is_regression, columns.has_zero_targets)
        declared, holdout = declarations(draft), HELD_OUT if holdout is None else holdout
        show_json, show_text = partial(_print_json, columns), _print_text
    notices, holdout = list(columns.notices()), holdout or 0
    trained = round(round(1 - holdout, 9) * columns.rows)
    if not trained:
        raise sexpr.Error(f"--holdout {holdout} leaves none of {columns.rows:,} rows to fit")
    if holdout and trained == columns.rows:
        holdout = 0
        notices.append("Held out no row, as there are too few.")
    path, problem = _save_problem(table, declared, encoding, holdout, save)
    for notice in notices:
        err.print(printable(notice))
    has_limit = budget is not None or seconds is not None
    settings = partial(
        search,
        problem,
        strategy,
        budget=budget,
        seconds=seconds if has_limit else SECONDS,
        settle=not has_limit,
        seed=seed,
        start=[read_program(problem, program) for program in start or ()],
        workers=workers,
        out=out,
    )
    commands = [("again", _command(path, table))]
    commands += [("predict", command_line("predict", out, table))] if out else []
    show = partial(show_json, path) if as_json else partial(show_text, commands)
    search_and_show(settings, out, show)


def _by_column(options: list[str]) -> dict[str, str]:
    parts = [option.rpartition("=") for option in options]
    for column, _, value in parts:
        if not (column and value):
            raise sexpr.Error(f"expected COLUMN=…, with both sides, not {column or value!r}")
    return {column: value for column, _, value in parts}


def _qualities(result: Result) -> tuple[str, float, float | None]:
    """The measure's name, and its value in training and on the rows that were held out."""
    program, problem = result.program, result.program.problem
    measure, trained = quality(program, problem.cases)
    return measure, trained, quality(program, problem.holdout)[1] if problem.holdout else None


def _print_json(columns: InferredColumns, problem: Path, result: Result) -> None:
    measure, trained, held = _qualities(result)
    report: dict[str, Any] = result_json(result) | {"problem": str(problem), measure: trained}
    report["formula"] = result.program.infix()
    report |= {"columns": columns.read_as, "left_out": columns.left_out}
    report["skipped"] = {name: len(lines) for name, lines in columns.skipped.items()}
    report["filled"] = {name: cells for name, (cells, _) in columns.filled.items()}
    if held is not None:
        report["holdout"][measure] = held
    print_json(report)


def _print_text(commands: list[tuple[str, str]], result: Result) -> None:
    measure, trained, held = _qualities(result)
    label = "R²" if measure == "r2" else measure
    figures = f"{trained:z.4f} in training" + ("" if held is None else f", {held:z.4f} held out")
    # Measured rows often have the same inputs and different targets, which is no mistake.
    usual = result_fields(result, names_contradictions=False)
    fields = [("formula", result.program.infix()), *usual, (label, figures)]
    print_fields([*fields, *commands])
    print_programs(_front_table(result, label))


def _front_table(result: Result, measure: str) -> list[list[str]]:
    problem, front = result.program.problem, shown_front(result)
    rows = [["", "size", "error", f"held-out {measure}" if problem.holdout else measure, "formula"]]
    for program, score in front if len(front) > 1 else ():
        share = quality(program, problem.holdout or problem.cases)[1]
        figures = [str(program.size), number(score.error), f"{share:z.4f}"]
        rows.append(["*" * (program is result.program), *figures, program.infix()])
    return rows


def _save_problem(
    table: Path, declared: str, encoding: str, held_out: float, save: Path | None
) -> tuple[Path, sexpr.Problem]:
    """Save the problem if it loads, but never over a different file."""
    from ..fitting.drafting import load_draft, problem_text

    table, home = table.resolve(), (save.parent if save else Path()).resolve()
    relative = path_from(home, table).as_posix()
    text = problem_text(declared, relative, held_out, encoding)
    problem = load_draft(text, (save or table).stem, [home, table.parent])

    if save and not holds(save, text):
        write_new(save, text)
    return save or write_beside_others(table.stem, ".sexp", text), problem


def _command(problem: Path, table: Path) -> str:
    folder = table.resolve().parent
    is_near = any(folder.is_relative_to(home.resolve()) for home in (Path(), problem.parent))
    return command_line("run", problem, *([] if is_near else ["--root", folder]))
