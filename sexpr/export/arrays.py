"""The value of each part of a formula on columns of data, worked out by numpy."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from ..builtins import BUILTINS
from ..errors import Error
from ..typed.expressions import Variable
from ..types import FLOAT
from .formula import Term, formulas

if TYPE_CHECKING:
    from ..memory.columns import Column
    from ..programs.program import Program

_PROTECTED_DIVISION = next(each for each in BUILTINS["%"] if each.result == FLOAT)
_SPECIAL_FORMS = {"if": "np.where({0}, {1}, {2})", "and": "({0} & {1})", "or": "({0} | {1})"}
_ROWS_AT_ONCE = 2**14


def numpy_form(term: Term) -> str:
    """Code for a term that has operands, with `{0}`, `{1}` and `{2}` in their places."""
    builtin = term.operator
    if isinstance(builtin, str):
        return _SPECIAL_FORMS[builtin]
    if not builtin.numpy:
        on = builtin.parameters[-1]
        raise Error(f"numpy has nothing like `{builtin.name}` on {on}; export it to Python")
    return builtin.numpy


def parts_of(terms: Iterable[Term]) -> list[Term]:
    """All the terms within these, each once and after its operands."""
    found: dict[Term, None] = {}

    def visit(term: Term) -> None:
        if term not in found:
            for operand in term.operands:
                visit(operand)
            found[term] = None

    for term in terms:
        visit(term)
    return list(found)


def parts_at(places: Collection[int], terms: Iterable[Term]) -> set[Term]:
    """The terms at these places in `parts_of`."""
    return {part for place, part in enumerate(parts_of(terms)) if place in places}


def evaluator(columns: Mapping[Variable, Column]) -> Callable[[Term], Any]:
    """A function that gives a term's value in each row, or one value if it reads no input."""
    known: dict[Term, Any] = {}

    def value(term: Term) -> Any:
        if isinstance(term.value, Variable):
            return columns[term.value]
        if not term.operands:
            return term.type.dtype.type(term.value)
        for part in parts_of([term]) if term not in known else ():
            if part.operands and part not in known:
                with np.errstate(all="ignore"):
                    known[part] = _function(numpy_form(part))(*map(value, part.operands))
        return known[term]

    return value


def needless_protections(program: Program, columns: Mapping[Variable, Column]) -> frozenset[int]:
    """The protected divisions whose divisor is 0 in no row, by their places in `parts_of`."""
    parts = enumerate(parts_of(formulas(program)))
    divisors = {k: part.operands[1] for k, part in parts if part.operator is _PROTECTED_DIVISION}
    for rows in _blocks(columns):
        if divisors:
            value = evaluator(rows)
            divisors = {k: each for k, each in divisors.items() if np.all(value(each) != 0)}
    return frozenset(divisors)


def _blocks(columns: Mapping[Variable, Column]) -> Iterator[dict[Variable, Column]]:
    for start in range(0, max(map(len, columns.values()), default=1), _ROWS_AT_ONCE):
        yield {name: column[start : start + _ROWS_AT_ONCE] for name, column in columns.items()}


@cache
def _function(form: str) -> Callable[..., Any]:
    """A builtin's form as a function. The form is ours, and holds nothing that a user wrote."""
    code = f"lambda a, b=None, c=None: {form.format('a', 'b', 'c')}"
    function: Callable[..., Any] = eval(code, {"np": np, "math": math})
    return function
