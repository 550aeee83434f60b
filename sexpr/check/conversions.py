"""Fitting expressions to types, and choosing among a builtin's overloads.

The only conversions are into Any and of what is written without a type: an integer, `nil` and `[]`.
These reach through branches and arithmetic, so where a Float is wanted `(/ 1 2)` is 0.5.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, product
from typing import NamedTuple

from ..builtins import BUILTINS, Overload
from ..typed.expressions import Apply, Begin, Cond, Expression, For, Let, Literal, VectorOf
from ..types import (
    ANY,
    BOOL,
    FLOAT,
    INT,
    NEVER,
    UNIT,
    Bindings,
    Type,
    Vector,
    substitute,
    unify,
)
from .building import FALSE, NIL, box, cond, cut_short

_MOST_TYPES_TRIED = 8


def convert(expression: Expression, wanted: Type) -> Expression | None:
    if expression.type in (wanted, NEVER) or wanted == NEVER:
        return expression
    if wanted == ANY:
        return box(expression)
    match expression:
        case Literal(written=True):
            return _convert_literal(expression, wanted)
        case VectorOf(items=items) if isinstance(wanted, Vector) and not is_vague(wanted):
            converted = convert_all(items, [wanted.element] * len(items))
            return None if converted is None else VectorOf(wanted, converted)
        case Cond(clauses=clauses, otherwise=otherwise):
            results = [*(result for _, result in clauses), otherwise]
            if converted := convert_all(results, [wanted] * len(results)):
                return cond([test for test, _ in clauses], converted, wanted)
        case Begin(result=result) if inner := convert(result, wanted):
            return replace(expression, type=wanted, result=inner)
        case Let(body=body) if inner := convert(body, wanted):
            return replace(expression, type=wanted, body=inner)
        case For(type=type_, body=body) if (type_, wanted) == (INT, FLOAT):
            inner = convert(body, wanted)
            return inner and replace(expression, type=wanted, body=inner)
        case Apply(builtin=builtin, arguments=arguments):
            return _first_to_fit(_instances(builtin.name, arguments, wanted), arguments)
    return None


def convert_all(
    expressions: Sequence[Expression], types: Sequence[Type]
) -> tuple[Expression, ...] | None:
    converted = []
    for expression, type_ in zip(expressions, types, strict=True):
        if (fitted := convert(expression, type_)) is None:
            return None
        converted.append(fitted)
    return tuple(converted)


def _convert_literal(literal: Literal, wanted: Type) -> Literal | None:
    match literal.value:
        case int(value) if (literal.type, wanted) == (INT, FLOAT):
            return Literal(FLOAT, float(value))
        case tuple(values) if (literal.type, wanted) == (Vector(INT), Vector(FLOAT)):
            return Literal(wanted, tuple(float(v) for v in values if isinstance(v, int)))
        case None | False if wanted in (BOOL, UNIT):
            return FALSE if wanted == BOOL else NIL
    return None


def join(expressions: Sequence[Expression]) -> tuple[Type, tuple[Expression, ...]] | None:
    """Convert expressions to the one type that they can all have, if there is one."""
    types = list(dict.fromkeys(each.type for each in expressions if each.type != NEVER))
    if any(isinstance(each, Literal) and each.type == UNIT for each in expressions):
        types.append(ANY)
    for type_ in islice(types or [NEVER], _MOST_TYPES_TRIED):
        if (converted := convert_all(expressions, [type_] * len(expressions))) is not None:
            return type_, converted
    return None


def overload_for(name: str, arguments: Sequence[Expression]) -> Apply | None:
    """Apply a builtin by the first overload that fits as it is, or else once converted."""
    given = tuple(argument.type for argument in arguments)
    instances = list(_instances(name, arguments))
    exact = [each for each in instances if each.parameters == given]
    return _first_to_fit(exact or instances, arguments)


class _Instance(NamedTuple):
    """An overload, with a type for each of its variables and a parameter for each argument."""

    overload: Overload
    parameters: tuple[Type, ...]
    result: Type


def _instances(
    name: str, arguments: Sequence[Expression], result: Type | None = None
) -> Iterator[_Instance]:
    """The signatures that a builtin might have in this call, where it must give any `result`."""
    given = [argument.type for argument in arguments]
    for overload in BUILTINS[name]:
        if (patterns := overload.parameters_for(len(given))) is None:
            continue
        if not overload.variables:
            if result in (None, overload.result):
                yield _Instance(overload, patterns, overload.result)
        elif (known := unify(overload.result, result) if result else {}) is not None:
            for bindings in _guesses(overload.variables, map(unify, patterns, given), known):
                # Never comes from `[]`, and no argument can have it.
                if all(bindings.get(pattern) != NEVER for pattern in patterns):
                    parameters = tuple(substitute(pattern, bindings) for pattern in patterns)
                    yield _Instance(overload, parameters, substitute(overload.result, bindings))


def _guesses(
    variables: Sequence[Type], by_argument: Iterable[Bindings | None], known: Bindings
) -> Iterator[Bindings]:
    """Ways to bind the variables not `known`, each to a type that some argument suggests for it.

    Arguments need not agree, since they may yet be converted: in (push! floats 1), T is Float.
    """
    unknown = [variable for variable in variables if variable not in known]
    suggestions = [*filter(None, by_argument)]
    choices = [dict.fromkeys(each[v] for each in suggestions if v in each) for v in unknown]
    for types in islice(product(*choices), _MOST_TYPES_TRIED):
        yield {**known, **dict(zip(unknown, types, strict=True))}


def _first_to_fit(instances: Iterable[_Instance], arguments: Sequence[Expression]) -> Apply | None:
    for overload, parameters, result in instances:
        if (converted := convert_all(arguments, parameters)) is not None:
            return Apply(result, overload, converted)
    return None


def is_vague(type_: Type) -> bool:
    """Whether a type comes from a `[]` that has not yet found the type of its elements."""
    return any(argument == NEVER or is_vague(argument) for argument in type_.arguments)


def apply(name: str, *arguments: Expression) -> Expression:
    """Apply a builtin to arguments that are known to fit it."""
    if gives_up := cut_short(arguments):
        return gives_up
    applied = overload_for(name, arguments)
    assert applied is not None, name
    return applied
