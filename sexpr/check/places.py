"""What a place in a body wants: a type, or one of these looser demands."""

from __future__ import annotations

from ..syntax.diagnostics import error
from ..syntax.source import Span
from ..typed.expressions import Expression
from ..types import ANY, BOOL, FLOAT, INT, Atom, Type
from .building import truth
from .conversions import apply, convert

INFERRED = Atom("a value")
IGNORED = Atom("anything")
TEST = Atom("Bool or Any")
"""The place of a test, which takes a Bool or an Any and makes it a Bool."""
NUMBER = Atom("Int or Float")
"""The place of an error or a weight, which takes an Int or a Float and makes it a Float."""

DEMANDS = INFERRED, IGNORED, TEST, NUMBER

_BECOMES: dict[Type, Type] = {TEST: BOOL, NUMBER: FLOAT}


def fit(expression: Expression, place: Type, span: Span) -> Expression:
    if place is INFERRED or place is IGNORED or place is expression.type:
        return expression
    if place is TEST and expression.type == ANY:
        return truth(expression)
    if place is NUMBER and expression.type == INT:
        return apply("float", expression)
    wanted = _BECOMES.get(place, place)
    if (converted := convert(expression, wanted)) is None:
        found = expression.type
        raise error(f"expected {place}, but this is {describe(found)}{remedy(found, wanted)}", span)
    return converted


def describe(type_: Type) -> str:
    return str(type_).replace("(Vector Never)", "[]")


def remedy(found: Type, wanted: Type) -> str:
    if found == ANY:
        return f"; convert it with (as {wanted} X)"
    if {found, wanted} == {INT, FLOAT}:
        return f"; convert it with ({str(wanted).lower()} X)"
    return ""
