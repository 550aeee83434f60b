"""What the settings of every strategy have in common."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, Self

from sexpr.syntax.diagnostics import Diagnostics

from ..operators.initialisation import Grow, Initialisation
from ..settings.spec import Between, Settings
from ..trees.space import TALLEST
from .archive import Scored
from .trial import Described, Detail, State, Trial

if TYPE_CHECKING:
    from sexpr import Problem, Program

DEFAULT_STRATEGY = "auto"
THESIS_BUDGET = 25_500


class UsualLimits(NamedTuple):
    budget: int | None = None
    seconds: float | None = None
    work: int | None = None


@dataclass(frozen=True)
class Strategy(Settings):
    noun = "strategy"
    _: KW_ONLY
    init: Initialisation = Grow()
    height: Annotated[int, Between(0, TALLEST)] | None = None
    size: Annotated[int, Between(1, 1_000_000)] | None = None
    """Of each branch. These two replace the default limits, but cannot raise declared ones."""

    def usual_limits(self, problem: Problem) -> UsualLimits:
        """What ends a run that states neither a budget nor a time."""
        return UsualLimits(budget=THESIS_BUDGET)

    @property
    def lingers(self) -> bool:
        """Whether it looks for a better solution after the first, and tests them on fresh cases."""
        return False

    def size_penalty(self, problem: Problem) -> float:
        """The share of the error that each node of an unsolved run's program must be worth."""
        return 0.0

    @property
    def scored_at_once(self) -> int:
        """How many candidates it mostly scores at once, which workers could share."""
        return 1

    def detail(self, problem: Problem) -> Detail:
        return Detail.NONE

    def sample_size(self, problem: Problem) -> int:
        """How many of the cases each candidate is scored on."""
        return len(problem.cases)

    @property
    def polishes(self) -> bool:
        """Whether `polish` does anything, and so needs a share of a time limit."""
        return False

    def polish(
        self, trial: Trial, programs: Sequence[Program], budget: int | None, seconds: float
    ) -> tuple[list[Scored], dict[str, float]]:
        """Better forms of these programs, found within the time, and any counters."""
        return [], {}

    def rivals(self, programs: Sequence[Program], seconds: float) -> list[Described]:
        """Programs to choose from by length, if one from elsewhere beats the first of these."""
        return []

    def begin(self, trial: Trial, budget: int | None) -> State:
        """Give the trial a batch, and make the state in which the search starts."""
        raise NotImplementedError

    def for_problem(self, problem: Problem) -> Self:
        """With the problem's `strategy` form filling in the settings that were not stated."""
        declared = declared_strategies(problem).get(self.name)
        return type(self)(**declared.given | self.given) if declared else self

    def chosen_for(self, problem: Problem) -> Strategy:
        """The strategy that does the searching: this one, unless it hands the problem on."""
        return self

    def with_room_for(self, problem: Problem, programs: Sequence[Program]) -> Self:
        """With any default limit that these programs are over raised to fit them."""
        branches = [branch for program in programs for branch in program.branches]
        raised: dict[str, Any] = {}
        for name, limit in zip(
            ("height", "size"), self.chosen_for(problem).limits(problem), strict=True
        ):
            needed = max((getattr(branch, name) for branch in branches), default=0)
            if needed > limit and name not in self.given and name not in problem.limits.declared:
                raised[name] = needed
        return type(self)(**self.given | raised) if raised else self

    def limits(self, problem: Problem) -> tuple[int, int]:
        """The height and the size that bound each branch."""

        def limit(name: str, default: int) -> int:
            ours: int | None = getattr(self, name)
            theirs: int = getattr(problem.limits, name)
            if name in problem.limits.declared:
                return theirs if ours is None else min(ours, theirs)
            return default if ours is None else ours

        height, size = self.default_limits(problem)
        return limit("height", height), limit("size", size)

    def default_limits(self, problem: Problem) -> tuple[int, int]:
        """The height and the size, where neither the problem nor the settings state them."""
        return problem.limits.height, problem.limits.size


def declared_strategies(problem: Problem) -> dict[str, Strategy]:
    """The problem's `strategy` form. The language knows no strategies, so it is checked here."""
    strategies, diagnostics = {}, Diagnostics()
    for name, form in problem.checked.strategies.items():
        with diagnostics:
            strategies[name] = Strategy.read(form)
    diagnostics.raise_if_any()
    return strategies
