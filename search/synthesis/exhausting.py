"""Proving that no program up to some cost gives an output, by making every one that differs.

What fails some of the training cases fails the problem, so a sample of them is enough for a proof.
"""

from __future__ import annotations

import numpy as np

from sexpr.typed.problem import Measure

from ..numeric.random import Random
from ..settings.spec import MOST
from .bank import Bank, Steps
from .language import MOST_ARGUMENTS, Language, Term, holds_floats
from .productions import LEVELS, Productions
from .rows import Goal, Indices, Rows

_ROWS = 64


def is_exhaustible(language: Language) -> bool:
    """Whether a bank can hold every program, and a hit is just an output that equals the goal."""
    problem = language.problem
    scoring = problem.checked.scoring
    is_plain = scoring.measure is not Measure.CUSTOM and not scoring.weight
    is_exact = is_plain and not np.any(problem.cases.tolerance)
    return language.is_whole and is_exact and not any(map(holds_floats, language.types))


def exhaust(
    productions: Productions,
    rows: Rows,
    goal: Goal,
    order: Indices,
    limit: int,
    effort: int,
    rng: Random,
) -> Steps[tuple[Term | None, int]]:
    """The cheapest term that fits the first of some rows, and a cost up to which none does."""
    heap, language, ruled_out = rows.heap, rows.language, 0
    # A choice could have guarded a fault, and a loop might have ended with more steps.
    is_strict = not any(p.lazy for each in language.primitives for p in each.function.parameters)
    faults_are_final = is_strict and language.problem.scorer.shape in ("bits", "lanes")
    costs = [each.cost for each in language.primitives]
    costs += (term.cost for term, _ in language.inputs + language.constants)
    arity = max((len(each.takes) for each in language.primitives), default=MOST_ARGUMENTS)
    with heap.released():
        some, wanted = rows.take(order[:_ROWS]), rows.narrow(goal, order[:_ROWS])
        bank, until = Bank(some, productions, some.limits(wanted), rng), heap.work + effort
        terms = last_new = 0
        for level in range(1, min(limit, LEVELS + 1)):
            was_exact = bank.entries.is_exact or faults_are_final
            yield from bank.grow(until, level)
            if (found := bank.look_up(wanted)) or bank.level < level or not was_exact:
                return found, ruled_out
            if bank.entries.is_exact or faults_are_final:
                ruled_out = level
            if bank.entries.count > terms:
                terms, last_new = bank.entries.count, level
            elif ruled_out >= arity * last_new + max(costs, default=0):
                return None, MOST  # no primitive makes anything new of these terms
    return None, ruled_out
