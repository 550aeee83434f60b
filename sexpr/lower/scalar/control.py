"""Dispatch, and calls that keep their frames in the scratch instead of on the native stack."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence

from ...emit.code import Block, Code, Var
from ...emit.values import I32, I64, Val
from ...runtime.cells import byte_size
from ...typed.expressions import Function
from .nodes import PASS

AFTER_CONSTANTS = ("constants",)
"""The callee and handler by which the thread of a program's constant subtrees returns."""


class Handlers:
    """The numbers that linker and machine agree on, for functions and for places to return to."""

    def __init__(self) -> None:
        self._numbers: dict[Hashable, int] = {}

    def __getitem__(self, key: Hashable) -> int:
        return self._numbers.setdefault(key, PASS + 1 + len(self._numbers))

    def first_of(self, operation: Function) -> int:
        """An operation's handler, which those of its lazy arguments follow in order."""
        first = self[operation]
        for index in range(sum(each.lazy for each in operation.parameters)):
            self[after_argument(operation, index)]
        return first


class Control:
    def __init__(self, code: Code, handlers: Handlers, stack: Val) -> None:
        self.code = code
        self.handlers = handlers
        self.node = code.variable(0)
        """The offset of the running node."""
        self.top = code.variable(stack)
        self.largest_frame = 0
        self._handler = code.local(I32)
        self._dispatch = code.block()
        self._blocks: dict[int, Block] = {}
        self._returns: dict[Hashable, tuple[Block, list[Block]]] = {}

    def handle(self, handler: int) -> None:
        """Start writing the code of a handler."""
        self._blocks[handler] = self.code.block()
        self.code.move_to(self._blocks[handler])

    def go(self, where: Var) -> None:
        """Go to the `target` that a place holds. Two loads are quicker than one and a shift."""
        self._handler.value = where.address.item(0, I32)
        self.node.value = where.address.item(1, I32).to(I64)
        self.code.jump(self._dispatch)

    def call(self, callee: Hashable, live: Sequence[Var], leave: Callable[[], None]) -> None:
        """Save `live`, jump away with `leave`, and go on here when `callee` returns."""
        sites = self._return_from(callee)[1]
        saved = [*live, self.code.variable(len(sites))]
        self.largest_frame = max(self.largest_frame, sum(map(_frame_bytes, saved)))
        for variable in saved:
            self.push(variable)
        leave()
        sites.append(self.code.block())
        self.code.move_to(sites[-1])
        for variable in reversed(live):
            self.pop(variable)

    def return_from(self, callee: Hashable) -> None:
        self.code.jump(self._return_from(callee)[0])

    def push(self, variable: Var) -> None:
        Var(self.top.value, variable.type).value = variable.value
        self.top.value = self.top.value.at(_frame_bytes(variable))

    def pop(self, variable: Var) -> None:
        self.top.value = self.top.value.at(-_frame_bytes(variable))
        variable.value = Var(self.top.value, variable.type).value

    def close(self) -> None:
        """Write the jumps whose destinations are only now all known."""
        for callee, (block, sites) in self._returns.items():
            self.code.move_to(block)
            self.pop(site := self.code.local(I64))
            self.code.switch(site.value, dict(enumerate(sites)))
            if isinstance(callee, tuple):  # not a helper: a node's `next` leads here
                self._blocks[self.handlers[callee]] = block
        self.code.move_to(self._dispatch)
        self.code.switch(self._handler.value, self._blocks)

    def _return_from(self, callee: Hashable) -> tuple[Block, list[Block]]:
        if callee not in self._returns:
            self._returns[callee] = self.code.block(), []
        return self._returns[callee]


def after_argument(operation: Hashable, index: int) -> Hashable:
    """The callee and handler by which the `index`-th of a node's lazy arguments returns to it."""
    return operation, index


def after_branch(branch: int) -> Hashable:
    return "branch", branch


def _frame_bytes(variable: Var) -> int:
    return max(8, byte_size(variable.type))
