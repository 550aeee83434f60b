"""Finding the calls that are sure to give nil under dynamic typing, since an argument is wrong."""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from sexpr.lower.scalar.dead_code import required_types, summary, tags_of
from sexpr.types import ANY

from ..jit import Ints, Struct, kernel
from ..trees.space import Space
from ..trees.tree import Tree
from .editing import Workshop


class SoftTypes(Struct):
    """Sets of types, each as a bit for every tag that a value may have."""

    is_state = False

    is_needed: bool
    gives: Ints
    """For each opcode, the types that its value may have."""
    takes: Ints
    """For each opcode and slot, the types that its argument must have one of."""
    slots: int

    def __init__(self, space: Space) -> None:
        functions = [symbol.function for symbol in space.vocabulary.symbols]
        slots = max(len(function.parameters) for function in functions)
        rows = {}
        for function in dict.fromkeys(functions):
            required = required_types(function)
            takes = [tags_of(required.get(each, ANY)) for each in function.parameters]
            rows[function] = [summary(function), *takes, *[tags_of(ANY)] * (slots - len(takes))]
        table = np.array([rows[function] for function in functions], np.int64)
        super().__init__(
            is_needed=bool((table[:, 1:] != tags_of(ANY)).any()),
            gives=table[:, 0].copy(),
            takes=table[:, 1:].flatten(),
            slots=slots,
        )


soft_types_of = lru_cache(maxsize=16)(SoftTypes)


@kernel
def mismatches(types: SoftTypes, shop: Workshop, tree: Tree) -> int:
    """How many of the program's arguments can never have the type that their slot wants."""
    space, stack, found, top = shop.space, shop.nodes, 0, 0
    for node in range(tree.end - 1 if types.is_needed else -1, tree.start - 1, -1):
        opcode = tree.pool.ops[node]
        for slot in range(space.ops[opcode].arity):
            top -= 1
            found += stack[top] & types.takes[opcode * types.slots + slot] == 0
        stack[top] = types.gives[opcode]
        top += 1
    return found
