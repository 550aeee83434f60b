"""The one function that holds the harness, every primitive and every helper."""

from __future__ import annotations

import math
from functools import partial

import numpy as np

from ...abi import APPLICATION, LANES, Status
from ...builtins import Effect
from ...builtins.random import start_stream
from ...emit.code import Code, IrFunction, Module, Struct, Var
from ...emit.values import F64, I64, PTR, Val
from ...errors import Cause
from ...runtime import cells, nearness
from ...runtime.context import STEPS_PER_POLL
from ...runtime.literals import Literals
from ...runtime.nested import copied
from ...runtime.vectors import Elements, place_vector
from ...tracing.events import Event
from ...typed.expressions import Function
from ...types import INT, UNIT, Reference, Scalar, Type
from ...types.layout import HEADER
from ..facts import Facts
from .applying import write_application
from .body import Bodies
from .control import AFTER_CONSTANTS, Handlers
from .dead_code import invariant_leaf
from .link import hoists_constants
from .machine import Machine
from .memoize import Answers, memoize
from .nodes import NOTHING, PASS, cell_offset

OUTCOMES = np.dtype(
    [("errors", np.float64, LANES), ("causes", np.int64, LANES), ("credits", np.float64, LANES)]
)
"""What became of each of a few cases. The error of one that faulted is NaN."""

_UNLIMITED = 2**62
_WORK_OF_NEARNESS = 8


def write_run_cases(
    module: Module, facts: Facts, handlers: Handlers, literals: Literals, answers: Answers
) -> tuple[IrFunction, int]:
    """Write `run_cases(request, candidate, start, count)`; give it and its largest frame's size."""
    with Code(module, "run_cases", I64, [PTR, I64, I64, I64], "noinline") as code:
        machine = Machine(code, facts, handlers, literals)
        bodies = Bodies(machine, {})
        answer_of = answers.cleared(machine.request.scratch)
        _write_case_loop(machine, bodies, *code.arguments[2:])
        for operation in dict.fromkeys(facts.runs_as.values()):
            if not invariant_leaf(operation) and operation not in facts.lambdas:
                _write_operation(machine, bodies, operation, answer_of.get(operation))
        machine.control.handle(PASS)
        machine.control.go(machine.nodes[machine.control.node.value].field("next"))
        bodies.write_outlined()
        machine.control.close()
    return code.function, machine.control.largest_frame


def _write_case_loop(machine: Machine, bodies: Bodies, start: Val, count: Val) -> None:
    code, registers, scratch = machine.code, machine.context.registers, machine.request.scratch
    registers["request"] = machine.request.address
    machine.case.value, row_faulted = start, None
    most_work, candidate = (
        machine.request["most_work"],
        machine.request.candidate(machine.candidate),
    )
    spare = most_work.eq(0).select(_UNLIMITED, most_work - candidate["work"])
    steps = machine.request.table["steps"].min(spare + 1)
    application = machine.request.record("application", APPLICATION)
    if machine.job.applies:
        with code.when(machine.request["application"].ne(0)):
            row_faulted = write_application(machine, application, partial(_bind_inputs, machine))

    if hoists_constants(machine.facts):
        _run_constants(machine)

    def conclude(error: Val | float, cause: Val | int) -> None:
        outcomes = scratch.record("outcomes", OUTCOMES)
        outcomes.field("errors", machine.case.value - start).value = error
        outcomes.field("causes", machine.case.value - start).value = cause

    with code.loop() as done:
        concluded = code.block()
        _begin_case(machine, bodies, steps)
        conclude(bodies.function(machine.job.harness, {}), 0)
        if machine.job.graded:
            with code.when(machine.request.wants_nearness):
                outcomes = scratch.record("outcomes", OUTCOMES)
                outcomes.field("credits", machine.case.value - start).value = _credit(machine)
        code.jump(concluded)

        code.move_to(machine.context.stop)
        with code.when(registers["stopped"] < 0):
            code.give(-registers["stopped"])
        if row_faulted:
            with code.when(machine.request["application"].ne(0)):
                machine.work.value += application["steps"] - machine.context.steps_left.max(0)
                code.jump(row_faulted)
        conclude(math.nan, registers["stopped"])
        with code.when(
            registers["stopped"].eq(Cause.STEPS) & (steps < machine.request.table["steps"])
        ):
            machine.work.value = machine.work.value.max(spare + 1)  # this was no fault of its own

        code.enter(concluded)
        machine.work.value += steps - machine.context.steps_left.max(0)
        machine.case.value += 1
        code.jump_if((machine.case.value >= start + count) | (machine.work.value > spare), done)
    candidate["work"] += machine.work.value
    candidate["abandoned"] = (machine.work.value > spare).to(I64)
    code.give(Status.DONE)


