"""A selection in Python. It is asked for many parents at once, which kernels then take in turn."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

import numpy as np

from ..engine.archive import Scored
from ..engine.trial import Trial
from ..jit import Ints, kernel
from ..jit.callbacks import Failure, PythonCall, call_python
from ..numeric.random import Random
from ..selection.schemes import Selection, Selector
from ..trees.pool import Pool
from .toolbox import ReadsScores, Toolbox, with_scores


@dataclass(frozen=True, repr=False)
class PythonSelection(ReadsScores, Selection):
    takes = ("toolbox", "population", "count")

    def build(self, trial: Trial, population: int) -> Selector:
        return _PythonSelector(self, trial, population)


class _Refill(PythonCall):
    pool: Pool


class _PythonSelector(Selector):
    refill: _Refill
    failure: Failure
    parents: Ints
    count: int
    taken: int
    used: int
    """The parents that have been taken since the population changed."""
    needed: int
    """That number for the population before, which a steady state keeps for only a few births."""

    def __init__(self, selection: PythonSelection, trial: Trial, population: int) -> None:
        super().__init__(
            prepare=_forget,
            choose=_take,
            refill=_Refill(self._refill),
            failure=trial.shop.failure,
            parents=np.zeros(population, np.int64),
        )
        self._selection, self._trial, self._toolbox = selection, trial, Toolbox(trial.shop)
        self._function = selection.bound(self._indices)
        self._population: list[Scored] = []
        self._read_at = -1

    def _refill(self) -> None:
        parents, trial = np.asarray(self.parents), self._trial
        if self._read_at != trial.processed:
            pool = self.refill.pool
            programs = self._toolbox.transfer.programs_of(trial.problem, pool)
            self._population = with_scores(programs, pool, trial)
            self._index_of = {id(member): index for index, member in enumerate(self._population)}
            self._read_at = trial.processed
        self._toolbox.reseed()
        wanted = min(2 * self.needed or len(parents), len(parents))
        chosen = self._function(self._toolbox, list(self._population), wanted)
        parents[: len(chosen)] = chosen
        self.count, self.taken = len(chosen), 0

    def _indices(self, returned: object) -> list[int]:
        wanted = "return a list of members of its population"
        if isinstance(returned, Scored) or not isinstance(returned, Iterable):
            raise self._selection.misuse(wanted, returned)
        chosen = list(islice(returned, len(np.asarray(self.parents))))
        if strangers := [each for each in chosen if id(each) not in self._index_of]:
            raise self._selection.misuse(f"{wanted}, and each must be one", strangers[0])
        if not chosen:
            raise self._selection.misuse("return at least one member", 0)
        return [self._index_of[id(member)] for member in chosen]


@kernel
def _forget(selector: _PythonSelector, pool: Pool, rng: Random) -> None:
    selector.needed, selector.used = selector.used, 0
    selector.count = selector.taken = 0


@kernel
def _take(selector: _PythonSelector, pool: Pool, rng: Random) -> int:
    if selector.taken == selector.count:
        selector.refill.pool = pool
        if not call_python(selector.refill, selector.failure):
            return 0
    selector.taken += 1
    selector.used += 1
    return selector.parents[selector.taken - 1]
