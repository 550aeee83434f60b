"""A program of the standard library as the Python that a person would write.

    (map (fn (word) (take 1 word)) (words name))    becomes    [word[:1] for word in name.split()]

It gives the scorer's values, and raises where the scorer faults, but counts no steps or memory.
"""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, reduce
from importlib.resources import files
from itertools import product
from typing import TYPE_CHECKING

from ..builtins import Trait
from ..syntax.reader import INT_RANGE
from ..typed import expressions as tree
from ..typed.vocabulary import Kind
from ..types import (
    BOOL,
    FLOAT,
    INT,
    STRING,
    Enumeration,
    Newtype,
    Pair,
    Type,
    Value,
    Vector,
    erase,
    is_character,
)
from . import everyday
from .idioms import IDIOM_NAMES, IDIOMS, RANGES
from .layout import tidy
from .linking import only_forwards
from .spelling import Identifiers, literal

if TYPE_CHECKING:
    from ..check.scope import ScopedProblem
    from ..programs.program import Node, Program
    from ..programs.variables import Bound

_TALLEST = 40
_ANY_INT = INT_RANGE[0], INT_RANGE[-1]
_HINTS = {BOOL: "bool", INT: "int", FLOAT: "float", STRING: "str"}
_MONOTONE: dict[tuple[str, int], Callable[..., int]] = {
    ("+", 2): operator.add,
    ("-", 2): operator.sub,
    ("*", 2): operator.mul,
    ("-", 1): operator.neg,
    ("neg", 1): operator.neg,
    ("min", 2): min,
    ("max", 2): max,
}


class _NoIdiom(Exception):
    """There is no short way to say this, at least in the form that was tried."""


def idiomatic_function(program: Program) -> str | None:
    """The definition of `program`, or None if it needs more than the standard library."""
    checked = program.problem.checked
    has_extras = checked.states or checked.vocabulary.adfs or program.height > _TALLEST
    if has_extras or not _has_only_the_shipped_library(checked):
        return None
    names = Identifiers()
    for taken in (*dir(everyday), *IDIOM_NAMES):
        if not taken.startswith("_"):
            names.fresh(taken)
    names.claim((variable, variable.name) for variable in checked.inputs)
    try:
        listed = ", ".join(f"{names.of(v, v.name)}: {_hint(v.declared)}" for v in checked.inputs)
        hints = [_hint(type_) for type_ in checked.vocabulary.result_types]
        results = ", ".join(f"{_code(root, names)}" for root in program.branches)
    except _NoIdiom:
        return None
    hint = hints[0] if len(hints) == 1 else f"tuple[{', '.join(hints)}]"
    return tidy([f"def program({listed}) -> {hint}:", f" return {results}"])


def _has_only_the_shipped_library(checked: ScopedProblem) -> bool:
    """Whether the idioms hold. An edited copy, or one saved by another release, may differ."""
    templates = (each for overloads in checked.scope.library.values() for each in overloads)
    texts = {each.declaration.span.source.text for each in templates}
    return bool(texts) and texts <= _shipped_texts()


@cache
def _shipped_texts() -> set[str]:
    parts = files("sexpr.grammars").joinpath("standard").iterdir()
    return {part.read_bytes().decode() for part in parts if part.name.endswith(".sexp")}


@dataclass(frozen=True)
class Code:
    """A Python expression, and what is known of its value. `idioms.py` says how it is formatted."""

    text: str
    type: Type
    bounds: tuple[int, int] = _ANY_INT
    """The least and the most that the text can give, if it is an Int. It may need wrapping."""
    is_simple: bool = False
    """Whether it is a name or a constant, and so may be written any number of times."""
    is_filled: bool = False
    """Whether it is sure not to be empty."""
    x: str = ""
    y: str = ""
    body: str = ""

    def __format__(self, condition: str) -> str:
        if condition and not getattr(self, condition):
            raise _NoIdiom
        return self.text and f"({self.wrapped.text})"

    @property
    def wrapped(self) -> Code:
        if all(bound in INT_RANGE for bound in self.bounds):
            return self
        return Code(f"wrap({self.text})", self.type)

    @property
    def is_int(self) -> bool:
        return _hint(self.type) == "int"

    @property
    def is_float(self) -> bool:
        return _hint(self.type) == "float"

    @property
    def is_text(self) -> bool:
        return _hint(self.type) == "str"

    @property
    def is_comparable(self) -> bool:
        """Whether it holds no Float. Python's containers take a NaN to equal itself."""
        return "float" not in _hint(self.type)

    @property
    def is_flat(self) -> bool:
        """Whether its items can be the keys of a dictionary."""
        return self.is_comparable and _hint(self.type).count("list") <= 1

    @property
    def is_count(self) -> bool:
        return self.wrapped.bounds[0] >= 0

    @property
    def is_positive(self) -> bool:
        return self.wrapped.bounds[0] > 0

    @property
    def is_nonzero(self) -> bool:
        return self.is_positive or self.wrapped.bounds[1] < 0

    @property
    def gather(self) -> str:
        return "''.join" if self.is_text else "list"

    @property
    def open(self) -> str:
        return "''.join(" if self.is_text else "["

    @property
    def close(self) -> str:
        return ")" if self.is_text else "]"


def _hint(type_: Type) -> str:
    """The Python type of the values. Characters and the members of enums are strings."""
    if isinstance(type_, Newtype):
        return _hint(type_.base)
    if isinstance(type_, Vector | Pair):
        return f"{type_.container.__name__}[{', '.join(map(_hint, type_.arguments))}]"
    if is_character(type_) or isinstance(type_, Enumeration):
        return "str"
    if type_ not in _HINTS:
        raise _NoIdiom
    return _HINTS[type_]


