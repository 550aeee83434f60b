"""Expressions that only combine the values of their parts."""

from __future__ import annotations

from ...builtins import Effect
from ...emit.values import IrType, Val
from ...errors import Cause
from ...runtime import cells
from ...runtime.nested import copied
from ...runtime.vectors import Elements, new_vector
from ...tracing.events import Event
from ...typed import expressions as tree
from ...types import Reference, Type
from .machine import Machine


def combine(machine: Machine, node: tree.Expression, values: list[Val]) -> Val | None:
    match node:
        case tree.Apply():
            return _apply(machine, node, values)
        case tree.VectorOf():
            return _vector_of(machine, node, values)
        case tree.CallHost():
            return _call_host(machine, node, values)
        case tree.Box():
            return cells.box(machine.code, values[0], node.value.type)
        case tree.Is():
            return cells.holds(values[0], node.wanted)
        case tree.As():
            machine.context.stop_if(~cells.holds(values[0], node.type), Cause.TYPE)
            return cells.unbox(values[0], node.type)
        case tree.Record():
            machine.record(node.column, values[0])
            return values[0]
    raise NotImplementedError(node)


def _apply(machine: Machine, node: tree.Apply, values: list[Val]) -> Val | None:
    builtin, types = node.builtin, [argument.type for argument in node.arguments]
    if builtin.effects == Effect.NONE:
        return builtin.compute(values)
    arguments: list[Val | Elements] = []
    for value, type_, declared in zip(values, types, builtin.parameters, strict=True):
        if Effect.BOXED in builtin.effects:
            arguments.append(cells.box(machine.code, value, type_))
        elif isinstance(declared, Reference):
            arguments.append(Elements(machine.context, value, _element(type_)))
        else:
            arguments.append(value)
    result: Val | None = builtin.emit(machine.context, *arguments)
    if Effect.WRITES in builtin.effects:
        machine.trace(Event.WRITE, (values[0], types[0]))
    if result is not None and result.type == cells.CELL_TYPE:
        return cells.unbox(result, node.type)
    return result


def _element(type_: Type) -> IrType:
    assert isinstance(type_, Reference)
    return cells.ir_type(type_.element)


def _vector_of(machine: Machine, node: tree.VectorOf, values: list[Val]) -> Val:
    vector = new_vector(machine.context, _element(node.type), machine.code.constant(len(values)))
    for index, value in enumerate(values):
        vector[index].value = value
    return vector.address


def _call_host(machine: Machine, node: tree.CallHost, values: list[Val]) -> Val:
    number = [host.name for host in machine.job.hosts].index(node.name)
    types = [argument.type for argument in node.arguments]
    result = machine.tell_host(number, *zip(values, types, strict=True))
    machine.context.note_change()
    # The host keeps what it gave only until it is called again.
    return cells.unbox(copied(machine.context, result, strings_too=True), node.type)
