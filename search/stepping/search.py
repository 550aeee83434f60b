"""A search that its caller advances, looks at, feeds, saves and restores."""

from __future__ import annotations

import math
import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from time import perf_counter
from typing import TYPE_CHECKING, Annotated, Any

from numpy.typing import NDArray

from sexpr.errors import Cause, Error, TimedOut
from sexpr.problem import Problem

from .. import strategies as strategies  # so that a SPEC can name them
from ..engine.archive import Scored, front_of, rank
from ..engine.evaluator import Session
from ..engine.slices import Slicer
from ..engine.strategy import DEFAULT_STRATEGY, Strategy
from ..engine.trial import Trial
from ..numeric.random import Random
from ..results.result import Interrupted, Population, Progress, Result, Stop, ending
from ..settings.arguments import require_problem
from ..settings.spec import MOST, Between, Count, checked
from ..trees.space import space_of

if TYPE_CHECKING:
    from sexpr import Program

Seed = Annotated[int, Between(0, 2**64 - 1)]


def strategy_for(problem: Problem, strategy: Strategy | str | None) -> Strategy:
    """What a search of the problem uses, given a strategy, its SPEC, or None for the default."""
    require_problem(problem)
    chosen = DEFAULT_STRATEGY if strategy is None else strategy
    known: Strategy = checked(chosen, Strategy, "the strategy")
    return known.for_problem(problem)


def seed_or_random(seed: int | None) -> int:
    return secrets.randbelow(10**9) if seed is None else int(checked(seed, Seed, "the seed"))


@contextmanager
def timed(search: Any, pause: Callable[[], object] | None) -> Iterator[Callable[[], bool]]:
    """Keeps the search's `seconds` up to date, and gives a `pause` that stays true once it is."""
    began, halted = perf_counter() - search.seconds, False

    def halts() -> bool:
        nonlocal halted
        search.seconds = perf_counter() - began
        halted = halted or bool(pause and pause())
        return halted

    try:
        yield halts
    finally:
        search.seconds = perf_counter() - began


