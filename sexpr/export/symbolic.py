"""A formula in sympy, where a Float is a real number and sympy simplifies as it usually does."""

from __future__ import annotations

import builtins
import math
import re
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import count
from typing import TYPE_CHECKING, Any

import numpy as np
import sympy
from sympy.printing.str import StrPrinter

from ..builtins import Trait
from ..errors import Error
from ..typed.expressions import Variable
from ..types import BOOL, FLOAT, INT, Enumeration, Type
from . import sympy_functions
from .arrays import parts_at
from .formula import Term, formulas
from .spelling import Identifiers
from .sympy_functions import OWN, Piecewise, Wrap, double
from .sympy_functions import ProtectedDivide as ProtectedDivide

if TYPE_CHECKING:
    from ..programs.program import Program

_MOST_CALLS = 3_000_000
"""The calls that sympy may make: a few seconds' worth. Nested choices can take it hours."""


def _either(test: Any, yes: Any, no: Any) -> Any:
    """Choose between two truths. Nested in other logic, sympy's ITE goes wrong under `lambdify`."""
    return (test & yes) | (~test & no)


def _relation(relation: Any) -> Callable[[Any, Any], Any]:
    def relate(a: Any, b: Any) -> Any:
        if sympy.nan in (a, b):
            return sympy.true if relation is sympy.Ne else sympy.false
        # A test may hold no Piecewise, and sympy's own way of moving one out can lose a branch.
        parts = sympy.preorder_traversal(sympy.Tuple(a, b))
        choice = next((part for part in parts if isinstance(part, sympy.Piecewise)), None)
        if choice is None:
            return relation(a, b)
        result = sympy.false
        for value, test in reversed(choice.args):
            holds = relate(a.xreplace({choice: value}), b.xreplace({choice: value}))
            result = _either(test, holds, result)
        return result

    return relate


_SPECIAL_FORMS: dict[tuple[str, Type], Callable[..., Any]] = {
    ("and", BOOL): sympy.And,
    ("or", BOOL): sympy.Or,
    ("if", BOOL): _either,
    ("if", INT): lambda test, yes, no: Piecewise((yes, test), (no, True)),
    ("if", FLOAT): lambda test, yes, no: sympy.Piecewise((yes, test), (no, True)),
}


def to_sympy(program: Program, plain: Collection[int]) -> Any:
    @cache
    def convert(term: Term, wrapped: bool = True) -> Any:
        if not term.operands:
            return _leaf(term)
        if term.has(Trait.EQUALITY) and (labels := _numerals(term.operands[0])):
            place = term.operands[1].value
            if isinstance(place, int) and 0 <= place < len(labels):
                return _operate(term, [_symbol(term.operands[0]), sympy.Integer(labels[place])])
        inner_wrapped = term.type != INT or not term.has(Trait.MODULAR)
        operands = [convert(each, inner_wrapped) for each in term.operands]
        if term in unprotected and not operands[1].is_number:
            return operands[0] / operands[1]
        built = _operate(term, operands)
        return Wrap(built) if wrapped and term.overflows else built

    terms = formulas(program)
    unprotected = parts_at(plain, terms)
    with _within_reason():
        results = _without_captures(sympy.Tuple(*map(convert, terms)), program)
    return tuple(results) if len(results) > 1 else results[0]


def _without_captures(whole: Any, program: Program) -> Any:
    """Rename each symbol that, under `lambdify`, would hide a function that the formula calls."""
    known = {*dir(np), *dir(math), *dir(builtins), "reduce", *(each.__name__ for each in OWN)}
    suspects = [symbol for symbol in whole.free_symbols if symbol.name in known]
    if not suspects:
        return whole
    with sympy.evaluate(False):
        anonymous = whole.xreplace({symbol: sympy.Dummy() for symbol in whole.free_symbols})
    called = {
        name
        for library in ("numpy", "math")
        for name in sympy.lambdify([], anonymous, library).__code__.co_names
    }
    taken, renamed = {each.name for each in program.problem.checked.inputs}, {}
    for symbol in suspects:
        if (name := symbol.name) in called:
            while name in taken:
                name += "_"
            renamed[symbol] = sympy.Symbol(name, **symbol.assumptions0)
    return whole.xreplace(renamed)


