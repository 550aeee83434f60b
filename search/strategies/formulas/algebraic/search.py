"""The search for a law, as the engine sees it.

Formulas are evolved and judged in normal form, and each pass over the rows counts as a candidate.
Only a record that beats all smaller ones is written as a program, and scored by the engine.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator

import numpy as np

from ....engine.sample import redraw
from ....engine.slices import ENGINE_KERNELS
from ....engine.trial import Described, State, Trial, has_arrivals
from ....engine.work import SECOND
from ....jit import Floats, Struct, kernel
from ....jit.kernels import compile_together
from ....numeric.random import Random
from ....trees.pool import add, clear
from ..settling import has_settled
from .bank import Bank, Enumeration
from .elites import Elites, bin_of, is_on_front
from .evolution import Evolution, breed, forget, keep_child
from .forms import NONE
from .operators import operators_of
from .polishing import polished
from .rows import Probes, Rows
from .translating import read_program, write_constant, write_program
from .tuning import Tuner

_BANKS = {"small": (2_000, 256), "medium": (16_000, 128), "large": (160_000, 64)}
"""The terms and the rows of each bank."""
_BANKS_DUE, _BANK_WORK = (2e5, 5e7, 5.5e8, math.inf), (1.5e7, 6e7, 3.5e8)
"""The work after which each is filled, and the work of filling it."""
_LEAST_WAIT, _LONGEST_WAIT, _DOUBLING_LENGTH = SECOND // 2, 9 * SECOND, 5.0
"""The wait for a better formula doubles with each few nats of the best one's length."""
_UNEXPLAINED = 0.1
_TIDYING = 0.1
"""The share of that wait in which to look for a shorter form of an exact formula."""
_MOMENT = 100_000_000
"""More work than scoring a program takes."""


class Loaded(Struct):
    """What this process has worked out from the sample. It is worked out again after a restore."""

    is_state = False

    edition: int
    banks: int


class LawSearch(State):
    evolution: Evolution
    breed: Callable[[Evolution, Random], bool]
    loaded: Loaded
    banks_due: Floats
    bank_work: Floats
    uncounted: int
    """The passes that the last child took, and that have not been counted yet."""
    has_child: bool
    has_news: bool
    """Whether the last child is to be scored as a program."""
    has_lost_arrival: bool
    """Whether a program from outside had no normal form, and so cannot be compared by length."""
    wants_exactness: bool
    improved_at: int

    def __init__(self, trial: Trial) -> None:
        compile_together(breed, *ENGINE_KERNELS, _propose, _receive)
        checked = trial.problem.checked
        self._operators = operators_of(checked)
        self._problem = trial.problem
        trial.batch = trial.pool(1)
        super().__init__(
            propose=_propose,
            receive=_receive,
            breed=breed,
            population=trial.space.pool(1),
            evolution=Evolution(self._tuner(trial), trial.space.size),
            loaded=Loaded(edition=trial.sample.edition),
            banks_due=np.array(_BANKS_DUE),
            bank_work=np.array(_BANK_WORK),
            wants_exactness=trial.lingers and not checked.scoring.tolerance,
        )
        self._filling: Iterator[bool] | None = None

    def serve(self, trial: Trial) -> None:
        """Do the first thing that `_propose` waits for. Only the last step changes the state."""
        evolution, loaded = self.evolution, self.loaded
        if self.has_news:
            trial.space.add(trial.batch, write_program(evolution.breeder.child, self._problem))
            self.has_news = False
        elif not trial.archive.leader.pool.count:
            trial.space.add(trial.batch, write_constant(0.0, self._problem))
        elif loaded.edition != trial.sample.edition:
            evolution.breeder.tuner = self._tuner(trial)
            loaded.edition, loaded.banks, self._filling = trial.sample.edition, 0, None
        elif loaded.banks < evolution.banks:
            self._fill_bank()
        else:
            arrival = self._problem.program(*trial.arrivals.nodes(trial.arrived))
            evolution.is_given = read_program(evolution.breeder.child, arrival)
            self.has_lost_arrival |= not evolution.is_given
            trial.arrived += 1

    def counters(self) -> dict[str, float]:
        return {"climbs": self.evolution.climbs}

    def shortlist(self, trial: Trial, seconds: float) -> list[Described]:
        """There is none once a stated tolerance is met, when the aim is the fewest nodes."""
        if trial.is_solved and self._problem.checked.scoring.tolerance:
            return []
        is_waiting = self.evolution.climbs == 0 and (has_arrivals(trial) or self.uncounted > 0)
        if self.has_lost_arrival or is_waiting or self.evolution.records.best == NONE:
            return []
        return polished(self.evolution, self._problem, seconds if trial.sample.is_partial else 0.0)

    def _tuner(self, trial: Trial) -> Tuner:
        rows = Rows(self._problem, trial.sampled_cases(), self._operators)
        return Tuner(self._operators, rows, Probes(rows))

    def _fill_bank(self) -> None:
        """Go on with the next bank for a moment."""
        if self._filling is None:
            name, (terms, count) = [*_BANKS.items()][self.loaded.banks]
            rows = self.evolution.breeder.tuner.rows
            setattr(self.evolution, name, bank := Bank(terms, min(count, rows.stride)))
            self._filling = iter(Enumeration(bank, rows, self._operators))
        if not next(self._filling, False):
            self._filling = None
            self.loaded.banks += 1


