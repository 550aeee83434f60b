"""Enumeration and deduction as a part of a search, which can pause it, save it and count its work.

A round's banks are never saved. The round depends only on its number, the seed and the programs
that were known when it began, so a restored search runs it again, as far as it had come.
"""

from __future__ import annotations

from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ..engine.trial import Trial
from ..engine.work import WORTH_A_CANDIDATE
from ..jit import Ints, Struct, kernel
from ..numeric.random import Random
from ..settings.spec import MOST
from ..trees.pool import Pool, clear
from .bank import STRIDE, Steps
from .draws import shuffled
from .heap import Heap, HeapFull
from .language import Language, Term
from .programs import branches_of, program_with, term_of
from .rounds import Known, Outcome, Output

if TYPE_CHECKING:
    from sexpr import Problem, Program

_MOST_CASES = 20_000
"""Of more cases than this, a sample is taken. The search verifies answers on them all."""
_NEAR_MISSES = 3
_COUNTEREXAMPLES, _MOST_COUNTEREXAMPLES = 16, 512


def why_not_deducible(problem: Problem) -> str | None:
    return "it is scored in Python" if problem.calls_python else problem.scorer.why_not_enumerable


class Deducer(Struct):
    """Runs rounds for each output in turn, a stride at a time, and keeps their answers."""

    seed: int
    turn: int
    """How many rounds are over, counting one for each output."""
    strides: int
    """How far the current round has come."""
    work: int
    is_over: bool
    """Whether there is nothing more that it could find."""
    incumbent: Pool
    """The best program that the search had when the round began."""
    answers: Pool
    costs: Ints
    """For each output, the cost of its branch in `answers`, or MOST if that is no answer."""
    ruled_out: Ints
    """For each output, a cost up to which there is no answer."""
    added: Ints
    counterexamples: int
    """The first that many of `added` are cases that answers failed, outside the sample."""
    finds: Pool
    """The last round's answer or near misses, as whole programs for the search to score."""
    output: int
    tried: int

    def __init__(self, trial: Trial, megabytes: int) -> None:
        outputs = len(trial.problem.vocabulary.results)
        super().__init__(
            seed=trial.rng.state,
            incumbent=trial.space.pool(1),
            answers=trial.space.pool(1),
            costs=np.full(outputs, MOST),
            ruled_out=np.zeros(outputs, np.int64),
            added=np.zeros(_MOST_COUNTEREXAMPLES + _COUNTEREXAMPLES, np.int64),
            finds=trial.space.pool(_NEAR_MISSES),
        )
        self._problem, self._space = trial.problem, trial.space
        self._island, self._islands = trial.island, trial.islands
        self._megabytes = max(megabytes // trial.islands, 1)
        self._outputs: list[Output] = []
        self._refuting = 0
        """How many of the counterexamples those have among their rows."""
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
            self._most_cost,
        )

    @cached_property
    def _most_cost(self) -> int:
        return self._space.largest * max(each.cost for each in self._problem.vocabulary.symbols)

    def advance(self, trial: Trial, best: Pool) -> int:
        """Work for some milliseconds, and give how much work the trial now owes for that."""
        leader = trial.archive.leader
        if trial.is_solved and not leader.doubt and leader.cost <= self._bound + 1:
            self.is_over, trial.stops_at = True, trial.work
        if self.strides == 0 and not trial.is_solved:
            self._learn_from_rejection()
        if self._refuting != self.counterexamples or not self._outputs:
            self._outputs, self._round = self._outputs_for(trial), None
        self.is_over |= not self._outputs or self._bound == self._most_cost
        if self.is_over:
            return 0
        if not self._round or self._position[0] != self.turn or self._position[1] > self.strides:
            self._begin_round(best)
        heap, is_repeat = self._outputs[0].heap, self._position[1] < self.strides
        before, outcome = heap.work, self._stride()
        if is_repeat and not outcome:
            return 0
        self.strides += 1
        if outcome:
            self._end_round(outcome)
        owed = 1 + (heap.work - before) // WORTH_A_CANDIDATE
        trial.owed += owed
        self.work += owed * WORTH_A_CANDIDATE
        return owed * WORTH_A_CANDIDATE

    @property
    def has_room(self) -> bool:
        """Whether the memory held any cases, once it has advanced."""
        return bool(self._outputs)

    def _stride(self) -> Outcome | None:
        assert self._round
        heap, steps, self._round = self._outputs[0].heap, self._round, None  # an exception ends it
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
        self._outputs[0].heap.restart()
        if self.strides == 0:
            self._replace(self.incumbent, self._program(best))
            self._adopt_incumbent()
        number, which = divmod(self.turn, len(self._outputs))
        number = number * self._islands + self._island  # islands take the rounds in turn
        output, costs = self._outputs[which], np.asarray(self.costs).tolist()
        limit = min(costs[which], self._most_cost // self._space.branches + 1)
        answers = {k: self._term(self.answers, k) for k, cost in enumerate(costs) if cost < MOST}
        answer, incumbent = answers.pop(which, None), self._term(self.incumbent, which)
        leaves = [
            each
            for each in answers.values()
            if each and each.children and output.language.has(each)
        ]
        rng = Random(self.seed % 2**64 ^ self.turn)
        self._round = output.round(number, Known(limit, answer, incumbent, leaves), rng)
        self._position = self.turn, 0

    def _adopt_incumbent(self) -> None:
        """Take as answers any cheaper branches of the incumbent, and pass over easy outputs."""
        for which, output in enumerate(self._outputs):
            term = self._term(self.incumbent, which)
            if term and term.cost < self.costs[which] and output.meets(term):
                self._keep(which, term)
        costs, ruled_out = np.asarray(self.costs), np.asarray(self.ruled_out)
        needs = np.where(costs > np.minimum(ruled_out, MOST - 2) + 1, np.minimum(costs, 60), 0)
        while 3 * needs[self.turn % len(needs)] < needs.max():
            self.turn += 1

    def _end_round(self, outcome: Outcome) -> None:
        which = self.turn % len(self._outputs)
        self.turn, self.strides, self.output, self.tried = self.turn + 1, 0, which, 0
        self.ruled_out[which] = max(self.ruled_out[which], outcome.ruled_out)
        clear(self.finds)
        terms = [outcome.answer] if outcome.answer else outcome.near_misses
        programs = filter(None, (self._program_with(which, term) for term in terms))
        for program in islice(programs, _NEAR_MISSES):
            self._space.add(self.finds, program)
        if outcome.answer and self._outputs[which].meets(outcome.answer):
            self._keep(which, outcome.answer)

    def _keep(self, which: int, answer: Term) -> None:
        if program := self._program_with(which, answer):
            self._replace(self.answers, program)
            self.costs[which] = answer.cost

    def _learn_from_rejection(self) -> None:
        """If the answers fit only the sample, drop them and add some cases that they fail."""
        cases = self._problem.cases
        if np.asarray(self.costs).max() < MOST and self.counterexamples < _MOST_COUNTEREXAMPLES:
            failed = np.flatnonzero(
                self._problem.score(self._program(self.answers)).errors > cases.tolerance
            )
            new = np.setdiff1d(failed, self._chosen_cases())[:_COUNTEREXAMPLES]
            if len(new):
                np.asarray(self.added)[self.counterexamples :][: len(new)] = new
                np.asarray(self.costs)[:] = MOST
                self.counterexamples += len(new)

    def _chosen_cases(self) -> NDArray[np.int64]:
        """As many cases as fit, drawn at random, with the counterexamples."""
        cases, outputs = self._problem.cases, len(self._problem.vocabulary.results)
        room, columns = self._megabytes << 20, len(cases.columns) * outputs + 4
        fitting = min(
            room // (256 * columns), len(cases) * room // (8 * cases.table.image.bytes + 1)
        )
        drawn = shuffled(Random(self.seed % 2**64), len(cases))[: min(fitting + 1, _MOST_CASES)]
        return np.union1d(drawn, np.asarray(self.added)[: self.counterexamples])

    def _outputs_for(self, trial: Trial) -> list[Output]:
        """Each output on the chosen cases and any fresh ones. With no room, there are none."""
        problem, self._refuting = self._problem, self.counterexamples
        cases = problem.cases.take(self._chosen_cases())
        trained = len(cases)
        if trial.tests_fresh and problem.fresh_cases:
            cases = cases.joined(problem.fresh_cases)
        heap = Heap(problem, cases, self._megabytes)
        with suppress(HeapFull):
            languages = (Language(problem, k) for k in range(len(problem.vocabulary.results)))
            outputs = [Output(heap, cases, trained, language) for language in languages]
            heap.floor = heap.top
            return outputs
        return []

    def _program_with(self, which: int, term: Term) -> Program | None:
        """The incumbent, with the answers so far and a term for one output."""
        branches = branches_of(self._program(self.incumbent))
        for other, branch in enumerate(self._problem.vocabulary.results):
            if self.costs[other] < MOST:
                branches[branch] = branches_of(self._program(self.answers))[branch]
        return program_with(self._outputs[which].language, term, branches, self._space)

    def _program(self, pool: Pool) -> Program:
        return self._problem.program(*pool.nodes(0))

    def _term(self, pool: Pool, which: int) -> Term | None:
        return term_of(self._outputs[which].language, self._program(pool))

    def _replace(self, pool: Pool, program: Program) -> None:
        clear(pool)
        self._space.add(pool, program)


@kernel
def has_finds(deducer: Deducer) -> bool:
    return deducer.tried < deducer.finds.count
