"""The command `sexpr predict`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from sexpr import Error
from sexpr.collector import collector_paused

from .options import ProgramArgument, RootOption, load_problem, read_program, read_table
from .output import err, print_file, printable


def predict(
    folder: Annotated[
        str, typer.Argument(metavar="DIR", help="A folder of results; or with PROGRAM, a problem.")
    ],
    table: Annotated[Path, typer.Argument(metavar="TABLE", help="A CSV file with the inputs.")],
    program: ProgramArgument = None,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="The table's encoding.  [default: the fit's]")
    ] = None,
    problem: Annotated[
        str | None, typer.Option(metavar="NAME", help="One of a comparison's problems.")
    ] = None,
    root: RootOption = None,
) -> None:
    """Print a table as CSV, with a column of predictions."""
    from ..fitting.predictions import Predictions
    from ..resuming.opening import open_folder

    if program is None and Path(folder).is_file():
        raise Error(
            f"`{folder}` is a file. Give a folder that --out made and then the table, "
            "or a problem, the table and a program"
        )
    if Path(folder).is_dir() or program is None:
        chosen = open_folder(folder).model(problem)
        chosen = chosen if program is None else read_program(chosen.problem, program)
    elif problem:
        raise Error(f"--problem chooses among those of a folder, and `{folder}` is not one")
    else:
        chosen = read_program(load_problem(folder, root), program)
    predictions = Predictions(chosen, read_table(table), table.name, encoding)
    with collector_paused():
        for piece in predictions.csv():
            print_file(piece)
    for notice in predictions.notices():
        err.print(printable(notice))