def _operate(term: Term, operands: list[Any]) -> Any:
    builtin = term.operator
    if isinstance(builtin, str):
        return _SPECIAL_FORMS[builtin, term.type](*operands)
    if (form := builtin.sympy) is None:
        on = builtin.parameters[-1]
        raise Error(f"sympy has nothing like `{builtin.name}` on {on}; export it to Python")
    # Constants are worked out as the scorer does, or sympy might never finish exp(exp(exp(9))).
    on_doubles = builtin.python if callable(builtin.python) else form
    is_real = {builtin.result, *builtin.parameters} == {FLOAT}
    if is_real and callable(on_doubles) and all(operand.is_Number for operand in operands):
        return double(on_doubles(*map(float, operands)))
    return (form if callable(form) else _named(form))(*operands)


def _named(name: str) -> Any:
    """The function that a builtin's record names: our own, or else sympy's."""
    function = getattr(sympy_functions, name, None) or getattr(sympy, name)
    is_relation = isinstance(function, type) and issubclass(function, sympy.Rel)
    return _relation(function) if is_relation else function


@contextmanager
def _within_reason() -> Iterator[None]:
    """Refuse what sympy cannot do, or not soon. Counting its calls is the same on every machine."""
    calls, previous = count(), sys.gettrace()

    def watch(*_: object) -> None:
        if next(calls) > _MOST_CALLS:
            raise _TooSlow

    sys.settrace(watch)
    try:
        yield
    except (_TooSlow, RecursionError):
        raise Error("this program is too intricate for sympy; export it to Python") from None
    except (TypeError, ValueError, ArithmeticError):
        raise Error("sympy cannot hold this as a real formula; export it to Python") from None
    finally:
        sys.settrace(previous)


class _TooSlow(BaseException):
    """sympy has made too many calls. This is not an Exception, which sympy would catch."""


def _numerals(term: Term) -> list[int]:
    """If it is an input whose labels are all whole numbers, those. Its symbol stands for them."""
    type_ = term.value.declared if isinstance(term.value, Variable) else None
    members = type_.members if isinstance(type_, Enumeration) else ()
    are_numbers = all(re.fullmatch("0|-?[1-9][0-9]{0,17}", member) for member in members)
    return list(map(int, members)) if are_numbers else []


def _symbol(term: Term) -> Any:
    assert isinstance(term.value, Variable)
    kinds: dict[Type, dict[str, bool]] = {INT: {"integer": True}, FLOAT: {"real": True}}
    return sympy.Symbol(term.value.name, **kinds.get(term.type, {}))


def _leaf(term: Term) -> Any:
    if isinstance(term.value, Variable):
        symbol = _symbol(term)
        places = [(place, sympy.Eq(symbol, label)) for place, label in enumerate(_numerals(term))]
        return Piecewise(*places, (-1, True)) if places else symbol
    if isinstance(term.value, float):
        return double(term.value)
    return sympy.sympify(term.value, strict=True)


def module_of(formula: Any) -> str:
    whole = sympy.Tuple(*formula) if isinstance(formula, tuple) else formula
    symbols = sorted(whole.free_symbols, key=str)
    printer = _Printer(symbols)
    lines = ["from sympy import *"]
    if used := [each.__name__ for each in OWN if whole.has(each)]:
        lines.append(f"from {Wrap.__module__} import {', '.join(used)}")
    lines.append("")
    for symbol in symbols:
        lines.append(f"{printer.doprint(symbol)} = {sympy.srepr(symbol)}")
    with _within_reason():
        code = printer.doprint(whole)
    if whole.is_Atom and not whole.is_Symbol:  # or it would be a plain Python number
        code = f"S({code})"
    return "\n".join([*lines, f"formula = {code}", ""])


class _Printer(StrPrinter):  # type: ignore[misc]
    """Writes Python, with all the digits of each number and a safe identifier for each symbol."""

    def __init__(self, symbols: list[Any]) -> None:
        super().__init__()
        self.names = Identifiers()
        for taken in (*sympy.__all__, *(each.__name__ for each in OWN), "formula"):
            self.names.fresh(taken)
        self.names.claim((symbol, symbol.name) for symbol in symbols)

    def _print_Symbol(self, symbol: Any) -> str:  # noqa: N802
        return self.names.of(symbol, symbol.name)

    def _print_Relational(self, relation: Any) -> str:  # noqa: N802
        """Spell out a relation of `floor`, whose operators take `floor(x) > 1.0` for `x >= 1`."""
        if not relation.has(sympy.floor):
            return str(super()._print_Relational(relation))
        return f"{type(relation).__name__}({self.stringify(relation.args, ', ')})"

    def _print_Rational(self, number: Any) -> str:  # noqa: N802
        return f"Rational({number.p}, {number.q})"

    def _print_Float(self, number: Any) -> str:  # noqa: N802
        value = float(number)
        return repr(value) if double(value) == sympy.Float(value) else f"Float({value!r}, 17)"
