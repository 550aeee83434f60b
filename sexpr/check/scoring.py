"""The `error` form, or the default that stands for it, and `scoring`."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import cast

from ..declare.declarations import Section, Settings
from ..graphs import components
from ..syntax.diagnostics import Diagnostics, error
from ..syntax.forms import Constant, Node, Symbol
from ..syntax.names import Names
from ..typed.expressions import (
    Call,
    Expression,
    Function,
    Let,
    Literal,
    Read,
    RunBranch,
    Variable,
    walk,
)
from ..typed.problem import Measure, Scoring
from ..types import ANY, BOOL, FLOAT, NEVER, erase
from .body import Body
from .building import (
    box,
    cond,
)
from .constants import Constants
from .conversions import apply
from .permissions import Permissions
from .places import NUMBER
from .scope import Capability, Result, Scope, ScopedProblem
from .slots import read_as

_TOTALS = Names({"sum": False, "mean": True})


def check_error(
    section: Section | None,
    scope: Scope,
    dynamic: bool,
    diagnostics: Diagnostics,
    scale: float = 1.0,
) -> Function | None:
    if section:
        body = Body(scope, diagnostics, returns=NUMBER)
        checked = Function("error", (), FLOAT)
        checked.body = body.whole(section.items, NUMBER)
        Permissions(scope, diagnostics, [*scope.variables, Capability.PROGRAM]).check(
            body.uses, "`error`"
        )
        return checked
    terms = []
    for output, result in zip(scope.outputs, scope.results.values(), strict=False):
        with diagnostics:
            types = {erase(result.declared), output.type}
            if len(types) > 1 and not dynamic and NEVER not in types and result.declared != ANY:
                found = f"`main` gives {result.declared}, but `{output.name}` is {output.declared}"
                message = f"{found}; make them agree, or write an `error` form"
                raise error(message, scope.outputs[output].span)
            terms.append(_difference(result, output, scale))
    if not terms:
        return None
    return Function.of("error", (), apply("+", *terms) if len(terms) > 1 else terms[0])


def _difference(result: Result, output: Variable, scale: float) -> Expression:
    actual: Expression = RunBranch(erase(result.sort_type), result.branch)
    expected: Expression = Read(output.type, output)
    if actual.type != expected.type and output.type in (BOOL, FLOAT):
        actual = read_as(box(actual), output.type)
    elif actual.type != expected.type:
        actual, expected = box(actual), box(expected)
    if output.type != FLOAT:
        right, wrong = Literal(FLOAT, 0.0), Literal(FLOAT, 1.0)
        return cond([apply("=", actual, expected)], [right, wrong], FLOAT)
    gap = Variable("difference", FLOAT)
    square = apply("*", Read(FLOAT, gap), Read(FLOAT, gap))
    difference = apply("-", actual, expected)
    if scale != 1:
        difference = apply("*", difference, Literal(FLOAT, scale))
    return Let(FLOAT, ((gap, difference),), square)


def runs_program(harness: Function) -> bool:
    """Whether the error form, or a helper that it reaches, holds a `(program)`."""

    def callees(function: Function) -> list[Function]:
        return [part.function for part in walk(function.body) if isinstance(part, Call)]

    reached = (function for group in components([harness], callees) for function in group)
    return any(isinstance(part, RunBranch) for each in reached for part in walk(each.body))


def with_scale(checked: ScopedProblem, scale: float) -> ScopedProblem:
    """The problem with each difference in its default error multiplied by `scale`."""
    default = check_error(None, checked.scope, checked.dynamic, Diagnostics(), scale)
    return replace(checked, error=default, scoring=replace(checked.scoring, scale=scale))


def check_scoring(settings: Settings | None, custom_error: bool, constants: Constants) -> Scoring:
    scope, diagnostics = constants.scope, constants.diagnostics
    options = settings.options if settings else {}
    squared = not custom_error and any(output.type == FLOAT for output in scope.outputs)
    if custom_error or not scope.outputs:
        measure = Measure.CUSTOM
    elif len(scope.outputs) > 1:
        measure = Measure.SUMMED
    else:
        measure = Measure.SQUARED if squared else Measure.MISMATCH

    permissions = Permissions(scope, diagnostics, scope.variables)

    def expression(name: str) -> Expression | None:
        if name not in options:
            return None
        body = Body(scope, diagnostics)
        checked = body.whole([options[name]], NUMBER)
        permissions.check(body.uses, f":{name}")
        return checked

    worst = expression("worst")
    if worst is None and measure is not Measure.CUSTOM and not squared:
        worst = Literal(FLOAT, float(len(scope.outputs)))
    tolerance, mean = None if squared else 0.0, False
    stated = options.get("tolerance")
    open_ended = isinstance(stated, Constant) and stated.value is None
    with diagnostics:
        if stated:
            tolerance = 0.0 if open_ended else _tolerance(stated, constants)
    with diagnostics:
        mean = "total" in options and _is_mean(options["total"])
    weight, fault = expression("weight"), expression("fault")
    span = settings.span if settings else None
    return Scoring(measure, tolerance, open_ended, mean, weight, worst, fault, span)


def _tolerance(node: Node, constants: Constants) -> float:
    tolerance = cast(float, constants.datum(node, FLOAT))
    if not 0 <= tolerance < math.inf:
        raise error("expected a tolerance of 0 or more, or nil", node.span)
    return tolerance


def _is_mean(node: Node) -> bool:
    if not isinstance(node, Symbol):
        raise error("expected sum or mean", node.span)
    return _TOTALS.resolve(node.name, node.span, "total")
