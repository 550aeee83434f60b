"""How `auto` shares its work among sizes of program.

A short program is likelier to be the one that was meant, and is found fastest under a cap that
leaves little room for anything else. The right cap is unknown, so each gets a share of the work.

    repeat:
        if the free climb has had under a fifth of the work (half, while it is alive,
                and all of it for as long as it keeps gaining cases):
            go on with it: its cap starts small and rises with every candidate
        else:
            cap ← the one of 16, 22, 29 and 39 that is furthest behind its share
            climb from scratch under that cap

    a climb ends when it has made no progress for about as long as it takes to try every edit,
        plus a multiple of the time for which it did make progress
    after a solution, every cap is below its size, and the free climb walks on from the solution,
        with half of the work only if there are many cases for its nodes
    where wrong outputs can be near, half of the work goes to climbs that give credit for that,
        and half to those that do not, since nearness can also mislead
    where there are ADFs, two fifths of the capped climbs' work does without them

The free climb comes first, since it alone solves an easy problem at once, and a large one at all.
Sharing work among guesses follows Levin (1973), "Universal sequential search problems", and Luby,
Sinclair and Zuckerman (1993), "Optimal speedup of Las Vegas algorithms".
"""

from __future__ import annotations

import math

import numpy as np

from ...engine.archive import forget_by_size
from ...engine.routine import Routine
from ...engine.sample import redraw, resize
from ...engine.slices import ENGINE_KERNELS
from ...engine.trial import Trial, add_newcomer, fit_rows, has_arrivals
from ...engine.work import CASES_TO_TRUST_A_NODE, SECOND
from ...jit import Floats, Steps, coroutine, kernel
from ...jit.kernels import compile_together
from ...operators.moves import edit_by_move
from ...simplification.shrinking import shrink
from ...synthesis.deducer import has_finds
from ...trees.pool import UNSCORED, Pool, add, clear, compact, has_room
from ...trees.tree import cost_of, program
from .climb import MEMBERS, Breeding, Climb, add_candidate, forget, take_in
from .goals import WHOLE, Goals, add_assembled, add_for_goal, find_callers, is_better, note_score
from .sharing import Sharing, is_deduction_due, note_gain

_CAPS, _FIRST_CAP, _CAP_RATIO = 4, 16.0, 1.35
_LAST_CAP = int(_FIRST_CAP * _CAP_RATIO ** (_CAPS - 1))
_SHARE_RATIO = 1.2
"""Each cap gets this many times the work of the next one."""
_FREE_CAP, _FREE_GROWTH = 18.0, 0.04
"""The free climb's first cap, and what each candidate adds to it."""
_FREE_SHARE = 0.25
"""Its work beside that of the capped climbs, once it has stalled."""
_FREE_TURN, _FREE_LEAD = SECOND // 500, 2.0
"""It may get ahead of them by this much work, or to this multiple of its work at its last gain."""
_TRIES, _GRACE = 1.8, 0.5
"""A climb's patience is this many tries for each symbol and node, plus this share of its rise."""
_FREE_TRIES, _FREE_GRACE, _FREE_WARM_UP, _FREE_NODES = 1.0, 1.0, 700, 20
_WITHOUT_ADFS = 0.4
"""The share of the capped climbs' work that makes no use of ADFs."""
_QUICK_TRY = SECOND // 30
"""The work for which a sample that was cut to a few cases stays so."""
_SPARE = 4
"""The batch has room for this many more programs than a climb, which is compacted through it."""
_WHOLE_WEIGHT = 4
"""An output that is searched for on its own gets this many times the work of the whole."""


class Schedule(Routine):
    breeding: Breeding
    sharing: Sharing
    running: Climb
    waiting: Climb
    account: int
    spent: Floats
    """The work of the climbs under each cap, for each goal. The capped climb's is at `account`."""
    first_cap: float
    """The cap with which the free climb began."""
    champion: Pool
    champion_goal: int
    """A program that beats its goal's record, until the assembly takes it."""
    near_miss: Pool
    near_goal: int
    """A program from deduction with more hits than any before, until the free climb takes it."""
    reviewed: int
    """The edition of the sample that the goals' records were taken on."""
    next_goal: int
    grades: bool
    """Whether some climbs are guided by nearness."""
    symbols: int
    result_symbols: int
    """How many of them belong to the result branches."""
    free_climbs: int
    charged: int
    """The work that has been put down to some climb."""

    def __init__(self, trial: Trial, grades: bool, megabytes: int) -> None:
        compile_together(_propose, *ENGINE_KERNELS, edit_by_move, shrink)
        goals, first, second = Goals(trial), Climb(trial, False), Climb(trial, True)
        vocabulary = trial.space.vocabulary
        super().__init__(
            trial,
            MEMBERS + _SPARE,
            propose=_propose,
            population=first.population,
            breeding=Breeding(trial, goals),
            sharing=Sharing(trial, megabytes),
            near_miss=trial.space.pool(1),
            running=first,
            waiting=second,
            spent=np.zeros(goals.count * _CAPS),
            champion=trial.space.pool(1),
            reviewed=trial.sample.edition,
            grades=grades,
            symbols=len(vocabulary.symbols),
            result_symbols=sum(
                vocabulary.branch_of(each) in vocabulary.results for each in vocabulary.symbols
            ),
        )

    def serve(self, trial: Trial) -> None:
        goals = self.breeding.goals
        is_assembled = goals.count > 1 and goals.assembly.count
        best = goals.assembly if is_assembled else trial.archive.leader.pool
        if _is_deductions_turn(self, trial):
            self.charged += self.sharing.serve(trial, best)

    def counters(self) -> dict[str, float]:
        return self.sharing.deducer.counters()