class Search:
    """Where it is stopped and looked at never changes its result.

    With no `budget` it has no end; `budget` may be raised later. `session` makes the scorer's
    session for programs of up to so many nodes, and is by default the problem's.
    """

    def __init__(
        self,
        problem: Problem,
        strategy: Strategy | str | None = None,
        *,
        budget: int | None = None,
        seed: int | None = None,
        stop: bool = True,
        session: Callable[[int], Session] | None = None,
    ) -> None:
        self.problem = problem
        self.strategy = strategy_for(problem, strategy)
        self._chosen = strategy = self.strategy.chosen_for(problem)
        self.budget: int | None = checked(budget, Count | None, "the budget")
        self.seed = seed_or_random(seed)
        self.seconds = 0.0
        """The time spent in `advance`."""
        space = space_of(problem.vocabulary, *strategy.limits(problem))
        self.trial = trial = Trial(
            problem,
            space,
            strategy.init.shapes(),
            self.seed,
            strategy.detail(problem),
            strategy.sample_size(problem),
        )
        trial.stops = bool(stop)
        trial.state = strategy.begin(trial, self.budget)
        self._slicer = Slicer(trial, (session or problem.session)(space.largest))

    @property
    def processed(self) -> int:
        return self.trial.processed

    @property
    def stopped(self) -> Stop | None:
        """Why the search is over, or None if it is not."""
        trial = self.trial
        if trial.is_solved and trial.stops and trial.processed >= trial.stops_at:
            return "solved"
        return "budget" if self.processed >= (self.budget or MOST) else None

    @property
    def population(self) -> Population:
        """The last whole generation, or a walk's current program."""
        return Population(self.problem, self.trial.state.population)

    @property
    def best(self) -> Program | None:
        """The best program so far, or None before one has been scored."""
        return next(iter(Population(self.problem, self.trial.archive.best)), None)

    @property
    def needs_finishing(self) -> bool:
        """Whether `result` has costly work to do, for which a time limit must leave room."""
        return self._chosen.polishes or self.trial.sample.is_partial

    def advance(self, until: int | None = None, pause: Callable[[], object] | None = None) -> None:
        """Go on until `until` candidates have been processed, or the search is over.

        `pause` is called some 20 times a second, even within a slow candidate, where the search is
        still running and must not be looked at. If it returns true, so does this, at once.
        """
        until = min(MOST if until is None else until, self.budget or MOST)
        with timed(self, pause) as halts:
            while self.processed < until and not self.stopped:
                self._slicer.run(until, halts)
                if halts():
                    break

    def cut_slice(self) -> None:
        """From another thread, drop the candidates being scored, so that `pause` is called now."""
        self._slicer.cancel()

    def insert(self, programs: Iterable[Program | str]) -> None:
        """Have the strategy try these next: in its next generation, or as a walk's next moves."""
        trial = self.trial
        waiting = list(Population(self.problem, trial.arrivals))[trial.arrived :]
        waiting += map(self.problem.adopt, programs)
        arrivals = trial.space.pool(len(waiting))
        for program in waiting:
            trial.space.add(arrivals, program)
        trial.arrivals, trial.arrived, trial.archived = arrivals, 0, 0

    def offer(self, scored: Scored) -> None:
        """Let a program with a known score be the result, if the search finds none better."""
        self.trial.archive.offer(scored)

    def inherit(self, earlier: Result) -> None:
        """Go on from another search's programs, and count its candidates as already spent."""
        trial = self.trial
        trial.processed, trial.discarded = earlier.processed, earlier.generated - earlier.processed
        trial.nodes = round(earlier.mean_size * earlier.processed)
        trial.rng.state ^= Random(earlier.processed).state  # or it would draw the same programs
        for cause, count in earlier.faults.items():
            trial.faults[cause] = count
        self.insert(program for program, _ in reversed(earlier.front))

    def arrays(self) -> dict[str, NDArray[Any]]:
        """The whole state, as views that hold until the search next advances."""
        return self.trial.arrays()

    def restore(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        """Take on the state of a search of the same problem with the same strategy."""
        self.trial.arrivals = self.trial.space.pool(len(arrays.get("arrivals.members", ())))
        self.trial.restore(arrays)

    def progress(self) -> Progress | None:
        """None until a program has been scored."""
        best = self.trial.archive.best
        if not best.count:
            return None
        error, hits, size = best.scores[0][["error", "hits", "size"]].item()
        mean_size = self.trial.nodes / max(self.processed, 1)
        return Progress(self.processed, self.budget, self.seconds, error, hits, size, mean_size)

    def result(
        self, stopped: Stop = "progress", *, finished: bool = True, seconds: float = math.inf
    ) -> Result:
        """The best so far. `stopped` is the reason to give if the search is not over.

        A `finished` result is polished by its strategy. All such work ends within `seconds`.
        """
        trial, began = self.trial, perf_counter()
        if not trial.archive.best.count:
            raise Error("the search stopped before it had scored one program; give it more time")
        others = list(self._scored_by_size(seconds / 2, finished))
        counters = trial.state.counters()
        try:
            if finished and stopped != "interrupted" and trial.archive.leader.count:
                left = seconds - (perf_counter() - began)
                counters |= self._chosen.polish(trial, self.budget, left)
        except KeyboardInterrupt:
            raise Interrupted(self._result("interrupted", others, counters, began)) from None
        return self._result(self.stopped or stopped, others, counters, began)

    def _scored_by_size(self, seconds: float, may_lead: bool) -> Iterator[Scored]:
        """The archive's small programs, as many as there is time to score on all the cases."""
        archive, deadline = self.trial.archive, perf_counter() + min(seconds, MOST)
        if not self.trial.sample.is_partial:
            yield from archive.by_size()
            return
        with suppress(TimedOut):
            for program, _ in archive.by_size():
                if (left := deadline - perf_counter()) > 0:
                    scored = Scored(program, self.problem.score(program, seconds=left))
                    if may_lead and not (scored.score.solved and self.trial.repeats):
                        archive.offer(scored)
                    if rank(scored) >= rank(archive.scored(archive.best)):
                        yield scored

    def _result(
        self, stopped: Stop, others: list[Scored], counters: dict[str, float], began: float
    ) -> Result:
        trial, archive = self.trial, self.trial.archive
        front = front_of([archive.scored(archive.best), *others])
        program, score = front[-1]
        leader = archive.leader if archive.leader.count else archive.best
        return Result(
            program=program,
            score=score,
            front=front,
            strategy=self.strategy,
            seed=self.seed,
            islands=1,
            budget=self.budget,
            processed=trial.processed,
            generated=trial.processed + trial.discarded,
            mean_size=trial.nodes / max(trial.processed, 1),
            seconds=self.seconds + perf_counter() - began,
            stopped=ending(stopped, score.solved and trial.stops),
            faults={cause: int(trial.faults[cause]) for cause in Cause if trial.faults[cause]},
            counters=counters,
            history=trial.log.history(trial.state.population, leader, trial.processed),
        )
