"""A session of the scorer that is backed by a pool of threads."""

from __future__ import annotations

import math
import threading
from typing import TYPE_CHECKING, Self

import numpy as np

from sexpr.abi import CANDIDATE, SEGMENT
from sexpr.typed.problem import Measure

from . import locks
from .threads import MOST_SCORES, WORTH_WAKING, ThreadPool, Worker, score_together, serve

if TYPE_CHECKING:
    from sexpr import Problem


def segment_length(problem: Problem, size: int) -> int:
    """The number of cases in a task. In bits, the scorer's own segment is too little work."""
    cases, scoring = problem.cases, problem.checked.scoring
    if problem.scorer.shape != "bits":
        return SEGMENT
    are_whole = (  # and so add up exactly in any order
        scoring.measure is Measure.MISMATCH
        and scoring.weight is scoring.fault is None
        and (cases.worst is None or not (cases.worst % 1).any())
    )
    return math.ceil(len(cases) / (size * SEGMENT)) * SEGMENT if are_whole else len(cases)


def divides_evenly(cases: int, length: int, size: int) -> bool:
    """Whether segments of this length alone keep that many threads busy."""
    rounds = math.ceil(cases / (length * size))
    return cases >= 0.85 * rounds * length * size


class SharedSession:
    """A session of the scorer with `size` threads, which last until its `with` block ends."""

    def __init__(self, problem: Problem, largest: int, size: int) -> None:
        self._sessions = [problem.scorer.session(problem.cases.table, largest) for _ in range(size)]
        first, table = self._sessions[0], problem.cases.table
        self.function, self.request = score_together.address, first.request.copy()  # type: ignore[attr-defined]
        self.cancel, self.check = first.cancel, first.check
        self.least_batch = 8 * size
        for session in self._sessions:
            session.set(cancel=self.cancel.ctypes.data)
        self._signals = [(locks.held(), locks.held()) for _ in range(size)]
        workers = zip(self._sessions, self._signals, strict=True)
        scores, length = np.zeros(MOST_SCORES, CANDIDATE), segment_length(problem, size)
        self._thread_pool = ThreadPool(
            score=first.function,
            acquire=locks.ACQUIRE,
            release=locks.RELEASE,
            workers=Worker.array_of((session.address, *signals) for session, signals in workers),
            size=size,
            cases=table.count,
            divisor=table.settings["divisor"],
            is_open_ended=problem.checked.scoring.open_ended,
            is_scalar=problem.scorer.shape == "scalar",
            length=length,
            is_even=divides_evenly(table.count, length, size),
            scores=scores,
            scores_address=scores.ctypes.data,
            candidate_work=WORTH_WAKING,
            request=self.request.ctypes.data,
            lock=locks.allocate(),
        )
        self.request["scratch"] = self._thread_pool.address
        serve(self._thread_pool, 0)  # compiles it here, rather than on every thread
        self._threads = [
            threading.Thread(target=self._serve, args=[number], daemon=True)
            for number in range(1, size)
        ]

    def __enter__(self) -> Self:
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._thread_pool.is_closed = True
        for begun, _ended in self._signals:
            locks.release(begun)
        for thread in self._threads:
            thread.join()
        for lock in (self._thread_pool.lock, *(lock for pair in self._signals for lock in pair)):
            locks.free(lock)

    def _serve(self, number: int) -> None:
        serve(self._thread_pool, number)
