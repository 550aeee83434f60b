"""The edits that `auto` makes, each with its share of the draws."""

from __future__ import annotations

import math

import numpy as np

from ..jit import Floats, kernel
from ..jit.intrinsics import bits_of, float_of
from ..numeric.random import Random, below, normal, uniform
from ..trees.grammar import Grammar, Shape, start_rule, write_tree
from ..trees.pool import append
from ..trees.space import Op, Space, draw_symbol, is_continuous, op_at, within_range
from ..trees.tree import Tree, branch, depth, size, subtree, write
from .editing import Editor, Workshop, grammar_of, propose, propose_draft
from .hvl import substitute
from .mutation import hoist
from .points import EITHER, NOWHERE, any_subtree, pick, sort_of

_WRAP_LEAVES, _WRAP_TREES, _WRAP_COPY, _CROSS, _SUBSTITUTE, _HOIST, _REGROW, _RENEW = range(8)
_SHARES = (20, 22, 15, 28, 9, 19, 23, 2)
_SHAPES = (Shape(0, 0), Shape(1, 1), Shape(1, 2), Shape(1, 3))
_SUBTREE_SIZE, _BRANCH_SIZE = 5, 12
"""The most nodes of a new subtree, and of a new branch."""


class Moves(Editor):
    edges: Floats
    grammar: Grammar
    move: int

    def __init__(self, space: Space) -> None:
        edges, grammar = np.cumsum(_SHARES) / sum(_SHARES), grammar_of(space, _SHAPES)
        super().__init__(edit=edit_by_move, edges=edges, grammar=grammar)


@kernel
def draw_move(moves: Moves, shop: Workshop) -> bool:
    """Choose what `edit` will do, and tell whether that needs a mate."""
    moves.move, spin = 0, uniform(shop.rng)
    while spin >= moves.edges[moves.move]:
        moves.move += 1
    return moves.move == _CROSS


@kernel
def make_move(moves: Moves, shop: Workshop) -> bool:
    draw_move(moves, shop)
    return moves.edit(moves, shop)


@kernel
def edit_by_move(moves: Moves, shop: Workshop) -> bool:
    move, cut = moves.move, any_subtree(shop, shop.parent)
    if move <= _WRAP_COPY:  # with a second chance to be at a leaf
        return _wrap(moves, shop, cut if size(cut) == 1 else any_subtree(shop, shop.parent))
    if move == _CROSS:
        node = pick(shop, shop.mate, sort_of(shop, cut), EITHER)
        return node != NOWHERE and propose(shop, cut, subtree(shop.mate, node))
    if move == _HOIST:
        return hoist(shop, cut)
    if move != _SUBSTITUTE:
        cut = cut if move == _REGROW else branch(shop.parent, cut.start)
        most = _SUBTREE_SIZE if move == _REGROW else _BRANCH_SIZE
        shape = below(shop.rng, moves.grammar.shapes)
        return _grow(moves, shop, sort_of(shop, cut), shape, most, 0) and propose_draft(shop, cut)
    op = op_at(shop.space, cut.pool, cut.start)
    if is_continuous(op) and below(shop.rng, 4):
        value = _nudged(shop.space, shop.rng, op, float_of(cut.pool.values[cut.start]))
        append(shop.draft, cut.pool.ops[cut.start], bits_of(value), 0)
        return propose_draft(shop, cut)
    return substitute(shop, cut)


@kernel
def _wrap(moves: Moves, shop: Workshop, cut: Tree) -> bool:
    """Put a function above the subtree, which becomes one of its arguments if the sorts allow.

    The others are leaves, small new trees, or leaves and a copy from the parent, by the move.
    """
    space, rng, sort = shop.space, shop.rng, sort_of(shop, cut)
    symbols = space.sorts[sort]
    if symbols.first_function == symbols.end:
        return False
    opcode = draw_symbol(space, rng, symbols.first_function, symbols.end)
    op = space.ops[opcode]
    home, other = _slot_for(shop, op, sort), below(rng, max(op.arity - 1, 1))
    other += other >= home >= 0
    append(shop.draft, opcode, 0, 0)
    for slot in range(op.arity):
        wanted, node = space.arguments[op.arguments + slot], NOWHERE
        if slot == home:
            node = cut.start
        elif slot == other and moves.move == _WRAP_COPY:
            node = pick(shop, shop.parent, wanted, EITHER)
        if node == NOWHERE:
            shape = below(rng, moves.grammar.shapes) if moves.move == _WRAP_TREES else 0
            if not _grow(moves, shop, wanted, shape, _SUBTREE_SIZE, 1):
                return False
        else:
            part = subtree(shop.parent, node)
            write(shop.draft, part, 1 - depth(part))
    return propose_draft(shop, cut)


@kernel
def _slot_for(shop: Workshop, op: Op, sort: int) -> int:
    """Draw one of the symbol's slots that takes the sort, or give NOWHERE."""
    chosen, found = NOWHERE, 0
    for slot in range(op.arity):
        if shop.space.arguments[op.arguments + slot] == sort:
            found += 1
            chosen = slot if below(shop.rng, found) == 0 else chosen
    return chosen


@kernel
def _grow(moves: Moves, shop: Workshop, sort: int, shape: int, most: int, level: int) -> bool:
    grammar = moves.grammar
    rule = start_rule(grammar, sort, shape)
    if rule < 0:
        return False
    room = min(max(most, grammar.rules[rule].least_size), shop.space.size - shop.draft.used)
    return write_tree(shop, grammar, rule, shop.draft, level, room)


@kernel
def _nudged(space: Space, rng: Random, op: Op, value: float) -> float:
    """Scale a constant at random, by anything from a fraction of a percent to several times."""
    spread = 2.0 * math.exp(-6.0 * uniform(rng))
    return within_range(space, op, value * math.exp(spread * normal(rng)))
