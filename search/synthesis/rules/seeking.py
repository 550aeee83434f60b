"""Trying the goal's own primitives on the bank's terms, for a few levels past its last.

This is what finds folds and loops, whose lambdas no example tells anything about.
"""

from __future__ import annotations

from collections.abc import Iterator

from sexpr.types import Arrow, element_of

from ..bank import Steps
from ..deduction import LEAST_EFFORT, Deduction
from ..language import Primitive, Term
from ..rows import Goal
from ..toolkit import Toolkit


def seek_further(search: Deduction, goal: Goal, limit: int, depth: int) -> Steps[Term | None]:
    best = None
    for toolkit, effort in _choices(search, goal, depth):
        if effort >= LEAST_EFFORT and not search.is_spent:
            found = yield from search.bank.seek(goal, toolkit, limit, search.heap.work + effort)
            best, limit = (found, found.cost) if found else (best, limit)
    return best


def _choices(search: Deduction, goal: Goal, depth: int) -> Iterator[tuple[Toolkit, int]]:
    """Primitives with their efforts. Those with no lambda make far more terms, and so come last."""
    toolkit, effort = search.bank.toolkit.giving([goal.type]), search.effort(depth)
    yield toolkit.taking_lambdas(True), effort
    if depth == 0:
        types = {each.type for each in search.rows.columns if element_of(each.type)}
        folds = toolkit.only(lambda each: _is_fold(each) and not types.isdisjoint(each.takes))
        yield folds.on_leaves(), effort
    yield toolkit.taking_lambdas(False), effort // 2


def _is_fold(primitive: Primitive) -> bool:
    """Whether its lambda has several variables, and so needs a large body to do anything."""
    return any(isinstance(each, Arrow) and len(each.parameters) > 1 for each in primitive.takes)
