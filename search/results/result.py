"""What a search reports."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from ..settings.arguments import require
from ..trees.tree import heights_of

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from sexpr import Problem, Program, Score
    from sexpr.errors import Cause

    from ..engine.archive import Scored
    from ..engine.history import History
    from ..engine.strategy import Strategy
    from ..trees.pool import Pool

Stop: TypeAlias = Literal[
    "solved", "budget", "seconds", "settled", "exhausted", "progress", "interrupted"
]


def ending(stopped: Stop, is_done: bool) -> Stop:
    """Why a run ended. One that holds the solution it wanted has no more use for its limits."""
    return (
        "solved"
        if is_done and stopped in ("budget", "seconds", "settled", "exhausted")
        else stopped
    )


@dataclass(frozen=True)
class Result:
    program: Program
    """The smallest solution. With none, the least error, or for `auto` the best trade with size."""
    score: Score
    front: tuple[Scored, ...]
    """Programs with their scores, each larger and better than the last, ending with `program`."""
    larger: tuple[Scored, ...]
    """The rest of the front: programs with less error, but too little less for their size."""
    strategy: Strategy
    """The strategy that was asked for, with the problem's settings merged in."""
    seed: int
    islands: int
    """How many islands there were. With the seed, that repeats the run."""
    budget: int | None
    processed: int
    """The candidates that got a score, whether by running or as a copy."""
    solved_at: int | None
    """How many of them it took to find the first solution, or None if there is none."""
    generated: int
    """The candidates that were made, with any that were discarded unscored."""
    mean_size: float
    seconds: float
    """The time spent on searching and simplifying, but not on loading or compiling."""
    stopped: Stop
    faults: Mapping[Cause, int]
    """The candidates that faulted, by the cause of their first fault."""
    counters: Mapping[str, float]
    """What the strategy counts, such as generations or climbs."""
    history: History

    @property
    def ruled_out(self) -> int:
        """A cost up to which it is proved that no program is a solution, which may be 0."""
        return int(self.counters.get("ruled_out", 0))

    @property
    def is_smallest(self) -> bool:
        """Whether it is proved that no solution costs less than this one."""
        return self.score.solved and 0 < self.program.cost - 1 <= self.ruled_out

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A pickle from 0.1.0 lacks two fields. Its search stopped at the first solution."""
        solved_at = state["processed"] if state["score"].solved else None
        vars(self).update({"larger": (), "solved_at": solved_at} | state)

    def _repr_html_(self) -> str:
        from .notebook import result_html

        return result_html(self)


@dataclass(frozen=True)
class Progress:
    processed: int
    budget: int | None
    seconds: float
    error: float
    hits: int
    size: int
    """The size of the program with the least error so far, whose error and hits are given too."""
    mean_size: float
    share: float | None = None
    """How much of the budget or of the usual work is spent, if either limits the run."""


def require_result(value: object) -> None:
    require(value, Result, "a run's result, as search.run or a saved run's .result gives")


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped a search, whose best so far is in `result`."""

    def __init__(self, result: Result) -> None:
        super().__init__(result)
        self.result = result

    def __str__(self) -> str:
        return f"the search stopped after {self.result.processed:,} candidates; see .result"


class Population:
    """A view of the programs that a search stands on, which holds until it next advances."""

    def __init__(self, problem: Problem, pool: Pool) -> None:
        self._problem = problem
        self.pool = pool

    def __len__(self) -> int:
        return self.pool.count

    def __iter__(self) -> Iterator[Program]:
        return (self[index] for index in range(len(self)))

    def __getitem__(self, index: int) -> Program:
        return self._problem.program(*self.pool.nodes(index))

    @property
    def errors(self) -> NDArray[np.float64]:
        return self.pool.scores["error"].copy()

    @property
    def hits(self) -> NDArray[np.int64]:
        return self.pool.scores["hits"].copy()

    @property
    def sizes(self) -> NDArray[np.int64]:
        return self.pool.scores["size"].copy()

    @property
    def heights(self) -> NDArray[np.int64]:
        return heights_of(self.pool)
