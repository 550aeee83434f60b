"""The search for a formula. Each child is tuned for as long as it seems likely to earn a rung.

    a newcomer ───────────┐
    an edit of a parent ──┼─→ slopes ⇄ step ─→ the ladder ─→ a report, if it is a record
    terms ─→ their sum ───┘

All but newcomers and reports are drafts, so the search's best is a formula that has been polished,
and that is expected to do better on new cases than any smaller one.

Sums of terms approximate anything, and so can hide a short formula that is exact. A part of the
time therefore goes to sketches: brief climbs among small programs, with no sums. And for a moment
after a solution, only edits of it are tuned, in the hope of a shorter one.
"""

from __future__ import annotations

import math

import numpy as np

from ...engine.climbs import Climb, has_stalled, note_error, restart
from ...engine.trial import State, Trial, add_newcomer, has_arrivals
from ...jit import Floats, kernel
from ...numeric.random import below, uniform
from ...operators.editing import fits, splice
from ...operators.moves import Moves, make_move
from ...trees.pool import Pool, clear, has_room
from ...trees.tree import Tree, program
from .arithmetic import loosen
from .ladder import RUNGS, Ladder, empty, error_to_beat, offer, rung_of
from .linear import Target, aim
from .terms import TERMS, Summer, propose_terms, receive_terms
from .tuning import (
    Tuner,
    add_rounded,
    begin_tuning,
    optimism,
    propose_slopes,
    propose_step,
    receive_slopes,
    receive_step,
    take_subject,
)

_BREED, _NEWCOMER, _TERMS, _SLOPES, _STEP, _REPORT = range(6)
_REDRAWS = 100
_SUMS, _LOOSENINGS = 0.5, 0.2
"""The share of children that are sums, and of the others that are given a new constant."""
_PATIENCE, _LEAST_GAIN = 100_000, 0.01
_SKETCH_SIZE, _SKETCH_LENGTH = 25, 4_000
_FIRST_SKETCHES, _SKETCH_SHARE = 2, 0.2
_SIZE_PENALTY, _MOST_SIZE_PENALTY = 2.5, 0.05
"""Each node must cut the error by this many cases' worth, but never by more than this share."""
_HOLD = 100
"""Candidates for each node of a solution."""
_MOST_STEPS, _MOST_FAILURES = 50, 4
_ROUGH, _POLISHED = 1e-3, 1e-6
"""Tuning ends when it can gain less than this share: the second, for what may be a record."""


class Formulas(State):
    ladder: Ladder
    climb: Climb
    moves: Moves
    tuner: Tuner
    summer: Summer
    phase: int
    steps: int
    failures: int
    """Of this child: the steps tried, and how many of the last ones did not help."""
    size_penalty: float
    records: Floats
    """The least cost reported on each rung or below it."""
    is_sketch: bool
    sketches: int
    solution: Pool
    """The one whose edits are being tried, if any."""

    def __init__(self, trial: Trial) -> None:
        trial.linger = _HOLD
        trial.batch = trial.pool(TERMS)
        target, population = Target(trial.problem, trial.sample), trial.space.pool(RUNGS)
        super().__init__(
            propose=_propose,
            receive=_receive,
            population=population,
            ladder=Ladder(population),
            climb=Climb(),
            moves=Moves(trial.space),
            tuner=Tuner(trial, target),
            summer=Summer(trial, target),
            size_penalty=min(_SIZE_PENALTY / target.cases, _MOST_SIZE_PENALTY),
            records=np.full(RUNGS, math.inf),
            is_sketch=True,
            solution=trial.space.pool(1),
        )


@kernel
def _propose(state: Formulas, trial: Trial) -> bool:
    largest = trial.shop.space.largest
    if not has_room(state.population, largest) or not has_room(trial.batch, TERMS * largest):
        return False
    if trial.processed >= trial.stops_at:
        clear(state.solution)
    if state.phase == _BREED:
        state.phase = _breed(state, trial)
    if state.phase == _SLOPES:
        propose_slopes(state.tuner, trial)
    elif state.phase == _STEP:
        propose_step(state.tuner, trial)
    elif state.phase == _REPORT:
        add_rounded(state.tuner, trial.batch)
    return True


@kernel
def _breed(state: Formulas, trial: Trial) -> int:
    is_refuted = trial.sample.is_refuted
    is_holding = state.solution.count > 0
    if is_refuted or (not is_holding and _is_over(state, trial)):
        restart(state.climb, trial, not (state.is_sketch or is_refuted))
        empty(state.ladder)
        state.is_sketch = not is_refuted
        for rung in range(RUNGS if trial.sample.is_partial else 0):
            state.records[rung] = math.inf
    if state.population.count == 0:
        aim(state.tuner.target, trial.sample)
    if is_refuted:  # the subject is tuned again, on cases that it failed
        return _begin_child(state, trial)
    if has_arrivals(trial):
        state.is_sketch = False
    elif state.population.count:
        trial.shop.parent, trial.shop.mate = _select(state, trial), _select(state, trial)
        if is_holding:
            trial.shop.parent = program(state.solution, 0)
        can_sum = state.summer.arithmetic.can_scale and state.tuner.target.is_known
        if can_sum and not (state.is_sketch or is_holding) and uniform(trial.rng) < _SUMS:
            propose_terms(state.summer, state.moves, trial)
            return _TERMS
        if _edit(state, trial):
            return _begin_child(state, trial)
    add_newcomer(trial)
    return _NEWCOMER


