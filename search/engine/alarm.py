"""Calling a function from another thread when time is up."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def alarm(seconds: float, ring: Callable[[], object]) -> Iterator[None]:
    """Call `ring` if the block lasts longer than `seconds`, which may be infinite."""
    timer = threading.Timer(seconds, ring)
    if seconds < threading.TIMEOUT_MAX:
        timer.start()
    try:
        yield
    finally:
        timer.cancel()
