"""The island model: searches in a ring, each of which passes its best program to the next.

    islands = searches with their own seeds, and equal shares of the budget
    repeat:
        advance every island to the end of the epoch
        if any has solved the problem: stop
        each island tries the best program of the one before it

Epochs lengthen as the run goes on. They end after fixed numbers of candidates, so the result does
not depend on who runs the islands.

For the model, see Whitley, Rana and Heckendorn, The island model genetic algorithm: on
separability, population size and convergence, 1999.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from hashlib import blake2b
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from sexpr.errors import Error

from ..engine.trial import mean_size_of
from ..results.result import Population, Progress, Result, Stop
from ..settings.spec import MOST
from ..stepping.search import Search, timed
from ..stepping.summary import Summary, foremost

if TYPE_CHECKING:
    from sexpr import Program

    from .runners import Runner

_SHORTEST_EPOCH = 2_000
_LONGEST_EPOCH = 250_000
"""In each island's candidates. Between these, an epoch adds a quarter to all before it."""


def share(total: int, islands: int, number: int) -> int:
    return total // islands + (number < total % islands)


def seed_of_island(seed: int, number: int) -> int:
    hashed = blake2b(f"{seed} island {number}".encode(), digest_size=8).digest()
    return int.from_bytes(hashed) if number else seed


class Islands:
    """Stands in for one `Search`. When one island solves, the others finish their epoch."""

    def __init__(self, islands: Sequence[Search], runner: Runner) -> None:
        self._islands, self._runner = islands, runner
        self._budget: int | None = None
        self._meeting = _SHORTEST_EPOCH
        """Each island's candidates when this epoch ends."""
        self.seconds = 0.0
        for island in islands:
            island.budget = None

    @property
    def budget(self) -> int | None:
        return self._budget

    @budget.setter
    def budget(self, budget: int | None) -> None:
        needed = len(self._islands) * max(island.processed for island in self._islands)
        if any(island.processed > goal for island, goal in self._shares(budget or MOST)):
            raise Error(f"one island is past its share of that budget; give at least {needed:,}")
        self._budget = budget

    @property
    def processed(self) -> int:
        return sum(island.processed for island in self._islands)

    @property
    def has_settled(self) -> bool:
        return all(island.has_settled for island in self._islands)

    @property
    def stopped(self) -> Stop | None:
        if self._behind(self._budget or MOST):
            return None
        endings = [island.stopped for island in self._islands]
        if "solved" in endings or all(endings):
            return "solved" if "solved" in endings else endings[0]
        shares = self._shares(self._budget or MOST)
        is_spent = all(island.stopped or island.processed >= goal for island, goal in shares)
        return "budget" if is_spent else None

    @property
    def best(self) -> Program | None:
        return foremost(self._islands, "best").best

    @property
    def needs_finishing(self) -> bool:
        return self._islands[0].needs_finishing

    def advance(self, until: int | None = None, pause: Callable[[], object] | None = None) -> None:
        until = min(MOST if until is None else until, self._budget or MOST)
        with timed(self, pause) as halts:
            while not self.stopped:
                if goals := self._behind(until):
                    self._runner.advance(goals, halts)
                    if halts():
                        break
                elif until > self._meeting * len(self._islands):
                    self._migrate()
                else:
                    break

    def cut_slice(self) -> None:
        for island in self._islands:
            island.cut_slice()

    def insert(self, programs: Iterable[Program | str]) -> None:
        programs = list(programs)
        for island in self._islands:
            island.insert(programs)

    def remember(self, earlier: Result) -> None:
        foremost(self._islands, "best").remember(earlier)

    def inherit(self, earlier: Result) -> None:
        """Give each island the earlier programs, and its share of the candidates that are spent."""
        for number, (island, spent) in enumerate(self._shares(earlier.processed)):
            generated = spent + (earlier.generated - earlier.processed) * (number == 0)
            faults = earlier.faults if number == 0 else {}
            island.inherit(replace(earlier, processed=spent, generated=generated, faults=faults))
        self._meeting += earlier.processed // len(self._islands)

    def arrays(self) -> dict[str, NDArray[Any]]:
        arrays: dict[str, NDArray[Any]] = {"meeting": np.array([self._meeting])}
        for number, island in enumerate(self._islands):
            arrays |= {f"{number}/{name}": array for name, array in island.arrays().items()}
        return arrays

    def restore(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self._meeting = arrays["meeting"].item()
        for number, island in enumerate(self._islands):
            ours = (name for name in arrays if name.startswith(f"{number}/"))
            island.restore({name.partition("/")[2]: arrays[name] for name in ours})

    def progress(self) -> Progress | None:
        if not (report := foremost(self._islands, "best").progress()):
            return None
        return replace(
            report,
            processed=self.processed,
            budget=self._budget,
            seconds=self.seconds,
            mean_size=mean_size_of([island.trial for island in self._islands]),
            share=self.processed / self._budget if self._budget else report.share,
        )

    def result(
        self, stopped: Stop = "progress", *, finished: bool = True, seconds: float = math.inf
    ) -> Result:
        """The leading island's counters, with the programs, totals and history of all."""
        summary = Summary(self._islands, self._budget, self.seconds)
        return summary.result(stopped, self.stopped, finished, seconds)

    def _shares(self, total: int) -> list[tuple[Search, int]]:
        count = len(self._islands)
        return [(island, share(total, count, n)) for n, island in enumerate(self._islands)]

    def _behind(self, until: int) -> dict[Search, int]:
        """The islands with work left in this epoch, and the candidates at which it ends."""
        shares = self._shares(min(until, self._meeting * len(self._islands)))
        return {each: goal for each, goal in shares if each.processed < goal and not each.stopped}

    def _migrate(self) -> None:
        if len(self._islands) > 1:
            leaders = [each.trial.archive.leader.pool for each in self._islands]
            for number, island in enumerate(self._islands):
                if not island.stopped:
                    island.insert(Population(island.problem, leaders[number - 1]))
        self._meeting += min(max(self._meeting // 4, _SHORTEST_EPOCH), _LONGEST_EPOCH)
