"""Enumeration and deduction as a part of a search, which can pause it, save it and count its work.

A round's banks are never saved. The round depends only on its number, the seed and the programs
that were known when it began, so a restored search runs it again, as far as it had come.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from ..engine.trial import Trial
from ..engine.work import WORTH_A_CANDIDATE
from ..jit import Ints, Struct, kernel
from ..numeric.random import Random
from ..settings.spec import MOST
from ..trees.pool import Pool, clear
from ..trees.space import Space
from .bank import STRIDE, Steps
from .heap import Heap, HeapFull
from .language import Language, Nodes, Term
from .rounds import Known, Outcome, Task

if TYPE_CHECKING:
    from sexpr import Problem, Program

_MOST_CASES = 20_000
"""Of more cases than this, an even sample is taken. The search verifies answers on them all."""
_NEAR_MISSES = 3


def why_not_deducible(problem: Problem) -> str | None:
    return "it is scored in Python" if problem.calls_python else problem.scorer.why_not_enumerable


class Deducer(Struct):
    seed: int
    turn: int
    """How many rounds are over, counting one for each output."""
    strides: int
    """How far the current round has come."""
    work: int
    is_over: bool
    """Whether there is nothing more that it could find."""
    donor: Pool
    """The best program that the search had when the round began."""
    answers: Pool
    costs: Ints
    """For each output, the cost of its branch in `answers`, or MOST if that is no answer."""
    ruled_out: Ints
    """For each output, a cost up to which there is no answer."""
    finds: Pool
    """The last round's answer or near misses, as whole programs for the search to score."""
    output: int
    tried: int

    def __init__(self, trial: Trial, megabytes: int) -> None:
        outputs = len(trial.problem.vocabulary.results)
        super().__init__(
            seed=trial.rng.state,
            donor=trial.space.pool(1),
            answers=trial.space.pool(1),
            costs=np.full(outputs, MOST),
            ruled_out=np.zeros(outputs, np.int64),
            finds=trial.space.pool(_NEAR_MISSES),
        )
        self._problem, self._space = trial.problem, trial.space
        self._megabytes = max(megabytes // trial.islands, 1)
        self._tasks: list[Task] = []
        self._round: Steps[Outcome] | None = None
        self._position = 0, 0
        """The turn and the strides of `_round`, which lag behind after a restore."""

    @property
    def has_answer(self) -> bool:
        return bool(np.asarray(self.costs).min() < MOST)

    def counters(self) -> dict[str, float]:
        counters: dict[str, float] = {"rounds": self.turn} if self.turn else {}
        if (bound := self._bound) >= len(np.asarray(self.costs)):
            counters["ruled_out"] = bound
        return counters

    @property
    def _bound(self) -> int:
        """The cost up to which no whole program is a solution."""
        return min(
            sum(np.asarray(self.ruled_out).tolist()) + len(np.asarray(self.costs)) - 1,
            self._dearest,
        )

    @property
    def _dearest(self) -> int:
        return self._space.largest * max(each.cost for each in self._problem.vocabulary.symbols)

    def advance(self, trial: Trial, best: Pool) -> int:
        """Work for some milliseconds, and give how much work the trial now owes for that."""
        leader = trial.archive.leader
        if trial.is_solved and not leader.doubt and leader.cost <= self._bound + 1:
            self.is_over, trial.stops_at = True, trial.work
        self._tasks = self._tasks or _tasks_for(trial, self._megabytes)
        self.is_over |= not self._tasks or self._bound == self._dearest
        if self.is_over:
            return 0
        if not self._round or self._position[0] != self.turn or self._position[1] > self.strides:
            self._begin_round(best)
        heap, is_repeat = self._tasks[0].heap, self._position[1] < self.strides
        before, outcome = heap.work, self._stride()
        if is_repeat:
            return 0
        self.strides += 1
        if outcome:
            self._end_round(outcome)
        owed = 1 + (heap.work - before) // WORTH_A_CANDIDATE
        trial.owed += owed
        self.work += owed * WORTH_A_CANDIDATE
        return owed * WORTH_A_CANDIDATE

    def _stride(self) -> Outcome | None:
        assert self._round
        heap, steps, self._round = self._tasks[0].heap, self._round, None  # an exception ends it
        until = heap.work + STRIDE
        try:
            while heap.work < until:
                next(steps)
        except StopIteration as stop:
            outcome: Outcome = stop.value
            return outcome
        self._round, self._position = steps, (self.turn, self._position[1] + 1)
        return None

    def _begin_round(self, best: Pool) -> None:
        heap = self._tasks[0].heap
        heap.top = heap.floor
        if self.strides == 0:
            _replace(self.donor, self._space, self._program(best))
            self._adopt_donor()
        number, output = divmod(self.turn, len(self._tasks))
        task, costs = self._tasks[output], np.asarray(self.costs).tolist()
        limit = min(costs[output], self._dearest // self._space.branches + 1)
        answers = {k: self._term(self.answers, k) for k, cost in enumerate(costs) if cost < MOST}
        answer, donor = answers.pop(output, None), self._term(self.donor, output)
        leaves = [
            each for each in answers.values() if each and each.children and task.language.has(each)
        ]
        rng = Random(self.seed % 2**64 ^ self.turn)
        self._round = task.round(number, Known(limit, answer, donor, leaves), rng)
        self._position = self.turn, 0

    def _adopt_donor(self) -> None:
        """Take as answers any cheaper branches of the donor, and pass over easy outputs."""
        for output, task in enumerate(self._tasks):
            term = self._term(self.donor, output)
            if term and term.cost < self.costs[output] and task.meets(term):
                self._keep(output, term)
        costs, ruled_out = np.asarray(self.costs), np.asarray(self.ruled_out)
        needs = np.where(costs > np.minimum(ruled_out, MOST - 2) + 1, np.minimum(costs, 60), 0)
        while 3 * needs[self.turn % len(needs)] < needs.max():
            self.turn += 1

    def _end_round(self, outcome: Outcome) -> None:
        output = self.turn % len(self._tasks)
        self.turn, self.strides, self.output, self.tried = self.turn + 1, 0, output, 0
        self.ruled_out[output] = max(self.ruled_out[output], outcome.ruled_out)
        clear(self.finds)
        terms = [outcome.answer] if outcome.answer else outcome.near_misses
        for program in islice(self._programs_with(output, terms), _NEAR_MISSES):
            self._space.add(self.finds, program)
        if outcome.answer and self._tasks[output].meets(outcome.answer):
            self._keep(output, outcome.answer)

    def _keep(self, output: int, answer: Term) -> None:
        for program in self._programs_with(output, [answer]):
            _replace(self.answers, self._space, program)
            self.costs[output] = answer.cost

    def _programs_with(self, output: int, terms: Sequence[Term]) -> Iterator[Program]:
        """The donor with the answers so far and each term in turn, where limits allow that."""
        branches, results = self._branches(self.donor), self._problem.vocabulary.results
        for other, branch in enumerate(results):
            if self.costs[other] < MOST:
                branches[branch] = self._branches(self.answers)[branch]
        for nodes in filter(None, map(self._tasks[output].language.nodes, terms)):
            branches[results[output]] = nodes
            program = self._problem.program(
                *zip(*(node for each in branches for node in each), strict=True)
            )
            root = program.branches[results[output]]
            if (
                root.size <= self._space.size
                and root.height <= self._space.height
                and not program.forbidden_pattern
            ):
                yield program

    def _program(self, pool: Pool) -> Program:
        return self._problem.program(*pool.nodes(0))

    def _branches(self, pool: Pool) -> list[Nodes]:
        program = self._program(pool)
        nodes = [*zip(program.ops.tolist(), program.values.tolist(), strict=True)]
        return [nodes[root.index : root.index + root.size] for root in program.branches]

    def _term(self, pool: Pool, output: int) -> Term | None:
        """One result of a program as a term, unless it calls an ADF."""
        language = self._tasks[output].language
        term = language.term(self._branches(pool)[self._problem.vocabulary.results[output]])
        return term if language.has(term) else None


def _replace(pool: Pool, space: Space, program: Program) -> None:
    clear(pool)
    space.add(pool, program)


def _tasks_for(trial: Trial, megabytes: int) -> list[Task]:
    """A task for each output, on as many cases as fit. With no room for any, there are none."""
    problem = trial.problem
    share = 8 * problem.cases.table.image.bytes / (megabytes << 20)
    columns = len(problem.cases.columns) * len(problem.vocabulary.results) + 4
    most = min(_MOST_CASES, (megabytes << 17) // (32 * columns) + 1)
    cases = problem.cases.take(slice(0, None, 1 + int(max(share, (len(problem.cases) - 1) / most))))
    trained = len(cases)
    if trial.tests_fresh and problem.fresh_cases:
        cases = cases.joined(problem.fresh_cases)
    heap = Heap(problem, cases, megabytes)
    with suppress(HeapFull):
        outputs = range(len(problem.vocabulary.results))
        tasks = [Task(heap, cases, trained, Language(problem, output)) for output in outputs]
        heap.floor = heap.top
        return tasks
    return []


@kernel
def has_finds(deducer: Deducer) -> bool:
    return deducer.tried < deducer.finds.count
