"""One run of an experiment: the job that states it, and the record that it leaves."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache, partial
from hashlib import blake2b
from importlib import import_module
from queue import Empty, SimpleQueue
from threading import Event
from typing import Annotated, NamedTuple

from sexpr import Problem

from ..engine.strategy import Strategy
from ..parallel.plan import checked_workers, usual_workers
from ..parallel.processes import can_fork, can_spawn, forked, spawned
from ..parallel.remote import PickledProblem, outcome, send
from ..runs.running import run
from ..settings.spec import Between, checked
from ..stepping.search import Search, Seed

THESIS_RUNS = 30
MAX_JOBS = 100_000
_WORTH_SPAWNING = 500
"""The number of runs whose time in Python outweighs the start of new processes."""


class Cell(NamedTuple):
    """What the runs of one row of results have in common."""

    problem: str
    strategy: str
    budget: int


@dataclass(frozen=True)
class Job:
    """All that a run needs. It pickles, and reads no files."""

    cell: Cell
    problem: Problem
    strategy: Strategy
    seed: int


@dataclass(frozen=True)
class Record:
    """The end of one run. `dataclasses.asdict` gives strict JSON, and `Record(**json)` reads it."""

    problem: str
    strategy: str
    budget: int
    seed: int
    solved: bool
    processed: int
    """The candidates up to the first solution, or all of them if there is none."""
    program: str
    size: int
    height: int
    error: float | None
    """The best program's error, or None if it is infinite."""
    hits: int
    worst: float | None = None
    """The total of `:worst`, from which the thesis's fitness is reckoned."""
    holdout_solved: bool | None = None
    holdout_error: float | None = None
    holdout_hits: int | None = None
    holdout_worst: float | None = None
    counters: Mapping[str, float | None] = field(default_factory=dict)
    seconds: float = field(default=0.0, compare=False)

    @property
    def cell(self) -> Cell:
        return Cell(self.problem, self.strategy, self.budget)

    def rank(self) -> tuple[bool, float, int]:
        """A key that sorts the best run first: solved, then of least error, then smallest."""
        return not self.solved, math.inf if self.error is None else self.error, self.size


