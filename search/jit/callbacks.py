"""A Python function that a kernel can call."""

from __future__ import annotations

from collections.abc import Callable

from sexpr.abi import Status
from sexpr.jit.callback import Callback

from .kernels import kernel
from .structs import Struct

_DONE = int(Status.DONE)


class PythonCall(Struct):
    is_state = False

    enter: Callable[[int], int]

    def __init__(self, function: Callable[[], object]) -> None:
        def answer(_: int) -> int:
            function()
            return _DONE

        self.callback = Callback(answer)
        super().__init__(enter=self.callback.address)


class Failure(Struct):
    """The call that raised, if one has. A kernel cannot raise, so it must return soon."""

    is_state = False

    is_pending: bool
    call: PythonCall

    def raise_if_any(self) -> None:
        if self.is_pending:
            self.is_pending = False
            self.call.callback.raise_failure()


@kernel
def call_python(call: PythonCall, failure: Failure) -> bool:
    """Call the function, unless a failure is pending. False if there is one now."""
    if not failure.is_pending and call.enter(0) != _DONE:
        failure.is_pending, failure.call = True, call
    return not failure.is_pending
