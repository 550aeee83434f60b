"""The state of the scalar machine during a case: its variables and its calls of the host."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy

from llvmlite import ir

from ...abi import Status
from ...emit.code import Code, Var
from ...emit.values import I64, PTR, Operand, Val
from ...errors import Cause
from ...runtime import cells
from ...runtime.cells import CELL_TYPE, byte_size, ir_type
from ...runtime.context import Context, cancelled
from ...runtime.literals import Literals
from ...tracing.events import Event
from ...typed.expressions import Function, Variable
from ...types import INT, Type
from ...types.layout import CELL
from ..facts import Facts
from ..request import Request
from .control import Control, Handlers
from .nodes import Layout, Nodes

_HOST = ir.FunctionType(I64, [PTR])
_WORK_PER_HOST_CALL = 1_000


class Machine:
    def __init__(self, code: Code, facts: Facts, handlers: Handlers, literals: Literals) -> None:
        self.code, self.facts, self.job, self.literals = code, facts, facts.job, literals
        self.request = Request(code, code.arguments[0])
        self.is_traced = self.job.traced
        self.candidate = code.arguments[1]
        self.case = code.local(I64)
        scratch = self.request.scratch
        registers = scratch.pointer("registers")
        self.context = Context(code, registers, counts_changes=facts.counts_changes)
        self.control = Control(code, handlers, scratch.pointer("stack"))
        self.nodes = Nodes(Layout(facts), scratch.pointer("nodes"))
        self.braked_tests_left = code.variable(0)
        self.work = code.variable(0)
        """The nodes run and the steps taken so far, less any that were only charged for."""
        self.results = {branch: code.local(CELL_TYPE) for branch, _ in self.job.graded}
        """What each branch whose nearness may be asked for has given in this case."""
        states = [state.variable for state in self.job.states]
        self._states = {
            each: code.local(ir_type(each.type))
            for each in states
            if each not in self.nodes.layout.cells
        }
        self.numbers = {each: n for n, each in enumerate(self.job.variables)}

    def place(self, variable: Variable) -> Var:
        """Where a variable that is not local is read."""
        if variable in self._states:
            return self._states[variable]
        if variable in self.nodes.layout.cells:
            return self.nodes.value(self.nodes.layout.cells[variable], variable.type)
        return self.in_table(self.numbers[variable], variable.type)

    def in_table(self, column: Operand, type_: Type) -> Var:
        stored = ir_type(type_)
        return Var(self.request.column(column).at(self.case.value * byte_size(stored)), stored)

    def bind(self, variable: Variable, value: Val) -> None:
        """Set an input or an ADF's parameter. It is kept boxed, to serve slots of Any too."""
        self.cell(variable).value = cells.box(self.code, value, variable.type)

    def cell(self, variable: Variable) -> Var:
        return self.nodes.cell(self.nodes.layout.cells[variable])

    def argument(self, operation: Function, parameter: Variable) -> Val:
        """The value that the running node's child has left for this parameter."""
        node = self.nodes[self.control.node.value]
        source = node.field("sources", operation.parameters.index(parameter))
        return self.nodes.value(source.value.to(I64), parameter.type).value

    def bind_lambda(self, operation: Function, parameter: Variable, values: list[Val]) -> None:
        """Set the variables of the lambda that the running node has for this parameter."""
        offset = self.nodes.lazy_argument(
            self.control.node.value, operation.parameters.index(parameter)
        )
        for place, (value, type_) in enumerate(zip(values, parameter.takes, strict=True)):
            cell = self.nodes.cell(offset + self.nodes.layout.variable(place))
            cell.value = cells.box(self.code, value, type_)

    def note_reached(self, offset: Val) -> None:
        if self.facts.notes_reach:
            self.nodes[offset]["was_reached"] = 1

    def within_routine(self, code: Code, context: Context) -> Machine:
        """The machine as a native function sees it, which may use only its code and context."""
        inner = copy(self)
        inner.code, inner.context, inner.is_traced = code, context, False
        return inner

    @contextmanager
    def deeper(self) -> Iterator[None]:
        """Count a recursive call. Between two of these, the stack grows by a known amount."""
        self.context.registers["calls"] -= 1
        self.context.stop_if(self.context.registers["calls"] < 0, Cause.RECURSION)
        overflow = self.control.top.value.to(I64) > self.request.scratch["stack_end"]
        self.context.stop_if(overflow, Cause.MEMORY)
        yield
        self.context.registers["calls"] += 1

    def record(self, column: int, value: Val) -> None:
        with self.code.when(self.request["outputs"].ne(0), likely=False):
            self.request.output(column, self.candidate, self.case.value, value.type).value = value

    def tell_host(self, event: int, *values: tuple[Val, Type]) -> Val:
        """Call the host with these values in cells, and give the first cell as it leaves it."""
        exchange = self.request.scratch.pointer("exchange")
        exchange.store(self.code.constant(event))
        for index, (value, type_) in enumerate(values, 1):
            exchange.at(index * CELL.itemsize).store(cells.box(self.code, value, type_))
        host = self.code.builder.inttoptr(self.request["host"].ir, _HOST.as_pointer())
        answer = self.code.call(host, exchange)
        self.context.stop_if(answer.ne(Status.DONE), -Status.HOST_FAILED)
        self.context.stop_if(cancelled(self.request, _WORK_PER_HOST_CALL), -Status.CANCELLED)
        return exchange.at(CELL.itemsize).load(CELL_TYPE)

    def trace(self, event: Event, *values: tuple[Val, Type]) -> None:
        if self.is_traced:
            self.tell_host(event, *values)

    def trace_variable(self, variable: Variable, value: Val) -> None:
        number = self.code.constant(self.numbers[variable])
        self.trace(Event.VARIABLE, (number, INT), (value, variable.type))
