"""Every child is its parent with one subtree, the cut, replaced by a graft."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from ..jit import Ints, Struct, kernel
from ..jit.callbacks import Failure
from ..numeric.random import Random, uniform
from ..settings.spec import Settings
from ..trees.grammar import Grammar, Shape, TreeBuilder
from ..trees.patterns import Matcher, is_forbidden
from ..trees.pool import Pool, add, clear, enrol
from ..trees.reach import keep_score_if_unreached
from ..trees.space import Space
from ..trees.tree import Tree, are_equal, branch, depth, height, program, size, write

if TYPE_CHECKING:
    from sexpr import Problem

REDRAWS = 32

grammar_of = lru_cache(maxsize=32)(Grammar)


class Workshop(TreeBuilder):
    """An operator's workspace: it reads `parent` and `mate`, and sets `cut` and `graft`."""

    fresh: Grammar
    """The grammar of whole random programs."""
    stubs: Grammar
    """The grammar of stubs: a leaf of each sort, or its shortest trees if it has no leaf."""
    parent: Tree
    mate: Tree
    cut: Tree
    graft: Tree
    draft: Pool
    """An empty pool in which to write a graft that is not a part of either program."""
    spliced: Pool
    """Where a child is put together to look for forbidden patterns in it."""
    nodes: Ints
    """Scratch, with a place for each node of a program."""
    failure: Failure
    """What an extension in Python has raised."""

    def __init__(
        self, problem: Problem, space: Space, rng: Random, shapes: tuple[Shape, ...]
    ) -> None:
        super().__init__(
            space=space,
            rng=rng,
            holes=np.empty(space.size, np.int64),
            fresh=grammar_of(space, shapes),
            stubs=grammar_of(space, (Shape(0, 0),)),
            matcher=Matcher(space.patterns, space.largest),
            draft=space.pool(1),
            spliced=space.pool(1),
            nodes=np.empty(space.largest, np.int64),
            failure=Failure(),
        )
        self.problem, self.shapes = problem, shapes


class Editor(Struct):
    """An operator as kernels hold it. One with settings or tables of its own is a subclass."""

    edit: Callable[[Editor, Workshop], bool]
    """The kernel that proposes an edit. If it gives false, it found none, and is called again."""
    is_crossover: bool
    """Whether it reads the mate. Its graft is then a subtree of that, unless it `is_one_way`."""
    is_one_way: bool
    """Whether a crossover has no reverse edit, with which to make a second child."""
    redraws: bool
    """Whether an edit that is over the limits is drawn again, or gives the parent."""
    pass_on: float
    """In a mix, the probability of using `other` instead."""
    other: Editor


@dataclass(frozen=True)
class Operator(Settings):
    noun = "operator"
    is_crossover: ClassVar[bool] = False

    def build(self, space: Space) -> Editor:
        editor = self.editor(space)
        editor.is_crossover = self.is_crossover
        editor.redraws = not self.is_crossover
        return editor

    def editor(self, space: Space) -> Editor:
        raise NotImplementedError


@kernel
def propose(shop: Workshop, cut: Tree, graft: Tree) -> bool:
    shop.cut, shop.graft = cut, graft
    return True


@kernel
def propose_draft(shop: Workshop, cut: Tree) -> bool:
    return propose(shop, cut, Tree(shop.draft, 0, shop.draft.used))


@kernel
def one_of(editor: Editor, rng: Random) -> Editor:
    """Draw the operator to use next, which is the editor itself unless that is a mix."""
    while editor.pass_on > 0.0 and uniform(rng) < editor.pass_on:
        editor = editor.other
    return editor


@kernel
def breed(
    editor: Editor,
    shop: Workshop,
    parents: Pool,
    parent: int,
    mates: Pool,
    mate: int,
    children: Pool,
    twins: bool,
) -> None:
    """Add a child of the parent, and with `twins` and a crossover, one of the mate too.

    A child that must run as its parent did keeps its score. Only crossovers read the mate.
    """
    shop.parent = program(parents, parent)
    if editor.is_crossover:
        shop.mate = program(mates, mate)
    found = _draw_edit(editor, shop)
    cut, graft = shop.cut, shop.graft
    changes = found and not are_equal(cut, graft)
    for _ in range(1 + (twins and editor.is_crossover and not editor.is_one_way)):
        whole = program(parents, parent)
        if changes and (editor.redraws or may_splice(shop, whole, cut, graft)):
            splice(children, whole, cut, graft)
            keep_score_if_unreached(children, parents, parent, cut)
        else:
            add(children, parents, parent)
        parents, parent, cut, graft = mates, mate, graft, cut


@kernel
def _draw_edit(editor: Editor, shop: Workshop) -> bool:
    for _ in range(REDRAWS):
        clear(shop.draft)
        if not editor.edit(editor, shop):
            continue
        if not (editor.redraws or shop.matcher.has_patterns):
            return True
        if may_splice(shop, shop.parent, shop.cut, shop.graft):
            return True
        if not (editor.redraws or fits(shop.space, shop.parent, shop.cut, shop.graft)):
            return True
    return False


@kernel
def may_splice(shop: Workshop, whole: Tree, cut: Tree, graft: Tree) -> bool:
    """Whether the child would be within the limits, and hold no forbidden pattern."""
    if not fits(shop.space, whole, cut, graft):
        return False
    if not shop.matcher.has_patterns:
        return True
    clear(shop.spliced)
    splice(shop.spliced, whole, cut, graft)
    return not is_forbidden(shop.matcher, program(shop.spliced, 0))


@kernel
def fits(space: Space, whole: Tree, cut: Tree, graft: Tree) -> bool:
    growth = size(graft) - size(cut)
    if size(whole) + growth > space.size and size(branch(whole, cut.start)) + growth > space.size:
        return size(cut) == size(whole) and space.branches > 1  # a whole new program
    return depth(cut) + height(graft) <= space.height


@kernel
def splice(pool: Pool, whole: Tree, cut: Tree, graft: Tree) -> None:
    start = pool.used
    write(pool, Tree(whole.pool, whole.start, cut.start), 0)
    write(pool, graft, depth(cut) - depth(graft))
    write(pool, Tree(whole.pool, cut.end, whole.end), 0)
    enrol(pool, start)
