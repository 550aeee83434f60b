"""The settings of `auto`, and what it makes of a problem."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING

from ...engine.strategy import Strategy
from ...engine.trial import Detail, State, Trial
from ...selection.lexicase import detail_by_case
from ..formulas.strategy import Formulas, is_regression
from ..practical import Practical
from .schedule import Schedule

if TYPE_CHECKING:
    from sexpr import Problem

_SIZE = 400


@dataclass(frozen=True)
class Auto(Practical):
    """One setting for all problems. It hands a regression to `formulas`."""

    name = "auto"
    _: KW_ONLY
    nearness: bool = True
    """Whether to prefer wrong outputs that are near, where the default error is only 0 or 1."""

    def chosen_for(self, problem: Problem) -> Strategy:
        shared = {name: value for name, value in self.given.items() if name != "nearness"}
        return Formulas(**shared).for_problem(problem) if is_regression(problem) else self

    def detail(self, problem: Problem) -> Detail:
        return Detail.ERRORS if self._grades(problem) else detail_by_case(problem)

    def default_limits(self, problem: Problem) -> tuple[int, int]:
        return _SIZE, _SIZE

    def begin(self, trial: Trial, budget: int | None) -> State:
        return Schedule(trial, self._grades(trial.problem))

    def _grades(self, problem: Problem) -> bool:
        is_plain = not (problem.fitness or problem.checked.scoring.weight)
        return self.nearness and is_plain and bool(problem.checked.graded_outputs)
