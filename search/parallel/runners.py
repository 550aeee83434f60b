"""What runs the islands: this process's threads, or any executor."""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping
from concurrent import futures
from functools import partial
from typing import TYPE_CHECKING, Protocol

from ..engine.slices import SLICE
from ..stepping.search import Search
from .packing import pack, unpack
from .remote import PickledProblem, outcome, send

if TYPE_CHECKING:
    from sexpr import Problem

_LONGEST_TASK = 2.0


class Runner(Protocol):
    def advance(self, goals: Mapping[Search, int], halts: Callable[[], bool]) -> None:
        """Advance each island towards its goal. Return soon if `halts`, with each one whole."""

    def close(self) -> None: ...


class LocalRunner:
    def __init__(self, count: int) -> None:
        self._threads = futures.ThreadPoolExecutor(count)

    def advance(self, goals: Mapping[Search, int], halts: Callable[[], bool]) -> None:
        halt, jobs = threading.Event(), []
        try:
            for island, goal in goals.items():
                jobs.append(self._threads.submit(island.advance, goal, halt.is_set))
            while True:
                done, running = futures.wait(jobs, SLICE, futures.FIRST_EXCEPTION)
                for job in done:
                    job.result()
                if halts() or not running:
                    break
        finally:
            halt.set()
            while running := {job for job in jobs if not job.cancel() and not job.done()}:
                for island in goals:
                    island.cut_slice()
                futures.wait(running, SLICE)
        for job in jobs:
            if not job.cancelled():
                job.result()

    def close(self) -> None:
        self._threads.shutdown()


class RemoteRunner:
    """A runner that sends each island's state to an executor, and takes on what comes back.

    A task that is lost can be made again, and one may stay away between calls of `advance`.
    """

    def __init__(
        self,
        executor: futures.Executor,
        problem: Problem,
        makers: Mapping[Search, Callable[[Problem], Search]],
    ) -> None:
        self._executor, self._makers = executor, makers
        # A problem of this size is still light beside the state that each task carries.
        self._pickled = PickledProblem(problem, [each.strategy for each in makers], light=2**23)
        self._away: dict[Search, futures.Future[bytes]] = {}
        self._seconds = SLICE

    def advance(self, goals: Mapping[Search, int], halts: Callable[[], bool]) -> None:
        for island, goal in goals.items():
            if island not in self._away:
                state = pack(island.arrays())
                task = partial(_advance_remotely, self._makers[island], state, goal, self._seconds)
                self._away[island] = send(self._executor, task, self._pickled)
        futures.wait(self._away.values(), SLICE, futures.FIRST_COMPLETED)
        for island in [island for island, task in self._away.items() if task.done()]:
            island.restore(unpack(outcome(self._away.pop(island))))
            self._seconds = min(self._seconds * (1 + 0.25 / len(self._makers)), _LONGEST_TASK)

    def close(self) -> None:
        for task in self._away.values():
            task.cancel()


def _advance_remotely(
    make: Callable[[Problem], Search], state: bytes, goal: int, seconds: float, problem: Problem
) -> bytes:
    island = make(problem)
    island.budget = None
    island.restore(unpack(state))
    start = island.processed
    island.advance(goal, lambda: island.seconds >= seconds and island.processed > start)
    return pack(island.arrays())
