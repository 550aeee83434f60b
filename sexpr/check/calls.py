"""Calls of builtins, of helpers, and of parameters that are lazy or functions."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ..builtins import BUILTINS, Effect, Trait
from ..syntax.diagnostics import SourceError, error
from ..syntax.forms import Form, Node, VectorForm
from ..typed.expressions import (
    Apply,
    Call,
    Expression,
    Force,
    Function,
    Literal,
    Read,
    Role,
    Variable,
    VectorOf,
)
from ..types import ANY, BOOL, FLOAT, INT, NEVER, Compound, Type
from .building import cut_short
from .conversions import overload_for
from .generic_calls import call_template, check_lambda, hand_on, takes_values, wrong_count
from .places import INFERRED, TEST, describe
from .scope import Capability

if TYPE_CHECKING:
    from .body import Body


def force(body: Body, lazy: Variable, form: Form) -> Expression:
    if form.arguments and not lazy.takes and lazy.declared != NEVER:
        raise error(f"`{lazy.name}` is a Lazy parameter, and takes no arguments", form.span)
    if lazy.declared == NEVER:
        return Force(NEVER, lazy)
    parameters = [Variable(lazy.name, type_) for type_ in lazy.takes]
    arguments = check_arguments(body, lazy.name, parameters, form)
    return cut_short(arguments) or Force(lazy.type, lazy, arguments)


def call_helper(body: Body, helper: Function, form: Form) -> Expression:
    body.uses.setdefault(helper, form.items[0].span)
    return Call(helper.result, helper, check_arguments(body, helper.name, helper.parameters, form))


def check_arguments(
    body: Body, name: str, parameters: Sequence[Variable], form: Form
) -> tuple[Expression, ...]:
    if len(form.arguments) != len(parameters):
        raise wrong_count(name, str(len(parameters)), form)
    return tuple(
        check_lambda(body, parameter.takes, parameter.type, node)
        if parameter.takes
        else body.check(hand_on(body, parameter, node), parameter.type)
        for parameter, node in zip(parameters, form.arguments, strict=True)
    )


def call_builtin(body: Body, name: str, form: Form, wanted: Type) -> Expression:
    """Call a builtin or, if none of that name fits, a library's function."""
    overloads = BUILTINS[name]
    nodes: Sequence[Node] = form.arguments
    if len(nodes) > 1 and any(Trait.GATHERS in overload.traits for overload in overloads):
        nodes = [VectorForm(form.arguments, form.span)]
    place = TEST if is_connective(name) else INFERRED
    arguments = [body.check(node, place) for node in nodes]

    templates = body.scope.library.get(name, ())
    if templates and not overload_for(name, arguments) and takes_values(templates, arguments):
        return call_template(body, templates, form, wanted, arguments)
    if all(overload.parameters_for(len(nodes)) is None for overload in overloads):
        counts = {f"{len(o.parameters)}{' or more' * o.folds}": None for o in overloads}
        raise wrong_count(name, " or ".join(counts), form)
    if gives_up := cut_short(arguments):
        return gives_up
    applied = overload_for(name, arguments)
    if applied is None:
        raise _mismatch(name, arguments, form)

    effects = applied.builtin.effects
    if Effect.RANDOM in effects:
        body.uses.setdefault(Capability.RANDOM, form.items[0].span)
    if Effect.WRITES in effects and (owner := _read_only_owner(applied.arguments[0])):
        raise error(f"this vector belongs to {owner}; change a copy of it", nodes[0].span)
    if effects and applied.builtin.folds:
        return _in_halves(applied, applied.arguments)
    if Trait.INSPECTS in applied.builtin.traits:
        return replace(applied, arguments=(_frozen(applied.arguments[0]), *applied.arguments[1:]))
    return applied


def _in_halves(call: Apply, arguments: Sequence[Expression]) -> Expression:
    """An associative builtin's call as nested calls of two arguments, no deeper than needed."""
    if len(arguments) == 1:
        return arguments[0]
    middle = (len(arguments) + 1) // 2
    halves = _in_halves(call, arguments[:middle]), _in_halves(call, arguments[middle:])
    return replace(call, arguments=halves)


def is_connective(name: str) -> bool:
    """Whether a builtin takes only Bools, so that any test can be its argument."""
    return all(set(overload.parameters) == {BOOL} for overload in BUILTINS[name])


def _frozen(vector: Expression) -> Expression:
    """A written vector of scalars or strings as a Literal, which costs nothing to make."""
    if not isinstance(vector, VectorOf) or not vector.items:
        return vector
    flat = [i for i in vector.items if isinstance(i, Literal) and not isinstance(i.type, Compound)]
    if len(flat) < len(vector.items):
        return vector
    return Literal(vector.type, tuple(i.value for i in flat), all(i.written for i in flat))


def _read_only_owner(vector: Expression) -> str | None:
    while isinstance(vector, Apply) and Trait.INSPECTS in vector.builtin.traits:
        vector = vector.arguments[0]
    match vector:
        case Literal():
            return "a constant"
        case Read(variable=Variable(role=Role.OUTPUT)):
            return "an output"
    return None


def _mismatch(name: str, arguments: Sequence[Expression], form: Form) -> SourceError:
    takes = " or ".join(
        f"({' '.join(map(str, overload.parameters))}{'…' * overload.folds})"
        for overload in BUILTINS[name]
    )
    types = [argument.type for argument in arguments]
    remedy = ""
    if ANY in types:
        remedy = "; convert an Any with (as TYPE X)"
    elif set(types) <= {INT, FLOAT}:
        remedy = "; convert with (float X) or (int X)"
    given = " ".join(map(describe, types))
    return error(f"`{name}` takes {takes}, but is given ({given}){remedy}", form.span)