@kernel
def _receive(state: LawSearch, trial: Trial) -> None:
    if trial.batch.count:
        clear(state.population)
        add(state.population, trial.batch, 0)


@kernel
def _propose(state: LawSearch, trial: Trial) -> bool:
    """Most batches are left empty, and only count a pass."""
    if trial.batch.count:
        return True
    if state.uncounted:
        state.uncounted -= 1
        trial.processed += 1
        trial.nodes += min(state.evolution.breeder.child.size, trial.shop.space.size)
        return True
    has_bred = _breed_if_ready(state, trial)
    _put_off_the_end(state, trial)
    return has_bred


@kernel
def _breed_if_ready(state: LawSearch, trial: Trial) -> bool:
    evolution, loaded = state.evolution, state.loaded
    if state.has_child:
        _keep_child(state, trial)
    if trial.sample.is_refuted and not state.has_news:
        redraw(trial.sample, trial.rng)
        forget(evolution)
        trial.arrived = 0
    if evolution.work > state.banks_due[evolution.banks]:
        trial.work += int(state.bank_work[evolution.banks])
        evolution.banks += 1
    is_loaded = loaded.edition == trial.sample.edition and loaded.banks >= evolution.banks
    if state.has_news or not (is_loaded and trial.archive.leader.pool.count):
        return False
    if has_arrivals(trial) and not evolution.is_given:
        return False
    was_given, work = evolution.is_given, evolution.work
    state.has_child = state.breed(evolution, trial.rng)
    state.has_lost_arrival |= was_given and not state.has_child
    state.uncounted = evolution.breeder.tuner.passes
    trial.work += evolution.work - work
    return True


@kernel
def _keep_child(state: LawSearch, trial: Trial) -> None:
    records, child = state.evolution.records, state.evolution.breeder.child
    state.has_child, place = False, bin_of(child.size)
    before = records.bins[place].cost
    if keep_child(state.evolution) > 1.0:
        state.improved_at = trial.work
    state.has_news = records.bins[place].cost < before and is_on_front(records, place)


@kernel
def _put_off_the_end(state: LawSearch, trial: Trial) -> None:
    """A close approximation hits every case, but only an exact formula ends the search soon."""
    records, rows = state.evolution.records, state.evolution.breeder.tuner.rows
    wait = _wait(records)
    is_settled = has_settled(trial.work, state.improved_at, wait)
    trial.has_settled = is_settled and not trial.is_solved
    is_exact = records.best != NONE and records.bins[records.best].error <= rows.exact
    is_done = is_exact and trial.work > state.improved_at + _TIDYING * wait
    if state.wants_exactness and not (is_done or is_settled):
        trial.stops_at = max(trial.stops_at, trial.work + _MOMENT)


@kernel
def _wait(records: Elites) -> int:
    """The least work to go without progress. Few formulas are shorter than a short one that fits.

    One that explains little may be short only because the law has not been glimpsed.
    """
    simplest, best = records.bins[1], records.bins[max(records.best, 0)]
    if records.best == NONE or not best.error < _UNEXPLAINED * simplest.error:
        return _LONGEST_WAIT
    return int(min(_LEAST_WAIT * 2.0 ** (best.length / _DOUBLING_LENGTH), _LONGEST_WAIT))
