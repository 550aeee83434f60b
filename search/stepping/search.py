"""A search that its caller advances, looks at, feeds, saves and restores."""

from __future__ import annotations

import math
import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

from numpy.typing import NDArray

from sexpr.problem import Problem

from .. import strategies as strategies  # so that a SPEC can name them
from ..engine.archive import Scored
from ..engine.evaluator import Session
from ..engine.slices import Slicer
from ..engine.strategy import DEFAULT_STRATEGY, Strategy
from ..engine.trial import Trial, mean_size_of
from ..jit.kernels import clock
from ..numeric.random import Random
from ..results.result import Population, Progress, Result, Stop
from ..settings.arguments import require_problem
from ..settings.spec import MOST, Between, Count, checked
from ..trees.space import space_of
from .summary import Summary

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
    began, halted = clock() - search.seconds, False

    def halts() -> bool:
        nonlocal halted
        search.seconds = clock() - began
        halted = halted or bool(pause and pause())
        return halted

    try:
        yield halts
    finally:
        search.seconds = clock() - began


class Search:
    """Where it is stopped and looked at never changes its result.

    With no `budget` it has no end, unless `work` limits it; `budget` may be raised later. `session`
    makes the scorer's session for programs of up to so many nodes, and is by default the problem's.
    """

    def __init__(
        self,
        problem: Problem,
        strategy: Strategy | str | None = None,
        *,
        budget: int | None = None,
        seed: int | None = None,
        stop: bool = True,
        work: int | None = None,
        island: tuple[int, int] = (0, 1),
        session: Callable[[int], Session] | None = None,
    ) -> None:
        self.problem = problem
        self.strategy = strategy_for(problem, strategy)
        self.chosen = strategy = self.strategy.chosen_for(problem)
        """The strategy that does the searching, which `auto` may have handed the problem to."""
        self.budget: int | None = checked(budget, Count | None, "the budget")
        self.seed = seed_or_random(seed)
        self.seconds = 0.0
        """The time spent in `advance`."""
        space = space_of(problem, *strategy.limits(problem))
        self.trial = trial = Trial(
            problem,
            space,
            strategy.init.shapes(),
            self.seed,
            strategy.detail(problem),
            strategy.sample_size(problem),
            strategy.lingers,
            island,
        )
        trial.stops = bool(stop)
        trial.state = strategy.begin(trial, self.budget)
        self._work = work
        self._slicer = Slicer(trial, (session or problem.session)(space.largest), work)

    @property
    def processed(self) -> int:
        return self.trial.processed

    @property
    def stopped(self) -> Stop | None:
        """Why the search is over, or None if it is not."""
        trial = self.trial
        if trial.is_solved and trial.stops and trial.work >= trial.stops_at:
            return "solved"
        if self.processed >= (self.budget or MOST) or trial.work >= (self._work or MOST):
            return "budget"
        if trial.is_exhausted and trial.archived == trial.arrivals.count:
            return "exhausted"
        return "settled" if self._work and trial.has_settled else None

    @property
    def has_settled(self) -> bool:
        """Whether the strategy expects no more progress. It may be asked while the search runs."""
        return self.trial.has_settled

    @property
    def population(self) -> Population:
        """The last whole generation, or a walk's current program."""
        self.trial.state.update_population()
        return Population(self.problem, self.trial.state.population)

    @property
    def best(self) -> Program | None:
        """The best program so far, or None before one has been scored."""
        return next(iter(Population(self.problem, self.trial.archive.best.pool)), None)

    @property
    def needs_finishing(self) -> bool:
        """Whether `result` has costly work to do, for which a time limit must leave room."""
        return self.chosen.polishes or self.trial.sample.is_partial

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
        waiting += [self.problem.adopt(program).allowed() for program in programs]
        arrivals = trial.space.pool(len(waiting))
        for program in waiting:
            trial.space.add(arrivals, program)
        trial.arrivals, trial.arrived, trial.archived = arrivals, 0, 0

    def offer(self, scored: Scored, is_tidier: bool = False) -> None:
        """Let a program with a known score be the result, if the search finds none better."""
        fresh = scored.score.solved and self.trial.tests_fresh and self.problem.fresh_cases
        doubt = len(fresh) - self.problem.score(scored.program, fresh).hits if fresh else 0
        self.trial.archive.offer(self.trial.archive.best, scored, doubt, is_tidier)

    def remember(self, earlier: Result) -> None:
        """See to it that no later result is worse than this one."""
        self.offer((earlier.front + earlier.larger)[-1])
        self.trial.archive.offer(self.trial.archive.reported, earlier.front[-1])

    def inherit(self, earlier: Result) -> None:
        """Go on from another search's programs, and count its candidates as already spent."""
        trial = self.trial
        trial.processed, trial.discarded = earlier.processed, earlier.generated - earlier.processed
        trial.nodes = round(earlier.mean_size * earlier.processed)
        trial.rng.state ^= Random(earlier.processed).state  # or it would draw the same programs
        for cause, count in earlier.faults.items():
            trial.faults[cause] = count
        self.insert(program for program, _ in reversed(earlier.front + earlier.larger))

    def arrays(self) -> dict[str, NDArray[Any]]:
        """The whole state, as views that hold until the search next advances."""
        return self.trial.arrays() | self.problem.vocabulary.texts.arrays()

    def restore(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        """Take on the state of a search of the same problem with the same strategy."""
        self.trial.arrivals = self.trial.space.pool(len(arrays.get("arrivals.members", ())))
        self.trial.restore(arrays)
        self.problem.vocabulary.texts.restore(arrays)

    def progress(self) -> Progress | None:
        """None until a program has been scored."""
        best = self.trial.archive.best.pool
        if not best.count:
            return None
        error, hits, size = best.scores[0][["error", "hits", "size"]].item()
        mean_size = mean_size_of([self.trial])
        share = self.trial.work / self._work if self._work else None
        if self.budget:
            share = self.processed / self.budget
        best_so_far = error, hits, size
        return Progress(self.processed, self.budget, self.seconds, *best_so_far, mean_size, share)

    def result(
        self, stopped: Stop = "progress", *, finished: bool = True, seconds: float = math.inf
    ) -> Result:
        """The best so far. `stopped` is the reason to give if the search is not over.

        A `finished` result is polished by its strategy, and no later one will have more error. All
        such work ends within `seconds`.
        """
        return Summary([self], self.budget, self.seconds).result(
            stopped, self.stopped, finished, seconds
        )
