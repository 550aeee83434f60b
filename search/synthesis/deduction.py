"""Working back from a goal, by rules that turn it into an answer or into smaller goals.

    to solve a goal:
        if a term of the bank has its values: that term
        else: the cheapest answer of any rule, each of which must beat those before it

A rule's answer is run before it is believed, so no hint can make it wrong. Joining a bank with
deduction follows Lee (2021), "Combining the top-down propagation and bottom-up enumeration for
inductive program synthesis".
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from sexpr.memory.columns import Decoder
from sexpr.types import FLOAT, INT, STRING, element_of, erase

from .bank import Bank, Steps
from .language import Term, tag_of
from .rows import Goal, Rows

Rule: TypeAlias = Callable[["Deduction", Goal, int, int], Steps["Term | None"]]
"""Given a goal, a cost to beat and the goal's depth, it gives a term or None."""
Solver: TypeAlias = Callable[[Rows, Goal, int, int, bool], Steps["Term | None"]]
"""Given rows, a goal, a cost to beat, an effort and leave to branch, it solves a new task."""

DEEPEST = 12
_FIND_CONSTANTS = 2
"""The first rules work out constants, and so can give cheap terms that the bank lacks."""
_WORK_OF_A_GOAL = 100_000
_EFFORTS_IN_ALL = 4
"""What one rule may spend on the first goal, with all the goals and tasks that it leads to."""
LEAST_EFFORT = 1_000_000
"""A task with less than this would spend it all on setting up."""
_MOST_DIGITS = 6


class Deduction:
    """The goals that are worked on with one bank.

    A goal's *depth* says how unsure the steps were that led to it. Each halves the effort.
    """

    def __init__(
        self, bank: Bank, rules: Sequence[Rule], solver: Solver, effort: int, may_branch: bool
    ) -> None:
        self.bank, self.rows, self.heap = bank, bank.rows, bank.heap
        self.language, self.rng, self.may_branch = bank.rows.language, bank.rng, may_branch
        self._rules, self._solver, self._effort = rules, solver, effort
        self.arms: Sequence[Term] = ()
        """Terms from outside the bank that meet the first goal in some rows."""
        self.is_hasty = False
        """Whether any answer to the first goal will do."""
        self._until = 0
        self._tried: dict[tuple[object, bytes], tuple[Term | None, int, int]] = {}

    def effort(self, depth: int) -> int:
        """The work that one rule may spend on a goal of some depth."""
        return 0 if self.is_spent else self._effort >> min(depth, DEEPEST)

    def solve_task(
        self, rows: Rows, goal: Goal, limit: int, effort: int, may_branch: bool = True
    ) -> Steps[Term | None]:
        """Solve a goal on other rows, with banks of its own."""
        if self.is_spent or effort < LEAST_EFFORT:
            return None
        return (yield from self._solver(rows, goal, limit, effort, may_branch))

    @property
    def is_spent(self) -> bool:
        return self.heap.work >= self._until

    def solve(self, goal: Goal, limit: int, depth: int = 0) -> Steps[Term | None]:
        """A term that meets the goal and costs less than `limit`, if one can be found."""
        key = goal.type, self.heap.keys(self.rows.get(goal.values), tag_of(goal.type)).tobytes()
        best, tried_limit, tried_depth = self._tried.get(key, (None, 0, 0))
        if best is None and (limit > tried_limit or depth < tried_depth - 1):
            self._tried[key] = None, 2**62, 0  # a rule may lead back here
            best = yield from self._solve(goal, limit, depth)
            self._tried[key] = best, limit, depth
        return best if best and best.cost < limit else None

    def _solve(self, goal: Goal, limit: int, depth: int) -> Steps[Term | None]:
        self.heap.charge(_WORK_OF_A_GOAL)
        is_first = len(self._tried) == 1
        known = [each for each in (self.bank.look_up(goal), self.literal(goal)) if each]
        best = min(known, key=lambda term: term.cost, default=None)
        if best and len(self.rows.misses(best, goal)):  # a hash, or a rounded Float, misled
            best = None
        rules = self._rules if depth <= DEEPEST and (is_first or self._varies(goal)) else ()
        for rank, rule in enumerate(rules):
            limit = min(limit, best.cost) if best else limit
            if is_first:
                self._until = self.heap.work + _EFFORTS_IN_ALL * self._effort + 30 * _WORK_OF_A_GOAL
            is_new = rank < _FIND_CONSTANTS and self.language.has_free_constants and limit > 3
            is_in_bank = limit <= self.bank.level + 1 and not is_new
            if is_in_bank or self.is_spent or (best and is_first and self.is_hasty):
                break
            found = yield from rule(self, goal, limit, depth)
            if found and found.cost < limit and not len(self.rows.misses(found, goal)):
                best = found
        return best

    def _varies(self, goal: Goal) -> bool:
        keys = self.heap.keys(self.rows.get(goal.values), tag_of(goal.type))
        return (
            bool((keys != keys[0]).any()) or not element_of(goal.type) or erase(goal.type) == STRING
        )

    def literal(self, goal: Goal) -> Term | None:
        """A constant that meets a goal, if programs may hold it."""
        words, base = self.rows.get(goal.values), erase(goal.type)
        if not self.language.can_hold_any(goal.type) or base not in (INT, FLOAT, STRING):
            return None
        if base == FLOAT:
            values, slack = words.view(float), self.rows.get(goal.tolerances).view(float)
            number = roundest((values - slack).max(), (values + slack).min())
            return None if number is None else self.language.literal(goal.type, number)
        keys = self.heap.keys(words, tag_of(goal.type))
        if (keys != keys[0]).any():
            return None
        return self.literal_of(goal, int(words[0]))

    def literal_of(self, goal: Goal, word: int) -> Term:
        [value] = Decoder().decode(np.array([word]), erase(goal.type))
        assert isinstance(value, int | str)
        return self.language.literal(goal.type, value)


def roundest(low: float, high: float) -> float | None:
    """The number between two that has the fewest digits, if those are few."""
    numbers = (float(f"{(low + high) / 2:.{digits}g}") for digits in range(1, _MOST_DIGITS + 1))
    return next((number for number in numbers if low <= number <= high), None)
