"""A program's text in ordinary notation.

    (% (* 6.283185307179586 (pow a 1.5)) |arm length|)    becomes    2*pi*a^1.5/`arm length`

Brackets keep the program's own grouping, so the text reads back to the same values, bit for bit.
"""

from __future__ import annotations

import math
import re
from enum import IntEnum, auto
from typing import TYPE_CHECKING, NamedTuple

from ..builtins import Algebra
from ..typed.vocabulary import Kind, Symbol
from ..types import BOOL, FLOAT, Enumeration
from .notation import Notation
from .round_numbers import RoundNumber, round_numbers

if TYPE_CHECKING:
    from .program import Node, Program

SIGNS = {
    Algebra.SUM: "+",
    Algebra.DIFFERENCE: "-",
    Algebra.PRODUCT: "*",
    Algebra.QUOTIENT: "/",
    Algebra.POWER: "^",
}
_RELATIONS = ("<", "<=", ">", ">=", "=", "!=")
_PLAIN_NAME = re.compile(r"[^\W\d]\w*")


class _Binding(IntEnum):
    RELATION = auto()
    SUM = auto()
    PRODUCT = auto()
    SIGN = auto()
    POWER = auto()
    ATOM = auto()


class _Text(NamedTuple):
    text: str
    binding: _Binding = _Binding.ATOM

    def at_least(self, binding: int) -> str:
        return self.text if self.binding >= binding else f"({self.text})"


def has_infix(notation: Notation) -> bool:
    """Whether every program is one expression of named things and Float constants."""

    def is_plain(symbol: Symbol) -> bool:
        if symbol.kind in (Kind.EPHEMERAL, Kind.LITERAL):
            is_member = symbol.kind is Kind.LITERAL and isinstance(symbol.type, Enumeration)
            return symbol.type == FLOAT or is_member
        return symbol.type in (FLOAT, BOOL) or isinstance(symbol.type, Enumeration)

    is_single = len(notation.vocabulary.branches) == 1 and not notation.overloaded
    return is_single and all(map(is_plain, notation.symbols))


def operators_of(notation: Notation) -> dict[Algebra, Symbol]:
    """The primitive that each sign stands for. Any other with the same meaning goes by its name."""
    return {each.algebra: each for each in reversed(notation.symbols) if each.algebra}


def has_any_constant(notation: Notation) -> bool:
    return any(symbol.kind is Kind.EPHEMERAL for symbol in notation.symbols)


def print_infix(program: Program) -> str:
    notation = program.problem.notation
    operators = operators_of(notation)
    may_name = has_any_constant(notation) and not notation.names[0].matches("pi")
    done: list[_Text] = []
    for node in reversed([*program.walk()]):
        arguments = [done.pop() for _ in node.symbol.arguments]
        algebra = node.symbol.algebra
        if isinstance(node.value, float):
            done.append(_number(node.value, may_name))
        elif algebra and operators[algebra] is node.symbol:
            done.append(_operation(node, algebra, arguments))
        else:
            done.append(_application(node.name, arguments))
    return done.pop().text


def _operation(node: Node, algebra: Algebra, arguments: list[_Text]) -> _Text:
    first, last, sign = arguments[0], arguments[-1], SIGNS.get(algebra)
    if algebra is Algebra.NEGATION or (algebra is Algebra.PRODUCT and first.text == "-1"):
        return _Text(f"-{last.at_least(_Binding.POWER)}", _Binding.SIGN)
    if sign is None:
        return _application(node.name, arguments)
    if algebra is Algebra.POWER:
        text = f"{first.at_least(_Binding.ATOM)}^{last.at_least(_Binding.SIGN)}"
        return _Text(text, _Binding.POWER)
    binding, sign = (_Binding.SUM, f" {sign} ") if sign in "+-" else (_Binding.PRODUCT, sign)
    right = f"({last.text})" if last.text.startswith("-") else last.at_least(binding + 1)
    return _Text(f"{first.at_least(binding)}{sign}{right}", binding)


def _application(name: str, arguments: list[_Text]) -> _Text:
    if name in _RELATIONS and len(arguments) == 2:
        sides = (each.at_least(_Binding.SUM) for each in arguments)
        return _Text(f" {name} ".join(sides), _Binding.RELATION)
    name = name if _PLAIN_NAME.fullmatch(name) else f"`{name.replace('`', '``')}`"
    return _Text(f"{name}({', '.join(each.text for each in arguments)})" if arguments else name)


def _number(value: float, may_name: bool) -> _Text:
    if not math.isfinite(value):
        return _Text(
            "0/0" if math.isnan(value) else f"{math.copysign(1, value):g}/0", _Binding.PRODUCT
        )
    known = round_numbers().get(abs(value))
    if known and may_name and not known.is_decimal:
        text, binding = _round_number(known)
    else:
        text, binding = repr(abs(value)).removesuffix(".0"), _Binding.ATOM
    is_negative = math.copysign(1.0, value) < 0
    return _Text(f"-{text}", min(binding, _Binding.SIGN)) if is_negative else _Text(text, binding)


def _round_number(number: RoundNumber) -> _Text:
    def product(whole: int, power: int) -> _Text:
        if power <= 0:
            return _Text(str(whole))
        pi = _Text("pi") if power == 1 else _Text(f"pi^{power}", _Binding.POWER)
        return pi if whole == 1 else _Text(f"{whole}*{pi.text}", _Binding.PRODUCT)

    ratio = product(number.numerator, number.pi_power)
    below = product(number.denominator, -number.pi_power)
    if below.text != "1":
        ratio = _Text(f"{ratio.text}/{below.at_least(_Binding.POWER)}", _Binding.PRODUCT)
    return _Text(f"sqrt({ratio.text})") if number.is_root else ratio
