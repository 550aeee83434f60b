"""The command `sexpr eval`."""

from __future__ import annotations

from typing import Annotated

import typer

from sexpr import Error

from .options import (
    JsonOption,
    ProblemArgument,
    ProgramArgument,
    RootOption,
    load_program,
)
from .output import print_json, score_json


def evaluate(
    problem: ProblemArgument,
    program: ProgramArgument = None,
    holdout: Annotated[bool, typer.Option("--holdout", help="Use the held-out cases.")] = False,
    trace: Annotated[
        bool, typer.Option("--trace", help="Show one case step by step: the first that fails.")
    ] = False,
    case: Annotated[
        int | None, typer.Option(metavar="N", min=0, help="Trace this case, counting from 0.")
    ] = None,
    show: Annotated[int, typer.Option(metavar="N", min=0, help="Failing cases to show.")] = 5,
    as_json: JsonOption = False,
    root: RootOption = None,
) -> None:
    """Score a program, and show the cases that it fails."""
    from .explain import print_evaluation, print_trace

    parsed = load_program(problem, program, root)
    loaded = parsed.problem
    cases = loaded.holdout if holdout else loaded.cases
    if cases is None:
        raise Error(f"{loaded.name} declares no (holdout …)")
    if trace or case is not None:
        if as_json:
            raise Error("a trace cannot be printed as JSON; drop --json or --trace")
        print_trace(parsed, cases, case)
    elif as_json:
        print_json(score_json(parsed, loaded.score(parsed, cases)))
    else:
        print_evaluation(parsed, cases, show)
