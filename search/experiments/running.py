"""Listing the runs of a comparison or a reproduction, and making them."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from functools import cache
from itertools import count
from typing import Any, TypeAlias, TypeVar, cast

import sexpr

from ..engine.strategy import DEFAULT_STRATEGY, THESIS_BUDGET, Strategy
from ..folders.files import Folder
from ..folders.manifest import Bindings, Kind, Manifest, require_storable
from ..parallel.plan import checked_workers
from ..settings.arguments import require_progress
from ..settings.spec import Count, checked
from .comparison import Comparison
from .jobs import THESIS_RUNS, Cell, Job, Record, list_jobs, one_of_each, run_jobs
from .published import published_tables
from .reproduction import Reproduction, Tables
from .results import Results
from .saved import Design, SavedExperiment, StoredCell, summarise

_Problem: TypeAlias = sexpr.Problem | str | os.PathLike[str]
_Strategy: TypeAlias = Strategy | str
_Thing = TypeVar("_Thing")


def compare(
    problems: _Problem | Iterable[_Problem],
    strategies: _Strategy | Iterable[_Strategy] | None = None,
    *,
    runs: int = THESIS_RUNS,
    budget: int = THESIS_BUDGET,
    seed: int = 1,
    workers: int | None = None,
    executor: Executor | None = None,
    out: str | os.PathLike[str] | None = None,
    progress: Callable[[Record], object] | None = None,
) -> Comparison:
    """Run every strategy on every problem `runs` times, each until it solves or spends `budget`.

    The results depend on `seed`, and not on the workers or the executor. `out` is a new folder in
    which to keep them as they come, for `resume` and `open_folder`.
    """
    jobs = comparison_jobs(problems, strategies, runs=runs, budget=budget, seed=seed)
    return cast(Comparison, run_experiment(jobs, (), workers, executor, out, progress))


def comparison_jobs(
    problems: _Problem | Iterable[_Problem],
    strategies: _Strategy | Iterable[_Strategy] | None = None,
    *,
    runs: int = THESIS_RUNS,
    budget: int = THESIS_BUDGET,
    seed: int = 1,
) -> list[Job]:
    budget = checked(budget, Count, "the budget")
    if strategies is None:
        strategies = [DEFAULT_STRATEGY, "gp", "sihc", "sa"]
    loaded = [p if isinstance(p, sexpr.Problem) else sexpr.load(p) for p in _distinct(problems)]
    named_problems = _named((problem.name, problem) for problem in loaded)
    named_strategies = _named(
        (" ".join(str(spec).split()), checked(spec, Strategy, "a strategy"))
        for spec in _distinct(strategies)
    )
    cells = {
        Cell(problem_name, strategy_name, budget): (problem, strategy)
        for problem_name, problem in named_problems.items()
        for strategy_name, strategy in named_strategies.items()
    }
    if not cells:
        raise sexpr.Error("a comparison needs at least one problem and one strategy")
    return list_jobs(cells, runs, seed)


def reproduce(
    tables: Tables = (),
    *,
    runs: int = THESIS_RUNS,
    seed: int = 1,
    workers: int | None = None,
    executor: Executor | None = None,
    out: str | os.PathLike[str] | None = None,
    progress: Callable[[Record], object] | None = None,
) -> Reproduction:
    """Rerun the tables with these numbers or in these ranges, such as "14-18"; by default, all."""
    numbers = [table.number for table in published_tables(tables)]
    jobs = reproduction_jobs(numbers, runs=runs, seed=seed)
    return cast(Reproduction, run_experiment(jobs, numbers, workers, executor, out, progress))


def reproduction_jobs(tables: Tables = (), *, runs: int = THESIS_RUNS, seed: int = 1) -> list[Job]:
    """List the jobs of these tables. A cell that several tables share is run once."""
    load = cache(sexpr.load)
    cells = dict.fromkeys(row.cell for table in published_tables(tables) for row in table.rows)
    parts = {cell: (load(cell.problem), Strategy.parse(cell.strategy)) for cell in cells}
    return list_jobs(parts, runs, seed)


def run_experiment(
    jobs: Sequence[Job],
    tables: Sequence[int],
    workers: int | None,
    executor: Executor | None,
    out: str | os.PathLike[str] | None,
    progress: Callable[[Record], object] | None,
) -> Results:
    """Run a reproduction of these tables or, with none, a comparison, perhaps in a folder."""
    workers = checked_workers(workers, executor)
    require_progress(progress)
    if out is None:
        records = run_jobs(jobs, workers=workers, executor=executor, progress=progress)
        return summarise(tables, records)
    specs = {job.cell: job.strategy for job in jobs}
    require_storable(specs.values())
    design = Design(
        tuple(StoredCell(*cell, spec) for cell, spec in specs.items()),
        tuple(dict.fromkeys(job.seed for job in jobs)),
        tuple(tables),
    )
    problems = {job.cell.problem: job.problem for job in jobs}
    bindings = Bindings.shared_by(problems.values())
    used = [job.strategy.for_problem(job.problem) for job in one_of_each(jobs)]
    with Folder(out).claimed() as folder:
        kind: Kind = "reproduction" if tables else "comparison"
        manifest = Manifest.create(folder, kind, problems, design, used)
        saved = SavedExperiment(folder, manifest, bindings)
        saved.problems = problems
        return saved.finish(workers, executor, progress)


def _distinct(things: Any) -> list[Any]:
    """The distinct things of an iterable, or a list of one thing that is not iterable."""
    several = isinstance(things, Iterable) and not isinstance(things, str)
    return list(dict.fromkeys(things if several else [things]))


def _named(pairs: Iterable[tuple[str, _Thing]]) -> dict[str, _Thing]:
    """The things by name. Namesakes are numbered, so that their runs are not pooled."""
    named: dict[str, _Thing] = {}
    for name, thing in pairs:
        choices = (name if number == 1 else f"{name} ({number})" for number in count(1))
        named[next(choice for choice in choices if choice not in named)] = thing
    return named
