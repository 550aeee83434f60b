"""Linking one program, with slots used as a stack.

    (+ (* x x) 2.0)    becomes    slot0 = FILL 2.0;  slot1 = * x x;  slot0 = + slot1 slot0;  STOP

It goes from the last node to the first, so the code of the last branch comes first.
"""

from __future__ import annotations

from ...emit.code import Code, IrFunction, Module, Struct, Var
from ...emit.values import I32, I64, PTR, VOID, Val
from ..request import Request
from .instructions import CALL, RETURN, STOP, InstructionSet


def write_link(module: Module, instructions: InstructionSet) -> IrFunction:
    """`link(request, candidate)` fills the `code` and `calls` regions."""
    with Code(module, "link_lanes", VOID, [PTR, I64]) as code:
        _Linker(code, instructions).link()
        code.give()
    return code.function


class _Linker:
    def __init__(self, code: Code, instructions: InstructionSet) -> None:
        self.code, self.instructions = code, instructions
        self.vocabulary = instructions.job.vocabulary
        self.request = request = Request(code, code.arguments[0])
        self.program, self.symbols = request.program(code.arguments[1]), instructions.symbols(code)
        instructions.provide_slots(request, self.program.size)
        # Every node reads as many operands as the widest has, so there is a margin below.
        self.stack = request.scratch.pointer("operands").at(instructions.arity, I32)
        self.written = code.variable(request.scratch.pointer("code"))
        self.index = code.variable(self.program.size)

    def link(self) -> None:
        calls = self.request.scratch.record("calls", CALL)
        with self.code.count(len(self.vocabulary.branches) - 1, -1, -1) as branch:
            calls.at(branch)["entry"] = self.written.value
            self._link_branch(branch)
            self._end_branch(branch)

    def _link_branch(self, branch: Val) -> None:
        code, index = self.code, self.index
        # A branch has slots of its own, as many as it has nodes.
        first_slot = self.instructions.first_slot + self.program.size - index.value
        depth = code.variable(0)
        with code.loop() as linked:
            index.value -= 1
            self._link_node(first_slot, depth)
            code.jump_if(index.value.eq(0), linked)
            if len(self.vocabulary.branches) > 1:
                before = self.symbols.at(self.program.op(index.value - 1))
                code.jump_if(before["branch"].ne(branch.to(I32)), linked)

    def _link_node(self, first_slot: Val, depth: Var) -> None:
        """Link the next node.

        Whether a node is a leaf is unpredictable, so nothing here branches on it: every node writes
        an instruction, and a leaf's is written over.
        """
        instructions, stack, written = self.instructions, self.stack, self.written
        symbol = self.symbols.at(self.program.op(self.index.value))
        handler, arity, operand = symbol["handler"], symbol["arity"].to(I64), symbol["operand"]
        instruction = Struct(written.value, instructions.layout)
        for k in range(instructions.arity):
            instruction.field("operands", k).value = stack.item(depth.value - 1 - k, I32)
        if instructions.has_constants:
            instruction["constant"] = instructions.constant(symbol, self.program, self.index.value)
        depth.value -= arity
        slot = (first_slot + depth.value).to(I32)
        instruction["handler"], instruction["result"] = handler, slot
        needed = operand.signed_shift(31)  # all ones, unless the node is just an operand
        stack.at(depth.value, I32).store(needed.select(slot, operand))
        depth.value += 1
        written.value = written.value.at((needed & instructions.layout.itemsize).to(I64))

    def _end_branch(self, branch: Val) -> None:
        end = Struct(self.written.value, self.instructions.layout)
        end["handler"] = (branch < len(self.vocabulary.adfs)).select(RETURN, STOP).to(I32)
        end["result"], end["operands"] = branch.to(I32), self.stack.load(I32)
        self.written.value = end.at(1).address