def list_jobs(cells: Mapping[Cell, tuple[Problem, Strategy]], runs: int, seed: int) -> list[Job]:
    """List a job for each cell and each of `runs` seeds. An impossible cell is refused now."""
    runs = checked(runs, Annotated[int, Between(1, MAX_JOBS // len(cells))], "the number of runs")
    seed = checked(seed, Seed, "the seed")
    for cell, (problem, strategy) in cells.items():
        Search(problem, strategy, budget=cell.budget, seed=seed)
    seeds = [_seed_of_run(seed, number) for number in range(runs)]
    return [Job(cell, *parts, each) for cell, parts in cells.items() for each in seeds]


def run_job(job: Job, abandoned: Callable[[], bool] = lambda: False) -> Record:
    problem, holdout = job.problem, job.problem.holdout
    result = run(
        problem, job.strategy, budget=job.cell.budget, seed=job.seed, progress=lambda _: abandoned()
    )
    unseen = None if holdout is None else problem.score(result.program, holdout)
    return Record(
        *job.cell,
        seed=job.seed,
        solved=result.score.solved,
        processed=result.solved_at or result.processed,
        program=str(result.program),
        size=result.program.size,
        height=result.program.height,
        error=_finite(result.score.error),
        hits=result.score.hits,
        worst=problem.cases.total_worst,
        holdout_solved=None if unseen is None else unseen.solved,
        holdout_error=None if unseen is None else _finite(unseen.error),
        holdout_hits=None if unseen is None else unseen.hits,
        holdout_worst=None if holdout is None else holdout.total_worst,
        counters={name: _finite(count) for name, count in result.counters.items()},
        seconds=result.seconds,
    )


def run_jobs(
    jobs: Sequence[Job],
    *,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: Callable[[Record], object] | None = None,
) -> list[Record]:
    """Run the jobs, and list their records in order. `progress` sees each, on this thread.

    Without an executor, the jobs share `workers` cores. An exception or Ctrl-C ends them all.
    """
    workers = checked_workers(workers, executor)
    with _sent(jobs, executor) if executor else _begun_here(jobs, workers) as futures:
        for future in _as_completed(futures):
            record = outcome(future)
            if progress:
                progress(record)
        return [future.result() for future in futures]


def one_of_each(jobs: Iterable[Job]) -> list[Job]:
    """A job for each cell."""
    return list({job.cell: job for job in jobs}.values())


def by_cell(records: Iterable[Record]) -> dict[Cell, list[Record]]:
    cells: dict[Cell, list[Record]] = {}
    for record in records:
        cells.setdefault(record.cell, []).append(record)
    return cells


def _as_completed(futures: Sequence[Future[Record]]) -> Iterator[Future[Record]]:
    """The futures as they end. It waits in short spells, as Ctrl-C ends no wait on Windows."""
    ended: SimpleQueue[Future[Record]] = SimpleQueue()
    for future in futures:
        future.add_done_callback(ended.put)
    for _ in futures:
        found = None
        while found is None:
            with suppress(Empty):
                found = ended.get(timeout=0.1)
        yield found


@contextmanager
def _begun_here(jobs: Sequence[Job], workers: int | None) -> Iterator[list[Future[Record]]]:
    count = min(len(jobs), workers or min((usual_workers(job.problem) for job in jobs), default=1))
    # A short run spends up to half of its time in Python, where threads would queue for the GIL.
    wants_processes = count > 1 and not any(job.problem.calls_python for job in jobs)
    if wants_processes and can_fork():
        tasks = [partial(run_job, job) for job in jobs]
        with forked(tasks, count) as futures, ThreadPoolExecutor(1) as meanwhile:
            meanwhile.submit(import_module, "scipy.stats")  # a second's work, for the summary
            yield futures
    elif wants_processes and can_spawn() and _is_worth_spawning(jobs):
        with spawned(count) as processes:
            yield [*_submit(jobs, processes)]
    else:
        ended, threads = Event(), ThreadPoolExecutor(max(count, 1))
        try:
            yield [threads.submit(run_job, job, ended.is_set) for job in jobs]
        finally:
            ended.set()
            threads.shutdown(cancel_futures=True)


def _is_worth_spawning(jobs: Sequence[Job]) -> bool:
    strategies = (job.strategy.for_problem(job.problem) for job in one_of_each(jobs))
    return len(jobs) >= _WORTH_SPAWNING or any(each.calls_python for each in strategies)


@contextmanager
def _sent(jobs: Sequence[Job], executor: Executor) -> Iterator[list[Future[Record]]]:
    futures: list[Future[Record]] = []
    try:
        futures.extend(_submit(jobs, executor))
        yield futures
    finally:
        for future in futures:
            future.cancel()


def _submit(jobs: Sequence[Job], executor: Executor) -> Iterator[Future[Record]]:
    strategies = [job.strategy for job in one_of_each(jobs)]
    pickled_of = cache(partial(PickledProblem, strategies=strategies))
    for job in jobs:
        task = partial(_run_elsewhere, job.cell, job.strategy, job.seed)
        yield send(executor, task, pickled_of(job.problem))


def _run_elsewhere(cell: Cell, strategy: Strategy, seed: int, problem: Problem) -> Record:
    return run_job(Job(cell, problem, strategy, seed))


def _seed_of_run(seed: int, number: int) -> int:
    """One run's seed, hashed so that experiments with neighbouring seeds share no runs."""
    return int.from_bytes(blake2b(f"{seed} {number}".encode(), digest_size=5).digest())


def _finite(number: float) -> float | None:
    return number if math.isfinite(number) else None
