"""Keeping every variable inside a lambda that binds it, however its subtree has been moved."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from sexpr.typed.vocabulary import Kind, Symbol
from sexpr.types import Arrow

from ..jit import Array, Ints, Shorts, Struct, kernel

_NO_VARIABLE = -1


class Naming(Struct):
    """What one symbol has to do with variables."""

    type: int
    """The number of a variable's type."""
    first_stand_in: int
    stand_ins: int
    """How many leaves can take a variable's place."""


class Scopes(Struct):
    is_state = False

    symbols: int
    """The number of symbols, or 0 if programs have no lambdas."""
    naming: Array[Naming]
    types: int
    binds: Ints
    """For each symbol and type, how many variables it binds."""
    stand_ins: Ints
    """The opcode and then the value of each of those leaves."""

    def __init__(self, symbols: Sequence[Symbol] = (), leaves: Mapping[int, int] = {}) -> None:
        """`leaves` gives a value for the opcode of each leaf that is not a variable."""
        variables = dict.fromkeys(each.type for each in symbols if each.kind is Kind.VARIABLE)
        numbers = {type_: number for number, type_ in enumerate(variables)}
        symbols = symbols if variables else ()
        naming, stand_ins, binds = [], list[int](), list[int]()
        for symbol in symbols:
            is_variable = symbol.kind is Kind.VARIABLE
            fitting = [op for op in leaves if is_variable and symbols[op].sort == symbol.sort]
            type_ = numbers[symbol.type] if is_variable else _NO_VARIABLE
            naming.append((type_, len(stand_ins), len(fitting)))
            stand_ins += [word for op in fitting for word in (op, leaves[op])]
            bound = symbol.type.parameters if isinstance(symbol.type, Arrow) else ()
            binds += map(bound.count, numbers)
        super().__init__(
            symbols=len(symbols),
            naming=Naming.array_of(naming),
            types=len(numbers),
            binds=np.array(binds, np.int64),
            stand_ins=np.array(stand_ins, np.int64),
        )


@kernel
def rebind(scopes: Scopes, ops: Shorts, depths: Shorts, values: Ints, start: int, end: int) -> None:
    """Give each stray variable another of its type that is in sight, or else make it a leaf."""
    for node in range(start, end):
        if ops[node] >= scopes.symbols or scopes.naming[ops[node]].type == _NO_VARIABLE:
            continue
        naming, visible = scopes.naming[ops[node]], 0
        ancestor, depth = node, depths[node]
        while depth > 0 and ancestor > start and visible <= values[node]:
            ancestor -= 1
            if depths[ancestor] < depth:
                depth = depths[ancestor]
                if ops[ancestor] < scopes.symbols:  # others are calls of modules
                    visible += scopes.binds[ops[ancestor] * scopes.types + naming.type]
        if visible:
            values[node] %= visible
        elif naming.stand_ins:
            place = naming.first_stand_in + 2 * ((node - start + values[node]) % naming.stand_ins)
            ops[node], values[node] = scopes.stand_ins[place], scopes.stand_ins[place + 1]
