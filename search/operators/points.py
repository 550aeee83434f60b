"""Choosing the node at which an operator acts."""

from ..jit import kernel
from ..numeric.random import below, uniform
from ..trees.space import op_at
from ..trees.tree import Tree, size, subtree
from .editing import Workshop

NOWHERE = -1
ANY_SORT = -1
LEAF, FUNCTION, EITHER = 1, 2, 3

_GUESSES = 12


@kernel
def any_subtree(shop: Workshop, tree: Tree) -> Tree:
    return subtree(tree, tree.start + below(shop.rng, size(tree)))


@kernel
def sort_of(shop: Workshop, tree: Tree) -> int:
    return op_at(shop.space, tree.pool, tree.start).sort


@kernel
def pick(shop: Workshop, tree: Tree, sort: int, kind: int) -> int:
    """Draw a node of the given sort and kind uniformly, or give NOWHERE if there is none."""
    for _ in range(_GUESSES):
        node = tree.start + below(shop.rng, size(tree))
        if _matches(shop, tree, node, sort, kind):
            return node
    found = 0
    for node in range(tree.start, tree.end):
        if _matches(shop, tree, node, sort, kind):
            shop.nodes[found] = node
            found += 1
    return pick_listed(shop, found)


@kernel
def pick_listed(shop: Workshop, count: int) -> int:
    """Draw one of the first `count` entries of `shop.nodes`, or give NOWHERE."""
    return shop.nodes[below(shop.rng, count)] if count else NOWHERE


@kernel
def pick_biased(shop: Workshop, tree: Tree, sort: int, leaf_bias: float) -> int:
    """Draw a leaf with the given probability and else a function, if there are both."""
    kind = LEAF if uniform(shop.rng) < leaf_bias else FUNCTION
    while True:
        node = pick(shop, tree, sort, kind)
        if node != NOWHERE or kind == EITHER:
            return node
        kind = EITHER


@kernel
def _matches(shop: Workshop, tree: Tree, node: int, sort: int, kind: int) -> bool:
    op = op_at(shop.space, tree.pool, node)
    fits_kind = kind & (FUNCTION if op.arity else LEAF) != 0
    return fits_kind & ((sort == ANY_SORT) | (op.sort == sort))
