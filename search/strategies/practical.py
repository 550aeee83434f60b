"""What the strategies that are meant for use, and not for study, have in common."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING

from ..engine.strategy import Strategy
from ..engine.trial import Trial
from ..operators.initialisation import Grow, Initialisation
from ..settings.spec import MOST, Count
from ..simplification.simplify import PASSES, Simplifier

if TYPE_CHECKING:
    from sexpr import Problem

_PASSES, _ROUNDS = 3_000, 5
_SAMPLES = {"bits": 4096, "lanes": 1024, "scalar": 128}


@dataclass(frozen=True)
class Practical(Strategy):
    """A strategy that scores on a sample where cases are many, and simplifies its result."""

    budget = 1_000_000
    seconds = 60.0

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

    @property
    def polishes(self) -> bool:
        return self.simplify

    def polish(self, trial: Trial, budget: int | None, seconds: float) -> dict[str, float]:
        """Simplify the leader, with an effort in proportion to the search's."""
        passes = min(trial.processed, _PASSES) + trial.processed // 16
        if trial.problem.calls_python:  # the budget bounds the calls to a host
            passes = min(passes, (budget or MOST) - trial.processed - 2 * trial.repeats)
        if not self.simplify or passes < 2:
            return {}
        leader = trial.archive.scored(trial.archive.leader).program
        simplifier = Simplifier(leader, trial.space, min(passes, PASSES), _ROUNDS, seconds)
        if simpler := simplifier.run():
            trial.archive.offer(simpler)
        return {"simplification_passes": simplifier.passes}
