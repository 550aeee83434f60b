"""Adaptive representation, in which small fit subtrees, called blocks, become functions.

    population = random programs, scored
    repeat:
        if this epoch is `epoch` generations old, and there are fewer than `functions` modules:
            look for a new block that is perfect on its own cases, or whose users do best
        if one was found:
            make it a module, with a parameter for each of its variables, and begin an epoch
            `replace` a share of the members, the weakest, with random ones that may call modules
        else:
            breed a generation, as `gp` does

Rosca and Ballard, Learning by adapting representations in genetic programming, 1994. This follows
its description in section 3.2 of O'Reilly, An Analysis of Genetic Programming, 1995.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Literal

import numpy as np

from sexpr.types import BOOL

from ...engine.trial import State, Trial
from ...jit import Ints, kernel
from ...jit.intrinsics import count_ones
from ...numeric.random import below
from ...operators.editing import splice
from ...operators.points import any_subtree, sort_of
from ...settings.spec import Between, Count, Share
from ...trees.fingerprints import FingerprintTable, insert
from ...trees.pool import add, clear, has_room
from ...trees.tree import Tree, branch, program
from ..thesis.modules import Modules
from .blocks import (
    BlockFinder,
    adopt,
    adopt_best_used,
    block_key,
    can_judge_by_cases,
    inputs_in,
    is_block,
    is_perfect,
)
from .evolution import (
    Modular,
    breed_children,
    has_room_for_child,
    receive_children,
    unfold_next_child,
)
from .growing import add_grown
from .unfolding import EVERY_CALL, unfold

if TYPE_CHECKING:
    from sexpr import Problem

    from ..thesis.gp import GP

_BREEDING, _JUDGING, _RANKING, _RENEWING = range(4)
_REMEMBERED = 1 << 14
_DRAWS_PER_BLOCK = 50


class _Adapting(Modular):
    phase: int
    finder: BlockFinder
    by_cases: bool
    epoch: int
    epoch_began: int
    blocks: int
    """The most blocks to judge after one generation."""
    draws_left: int
    judged: FingerprintTable
    """The blocks that have been judged lately."""
    survivors: int
    order: Ints
    """The indices of the members, best first."""
    tallest: int

    def serve(self, trial: Trial) -> None:
        if self.phase == _RANKING:
            np.asarray(self.order)[:] = np.argsort(self.genotypes.scores["error"], kind="stable")
            self.phase = _RENEWING


@dataclass(frozen=True)
class AdaptiveRepresentation(Modules):
    """A fit subtree of up to `height` becomes a function of its variables, and begins an epoch.

    New random programs, which may call the functions, then `replace` the weakest members. A block
    is fit if it is perfect on the `cases` that it can tell apart, or if its `users` do best.
    """

    name = "adaptive"
    judge: Literal["auto", "cases", "users"] = "auto"
    height: Annotated[int, Between(2, 100)] = 3
    replace: Share = 0.5
    epoch: Count = 1
    functions: Annotated[int, Between(1, 1_000)] = 8

    def reads_cases(self, gp: GP, problem: Problem) -> bool:
        if self.judge != "auto":
            return self.judge == "cases"
        is_boolean = all(variable.type == BOOL for variable in problem.checked.inputs)
        return is_boolean and can_judge_by_cases(problem) and not gp.sample

    def begin(self, gp: GP, trial: Trial) -> State:
        state = _Adapting(
            gp,
            trial,
            self.functions,
            propose=_propose,
            receive=_receive,
            by_cases=self.reads_cases(gp, trial.problem),
            epoch=self.epoch,
            blocks=max(1, gp.population // 5),
            judged=FingerprintTable(_REMEMBERED),
            survivors=max(1, gp.elites, round((1 - self.replace) * gp.population)),
            order=np.zeros(gp.population, np.int64),
            tallest=max(shape.high for shape in gp.init.shapes()),
        )
        state.finder = BlockFinder(trial, state.library, self.height, state.by_cases)
        return state


@kernel
def _propose(gp: _Adapting, trial: Trial) -> bool:
    if gp.phase == _JUDGING:
        if not has_room_for_child(gp, trial):
            return False
        if gp.by_cases:
            return _propose_blocks(gp, trial)
        _end_judging(gp, adopt_best_used(gp.finder, gp.library, gp.genotypes))
    if gp.phase == _RANKING or (gp.phase == _RENEWING and not _renew(gp)):
        return False
    if not breed_children(gp, trial):
        return False
    while trial.batch.count < gp.children.count:
        if not has_room_for_child(gp, trial):
            return False
        unfold_next_child(gp, trial)
    if gp.phase == _RENEWING:
        trial.counted = gp.survivors
    return True


@kernel
def _receive(gp: _Adapting, trial: Trial) -> None:
    if gp.phase == _JUDGING:
        _end_judging(gp, _adopt_perfect(gp, trial))
        clear(gp.children)
        return
    receive_children(gp, trial)
    has_place = gp.library.made < gp.library.bodies.count
    is_due = gp.generations + 1 - gp.epoch_began >= gp.epoch
    gp.phase = _JUDGING if has_place and is_due else _BREEDING
    gp.draws_left = _DRAWS_PER_BLOCK * gp.blocks


@kernel
def _end_judging(gp: _Adapting, has_adopted: bool) -> None:
    gp.phase = _BREEDING
    if has_adopted:
        gp.epoch_began = gp.generations + 1
        gp.phase = _RANKING if gp.survivors < gp.size else _BREEDING


@kernel
def _renew(gp: _Adapting) -> bool:
    """Fill the next generation with the best of this one, and then new random programs."""
    while gp.filled < gp.size:
        if not has_room(gp.children, gp.library.space.largest):
            return False
        if gp.filled < gp.survivors:
            add(gp.children, gp.genotypes, gp.order[gp.filled])
        else:
            add_grown(gp.library, gp.shop, gp.tallest, gp.children)
        gp.filled = gp.first_offspring = gp.children.count
    return True


@kernel
def _propose_blocks(gp: _Adapting, trial: Trial) -> bool:
    """Propose blocks to be scored, each in place of the last branch of its own member."""
    while gp.draws_left and trial.batch.count < gp.blocks:
        if not has_room_for_child(gp, trial):
            return False
        gp.draws_left -= 1
        member = program(gp.genotypes, below(trial.rng, gp.size))
        result = branch(member, member.end - 1)
        block = any_subtree(gp.shop, result)
        if sort_of(gp.shop, block) == sort_of(gp.shop, result) and _is_worth_judging(gp, block):
            splice(gp.children, member, result, block)
            unfold(gp.library, program(gp.children, trial.batch.count), EVERY_CALL, trial.batch)
            gp.children.count = trial.batch.count
    return True


@kernel
def _is_worth_judging(gp: _Adapting, block: Tree) -> bool:
    """Whether to score a block. Most with many inputs are passed over, being seldom perfect."""
    if not is_block(gp.finder, block):
        return False
    inputs = count_ones(inputs_in(gp.finder, block))
    if inputs < 2 or below(gp.shop.rng, 1 << 2 * min(inputs - 2, 16)):
        return False
    return insert(gp.judged, block_key(block)).is_new


@kernel
def _adopt_perfect(gp: _Adapting, trial: Trial) -> bool:
    """Adopt the first of the blocks just scored that is perfect and makes a new function."""
    for index in range(trial.batch.count):
        probe = program(gp.children, index)
        block = branch(probe, probe.end - 1)
        is_fit = is_perfect(gp.finder, inputs_in(gp.finder, block), trial.batch, index)
        if is_fit and adopt(gp.finder, gp.library, block):
            return True
    return False
