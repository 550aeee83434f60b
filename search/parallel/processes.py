"""Worker processes on this machine, which share no GIL.

They end with their `with` block or with this process, however it is killed: each watches a pipe
whose other end only this process holds.
"""

from __future__ import annotations

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

T = TypeVar("T")

_MOST_ON_WINDOWS = 60
_inherited: list[Callable[[], Any]] = []


def can_spawn() -> bool:
    """Whether this process may have children, which a worker of some pools may not."""
    return not multiprocessing.current_process().daemon


def can_fork() -> bool:
    """Whether forking is safe. Another thread's lock would never be released in the copy."""
    return sys.platform == "linux" and threading.active_count() == 1 and can_spawn()


@contextmanager
def forked(tasks: Sequence[Callable[[], T]], count: int) -> Iterator[list[Future[T]]]:
    """Run the tasks in copies of this process, which have its compiled problems already."""
    lifeline, ours = multiprocessing.Pipe(duplex=False)
    context = multiprocessing.get_context("fork")
    processes = ProcessPoolExecutor(count, context, _begin_fork, (tasks, lifeline, ours))
    try:
        yield [processes.submit(_run, number) for number in range(len(tasks))]
    finally:
        ours.close()
        processes.shutdown()
        lifeline.close()


@contextmanager
def spawned(count: int) -> Iterator[Executor]:
    """An executor of new processes, which take about a second to start.

    Unlike the standard library's, loky's do not run the user's script again, and can receive the
    functions that it or a notebook defines.
    """
    import loky

    count = min(count, _MOST_ON_WINDOWS) if sys.platform == "win32" else count
    lifeline, ours = multiprocessing.Pipe(duplex=False)
    with lifeline, ours:
        processes = loky.ProcessPoolExecutor(count, initializer=_follow, initargs=(lifeline,))
        try:
            yield processes
        except BaseException:
            processes.shutdown(kill_workers=True)
            raise
        processes.shutdown()


def _follow(lifeline: Any) -> None:
    """Leave Ctrl-C to the parent, and end when it closes the pipe."""

    def end_with_the_parent() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=end_with_the_parent, daemon=True).start()


def _begin_fork(tasks: Sequence[Callable[[], Any]], lifeline: Any, parents: Any) -> None:
    parents.close()
    _inherited[:] = tasks
    _follow(lifeline)


def _run(number: int) -> Any:
    return _inherited[number]()
