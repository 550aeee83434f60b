"""Trying the goal's own primitives on the bank's terms, for a few levels past its last.

This is what finds folds and loops, whose lambdas no example tells anything about.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator

from sexpr.types import Arrow, Type

from ..bank import Steps
from ..deduction import LEAST_EFFORT, Deduction
from ..language import Primitive, Term
from ..productions import Productions
from ..rows import Goal


def seek_further(deduction: Deduction, goal: Goal, limit: int, depth: int) -> Steps[Term | None]:
    best = None
    for productions, effort in _choices(deduction, goal, depth):
        if effort >= LEAST_EFFORT and not deduction.is_spent:
            found = yield from deduction.bank.seek(
                goal, productions, limit, deduction.heap.work + effort
            )
            best, limit = (found, found.cost) if found else (best, limit)
    return best


def _choices(deduction: Deduction, goal: Goal, depth: int) -> Iterator[tuple[Productions, int]]:
    """Primitives with their efforts. Those with no lambda make far more terms, and so come last."""
    productions, effort = deduction.bank.productions.giving([goal.type]), deduction.effort(depth)
    yield productions.taking_lambdas(True), effort
    if depth == 0:
        types = {each.type for each in deduction.rows.leaves}
        yield productions.only(lambda each: _is_loop_over(each, types)).on_leaves(), effort
    yield productions.taking_lambdas(False), effort // 2


def _is_loop_over(primitive: Primitive, types: Collection[Type]) -> bool:
    """Whether a lambda is fed its own results, for as long as a last argument of such a type says.

    A fold is such a loop. Its lambda needs a large body to do anything.
    """
    arrows = [each for each in primitive.takes if isinstance(each, Arrow)]
    is_loop = len(arrows) == 1 and arrows[0].parameters[0] == arrows[0].result == primitive.gives
    return is_loop and primitive.takes[-1] in types
