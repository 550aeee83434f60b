"""Decorators that make a strategy, an operator or a selection of a plain function.

    @extend.mutation
    def shrink(toolbox, parent):
        node = toolbox.node(parent)
        return next((node.replace(part) for part in node.children if node.accepts(part)), None)

    search.run(problem, "(sihc :operator shrink)")

The function's name, with - for _, is its name in a SPEC. Its further parameters are its settings.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias, overload

from . import strategies as _shipped  # noqa: F401  (so that their names are known to be taken)
from .extensions.functions import define
from .extensions.operators import PythonCrossover, PythonMutation
from .extensions.selection import PythonSelection
from .extensions.strategy import PythonStrategy, StrategyToolbox
from .extensions.toolbox import Toolbox

__all__ = ["StrategyToolbox", "Toolbox", "crossover", "mutation", "selection", "strategy"]

_Function: TypeAlias = Callable[..., Any]


def mutation(function: _Function) -> PythonMutation:
    """An operator, from `function(toolbox, parent)`, which gives a child or None to try again."""
    return define(PythonMutation, function)


def crossover(function: _Function) -> PythonCrossover:
    """An operator, from `function(toolbox, parent, mate)`, which gives one child or None."""
    return define(PythonCrossover, function)


@overload
def selection(function: _Function) -> PythonSelection: ...
@overload
def selection(*, errors: bool) -> Callable[[_Function], PythonSelection]: ...
def selection(function: _Function | None = None, *, errors: bool = False) -> Any:
    """A selection, from `function(toolbox, population, count)`, which gives members as parents.

    With `errors`, each case's error is kept as the members are scored, for `score.errors`.
    """
    decorate = partial(define, PythonSelection, keeps_errors=bool(errors))
    return decorate if function is None else decorate(function)


@overload
def strategy(function: _Function) -> PythonStrategy: ...
@overload
def strategy(*, errors: bool) -> Callable[[_Function], PythonStrategy]: ...
def strategy(function: _Function | None = None, *, errors: bool = False) -> Any:
    """A strategy, from `function(toolbox, scored)`, which gives the next programs to score.

    `scored` is its last batch with their scores, and at first is empty. With `errors`, each case's
    error is kept as they are scored, for `score.errors`.
    """
    decorate = partial(define, PythonStrategy, keeps_errors=bool(errors))
    return decorate if function is None else decorate(function)
