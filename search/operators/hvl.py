"""Mutations of one node: O'Reilly's HVL-Mutate, and that of Juels and Wattenberg.

See sections 5.3 and 5.5.5 of O'Reilly, An Analysis of Genetic Programming, 1995.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from ..jit import kernel
from ..numeric.random import below
from ..trees.grammar import start_rule, write_tree
from ..trees.space import Space, draw_symbol, is_ephemeral, op_at, write_node
from ..trees.tree import Tree, depth, size, subtree, write
from .editing import Editor, Operator, Workshop, propose, propose_draft
from .points import any_subtree, sort_of

_SUBSTITUTE, _DELETE, _INSERT = range(3)


class _Hvl(Editor):
    inserts_leaves: bool


@dataclass(frozen=True)
class HVL(Operator):
    """Substitute, delete or insert at any node. Inserting a leaf replaces the subtree.

    Where a symbol has no substitute, the mutant is its parent, and still counts as a candidate.
    """

    name = "hvl"
    insertion: Literal["any", "functions"] = "any"

    def editor(self, space: Space) -> Editor:
        return _Hvl(edit=_hvl, inserts_leaves=self.insertion == "any")


@kernel
def _hvl(editor: _Hvl, shop: Workshop) -> bool:
    cut, action = any_subtree(shop, shop.parent), below(shop.rng, 3)
    if action == _INSERT:
        symbols = shop.space.sorts[sort_of(shop, cut)]
        first = symbols.first if editor.inserts_leaves else symbols.first_function
        return first < symbols.end and wrap(
            shop, cut, draw_symbol(shop.space, shop.rng, first, symbols.end), 0
        )
    if action == _DELETE and size(cut) > 1:
        return delete(shop, cut)
    return substitute(shop, cut) or propose(shop, cut, cut)


@kernel
def substitute(shop: Workshop, cut: Tree) -> bool:
    """Give the root another symbol with the same arguments, or an ephemeral another value."""
    space, old = shop.space, cut.pool.ops[cut.start]
    op = space.ops[old]
    choices = op.alternatives if is_ephemeral(op) else op.alternatives - 1
    if choices == 0:
        return False
    new = draw_symbol(space, shop.rng, op.first_alternative, op.first_alternative + choices)
    if new == old and not is_ephemeral(op):
        new = space.ranked[op.first_alternative + choices]
    write_node(space, shop.rng, shop.draft, new, depth(cut))
    write(shop.draft, Tree(cut.pool, cut.start + 1, cut.end), 0)
    return propose_draft(shop, cut)


@kernel
def delete(shop: Workshop, cut: Tree) -> bool:
    """Promote the largest argument that has the root's sort, choosing among equals at random."""
    node, largest, ties = cut.start + 1, 0, 0
    while node < cut.end:
        argument = subtree(cut, node)
        if sort_of(shop, argument) == sort_of(shop, cut) and size(argument) >= largest:
            ties = ties + 1 if size(argument) == largest else 1
            largest = size(argument)
            if below(shop.rng, ties) == 0:
                propose(shop, cut, argument)
        node = argument.end
    return ties > 0


@kernel
def wrap(shop: Workshop, cut: Tree, opcode: int, first_slot: int) -> bool:
    """Put a symbol above the subtree, which takes the next slot of its sort, if there is one."""
    space, op, placed = shop.space, shop.space.ops[opcode], False
    write_node(space, shop.rng, shop.draft, opcode, depth(cut))
    for slot in range(op.arity):
        sort = space.arguments[op.arguments + slot]
        if not placed and slot >= first_slot and sort == sort_of(shop, cut):
            write(shop.draft, cut, 1)
            placed = True
        elif not write_stub(shop, sort, depth(cut) + 1):
            return False
    return propose_draft(shop, cut)


@kernel
def write_stub(shop: Workshop, sort: int, level: int) -> bool:
    rule, room = start_rule(shop.stubs, sort, 0), shop.space.size - shop.draft.used
    return write_tree(shop, shop.stubs, rule, shop.draft, level, room)


@dataclass(frozen=True)
class JuelsWattenberg(Operator):
    """Juels and Wattenberg's mutation: any node becomes a leaf or a function, with even odds.

    Arguments that are left over are dropped at random, and missing ones are new leaves.
    """

    name = "juels-wattenberg"

    def editor(self, space: Space) -> Editor:
        return Editor(edit=_juels_wattenberg)


@kernel
def _juels_wattenberg(editor: Editor, shop: Workshop) -> bool:
    space, rng, cut = shop.space, shop.rng, any_subtree(shop, shop.parent)
    symbols = space.sorts[sort_of(shop, cut)]
    first, end = symbols.first, symbols.first_function
    if below(rng, 2):
        first, end = end, symbols.end
    if first == end:
        return False
    opcode = draw_symbol(space, rng, first, end)
    write_node(space, rng, shop.draft, opcode, depth(cut))
    op, node, unused = space.ops[opcode], cut.start + 1, op_at(space, cut.pool, cut.start).arity
    for slot in range(op.arity):
        sort, kept = space.arguments[op.arguments + slot], False
        while unused and not kept:
            argument = subtree(cut, node)
            kept = below(rng, unused) < op.arity - slot and sort_of(shop, argument) == sort
            if kept:
                write(shop.draft, argument, 0)
            node, unused = argument.end, unused - 1
        if not kept and not write_stub(shop, sort, depth(cut) + 1):
            return False
    return propose_draft(shop, cut)
