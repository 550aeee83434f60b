"""The search for a formula, which keeps the best of each size and tunes every child's constants.

    repeat:
        restart if the climb has stalled
        child ← an edit of a parent, or the best sum of its terms and a new one
        while a few more steps might make the child the best of its size:
            take a Levenberg–Marquardt step on its constants
        keep the child if it is the best of its size
        report it if, with each case left out in turn, it beats every formula that is no larger

Tuning follows Kommenda and others (2020), "Parameter identification for symbolic regression using
nonlinear least squares"; sums follow Keijzer's (2003) linear scaling. Only newcomers and reports
can become the result, unless they solve.

Sums of terms approximate anything, and so can hide a short formula that is exact. A part of the
time therefore goes to sketches: brief climbs among small programs, with no sums. And for a moment
after a solution, only edits of it are tuned, in the hope of a shorter one.
"""

from __future__ import annotations

import math

import numpy as np

from ...engine.climbs import Climb, has_stalled, note_error, restart
from ...engine.routine import Routine
from ...engine.trial import Trial, add_newcomer, has_arrivals
from ...jit import Floats, Steps, coroutine, kernel
from ...numeric.random import below, uniform
from ...operators.editing import fits, splice
from ...operators.moves import Moves, make_move
from ...trees.pool import Pool, clear, has_room
from ...trees.tree import Tree, program
from .arithmetic import loosen
from .linear import Target, aim
from .sizes import BINS, SizeArchive, bin_of, empty, error_to_beat, offer
from .terms import TERMS, LinearScaling, propose_terms, receive_terms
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

_REDRAWS = 100
_SUMS, _LOOSENINGS = 0.5, 0.2
"""The share of children that are sums, and of the others that are given a new constant."""
_PATIENCE, _LEAST_GAIN = 100_000, 0.01
_SKETCH_SIZE, _SKETCH_LENGTH = 25, 4_000
_FIRST_SKETCHES, _SKETCH_SHARE = 2, 0.2
_SIZE_PENALTY, _MOST_SIZE_PENALTY = 2.5, 0.05
"""Each node must cut the error by this many cases' worth, but never by more than this share."""
_LINGER = 100
"""How many candidates to spend on edits of a solution, for each of its nodes."""
_MOST_STEPS, _MOST_FAILURES = 50, 4
_ROUGH, _POLISHED = 1e-3, 1e-6
"""Tuning ends when it can gain less than this share: the second, for what may be a record."""


class FormulaSearch(Routine):
    by_size: SizeArchive
    climb: Climb
    moves: Moves
    tuner: Tuner
    scaling: LinearScaling
    steps: int
    """How many steps of tuning this child has had."""
    failures: int
    """How many of this child's latest steps did not help."""
    size_penalty: float
    records: Floats
    """For each bin of sizes, the least cost of a formula reported in it or below it."""
    is_sketch: bool
    sketches: int
    solution: Pool
    """The solution whose edits are being tried, if any."""

    def __init__(self, trial: Trial) -> None:
        trial.linger = _LINGER
        target, population = Target(trial.problem, trial.sample), trial.space.pool(BINS)
        super().__init__(
            trial,
            TERMS,
            propose=_propose,
            population=population,
            by_size=SizeArchive(population),
            climb=Climb(),
            moves=Moves(trial.space),
            tuner=Tuner(trial, target),
            scaling=LinearScaling(trial, target),
            size_penalty=min(_SIZE_PENALTY / target.cases, _MOST_SIZE_PENALTY),
            records=np.full(BINS, math.inf),
            is_sketch=True,
            solution=trial.space.pool(1),
        )


@kernel
def _propose(state: FormulaSearch, trial: Trial) -> bool:
    largest = trial.shop.space.largest
    if not has_room(state.population, largest) or not has_room(trial.batch, TERMS * largest):
        return False
    _evolve(state, trial)
    return True


@coroutine
def _evolve(state: FormulaSearch, trial: Trial) -> Steps[None]:
    tuner = state.tuner
    while True:
        has_child = yield from _make_child(state, trial)
        if not has_child:
            continue
        is_tuned = yield from _tune(state, trial)
        if is_tuned and _is_worth_reporting(state, trial):
            add_rounded(tuner, trial.batch)
            yield
            take_subject(tuner, state.scored)


@coroutine
def _make_child(state: FormulaSearch, trial: Trial) -> Steps[bool]:
    """Give the tuner a subject, or else return False."""
    shop, subject = trial.shop, state.tuner.subject
    is_refuted = trial.sample.is_refuted
    _restart_if_due(state, trial)
    if is_refuted:  # the last subject is tuned again, on cases that it failed
        return True
    if has_arrivals(trial):
        state.is_sketch = False
    elif state.population.count:
        shop.parent, shop.mate = _select(state, trial), _select(state, trial)
        if state.solution.count:
            shop.parent = program(state.solution, 0)
        elif _can_sum(state) and uniform(trial.rng) < _SUMS:
            propose_terms(state.scaling, state.moves, trial)
            yield
            clear(subject)
            return receive_terms(state.scaling, state.by_size, shop.space, state.scored, subject)
        if _edit(state, trial):
            return True
    add_newcomer(trial)
    yield
    take_subject(state.tuner, state.scored)
    return True


