"""The limits of one case, as generated code enforces them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from ..abi import REQUEST, Status
from ..emit.code import Code, Struct, Var, routine
from ..emit.values import I64, PTR, Operand, Val
from ..errors import Cause
from .cells import digest

REGISTERS = np.dtype(
    [
        ("request", np.int64),
        ("stopped", np.int64),  # 0, a `Cause`, or minus a `Status` that ends the whole request
        ("fuel", np.int64),  # steps left before the next poll
        ("reserve", np.int64),  # steps left after those
        ("memory", np.int64),  # elements that may still be allocated
        ("heap", np.int64),  # the arena's first free byte
        ("calls", np.int64),  # how much deeper recursion may go
        ("random", np.int64),
    ]
)

STEPS_PER_POLL = 1024
_WORK_PER_STEP = 8


def cancelled(request: Struct, work: Operand) -> Val:
    """Account for some work, and tell whether the caller wants no more."""
    request["work_left"] -= work
    cancel = request.pointer("cancel")
    flag = cancel.wrap(cancel.builder.load_atomic(cancel.ir, "monotonic", 8, typ=I64))
    return flag.ne(0) | (request["work_left"] < 0)


class Context:
    """The registers of a running case.

    Code that ends it early sets `stopped` and jumps to `stop`.
    """

    def __init__(self, code: Code, registers: Val, *, counts_changes: bool = False) -> None:
        self.code = code
        self.registers = Struct(registers, REGISTERS)
        self.stop = code.block()
        self.fuel = code.variable(self.registers["fuel"])
        self.changes = code.variable(0) if counts_changes else None
        """A digest of all that has changed, so that a loop can tell that it is idling.

        It comes back to an earlier value when variables and elements have come back to theirs.
        """

    @property
    def steps_left(self) -> Val:
        return self.fuel.value + self.registers["reserve"]

    def stop_if(self, condition: Val, reason: int) -> None:
        with self.code.when(condition, likely=False):
            self.registers["stopped"] = reason
            self.code.jump(self.stop)

    def charge(self, steps: Operand = 1) -> None:
        self.fuel.value -= steps
        with self.code.when(self.fuel.value < 0, likely=False):
            self.fuel.value = _refuel(self.code, self.registers.address, self.fuel.value)
            self.code.jump_if(self.fuel.value < 0, self.stop)

    def note_change(self, happened: Operand = 1) -> None:
        """Note a change that nothing can undo."""
        if self.changes:
            self.changes.value += happened.to(I64) if isinstance(happened, Val) else happened

    def update(self, place: Var, value: Val, key: Operand | None = None) -> None:
        """Set a place that its `key` tells from all others. By default that is its address."""
        if self.changes:
            key = place.address.to(I64) if key is None else self.code.constant(key)
            self.changes.value += digest(value, key) - digest(place.value, key)
        place.value = value

    def call(self, callee: Callable[..., Val], *arguments: Operand) -> Val:
        """Call a routine that takes the registers first, and is written inside `resumed`."""
        self.registers["fuel"] = self.fuel.value
        result = callee(self.code, self.registers.address, *arguments)
        self.fuel.value = self.registers["fuel"]
        self.code.jump_if(self.registers["stopped"].ne(0), self.stop, likely=False)
        return result


@contextmanager
def resumed(code: Code, registers: Val) -> Iterator[tuple[Context, Var]]:
    """The caller's context inside a routine, and the routine's result. `stop` returns it."""
    context = Context(code, registers)
    result = code.variable(code.zero(code.function.function_type.return_type))
    yield context, result
    code.enter(context.stop)
    context.registers["fuel"] = context.fuel.value
    code.give(result.value)


@routine(I64, PTR, I64, attributes=["cold", "noinline"])
def _refuel(code: Code, address: Val, fuel: Val) -> None:
    """Give more fuel from the reserve, or a negative amount after setting `stopped`."""
    registers = Struct(address, REGISTERS)
    left = fuel + registers["reserve"]
    with code.when(left < 0):
        registers["stopped"] = Cause.STEPS
        code.give(-1)
    request = registers.record("request", REQUEST)
    with code.when(cancelled(request, STEPS_PER_POLL * _WORK_PER_STEP)):
        registers["stopped"] = -Status.CANCELLED
        code.give(-1)
    registers["reserve"] = left - left.min(STEPS_PER_POLL)
    code.give(left.min(STEPS_PER_POLL))
