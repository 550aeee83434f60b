"""The entry for enumeration, which runs one small tree on rows of stored values.

    (take COLUMN COLUMN)    gives a new column, from the two at those addresses

A leaf with the job's `column` opcode holds an address, and stands for the word at each row of it.
The tree is linked and run as any program is, so it may hold lambdas and any pure primitive.
"""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from ...abi import FAULT, Status
from ...emit.code import Block, Struct
from ...emit.values import F64, I64, Val
from ...runtime.context import STEPS_PER_POLL
from ...runtime.storing import hash_of, stored
from ...types.layout import FLOAT_TAG, STRING_TAG, TRUE_TAG
from .machine import Machine

APPLIED = "applied"
"""The handler to which the root of such a tree leads."""
LEAF = np.dtype([("node", np.int64), ("column", np.int64)])

_WORK_OF_A_ROW = 2


def write_application(
    machine: Machine, application: Struct, bind_inputs: Callable[[], None]
) -> Block:
    """Write the loop over rows, and give the block to which a row that faults must jump."""
    code, control = machine.code, machine.control
    _list_columns(machine, application)
    application["row"], application["faults"] = application["first"], 0
    next_row, faulted, concluded = code.block(), code.block(), code.block()

    code.enter(next_row)
    with code.when(application["row"] >= application["below"]):
        code.jump(concluded)
    _load_columns(machine, application, faulted)
    _begin_row(machine, application, bind_inputs)
    control.go(machine.nodes[machine.nodes.layout.first_node].field("entry"))

    control.handle(control.handlers[APPLIED])
    machine.work.value += application["steps"] - machine.context.steps_left
    result = _result(machine, application)
    code.jump_if(result.eq(FAULT) | _is_unwanted(machine, application, result), faulted)
    application.pointer("results").at(application["row"], I64).store(result)
    application["row"] += 1
    code.jump(next_row)

    code.move_to(faulted)
    application.pointer("results").at(application["row"], I64).store(code.constant(FAULT))
    application["row"] += 1
    application["faults"] += 1
    code.jump_if(application["faults"] <= application["most_faults"], next_row)

    code.enter(concluded)
    rows = application["row"] - application["first"]
    application["work"] += machine.work.value + rows * _WORK_OF_A_ROW
    code.give(Status.DONE)
    return faulted


def _list_columns(machine: Machine, application: Struct) -> None:
    code, layout, program = machine.code, machine.nodes.layout, machine.request.program(0)
    leaves, count = machine.request.scratch.record("columns", LEAF), code.variable(0)
    with code.count(0, program.size) as index, code.when(program.op(index).eq(machine.job.column)):
        leaf = leaves.at(count.value)
        leaf["node"] = index * layout.record.itemsize + layout.first_node
        leaf["column"] = program.value(index)
        count.value += 1
    application["columns"] = count.value


def _load_columns(machine: Machine, application: Struct, faulted: Block) -> None:
    leaves, row = machine.request.scratch.record("columns", LEAF), application["row"]
    with machine.code.count(0, application["columns"]) as index:
        word = leaves.at(index).pointer("column").item(row, I64)
        machine.code.jump_if(word.eq(FAULT), faulted, likely=False)
        machine.nodes.base.at(leaves.at(index)["node"]).store(word)


def _begin_row(machine: Machine, application: Struct, bind_inputs: Callable[[], None]) -> None:
    context, request = machine.context, machine.request
    registers = context.registers
    machine.control.top.value = request.scratch.pointer("stack")
    registers["stopped"], registers["heap"] = 0, request.scratch["arena"]
    with machine.code.when(application["cases"].ne(0)):
        machine.case.value = application.pointer("cases").item(application["row"], I64)
        bind_inputs()
    context.note_change()
    context.fuel.value = application["steps"].min(STEPS_PER_POLL)
    registers["reserve"] = application["steps"] - context.fuel.value
    registers["memory"] = application["steps"].min(request.table["memory"])
    registers["calls"], machine.braked_tests_left.value = (
        request.table["calls"],
        request.table["loops"],
    )


def _result(machine: Machine, application: Struct) -> Val:
    """The root's value as a word that lasts. A Float that is not finite is a fault."""
    code, nodes, kind = machine.code, machine.nodes, application["tag"]
    source = nodes[nodes.layout.first_node]["source"].to(I64)
    word = code.variable(nodes.base.at(source).load(I64))
    word.value &= (kind <= TRUE_TAG).select(1, -1)
    with code.when(kind.eq(FLOAT_TAG)):
        word.value = (abs(word.value.view(F64)) < math.inf).select(word.value, FAULT)
    with code.when(kind >= STRING_TAG):
        end = (application["heap"] + application["room"]).min(application["heap_end"])
        word.value = stored(code, application.address, word.value, kind, end)
    return word.value


def _is_unwanted(machine: Machine, application: Struct, result: Val) -> Val:
    code, kind, row = machine.code, application["tag"], application["row"]
    differs = code.variable(result.ne(result))
    with code.when(application["wanted"].ne(0) & result.ne(FAULT)):
        wanted = application.pointer("wanted").item(row, I64)
        differs.value = result.ne(wanted)
        with code.when(kind.eq(FLOAT_TAG)):
            allowed = application.pointer("tolerances").item(row, F64)
            differs.value = abs(result.view(F64) - wanted.view(F64)) > allowed
        with code.when(kind >= STRING_TAG):
            differs.value = hash_of(result).ne(hash_of(wanted))
    return differs.value
