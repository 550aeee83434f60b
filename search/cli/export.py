"""The command `sexpr export`."""

from __future__ import annotations

from enum import StrEnum, auto
from typing import Annotated

import typer

from sexpr import Error

from .options import ProblemArgument, ProgramArgument, RootOption, load_program
from .output import print_file


class Language(StrEnum):
    PYTHON = auto()
    NUMPY = auto()
    SYMPY = auto()
    LATEX = auto()
    GRAPHVIZ = auto()


def export(
    problem: ProblemArgument,
    program: ProgramArgument = None,
    to: Annotated[Language, typer.Option(case_sensitive=False)] = Language.PYTHON,
    with_error: Annotated[
        bool, typer.Option("--with-error", help="In Python, add the problem's error form.")
    ] = False,
    exact: Annotated[
        bool, typer.Option("--exact", help="Keep the library's faults, and every % protected.")
    ] = False,
    root: RootOption = None,
) -> None:
    """Print a program as standalone Python, numpy, sympy, LaTeX or Graphviz."""
    from sexpr.export import to_graphviz, to_latex, to_numpy, to_python, to_sympy_module

    if with_error and to is not Language.PYTHON:
        raise Error("only Python can hold the error form; drop --with-error or --to")
    parsed = load_program(problem, program, root)
    match to:
        case Language.PYTHON:
            text = to_python(parsed, with_error=with_error, exact=exact)
        case Language.NUMPY:
            text = to_numpy(parsed)
        case Language.SYMPY:
            text = to_sympy_module(parsed, exact=exact)
        case Language.LATEX:
            text = to_latex(parsed, exact=exact)
        case Language.GRAPHVIZ:
            text = to_graphviz(parsed)
    print_file(text)
