"""One climb: a small population with a program for each way of being wrong, under a size cap.

    parent ← the better of two lexicase selections, made anew after 12 children or a better one
    child ← one edit of the parent, within the cap, and not seen before in this climb
    if a member has the child's errors: the child replaces it if no larger, and sometimes if larger
    else: the child replaces the worst member

Members are ranked by their *loss*: the error, less any credit for outputs that are nearly right.
A climb that has solved its goal keeps only a solution, and walks among others in search of a
smaller one. Selection follows Spector (2012), "Assessment of problem modality by differential
performance of lexicase selection in genetic programming".
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from sexpr.abi import SEGMENT
from sexpr.runtime.nearness import MOST_CREDIT

from ...engine.trial import Trial
from ...jit import Floats, Ints, Struct, kernel
from ...numeric.random import below, uniform
from ...operators.editing import may_splice, splice
from ...operators.moves import Moves, draw_move
from ...operators.soft_typing import SoftTypes, mismatches, soft_types_of
from ...selection.masks import CaseMasks, note_member, select_by_masks
from ...trees.grammar import add_random
from ...trees.pool import Member, Pool, case_errors, clear, drop_last, have_equal_rows, put
from ...trees.reach import keep_score_if_unreached
from ...trees.seen import Seen, keep_if_new
from ...trees.tree import Tree, branch, cost, cost_of, program
from .goals import WHOLE, Goals, add_for_goal, calls_an_adf, may_edit, nth_branch, result_branches

if TYPE_CHECKING:
    from sexpr import Problem

MEMBERS = 28
_LITTER = 12
"""The most children of one selected pair. Selecting costs more than scoring a cheap child."""
_REDRAWS = 100
_MISMATCHES_KEPT = 0.02
"""The share of edits that are kept although they give a primitive the wrong type."""
_DRIFT, _DRIFT_WHEN_FULL = 0.45, 0.25
_FREE_DRIFT, _FREE_DRIFT_WHEN_FULL = 0.3, 0.01
_SOLVED_DRIFT = 0.5
"""The probability that a larger program replaces a member that has the same errors."""
_SLACK, _SOLVED_SLACK = 15, 8
"""How much larger that program may be than the smallest that has had those errors."""
_LEAST_GAIN, _FREE_LEAST_GAIN = 0.1, 0.07
"""The share by which the error must fall to count as progress."""
_NODES_FOR_A_HIT = 2
"""A larger program than this allows is only learning its cases by heart."""
_STEPS_FOR_A_CASE, _SPARE_CASES, _SLOWER = 500, 50, 8
"""A child may take those steps on its cases and some more, and this many times its parent's."""


class Climb(Struct):
    """A population, and how it has fared since its last restart."""

    population: Pool
    masks: CaseMasks
    losses: Floats
    worst: int
    """The member that has the greatest loss."""
    parent: int
    mate: int
    litter: int
    """How many more children those two members may have before others are selected."""
    is_graded: bool
    """Whether rows give credit for nearness, so that a loss is not the error."""
    least_costs: Ints
    """For each member, the least cost of a program that has had its errors."""
    seen: Seen
    is_free: bool
    """Whether its cap rises as it goes on."""
    omits_adfs: bool
    """Whether its edits leave the ADFs alone, and add no calls of them."""
    goal: int
    cap: float
    """The most that a branch may cost. One that is larger already may only shrink."""
    age: int
    """How many candidates it has taken in."""
    improved_at: int
    loss: float
    hits: int
    cost: int
    """The cost of the program that last made progress, whose loss and hits are given too."""
    is_solved: bool
    sample_edition: int
    goals_edition: int
    """The editions of the sample and of the goals that the members were scored under."""
    work: int
    graded_work: int
    work_without_adfs: int
    most_hits: int
    gained_at: int
    """Its work when it last hit more cases than it had in any climb before."""

    def __init__(self, trial: Trial, is_free: bool) -> None:
        super().__init__(
            population=trial.pool(MEMBERS),
            masks=CaseMasks(trial),
            losses=np.zeros(MEMBERS),
            least_costs=np.zeros(MEMBERS, np.int64),
            seen=Seen(),
            is_free=is_free,
        )


class Breeding(Struct):
    """What every climb makes its children with."""

    moves: Moves
    types: SoftTypes
    goals: Goals
    solution_bound: float
    """An error above which no program is a solution."""
    steps_for_a_case: int
    """What any candidate may take, or 0 where none is abandoned for being slow."""

    def __init__(self, trial: Trial, goals: Goals) -> None:
        super().__init__(
            moves=Moves(trial.space),
            types=soft_types_of(trial.space),
            goals=goals,
            solution_bound=math.inf if np.any(trial.problem.cases.tolerance) else 0.0,
            steps_for_a_case=_steps_for_a_case(trial.problem),
        )


