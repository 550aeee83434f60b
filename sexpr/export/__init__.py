"""Programs in other languages: standalone Python, numpy, sympy, LaTeX and Graphviz."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ..extras import extra
from . import latex
from .arrays import needless_protections
from .graphviz import to_graphviz
from .python import to_python
from .vectorised import to_numpy

if TYPE_CHECKING:
    from collections.abc import Collection
    from types import ModuleType

    from ..programs.program import Program

__all__ = ["to_graphviz", "to_latex", "to_numpy", "to_python", "to_sympy", "to_sympy_module"]


def to_sympy(program: Program, *, exact: bool = False, plain: Collection[int] | None = None) -> Any:
    """A formula as a sympy expression, or a tuple of them for several outputs.

    Unless it is `exact`, a protected division is a plain one if its divisor is 0 in none of the
    problem's cases. For other data, `plain` is what `needless_protections` said of it.
    """
    return _symbolic().to_sympy(program, _plain(program, exact, plain))


def to_sympy_module(program: Program, *, exact: bool = False) -> str:
    """The text of a Python module whose `formula` is what `to_sympy` gives."""
    return str(_symbolic().module_of(to_sympy(program, exact=exact)))


def to_latex(program: Program, *, exact: bool = False, plain: Collection[int] | None = None) -> str:
    """A formula as an equation for math mode. Its divisions are plain as in `to_sympy`."""
    return latex.to_latex(program, _plain(program, exact, plain))


def _plain(program: Program, exact: bool, stated: Collection[int] | None) -> Collection[int]:
    problem = program.problem
    if stated is not None and not exact:
        return stated
    if exact or not problem.has_cases or problem.fitness:
        return ()
    suites = filter(None, (problem.cases, problem.holdout))
    return frozenset.intersection(*(needless_protections(program, s.columns) for s in suites))


def _symbolic() -> ModuleType:
    with extra("sympy"):
        from . import symbolic
    return symbolic