def _code(node: Node, names: Identifiers) -> Code:
    symbol, function = node.symbol, node.symbol.function
    match symbol.kind, function.body:
        case Kind.LAMBDA, _:
            return _lambda(node, Identifiers(names))
        case Kind.VARIABLE, _:
            return Code(_name(node.variables[0], names), symbol.type, is_simple=True)
        case Kind.INPUT, tree.Read(variable=variable):
            return Code(names.of(variable, variable.name), symbol.type, is_simple=True)
        case Kind.LITERAL | Kind.EPHEMERAL, _:
            return _constant(node.value, symbol.type)
    if _is_append(node):
        return Code(" + ".join(f"{_code(part, names)}" for part in _appended(node)), symbol.type)
    arguments = [_code(child, names) for child in node.children]
    if function.is_library:
        return _idiom(symbol.name, arguments, symbol.type)
    if symbol.kind is not Kind.PRIMITIVE or not only_forwards(function):
        raise _NoIdiom
    given = dict(zip(function.parameters, arguments, strict=True))
    code = _forwarded(function.body, given)
    if _hint(code.type) != _hint(symbol.type):  # an Int that is declared a Char, say
        raise _NoIdiom
    return code


def _is_append(node: Node) -> bool:
    return node.symbol.function.is_library and node.name == "append"


def _appended(node: Node) -> list[Node]:
    """The parts of nested appends, which need no parentheses between them."""
    return [p for child in node.children for p in _appended(child)] if _is_append(node) else [node]


def _name(variable: Bound, names: Identifiers) -> str:
    return names.of(variable, variable.name)


def _lambda(node: Node, names: Identifiers) -> Code:
    variables = [_name(variable, names) for variable in node.variables]
    listed, body = ", ".join(variables), f"{_code(node.children[0], names)}"
    named = re.fullmatch(rf"\((\w+)\(\({re.escape(listed)}\)\)\)", body)
    text = named[1] if named else f"lambda {listed}: {body}"
    return Code(text, node.symbol.type, x=variables[0], y=variables[-1], body=body)


def _constant(value: Value, type_: Type) -> Code:
    shown, hint = type_.to_python(value), _hint(type_)
    is_stray = (hint == "str") != isinstance(shown, str)  # a Char that is no code point
    if is_stray or (isinstance(shown, list | tuple) and ("float" in hint or type_.has_labels)):
        raise _NoIdiom
    text = f"({shown!r})" if isinstance(shown, list | tuple) else literal(shown, erase(type_))
    bounds = (shown, shown) if type(shown) is int else _ANY_INT
    return Code(text, type_, bounds, is_simple=True, is_filled=bool(shown))


def _idiom(name: str, arguments: list[Code], result: Type) -> Code:
    given = dict(zip("abc", arguments, strict=False))
    for form in IDIOMS.get(name, ()):
        if len(set(re.findall(r"\{([abc])", form))) == len(arguments):
            with suppress(_NoIdiom):
                code = Code(form.format(**given, r=Code("", result)), result)
                return replace(code, bounds=RANGES.get(name, _ANY_INT)) if code.is_int else code
    raise _NoIdiom


def _forwarded(body: tree.Expression, given: dict[tree.Variable, Code]) -> Code:
    """The body of a primitive that only hands its arguments to a builtin or a choice."""
    match body:
        case tree.Read(variable=variable) | tree.Force(variable=variable):
            return given[variable]
        case tree.Literal(type=type_, value=value):
            return _constant(value, type_)
        case tree.Cond(clauses=[(test, then)], otherwise=otherwise):
            holds, yes, no = (_forwarded(each, given) for each in (test, then, otherwise))
            if (denied := tree.negated(test)) and yes.text == "(False)":
                return Code(f"{_forwarded(denied, given)} and {no}", BOOL)
            if _hint(yes.type) == _hint(no.type):
                text = f"{holds} or {no}" if yes.text == "(True)" else f"{yes} if {holds} else {no}"
                return Code(text, yes.type)
        case tree.Apply(builtin=builtin, arguments=parts) if not builtin.effects:
            return _builtin(body, [_forwarded(part, given) for part in parts])
    raise _NoIdiom


def _builtin(call: tree.Apply, arguments: list[Code]) -> Code:
    builtin = call.builtin
    if any(each.is_text for each in arguments):
        raise _NoIdiom
    if builtin.folds and len(arguments) > 2:
        return reduce(lambda a, b: _builtin(call, [a, b]), arguments)
    if builtin.result == INT and builtin.name in ("/", "mod") and arguments[1].is_positive:
        a, b = arguments
        if builtin.name == "mod":
            return Code(f"{a} % {b}", INT, (0, b.wrapped.bounds[1] - 1))
        low, high = a.wrapped.bounds
        return Code(f"{a} // {b}", INT, (min(low, 0), max(high, 0)))
    if Trait.MODULAR not in builtin.traits:
        arguments = [each.wrapped for each in arguments]
    text = builtin.python_code.format(*(f"({each.text})" for each in arguments))
    return Code(text, call.type, _bounds(call, arguments))


def _bounds(call: tree.Apply, arguments: list[Code]) -> tuple[int, int]:
    """Bounds on an Int before it is wrapped. Those of monotone operations lie at the corners."""
    operation = _MONOTONE.get((call.builtin.name, len(arguments))) if call.type == INT else None
    if operation is None:
        return (-(2**127), 2**127) if call.builtin.overflows else _ANY_INT
    corners = [operation(*corner) for corner in product(*(each.bounds for each in arguments))]
    return min(corners), max(corners)
