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
from typing import NamedTuple, TypeAlias

from sexpr.types import STRING, element_of, erase

from .bank import Bank, Steps
from .constants import constant_for
from .language import Term, tag_of
from .rows import Goal, Rows

SolveTask: TypeAlias = Callable[[Rows, Goal, int, int, bool], Steps["Term | None"]]
"""It solves a goal on other rows, given a cost to beat, an effort, and whether it may branch."""

DEEPEST = 12
_SMALLEST_WITH_A_CONSTANT = 3
_WORK_OF_A_GOAL = 100_000
_EFFORTS_IN_ALL = 4
"""What one rule may spend on the first goal, with all the goals and tasks that it leads to."""
LEAST_EFFORT = 1_000_000
"""A task with less than this would spend it all on setting up."""


class Rule(NamedTuple):
    apply: Callable[[Deduction, Goal, int, int], Steps[Term | None]]
    """It gives a term or None, for a goal, a cost to beat and the goal's depth."""
    finds_constants: bool = False


class Deduction:
    """The goals that are worked on with one bank.

    A goal's *depth* says how unsure the steps were that led to it. Each halves the effort.
    """

    def __init__(
        self, bank: Bank, rules: Sequence[Rule], solver: SolveTask, effort: int, may_branch: bool
    ) -> None:
        self.bank, self.rows, self.heap = bank, bank.rows, bank.heap
        self.language, self.rng, self.may_branch = bank.rows.language, bank.rng, may_branch
        self._rules, self._solver, self._effort = rules, solver, effort
        self.arms: Sequence[Term] = ()
        """Terms from outside the bank that meet the first goal in some rows."""
        self.takes_first = False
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
        best, is_first = self._look_up(goal), len(self._tried) == 1
        is_vector = element_of(goal.type) and erase(goal.type) != STRING
        if depth > DEEPEST or (is_vector and not is_first and not self.rows.varies(goal)):
            return best
        for rule in self._rules:
            limit = min(limit, best.cost) if best else limit
            if is_first:
                self._until = self.heap.work + _EFFORTS_IN_ALL * self._effort + 30 * _WORK_OF_A_GOAL
            if self.is_spent or (best and is_first and self.takes_first):
                break
            if self._may_beat_bank(rule, limit):
                found = yield from rule.apply(self, goal, limit, depth)
                if found and found.cost < limit and not len(self.rows.misses(found, goal)):
                    best = found
        return best

    def _look_up(self, goal: Goal) -> Term | None:
        """A term of the bank or a constant. Each is run, since a hash or a rounding may mislead."""
        known = filter(None, (self.bank.look_up(goal), constant_for(self.rows, goal)))
        right = (term for term in known if not len(self.rows.misses(term, goal)))
        return min(right, key=lambda term: term.cost, default=None)

    def _may_beat_bank(self, rule: Rule, limit: int) -> bool:
        """Whether a rule could give a term within the limit that the bank does not have."""
        has_new_leaves = rule.finds_constants and self.language.has_free_constants
        return limit > (_SMALLEST_WITH_A_CONSTANT if has_new_leaves else self.bank.level + 1)
