"""The interpreter of linked instructions, with every primitive inlined into its dispatch."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from ...emit.code import Code, IrFunction, Module, Struct
from ...emit.values import I1, I64, PTR, Val
from ...runtime.context import cancelled
from ...typed import expressions as tree
from ...typed.expressions import Function
from ...types import BOOL, INT
from ..request import Request
from .body import Body
from .instructions import CALL, FILL, RETURN, STOP, InstructionSet

_MOST_INLINED = 64
"""The most handlers to inline, as LLVM is slow on one function with very many loops."""


def write_run(module: Module, instructions: InstructionSet) -> IrFunction:
    """`run(request, instruction, words, calls)` gives the STOP that it reaches.

    It gives null if it is cancelled, makes more calls of ADFs than `calls`, or has a lane that
    would fault or make a long loop.
    """
    with Code(module, "run", PTR, [PTR, PTR, I64, I64], "noinline") as code:
        _Interpreter(code, instructions).write()
    return code.function


class _Step:
    """Carries out one instruction on a block."""

    def __init__(
        self, code: Code, instructions: InstructionSet, addresses: Val, instruction: Val, words: Val
    ) -> None:
        self.code, self.instructions, self.lanes = code, instructions, instructions.lanes
        self.addresses, self.words = addresses, words
        self.instruction = Struct(instruction, instructions.layout)
        self.unsure = code.block()

    def address(self, operand: Val | int) -> Val:
        return self.addresses.item(self.code.constant(operand).to(I64), PTR)

    def operand(self, position: int) -> Val:
        return self.address(self.instruction.field("operands", position).value)

    def write(self, compute: Callable[[Val], Val], result: Val | None = None) -> None:
        """Fill a slot, by default the instruction's result, with `compute(word)`."""
        slot = self.address(self.instruction["result"] if result is None else result)
        with self.code.count(0, self.words, self.lanes.width, at_least_once=True) as word:
            self.lanes.store(slot.at(word, I64), compute(word))

    def fill(self) -> None:
        constant = self.instruction["constant"].spread(self.lanes.width)
        self.write(lambda _: constant)

    def widen(self) -> None:
        column = self.address(self.instruction["constant"])
        self.write(lambda word: self.lanes.load_column(column, word, BOOL))

    def operate(self, operation: Function) -> None:
        lanes, numbers = self.lanes, self.instructions.operands
        sources = {each: self.operand(k) for k, each in enumerate(operation.parameters)}
        read = self.instructions.facts.read_by(operation)
        inputs = sorted(read & numbers.keys(), key=numbers.__getitem__)
        columns = {variable: self.address(numbers[variable]) for variable in inputs}

        def compute(word: Val) -> Val:
            def read_input(node: tree.Expression) -> Val:
                assert isinstance(node, tree.Read)
                return lanes.load_column(columns[node.variable], word, node.type)

            arguments = {
                parameter: lanes.load(source.at(word, I64), parameter.type)
                for parameter, source in sources.items()
            }
            return Body(self.code, lanes, read_input, self.unsure).function(operation, arguments)

        self.write(compute)


class _Interpreter:
    def __init__(self, code: Code, instructions: InstructionSet) -> None:
        self.code, self.instructions = code, instructions
        address, first, words, calls = code.arguments
        self.request = Request(code, address)
        addresses = self.request.scratch.pointer("addresses")
        self.calls = self.request.scratch.record("calls", CALL)
        self.next, self.calls_left = code.variable(first), code.variable(calls)
        self.dispatch = code.block()
        code.enter(self.dispatch)
        self.step = _Step(code, instructions, addresses, self.next.value, words)

    def write(self) -> None:
        code, step, handlers = self.code, self.step, self._handlers()
        self.next.value = step.instruction.at(1).address
        blocks = {number: code.block() for number in handlers}
        code.switch(step.instruction["handler"], blocks)
        for number, handle in handlers.items():
            code.move_to(blocks[number])
            handle()
            code.jump(self.dispatch)
        code.move_to(step.unsure)
        code.give(code.zero(PTR))

    def _handlers(self) -> dict[int, Callable[[], None]]:
        """For each handler that this job can need, the function that writes it."""
        instructions, step = self.instructions, self.step
        handlers: dict[int, Callable[[], None]] = {STOP: self._stop}
        if instructions.job.vocabulary.adfs:
            handlers[RETURN] = self._return
        for number in instructions.leaf_handlers:
            handlers[number] = step.fill if number == FILL else step.widen
        for operation, number in instructions.handlers.items():
            handlers[number] = partial(self._operate, operation, number)
        return handlers

    def _stop(self) -> None:
        self.code.give(self.step.instruction.address)

    def _operate(self, operation: Function, number: int) -> None:
        step, module = self.step, self.code.module
        if isinstance(operation.body, tree.RunBranch):
            self._call(operation.body.branch)
        elif number < _MOST_INLINED:
            step.operate(operation)
        else:
            with Code(module, f"handler{number}", I1, [PTR, PTR, I64], "noinline") as code:
                outlined = _Step(code, self.instructions, *code.arguments)
                outlined.operate(operation)
                code.give(False)
                code.move_to(outlined.unsure)
                code.give(True)
            arguments = step.addresses, step.instruction.address, step.words
            self.code.jump_if(self.code.call(code.function, *arguments), step.unsure, likely=False)

    def _call(self, branch: int) -> None:
        step = self.step
        self.calls_left.value -= 1
        must_stop = cancelled(self.request, step.words * 4) | (self.calls_left.value < 0)
        self.code.jump_if(must_stop, step.unsure, likely=False)
        parameters = self.instructions.job.vocabulary.branches[branch].parameters
        for position, parameter in enumerate(parameters):
            place = step.addresses.at(self.instructions.operands[parameter], PTR)
            place.store(step.operand(position))
        self.calls.at(branch)["caller"] = step.instruction.address
        self.next.value = self.calls.at(branch).pointer("entry")

    def _return(self) -> None:
        step = self.step
        call = self.calls.at(step.instruction["result"].to(I64))
        caller = call.record("caller", self.instructions.layout)
        source = step.operand(0)
        step.write(lambda word: step.lanes.load(source.at(word, I64), INT), caller["result"])
        self.next.value = caller.at(1).address
