"""Modules cut out of programs at random: Koza's building blocks and Angeline's compression.

Each child of each generation of `gp` goes through one of these. `define-building-block`:

    with probability `rate`:
        pick the subtree at a random function
        make all of it a module, and put a call in its place

`compression`:

    with probability `expansion`:
        replace a random call with its module's body
    with probability `rate`:
        pick the subtree at a random function
        make its top `depth` levels a module, with a parameter for each subtree below them
        put a call in its place, with those subtrees as arguments

After each generation, the modules that no member reaches are forgotten.

Koza, Stanford technical report STAN-CS-90-1314, 1990.
Angeline, Evolutionary Algorithms and Emergent Intelligence, Ohio State University, 1993.
This follows their description in sections 2.5.1 and 3.2 of O'Reilly, An Analysis of Genetic
Programming, 1995.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from ...engine.trial import State, Trial
from ...jit import kernel
from ...numeric.random import below, uniform
from ...operators.editing import splice
from ...operators.points import ANY_SORT, FUNCTION, NOWHERE, pick
from ...settings.spec import Between, Share
from ...trees.pool import Pool, append, clear
from ...trees.space import TALLEST
from ...trees.tree import Tree, depth, program, subtree, write
from ..thesis.modules import Modules
from .evolution import (
    Modular,
    breed_children,
    has_room_for_child,
    receive_children,
    unfold_next_child,
)
from .library import FULL, append_copy, append_parameter, close_module, forget_unused, open_module
from .unfolding import unfold

if TYPE_CHECKING:
    from ..thesis.gp import GP

_PLACES_PER_MEMBER = 8


class _Compressing(Modular):
    rate: float
    expansion: float
    levels: int

    def __init__(self, gp: GP, trial: Trial, **settings: float) -> None:
        places = _PLACES_PER_MEMBER * gp.population
        super().__init__(gp, trial, places, propose=_propose, receive=_receive, **settings)


@dataclass(frozen=True)
class BuildingBlocks(Modules):
    """Koza's operator: in a share of the children, a function's subtree becomes a new leaf."""

    name = "define-building-block"
    rate: Share = 0.1

    def begin(self, gp: GP, trial: Trial) -> State:
        return _Compressing(gp, trial, rate=self.rate, levels=TALLEST + 1)


@dataclass(frozen=True)
class Compression(Modules):
    """Angeline's operator: a subtree's top `depth` levels become a function of what lies below.

    In a share of the children, `expansion` replaces one call with its definition.
    """

    name = "compression"
    rate: Share = 0.1
    expansion: Share = 0.1
    depth: Annotated[int, Between(2, TALLEST)] = 3

    def begin(self, gp: GP, trial: Trial) -> State:
        return _Compressing(gp, trial, rate=self.rate, expansion=self.expansion, levels=self.depth)


@kernel
def _propose(gp: _Compressing, trial: Trial) -> bool:
    if not breed_children(gp, trial):
        return False
    while trial.batch.count < gp.children.count:
        if not has_room_for_child(gp, trial):
            return False
        index = trial.batch.count
        unfold_next_child(gp, trial)
        if gp.genotypes.count and uniform(trial.rng) < gp.expansion:
            _expand(gp, index)
        if gp.genotypes.count and uniform(trial.rng) < gp.rate:
            _compress(gp, index)
    return True


@kernel
def _receive(gp: _Compressing, trial: Trial) -> None:
    receive_children(gp, trial)
    forget_unused(gp.library, gp.genotypes)


@kernel
def _compress(gp: _Compressing, index: int) -> None:
    library, call, child = gp.library, gp.shop.draft, program(gp.children, index)
    root = pick(gp.shop, child, ANY_SORT, FUNCTION)
    if root == NOWHERE:
        return
    cut = subtree(child, root)
    module = open_module(library, cut)
    if module == FULL:
        return
    clear(call)
    append(call, module, 0, 0)
    node, parameters = root, 0
    while node < cut.end:
        level = cut.pool.depths[node] - depth(cut)
        if level < gp.levels:
            append_copy(library.bodies, cut.pool, node, level)
            node += 1
        elif append_parameter(library, module, parameters, cut.pool.ops[node], level):
            argument = subtree(cut, node)
            write(call, argument, 1 - depth(argument))
            node, parameters = argument.end, parameters + 1
        else:
            return
    close_module(library)
    splice(gp.children, child, cut, Tree(call, 0, call.used))
    _take_last(gp.children, index)


@kernel
def _expand(gp: _Compressing, index: int) -> None:
    child, chosen, calls = program(gp.children, index), NOWHERE, 0
    for node in range(child.start, child.end):
        if child.pool.ops[node] >= gp.library.first_module:
            calls += 1
            chosen = node if below(gp.shop.rng, calls) == 0 else chosen
    if calls and unfold(gp.library, child, chosen, gp.children):
        _take_last(gp.children, index)


@kernel
def _take_last(pool: Pool, index: int) -> None:
    """Give a member the nodes of the one just added. It keeps its score."""
    pool.count -= 1
    member, last = pool.members[index], pool.members[pool.count]
    member.start, member.size = last.start, last.size
