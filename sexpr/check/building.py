"""Building typed expressions from parts whose types already fit."""

from __future__ import annotations

from collections.abc import Sequence

from ..builtins import BUILTINS
from ..typed.expressions import Apply, Begin, Box, Cond, Expression, Is, Literal
from ..types import ANY, BOOL, NEVER, UNIT, Type

NIL = Literal(UNIT, None, written=True)
TRUE = Literal(BOOL, True)
FALSE = Literal(BOOL, False)
BROKEN = Expression(NEVER)
"""The stand-in for an expression whose error is reported. Being Never, it causes no more errors."""


def cut_short(operands: Sequence[Expression]) -> Expression | None:
    """What is left of an operation if one of its operands never gives a value; otherwise None."""
    for index, operand in enumerate(operands):
        if operand.type == NEVER:
            return begin([*operands[:index], operand])
    return None


def begin(expressions: Sequence[Expression]) -> Expression:
    *effects, result = expressions
    return Begin(result.type, tuple(effects), result) if effects else result


def cond(tests: Sequence[Expression], results: Sequence[Expression], type_: Type) -> Expression:
    """Choose the result beside the first test that holds, or else the one extra result."""
    if not tests:
        return results[0]
    return Cond(type_, tuple(zip(tests, results[:-1], strict=True)), results[-1])


def negation(test: Expression) -> Expression:
    [overload] = BUILTINS["not"]
    return test if test.type == NEVER else Apply(BOOL, overload, (test,))


def conjunction(tests: Sequence[Expression]) -> Expression:
    *others, last = tests or [TRUE]
    return cond([negation(test) for test in others], [*(FALSE for _ in others), last], BOOL)


def disjunction(tests: Sequence[Expression]) -> Expression:
    *others, last = tests or [FALSE]
    return cond(others, [*(TRUE for _ in others), last], BOOL)


def box(expression: Expression) -> Expression:
    return expression if expression.type in (ANY, NEVER) else Box(ANY, expression)


def truth(expression: Expression) -> Expression:
    """The test that an Any is not nil."""
    return negation(Is(BOOL, UNIT, expression))


def discard(expression: Expression) -> Expression:
    if expression.type in (UNIT, NEVER):
        return expression
    if isinstance(expression, Begin):
        return begin([*expression.effects, expression.result, NIL])
    return begin([expression, NIL])
