"""The search for one output: rounds of growing effort, each with all or some of the primitives.

    for effort in 24 ms, 53 ms, 116 ms, … up to 2.7 s, and then that again and again:
        solve with every primitive
        solve with only the types that the signature names
        solve with a random part of the primitives, and with pieces of evolution's best as leaves
        after each: refill the holes of its answer, or of its nearest miss

Fewer primitives reach larger programs. Starting afresh costs a constant factor, since the effort
grows geometrically, and it lets each round draw new rows.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from sexpr.abi import FAULT
from sexpr.typed.hints import Behaviour
from sexpr.typed.problem import Measure
from sexpr.types import FLOAT, erase

from ..numeric.random import Random
from .bank import Steps
from .draws import draws, shuffled
from .exhausting import exhaust, is_exhaustible
from .heap import Heap, HeapFull
from .language import Language, Term
from .productions import Productions
from .refilling import refill
from .rows import Goal, Rows
from .solving import Solver

if TYPE_CHECKING:
    from sexpr import Cases

_WHOLE, _NARROW, _RANDOM = _KINDS = range(3)
_FIRST_EFFORT, _GROWTH, _CYCLES_OF_GROWTH = 24_000_000, 2.2, 6
_KEPT = 60
"""The percentage of the primitives that a random round keeps, where there are many."""
_FEW_PRIMITIVES = 16
_PIECES, _COSTS_OF_PIECES = 6, range(4, 17)


class Known(NamedTuple):
    """What a round has to go on."""

    limit: int
    """The cost that an answer must beat."""
    answer: Term | None
    incumbent: Term | None
    """This output's branch of the search's best program."""
    leaves: Sequence[Term]
    """The answers for other outputs."""


class Outcome(NamedTuple):
    answer: Term | None = None
    near_misses: Sequence[Term] = ()
    ruled_out: int = 0
    """A cost up to which it is proved that there is no answer."""


class Output:
    """One output of a problem on some cases, of which the first `trained` are training cases."""

    def __init__(self, heap: Heap, cases: Cases, trained: int, language: Language) -> None:
        self.language, self.heap = language, heap
        rows = Rows.of_cases(heap, language, np.arange(len(cases)))
        goal = _goal_of(rows, cases)
        usable = np.flatnonzero(rows.get(goal.values) != FAULT)  # nothing equals a NaN
        self.rows, self.goal = rows.take(usable), rows.narrow(goal, usable)
        self._trained = int(np.sum(usable < trained))
        self._has_patterns = bool(language.problem.checked.forbidden.patterns)
        choices = set(language.acting_as(Behaviour.CHOICE))
        pruned = Productions(language, prunes=True)
        self._productions = pruned.only(lambda each: each not in choices)
        self._whole = Productions(language, prunes=False) if is_exhaustible(language) else None

    def meets(self, term: Term) -> bool:
        return not len(self.rows.misses(term, self.goal))

    def round(self, number: int, known: Known, rng: Random) -> Steps[Outcome]:
        outcome, top = Outcome(), self.heap.top
        with suppress(HeapFull):
            if self.rows.count:
                outcome = yield from self._round(number, known, rng)
        self.heap.top = top
        return outcome

    def _round(self, number: int, known: Known, rng: Random) -> Steps[Outcome]:
        cycle, kind = divmod(number, len(_KINDS))
        effort, proof = _FIRST_EFFORT, Outcome()
        for _ in range(min(cycle, _CYCLES_OF_GROWTH)):
            effort = int(effort * _GROWTH)
        if kind == _NARROW and cycle <= _CYCLES_OF_GROWTH:
            proof = yield from self._exhaust(known.limit, effort, rng)
        if proof.answer or proof.ruled_out >= known.limit - 1:
            return proof
        pieces = self._pieces_of(known.incumbent, rng) if kind == _RANDOM else []
        rows = self.rows.with_leaves([*known.leaves, *pieces])
        solver = self._solver(cycle, kind, known, rng)
        answer = yield from solver.solve(rows, self.goal, known.limit, effort)
        nearest = sorted(dict.fromkeys(solver.near_misses), key=lambda m: (m.share, m.term.cost))
        near = [each.term for each in nearest]
        others = [known.incumbent, *near] if kind == _RANDOM else [*near, known.incumbent]
        if start := next(filter(None, [answer, known.answer, *others]), None):
            misses, best = yield from refill(
                solver.productions if self._has_patterns else self._productions,
                rows,
                self.goal,
                start,
                known.limit,
                effort // 4,
                rng,
            )
            if misses:
                near = [*dict.fromkeys([best, *near])]
            elif best.cost < known.limit:
                answer = best
        return Outcome(answer, near, proof.ruled_out)

    def _exhaust(self, limit: int, effort: int, rng: Random) -> Steps[Outcome]:
        if not (self._whole and self._trained):
            return Outcome()
        order = shuffled(rng, self._trained)
        found, ruled_out = yield from exhaust(
            self._whole, self.rows, self.goal, order, limit, effort, rng
        )
        return Outcome(found if found and self.meets(found) else None, (), ruled_out)

    def _solver(self, cycle: int, kind: int, known: Known, rng: Random) -> Solver:
        is_odd = cycle % 2 == 1
        return Solver(
            self._some_primitives(rng) if kind == _RANDOM else self._productions,
            rng,
            is_narrow=kind == _NARROW or (kind == _RANDOM and is_odd),
            promotes=kind == _RANDOM or (kind == _NARROW and is_odd),
            takes_first=not known.answer,
        )

    def _some_primitives(self, rng: Random) -> Productions:
        """A random part. Where a bank's form of the answer is forbidden, that may give another."""
        names = [*dict.fromkeys(each.function.name for each in self.language.primitives)]
        if len(names) <= _FEW_PRIMITIVES and not self._has_patterns:
            return self._productions
        luck = dict(zip(names, (draws(rng, len(names)) % 100).tolist(), strict=True))
        return self._productions.only(lambda primitive: luck[primitive.function.name] < _KEPT)

    def _pieces_of(self, term: Term | None, rng: Random) -> list[Term]:
        """A few subterms that are too large for a bank to reach at once."""
        parts = dict.fromkeys(self.language.closed_parts(term)) if term else ()
        pieces = [each for each in parts if each.cost in _COSTS_OF_PIECES]
        return [pieces[place] for place in shuffled(rng, len(pieces))[:_PIECES].tolist()]


def _goal_of(rows: Rows, cases: Cases) -> Goal:
    """The expected output. A Float may be as far off as a hit allows."""
    checked, language = cases.checked, rows.language
    expected = cases.table.arrays[len(checked.inputs) + language.output]
    goal = rows.storing(expected, language.result)
    if erase(goal.type) != FLOAT:
        return goal
    tolerances = np.maximum(np.broadcast_to(cases.tolerance, len(cases)), 0.0)
    if checked.scoring.measure is not Measure.CUSTOM:
        tolerances = np.sqrt(tolerances) / checked.scoring.scale
    slack = np.maximum(tolerances, rows.get(goal.tolerances).view(float))
    return goal._replace(tolerances=rows.heap.put(slack))
