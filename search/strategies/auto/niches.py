"""A small population with one program for each way of being wrong, bred by lexicase selection.

A child with the same errors as a member competes only with that member. Any other joins the
population, in place of the worst member if it is full. No program is scored twice in a climb.
"""

from __future__ import annotations

import math

import numpy as np

from ...engine.climbs import Climb, has_stalled, note_error, restart
from ...engine.sample import redraw
from ...engine.trial import State, Trial, add_newcomer, has_arrivals
from ...jit import Ints, kernel
from ...numeric.random import below, uniform
from ...operators.editing import fits, splice
from ...operators.moves import Moves, draw_move
from ...selection.lexicase import CaseFilter, filter_by_cases
from ...trees.pool import UNSCORED, Pool, add, clear, has_room, have_equal_rows, put
from ...trees.seen import Seen, keep_if_new
from ...trees.tree import program, size
from .paces import Pace, choose_paces

_MEMBERS = 28
_REDRAWS = 100
_SLACK = 15
"""The nodes by which a member may drift above the smallest program that had its errors."""


class Niches(State):
    lexicase: CaseFilter
    moves: Moves
    seen: Seen
    climb: Climb
    long: Pace
    brief: Pace
    is_brief: bool
    owed: float
    """The candidates that are due to brief climbs."""
    least_sizes: Ints

    def __init__(self, trial: Trial) -> None:
        long, brief, owed = choose_paces(trial)
        trial.batch = trial.pool(_MEMBERS)
        super().__init__(
            propose=_propose,
            receive=_receive,
            population=trial.pool(_MEMBERS),
            lexicase=CaseFilter(trial, _MEMBERS),
            moves=Moves(trial.space),
            seen=Seen(),
            climb=Climb(),
            long=long,
            brief=brief,
            is_brief=owed > 0,
            owed=owed,
            least_sizes=np.zeros(_MEMBERS, np.int64),
        )


@kernel
def _propose(niches: Niches, trial: Trial) -> bool:
    population = niches.population
    room = trial.shop.space.largest * (_MEMBERS if trial.sample.is_refuted else 1)
    if not has_room(population, room) or not has_room(trial.batch, room):
        return False
    if trial.sample.is_refuted:
        _compete_afresh(niches, trial)
        return True
    if has_stalled(niches.climb, trial, _pace(niches).patience):
        _restart(niches, trial)
    if has_arrivals(trial) and population.count == 0:  # they may be large, and deserve time
        niches.is_brief = False
    if population.count == 0 or has_arrivals(trial) or not _add_child(niches, trial):
        add_newcomer(trial)
    if population.count == _MEMBERS and _pace(niches).size_penalty == 0.0:
        trial.bound = population.members[_worst(niches)].error
    return True


@kernel
def _pace(niches: Niches) -> Pace:
    return niches.brief if niches.is_brief else niches.long


@kernel
def _compete_afresh(niches: Niches, trial: Trial) -> None:
    """Score all the members again, on a new sample."""
    redraw(trial.sample, trial.rng)
    for index in range(niches.population.count):
        add(trial.batch, niches.population, index)
        trial.batch.members[index].hits = UNSCORED
    clear(niches.population)
    niches.climb.record = math.inf
    niches.seen.era += 1


@kernel
def _restart(niches: Niches, trial: Trial) -> None:
    niches.is_brief = niches.owed > 0.0
    restart(niches.climb, trial, not niches.is_brief)
    clear(niches.population)
    niches.seen.era += 1


@kernel
def _add_child(niches: Niches, trial: Trial) -> bool:
    """False if the parent seems to have no child that is new."""
    population, shop, moves = niches.population, trial.shop, niches.moves
    one, other = _select(niches, trial), _select(niches, trial)
    is_better = _cost(niches, population, one) <= _cost(niches, population, other)
    shop.parent = parent = program(population, one if is_better else other)
    pace, age = _pace(niches), trial.processed - niches.climb.began_at
    spare = max(pace.size + pace.growth * math.sqrt(age) - size(parent), 0.0)
    for _ in range(_REDRAWS):
        if draw_move(moves, shop):
            shop.mate = program(population, _select(niches, trial))
        clear(shop.draft)
        is_made = moves.edit(moves, shop) and size(shop.graft) - size(shop.cut) <= spare
        if is_made and fits(shop.space, parent, shop.cut, shop.graft):
            splice(trial.batch, parent, shop.cut, shop.graft)
            if keep_if_new(niches.seen, trial.batch):
                return True
            trial.discarded += 1
    return False


@kernel
def _select(niches: Niches, trial: Trial) -> int:
    lexicase, population = niches.lexicase, niches.population
    for member in range(population.count):
        lexicase.survivors[member] = member
    return lexicase.survivors[
        below(trial.rng, filter_by_cases(lexicase, population, trial.rng, population.count))
    ]


@kernel
def _receive(niches: Niches, trial: Trial) -> None:
    for child in range(trial.batch.count):
        niches.owed += _pace(niches).debt
        member = trial.batch.members[child]
        if not member.abandoned:
            note_error(niches.climb, trial, member.error, _pace(niches).least_gain)
            if not _meet_twin(niches, trial, child):
                _admit(niches, trial.batch, child)


@kernel
def _meet_twin(niches: Niches, trial: Trial, child: int) -> bool:
    """Let the child compete with the member that has its errors, if there is one."""
    population, batch, pace = niches.population, trial.batch, _pace(niches)
    error, nodes = batch.members[child].error, batch.members[child].size
    for index in range(population.count):
        held = population.members[index]
        if held.error == error and have_equal_rows(population, index, batch, child):
            least = niches.least_sizes[index] = min(niches.least_sizes[index], nodes)
            drift = pace.drift_when_full if population.count == _MEMBERS else pace.drift
            if nodes <= held.size or (nodes <= least + _SLACK and uniform(trial.rng) < drift):
                put(population, index, batch, child)
            return True
    return False


@kernel
def _admit(niches: Niches, batch: Pool, child: int) -> None:
    population = niches.population
    place = population.count
    if place == _MEMBERS:
        place = _worst(niches)
        if _cost(niches, batch, child) > _cost(niches, population, place):
            return
    put(population, place, batch, child)
    niches.least_sizes[place] = batch.members[child].size


@kernel
def _cost(niches: Niches, pool: Pool, index: int) -> float:
    member, size_penalty = pool.members[index], _pace(niches).size_penalty
    return member.error * math.exp(size_penalty * member.size) if size_penalty else member.error


@kernel
def _worst(niches: Niches) -> int:
    worst, most = 0, -math.inf
    for index in range(niches.population.count):
        cost = _cost(niches, niches.population, index)
        worst, most = (index, cost) if cost > most else (worst, most)
    return worst