@kernel
def _is_deductions_turn(state: Schedule, trial: Trial) -> bool:
    """It waits for a restarted climb's first member, so that there is a population to show."""
    return state.population.count > 0 and is_deduction_due(state.sharing, trial)


@kernel
def _propose(state: Schedule, trial: Trial) -> bool:
    room = 2 * trial.shop.space.largest
    first = state.running.population
    second = state.waiting.population
    is_roomy = has_room(trial.batch, max(first.used, second.used) + room)
    for population in (first, second):
        if is_roomy and not has_room(population, room):
            compact(population, trial.batch)
            is_roomy = has_room(population, room)
    if not is_roomy or _is_deductions_turn(state, trial):
        return False
    _search(state, trial)
    return True


@coroutine
def _search(state: Schedule, trial: Trial) -> Steps[None]:
    if state.breeding.goals.count > 1:
        add_newcomer(trial)
        yield
        add(state.breeding.goals.assembly, state.scored, 0)
        yield from _review(state, trial)
    while True:
        if has_finds(state.sharing.deducer):
            yield from _try_find(state, trial)
        else:
            _choose_climb(state, trial)
            yield from _take_turn(state, trial)
        if state.champion.count:
            yield from _assemble(state, trial)
        if trial.sample.drawn < trial.sample.usual and trial.work > _QUICK_TRY:
            resize(trial.sample, trial.sample.usual)
            forget_by_size(trial.archive)
            _redraw(state, trial)
        if trial.sample.is_refuted:
            _redraw(state, trial)
        if state.reviewed != trial.sample.edition:
            yield from _review(state, trial)


@coroutine
def _take_turn(state: Schedule, trial: Trial) -> Steps[None]:
    """Let the running climb go on until it stalls, solves, or owes the other climb a turn."""
    climb, breeding = state.running, state.breeding
    while True:
        if not _add_known_programs(state, trial):
            add_candidate(breeding, climb, trial)
        trial.focus, trial.is_draft = climb.goal, climb.goal != WHOLE
        trial.wants_nearness = climb.is_graded
        yield
        if _take_in_batch(state, trial) or _is_turn_over(state, trial):
            return


@coroutine
def _try_find(state: Schedule, trial: Trial) -> Steps[None]:
    """Score the next program from deduction, for the output that it was found for."""
    goals, deducer = state.breeding.goals, state.sharing.deducer
    state.next_goal = deducer.output + 1 if goals.count > 1 else WHOLE
    add_for_goal(
        goals, trial.shop, state.next_goal, program(deducer.finds, deducer.tried), trial.batch
    )
    trial.focus, trial.is_draft = state.next_goal, state.next_goal != WHOLE
    yield
    deducer.tried += 1
    record, hits = goals.each[state.next_goal], state.scored.members[0].hits
    if not _offer(state, trial, state.next_goal, 0) and hits > record.hits:
        clear(state.near_miss)
        add(state.near_miss, state.scored, 0)
        state.near_goal = state.next_goal
    record.hits = max(record.hits, hits)


@kernel
def _offer(state: Schedule, trial: Trial, goal: int, child: int) -> bool:
    """Make a scored program the champion, if it beats its goal's record. True if it solves too."""
    record, scored = state.breeding.goals.each[goal], state.scored
    member, cost = scored.members[child], cost_of(scored, child)
    solves = member.hits == trial.sample.count and not trial.sample.is_refuted
    if not ((solves or goal != WHOLE) and is_better(record, member, cost, solves)):
        return False
    note_score(record, member, cost, solves)
    clear(state.champion)
    add(state.champion, scored, child)
    state.champion_goal = goal
    return solves


