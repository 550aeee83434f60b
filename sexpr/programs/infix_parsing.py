"""Reading a formula in ordinary notation, by way of its s-expression.

    -2*pi*x^2    becomes    (* -6.283185307179586 (pow x 2.0))

A sign stands for whichever of the problem's primitives has its meaning. Arithmetic on numbers alone
is worked out, and where there is no primitive for powers, a small whole one is multiplied out.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from functools import cache, reduce
from importlib.resources import files
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from ..builtins import Algebra
from ..syntax.diagnostics import error
from ..syntax.forms import quote, write
from ..syntax.names import only
from ..syntax.source import Source, Span
from .infix import SIGNS, has_any_constant, has_infix, operators_of
from .notation import Notation

if TYPE_CHECKING:
    from lark import Lark, Token

_Part: TypeAlias = float | str
"""A constant, or the text of an s-expression."""

_MOST_REPEATS = 12
_MEANINGS = {sign: algebra for algebra, sign in SIGNS.items()} | {"**": Algebra.POWER}
_FOLDS: dict[Algebra, Callable[[float, float], float]] = {
    Algebra.SUM: np.add,
    Algebra.DIFFERENCE: np.subtract,
    Algebra.PRODUCT: np.multiply,
    Algebra.QUOTIENT: np.divide,
    Algebra.POWER: np.power,
}
_LONGEST = 100_000
"""The most characters of an s-expression, which nested powers would multiply without end."""
_SIGNS = re.compile(r"[-+*/^<>=`]|\w\(|\bpi\b")
_OPENING = re.compile(r"\s*\(\s*([^\s()`]+)\s+(\S)")


def looks_infix(text: str, notation: Notation) -> bool:
    """Whether text that is no valid s-expression was more likely meant as a formula.

    `(x - 1` is the start of a formula, but neither `(pow -1` nor `(x 1` is.
    """
    if opening := _OPENING.match(text):
        meanings = (notation.symbols[each.op] for each in notation.names[0].get(opening[1], ()))
        if opening[2] not in "-+*/^<>=!)" or any(each.arguments for each in meanings):
            return False
    return bool(_SIGNS.search(text)) and not text.lstrip().startswith(";") and has_infix(notation)


def prefix_of(source: Source, notation: Notation) -> str:
    return _text(fold_formula(source, _Translator(source, notation)))


def name_of(token: str) -> str:
    return token[1:-1].replace("``", "`") if token.startswith("`") else str(token)


def fold_formula(source: Source, rules: object) -> Any:
    """Work up from the leaves of a formula, with a method for each rule of the grammar."""
    from lark import UnexpectedInput, UnexpectedToken

    try:
        tree = _parser().parse(source.text)
    except UnexpectedInput as failure:
        is_end = isinstance(failure, UnexpectedToken) and failure.token.type == "$END"
        at = len(source.text.rstrip()) if is_end else failure.pos_in_stream or 0
        if is_end:
            raise error("the formula ends too soon", Span(source, at, at)) from None
        remedy = "write `*` for a product, and put a name with odd characters in backticks"
        message = f"`{source.text[at]}` cannot stand here in a formula; {remedy}"
        raise error(message, Span(source, at, at + 1)) from None
    done: dict[int, Any] = {}
    for node in tree.iter_subtrees():
        parts = (done.pop(id(each), each) for each in node.children)
        done[id(node)] = getattr(rules, node.data)(*parts)
    return done[id(tree)]


@cache
def _parser() -> Lark:
    from lark import Lark

    return Lark((files("sexpr.grammars") / "infix.lark").read_text(encoding="utf-8"), parser="lalr")


class _Translator:
    def __init__(self, source: Source, notation: Notation) -> None:
        self._source, self._notation, self._names = source, notation, notation.names[0]
        self._operators, self._folds = operators_of(notation), has_any_constant(notation)

    def number(self, token: Token) -> _Part:
        if math.isinf(value := float(token)):
            raise error("this number is too large for a Float", self._span(token))
        return value

    def leaf(self, token: Token) -> _Part:
        return math.pi if token == "pi" and not self._names.matches("pi") else self.call(token)

    def brackets(self, part: _Part) -> _Part:
        return part

    def call(self, token: Token, *arguments: _Part) -> _Part:
        if token == "sqrt" and self._is_constant(*arguments) and len(arguments) == 1:
            return math.sqrt(x) if (x := float(arguments[0])) >= 0 else math.nan
        name = name_of(token)
        name = only(self._names.matches(name), name, self._names, self._span(token))
        counts = {len(self._notation.symbols[each.op].arguments) for each in self._names[name]}
        if len(arguments) not in counts:
            takes = f"{min(counts)} argument{'s' * (min(counts) != 1)}"
            raise error(f"`{name}` takes {takes}, not {len(arguments)}", self._span(token))
        return _form(name, *arguments) if arguments else quote(name)

    def negated(self, sign: Token, operand: _Part) -> _Part:
        if isinstance(operand, float):
            return -operand
        if Algebra.NEGATION in self._operators:
            return self._apply(Algebra.NEGATION, sign, operand)
        return self._apply(Algebra.PRODUCT, sign, -1.0, operand)

    def binary(self, left: _Part, sign: Token, right: _Part) -> _Part:
        if not (algebra := _MEANINGS.get(sign)):
            return self.call(sign, left, right)
        is_small_power = algebra is Algebra.POWER and right in range(1, _MOST_REPEATS + 1)
        if is_small_power and (self._is_constant(left) or algebra not in self._operators):
            times = sign.update(value="*")
            return reduce(lambda a, b: self.binary(a, times, b), [left] * int(right))
        if self._is_constant(left, right):
            with np.errstate(all="ignore"):
                return float(_FOLDS[algebra](float(left), float(right)))
        return self._apply(algebra, sign, left, right)

    def _is_constant(self, *parts: _Part) -> bool:
        return self._folds and all(isinstance(each, float) for each in parts)

    def _apply(self, algebra: Algebra, sign: Token, *operands: _Part) -> str:
        if algebra not in self._operators:
            meaning = algebra.name.lower()
            raise error(f"this problem has no primitive for a {meaning}", self._span(sign))
        text = _form(self._operators[algebra].name, *operands)
        if len(text) > _LONGEST:
            raise error("the formula is too long", self._span(sign))
        return text

    def _span(self, token: Token) -> Span:
        return Span(self._source, token.start_pos or 0, token.end_pos or 0)


def _text(part: _Part) -> str:
    return part if isinstance(part, str) else write(part)


def _form(name: str, *arguments: _Part) -> str:
    return f"({quote(name)} {' '.join(map(_text, arguments))})"
