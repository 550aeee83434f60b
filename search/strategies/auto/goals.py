"""What `auto` has found for each output, where outputs can be searched for one at a time.

Goal 0 is the whole problem, and goal k is its k-th output, scored with the others taken as right.
The *assembly* is one program that holds the best branch for each. A goal may change its own branch,
and any ADF that no other solved output calls; the rest of its programs are copied or left as stubs.
"""

from __future__ import annotations

import math

import numpy as np

from sexpr.typed.expressions import RunBranch, walk

from ...engine.trial import Trial
from ...jit import Array, Ints, Struct, kernel
from ...jit.structs import dtype_of
from ...operators.editing import Workshop
from ...trees.grammar import add_random, start_rule, write_tree
from ...trees.pool import Member, Pool, enrol
from ...trees.tree import Tree, program, subtree, write

WHOLE = 0
_NO_ADF = -1


class Goal(Struct):
    error: float
    cost: int
    """The cost of the assembly's program for this goal, whose error is given too."""
    is_solved: bool
    hits: int
    """The most that any program has had."""
    work: int


class Goals(Struct):
    each: Array[Goal]
    count: int
    assembly: Pool
    adfs: int
    callee: Ints
    """For each opcode, the branch of the ADF that it calls."""
    callers: Ints
    """For each ADF, the solved output whose branch reaches it: 0 for none, and -1 for several."""
    edition: int
    """A number that rises whenever an ADF gains or loses such a caller."""
    is_reached: Ints

    def __init__(self, trial: Trial) -> None:
        vocabulary = trial.space.vocabulary
        count = 1 + (len(vocabulary.results) if _is_separable(trial) else 0)
        each = np.zeros(count, dtype_of(Goal))
        each["error"] = math.inf
        calls = (
            [part.branch for part in walk(symbol.function.body) if isinstance(part, RunBranch)]
            for symbol in (vocabulary.symbols if vocabulary.adfs else ())
        )
        super().__init__(
            each=each,
            count=count,
            assembly=trial.space.pool(1),
            adfs=len(vocabulary.adfs),
            callee=np.array([next(iter(found), _NO_ADF) for found in calls], np.int64),
            callers=np.zeros(len(vocabulary.adfs), np.int64),
            is_reached=np.zeros(len(vocabulary.branches), np.int64),
        )


def _is_separable(trial: Trial) -> bool:
    """Whether there are several outputs whose expected values, taken for a program's, solve it."""
    problem, outputs = trial.problem, len(trial.problem.checked.separable_outputs)
    if not outputs or problem.calls_python or problem.checked.scoring.open_ended:
        return False
    cases = problem.cases.take(slice(0, None, -(-len(problem.cases) // 1_000)))
    _add_any(trial.shop, pool := trial.space.pool(1))
    session = problem.scorer.session(cases.table, pool.used)
    [score] = session.load([pool.nodes(0)])
    session.set(focus=outputs + 1)
    session.run()
    return bool(score["hits"] == len(cases))


@kernel
def _add_any(shop: Workshop, pool: Pool) -> None:
    add_random(shop, shop.stubs, pool)


@kernel
def may_edit(goals: Goals, goal: int, branch: int) -> bool:
    """Whether a search for the goal may change that branch."""
    if goal == WHOLE:
        return True
    if branch < goals.adfs:
        return goals.callers[branch] == 0 or goals.callers[branch] == goal
    return branch == goals.adfs + goal - 1


@kernel
def nth_branch(whole: Tree, number: int) -> Tree:
    found = subtree(whole, whole.start)
    for _ in range(number):
        found = subtree(whole, found.end)
    return found


@kernel
def result_branches(goals: Goals, whole: Tree) -> Tree:
    return Tree(whole.pool, nth_branch(whole, goals.adfs).start, whole.end)


@kernel
def calls_an_adf(goals: Goals, tree: Tree) -> bool:
    calls = False
    for node in range(tree.start, tree.end):
        calls |= goals.callee[tree.pool.ops[node]] != _NO_ADF
    return calls


@kernel
def add_for_goal(goals: Goals, shop: Workshop, goal: int, source: Tree, pool: Pool) -> None:
    """Add a program with the source's branches where the goal may edit, to be scored for it."""
    start, space = pool.used, shop.space
    for branch in range(space.branches):
        if may_edit(goals, goal, branch):
            write(pool, nth_branch(source, branch), 0)
        elif branch < goals.adfs:
            write(pool, nth_branch(program(goals.assembly, 0), branch), 0)
        else:
            rule = start_rule(shop.stubs, space.branch_sorts[branch], 0)
            write_tree(shop, shop.stubs, rule, pool, 0, space.size)
    enrol(pool, start)


@kernel
def add_assembled(goals: Goals, goal: int, source: Tree, branches: int, pool: Pool) -> None:
    """Add the assembly, with the source's branches where the goal may edit."""
    start = pool.used
    for branch in range(branches):
        is_new = goals.assembly.count == 0 or may_edit(goals, goal, branch)
        write(pool, nth_branch(source if is_new else program(goals.assembly, 0), branch), 0)
    enrol(pool, start)


@kernel
def is_better(record: Goal, member: Member, cost: int, solves: bool) -> bool:
    """Whether a program beats a goal's record: as a smaller solution, or else by its error."""
    if solves or record.is_solved:
        return solves and (not record.is_solved or cost < record.cost)
    return member.error < record.error


@kernel
def note_score(record: Goal, member: Member, cost: int, solves: bool) -> None:
    record.error, record.cost, record.is_solved = member.error, cost, solves


@kernel
def find_callers(goals: Goals) -> None:
    """Work out which solved outputs reach each ADF of the assembly."""
    changed = False
    for adf in range(goals.adfs):
        caller = 0
        for goal in range(1, goals.count):
            if goals.each[goal].is_solved and _reaches(goals, goals.adfs + goal - 1, adf):
                caller = goal if caller == 0 else -1
        changed |= caller != goals.callers[adf]
        goals.callers[adf] = caller
    goals.edition += changed


@kernel
def _reaches(goals: Goals, origin: int, adf: int) -> bool:
    whole, is_reached = program(goals.assembly, 0), goals.is_reached
    for branch in range(goals.adfs):
        is_reached[branch] = 0
    for _ in range(goals.adfs):  # each pass follows the calls one step further
        for branch in range(goals.adfs + 1):
            if branch == goals.adfs or is_reached[branch]:
                body = nth_branch(whole, origin if branch == goals.adfs else branch)
                for node in range(body.start, body.end):
                    if goals.callee[body.pool.ops[node]] != _NO_ADF:
                        is_reached[goals.callee[body.pool.ops[node]]] = 1
    return is_reached[adf] == 1
