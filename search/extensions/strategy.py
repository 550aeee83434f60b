"""A strategy in Python: a function from one scored batch to the next batch.

    scored = []
    repeat:
        batch = function(toolbox, scored)
        if the batch is empty: stop
        scored = the batch, and then any programs from outside, with their scores

All that the function remembers is in the toolbox, so a search can be saved between any two calls.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import compress, islice
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sexpr import Error, Program, Score

from ..engine.archive import Scored
from ..engine.strategy import Strategy
from ..engine.trial import State, Trial, has_arrivals
from ..jit import kernel
from ..jit.callbacks import PythonCall, call_python
from ..trees.pool import Pool
from . import memory
from .toolbox import ReadsScores, Toolbox, with_scores

MOST_IN_A_BATCH = 1_000_000
_MOST_REFUSED_BATCHES = 10_000
_SAVED = "python.state"
"""The name of the array that holds the toolbox. `Struct.restore` skips names with a dot."""
_SCORE_FIELDS = ["error", "hits", "faults"]


class StrategyToolbox(Toolbox):
    """A toolbox that also holds all that a strategy remembers between calls."""

    def __init__(self, trial: Trial, budget: int | None) -> None:
        super().__init__(trial.shop)
        self.population: list[Scored] = []
        """The members that the history describes. While it is empty, that is the last batch."""
        self.memory: dict[Any, Any] = {}
        """Anything else, as plain data: containers of numbers, text, arrays and programs."""
        self.counters: dict[str, float] = {}
        """Numbers to show in the result."""
        self.budget, self._trial = budget, trial
        """The candidates that the search, or its island, began with; or None."""

    @property
    def processed(self) -> int:
        """The candidates that have been scored."""
        return self._trial.processed


@dataclass(frozen=True, repr=False)
class PythonStrategy(ReadsScores, Strategy):
    takes = ("toolbox", "scored")

    def begin(self, trial: Trial, budget: int | None) -> State:
        return _PythonState(self, trial, budget)


class _PythonState(State):
    take_scores: PythonCall
    asked: Pool
    """The programs of the next batch that are within the limits."""
    is_asked: bool
    refused: int
    """The number of programs that were over the limits."""
    refused_batches: int
    """How many batches in a row had nothing else."""

    def __init__(self, strategy: PythonStrategy, trial: Trial, budget: int | None) -> None:
        trial.batch = trial.pool(1)
        trial.log.moments.due = 1  # the first batch may have no program within the limits
        super().__init__(
            propose=_propose,
            receive=_receive,
            population=trial.pool(1),
            take_scores=PythonCall(self._take_scores),
            asked=trial.pool(1),
        )
        self._strategy, self._trial = strategy, trial
        self._toolbox = StrategyToolbox(trial, budget)
        self._function = strategy.bound(self._batch)
        self._programs: list[Program] = []
        self._admitted: list[bool] = []
        self._counters: dict[str, float] = {}
        self._unshown: list[Scored] | None = None

    def serve(self, trial: Trial) -> None:
        """Make the first call, or add the programs that have arrived to the next batch."""
        if not self.is_asked:
            if self._programs:  # the function raised on being given these
                self._ask(self._programs)
            else:
                self._step([])
        if trial.arrived < trial.arrivals.count:
            arrivals = self._toolbox.transfer.programs_of(trial.problem, trial.arrivals)
            self._ask(self._programs + arrivals[trial.arrived :])
            trial.arrived = len(arrivals)
        if not self._programs:
            raise Error(f"the strategy `{self._strategy.name}` gave no program to begin with")

    def counters(self) -> dict[str, float]:
        return self._counters | ({"refused": self.refused} if self.refused else {})

    def update_population(self) -> None:
        if self._unshown is not None:
            programs = [self._trial.problem.adopt(each.program) for each in self._unshown]
            self.population = pool = self._with_room(self.population, len(programs))
            shown = compress(self._unshown, self._toolbox.transfer.fill(pool, programs))
            pool.scores[_SCORE_FIELDS] = [(s.error, s.hits, s.faults) for _, s in shown]
            self._unshown = None

    def arrays(self) -> dict[str, NDArray[Any]]:
        self.update_population()
        toolbox = self._toolbox
        kept = toolbox.population, toolbox.memory, toolbox.counters, self._programs, self._admitted
        try:
            data = memory.dump(kept, toolbox.problem)
        except memory.Unsaveable as kind:
            raise Error(
                f"the memory of the strategy `{self._strategy.name}` holds a {kind}, which cannot "
                "be saved or sent to a worker; keep only numbers, text, numpy arrays, programs, "
                "scores and Python's own containers"
            ) from None
        return super().arrays() | {_SAVED: np.frombuffer(data, np.uint8)}

    def restore(self, saved: Mapping[str, NDArray[Any]], prefix: str = "") -> None:
        toolbox, trial = self._toolbox, self._trial
        kept = memory.load(saved[prefix + _SAVED].tobytes(), toolbox.problem)
        toolbox.population, toolbox.memory, toolbox.counters, self._programs, self._admitted = kept
        self._counters, self._unshown = dict(toolbox.counters), None
        trial.batch = trial.pool(len(saved["batch.members"]))
        self.asked = trial.pool(len(saved[f"{prefix}asked.members"]))
        self.population = trial.pool(len(saved[f"{prefix}population.members"]))
        super().restore(saved, prefix)

    def _take_scores(self) -> None:
        trial = self._trial
        scored = with_scores([*compress(self._programs, self._admitted)], trial.batch, trial)
        self.refused_batches = 0 if scored else self.refused_batches + 1
        if self.refused_batches > _MOST_REFUSED_BATCHES:
            raise Error(
                f"the last {_MOST_REFUSED_BATCHES:,} batches of the strategy "
                f"`{self._strategy.name}` had no program within the limits, "
                f":size {trial.space.size} and :height {trial.space.height}"
            )
        if refused := len(self._programs) - len(scored):
            self.refused += refused
            trial.discarded += refused
            scores, pairs = iter(scored), zip(self._programs, self._admitted, strict=True)
            scored = [next(scores) if fits else self._refusal(each) for each, fits in pairs]
        log = trial.log
        log.generations += not self.refused_batches
        self._step(scored)
        if trial.processed >= log.moments.due or log.generations > log.censuses.due:
            self.update_population()

    def _step(self, scored: list[Scored]) -> None:
        toolbox, misuse = self._toolbox, self._strategy.misuse
        toolbox.reseed()
        programs = self._function(toolbox, list(scored))
        population, counters = toolbox.population, toolbox.counters
        if not isinstance(population, list):
            raise misuse("keep a list as its population", population)
        if not {Scored}.issuperset(map(type, population)):
            stranger = next(each for each in population if type(each) is not Scored)
            raise misuse("keep only scored programs in its population", stranger)
        for name, count in counters.items():
            if not (isinstance(name, str) and isinstance(count, Real)):
                raise misuse(f"keep a number, by a name, as its counter {name!r}", count)
        self._counters = {name: _plain(count) for name, count in counters.items()}
        self._unshown = list(population) or scored
        self._ask(programs)

    def _batch(self, returned: object) -> list[Program]:
        if isinstance(returned, str | Scored) or not isinstance(returned, Iterable):
            raise self._strategy.misuse("return a list of programs", returned)
        programs, adopt = [], self._trial.problem.adopt
        for each in islice(returned, MOST_IN_A_BATCH + 1):
            if not isinstance(each, Program | str):
                wanted = "put only programs in its batch, such as a member's .program"
                raise self._strategy.misuse(wanted, each)
            programs.append(adopt(each))
        if len(programs) > MOST_IN_A_BATCH:
            raise Error(f"a batch of `{self._strategy.name}` is over {MOST_IN_A_BATCH:,} programs")
        return programs

    def _ask(self, programs: list[Program]) -> None:
        self.asked = pool = self._with_room(self.asked, len(programs))
        self._programs, self._admitted = programs, self._toolbox.transfer.fill(pool, programs)
        self.is_asked, self._trial.is_exhausted = True, not programs

    def _with_room(self, pool: Pool, members: int) -> Pool:
        return pool if members <= len(np.asarray(pool.members)) else self._trial.pool(members)

    def _refusal(self, program: Program) -> Scored:
        cases = self._trial.cases
        return Scored(program, Score(math.inf, 0, cases, 0, None, np.full(cases, math.inf)))


def _plain(count: Any) -> float:
    """A number that JSON can hold, whichever of numpy's types it had."""
    return int(count) if isinstance(count, int | np.integer) else float(count)


@kernel
def _propose(state: _PythonState, trial: Trial) -> bool:
    if not state.is_asked or has_arrivals(trial):
        return False
    state.asked, trial.batch, state.is_asked = trial.batch, state.asked, False
    return True


@kernel
def _receive(state: _PythonState, trial: Trial) -> None:
    call_python(state.take_scores, trial.shop.failure)
