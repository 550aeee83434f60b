"""The settings of `auto`, and what it makes of a problem."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING

from sexpr.typed.types import FLOAT

from ...engine.strategy import Strategy
from ...engine.trial import Detail, State, Trial
from ...operators.initialisation import Grow, Initialisation
from ...selection.lexicase import detail_by_case
from ...settings.spec import MOST, Count
from ...simplification.simplify import PASSES, Simplifier
from ..formulas.formulas import Formulas
from ..formulas.tuning import is_tunable
from .niches import Niches

if TYPE_CHECKING:
    from sexpr import Problem

_SIZE, _FORMULA_SIZE = 400, 60
_PASSES, _ROUNDS = 3_000, 5
_SAMPLES = {"bits": 4096, "lanes": 1024, "scalar": 128}


@dataclass(frozen=True)
class Auto(Strategy):
    """One setting for all problems."""

    name = "auto"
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

    def detail(self, problem: Problem) -> Detail:
        return detail_by_case(problem)

    def default_limits(self, problem: Problem) -> tuple[int, int]:
        size = _FORMULA_SIZE if is_regression(problem) else _SIZE
        return size, size

    def begin(self, trial: Trial, budget: int | None) -> State:
        return Formulas(trial) if is_regression(trial.problem) else Niches(trial)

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


def is_regression(problem: Problem) -> bool:
    """Whether it asks for Floats, with errors that tuning its constants could bring towards 0."""
    checked = problem.checked
    return (
        {output.variable.type for output in checked.outputs} == {FLOAT}
        and any(map(is_tunable, problem.vocabulary.symbols))
        and not (problem.fitness or checked.scoring.open_ended)
    )