@coroutine
def _assemble(state: Schedule, trial: Trial) -> Steps[None]:
    """Put the champion's branches into the assembly, and bring the goals' records up to date."""
    goals, batch = state.breeding.goals, trial.batch
    add_assembled(
        goals, state.champion_goal, program(state.champion, 0), trial.shop.space.branches, batch
    )
    clear(goals.assembly)
    add(goals.assembly, batch, 0)
    clear(batch)
    clear(state.champion)
    if goals.count > 1:
        yield from _review(state, trial)


@coroutine
def _review(state: Schedule, trial: Trial) -> Steps[None]:
    """Score the assembly for each goal. As a whole, it is a candidate for the result too."""
    goals = state.breeding.goals
    state.reviewed, state.next_goal = trial.sample.edition, 0
    while goals.assembly.count and state.next_goal < goals.count:
        add_for_goal(goals, trial.shop, state.next_goal, program(goals.assembly, 0), trial.batch)
        trial.focus, trial.is_draft = state.next_goal, state.next_goal != WHOLE
        yield
        member, cost = state.scored.members[0], cost_of(state.scored, 0)
        note_score(goals.each[state.next_goal], member, cost, member.hits == trial.sample.count)
        state.next_goal += 1
    if goals.assembly.count:
        find_callers(goals)


@kernel
def _add_known_programs(state: Schedule, trial: Trial) -> bool:
    """Fill the batch with any programs that the climb must score before it breeds."""
    climb, goals, batch = state.running, state.breeding.goals, trial.batch
    if climb.sample_edition != trial.sample.edition:
        for index in range(climb.population.count):
            add(batch, climb.population, index)
            batch.members[index].hits = UNSCORED
        forget(climb)
        climb.sample_edition = trial.sample.edition
    elif climb.is_free and has_arrivals(trial):
        add_for_goal(goals, trial.shop, climb.goal, program(trial.arrivals, trial.arrived), batch)
        state.first_cap = max(state.first_cap, cost_of(batch, 0) + _FREE_CAP)
        trial.arrived += 1
    elif climb.is_free and state.near_miss.count and state.near_goal == climb.goal:
        add_for_goal(goals, trial.shop, climb.goal, program(state.near_miss, 0), batch)
        state.first_cap = max(state.first_cap, cost_of(batch, 0) + _FREE_CAP)
        clear(state.near_miss)
    elif climb.is_free and climb.population.count == 0 and goals.each[climb.goal].is_solved:
        add_for_goal(goals, trial.shop, climb.goal, program(goals.assembly, 0), batch)
    return batch.count > 0


@kernel
def _take_in_batch(state: Schedule, trial: Trial) -> bool:
    """Give the climb its scored programs. True if one is the first solution of its goal."""
    climb, goals, scored = state.running, state.breeding.goals, state.scored
    record, was_solved = goals.each[climb.goal], goals.each[climb.goal].is_solved
    for child in range(scored.count):
        take_in(climb, trial, scored, child)
        is_shrunk = _offer(state, trial, climb.goal, child) and not state.sharing.has_deduced
        if is_shrunk or scored.members[child].hits > record.hits:
            record.hits = max(record.hits, scored.members[child].hits)
            note_gain(state.sharing, trial)
    work, state.charged = trial.work - state.charged, trial.work
    climb.work += work
    climb.graded_work += work * climb.is_graded
    climb.work_without_adfs += work * climb.omits_adfs
    record.work += work
    if climb.is_free:
        climb.cap = state.first_cap + _FREE_GROWTH * climb.age
    else:
        state.spent[state.account] += work
    return record.is_solved and not was_solved


@kernel
def _is_turn_over(state: Schedule, trial: Trial) -> bool:
    climb = state.running
    allowed = max(_FREE_LEAD * climb.gained_at, state.waiting.work) + _FREE_TURN
    may_go_on = climb.is_solved or climb.age < _FREE_WARM_UP
    if _has_memorised(trial, climb):
        allowed, may_go_on = _FREE_SHARE * state.waiting.work + _FREE_TURN, False
    is_far_ahead = climb.is_free and not may_go_on and climb.work > allowed
    is_called = trial.sample.is_refuted or has_finds(state.sharing.deducer)
    return is_called or is_far_ahead or _has_stalled(state, climb)


@kernel
def _has_stalled(state: Schedule, climb: Climb) -> bool:
    """Whether a climb has gone without progress for longer than its patience."""
    if climb.is_free:
        edits = state.symbols * max(climb.cost, _FREE_NODES)
        patience = _FREE_TRIES * edits + _FREE_GRACE * climb.improved_at + _FREE_WARM_UP
    else:
        symbols = state.result_symbols if climb.omits_adfs else state.symbols
        patience = _TRIES * symbols * climb.cap + _GRACE * climb.improved_at
    return climb.age - climb.improved_at > patience


