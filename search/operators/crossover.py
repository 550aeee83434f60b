"""Crossovers (O'Reilly, An Analysis of Genetic Programming, 1995, section 2.4).

The first point is anywhere in the parent, and the second is among the mate's nodes of its sort.
"""

from __future__ import annotations

from dataclasses import dataclass

from ..jit import kernel
from ..numeric.random import below
from ..settings.spec import Share
from ..trees.grammar import add_random
from ..trees.space import Space, op_at
from ..trees.tree import Tree, program, size, subtree
from .editing import Editor, Operator, Workshop, propose
from .points import (
    ANY_SORT,
    EITHER,
    NOWHERE,
    any_subtree,
    pick,
    pick_biased,
    pick_listed,
    sort_of,
)


@kernel
def _exchange(shop: Workshop, cut: Tree, mate: Tree, node: int) -> bool:
    return node != NOWHERE and propose(shop, cut, subtree(mate, node))


class _Biased(Editor):
    leaf_bias: float


@dataclass(frozen=True)
class Crossover(Operator):
    """Koza's crossover: each point is a leaf with probability `leaf_bias`, or else a function."""

    name = "gp-xo"
    is_crossover = True
    leaf_bias: Share = 0.1

    def editor(self, space: Space) -> Editor:
        return _Biased(edit=_biased, leaf_bias=self.leaf_bias)


@kernel
def _biased(editor: _Biased, shop: Workshop) -> bool:
    parent, mate, bias = shop.parent, shop.mate, editor.leaf_bias
    cut = subtree(parent, pick_biased(shop, parent, ANY_SORT, bias))
    return _exchange(shop, cut, mate, pick_biased(shop, mate, sort_of(shop, cut), bias))


@dataclass(frozen=True)
class HeadlessChicken(Operator):
    """Jones's control for crossover: the mate is a new random program."""

    name = "headless-chicken"
    leaf_bias: Share = 0.1

    def build(self, space: Space) -> Editor:
        return _Biased(edit=_headless, leaf_bias=self.leaf_bias)


@kernel
def _headless(editor: _Biased, shop: Workshop) -> bool:
    add_random(shop, shop.fresh, shop.draft)
    shop.mate = program(shop.draft, 0)
    return _biased(editor, shop)


@dataclass(frozen=True)
class FairCrossover(Operator):
    """A crossover in which every node is as likely a point as another."""

    name = "fair-xo"
    is_crossover = True

    def editor(self, space: Space) -> Editor:
        return Editor(edit=_fair)


@kernel
def _fair(editor: Editor, shop: Workshop) -> bool:
    cut = any_subtree(shop, shop.parent)
    return _exchange(shop, cut, shop.mate, pick(shop, shop.mate, sort_of(shop, cut), EITHER))


@dataclass(frozen=True)
class HeightFairCrossover(Operator):
    """A crossover that picks a height of subtree evenly, and then any subtree of that height."""

    name = "height-fair-xo"
    is_crossover = True

    def editor(self, space: Space) -> Editor:
        return Editor(edit=_height_fair)


@kernel
def _height_fair(editor: Editor, shop: Workshop) -> bool:
    cut = subtree(shop.parent, _pick_by_height(shop, shop.parent, ANY_SORT))
    return _exchange(shop, cut, shop.mate, _pick_by_height(shop, shop.mate, sort_of(shop, cut)))


@kernel
def _pick_by_height(shop: Workshop, tree: Tree, sort: int) -> int:
    heights, tallest = shop.nodes, _measure_subtrees(shop, tree, sort)
    while tallest >= 0:  # within one sort, some of the heights below the tallest may be missing
        wanted, found = below(shop.rng, tallest + 1), 0
        for offset in range(size(tree)):
            if heights[offset] == wanted:
                shop.nodes[found] = tree.start + offset
                found += 1
        if found:
            return pick_listed(shop, found)
    return NOWHERE


@kernel
def _measure_subtrees(shop: Workshop, tree: Tree, sort: int) -> int:
    """List the height at each node, or -1 if it has another sort. Gives the greatest."""
    pending, tallest, previous = shop.holes, -1, 0  # the tallest child so far, by depth
    for level in range(min(size(tree), shop.space.height + 1)):
        pending[level] = 0
    for offset in range(size(tree) - 1, -1, -1):
        level = tree.pool.depths[tree.start + offset]
        here = 0
        if previous > level:
            here, pending[previous] = pending[previous] + 1, 0
        pending[level], previous = max(pending[level], here), level
        matches = sort == ANY_SORT or op_at(shop.space, tree.pool, tree.start + offset).sort == sort
        shop.nodes[offset] = here if matches else -1
        tallest = max(tallest, shop.nodes[offset])
    return tallest


@dataclass(frozen=True)
class StrongContextCrossover(Operator):
    """D'haeseleer's strong crossover: the same path leads from the root to both points."""

    name = "strong-context-xo"
    is_crossover = True

    def editor(self, space: Space) -> Editor:
        return Editor(edit=_strong_context)


@kernel
def _strong_context(editor: Editor, shop: Workshop) -> bool:
    parent, mate, partners = shop.parent, shop.mate, shop.nodes
    for offset in range(size(parent)):
        partners[offset] = NOWHERE
    here, there = parent.start, mate.start
    while here < parent.end and there < mate.end:
        deeper = parent.pool.depths[here] - mate.pool.depths[there]
        sort = op_at(shop.space, parent.pool, here).sort
        if deeper == 0 and sort == op_at(shop.space, mate.pool, there).sort:
            partners[here - parent.start] = there
        here += deeper >= 0
        there += deeper <= 0
    while True:  # the roots are always partners
        offset = below(shop.rng, size(parent))
        if partners[offset] != NOWHERE:
            return _exchange(shop, subtree(parent, parent.start + offset), mate, partners[offset])


@dataclass(frozen=True)
class WeakContextCrossover(Operator):
    """D'haeseleer's weak crossover: the mate gives any part of the subtree at the same path."""

    name = "weak-context-xo"
    is_crossover = True

    def editor(self, space: Space) -> Editor:
        return Editor(edit=_weak_context)


@kernel
def _weak_context(editor: Editor, shop: Workshop) -> bool:
    _strong_context(editor, shop)
    cut, region = shop.cut, shop.graft
    return _exchange(shop, cut, region, pick(shop, region, sort_of(shop, cut), EITHER))