@kernel
def _is_over(state: Formulas, trial: Trial) -> bool:
    """When sketches have had their share, the last of them goes on as a whole climb."""
    if not state.is_sketch:
        return has_stalled(state.climb, trial, _PATIENCE)
    if trial.processed - state.climb.began_at < _SKETCH_LENGTH:
        return False
    state.sketches += 1
    state.is_sketch = (
        state.sketches - _FIRST_SKETCHES
    ) * _SKETCH_LENGTH < _SKETCH_SHARE * trial.processed
    return state.is_sketch


@kernel
def _select(state: Formulas, trial: Trial) -> Tree:
    """The better of two."""
    population, members = state.population, state.population.members
    one, other = below(trial.rng, population.count), below(trial.rng, population.count)
    return program(population, one if members[one].error <= members[other].error else other)


@kernel
def _edit(state: Formulas, trial: Trial) -> bool:
    """Make a child of the shop's parent the tuner's subject."""
    shop, arithmetic, subject = trial.shop, state.summer.arithmetic, state.tuner.subject
    largest = _SKETCH_SIZE * shop.space.branches if state.is_sketch else shop.space.largest
    if state.solution.count:
        largest = state.solution.used - 1
    for _ in range(_REDRAWS):
        clear(shop.draft)
        if arithmetic.can_scale and uniform(trial.rng) < _LOOSENINGS:
            found = loosen(arithmetic, shop)
        else:
            found = make_move(state.moves, shop)
        if found and fits(shop.space, shop.parent, shop.cut, shop.graft):
            clear(subject)
            splice(subject, shop.parent, shop.cut, shop.graft)
            if subject.used <= largest:
                return True
    return False


@kernel
def _begin_child(state: Formulas, trial: Trial) -> int:
    begin_tuning(state.tuner, trial)
    state.steps = state.failures = 0
    return _SLOPES


@kernel
def _receive(state: Formulas, trial: Trial) -> None:
    tuner, phase = state.tuner, state.phase
    state.phase = _BREED
    if phase == _SLOPES:
        state.phase = _after_slopes(state, trial)
    elif phase == _STEP:
        state.phase = _after_step(state, trial)
    elif phase == _NEWCOMER:
        take_subject(tuner, trial.batch)
        state.phase = _begin_child(state, trial)
    elif phase == _REPORT:
        take_subject(tuner, trial.batch)
    elif phase == _TERMS:
        clear(tuner.subject)
        if receive_terms(state.summer, state.ladder, trial, tuner.subject):
            state.phase = _begin_child(state, trial)


@kernel
def _after_slopes(state: Formulas, trial: Trial) -> int:
    tuner, batch = state.tuner, trial.batch
    take_subject(tuner, batch)
    child = tuner.subject.members[0]
    left = 1.0 if child.faults else receive_slopes(tuner, batch)
    hope, solves = child.error * left, child.hits == trial.sample.count
    if not (solves or hope <= error_to_beat(state.ladder, child.size)) or child.error == math.inf:
        return _BREED
    may_lead = _cost(state, hope, child.size) < state.records[rung_of(child.size)]
    may_step = state.steps < _MOST_STEPS and state.failures < _MOST_FAILURES
    if may_step and left < 1.0 - (_POLISHED if may_lead else _ROUGH):
        return _STEP
    if not solves or trial.processed >= trial.stops_at:
        return _judge(state, trial)
    if state.solution.count and child.size >= state.solution.used:
        return _BREED
    clear(state.solution)
    add_rounded(tuner, state.solution)
    return _REPORT


@kernel
def _after_step(state: Formulas, trial: Trial) -> int:
    """A child is dropped unless a few more such steps would bring it to a rung."""
    child = state.tuner.subject.members[0]
    before, helped = child.error, receive_step(state.tuner, trial.batch)
    state.steps += 1
    state.failures = 0 if helped else state.failures + 1
    if 0 < state.failures < _MOST_FAILURES:
        return _STEP
    share = child.error / before if helped else 1.0
    if share > 1.0 - 0.01 * _ROUGH * state.steps:  # the gains have dwindled
        state.steps = _MOST_STEPS
    is_near = child.error * (share * share) ** 2 < error_to_beat(state.ladder, child.size)
    return _SLOPES if is_near or child.hits == trial.sample.count else _BREED


@kernel
def _cost(state: Formulas, error: float, size: int) -> float:
    return error * math.exp(state.size_penalty * size)


@kernel
def _judge(state: Formulas, trial: Trial) -> int:
    tuner, child = state.tuner, state.tuner.subject.members[0]
    offer(state.ladder, tuner.subject)
    cost, rung = _cost(state, child.error, child.size), rung_of(child.size)
    note_error(state.climb, trial, cost, _LEAST_GAIN)
    if cost < state.records[rung] and not child.faults:
        cost *= optimism(tuner, trial.batch)
    if not cost < state.records[rung]:
        return _BREED
    for higher in range(rung, RUNGS):
        state.records[higher] = min(state.records[higher], cost)
    return _REPORT
