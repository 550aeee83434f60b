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

Sums of terms approximate anything, and so can hide a short formula that is exact. A share of the
time therefore goes to sketches: brief climbs among small programs, with no sums. After a solution,
edits of it are tuned for a moment, and then sketches look for a smaller one from scratch.
"""

from __future__ import annotations

import math

import numpy as np

from ....engine.routine import Routine
from ....engine.trial import Trial, add_newcomer, fit_rows, has_arrivals
from ....engine.work import SECOND
from ....jit import Floats, Steps, coroutine, kernel
from ....numeric.random import below, uniform
from ....operators.editing import may_splice, splice
from ....operators.moves import Moves, make_move
from ....settings.spec import MOST
from ....trees.patterns import is_forbidden
from ....trees.pool import Pool, clear, has_room
from ....trees.tree import Tree, cost_of, program
from ...practical import CASES_FOR_A_NODE, MOST_SIZE_PENALTY
from ..settling import has_settled
from .arithmetic import loosen
from .climbs import LEAST_GAIN, Climb, has_stalled, note_cost, restart
from .sizes import BINS, SizeArchive, bin_of, empty, error_to_beat, offer
from .target import Target, aim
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
_LEAST_WAIT = 3 * SECOND
_SUMS, _LOOSENINGS = 0.5, 0.2
"""The share of children that are sums, and of the others that are given a new constant."""
_SKETCH_LENGTH = 4_000
_FIRST_SKETCHES, _SKETCH_SHARE = 2, 0.2
_SKETCH_SIZES = (11, 15, 19, 25)
_EDITS = 100
"""How many candidates to spend on edits of a solution, for each of its nodes."""
_MOST_STEPS, _MOST_FAILURES = 50, 4
_ROUGH, _POLISHED = 1e-3, 1e-6
"""Tuning ends when it can gain less than this share: the second, for what may be a record."""


class FormulaSearch(Routine):
    by_size: SizeArchive
    set_aside: SizeArchive
    """The climb's formulas during a sketch, and the last sketch's during the climb."""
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
    sketch_ends: int
    solution: Pool
    """The solution whose edits are being tried, if any."""
    edits_end: int
    """The candidate at which edits of the solution give way to sketches of a smaller one."""
    least_cost: float
    improved_at: int
    """The work that had been done when the least cost of all last fell."""

    def __init__(self, trial: Trial) -> None:
        target, population = Target(trial.problem, trial.sample), trial.space.pool(BINS)
        super().__init__(
            trial,
            TERMS,
            propose=_propose,
            population=population,
            by_size=SizeArchive(population),
            set_aside=SizeArchive(trial.space.pool(BINS)),
            climb=Climb(),
            moves=Moves(trial.space),
            tuner=Tuner(trial, target),
            scaling=LinearScaling(trial, target),
            size_penalty=min(CASES_FOR_A_NODE / target.cases, MOST_SIZE_PENALTY),
            records=np.full(BINS, math.inf),
            is_sketch=True,
            sketch_ends=_SKETCH_LENGTH,
            least_cost=math.inf,
            solution=trial.space.pool(1),
        )

    def counters(self) -> dict[str, float]:
        return {"climbs": self.climb.restarts + 1}


@kernel
def _propose(state: FormulaSearch, trial: Trial) -> bool:
    largest = trial.shop.space.largest
    is_roomy = has_room(state.population, largest) & has_room(state.set_aside.members, largest)
    if not (is_roomy and has_room(trial.batch, TERMS * largest)):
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
    _plan(state, trial)
    if is_refuted:  # the last subject is tuned again, on cases that it failed
        return True
    if state.population.count and not has_arrivals(trial):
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
        if not (hope < error_to_beat(state.by_size, _size(state)) or _solves(state, trial)):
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
def _plan(state: FormulaSearch, trial: Trial) -> None:
    """Choose between a sketch and the climb, and restart whichever is spent."""
    is_refuted = trial.sample.is_refuted
    trial.has_settled = not trial.is_solved and has_settled(
        trial.work, state.improved_at, _LEAST_WAIT
    )
    if is_refuted or trial.processed >= state.edits_end:
        clear(state.solution)
    if is_refuted or (not state.is_sketch and has_stalled(state.climb, trial)):
        restart(state.climb, trial)
        empty(state.by_size)
        empty(state.set_aside)
        for size_bin in range(BINS if trial.sample.edition else 0):
            state.records[size_bin] = math.inf
    elif has_arrivals(trial):
        _switch(state, False)
    elif state.solution.count == 0 and trial.processed >= state.sketch_ends:
        state.sketches += state.is_sketch
        _switch(state, _is_sketch_due(state, trial))
        if state.is_sketch:
            empty(state.by_size)
            state.sketch_ends = trial.processed + _SKETCH_LENGTH
    if state.population.count == 0:
        aim(state.tuner.target, trial.sample)
        fit_rows(trial, trial.batch)
        fit_rows(trial, state.scored)


@kernel
def _is_sketch_due(state: FormulaSearch, trial: Trial) -> bool:
    """Whether sketches are behind their share. After a sure solution, they get all the time."""
    spent = (state.sketches - _FIRST_SKETCHES) * _SKETCH_LENGTH
    is_sure = trial.is_solved and trial.archive.leader.doubt == 0
    return is_sure or spent < _SKETCH_SHARE * trial.processed


@kernel
def _switch(state: FormulaSearch, is_sketch: bool) -> None:
    """Change between a sketch and the climb. An empty climb takes over the sketch's formulas."""
    if is_sketch != state.is_sketch and (is_sketch or state.set_aside.members.count):
        state.by_size, state.set_aside = state.set_aside, state.by_size
        state.population = state.by_size.members
    state.is_sketch = is_sketch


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
    largest = _sketch_size(state, trial) if state.is_sketch else MOST
    if state.solution.count:
        largest = cost_of(state.solution, 0) - 1
    for _ in range(_REDRAWS):
        clear(shop.draft)
        if arithmetic.can_scale and uniform(trial.rng) < _LOOSENINGS:
            found = loosen(arithmetic, shop)
        else:
            found = make_move(state.moves, shop)
        if found and may_splice(shop, shop.parent, shop.cut, shop.graft):
            clear(subject)
            splice(subject, shop.parent, shop.cut, shop.graft)
            if cost_of(subject, 0) <= largest:
                return True
    return False


