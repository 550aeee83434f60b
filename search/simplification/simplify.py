"""The simplifier, which keeps an edit only if no case is worse than in the original program.

    fold each subtree that needs no input into a constant
    until a whole sweep changes nothing:
        for each subtree, try each leaf and each of its own parts in its place
    until the effort is spent:
        try a random edit that leaves the program at most a little above the smallest so far
    take the smallest, fold it again, and round each constant to the fewest digits

The limits on its effort count work and not time, so a result repeats.

These steps are this library's. For simplifying by random edits that keep the errors, see Helmuth,
McPhee, Pantridge and Spector, Improving generalization of evolved programs through automatic
simplification, GECCO 2017.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from time import perf_counter
from typing import TYPE_CHECKING

from sexpr import Cases
from sexpr.abi import Status
from sexpr.errors import Error
from sexpr.programs.program import Node, Program
from sexpr.score import Score

from ..engine.alarm import alarm
from ..engine.archive import Scored
from ..engine.trial import repeats_for
from ..settings.spec import Count, checked
from ..trees.space import Space, space_of
from .constants import folded, rounded
from .shrinking import Shrinker, shrink

if TYPE_CHECKING:
    from typing import TypeAlias

    Edit: TypeAlias = Callable[[Node], Iterator[Program]]

PASSES = 100_000
ROUND = 250_000_000
"""The scorer's work, in rough nanoseconds, between two chances to see Ctrl-C."""
_ROUNDS = 40


def simplify(program: Program, *, passes: int = PASSES) -> Program:
    """Find a program of no more cost, and no worse on any of its problem's training cases.

    It scores at most `passes` programs, and stops sooner after some ten seconds' work.
    """
    if not isinstance(program, Program):
        raise Error("simplify takes a program; problem.parse(text) makes one")
    passes, problem = checked(passes, Count, "the number of passes"), program.problem
    height = max(problem.limits.height, program.height)
    size = max(problem.limits.size, *(branch.size for branch in program.branches))
    simplifier = Simplifier(program, space_of(problem, height, size), passes, _ROUNDS)
    simpler = simplifier.run()
    return simpler.program if simpler else program


class Simplifier:
    def __init__(
        self,
        program: Program,
        space: Space,
        passes: int,
        rounds: int,
        seconds: float = math.inf,
        fresh: Cases | None = None,
        is_lenient: bool = False,
    ) -> None:
        """No `fresh` case gets worse either. If `is_lenient`, a solution need only stay one."""
        self._program, self._space, self._rounds = program, space, rounds
        problem, self._has_fresh = program.problem, fresh is not None
        cases = problem.cases.joined(fresh) if fresh else problem.cases
        self._shrinker = Shrinker(problem, cases, space, passes, is_lenient)
        shrink(self._shrinker, 0, False)  # compiles it now, before the clock starts
        self._deadline = perf_counter() + seconds

    @property
    def passes(self) -> int:
        """The number of programs that have been scored."""
        return self._shrinker.passes

    def run(self) -> Scored | None:
        """The simpler program; None if one pass is too much work, or it only passed by luck."""
        repeats = repeats_for(self._program.problem)
        seconds = (self._deadline - perf_counter()) / (2 if repeats else 1)
        with alarm(seconds, lambda: self._shrinker.scorer.session.cancel.fill(1)):
            simpler = self._shrink()
        for _ in range(repeats if simpler and simpler.score.solved else 0):
            if perf_counter() > self._deadline or not self._is_solution():
                return None
        return simpler

    def _shrink(self) -> Scored | None:
        shrinker = self._shrinker
        if not self._accepts(self._program):
            return None
        self._edit_each_node(folded)
        kept_for_constants = min(shrinker.most_passes // 4, 200) * self._space.has_values
        while self._rounds > 1 and not self._work(
            shrinker.most_passes - kept_for_constants, edits=True
        ):
            pass
        self._program = self._program.problem.program(*shrinker.smallest.nodes(0))
        self._edit_each_node(folded)
        self._edit_each_node(rounded)
        if self._has_fresh:
            return Scored(self._program, self._program.problem.score(self._program))
        cases = self._program.problem.cases
        return Scored(self._program, Score.of(self._program, cases, shrinker.smallest.scores[0]))

    def _is_solution(self) -> bool:
        return self._program.problem.score(self._program).solved

    def _edit_each_node(self, edit: Edit) -> None:
        index = 0
        while self._space.has_values and self._rounds and index < self._program.size:
            self._program = next(
                filter(self._accepts, edit(Node(self._program, index))), self._program
            )
            index += 1

    def _accepts(self, program: Program) -> bool:
        shrinker = self._shrinker
        if shrinker.passes >= shrinker.most_passes or not self._rounds:
            return False
        if program.cost > self._program.cost or program.forbidden_pattern:
            return False
        self._space.add(shrinker.candidate, program)
        return self._work(shrinker.passes + 1, edits=False) and shrinker.is_accepted

    def _work(self, passes: int, *, edits: bool) -> bool:
        """Shrink for up to one round of work. False if the round ran out first."""
        session = self._shrinker.scorer.session
        session.request["work_left"] = ROUND
        session.check(status := shrink(self._shrinker, passes, edits))
        self._rounds = 0 if session.cancel[0] else self._rounds - (status == Status.CANCELLED)
        return status == Status.DONE
