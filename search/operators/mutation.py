"""Mutations of whole subtrees (O'Reilly, An Analysis of Genetic Programming, 1995, 2.5.1)."""

from __future__ import annotations

from dataclasses import dataclass

from ..jit import kernel
from ..numeric.random import below
from ..trees.grammar import Grammar, Shape, add_random, start_rule, write_tree
from ..trees.space import Space, op_at
from ..trees.tree import Tree, are_equal, branch, depth, size, subtree, write
from .editing import Editor, Operator, Workshop, grammar_of, propose, propose_draft
from .initialisation import Height
from .points import ANY_SORT, EITHER, FUNCTION, NOWHERE, any_subtree, pick, sort_of


class _Regrower(Editor):
    grammar: Grammar
    """The grammar of new subtrees, with a shape for each height from 0 up."""


@dataclass(frozen=True)
class SubtreeMutation(Operator):
    """Koza's mutation: any subtree is replaced by a new one, grown to at most `height`."""

    name = "subtree"
    height: Height = 4

    def editor(self, space: Space) -> Editor:
        shapes = tuple(Shape(0, height) for height in range(self.height + 1))
        return _Regrower(edit=_regrow, grammar=grammar_of(space, shapes))


@kernel
def _regrow(editor: _Regrower, shop: Workshop) -> bool:
    space, grammar, cut = shop.space, editor.grammar, any_subtree(shop, shop.parent)
    shape = min(grammar.shapes - 1, space.height - depth(cut))
    rule = start_rule(grammar, sort_of(shop, cut), shape)
    return write_tree(shop, grammar, rule, shop.draft, 0, space.size) and propose_draft(shop, cut)


@dataclass(frozen=True)
class Permute(Operator):
    """Koza's permutation: a function's arguments are reordered, among those of the same sort."""

    name = "permute"

    def editor(self, space: Space) -> Editor:
        return Editor(edit=_permute)


@kernel
def _permute(editor: Editor, shop: Workshop) -> bool:
    root = pick(shop, shop.parent, ANY_SORT, FUNCTION)
    if root == NOWHERE:
        return False
    space, cut, starts = shop.space, subtree(shop.parent, root), shop.nodes
    op, node = op_at(space, cut.pool, root), root + 1
    for slot in range(op.arity):  # a Fisher-Yates shuffle within each sort
        starts[slot], other, alike = node, slot, 1
        for earlier in range(slot):
            if space.arguments[op.arguments + earlier] == space.arguments[op.arguments + slot]:
                alike += 1
                other = earlier if below(shop.rng, alike) == 0 else other
        starts[slot], starts[other] = starts[other], node
        node = subtree(cut, node).end
    write(shop.draft, Tree(cut.pool, root, root + 1), 0)
    for slot in range(op.arity):
        write(shop.draft, subtree(cut, starts[slot]), 0)
    return propose_draft(shop, cut) and not are_equal(cut, shop.graft)


@dataclass(frozen=True)
class Hoist(Operator):
    """Kinnear's hoist: a branch is replaced by one of its own smaller subtrees."""

    name = "hoist"

    def editor(self, space: Space) -> Editor:
        return Editor(edit=_hoist)


@kernel
def _hoist(editor: Editor, shop: Workshop) -> bool:
    return hoist(shop, branch(shop.parent, any_subtree(shop, shop.parent).start))


@kernel
def hoist(shop: Workshop, cut: Tree) -> bool:
    if size(cut) == 1:
        return False
    node = pick(shop, Tree(cut.pool, cut.start + 1, cut.end), sort_of(shop, cut), EITHER)
    return node != NOWHERE and propose(shop, cut, subtree(cut, node))


@dataclass(frozen=True)
class Create(Operator):
    """Kinnear's create: the child is a new random program, as at the start of a search."""

    name = "create"

    def editor(self, space: Space) -> Editor:
        return Editor(edit=_create)


@kernel
def _create(editor: Editor, shop: Workshop) -> bool:
    add_random(shop, shop.fresh, shop.draft)
    return propose_draft(shop, shop.parent)