@coroutine
def _tune(state: FormulaSearch, trial: Trial) -> Steps[bool]:
    """Step until the subject's constants have settled. False if it was dropped as hopeless."""
    tuner, child = state.tuner, state.tuner.subject.members[0]
    begin_tuning(tuner, trial)
    state.steps = state.failures = 0
    while True:
        propose_slopes(tuner, trial)
        yield
        take_subject(tuner, state.scored)
        share_left = 1.0 if child.faults else receive_slopes(tuner, state.scored)
        if not _is_promising(state, trial, child.error * share_left):
            return False
        if _has_settled(state, share_left):
            return True
        share_kept = yield from _step(state, trial)
        hope = child.error * (share_kept * share_kept) ** 2  # after four more such steps
        if not (hope < error_to_beat(state.by_size, child.size) or _solves(state, trial)):
            return False


@coroutine
def _step(state: FormulaSearch, trial: Trial) -> Steps[float]:
    """Try ever shorter steps until one helps. Gives the share of the error that is left."""
    child = state.tuner.subject.members[0]
    while True:
        propose_step(state.tuner, trial)
        yield
        before, helped = child.error, receive_step(state.tuner, state.scored)
        state.steps += 1
        state.failures = 0 if helped else state.failures + 1
        if helped or state.failures == _MOST_FAILURES:
            share = child.error / before if helped else 1.0
            if share > 1.0 - 0.01 * _ROUGH * state.steps:  # the gains have dwindled
                state.steps = _MOST_STEPS
            return share


@kernel
def _restart_if_due(state: FormulaSearch, trial: Trial) -> None:
    if trial.processed >= trial.stops_at:
        clear(state.solution)
    is_refuted = trial.sample.is_refuted
    if is_refuted or (state.solution.count == 0 and _is_over(state, trial)):
        restart(state.climb, trial, not (state.is_sketch or is_refuted))
        empty(state.by_size)
        state.is_sketch = not is_refuted
        for size_bin in range(BINS if trial.sample.is_partial else 0):
            state.records[size_bin] = math.inf
    if state.population.count == 0:
        aim(state.tuner.target, trial.sample)


@kernel
def _is_over(state: FormulaSearch, trial: Trial) -> bool:
    """Whether to restart. Once sketches have had their share, the last goes on as a whole climb."""
    if not state.is_sketch:
        return has_stalled(state.climb, trial, _PATIENCE)
    if trial.processed - state.climb.began_at < _SKETCH_LENGTH:
        return False
    state.sketches += 1
    spent = (state.sketches - _FIRST_SKETCHES) * _SKETCH_LENGTH
    state.is_sketch = spent < _SKETCH_SHARE * trial.processed
    return state.is_sketch


@kernel
def _can_sum(state: FormulaSearch) -> bool:
    return (
        state.scaling.arithmetic.can_scale and state.tuner.target.is_known and not state.is_sketch
    )


@kernel
def _select(state: FormulaSearch, trial: Trial) -> Tree:
    """The better of two members, drawn at random."""
    population, members = state.population, state.population.members
    one, other = below(trial.rng, population.count), below(trial.rng, population.count)
    return program(population, one if members[one].error <= members[other].error else other)


@kernel
def _edit(state: FormulaSearch, trial: Trial) -> bool:
    """Make a child of the workshop's parent the tuner's subject."""
    shop, arithmetic, subject = trial.shop, state.scaling.arithmetic, state.tuner.subject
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
def _solves(state: FormulaSearch, trial: Trial) -> bool:
    return state.tuner.subject.members[0].hits == trial.sample.count


@kernel
def _is_promising(state: FormulaSearch, trial: Trial, hope: float) -> bool:
    """Whether the subject solves, or would be the best of its size with the error hoped for."""
    child = state.tuner.subject.members[0]
    may_win = _solves(state, trial) or hope <= error_to_beat(state.by_size, child.size)
    return may_win and child.error != math.inf


@kernel
def _has_settled(state: FormulaSearch, share_left: float) -> bool:
    """Whether more steps would gain too little. What may be a record is tuned further."""
    child = state.tuner.subject.members[0]
    cost = _cost(state, child.error * share_left, child.size)
    least_gain = _POLISHED if cost < state.records[bin_of(child.size)] else _ROUGH
    may_step = state.steps < _MOST_STEPS and state.failures < _MOST_FAILURES
    return not (may_step and share_left < 1.0 - least_gain)


@kernel
def _cost(state: FormulaSearch, error: float, size: int) -> float:
    return error * math.exp(state.size_penalty * size)


@kernel
def _is_worth_reporting(state: FormulaSearch, trial: Trial) -> bool:
    """Keep the tuned subject, and tell whether it is a shorter solution or a record."""
    tuner, child = state.tuner, state.tuner.subject.members[0]
    if _solves(state, trial) and trial.processed < trial.stops_at:
        if state.solution.count and child.size >= state.solution.used:
            return False
        clear(state.solution)
        add_rounded(tuner, state.solution)
        return True
    offer(state.by_size, tuner.subject)
    cost, size_bin = _cost(state, child.error, child.size), bin_of(child.size)
    note_error(state.climb, trial, cost, _LEAST_GAIN)
    if cost < state.records[size_bin] and not child.faults:
        cost *= optimism(tuner, state.scored)
    if not cost < state.records[size_bin]:
        return False
    for higher in range(size_bin, BINS):
        state.records[higher] = min(state.records[higher], cost)
    return True
