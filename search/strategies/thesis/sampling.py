"""Random search, the baseline for all others.

    repeat:
        score a new random program

The programs are drawn as in the first generation of Koza, Genetic Programming, MIT Press, 1992.
"""

from __future__ import annotations

from dataclasses import dataclass

from ...engine.strategy import Strategy
from ...engine.trial import State, Trial, add_newcomer
from ...jit import kernel
from ...trees.pool import has_room

_BATCH = 500


@dataclass(frozen=True)
class RandomSearch(Strategy):
    """Every candidate is a new random program."""

    name = "random"

    @property
    def scored_at_once(self) -> int:
        return _BATCH

    def begin(self, trial: Trial, budget: int | None) -> State:
        trial.batch = trial.pool(_BATCH)
        return State(propose=_propose, receive=_receive, population=trial.pool(_BATCH))


@kernel
def _propose(state: State, trial: Trial) -> bool:
    while trial.batch.count < _BATCH:
        if not has_room(trial.batch, trial.shop.space.largest):
            return False
        add_newcomer(trial)
    return True


@kernel
def _receive(state: State, trial: Trial) -> None:
    state.population, trial.batch = trial.batch, state.population
