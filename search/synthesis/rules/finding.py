"""Solving an element as the first of a sequence that passes a test.

If (find-if F [4 7 9]) is 7, then F(4) is false and F(7) is true.
"""

from __future__ import annotations

import numpy as np

from sexpr.typed.hints import Behaviour
from sexpr.types import BOOL, erase

from ..bank import Steps
from ..deduction import Deduction
from ..language import Term, tag_of
from ..rows import Goal
from .lambdas import (
    has_effort_for_lambda,
    lambda_effort,
    sequences_of,
    solve_lambda,
    sources,
    spread,
)
from .relations import HOLDER

_SOURCES, _SOURCE_COST = 2, 4


def find_element(deduction: Deduction, goal: Goal, limit: int, depth: int) -> Steps[Term | None]:
    finds = deduction.language.acting_as(Behaviour.FIND, goal.type)
    if not (finds and has_effort_for_lambda(deduction, depth)) or erase(goal.type) == BOOL:
        return None
    heap, tag, best = deduction.heap, tag_of(goal.type), None
    wanted = heap.keys(deduction.rows.get(goal.values), tag)
    found = sources(deduction, goal, sequences_of(finds[0]), HOLDER, _SOURCES)
    for rank, source in enumerate(found):
        if source.cost <= _SOURCE_COST and deduction.bank.varies(source.entry):
            inner = spread(deduction, [source])
            passes = heap.keys(inner.elements[0], tag) == wanted[inner.rows]
            before = passes.cumsum() - passes
            is_tested = before == before[np.searchsorted(inner.rows, inner.rows)]
            effort = lambda_effort(deduction, depth, rank) // 4
            answers = passes[is_tested].astype(np.int64)
            term = yield from solve_lambda(
                deduction, finds[0], [source], inner.taken(is_tested), answers, limit, effort
            )
            best, limit = (term, term.cost) if term else (best, limit)
    return best
