"""Enumeration and deduction alone, as a strategy. The algorithms are in `synthesis`."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING

from sexpr import Error

from ..engine.strategy import Strategy
from ..engine.trial import State, Trial, add_newcomer, has_arrivals
from ..jit import kernel
from ..synthesis.deducer import Deducer, has_finds, why_not_deducible
from ..trees.pool import add, clear, has_room
from .auto.strategy import MEMORY, SIZE, Auto, Megabytes
from .practical import Practical

if TYPE_CHECKING:
    from sexpr import Problem


@dataclass(frozen=True)
class Deduce(Practical):
    """Builds small programs and works back from the outputs. With state, it hands on to `auto`."""

    name = "deduce"
    _: KW_ONLY
    memory: Megabytes = MEMORY

    def chosen_for(self, problem: Problem) -> Strategy:
        if why_not_deducible(problem):
            return Auto(**self.given).for_problem(problem).chosen_for(problem)
        return self

    def default_limits(self, problem: Problem) -> tuple[int, int]:
        return SIZE, SIZE

    def begin(self, trial: Trial, budget: int | None) -> State:
        return _Deducing(trial, self.memory)


class _Deducing(State):
    deducer: Deducer

    def __init__(self, trial: Trial, megabytes: int) -> None:
        trial.batch, deducer = trial.pool(1), Deducer(trial, megabytes)
        super().__init__(
            propose=_propose, receive=_receive, population=trial.pool(1), deducer=deducer
        )

    def serve(self, trial: Trial) -> None:
        if _is_waiting(self, trial):
            self.deducer.advance(trial, trial.archive.leader.pool)
            if not self.deducer.has_room:
                raise Error("deduce has too little :memory to hold this problem's cases")
            trial.is_exhausted = self.deducer.is_over

    def counters(self) -> dict[str, float]:
        return self.deducer.counters()


@kernel
def _is_waiting(state: _Deducing, trial: Trial) -> bool:
    """Whether there is nothing to score. A search begins with any program, to have a result."""
    return trial.archive.leader.pool.count > 0 and not (
        has_arrivals(trial) or has_finds(state.deducer)
    )


@kernel
def _propose(state: _Deducing, trial: Trial) -> bool:
    room, deducer = trial.shop.space.largest, state.deducer
    if _is_waiting(state, trial) or not (
        has_room(trial.batch, room) and has_room(state.population, room)
    ):
        return False
    if has_finds(deducer):
        add(trial.batch, deducer.finds, deducer.tried)
        deducer.tried += 1
    else:
        add_newcomer(trial)
    return True


@kernel
def _receive(state: _Deducing, trial: Trial) -> None:
    clear(state.population)
    add(state.population, trial.batch, 0)
