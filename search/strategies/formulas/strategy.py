"""The settings of the search for formulas, and the problems that it suits."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from sexpr.types import FLOAT

from ...engine.trial import Detail, State, Trial
from ...trees.space import TALLEST
from ..practical import Practical
from .algebraic.operators import suits
from .algebraic.search import LawSearch
from .constants import is_tunable
from .general.evolution import FormulaSearch

if TYPE_CHECKING:
    from sexpr import Problem

_SIZE = 60


@dataclass(frozen=True)
class Formulas(Practical):
    """Symbolic regression, which tunes the Float constants of every program.

    Where it can, it searches among formulas in normal form, and else among programs.
    """

    name = "formulas"

    def detail(self, problem: Problem) -> Detail:
        return Detail.NONE if self._is_algebraic(problem) else Detail.ERRORS

    def default_limits(self, problem: Problem) -> tuple[int, int]:
        return TALLEST, _SIZE

    def begin(self, trial: Trial, budget: int | None) -> State:
        return LawSearch(trial) if self._is_algebraic(trial.problem) else FormulaSearch(trial)

    def _is_algebraic(self, problem: Problem) -> bool:
        height, size = self.limits(problem)
        return is_regression(problem) and height >= size - 1 and suits(problem)


def is_regression(problem: Problem) -> bool:
    """Whether it asks for Floats, with errors that tuning its constants could bring towards 0."""
    checked = problem.checked
    return (
        {output.variable.type for output in checked.outputs} == {FLOAT}
        and any(map(is_tunable, problem.vocabulary.symbols))
        and not (problem.fitness or checked.scoring.open_ended)
    )
