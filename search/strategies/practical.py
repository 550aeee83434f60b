"""What the strategies that are meant for use, and not for study, have in common."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING

from ..engine.archive import Scored
from ..engine.strategy import Strategy, UsualLimits
from ..engine.trial import Trial
from ..engine.work import SECOND
from ..operators.initialisation import Grow, Initialisation
from ..settings.spec import MOST, Count
from ..simplification.simplify import PASSES, ROUND, Simplifier

if TYPE_CHECKING:
    from sexpr import Problem, Program

CASES_FOR_A_NODE, MOST_SIZE_PENALTY = 2.5, 0.05
"""Each node must cut the error by this many cases' worth, but never by more than this share."""
_PLAIN_PENALTY = 0.005
"""The share where there are no cases to overfit, and a short program is only nicer to read."""
_WORK = 30 * SECOND
_PASSES, _ROUNDS = 3_000, 5
_SAMPLES = {"bits": 4096, "lanes": 1024, "mixed": 128, "scalar": 128}


@dataclass(frozen=True)
class Practical(Strategy):
    """A strategy that scores on a sample where cases are many, and simplifies its result."""

    _: KW_ONLY
    init: Initialisation = Grow(1, 3)
    sample: Count | None = None
    """The most cases to score a candidate on. By default that depends on what a case costs."""
    simplify: bool = True

    def sample_size(self, problem: Problem) -> int:
        cases = len(problem.cases)
        if self.sample or problem.fitness:
            return self.sample or cases
        enough = _SAMPLES[problem.scorer.shape]
        return enough if cases > 2 * enough else cases

    def usual_limits(self, problem: Problem) -> UsualLimits:
        """The time of a Python function cannot be counted as work, so there a clock is used."""
        return UsualLimits(1_000_000, 60.0) if problem.calls_python else UsualLimits(work=_WORK)

    def size_penalty(self, problem: Problem) -> float:
        if len(problem.cases) == 1 or problem.checked.scoring.open_ended:
            return _PLAIN_PENALTY
        return min(CASES_FOR_A_NODE / len(problem.cases), MOST_SIZE_PENALTY)

    @property
    def lingers(self) -> bool:
        return self.simplify

    @property
    def polishes(self) -> bool:
        return self.simplify

    def polish(
        self, trial: Trial, programs: Sequence[Program], budget: int | None, seconds: float
    ) -> tuple[list[Scored], dict[str, float]]:
        """Simplify each program, with an effort in proportion to the search's."""
        passes = min(trial.processed, _PASSES) + trial.processed // 16
        if trial.problem.calls_python:  # the budget bounds the calls to a host
            passes = min(passes, (budget or MOST) - trial.processed - 2 * trial.repeats)
        passes = min(passes, PASSES) // len(programs)
        if not self.simplify or passes < 2:
            return [], {}
        simpler: list[Scored] = []
        spent, share = 0, seconds / len(programs)
        rounds = min(2 + trial.work // (2 * ROUND), _ROUNDS)
        for program in programs:
            fresh = trial.problem.fresh_cases if trial.is_solved and trial.tests_fresh else None
            simplifier = Simplifier(program, trial.space, passes, rounds, share, fresh, True)
            simpler += filter(None, [simplifier.run()])
            spent += simplifier.passes
        return simpler, {"simplification_passes": spent}