def _steps_for_a_case(problem: Problem) -> int:
    """Enough for a few passes over a case's data."""
    if problem.calls_python or problem.scorer.shape in ("bits", "lanes"):
        return 0
    return _STEPS_FOR_A_CASE + 2 * problem.cases.table.image.bytes // len(problem.cases)


@kernel
def forget(climb: Climb) -> None:
    """Empty the population, and let any program be tried again."""
    clear(climb.population)
    climb.seen.era += 1
    climb.litter = 0
    climb.loss, climb.hits, climb.cost, climb.is_solved = math.inf, 0, 0, False


@kernel
def add_candidate(breeding: Breeding, climb: Climb, trial: Trial) -> None:
    """Add a child to the batch or, where no new one can be made, a random program."""
    population = climb.population
    if population.count == 0 or not _add_child(breeding, climb, trial):
        climb.litter = 0
        _add_newcomer(breeding, climb, trial)
    trial.most_work = _most_work(breeding, climb, trial)
    if climb.is_solved:
        trial.bound = breeding.solution_bound
    elif population.count == MEMBERS:
        worst = climb.losses[climb.worst]
        trial.bound = worst / (1 - MOST_CREDIT) if climb.is_graded else worst


@kernel
def _most_work(breeding: Breeding, climb: Climb, trial: Trial) -> int:
    """The steps at which a candidate is taken to run away, and so costs more than it is worth.

    Every second climb allows twice the usual, every fourth four times, and so on (Luby, Sinclair
    and Zuckerman 1993), so that a slow solution is only put off.
    """
    leader, cases = trial.archive.leader.pool, trial.sample.count
    if not (breeding.steps_for_a_case and leader.count and cases <= SEGMENT):
        return 0
    known = leader.members[0].work * cases // trial.cases
    if climb.litter:
        known = max(known, climb.population.members[climb.parent].work)
    patience = max(trial.log.climbs & -trial.log.climbs, 1)
    return _SLOWER * known + patience * breeding.steps_for_a_case * (cases + _SPARE_CASES)


@kernel
def _add_newcomer(breeding: Breeding, climb: Climb, trial: Trial) -> None:
    shop = trial.shop
    for _ in range(_REDRAWS):
        clear(shop.draft)
        add_random(shop, shop.fresh, shop.draft)
        is_small = cost_of(shop.draft, 0) <= climb.cap * shop.space.branches
        if is_small and not mismatches(breeding.types, shop, program(shop.draft, 0)):
            break
    add_for_goal(breeding.goals, shop, climb.goal, program(shop.draft, 0), trial.batch)


@kernel
def _add_child(breeding: Breeding, climb: Climb, trial: Trial) -> bool:
    """Add a child of a selected parent. False if it seems to have none that is new."""
    population, shop, moves, batch = climb.population, trial.shop, breeding.moves, trial.batch
    if climb.litter == 0:
        _select_pair(climb, trial)
    climb.litter -= 1
    parent = program(population, climb.parent)
    inherited = mismatches(breeding.types, shop, parent)
    for _ in range(_REDRAWS):
        shop.parent = _editable_part(breeding.goals, climb, parent, trial)
        if draw_move(moves, shop):
            shop.mate = program(population, climb.mate)
        clear(shop.draft)
        if not (moves.edit(moves, shop) and _is_within_cap(climb, parent, shop.cut, shop.graft)):
            continue
        if climb.omits_adfs and calls_an_adf(breeding.goals, shop.graft):
            continue
        if may_splice(shop, parent, shop.cut, shop.graft):
            splice(batch, parent, shop.cut, shop.graft)
            found = mismatches(breeding.types, shop, program(batch, 0))
            if found > inherited and uniform(trial.rng) >= _MISMATCHES_KEPT:
                drop_last(batch)
            elif keep_if_new(climb.seen, batch):
                keep_score_if_unreached(batch, population, climb.parent, shop.cut)
                return True
            else:
                trial.discarded += 1
    return False


@kernel
def _editable_part(goals: Goals, climb: Climb, parent: Tree, trial: Trial) -> Tree:
    """Choose the whole program or, for one output, its branch or an ADF that it may change."""
    goal = climb.goal
    if goal == WHOLE:
        return result_branches(goals, parent) if climb.omits_adfs else parent
    number = below(trial.rng, 2 * goals.adfs)
    is_adf = number < goals.adfs and may_edit(goals, goal, number) and not climb.omits_adfs
    return nth_branch(parent, number if is_adf else goals.adfs + goal - 1)


