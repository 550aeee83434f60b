"""When to save: often, but for a small share of the time, and before a signal takes effect."""

from __future__ import annotations

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import perf_counter
from typing import Any

_REST = 40
"""How many times as long as a save took must pass before the next."""


class SaveTimer:
    def __init__(self, first: float, least: float) -> None:
        self.interval, self._least, self._saved_at = first, least, perf_counter()

    @property
    def is_due(self) -> bool:
        return perf_counter() - self._saved_at >= self.interval

    @contextmanager
    def saving(self) -> Iterator[None]:
        began = perf_counter()
        yield
        self._saved_at = perf_counter()
        self.interval = max(_REST * (self._saved_at - began), self._least)


@contextmanager
def signals_deferred(hurry: Callable[[], object]) -> Iterator[list[int]]:
    """Hold back Ctrl-C or SIGTERM until the block ends, and list it. A second acts at once."""
    caught: list[int] = []
    handlers: dict[int, Any] = {}

    def restore() -> None:
        for number, handler in handlers.items():
            signal.signal(number, handler)

    def defer(number: int, _: object) -> None:
        caught.append(number)
        restore()
        hurry()

    try:
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                if signal.getsignal(number) not in (None, signal.SIG_IGN):
                    handlers[number] = signal.signal(number, defer)
        yield caught
    finally:
        restore()
    if caught:
        signal.raise_signal(caught[0])
