"""The instruction set of one job.

An operand is an index into the `addresses` region: first the inputs, pointed at the current block,
then the parameters of ADFs, pointed at their arguments by each call, and then the slots.
"""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...abi import BLOCK, WORD_BITS, word_of
from ...emit.code import Code, Struct
from ...emit.values import I64, PTR, Val
from ...typed import expressions as tree
from ...typed.expressions import Function, Role
from ...types import BOOL, UNIT
from ..facts import Facts
from ..request import Genome, Request
from .body import Lanes

STOP, RETURN = 0, 1
"""The handlers that end a result branch and an ADF. Their operand is its value; RETURN's `result`
is the number of the branch."""
FILL, WIDEN = 2, 3
"""The handlers of a constant, and of a Bool input held in bytes, which its constant names."""

SLOT_BYTES = 8 * BLOCK + 64
"""The size of a slot: a block and a cache line, so that slots do not compete for the same sets."""

SYMBOL = np.dtype(
    [
        ("handler", np.uint32),
        ("operand", np.int32),  # of a leaf that needs no instruction, else -1
        ("constant", np.int64),
        ("scale", np.int64),  # of the node's own value, which is added to `constant`
        ("arity", np.uint32),
        ("branch", np.uint32),
    ]
)

CALL = np.dtype([("entry", np.int64), ("caller", np.int64)])
"""The record of a call of a branch. No ADF here can call itself, so one for each is enough."""


class _Meaning(NamedTuple):
    """The first fields of a SYMBOL."""

    handler: int
    operand: int = -1
    constant: int = 0
    scale: int = 0


class InstructionSet:
    def __init__(self, facts: Facts, lanes: Lanes) -> None:
        self.facts, self.job, self.lanes = facts, facts.job, lanes
        self.inputs = self.job.inputs
        parameters = [each for branch in self.job.vocabulary.branches for each in branch.parameters]
        self.operands = {each: index for index, each in enumerate([*self.inputs, *parameters])}
        self.first_slot = len(self.operands)
        self._leaves = {each: leaf for each in facts.operations if (leaf := self._leaf(each))}
        operations = [each for each in facts.operations if each not in self._leaves]
        self.handlers = {each: number for number, each in enumerate(operations, WIDEN + 1)}
        self.leaf_handlers = {leaf.handler for leaf in self._leaves.values() if leaf.operand < 0}
        self.arity = max([1, *(len(operation.parameters) for operation in operations)])
        self.has_constants = bool(self.leaf_handlers)
        fields = [
            ("handler", np.uint32),
            ("result", np.uint32),
            ("operands", np.uint32, (self.arity,)),
        ]
        constant = [("constant", np.int64)] if self.has_constants else []
        self.layout = np.dtype([*fields, *constant], align=True)

    @property
    def cases_per_word(self) -> int:
        return WORD_BITS if self.lanes.packed else 1

    def _leaf(self, operation: Function) -> _Meaning | None:
        """What a leaf means to the linker, with true as -1; or None for any other operation.

        Leaves share their handlers, so that thousands of them cost no code.
        """
        if operation.parameters:
            return None
        sign = -1 if operation.result == BOOL else 1
        match operation.body:
            case tree.Read(variable=variable):
                in_bytes = variable.type in (BOOL, UNIT) and not self.lanes.packed
                if variable.role is Role.INPUT and in_bytes:
                    return _Meaning(WIDEN, constant=self.operands[variable])
                return _Meaning(STOP, operand=self.operands[variable])
            case tree.Literal(value=bool() | int() | float() | None as value):
                return _Meaning(FILL, constant=sign * word_of(value))
            case tree.NodeValue():
                return _Meaning(FILL, scale=sign)
        return None

    @cached_property
    def _symbols(self) -> np.ndarray:
        vocabulary, rows = self.job.vocabulary, []
        for symbol in vocabulary.symbols:
            meaning = self._leaves.get(symbol.function) or _Meaning(self.handlers[symbol.function])
            rows.append((*meaning, len(symbol.arguments), vocabulary.branch_of(symbol)))
        return np.array(rows, SYMBOL)

    def constant(self, symbol: Struct, program: Genome, index: Val) -> Val:
        if not any(leaf.scale for leaf in self._leaves.values()):
            return symbol["constant"]
        return symbol["constant"] + symbol["scale"] * program.value(index)

    def symbols(self, code: Code) -> Struct:
        return Struct(code.table(self._symbols), SYMBOL)

    def provide_slots(self, request: Request, count: Val) -> None:
        """Give addresses to the slots that have none yet, so unused ones are never touched."""
        scratch = request.scratch
        addressed = scratch.pointer("addressed")
        with request.code.count(addressed.load(I64), count) as slot:
            place = scratch.pointer("addresses").at(slot + self.first_slot, PTR)
            place.store(scratch.pointer("slots").at(slot * SLOT_BYTES))
            addressed.store(slot + 1)
