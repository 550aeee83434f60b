"""The functions of Floats that a fitted formula may use."""

from __future__ import annotations

import re
import reprlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TypeAlias

from sexpr import Error, loads
from sexpr.builtins import BUILTINS
from sexpr.check.use import usable
from sexpr.syntax.diagnostics import SourceError
from sexpr.syntax.forms import Form, Node, Symbol, quote
from sexpr.syntax.names import Names
from sexpr.syntax.reader import read
from sexpr.syntax.source import Source
from sexpr.types import FLOAT

FOR_RULES = ("+", "-", "*", "%")
FOR_FORMULAS = (*FOR_RULES, "pow", "sqrt", "exp", "log", "sin", "cos", "tanh")

Operators: TypeAlias = dict[str, str | None]
"""Each operator's definition by its name, or None for a builtin."""

_DEFINED = {
    name: f"(primitive ({name} (a Float)) Float {body})"
    for name, body in {
        "sqrt-abs": "(sqrt (abs a))",
        "log1p-abs": "(log (+ 1.0 (abs a)))",
        "square": "(* a a)",
        "cube": "(* a a a)",
    }.items()
}
_OTHER_SPELLINGS = {"^": "pow", "**": "pow", "ln": "log"}
_DIVISIONS = ("/", "%")
_EQUATION = re.compile(r"\s*([^\s(),]+)\(([^()]+)\)\s*=(.*)", re.DOTALL)


def choose_operators(
    is_regression: bool, operators: object = None, functions: object = None, without: object = None
) -> Operators:
    """The `operators`, or by default the usual ones, with more `functions` and `without` some.

    Each argument is a text or a list of texts, which hold names, `(primitive …)` forms, or one
    equation such as `gauss(x) = exp(-x^2)`.
    """
    usual = FOR_FORMULAS if is_regression else FOR_RULES
    chosen = dict(_operators(usual if operators is None else operators))
    chosen |= _operators(functions)
    for word in _items(without):
        name = _OTHER_SPELLINGS.get(str(word), str(word))
        if name in _DIVISIONS:
            name = next((each for each in (name, *_DIVISIONS) if each in chosen), name)
        if name not in chosen:
            raise Error(f"`{word}` cannot be left out, as the operators are {' '.join(chosen)}")
        del chosen[name]
    return chosen


def declare_operators(operators: Operators) -> list[str]:
    builtins = [quote(name) for name, definition in operators.items() if not definition]
    uses = [f"(use Float {' '.join(builtins)})"] if builtins else []
    return [*uses, *filter(None, operators.values())]


def body_of(formula: str, variables: Sequence[str]) -> str:
    """The body that means the same as a formula in these Floats and the builtins on them."""
    pure = (each for overloads in BUILTINS.values() for each in overloads if not each.effects)
    on_floats = (each.name for each in pure if {each.result, *each.parameters} == {FLOAT})
    names = [name for name in dict.fromkeys(on_floats) if name != "%"]
    inputs = " ".join(map(quote, variables))
    leaves = f"(input {inputs} Float) (ephemeral |a number| Float (normal 0.0 1.0))"
    try:
        return str(loads(f"{leaves} (use Float {' '.join(names)}) (main Float)").parse(formula))
    except SourceError as failure:
        raise Error(f"in {formula.strip()!r}: {failure.diagnostics[0].message}") from None


def read_forms(text: str, what: str) -> tuple[Node, ...]:
    try:
        return read(Source(what, text))
    except SourceError as failure:
        raise Error(f"in {what} {text!r}: {failure.diagnostics[0].message}") from None


def text_of(node: Node) -> str:
    return node.span.source.text[node.span.start : node.span.end]


def _operators(given: object) -> Iterator[tuple[str, str | None]]:
    known = Names({**usable(), **{name: name for name in _DEFINED}, **_OTHER_SPELLINGS})
    for item in _items(given):
        match item:
            case str(word) | Symbol(word):
                name = known.resolve(word, what="operator")
                yield name, _DEFINED.get(name)
            case Form([_, Form([Symbol(name), *_]), *_]) if item.is_a("primitive"):
                yield name, text_of(item)
            case _:
                example = "gauss(x) = exp(-x^2)"
                raise Error(f"an operator is a name or a definition such as {example}, not {item}")


def _as_primitive(name: str, parameters: str, formula: str) -> str:
    variables = [each.strip() for each in parameters.split(",")]
    typed = " ".join(f"({quote(each)} Float)" for each in variables)
    return f"(primitive ({quote(name)} {typed}) Float {body_of(formula, variables)})"


def _items(given: object) -> Iterator[str | Node]:
    is_one = isinstance(given, str | bytes | Mapping) or not isinstance(given, Iterable)
    for text in () if given is None else [given] if is_one else given:  # type: ignore[attr-defined]
        if not isinstance(text, str):
            own = str(getattr(text, "__name__", ""))
            raise Error(
                f"operators are the names of builtins, such as "
                f"{own if own in usable() else 'sin'!r}, not {reprlib.repr(text)}; "
                "write a function of your own as a text, such as 'gauss(x) = exp(-x^2)'"
            )
        if equation := _EQUATION.fullmatch(text):
            text = _as_primitive(*equation.groups())
        yield from read_forms(text, "the operator") if "(" in text else re.findall(r"[^\s,]+", text)
