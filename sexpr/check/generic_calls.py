"""Calls of generic functions, whose types are inferred, and the lambdas that any call passes.

    (map (fn (c) (char-upper c)) name)    where a String is wanted

The variables are bound from the arguments that are sequences or pairs, then from the place, then
from the other arguments. That gives a lambda its parameters' types, and its body gives the rest.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..syntax.diagnostics import SourceError, error
from ..syntax.forms import Form, Node, Symbol
from ..typed.expressions import Call, Expression, Lambda, Variable
from ..types import ANY, NEVER, Arrow, Type, erase, substitute, unify, variables_in
from .building import cut_short
from .conversions import convert, is_vague
from .places import DEMANDS, INFERRED, describe, fit
from .templates import Template

if TYPE_CHECKING:
    from .body import Body

Arguments = Sequence[Expression | None]
"""A call's checked arguments, with None for each that is a function."""


def check_lambda(body: Body, takes: Sequence[Type], place: Type, node: Node) -> Lambda:
    """Check the argument for a function: a `fn`, or the name of something that can be called."""
    nodes: Sequence[Node]
    match node:
        case Form([_, Form(names), *nodes]) if node.is_a("fn") and nodes:
            if len(names) != len(takes) or not all(isinstance(n, Symbol) for n in names):
                types = " ".join(map(str, takes))
                raise error(f"expected a name for each of ({types})", node.items[1].span)
        case Symbol():
            names = tuple(Symbol(f"argument {k + 1}", node.span) for k in range(len(takes)))
            nodes = [Form((node, *names), node.span)]
        case _:
            raise error("expected a function: (fn (NAME…) BODY…), or the name of one", node.span)
    named = zip(names, takes, strict=True)
    parameters = tuple(Variable(n.name, type_) for n, type_ in named if isinstance(n, Symbol))
    with body.block() as block:
        for parameter in parameters:
            body.bind(parameter, block)
        result = body.sequence(nodes, place)
    return Lambda(result.type, parameters, result)


def call_template(
    body: Body,
    templates: Sequence[Template],
    form: Form,
    place: Type,
    arguments: Arguments | None = None,
) -> Expression:
    """Call the first of these overloads that fits. The `arguments` may have been checked."""
    rivals = [each for each in templates if len(each.parameters) == len(form.arguments)]
    if not rivals:
        counts = dict.fromkeys(str(len(each.parameters)) for each in templates)
        raise wrong_count(str(form.head), " or ".join(counts), form)
    if arguments is None:
        slots = zip(rivals[0].parameters, form.arguments, strict=True)
        arguments = [_check_value(body, parameter, node) for parameter, node in slots]
    eager = (a for a, p in zip(arguments, rivals[0].parameters, strict=True) if a and not p.lazy)
    if gives_up := cut_short(list(eager)):
        return gives_up
    for template in rivals:
        if (bindings := _bind(template, arguments, place)) is not None:
            return _call(body, template, bindings, arguments, form)
    raise _mismatch(rivals, arguments, form)


def takes_values(templates: Sequence[Template], arguments: Arguments) -> bool:
    """Whether one of these overloads fits the arguments."""
    rivals = (each for each in templates if len(each.parameters) == len(arguments))
    return any(_bind(each, arguments, INFERRED) is not None for each in rivals)


def hand_on(body: Body, parameter: Variable, node: Node) -> Node:
    """Read a Lazy parameter's name, given for another, as its evaluation."""
    is_handed_on = parameter.lazy and isinstance(node, Symbol) and body.is_lazy(node)
    return Form((node,), node.span) if is_handed_on else node


def wrong_count(name: str, expected: str, form: Form) -> SourceError:
    noun = "argument" if expected == "1" else "arguments"
    return error(f"`{name}` takes {expected} {noun}, but is given {len(form.arguments)}", form.span)


def _check_value(body: Body, parameter: Variable, node: Node) -> Expression | None:
    if isinstance(parameter.declared, Arrow):
        return None
    return body.check(hand_on(body, parameter, node), INFERRED)


def _bind(template: Template, arguments: Arguments, place: Type) -> dict[Type, Type] | None:
    """What the values and the place say of a template's variables, or None if the values misfit."""
    values = [(p.declared, a) for p, a in zip(template.parameters, arguments, strict=True) if a]
    if len(values) != sum(not isinstance(each, Arrow) for each in template.signature[:-1]):
        return None
    clues = [(pattern, value.type) for pattern, value in values if pattern.arguments]
    clues += [] if place in (*DEMANDS, ANY) else [(template.result, place)]
    clues += [(pattern, value.type) for pattern, value in values]
    bindings: dict[Type, Type] = {}
    for pattern, type_ in clues:
        if type_ != NEVER and not is_vague(type_):
            bindings = {**(unify(pattern, type_, by_base=True) or {}), **bindings}
    for pattern, value in values:
        wanted = substitute(pattern, bindings)
        if variables_in(wanted) or not convert(value, erase(wanted)):
            return None
    return bindings if template.allows(bindings) else None


def _call(
    body: Body, template: Template, bindings: dict[Type, Type], arguments: Arguments, form: Form
) -> Expression:
    checked = []
    for parameter, node, value in zip(template.parameters, form.arguments, arguments, strict=True):
        wanted = substitute(parameter.declared, bindings)
        if isinstance(wanted, Arrow):
            checked.append(_infer_from_lambda(body, wanted, bindings, node))
        elif value:
            checked.append(fit(value, erase(wanted), node.span))
    _require_known([substitute(template.result, bindings)], form)
    if not template.allows(bindings):
        raise _mismatch([template], checked, form)
    function = body.scope.instance(template, bindings, form.span)
    body.uses.setdefault(function, form.items[0].span)
    return Call(function.result, function, tuple(checked))


def _infer_from_lambda(
    body: Body, wanted: Arrow, bindings: dict[Type, Type], node: Node
) -> Expression:
    """Check a lambda, and bind the variables of its result."""
    _require_known(wanted.parameters, node)
    takes = [erase(each) for each in wanted.parameters]
    if not variables_in(wanted.result):
        return check_lambda(body, takes, erase(wanted.result), node)
    function = check_lambda(body, takes, INFERRED, node)
    if function.type == NEVER:
        body.abandon_if_broken()
    found = unify(wanted.result, function.type, by_base=True)
    if found is None or function.type == NEVER or is_vague(function.type):
        raise error(f"expected {wanted}, but this gives {describe(function.type)}", node.span)
    bindings.update(found)
    return function


def _require_known(types: Sequence[Type], node: Node) -> None:
    if unknown := variables_in(*types):
        remedy = "put the call in (the TYPE X)"
        raise error(f"nothing tells which type {unknown[0]} is here; {remedy}", node.span)


def _mismatch(templates: Sequence[Template], arguments: Arguments, form: Form) -> SourceError:
    def signature(template: Template) -> str:
        ranges = (
            f" for {v} in {' '.join(map(str, types))}" for v, types in template.ranges.items()
        )
        return f"({' '.join(map(str, template.signature[:-1]))}){''.join(ranges)}"

    takes = " or ".join(map(signature, templates))
    given = " ".join(describe(each.type) if each else "a function" for each in arguments)
    return error(f"`{form.head}` takes {takes}, but is given ({given})", form.span)
