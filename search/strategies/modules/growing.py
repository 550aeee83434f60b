"""Random programs that may call modules.

A `Grammar` cannot draw these: Python works out its weights in advance, from a fixed vocabulary,
while kernels add modules as the search runs. So the levels above the last are drawn here, and a
program that turns out too large is drawn again.
"""

from __future__ import annotations

from ...jit import kernel
from ...numeric.random import below
from ...operators.editing import Workshop
from ...trees.grammar import add_random, pack_hole, start_rule, unpack_hole, write_tree
from ...trees.pool import Pool, clear, enrol
from ...trees.space import draw_symbol, write_node
from ...trees.tree import Tree
from .library import Library
from .unfolding import EVERY_CALL, unfold


@kernel
def add_grown(library: Library, shop: Workshop, tallest: int, pool: Pool) -> None:
    """Add a program by Koza's grow method, a level shorter each time that it is over the limits."""
    space, start = library.space, pool.used
    for ceiling in range(min(tallest, space.height), 0, -1):
        fits = True
        for branch in range(space.branches):
            fits = fits and _grow(library, shop, space.branch_sorts[branch], ceiling, pool)
        clear(shop.draft)
        if fits and unfold(library, Tree(pool, start, pool.used), EVERY_CALL, shop.draft):
            enrol(pool, start)
            return
        pool.used = start
    add_random(shop, shop.fresh, pool)


@kernel
def _grow(library: Library, shop: Workshop, sort: int, tallest: int, pool: Pool) -> bool:
    space, holes, end = library.space, shop.nodes, pool.used + library.space.size
    holes[0], open_holes = pack_hole(sort, 0), 1
    while open_holes:
        open_holes -= 1
        sort, level = unpack_hole(holes[open_holes])
        room = end - pool.used - open_holes
        if level == tallest:
            if not write_tree(shop, shop.stubs, start_rule(shop.stubs, sort, 0), pool, level, room):
                return False
            continue
        opcode = _draw(library, shop, sort, level == 0)
        op = space.ops[opcode]
        if op.arity >= room:
            return False
        write_node(space, shop.rng, pool, opcode, level)
        for slot in range(op.arguments + op.arity - 1, op.arguments - 1, -1):
            holes[open_holes] = pack_hole(space.arguments[slot], level + 1)
            open_holes += 1
    return True


@kernel
def _draw(library: Library, shop: Workshop, sort: int, is_root: bool) -> int:
    """Draw a symbol or module of the sort, but no leaf at the root if there are functions."""
    symbols = library.space.sorts[sort]
    first = symbols.first
    if is_root and symbols.first_function < symbols.end:
        first = symbols.first_function
    choices = symbols.end - first
    chosen = draw_symbol(library.space, shop.rng, first, symbols.end)
    for module in range(library.first_module, library.first_module + library.made):
        if library.ops[module].sort == sort:
            choices += 1
            chosen = module if below(shop.rng, choices) == 0 else chosen
    return chosen
