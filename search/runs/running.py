"""One search, from start to finish."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from concurrent.futures import Executor

from sexpr import Error, Problem, Program

from ..engine.strategy import Strategy
from ..jit import when_compiling
from ..parallel.plan import Plan, Several, begin, checked_limits, checked_workers, islands_for
from ..results.result import Result
from ..settings.spec import checked
from ..stepping.search import seed_or_random, strategy_for
from .monitor import Monitor, Report


def run(
    problem: Problem,
    strategy: Strategy | str | None = None,
    *,
    budget: int | None = None,
    seconds: float | None = None,
    seed: int | None = None,
    stop: bool = True,
    settle: bool = False,
    start: Program | str | Iterable[Program | str] = (),
    workers: int | None = None,
    islands: int | None = None,
    executor: Executor | None = None,
    out: str | os.PathLike[str] | None = None,
    progress: Report | None = None,
    compiling: Callable[[], object] | None = None,
) -> Result:
    """Search until the problem is solved, `budget` candidates are processed or `seconds` pass.

    With neither limit, both are the strategy's. `stop=False` goes on after a solution.
    `settle` ends a search for a formula sooner, once it expects no better one.
    `start` gives programs to try first. `progress` is called about ten times a second, and stops
    the search by returning true. `compiling` is called before any native code is compiled, which
    takes some seconds, once for each user. Ctrl-C raises `Interrupted`, which holds the result.

    The result depends on the number of `islands`, and not on the `workers` or the `executor` that
    run them. Given only workers, it may choose as many islands. `out` is a new folder in which to
    keep the run, for `resume` and `open_folder`.
    """
    start = [start] if isinstance(start, Program | str) else start
    strategy, workers = strategy_for(problem, strategy), checked_workers(workers, executor)
    given = [problem.adopt(program) for program in start]
    strategy = strategy.with_room_for(problem, given)
    if budget is None and seconds is None:
        budget, seconds = strategy.usual_limits(problem)[:2]
    budget, seconds = checked_limits(budget, seconds)
    if executor and islands is None:
        raise Error("a run on a cluster or an executor needs a stated number of islands")
    with when_compiling(compiling):
        if islands is None:
            islands = islands_for(problem, strategy, budget, workers or 1)
        plan = Plan(
            strategy=strategy,
            seed=seed_or_random(seed),
            stop=bool(stop),
            start=tuple(map(str, given)),
            islands=checked(islands, Several, "the number of islands"),
            first_budget=budget,
            budget=budget,
            seconds=seconds,
        )
        with begin(problem, plan, workers, executor) as search:
            monitor = Monitor(search, seconds, progress, bool(settle))
            if out is None:
                return monitor.finish()
            from .saving import keep_run

            return keep_run(out, problem, plan, search, monitor)
