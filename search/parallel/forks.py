"""Copies of this process, which have its compiled problems already and share no GIL."""

from __future__ import annotations

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

T = TypeVar("T")

_inherited: list[Callable[[], Any]] = []


def can_fork() -> bool:
    """Whether forking is safe. Another thread's lock would never be released in the copy."""
    is_alone = threading.active_count() == 1
    return sys.platform == "linux" and is_alone and not multiprocessing.current_process().daemon


@contextmanager
def forked(tasks: Sequence[Callable[[], T]], count: int) -> Iterator[list[Future[T]]]:
    """Run the tasks in forks, which end with the block or this process, however it is killed."""
    lifeline, ours = os.pipe()
    context = multiprocessing.get_context("fork")
    processes = ProcessPoolExecutor(count, context, _begin, (tasks, lifeline, ours))
    try:
        yield [processes.submit(_run, number) for number in range(len(tasks))]
    finally:
        os.close(ours)
        processes.shutdown()
        os.close(lifeline)


def _begin(tasks: Sequence[Callable[[], Any]], lifeline: int, parents: int) -> None:
    def end_with_the_parent() -> None:
        os.read(lifeline, 1)
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    os.close(parents)
    _inherited[:] = tasks
    threading.Thread(target=end_with_the_parent, daemon=True).start()


def _run(number: int) -> Any:
    return _inherited[number]()