@kernel
def _has_memorised(trial: Trial, climb: Climb) -> bool:
    """Whether its solution has more nodes than there are cases, and than any cap allows."""
    return climb.is_solved and climb.cost > max(trial.cases, _LAST_CAP)


@kernel
def _is_due(state: Schedule, trial: Trial, free: Climb, capped: Climb) -> bool:
    """Whether the free climb has had less than its share of the work."""
    is_trusted = free.is_solved and trial.cases >= CASES_TO_TRUST_A_NODE * free.cost
    is_spent = _has_memorised(trial, free) or (_has_stalled(state, free) and not is_trusted)
    return free.work <= (_FREE_SHARE if is_spent else 1.0) * capped.work


@kernel
def _choose_climb(state: Schedule, trial: Trial) -> None:
    """Make the climb whose turn it is the running one, and restart it if it has nothing to gain."""
    goals = state.breeding.goals
    free = state.running if state.running.is_free else state.waiting
    capped = state.waiting if state.running.is_free else state.running
    is_interrupted = state.running.sample_edition != trial.sample.edition and state.running.age > 0
    if _is_outdated(state, free) and goals.each[free.goal].is_solved and free.age > 0:
        free.work = capped.work = 0  # a new solution is first shrunk
        free.graded_work = capped.graded_work = capped.work_without_adfs = free.gained_at = 0
    if not is_interrupted and _is_due(state, trial, free, capped) != state.running.is_free:
        state.running, state.waiting = state.waiting, state.running
        state.population = state.running.population
    climb = state.running
    if climb.age == 0 or _has_stalled(state, climb) or _is_outdated(state, climb):
        _restart(state, trial)


@kernel
def _is_outdated(state: Schedule, climb: Climb) -> bool:
    """Whether the goal has been solved by a smaller program, or other goals now come first."""
    goals = state.breeding.goals
    record = goals.each[climb.goal]
    if climb.goals_edition != goals.edition:
        return True
    if not record.is_solved:
        return False
    is_shrinking = climb.is_free and climb.is_solved and climb.cost <= record.cost
    return not (is_shrinking and goals.each[WHOLE].is_solved)


@kernel
def _restart(state: Schedule, trial: Trial) -> None:
    """Begin afresh. Every second free climb begins from the programs that the search was given."""
    climb, goals = state.running, state.breeding.goals
    forget(climb)
    trial.log.climbs += 1
    climb.goal, climb.age, climb.improved_at = _neediest_goal(goals), 0, 0
    climb.is_graded = state.grades and 2 * climb.graded_work <= climb.work
    if climb.is_free:
        climb.cap = state.first_cap = _FREE_CAP
        state.free_climbs += 1
        if state.free_climbs % 2 == 1 and not goals.each[climb.goal].is_solved:
            trial.arrived = 0
        if trial.sample.is_partial and state.free_climbs > 1:
            _redraw(state, trial)
    else:
        _choose_cap(state, climb)
        climb.omits_adfs = goals.adfs > 0 and climb.work_without_adfs <= _WITHOUT_ADFS * climb.work
    climb.sample_edition, climb.goals_edition = trial.sample.edition, goals.edition


@kernel
def _choose_cap(state: Schedule, climb: Climb) -> None:
    """Take the cap that is furthest behind its share, of those below the goal's solution."""
    record = state.breeding.goals.each[climb.goal]
    largest = max(record.cost - 1, 1) if record.is_solved else math.inf
    least, weight, cap = math.inf, 1.0, _FIRST_CAP
    for account in range(climb.goal * _CAPS, (climb.goal + 1) * _CAPS):
        if weight * state.spent[account] < least:
            least = weight * state.spent[account]
            state.account = account
            climb.cap = min(cap, largest)
        if cap >= largest:
            break
        weight, cap = weight * _SHARE_RATIO, cap * _CAP_RATIO


@kernel
def _neediest_goal(goals: Goals) -> int:
    """Choose the goal that has had least work. Solved ones wait until all are, then go by size."""
    chosen, least = WHOLE, math.inf
    for goal in range(goals.count):
        record = goals.each[goal]
        work = float(record.work if goal != WHOLE else _WHOLE_WEIGHT * record.work + 1)
        if record.is_solved:
            work = work / record.cost if goals.each[WHOLE].is_solved else math.inf
        if work < least:
            chosen, least = goal, work
    return chosen


@kernel
def _redraw(state: Schedule, trial: Trial) -> None:
    """Draw a new sample, which may be larger than the last."""
    redraw(trial.sample, trial.rng)
    for pool in (trial.batch, state.scored, state.running.population, state.waiting.population):
        fit_rows(trial, pool)