def _run_constants(machine: Machine) -> None:
    """Work out the program's constant subtrees, unless that was done for earlier cases."""
    control, scratch = machine.control, machine.request.scratch
    entry = Var(scratch.pointer("constants"), I64)
    with machine.code.when(entry.value.ne(NOTHING)):
        control.top.value = scratch.pointer("stack")
        control.call(AFTER_CONSTANTS, [], lambda: control.go(entry))
        scratch.pointer("constants").store(machine.code.constant(NOTHING))


def _credit(machine: Machine) -> Val:
    """What the nearness of the case's results takes off its error."""
    code = machine.code
    total = code.constant(0.0, F64)
    for branch, output in machine.job.graded:
        expected = machine.place(output).value
        if isinstance(output.type, Reference):
            machine.work.value += _WORK_OF_NEARNESS + Struct(expected, HEADER)["length"]
        boxed = cells.box(code, expected, output.type)
        total += nearness.credit(nearness.of_cells(code, machine.results[branch].value, boxed))
    return total


def _begin_case(machine: Machine, bodies: Bodies, steps: Val) -> None:
    context, request, facts = machine.context, machine.request, machine.facts
    registers, table = context.registers, request.table
    machine.control.top.value = request.scratch.pointer("stack")
    registers["stopped"], registers["heap"] = 0, request.scratch["arena"]

    context.fuel.value = registers["memory"] = _UNLIMITED  # copying the inputs is free
    _bind_inputs(machine)
    context.note_change()  # no answer is reused from the case before

    context.fuel.value = steps.min(STEPS_PER_POLL)
    registers["reserve"] = steps - context.fuel.value
    registers["memory"], registers["calls"] = table["memory"], table["calls"]
    machine.braked_tests_left.value = table["loops"]
    if Effect.RANDOM in facts.effects:
        start_stream(context, table["seed"], machine.case.value)

    for state in machine.job.states:
        initialiser = Function.of(state.variable.name, (), state.initial)
        machine.place(state.variable).value = value = bodies.function(initialiser, {})
        machine.trace_variable(state.variable, value)


def _bind_inputs(machine: Machine) -> None:
    """Bind a case's inputs, with a loop for each type so that thousands of them cost no code."""
    code, facts = machine.code, machine.facts
    inputs = [variable for variable in machine.job.inputs if variable in facts.read]
    for type_ in dict.fromkeys(variable.type for variable in inputs):
        alike = [variable for variable in inputs if variable.type == type_]
        numbers = code.table(np.array([machine.numbers[variable] for variable in alike], np.int64))
        with code.count(0, len(alike)) as index:
            number = numbers.item(index, I64)
            value = machine.in_table(number, type_).value
            if facts.may_be_written(type_):
                value = _private_copy(machine, value, type_)
            machine.nodes.cell(cell_offset(number)).value = cells.box(code, value, type_)
            machine.trace(Event.VARIABLE, (number, INT), (value, type_))


def _private_copy(machine: Machine, value: Val, type_: Type) -> Val:
    if not isinstance(type_, Reference) or not isinstance(type_.element, Scalar):
        return cells.unbox(copied(machine.context, cells.box(machine.code, value, type_)), type_)
    source = Elements(machine.context, value, cells.ir_type(type_.element))
    address = place_vector(machine.context, source.length, source.stride)
    copy = Elements(machine.context, address, source.element)
    machine.code.copy(copy[0].address, source[0].address, source.length * source.stride)
    return copy.address


def _write_operation(
    machine: Machine, bodies: Bodies, operation: Function, answer: Struct | None
) -> None:
    control, layout = machine.control, machine.nodes.layout
    control.handle(control.handlers.first_of(operation))
    machine.work.value += 1
    run = partial(bodies.operation, operation)
    value = memoize(machine, operation, answer, run) if answer else run()
    node = control.node.value
    if operation.result != UNIT:
        machine.nodes.value(node, operation.result).value = value
    if machine.job.traced:
        index = (node - layout.first_node) / layout.record.itemsize
        machine.trace(Event.NODE, (index, INT), (value, operation.result))
    control.go(machine.nodes[node].field("next"))
