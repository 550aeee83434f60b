"""The settings of `auto`, and what it makes of a problem."""

from __future__ import annotations

from dataclasses import dataclass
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

    def chosen_for(self, problem: Problem) -> Strategy:
        return Formulas(**self.given).for_problem(problem) if is_regression(problem) else self

    def detail(self, problem: Problem) -> Detail:
        return detail_by_case(problem)

    def default_limits(self, problem: Problem) -> tuple[int, int]:
        return _SIZE, _SIZE

    def begin(self, trial: Trial, budget: int | None) -> State:
        return Schedule(trial)
