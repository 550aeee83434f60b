"""Calling the native loop in slices short enough for progress, Ctrl-C and time limits."""

from __future__ import annotations

from collections.abc import Callable
from concurrent import futures
from time import perf_counter

from sexpr.abi import Status

from ..settings.spec import MOST
from ..trees.space import load
from .archive import keep_if_better
from .evaluator import NEEDS_FRESH, NEEDS_SAMPLE, PAUSED, Evaluator, Session
from .log import note_present
from .loop import advance
from .trial import Trial

ENGINE_KERNELS = advance, load, keep_if_better, note_present
"""The kernels that every search calls."""

SLICE = 0.05
"""The seconds that a slice aims for."""

_MOST_WORK = 200_000_000
"""The scorer's work, in rough nanoseconds, after which it drops what it is doing."""

_MANY_CASES, _MOST_STRETCH = 1_000_000, 10.0
"""Slices grow with the cases past this many, to hold enough programs to share subtrees."""


class Slicer:
    """Sizes each slice by the time that the last one took.

    Slices run on the calling thread, until a chunk is more work than the scorer is allowed.
    Its candidates are then scored one by one on another thread, so that this one can take signals.
    """

    def __init__(self, trial: Trial, session: Session, most_work: int | None) -> None:
        self._trial, self._session, self._failure = trial, session, trial.shop.failure
        self._evaluator = Evaluator(trial, session)
        self._evaluator.most_work = most_work or MOST
        self._chunk, self._quota = self._evaluator.chunk, 1
        self._heavy_until = 0
        stretch = trial.sample.count / _MANY_CASES * (trial.problem.scorer.shape == "lanes")
        self._stretch = min(max(stretch, 1.0), _MOST_STRETCH)
        self._least: int = getattr(session, "least_batch", 1)
        """The candidates that keep all of the session's threads busy."""
        advance(trial, self._evaluator, 0)  # compiles it now, so that no slice has to

    def cancel(self) -> None:
        """End the slice that is running. Any thread may call this."""
        self._session.cancel[0] = 1

    def run(self, until: int, waiting: Callable[[], object]) -> None:
        evaluator, request = self._evaluator, self._session.request
        quota, began = self._quota, perf_counter()
        is_heavy = self._trial.processed < self._heavy_until
        seconds, most_work = SLICE * self._stretch, int(_MOST_WORK * self._stretch)
        work_left = MOST if is_heavy else most_work
        evaluator.quota, evaluator.chunk = (
            quota,
            min(self._least, self._chunk) if is_heavy else self._chunk,
        )
        evaluator.least_work_left = work_left - most_work // 4
        request["work_left"], self._session.cancel[0] = work_left, 0
        status = self._run_aside(until, waiting) if is_heavy else self._run_here(until)
        self._failure.raise_if_any()
        evaluator.check(status)
        work = work_left - int(request["work_left"][0])
        if work > most_work and (is_heavy or status == Status.CANCELLED):
            self._heavy_until = self._trial.processed + min(quota, self._chunk)
        if done := quota - evaluator.quota:
            spent = max(perf_counter() - began, work * 1e-9, 1e-6)
            self._quota = max(self._least, min(8 * quota, int(done * seconds / spent), 1 << 20))

    def _run_here(self, until: int) -> int:
        trial, ends = self._trial, perf_counter() + SLICE
        while (status := advance(trial, self._evaluator, until)) < 0:
            if status == NEEDS_SAMPLE:
                self._evaluator.take_sample(trial)
            elif status == NEEDS_FRESH:
                self._evaluator.draw_fresh(trial)
            else:
                self._failure.raise_if_any()
                trial.make_room()
                trial.state.serve(trial)
            if perf_counter() > ends:
                return PAUSED
        return status

    def _run_aside(self, until: int, waiting: Callable[[], object]) -> int:
        with futures.ThreadPoolExecutor(1) as thread:
            try:
                job = thread.submit(self._run_here, until)
                while not futures.wait([job], SLICE).done and not waiting():
                    pass
            finally:
                self.cancel()
        return job.result()
