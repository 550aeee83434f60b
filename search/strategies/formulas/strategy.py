"""The settings of the search for formulas, and the problems that it suits."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from sexpr.types import FLOAT

from ...engine.trial import Detail, State, Trial
from ..practical import Practical
from .evolution import FormulaSearch
from .tuning import is_tunable

if TYPE_CHECKING:
    from sexpr import Problem

_SIZE = 60


@dataclass(frozen=True)
class Formulas(Practical):
    """Symbolic regression, which tunes the Float constants of every program."""

    name = "formulas"

    def detail(self, problem: Problem) -> Detail:
        return Detail.ERRORS

    def default_limits(self, problem: Problem) -> tuple[int, int]:
        return _SIZE, _SIZE

    def begin(self, trial: Trial, budget: int | None) -> State:
        return FormulaSearch(trial)


def is_regression(problem: Problem) -> bool:
    """Whether it asks for Floats, with errors that tuning its constants could bring towards 0."""
    checked = problem.checked
    return (
        {output.variable.type for output in checked.outputs} == {FLOAT}
        and any(map(is_tunable, problem.vocabulary.symbols))
        and not (problem.fitness or checked.scoring.open_ended)
    )
