"""A program as the scalar machine holds it: a record for each node."""

from __future__ import annotations

from typing import TypeVar

import numpy as np

from ...emit.code import Struct, Var
from ...emit.values import I32, I64, Operand, Val
from ...errors import Error
from ...runtime.cells import CELL_TYPE, ir_type
from ...typed.expressions import Lambda, Role
from ...types import Type
from ...types.layout import CELL
from ..facts import Facts

N = TypeVar("N", int, Val)

NOTHING, PASS = 0, 1
"""Handlers that no function has. A `next` of NOTHING means "as the node that it names", and an
entry of NOTHING that there is nothing to run. PASS goes straight on."""
NIL_CELL = 0
_STATES_IN_REGISTERS = 16


def target(handler: Operand, node: Val) -> Val:
    """Where to go on: a handler in the low half of a word, a node's offset in the high half."""
    return (node << 32) | handler


def handler_of(where: Val) -> Val:
    return where.to(I32)


def node_of(where: Val) -> Val:
    return where >> 32


def cell_offset(number: N) -> N:
    """The offset of a variable's cell, given its number. An input has the number of its column."""
    return (number + 1) * CELL.itemsize


class Layout:
    """The `nodes` region: a cell for nil and for each variable kept in memory, then records."""

    def __init__(self, facts: Facts) -> None:
        job = facts.job
        self.arity = arity = max(
            (len(operation.parameters) for operation in facts.operations), default=0
        )
        lambdas = [each.body for each in facts.lambdas if isinstance(each.body, Lambda)]
        self.most_bound = max((len(each.parameters) for each in lambdas), default=0)
        """The most variables that a lambda of a program has."""
        self.record = np.dtype(
            [
                ("cell", np.int64, 2),  # the node's value, once it has run
                ("next", np.int64),
                ("entries", np.int64, (arity,)),  # where each lazy argument starts
                ("sources", np.int32, (arity,)),  # the offset of the cell of each argument
                # What the node's parent needs to know, to be linked.
                ("source", np.int32),
                ("end", np.int32),
                ("summary", np.int32),
                ("was_reached", np.int32),  # 0 for a branch or lazy argument that has yet to run
                ("entry", np.int64),
                ("lazy", np.int32, (arity,)),  # the offset of each lazy argument
                *([("parent", np.int64)] if facts.saves_only_ancestors else ()),
                ("bound", np.int64, (2 * self.most_bound,)),  # a lambda's variables, in cells
            ],
            align=True,
        )
        variables = list(job.columns)
        variables += [each for branch in job.vocabulary.branches for each in branch.parameters]
        variables += [state.variable for state in job.states[_STATES_IN_REGISTERS:]]
        self.cells = {
            variable: cell_offset(number)
            for number, variable in enumerate(variables)
            if number >= len(job.columns) or variable.role is Role.INPUT
        }
        self.first_node = cell_offset(len(variables))

    def variable(self, place: N) -> N:
        """Where in a lambda's record the cell of its variable at this place is."""
        assert self.record.fields is not None
        return place * CELL.itemsize + int(self.record.fields["bound"][1])

    def bytes_for(self, nodes: int) -> int:
        size = self.first_node + nodes * self.record.itemsize
        if size >= 2**32:  # offsets have 32 bits
            raise Error(f"a program of {nodes:,} nodes is too large to run")
        return size


class Nodes:
    def __init__(self, layout: Layout, base: Val) -> None:
        self.layout = layout
        self.base = base

    def __getitem__(self, offset: Operand) -> Struct:
        return Struct(self.base.at(offset), self.layout.record)

    def value(self, offset: Operand, type_: Type) -> Var:
        return Var(self.base.at(offset), ir_type(type_))

    def lazy_argument(self, node: Val, index: int) -> Val:
        """The offset of a node's argument, which must be a lazy one."""
        return self[node].field("lazy", index).value.to(I64)

    def cell(self, offset: Operand) -> Var:
        return Var(self.base.at(offset), CELL_TYPE)
