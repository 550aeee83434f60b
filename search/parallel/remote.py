"""Work for an executor whose workers may be other processes, on machines with no shared disk."""

from __future__ import annotations

import os
import pickle
import sys
import threading
import uuid
from collections.abc import Callable, Iterable
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future
from contextlib import suppress
from functools import cached_property, partial
from typing import Any, TypeVar

from sexpr import Error, Problem

from ..engine.strategy import Strategy, declared_strategies
from ..settings.spec import extensions, register
from . import envelopes
from .release import engine_digest

T = TypeVar("T")

_MOST_OPEN = 16
_opened: dict[str, Problem] = {}
_opening = threading.Lock()


class PickledProblem:
    """A problem that each process rebuilds only once, however many tasks carry it there."""

    def __init__(
        self, problem: Problem, strategies: Iterable[Strategy] = (), light: int = 2**14
    ) -> None:
        """`light` is how many bytes are too few to be worth uploading apart from the tasks."""
        size = len(problem.recipe.text or "") + sum(len(f.data) for f in problem.recipe.files)
        if problem.has_host_data:
            size += sum(column.nbytes for column in problem.cases.columns.values())
        self.is_bulky = size > light
        self.key, self._engine = uuid.uuid4().hex, engine_digest()
        self._rebuild, self._parts = problem.__reduce__()
        self._problem: Problem | None = problem
        used = [*strategies, *declared_strategies(problem).values()]
        self._is_extended = not all(part.is_shipped() for each in used for part in each.walk())

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_problem": None, "_extensions": self._extensions}

    @cached_property
    def _extensions(self) -> list[bytes]:
        """If the search uses any of the user's extensions, all: one may name another in a SPEC."""
        found = []
        for kind in extensions() if self._is_extended else ():
            with suppress(Exception):  # it may have nothing to do with this search
                found.append(envelopes.pickled(kind))
        return found

    def open(self) -> Problem:
        if self._problem:
            return self._problem
        if self._engine != engine_digest():
            raise Error("a worker has another version of sexpr-search; install the same everywhere")
        with _opening:
            for extension in () if self.key in _opened else self._extensions:
                with suppress(Exception):
                    register(pickle.loads(extension))
            problem = _opened.pop(self.key, None) or self._rebuild(*self._parts)
            _opened[self.key] = problem
            if len(_opened) > _MOST_OPEN:
                del _opened[next(iter(_opened))]
        return problem


def send(executor: Executor, task: Callable[[Problem], T], pickled: PickledProblem) -> Future[T]:
    try:
        if type(executor).__module__.startswith("distributed."):  # Dask's own
            return executor.submit(*envelopes.envelope(partial(_deliver, task, pickled)))
        return executor.submit(partial(_deliver, task), pickled)
    except BrokenExecutor as failure:
        raise _lost(failure) from failure


def outcome(future: Future[T]) -> T:
    try:
        return future.result()
    except (BrokenExecutor, CancelledError) as failure:
        raise _lost(failure) from failure
    except pickle.PicklingError as failure:
        cause = str(failure.__cause__ or failure).strip('\n"').rpartition("\n")[2]
        raise Error(
            f"a function of yours cannot be sent to a worker ({cause}); use one worker, or keep "
            "such objects in a module that it imports"
        ) from failure
    except ImportError as failure:
        raise Error(
            f"a worker cannot import what its task needs ({failure}); install the same version of "
            "sexpr-search, and any modules of your own, on every worker"
        ) from failure


def _deliver(task: Callable[[Problem], Any], pickled: PickledProblem) -> Any:
    return task(pickled.open())


def _lost(failure: BaseException) -> Error:
    return Error(f"the workers were lost: {str(failure) or 'their tasks were cancelled'}")


def _renew_lock() -> None:
    """Replace the lock in a forked child, which lacks any thread that was holding it."""
    global _opening
    _opening = threading.Lock()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_renew_lock)
