"""A Python function that native code can call."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Generator

from ..abi import Status

ENTRY = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)
"""The type of a native function from an address to a status. Calling one releases the GIL."""


class Callback:
    """A Python function at a native address. Its exception is kept until native code returns."""

    def __init__(self, answer: Callable[[int], int]) -> None:
        self._failures: list[BaseException] = []
        server = _serve(answer, self._failures)
        next(server)
        self._entry = ENTRY(server.send)
        self.address = ctypes.cast(self._entry, ctypes.c_void_p).value or 0

    def raise_failure(self) -> None:
        if self._failures:
            raise self._failures.pop()


def _serve(
    answer: Callable[[int], int], failures: list[BaseException]
) -> Generator[int, int, None]:
    """Answer each call that is sent in.

    A generator resumes inside its `try`; a function could be struck by Ctrl-C on the way in.
    """
    status: int = Status.DONE
    while True:
        try:
            while True:
                status = answer((yield status))
        except GeneratorExit:
            return
        except BaseException as failure:
            failures.append(failure)
            status = Status.HOST_FAILED
