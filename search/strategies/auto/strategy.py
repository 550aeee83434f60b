"""The settings of `auto`, and what it makes of a problem."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Annotated, TypeAlias

from ...engine.sample import FEW_CASES, redraw, resize
from ...engine.strategy import Strategy
from ...engine.trial import Described, Detail, State, Trial
from ...selection.lexicase import detail_by_case
from ...settings.spec import Between
from ..formulas.classifying.rules import with_linear_rules
from ..formulas.strategy import Formulas, is_regression
from ..practical import Practical
from .schedule import Schedule

if TYPE_CHECKING:
    from sexpr import Problem, Program

Megabytes: TypeAlias = Annotated[int, Between(0, 1 << 20)]
SIZE, MEMORY = 400, 1_024


@dataclass(frozen=True)
class Auto(Practical):
    """One setting for all problems. It hands a regression to `formulas`."""

    name = "auto"
    _: KW_ONLY
    nearness: bool = True
    """Whether to prefer wrong outputs that are near, where the default error is only 0 or 1."""
    linear: bool = False
    """Whether a classifier may be a rule on weighted sums, even in place of a longer solution."""
    memory: Megabytes = MEMORY
    """The most that enumeration may hold. With 0, `auto` only evolves."""

    def chosen_for(self, problem: Problem) -> Strategy:
        own = "nearness", "linear", "memory"
        shared = {name: value for name, value in self.given.items() if name not in own}
        return Formulas(**shared).for_problem(problem) if is_regression(problem) else self

    def detail(self, problem: Problem) -> Detail:
        return Detail.ERRORS if self._grades(problem) else detail_by_case(problem)

    def default_limits(self, problem: Problem) -> tuple[int, int]:
        return SIZE, SIZE

    def begin(self, trial: Trial, budget: int | None) -> State:
        if self._tries_few_cases_first(trial.problem):
            resize(trial.sample, FEW_CASES)
            redraw(trial.sample, trial.rng)
        return Schedule(trial, self._grades(trial.problem), self.memory)

    def rivals(self, programs: Sequence[Program], seconds: float) -> list[Described]:
        limits = self.limits(programs[0].problem)
        return with_linear_rules(programs, limits, seconds) if self.linear else []

    def _tries_few_cases_first(self, problem: Problem) -> bool:
        """A few cases are enough to solve an easy problem, which counts where each is slow."""
        is_slow = problem.scorer.shape == "scalar" and not problem.calls_python
        can_be_solved = not problem.checked.scoring.open_ended
        return is_slow and can_be_solved and not self.sample and len(problem.cases) > 2 * FEW_CASES

    def _grades(self, problem: Problem) -> bool:
        is_plain = not (problem.fitness or problem.checked.scoring.weight)
        return self.nearness and is_plain and bool(problem.checked.graded_outputs)