@kernel
def _sketch_size(state: FormulaSearch, trial: Trial) -> int:
    """Sketches take each size in turn, but stay smaller than a solution that is not in doubt."""
    size = _SKETCH_SIZES[(state.sketches + 1) % len(_SKETCH_SIZES)] * trial.shop.space.branches
    leader = trial.archive.leader
    is_sure = trial.is_solved and leader.doubt == 0
    return min(size, leader.cost - 1) if is_sure else size


@kernel
def _solves(state: FormulaSearch, trial: Trial) -> bool:
    return state.tuner.subject.members[0].hits == trial.sample.count


@kernel
def _is_promising(state: FormulaSearch, trial: Trial, hope: float) -> bool:
    """Whether the subject solves, or would be the best of its size with the error hoped for."""
    child = state.tuner.subject.members[0]
    may_win = _solves(state, trial) or hope <= error_to_beat(state.by_size, _size(state))
    return may_win and child.error != math.inf


@kernel
def _has_settled(state: FormulaSearch, share_left: float) -> bool:
    """Whether more steps would gain too little. What may be a record is tuned further."""
    child = state.tuner.subject.members[0]
    cost = _cost(state, child.error * share_left, _size(state))
    least_gain = _POLISHED if cost < state.records[bin_of(_size(state))] else _ROUGH
    may_step = state.steps < _MOST_STEPS and state.failures < _MOST_FAILURES
    return not (may_step and share_left < 1.0 - least_gain)


@kernel
def _size(state: FormulaSearch) -> int:
    """The subject's nodes, each counted as often as its `:cost` says."""
    return cost_of(state.tuner.subject, 0)


@kernel
def _cost(state: FormulaSearch, error: float, size: int) -> float:
    return error * math.exp(state.size_penalty * size)


@kernel
def _is_worth_reporting(state: FormulaSearch, trial: Trial) -> bool:
    """Keep the tuned subject, and tell whether it is a shorter solution or a record."""
    tuner, child = state.tuner, state.tuner.subject.members[0]
    if is_forbidden(trial.shop.matcher, program(tuner.subject, 0)):
        return False
    if _solves(state, trial) and not trial.sample.is_refuted:
        if state.solution.count and _size(state) >= cost_of(state.solution, 0):
            return False
        clear(state.solution)
        add_rounded(tuner, state.solution)
        state.edits_end = trial.processed + _EDITS * child.size
        return True
    offer(state.by_size, tuner.subject)
    cost, size_bin = _cost(state, child.error, _size(state)), bin_of(_size(state))
    if not state.is_sketch:
        note_cost(state.climb, trial, cost)
    if cost < state.records[size_bin] and not child.faults:
        cost *= optimism(tuner, state.scored)
    if not cost < state.records[size_bin]:
        return False
    if cost * (1.0 + LEAST_GAIN) < state.least_cost:
        state.least_cost, state.improved_at = cost, trial.work
    for higher in range(size_bin, BINS):
        state.records[higher] = min(state.records[higher], cost)
    return True
