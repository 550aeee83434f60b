"""Linking a batch of programs so that each distinct subtree is computed once.

    (+ (* x x) x), (- (* x x) y)    become    a = * x x;  b = + a x;  STOP b;  a = - a y;  STOP a

Children of crossover are mostly their parents' subtrees, so in a generation this leaves a small
part of the work. Instructions are first numbered by value; slots are then handed out backwards,
each taken at its last use and given back where it is written.
"""

from __future__ import annotations

from typing import TypeAlias

import numpy as np

from ...emit.code import Code, IrFunction, Module, Struct, Var
from ...emit.values import I32, I64, PTR, Val
from ..request import Genome, Request
from ..scratch import Regions
from .instructions import STOP, WIDEN, InstructionSet

MAX_INSTRUCTIONS = 16_384
MAX_CANDIDATES = 1_024

_UNASSIGNED = 0
_SPREAD = 0x9E3779B97F4A7C15

_Fields: TypeAlias = dict[tuple[str, int], Val]
"""The fields of an instruction, by name and index."""

SHARING_REGIONS: Regions = {
    "seen": lambda _: 2 * MAX_INSTRUCTIONS * 4,
    "free": lambda _: MAX_INSTRUCTIONS * 4,
}


def write_link_shared(module: Module, instructions: InstructionSet) -> IrFunction:
    """`link_shared(request, first)` links as many candidates as fit, and gives how many."""
    with Code(module, "link_shared", I64, [PTR, I64], "noinline") as code:
        code.give(_Sharer(code, instructions).link(code.arguments[1]))
    return code.function


class _Sharer:
    def __init__(self, code: Code, instructions: InstructionSet) -> None:
        self.code, self.instructions = code, instructions
        self.request = Request(code, code.arguments[0])
        self.scratch = self.request.scratch
        self.symbols = instructions.symbols(code)
        self.linked = self.scratch.record("code", instructions.layout)
        self.count = code.variable(0)

    def link(self, first: Val) -> Val:
        code, request = self.code, self.request
        below = request["count"].min(first + MAX_CANDIDATES)
        mask = self._clear_seen(first, below)
        candidate = code.variable(first)
        with code.loop() as full:
            code.jump_if(candidate.value >= below, full)
            program = request.program(candidate.value)
            code.jump_if(self.count.value + program.size >= MAX_INSTRUCTIONS, full)
            self._number(program, mask)
            candidate.value += 1
        self._assign_slots()
        return candidate.value - first

    def _clear_seen(self, first: Val, below: Val) -> Val:
        """Empty as much of the hash table as these candidates could half fill; give its mask."""
        code, nodes, size = self.code, self.code.variable(0), self.code.variable(16)
        with code.count(first, below) as index:
            nodes.value += self.request.candidate(index)["size"]
        with code.loop() as enough:
            code.jump_if(size.value >= 2 * nodes.value.min(MAX_INSTRUCTIONS), enough)
            size.value *= 2
        seen = self.scratch.pointer("seen")
        with code.count(0, size.value) as index:
            seen.at(index, I32).store(code.constant(-1, I32))
        return size.value - 1

    def _number(self, program: Genome, mask: Val) -> None:
        """Number a program's subtrees by value, adding an instruction for each new one.

        Until slots are assigned, the operand `first_slot + n` is instruction n's value.
        """
        code, instructions = self.code, self.instructions
        top = code.variable(self.scratch.pointer("operands").at(instructions.arity, I32))
        with code.count(program.size - 1, -1, -1) as index:
            symbol = self.symbols.at(program.op(index))
            value, arity = code.variable(symbol["operand"]), symbol["arity"].to(I64)
            with code.when(value.value < 0):
                key = {("handler", 0): symbol["handler"]}
                for k in range(instructions.arity):
                    key["operands", k] = (arity > k).select(top.value.item(-k, I32), 0)
                if instructions.has_constants:
                    key["constant", 0] = instructions.constant(symbol, program, index)
                value.value = self._find_or_add(key, mask) + instructions.first_slot
            top.value = top.value.at(1 - arity, I32)
            top.value.store(value.value)
        stop = {("operands", k): code.constant(0, I32) for k in range(instructions.arity)}
        stop["handler", 0], stop["operands", 0] = code.constant(STOP, I32), top.value.load(I32)
        self._add(stop)

    def _find_or_add(self, key: _Fields, mask: Val) -> Val:
        code = self.code
        mixed = code.constant(0)
        for position, part in enumerate(key.values()):
            word = part.to(I64)
            mixed += (word ^ (word >> 32)) * (pow(_SPREAD, position + 1, 2**64) | 1)
        probe, found = code.variable(mixed >> 48), code.local(I32)
        with code.loop() as done:
            entry = Var(self.scratch.pointer("seen").at(probe.value & mask, I32), I32)
            found.value = entry.value
            with code.when(found.value < 0):
                entry.value = found.value = self._add(key)
                code.jump(done)
            held, difference = self.linked.at(found.value.to(I64)), code.constant(0)
            for field, part in key.items():
                difference |= (held.field(*field).value ^ part).to(I64)
            code.jump_if(difference.eq(0), done, likely=True)
            probe.value += 1
        return found.value

    def _add(self, fields: _Fields) -> Val:
        instruction = self.linked.at(self.count.value)
        for field, part in fields.items():
            instruction.field(*field).value = part
        instruction["result"] = _UNASSIGNED
        self.count.value += 1
        return (self.count.value - 1).to(I32)

    def _assign_slots(self) -> None:
        code, first_slot = self.code, self.instructions.first_slot
        free, spare, used = self.scratch.pointer("free"), code.variable(0), code.variable(1)
        arities = [int(handler == STOP) for handler in range(WIDEN + 1)]
        arities += [len(operation.parameters) for operation in self.instructions.handlers]
        arity_of = code.table(np.array(arities, np.int64))

        def take_slot(producer: Struct) -> None:
            """Give an instruction a slot for its result: never slot 0, which means none."""
            reused = spare.value > 0
            spare.value -= reused.to(I64)
            fresh = (used.value + first_slot).to(I32)
            producer["result"] = reused.select(free.item(spare.value, I32), fresh)
            used.value += (~reused).to(I64)

        with code.count(self.count.value - 1, -1, -1) as index:
            instruction = self.linked.at(index)
            free.at(spare.value, I32).store(instruction["result"])
            spare.value += instruction["handler"].ne(STOP).to(I64)
            arity = arity_of.item(instruction["handler"].to(I64), I64)
            for k in range(self.instructions.arity):
                operand = instruction.field("operands", k)
                with code.when((arity > k) & (operand.value >= first_slot)):
                    producer = self.linked.at(operand.value.to(I64) - first_slot)
                    with code.when(producer["result"].eq(_UNASSIGNED)):
                        take_slot(producer)
                    operand.value = producer["result"]
        self.instructions.provide_slots(self.request, used.value)
