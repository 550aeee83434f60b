"""Solving a goal in parts: terms that are right on some rows, and tests that tell those apart.

    beam ← {no clauses, all rows}
    repeat: extend each list by a clause: a test, with a term that is right where it holds
    the answer is the cheapest list that ends in a term which is right on all the rows left
    with none: solve the rows that a good list leaves as a new task, or split them and do each side

After Alur, Radhakrishna and Udupa (2017), "Scaling enumerative program synthesis via divide and
conquer", with Rivest's (1987) decision lists before their trees, since lists are shorter.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sexpr.typed.hints import Behaviour
from sexpr.types import BOOL, erase

from ..bank import Steps
from ..deduction import Deduction
from ..language import Primitive, Term
from ..rows import Goal
from .conditions import Covering, as_flags, partial_answers, tests_for
from .coverings import CLAUSE, NONE, Sets, best_split, find_clauses

_LEAST_ROWS = 3
_BEAM, _LONGEST_LIST = 8, 7
_CHEAP, _CHEAP_IN_A_LAMBDA = 5, 10
"""An answer of such a cost is not worth trying to beat with branches."""
_GOOD_LIST = 20
"""Nor is a list of this cost worth trying to beat with a tree."""
_RESIDUALS = 3
_WORK_OF_A_STATE = 25_000


class Clause(NamedTuple):
    test: Covering
    is_negated: bool
    leaf: Covering


class DecisionList(NamedTuple):
    """The start of a decision list."""

    left: int
    cost: int = 0
    clauses: tuple[Clause, ...] = ()


def branch(deduction: Deduction, goal: Goal, limit: int, depth: int) -> Steps[Term | None]:
    choices, rows = deduction.language.acting_as(Behaviour.CHOICE, goal.type), deduction.rows
    cheap = _CHEAP_IN_A_LAMBDA if rows.nesting else _CHEAP
    if (
        depth
        or limit <= cheap
        or rows.count < _LEAST_ROWS
        or not (choices and deduction.may_branch)
    ):
        return None
    if not (answers := partial_answers(deduction, goal)):
        return None
    yield
    learner = _Learner(deduction, goal, choices[0], answers)
    return (yield from learner.solve((1 << rows.count) - 1, limit))


class _Learner:
    """Puts partial answers and tests together into decision lists and trees."""

    def __init__(
        self, deduction: Deduction, goal: Goal, choice: Primitive, leaves: list[Covering]
    ) -> None:
        self.deduction, self.goal, self.choice, self.leaves = deduction, goal, choice, leaves
        self.tests = tests = tests_for(deduction, goal, choice, leaves)
        self.words = -(-deduction.rows.count // 64)
        self._leaf_sets, self._test_sets = self._sets(leaves), self._sets(tests)
        self._open: list[DecisionList] = []
        self._effort = deduction.effort(0)
        self._until = deduction.heap.work + 2 * self._effort + 100 * _WORK_OF_A_STATE

    def solve(self, rows: int, limit: int) -> Steps[Term | None]:
        best = yield from self._list(rows, limit)
        unfinished, self._open = self._open, []
        if self._is_covered(rows) and not (best and best.cost <= _GOOD_LIST):
            best = (yield from self._split(rows, best.cost if best else limit)) or best
        for rank, start in enumerate(
            self._promising(unfinished) if erase(self.goal.type) != BOOL else ()
        ):
            effort = 2 * self._effort // (1 + rank)
            room = (best.cost if best else limit) - start.cost
            if room > _CHEAP and (last := (yield from self._residual(start.left, room, effort))):
                best = self._built(start, last)
        return best

    def _tree(self, rows: int, limit: int) -> Steps[Term | None]:
        best = yield from self._list(rows, limit)
        return best or (yield from self._split(rows, limit))

    def _list(self, rows: int, limit: int) -> Steps[Term | None]:
        """The cheapest decision list for some rows that a beam search finds."""
        beam, best = [DecisionList(rows)], None
        for step in range(_LONGEST_LIST):
            extended: dict[int, DecisionList] = {}
            for start in beam:
                last = next((each for each in self.leaves if not start.left & ~each.rows), None)
                if last and start.cost + last.cost < limit:
                    best, limit = (start, last), start.cost + last.cost
                elif not last and (step < 2 or self.deduction.heap.work < self._until):
                    for longer in self._extensions(start, limit):
                        rival = extended.get(longer.left)
                        if longer.cost < (rival.cost if rival else limit):
                            extended[longer.left] = longer
                    yield
            beam = sorted(extended.values(), key=lambda each: -self._merit(rows, each))[:_BEAM]
            self._open += beam[: 2 if step == 0 else 1] if step < 4 else []
        return best and self._built(best[0], best[1].term())

    def _merit(self, rows: int, start: DecisionList) -> float:
        is_finished = any(not start.left & ~each.rows for each in self.leaves)
        return (rows & ~start.left).bit_count() / start.cost + 1e6 * is_finished / start.cost

    def _extensions(self, start: DecisionList, limit: int) -> Iterator[DecisionList]:
        clauses, merits = np.zeros((_BEAM, CLAUSE), np.int64), np.zeros(_BEAM)
        sets, left = (self._test_sets, self._leaf_sets), self._words([start.left])
        work = find_clauses(*sets, left, limit - start.cost, clauses.ravel(), merits, _BEAM)
        self.deduction.heap.charge(work + _WORK_OF_A_STATE)
        for test, side, leaf, _ in clauses[merits > 0].tolist():
            clause = Clause(self.tests[test], bool(side), self.leaves[leaf])
            cost = start.cost + self.choice.cost + clause.test.cost + clause.leaf.cost
            rest = start.left & (clause.test.rows if side else ~clause.test.rows)
            yield DecisionList(rest, cost, (*start.clauses, clause))

    def _is_covered(self, rows: int) -> bool:
        for leaf in self.leaves:
            rows &= ~leaf.rows
        return not rows

    def _split(self, rows: int, limit: int) -> Steps[Term | None]:
        """A test that tells most about which leaf is right, and a tree for each of its sides."""
        classes, rest = [], rows
        while rest:
            leaf = max(self.leaves, key=lambda each: (each.rows & rest).bit_count())
            classes.append(leaf._replace(rows=leaf.rows & rest))
            rest &= ~leaf.rows
        least = sum(each.cost + self.choice.cost + 1 for each in classes) - 2
        self.deduction.heap.charge(
            len(self.tests) * len(classes) * (12 + self.words) + _WORK_OF_A_STATE
        )
        if least >= limit or self.deduction.heap.work > self._until + self._effort:
            return None
        if (found := best_split(self._test_sets, self._sets(classes), self._words([rows]))) == NONE:
            return None
        test = self.tests[found]
        room = limit - self.choice.cost - test.cost
        then = yield from self._tree(rows & test.rows, room - 1)
        otherwise = then and (yield from self._tree(rows & ~test.rows, room - then.cost))
        return self.choice(test.term(), then, otherwise) if then and otherwise else None

    def _promising(self, starts: Sequence[DecisionList]) -> list[DecisionList]:
        """Lists that settle many rows, and leave enough for what fits those to be believed."""
        count = self.deduction.rows.count
        fair = [
            each
            for each in starts
            if max(count // 8, 3) <= each.left.bit_count() <= count - max(count // 16, 1)
        ]
        return sorted(fair, key=lambda each: each.cost / (count - each.left.bit_count()))[
            :_RESIDUALS
        ]

    def _residual(self, rows: int, limit: int, effort: int) -> Steps[Term | None]:
        deduction = self.deduction
        indices = np.flatnonzero(as_flags(rows, self.deduction.rows.count))
        with deduction.heap.released():
            fewer, goal = deduction.rows.take(indices), deduction.rows.narrow(self.goal, indices)
            return (yield from deduction.solve_task(fewer, goal, limit, effort, may_branch=False))

    def _built(self, start: DecisionList, last: Term) -> Term:
        for test, is_negated, leaf in reversed(start.clauses):
            arms = (last, leaf.term()) if is_negated else (leaf.term(), last)
            last = self.choice(test.term(), *arms)
        return last

    def _words(self, sets: Sequence[int]) -> NDArray[np.int64]:
        joined = b"".join(each.to_bytes(8 * self.words, "little") for each in sets)
        return np.frombuffer(joined, "<i8").astype(np.int64)

    def _sets(self, coverings: Sequence[Covering]) -> Sets:
        self.deduction.heap.charge(400 * len(coverings))
        return Sets(
            bits=self._words([each.rows for each in coverings]),
            unsafe=self._words([each.unsafe for each in coverings]),
            costs=np.array([each.cost for each in coverings], np.int64),
            words=self.words,
            count=len(coverings),
        )
