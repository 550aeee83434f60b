"""The constant leaves: literals, the members of enums, and ephemerals."""

from __future__ import annotations

import math
from collections.abc import Container, Iterator
from dataclasses import replace
from typing import Any

from ..declare.declarations import Ephemeral, Literals
from ..syntax.diagnostics import already_reported, error
from ..syntax.forms import Constant, Form, Node, Symbol
from ..syntax.names import Names
from ..typed.expressions import Function, Literal, NodeValue
from ..typed.vocabulary import Choice, Distribution, Examples, Kind, Normal, Uniform
from ..types import (
    ANY,
    BOOL,
    FLOAT,
    INT,
    NAMED_TYPES,
    NEVER,
    STRING,
    Enumeration,
    Type,
    Value,
    erase,
)
from .components import Component
from .constants import Constants
from .places import INFERRED
from .reserved import FIRST_TYPES
from .scope import Scope

_DISTRIBUTIONS = Names({name: name for name in ("uniform", "normal", "choice", "examples")})


def literal_components(
    literals: Literals, constants: Constants, slots: Container[Type]
) -> Iterator[Component]:
    """The leaves that one `literals` form declares.

    An integer with no stated type is an Int, unless `slots` has a Float and no Int.
    """
    nodes = literals.items
    stated: Type = ANY
    if _states_a_type(nodes[0], constants.scope):
        stated = constants.scope.types.resolve(nodes[0], constants.diagnostics)
        if stated == NEVER:
            raise already_reported()
        if isinstance(stated, Enumeration):
            raise error(f"the members of {stated} are leaves already", nodes[0].span)
        nodes = nodes[1:]
    for node in nodes:
        if stated != ANY:
            type_, value = stated, constants.datum(node, stated)
        else:
            is_integer = isinstance(node, Constant) and type(node.value) is int
            floats = is_integer and FLOAT in slots and INT not in slots
            found = constants.value(node, FLOAT if floats else INFERRED)
            type_, value = found.type, found.value
        component = _literal_component(type_.write(value), type_, value)
        yield replace(component, span=node.span, is_spelt_as_value=True, cost=literals.cost)


def _states_a_type(node: Node, scope: Scope) -> bool:
    """Whether the first item of `literals` is a type. A file's own names hide the later types."""
    match node:
        case Form([Symbol(name), *_]) if scope.helpers.matches(name) and not node.is_a("vector"):
            return False
        case Symbol(name) if scope.values.matches(name):
            meanings = scope.types.names.matches(name)
            if all(
                each not in FIRST_TYPES and scope.types.names[each] is NAMED_TYPES.get(each)
                for each in meanings
            ):
                return False
    return scope.types.is_type(node)


def member_components(enum: Enumeration) -> list[Component]:
    return [_literal_component(name, enum, index) for index, name in enumerate(enum.members)]


def _literal_component(name: str, type_: Type, value: Value) -> Component:
    does = Function.of(name, (), Literal(erase(type_), value))
    return Component(name, Kind.LITERAL, type_, does, value=value)


def ephemeral_component(ephemeral: Ephemeral, constants: Constants) -> Component:
    type_ = constants.scope.types.resolve(ephemeral.type, constants.diagnostics)
    if type_ == NEVER:
        raise already_reported()
    if erase(type_) not in (BOOL, INT, FLOAT, STRING):
        raise error(
            f"an ephemeral is a Bool, Int, Float, Char or String, not {type_}", ephemeral.type.span
        )
    does = Function.of(ephemeral.name, (), NodeValue(erase(type_)))
    drawn = _distribution(ephemeral.distribution, type_, constants)
    return Component(
        ephemeral.name,
        Kind.EPHEMERAL,
        type_,
        does,
        ephemeral.span,
        distribution=drawn,
        cost=ephemeral.cost,
    )


def _distribution(form: Form, type_: Type, constants: Constants) -> Distribution:
    def values(nodes: tuple[Node, ...]) -> Any:
        return tuple(constants.datum(node, type_) for node in nodes)

    name = form.head and _DISTRIBUTIONS.resolve(form.head.name, form.head.span, "distribution")
    is_open = erase(type_) != BOOL and not isinstance(type_, Enumeration)
    numeric = is_open and erase(type_) != STRING
    match name, len(form.arguments):
        case "choice", count if count:
            return Choice(values(form.arguments))
        case "examples", 0 if is_open:
            return Examples()
        case "uniform", 2 if numeric:
            low, high = values(form.arguments)
            if not 0 <= high - low < math.inf:
                raise error("LOW must not be above HIGH, and both must be finite", form.span)
            return Uniform(low, high)
        case "normal", 2 if erase(type_) == FLOAT:
            mean, deviation = values(form.arguments)
            if not (math.isfinite(mean) and 0 <= deviation < math.inf):
                raise error("SD must not be negative, and both must be finite", form.span)
            return Normal(mean, deviation)
    shapes = ["(uniform LOW HIGH)"] if numeric else []
    if erase(type_) == FLOAT:
        shapes.append("(normal MEAN SD)")
    shapes += ["(choice VALUE…)", "(examples)"] if is_open else ["(choice VALUE…)"]
    raise form.usage(f"{' or '.join(shapes)} for {type_}")
