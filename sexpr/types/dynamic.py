"""The type Any, and which type a Python value or a tag stands for inside one."""

from __future__ import annotations

from collections.abc import Iterator
from numbers import Integral
from typing import Any

from ..syntax.numerals import NUMERAL, Mark, Unreadable
from .base import Type, Value, register
from .layout import ANY_TAG, CELL, MAX_NESTING, VECTOR_TAG
from .references import TYPES_BY_TAG, Compound
from .scalars import BOOL, FLOAT, INT, UNIT
from .sequences import STRING, Vector


class _Any(Type):
    """A value from outside takes the type that it shows. In a vector, false shows Bool, not nil."""

    name = "Any"
    dtype = CELL
    tag = ANY_TAG
    is_text = True

    def from_python(self, given: object, depth: int) -> Value:
        match given:
            case None | bool():
                return given if depth else given or None
            case list() | tuple():
                return Vector(self).from_python(given, depth)
            case str():
                return STRING.from_python(given, depth)
        return (INT if isinstance(given, Integral) else FLOAT).from_python(given, depth)

    def code_from_python(self, code: str, container: str = "list") -> str:
        return f"boxed({code}, {container})"

    def code_to_python(self, code: str) -> str:
        return f"plain({code})"

    def from_cell(self, cell: str, mark: Mark) -> Value:
        if not cell:
            raise Unreadable("is missing")
        text = cell.strip()
        if text.lower() in ("true", "false", "nil"):
            return text.lower() == "true" or None
        if text.startswith("["):
            return Vector(self).from_cell(text, mark)
        if NUMERAL.fullmatch(text):
            return (INT if text.lstrip("+-−").isdigit() else FLOAT).from_cell(text, mark)
        return cell

    def from_tokens(self, token: str, rest: Iterator[str], depth: int) -> Value:
        if token.lower() == "false":
            return False
        if token != "[":
            return self.from_cell(token.strip('"').strip(), Mark(".", is_certain=True))
        if depth > MAX_NESTING:
            raise self.misplaced()
        return Vector(self).from_tokens(token, rest, depth)


ANY: Type = register(_Any())

TYPE_OF_SCALAR = {type_.constant_class: type_ for type_ in (BOOL, INT, FLOAT, STRING, UNIT)}
"""The type of a constant, by its class in Python."""

TYPES_BY_TAG.update({type_.tag: type_ for type_ in (ANY, *TYPE_OF_SCALAR.values())})


class Typed:
    """A value in an Any whose parts do not show its type, as those of a pair never do."""

    type: Type


class _TypedList(Typed, list[Value]):
    pass


class _TypedTuple(Typed, tuple[Value, ...]):
    pass


def type_inside_any(value: Value) -> Type:
    """The type that a Python value has in an Any. A vector has the type that its elements show."""
    if isinstance(value, Typed):
        return value.type
    if isinstance(value, list | tuple):
        elements = {BOOL if item is False else type_inside_any(item) for item in value} or {INT}
        return Vector(elements.pop() if len(elements) == 1 else ANY)
    return UNIT if value is False else TYPE_OF_SCALAR[type(value)]


def inside_any(value: Value, type_: Type) -> Value:
    """A value of this type, in a form that keeps the type when it is taken for an Any."""
    if not isinstance(value, list | tuple) or type_ in (ANY, type_inside_any(value)):
        return value
    is_tuple = isinstance(type_, Compound) and type_.container is tuple
    typed = _TypedTuple(value) if is_tuple else _TypedList(value)
    typed.type = type_
    return typed


def outside_any(value: Any, type_: Type) -> Any:
    """The value of this type that an Any holds: the reverse of `inside_any`."""
    if isinstance(type_, Compound):
        return type_.container(value)
    return bool(value) if type_ == BOOL else value


def type_of_tag(tag: int) -> Type:
    """The type that has this tag."""
    return TYPES_BY_TAG.get(tag) or Vector(type_of_tag(tag - VECTOR_TAG))
