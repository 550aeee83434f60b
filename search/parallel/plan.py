"""The settings of one run, and the search that carries them out."""

from __future__ import annotations

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Annotated, TypeAlias

from sexpr.abi import SEGMENT, Status
from sexpr.errors import Error

from ..engine.evaluator import Session
from ..engine.strategy import THESIS_BUDGET, Strategy
from ..jit.second_core import usable_cores
from ..settings.arguments import require
from ..settings.spec import Between, Count, Positive, checked
from ..stepping.breeder import Breeder
from ..stepping.search import Search, Seed
from .islands import Islands, seed_of_island, share
from .processes import can_spawn, spawned
from .runners import LocalRunner, RemoteRunner, Runner
from .sharing import SharedSession

if TYPE_CHECKING:
    from sexpr import Problem

Several: TypeAlias = Annotated[int, Between(1, 1_024)]
AnySearch: TypeAlias = Search | Islands

SEARCHING_SHARE = 0.9
"""The share of a time limit that a search gets, if its result needs more work afterwards."""
_PROBES = 32
_HEAVY = 25_000
"""The scorer's work on a random program, in rough nanoseconds, from which sharing it pays best."""


@dataclass(frozen=True)
class Plan:
    """A run's settings. With the problem they fix the result, unless `seconds` cuts it short."""

    strategy: Strategy
    seed: Seed
    stop: bool
    start: tuple[str, ...]
    islands: Several
    first_budget: Count | None
    """The budget that the run began with, by which a strategy may have laid out its schedule."""
    budget: Count | None
    seconds: Positive | None


def checked_limits(budget: int | None, seconds: float | None) -> tuple[int | None, float | None]:
    return (
        checked(budget, Count | None, "the budget"),
        checked(seconds, Positive | None, "the time in seconds"),
    )


def checked_workers(workers: int | None, executor: Executor | None) -> int | None:
    if executor is not None:
        require(executor, Executor, "an executor, as search.cluster(address) gives")
    if executor and workers is not None:
        raise Error("give either a number of workers or a cluster or executor, not both")
    return None if workers is None else int(checked(workers, Several, "the number of workers"))


def usual_workers(problem: Problem) -> int:
    """The default number of workers, which is 1 where a host's functions might keep state."""
    return 1 if problem.calls_python else usable_cores()


def islands_for(problem: Problem, strategy: Strategy, budget: int | None, workers: int) -> int:
    """The islands that `workers` alone implies. It measures no time, so any machine agrees."""
    if workers == 1:
        return 1
    if not (problem.calls_python or _is_heavy(problem)):  # a short run would only be weakened
        return workers if budget is None else max(1, min(workers, budget // THESIS_BUDGET))
    can_share = not problem.calls_python and strategy.sample_size(problem) >= len(problem.cases)
    has_segments = problem.scorer.shape != "bits" and len(problem.cases) >= 2 * workers * SEGMENT
    divides = strategy.scored_at_once >= 4 * workers or has_segments
    return 1 if can_share and divides else min(workers, budget or workers)


@contextmanager
def begin(
    problem: Problem, plan: Plan, workers: int | None, executor: Executor | None
) -> Iterator[AnySearch]:
    count = plan.islands
    if count > (plan.first_budget or count):
        raise Error(f"a budget of {plan.first_budget} is too little for {count} islands")
    in_python = plan.strategy.calls_python
    workers = workers or (1 if in_python else min(count, usual_workers(problem)))
    threads = 1 if executor or problem.calls_python else workers // count
    usual = plan.strategy.usual_limits(problem)
    with ExitStack() as cleanup:

        def session(largest: int) -> Session:
            if threads <= 1:
                return problem.session(largest)
            return cleanup.enter_context(SharedSession(problem, largest, threads))

        makers = [
            partial(
                Search,
                strategy=plan.strategy,
                budget=plan.first_budget and share(plan.first_budget, count, number),
                seed=seed_of_island(plan.seed, number),
                stop=plan.stop,
                island=(number, count),
                work=None if plan.budget or plan.seconds else usual.work,
            )
            for number in range(count)
        ]
        islands = {make(problem, session=session): make for make in makers}
        search: AnySearch = next(iter(islands))
        if count > 1 or executor:
            if in_python and workers > 1 and not problem.calls_python and can_spawn():
                executor = cleanup.enter_context(spawned(min(workers, count)))  # to escape the GIL
            runner: Runner = (
                RemoteRunner(executor, problem, islands) if executor else LocalRunner(workers)
            )
            cleanup.callback(runner.close)
            search = Islands(list(islands), runner)
        search.budget = plan.budget
        search.insert(plan.start)
        yield search


def _is_heavy(problem: Problem) -> bool:
    breeder = Breeder(problem, seed=0)
    programs = [breeder.random() for _ in range(_PROBES)]
    session = problem.scorer.session(problem.cases.table, max(each.size for each in programs))
    session.load([(each.ops, each.values) for each in programs])
    session.set(work_left=_PROBES * _HEAVY)
    return bool(session.compiled.code.score(session.address) == Status.CANCELLED)
