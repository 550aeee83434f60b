"""Finding, for each variable in a program, the cell in its lambda's record that holds it.

    (map (fn (x) (fold (fn (y z) (+ y x)) 0 v)) v)
          ↑              ↑───────────┘ │
          └────────────────────────────┘

Such a leaf never runs: its parent reads that cell. One pass from the root keeps the open lambdas
as a chain through their records, in two fields that linking fills only afterwards.
"""

from __future__ import annotations

import numpy as np

from ...emit.code import Code, Struct
from ...emit.values import I32, I64, Val
from ...typed.vocabulary import Kind
from ...types import Arrow, Type
from ...types.functions import MOST_VARIABLES
from ..facts import Facts
from ..request import Genome
from .nodes import Nodes

_SYMBOL = np.dtype(
    [
        ("arity", np.int8),
        ("binds", np.int8),  # how many variables, if it is a lambda
        ("names", np.int16),  # the number of its type if it is a variable, and otherwise 0
        ("types", np.int16, MOST_VARIABLES),  # the number of the type of each that it binds
    ]
)
_OUTER, _HOLES, _OPCODE = "end", "entry", "summary"
_NO_LAMBDA = 0


def resolve_variables(facts: Facts, program: Genome, nodes: Nodes, code: Code) -> None:
    """Set the `source` of every variable's record."""
    symbols, layout = Struct(code.table(_symbol_table(facts)), _SYMBOL), nodes.layout
    innermost, holes = code.variable(_NO_LAMBDA), code.variable(0)
    with code.count(0, program.size) as index:
        offset = index * layout.record.itemsize + layout.first_node
        symbol, node = symbols.at(program.op(index)), nodes[offset]
        with code.loop() as done:  # close the lambdas whose bodies have ended
            code.jump_if(innermost.value.eq(_NO_LAMBDA), done)
            code.jump_if(holes.value >= nodes[innermost.value][_HOLES], done)
            innermost.value = nodes[innermost.value][_OUTER].to(I64)
        with code.when(symbol["binds"].ne(0)):
            node[_OUTER], node[_HOLES] = innermost.value.to(I32), holes.value
            node[_OPCODE], innermost.value = program.op(index).to(I32), offset
        with code.when(symbol["names"].ne(0)):
            wanted = symbol["names"], program.value(index)
            node["source"] = _find(code, nodes, symbols, innermost.value, *wanted).to(I32)
        holes.value += symbol["arity"].to(I64) - 1


def _find(code: Code, nodes: Nodes, symbols: Struct, start: Val, type_: Val, skip: Val) -> Val:
    """The offset of the variable of a type that has `skip` others bound inside it."""
    holder, left, found = code.variable(start), code.variable(skip), code.local(I64)
    with code.loop() as done:
        lambda_ = symbols.at(nodes[holder.value][_OPCODE].to(I64))
        with code.count(lambda_["binds"].to(I64) - 1, -1, -1) as place:
            found.value = holder.value + nodes.layout.variable(place)
            left.value -= lambda_.field("types", place).value.eq(type_).to(I64)
            code.jump_if(left.value < 0, done)
        holder.value = nodes[holder.value][_OUTER].to(I64)
    return found.value


def _symbol_table(facts: Facts) -> np.ndarray[tuple[int], np.dtype[np.void]]:
    symbols = facts.job.vocabulary.symbols
    numbers: dict[Type, int] = {}
    table = np.zeros(len(symbols), _SYMBOL)
    table["arity"] = [len(symbol.arguments) for symbol in symbols]
    for row, symbol in zip(table, symbols, strict=True):
        if symbol.kind is Kind.VARIABLE:
            row["names"] = numbers.setdefault(symbol.type, 1 + len(numbers))
        elif isinstance(symbol.type, Arrow):
            row["binds"] = len(bound := symbol.type.parameters)
            row["types"][: len(bound)] = [numbers.setdefault(t, 1 + len(numbers)) for t in bound]
    return table