@kernel
def _is_within_cap(climb: Climb, parent: Tree, cut: Tree, graft: Tree) -> bool:
    growth = cost(graft) - cost(cut)
    if growth <= 0 or cost(parent) + growth <= climb.cap:
        return True
    return cost(branch(parent, cut.start)) + growth <= climb.cap


@kernel
def _select_pair(climb: Climb, trial: Trial) -> None:
    """Make three lexicase selections: the mate, and two of which the better is the parent."""
    for entrant in range(3):
        chosen = select_by_masks(climb.masks, climb.population, trial.rng)
        if entrant == 0:
            climb.mate = chosen
        elif entrant == 1 or climb.losses[chosen] < climb.losses[climb.parent]:
            climb.parent = chosen
    climb.litter = _LITTER


@kernel
def take_in(climb: Climb, trial: Trial, scored: Pool, child: int) -> None:
    """Let a scored program compete for a place, and note any progress."""
    member, loss = scored.members[child], _loss(climb, scored, child)
    climb.age += 1
    solves = member.hits == trial.sample.count and not member.abandoned
    if solves and not climb.is_solved:
        clear(climb.population)
        _admit(climb, trial, scored, child, loss)
    elif solves:
        _compete(climb, 0, trial, scored, child)
    elif not (climb.is_solved or member.abandoned):
        twin = _twin_of(climb.population, scored, child)
        if twin < 0:
            _admit(climb, trial, scored, child, loss)
        else:
            _compete(climb, twin, trial, scored, child)
    nodes = cost_of(scored, child)
    if member.hits > climb.most_hits and nodes <= _NODES_FOR_A_HIT * member.hits + _SLACK:
        climb.most_hits, climb.gained_at = member.hits, climb.work
    if _is_progress(climb, member, loss, nodes, solves):
        climb.loss, climb.cost, climb.is_solved = loss, nodes, solves
        climb.hits, climb.improved_at = member.hits, climb.age


@kernel
def _loss(climb: Climb, scored: Pool, child: int) -> float:
    member = scored.members[child]
    if member.abandoned or not climb.is_graded:
        return member.error
    errors, total = case_errors(scored, child), 0.0
    for case in range(scored.row_words):
        total += errors[case]
    return total


@kernel
def _is_progress(climb: Climb, member: Member, loss: float, nodes: int, solves: bool) -> bool:
    if climb.is_solved:
        return solves and nodes < climb.cost
    gain = _FREE_LEAST_GAIN if climb.is_free else 0.0 if member.hits > climb.hits else _LEAST_GAIN
    return solves or loss + gain * abs(loss) < climb.loss


@kernel
def _twin_of(population: Pool, scored: Pool, child: int) -> int:
    """Find the member that has the child's errors, or else give -1."""
    error = scored.members[child].error
    for index in range(population.count):
        if population.members[index].error == error and have_equal_rows(
            population, index, scored, child
        ):
            return index
    return -1


@kernel
def _compete(climb: Climb, twin: int, trial: Trial, scored: Pool, child: int) -> None:
    """Replace the twin with the child if that is no larger, or by luck if it is a little larger."""
    nodes, slack = cost_of(scored, child), _SOLVED_SLACK if climb.is_solved else _SLACK
    least = climb.least_costs[twin] = min(climb.least_costs[twin], nodes)
    is_smaller = nodes <= cost_of(climb.population, twin)
    if is_smaller or (nodes <= least + slack and uniform(trial.rng) < _drift(climb)):
        put(climb.population, twin, scored, child)


@kernel
def _drift(climb: Climb) -> float:
    if climb.is_solved:
        return _SOLVED_DRIFT
    if climb.population.count == MEMBERS:
        return _FREE_DRIFT_WHEN_FULL if climb.is_free else _DRIFT_WHEN_FULL
    return _FREE_DRIFT if climb.is_free else _DRIFT


@kernel
def _admit(climb: Climb, trial: Trial, scored: Pool, child: int, loss: float) -> None:
    population = climb.population
    place = population.count
    if place == MEMBERS:
        place = climb.worst
        if loss > climb.losses[place]:
            return
    if loss < climb.losses[climb.parent] or place == climb.parent or population.count == 0:
        climb.litter = 0
    put(population, place, scored, child)
    climb.losses[place], climb.least_costs[place] = loss, cost_of(scored, child)
    climb.worst = _worst(climb)
    note_member(climb.masks, population, place, trial.sample.count)


@kernel
def _worst(climb: Climb) -> int:
    worst, losses = 0, climb.losses
    for index in range(climb.population.count):
        worst = index if losses[index] > losses[worst] else worst
    return worst
