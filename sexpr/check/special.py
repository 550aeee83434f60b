"""The special forms: a function for each, given the form and what its place wants."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from ..syntax.diagnostics import already_reported, error
from ..syntax.forms import Constant, Form, Node, Symbol
from ..typed.expressions import (
    As,
    Assign,
    Expression,
    For,
    Is,
    Let,
    Recurse,
    Return,
    Role,
    RunBranch,
    Variable,
    While,
)
from ..types import ANY, BOOL, FLOAT, INT, NEVER, UNIT, Type, erase
from .building import (
    NIL,
    TRUE,
    begin,
    box,
    cond,
    conjunction,
    discard,
    disjunction,
    negation,
)
from .calls import check_arguments
from .conversions import is_vague
from .generic_calls import call_template
from .places import IGNORED, INFERRED, TEST, describe
from .scope import Capability, Result
from .slots import read_as

if TYPE_CHECKING:
    from .body import Body

Clause = tuple[Expression, Sequence[Node]]


def check_if(body: Body, form: Form, place: Type) -> Expression:
    match form.arguments:
        case [test, then, *otherwise] if len(otherwise) <= 1:
            return _choose(body, [(body.check(test, TEST), [then])], otherwise, form, place)
    raise form.usage("(if TEST THEN ELSE)")


def check_cond(body: Body, form: Form, place: Type) -> Expression:
    clauses: list[Clause] = []
    otherwise: Sequence[Node] = ()
    for clause in form.arguments:
        if otherwise:
            raise error("this clause follows `else`, and is never reached", clause.span)
        match clause:
            case Form([_, *results]) if results and clause.is_a("else"):
                otherwise = results
            case Form([Constant(True), *results]) if results and clause is form.items[-1]:
                otherwise = results
            case Form([test, *results]) if results:
                clauses.append((body.check(test, TEST), results))
            case _:
                raise error("expected (TEST BODY…) or (else BODY…)", clause.span)
    return _choose(body, clauses, otherwise, form, place)


def check_when(body: Body, form: Form, place: Type) -> Expression:
    if len(form.arguments) < 2:
        raise form.usage(f"({form.head} TEST BODY…)")
    test = body.check(form.arguments[0], TEST)
    holds = test if form.is_a("when") else negation(test)
    return _choose(body, [(holds, form.arguments[1:])], (), form, place)


def _choose(
    body: Body, clauses: list[Clause], otherwise: Sequence[Node], form: Form, place: Type
) -> Expression:
    """Check a choice. With no `otherwise` it may give nil, so only an Any keeps its results."""
    tests = [test for test, _ in clauses]
    ignored = place is IGNORED or (not otherwise and place != ANY)
    results = []
    for nodes in (*(nodes for _, nodes in clauses), otherwise):
        results.append(body.sequence(nodes, IGNORED if ignored else place) if nodes else NIL)
    if not ignored:
        type_, joined = body.alike(results, "branches", form.span)
        return cond(tests, joined, type_)
    if place not in (IGNORED, INFERRED, UNIT, NEVER):
        raise error(f"expected {place}, but with no `else` branch this gives Unit", form.span)
    return cond(tests, [discard(result) for result in results], UNIT)


def check_and(body: Body, form: Form, place: Type) -> Expression:
    return conjunction([body.check(node, TEST) for node in form.arguments])


def check_or(body: Body, form: Form, place: Type) -> Expression:
    return disjunction([body.check(node, TEST) for node in form.arguments])


def check_begin(body: Body, form: Form, place: Type) -> Expression:
    return body.sequence(form.arguments, place)


def check_let(body: Body, form: Form, place: Type) -> Expression:
    if len(form.arguments) < 2 or not isinstance(form.arguments[0], Form):
        raise form.usage("(let ((NAME EXPR)…) BODY…)")
    bindings: list[tuple[Variable, Expression]] = []
    with body.block() as block:
        for binding in form.arguments[0].items:
            match binding:
                case Form([Symbol(name), node]):
                    value = body.check(node, INFERRED)
                case _:
                    raise error("expected (NAME EXPR), as in (let ((x 1)) …)", binding.span)
            if is_vague(value.type):
                value = body.report_untyped(node.span)
            bindings.append((Variable(name, value.type), value))
            body.bind(bindings[-1][0], block)
        result = body.sequence(form.arguments[1:], place)
    for index, (variable, value) in enumerate(bindings):
        if variable.type == NEVER:
            return Let(NEVER, tuple(bindings[:index]), value)
    return Let(result.type, tuple(bindings), result)


def check_set(body: Body, form: Form, place: Type) -> Expression:
    match form.arguments:
        case [Symbol() as name, value]:
            target = body.lookup(name)
        case _:
            raise form.usage("(set! NAME EXPR)")
    if not isinstance(target, Variable):
        what = "a constant"
    elif target.role in (Role.INPUT, Role.OUTPUT):
        what = f"an {target.role.name.lower()}"
    elif target.lazy or target in body.counters:
        what = "a Lazy parameter" if target.lazy else "a loop's counter"
    else:
        return Assign(UNIT, target, body.check(value, target.type))
    raise error(f"`{name.name}` is {what}, and cannot be set; use state or let", name.span)


def check_return(body: Body, form: Form, place: Type) -> Expression:
    if body.returns is None:
        raise error("`return` is only for primitives, helpers and `error`", form.span)
    if len(form.arguments) > 1:
        raise form.usage("(return EXPR)")
    (value,) = form.arguments or [Constant(None, form.span)]
    return Return(NEVER, body.check(value, body.returns))


def check_while(body: Body, form: Form, place: Type) -> Expression:
    if not form.arguments:
        raise form.usage(f"({form.head} TEST BODY…)")
    test = body.check(form.arguments[0], TEST)
    return While(UNIT, test, body.sequence(form.arguments[1:], IGNORED), form.is_a("braked-while"))


def check_for(body: Body, form: Form, place: Type) -> Expression:
    return For(UNIT, *_counted(body, form, IGNORED))


def check_sum(body: Body, form: Form, place: Type) -> Expression:
    if len(form.arguments) == 1 and "sum" in body.scope.library:
        return call_template(body, body.scope.library["sum"], form, place)
    counter, start, below, term = _counted(body, form, place if place in (INT, FLOAT) else INFERRED)
    if term.type not in (INT, FLOAT, NEVER):
        message = f"expected Int or Float, but this is {describe(term.type)}"
        raise error(message, form.items[-1].span)
    type_ = term.type
    if type_ == NEVER:
        body.abandon_if_broken()
        type_ = FLOAT if place == FLOAT else INT
    return For(type_, counter, start, below, term)


def _counted(
    body: Body, form: Form, place: Type
) -> tuple[Variable, Expression, Expression, Expression]:
    match form.arguments:
        case [Form([Symbol(name), start, below]), *nodes] if nodes:
            bounds = body.check(start, INT), body.check(below, INT)
            counter = Variable(name, INT)
            body.counters.add(counter)
            with body.block() as block:
                body.bind(counter, block)
                return counter, *bounds, body.sequence(nodes, place)
    raise form.usage(f"({form.head} (NAME FROM BELOW) BODY…)")


def check_is(body: Body, form: Form, place: Type) -> Expression:
    type_, node = _typed(body, form)
    value = body.check(node, ANY)
    return Is(BOOL, type_, value) if type_ != ANY else begin([value, TRUE])


def check_as(body: Body, form: Form, place: Type) -> Expression:
    type_, node = _typed(body, form)
    value = body.check(node, ANY)
    return As(type_, value) if type_ != ANY else value


def check_the(body: Body, form: Form, place: Type) -> Expression:
    type_, node = _typed(body, form)
    return body.check(node, type_)


def _typed(body: Body, form: Form) -> tuple[Type, Node]:
    if len(form.arguments) != 2:
        raise form.usage(f"({form.head} TYPE EXPR)")
    type_ = erase(body.scope.types.resolve(form.arguments[0], body.diagnostics))
    if type_ == NEVER:
        raise already_reported()
    return type_, form.arguments[1]


def check_program(body: Body, form: Form, place: Type) -> Expression:
    results = _results(body, form, Capability.PROGRAM)
    match form.arguments:
        case [] if len(results) == 1:
            result = results[0]
        case [Symbol(name, span)] if body.scope.outputs:
            result = body.scope.results.resolve(name, span, "output")
        case _:
            raise form.usage("(program)" if len(results) == 1 else "(program OUTPUT)")
    return _as_declared(RunBranch(erase(result.sort_type), result.branch), result)


def check_self(body: Body, form: Form, place: Type) -> Expression:
    result, *others = _results(body, form, Capability.SELF)
    if others:
        raise error("`self` needs a problem with one result branch, not several", form.span)
    arguments = check_arguments(body, "self", body.scope.inputs, form)
    return _as_declared(Recurse(erase(result.sort_type), arguments), result)


def _results(body: Body, form: Form, capability: Capability) -> list[Result]:
    body.uses.setdefault(capability, form.items[0].span)
    if not body.scope.results:
        raise already_reported()
    return list(body.scope.results.values())


def _as_declared(run: Expression, result: Result) -> Expression:
    declared = erase(result.declared)
    return run if run.type == declared else read_as(box(run), declared)


SPECIAL_FORMS: dict[str, Callable[[Body, Form, Type], Expression]] = {
    "if": check_if,
    "cond": check_cond,
    "when": check_when,
    "unless": check_when,
    "and": check_and,
    "or": check_or,
    "begin": check_begin,
    "let": check_let,
    "set!": check_set,
    "return": check_return,
    "while": check_while,
    "braked-while": check_while,
    "for": check_for,
    "sum": check_sum,
    "is?": check_is,
    "as": check_as,
    "the": check_the,
    "program": check_program,
    "self": check_self,
}
