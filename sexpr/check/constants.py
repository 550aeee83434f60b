"""Compute constants, each after all that it needs, whatever the order of the text."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeAlias

from ..declare.columns import column_values, encoding_in
from ..errors import Fault
from ..graphs import components
from ..syntax.diagnostics import Diagnostics, SourceError, already_reported, error
from ..syntax.files import Files
from ..syntax.forms import Constant, Form, Node, label, split_options
from ..syntax.source import Span
from ..typed.expressions import Box, Expression, Function, Literal, VectorOf
from ..typed.problem import Limits
from ..types import ANY, FLOAT, INT, NEVER, Compound, Type, Value, Vector, erase, inside_any
from ..types.dynamic import Typed
from .body import Body, check_definition
from .building import BROKEN
from .conversions import apply
from .permissions import Permissions
from .places import INFERRED
from .scope import NamedConstant, Scope

Evaluate: TypeAlias = Callable[[Expression, Limits], Any]
"""A function that runs an expression which reads no variable. It comes from a layer above this."""

MAX_COMPUTED = 500
"""The most constants that may need running. Values that are written out do not count."""

_SHARE_OF_STEPS = 100  # one constant may take this fraction of the ceiling
_COMPUTED_UNCOUNTED = 8
"""How many constants are computed before a dry run counts them all, as each takes a compilation."""
_TOO_MANY = f"more than {MAX_COMPUTED} constants need computing"


class Constants:
    """Computes the constants of one file.

    `dry_run` checks the whole file again, with a `Constants` that has no `dry_run`. That one runs
    nothing: it only counts, and gives a stand-in for each computed value.
    """

    def __init__(
        self,
        scope: Scope,
        files: Files,
        limits: Limits,
        ceiling: Limits,
        diagnostics: Diagnostics,
        evaluate: Evaluate,
        dry_run: Callable[[Diagnostics], object] | None,
    ) -> None:
        self._evaluate, self._dry_run = evaluate, dry_run
        self.scope = scope
        self.files = files
        self.diagnostics = diagnostics
        self._limits = replace(limits, steps=min(limits.steps, ceiling.steps // _SHARE_OF_STEPS))
        self._permissions = Permissions(scope, diagnostics, allowed=())
        self._ready: set[Function] = set()  # checked, with all that they call
        self._computed = 0
        self._ceiling = self._room = ceiling.memory

    def settle(self) -> None:
        """Give every named constant a value. One that awaits others is tried again after them."""
        pending = self.scope.constants[::-1]
        waiting: set[NamedConstant] = set()
        while pending:
            constant = pending[-1]
            awaited = self._attempt(constant) if constant.value is None else {}
            if not awaited:
                pending.pop()
            waiting.add(constant)
            for other, span in awaited.items():
                with self.diagnostics:
                    if other in waiting:
                        other.value = BROKEN
                        name = other.declaration.name
                        raise error(f"the constant `{name}` is needed to compute itself", span)
                    pending.append(other)

    def check_helpers(self, roots: list[Function]) -> dict[NamedConstant, Span]:
        """Check these helpers and those that they call, or say which constants must come first."""
        awaited: dict[NamedConstant, Span] = {}

        def check(helper: Function) -> list[Function]:
            uses = self.scope.uses.get(helper)
            if uses is None:
                body = check_definition(helper, self.scope.definitions[helper], self.diagnostics)
                awaited.update(body.awaited)
                uses = body.uses
            return [f for f in uses if isinstance(f, Function) and f not in self._ready]

        reached = [helper for group in components(roots, check) for helper in group]
        if not awaited:
            self._ready.update(reached)
        return awaited

    def datum(self, node: Node, type_: Type) -> Value:
        """A value of a declared type, as in a row: enums by name, and 0 and 1 for Bool."""
        return type_.from_form(node, lambda part, wanted: self.value(part, erase(wanted)).value)

    def value(self, node: Node, place: Type) -> Literal:
        """The value of an expression, once the named constants are settled."""
        expression, _ = self._check(node, place, "a constant")
        return self._run(expression, node.span)

    def _attempt(self, constant: NamedConstant) -> dict[NamedConstant, Span]:
        """Give the constant its value, or else say which others must come first."""
        name, node = constant.declaration.name, constant.declaration.expression
        if isinstance(node, Form) and node.is_a("column") and "column" not in self.scope.helpers:
            constant.value = BROKEN
            with self.diagnostics:
                constant.value = self._column(node)
            return {}
        expression, awaited = self._check(node, INFERRED, f"the constant `{name}`")
        if not awaited:
            constant.value = Expression(expression.type)
            with self.diagnostics:
                constant.value = self._run(expression, node.span)
        return awaited

    def _check(
        self, node: Node, place: Type, owner: str
    ) -> tuple[Expression, dict[NamedConstant, Span]]:
        body = Body(self.scope, self.diagnostics)
        expression = body.whole([node], place)
        helpers = [used for used in body.uses if isinstance(used, Function)]
        awaited = body.awaited | self.check_helpers(helpers)
        if not awaited:
            self._permissions.check(body.uses, owner)
        return expression, awaited

    def _run(self, expression: Expression, span: Span) -> Literal:
        value = _written_value(expression)
        if value is _NOT_WRITTEN:
            value = self._compute(expression, span)
        return Literal(expression.type, self._keep(value, span))

    def _compute(self, expression: Expression, span: Span) -> object:
        # A stand-in can cause errors of its own, which must not stop the count.
        if (self._dry_run and self.diagnostics.found) or expression.type == NEVER:
            raise already_reported()
        self._computed += 1
        if self._computed > MAX_COMPUTED:
            raise error(_TOO_MANY, span)
        if self._dry_run is None:
            return _stand_in(expression.type, self._computed)
        if self._computed == _COMPUTED_UNCOUNTED + 1:
            _refuse_too_many(self._dry_run)
        limits = self._limits
        shares = _may_share(expression.type)
        if shares:  # a copy charges for every element, however many vectors share it
            expression = apply("copy", VectorOf(Vector(expression.type), (expression,)))
            limits = replace(limits, steps=2 * limits.steps + 2, memory=2 * limits.memory + 2)
        try:
            value = self._evaluate(expression, limits)
        except Fault as fault:
            cause = fault.cause
            message = f"computing this ends in {cause.description}; {cause.remedy}"
            raise error(message, span) from None
        return value[0] if shares else value

    def _keep(self, value: Any, span: Span) -> Any:
        """The value with tuples for its vectors, if there is room for it."""
        if isinstance(value, list | tuple | str):
            if self._room < 0:
                raise already_reported()
            self._room -= len(value)
            if self._room < 0:
                raise error(f"constants hold more than {self._ceiling:,} elements in all", span)
        if not isinstance(value, list | tuple):
            return value
        is_flat = all(isinstance(item, int | float) for item in value)
        kept = tuple(value if is_flat else [self._keep(item, span) for item in value])
        # In an Any a vector takes the type that its elements show, but nothing shows a pair.
        if isinstance(value, Typed) and _holds_pairs(value.type):
            return inside_any(kept, value.type)
        return kept

    def _column(self, form: Form) -> Literal:
        arguments, options = split_options(form.arguments, ["encoding"])
        match arguments:
            case [Constant(str(file), span), title, type_node]:
                type_ = self.scope.types.resolve(type_node, self.diagnostics)
            case _:
                raise form.usage('(column "FILE" "TITLE" TYPE)')
        if type_ == NEVER or self._room < 0:
            raise already_reported()
        values = column_values(self.files, file, span, label(title), type_, encoding_in(options))
        return Literal(Vector(erase(type_)), self._keep(values, form.span))


def _refuse_too_many(dry_run: Callable[[Diagnostics], object]) -> None:
    diagnostics = Diagnostics()
    with suppress(SourceError):
        dry_run(diagnostics)
    for diagnostic in diagnostics.found:
        if diagnostic.message == _TOO_MANY:
            raise SourceError(diagnostic)


def _stand_in(type_: Type, number: int) -> object:
    """A value for a constant that a dry run does not compute. Numbers rise, as bounds must."""
    return {INT: number, FLOAT: float(number)}.get(type_, type_.blank)


_NOT_WRITTEN = object()


def _written_value(expression: Expression) -> object:
    """The value of an expression that needs no running."""
    match expression:
        case Literal(value=value):
            return value
        case Box(value=inner):
            boxed = _written_value(inner)
            return None if boxed is False else boxed
        case VectorOf(items=items):
            values = [_written_value(item) for item in items]
            return _NOT_WRITTEN if _NOT_WRITTEN in values else values
    return _NOT_WRITTEN


def _holds_pairs(type_: Type) -> bool:
    return _holds_pairs(type_.element) if isinstance(type_, Vector) else isinstance(type_, Compound)


def _may_share(type_: Type) -> bool:
    """Whether a value of this type can hold one vector in many places."""
    inner = type_.element if isinstance(type_, Compound) else type_
    return inner == ANY or isinstance(inner, Compound)
