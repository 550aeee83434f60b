"""Edits of a program's shape, each kept only if no case is the worse for it.

Every subtree is first offered each leaf, and each of its own parts. Then a random walk among
equally good programs, a little larger at most, looks for what no single edit can reach.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from sexpr.abi import Status

from ..engine.evaluator import ScorerCall, call
from ..engine.trial import Detail
from ..jit import Ints, Struct, kernel
from ..jit.intrinsics import copy_words, floats_at
from ..numeric.random import Random, below
from ..operators.editing import Workshop, may_splice, propose, propose_draft, splice
from ..operators.moves import Moves, make_move
from ..operators.points import sort_of
from ..selection.lexicase import detail_by_case
from ..trees.grammar import Shape
from ..trees.pool import Pool, add, clear
from ..trees.seen import Seen, keep_if_new
from ..trees.space import Space, is_ephemeral, write_node
from ..trees.tree import cost_of, program, size, subtree

if TYPE_CHECKING:
    from sexpr import Cases, Problem

_DONE = int(Status.DONE)
_SWEPT = -1
_MOST_LEAVES = 32
_SLACK = 8
_DRAWS_FOR_EACH_PASS = 10
_NEGLIGIBLE = 1e-3


class Shrinker(Struct):
    scorer: ScorerCall
    has_bits: bool
    words: int
    baseline: Ints
    """The original program's errors or misses, which no case may exceed."""
    enough_hits: int
    """The hits of a solution, if its edits need only be solutions too; otherwise -1."""
    negligible: float
    """The error that a solution may gain for the sake of a rounder constant."""
    original: Pool
    smallest: Pool
    current: Pool
    candidate: Pool
    is_accepted: bool
    shop: Workshop
    moves: Moves
    seen: Seen
    node: int
    option: int
    """The sweep's next edit is this option at `node`: a leaf, or a part of the subtree."""
    is_sweep_fruitful: bool
    draws: int
    passes: int
    most_passes: int

    def __init__(
        self, problem: Problem, cases: Cases, space: Space, most_passes: int, is_lenient: bool
    ) -> None:
        detail = detail_by_case(problem)
        words = detail.words(len(cases))
        super().__init__(
            scorer=ScorerCall(problem.session(space.largest, cases), detail, words),
            has_bits=detail is Detail.MISSES,
            words=words,
            baseline=np.zeros(words, np.int64),
            enough_hits=len(cases) if is_lenient else -1,
            negligible=_NEGLIGIBLE * float(np.min(cases.tolerance)),
            shop=Workshop(problem, space, Random(0), (Shape(0, 0),)),
            moves=Moves(space),
            seen=Seen(),
            most_passes=most_passes,
            **{name: space.pool(1) for name in ("original", "smallest", "current", "candidate")},
        )


@kernel
def shrink(shrinker: Shrinker, passes: int, edits: bool) -> int:
    """Try the program that is waiting, or else edits. Gives the scorer's status."""
    candidate, status = shrinker.candidate, _DONE
    while status == _DONE and shrinker.passes < passes:
        if edits and not _add_edit(shrinker):
            break
        status = call(shrinker.scorer, candidate, candidate.members, 1, _bound(shrinker, edits))
        shrinker.is_accepted = status == _DONE and _is_as_good(shrinker)
        if shrinker.is_accepted:
            _accept(shrinker, edits)
        shrinker.passes += 1
        clear(candidate)
    return status


@kernel
def _bound(shrinker: Shrinker, is_edit: bool) -> float:
    """The error above which the candidate is refused."""
    if shrinker.original.count == 0:
        return math.inf
    if shrinker.original.members[0].hits != shrinker.enough_hits:
        return shrinker.original.members[0].error
    if is_edit and shrinker.negligible > 0.0:
        return math.inf
    return shrinker.smallest.members[0].error + shrinker.negligible


@kernel
def _add_edit(shrinker: Shrinker) -> bool:
    shop, candidate = shrinker.shop, shrinker.candidate
    shop.parent = shop.mate = program(shrinker.current, 0)
    largest = shrinker.smallest.members[0].size + _SLACK
    while shrinker.draws < _DRAWS_FOR_EACH_PASS * shrinker.most_passes:
        clear(shop.draft)
        if shrinker.node != _SWEPT:
            found = _sweep_on(shrinker)
        else:
            shrinker.draws += 1
            found = make_move(shrinker.moves, shop)
            growth = size(shop.graft) - size(shop.cut)
            found = found and (growth <= 0 or below(shop.rng, 2) == 0)
            found = found and size(shop.parent) + growth <= largest
        if found and may_splice(shop, shop.parent, shop.cut, shop.graft):
            splice(candidate, shop.parent, shop.cut, shop.graft)
            if keep_if_new(shrinker.seen, candidate):
                return True
    return False


@kernel
def _sweep_on(shrinker: Shrinker) -> bool:
    shop, space, option = shrinker.shop, shrinker.shop.space, shrinker.option
    cut = subtree(shop.parent, shop.parent.start + shrinker.node)
    symbols = space.sorts[sort_of(shop, cut)]
    leaves = min(symbols.first_function - symbols.first, _MOST_LEAVES)
    shrinker.option += 1
    if size(cut) == 1 or option >= leaves + size(cut) - 1:
        shrinker.node, shrinker.option = shrinker.node + 1, 0
        if shrinker.node == size(shop.parent):
            shrinker.node = 0 if shrinker.is_sweep_fruitful else _SWEPT
            shrinker.is_sweep_fruitful = False
        return False
    if option < leaves:
        opcode = space.ranked[symbols.first + option]
        write_node(space, shop.rng, shop.draft, opcode, 0)
        return not is_ephemeral(space.ops[opcode]) and propose_draft(shop, cut)
    part = subtree(cut, cut.start + 1 + option - leaves)
    return sort_of(shop, part) == sort_of(shop, cut) and propose(shop, cut, part)


@kernel
def _accept(shrinker: Shrinker, is_edit: bool) -> None:
    candidate, smallest = shrinker.candidate, shrinker.smallest
    if shrinker.original.count == 0:
        add(shrinker.original, candidate, 0)
        copy_words(shrinker.baseline, 0, shrinker.scorer.rows, 0, shrinker.words)
    clear(shrinker.current)
    add(shrinker.current, candidate, 0)
    shrinker.option, shrinker.is_sweep_fruitful = 0, shrinker.node > 0
    if not is_edit or cost_of(candidate, 0) < cost_of(smallest, 0):
        clear(smallest)
        add(smallest, candidate, 0)


@kernel
def _is_as_good(shrinker: Shrinker) -> bool:
    if shrinker.original.count == 0:
        return True
    score, original = shrinker.candidate.members[0], shrinker.original.members[0]
    if score.abandoned or score.faults > original.faults or score.hits < original.hits:
        return False
    if original.hits == shrinker.enough_hits:
        return True
    rows, baseline, worse = shrinker.scorer.rows, shrinker.baseline, 0
    if shrinker.has_bits:
        for word in range(shrinker.words):
            worse |= rows[word] & ~baseline[word]
    else:
        errors, limits = floats_at(rows, 0), floats_at(baseline, 0)
        for case in range(shrinker.words):
            worse |= errors[case] > limits[case]
    return worse == 0
