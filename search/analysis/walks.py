"""Random walks side by side, as a strategy, so that the engine does their scoring."""

from __future__ import annotations

from dataclasses import dataclass

from ..engine.strategy import Strategy
from ..engine.trial import State, Trial, add_newcomer
from ..jit import kernel
from ..numeric.random import below
from ..operators.editing import Editor, Operator, breed, one_of
from ..settings.spec import Count
from ..trees.pool import Pool, add, has_room


class _Walks(State):
    walkers: int
    editor: Editor
    mates: Pool
    """The programs at which the walkers started, which are their mates."""


@dataclass(frozen=True)
class RandomWalks(Strategy):
    """In each generation every walker moves to a child of its own, whatever its error."""

    operator: Operator
    walkers: Count

    def begin(self, trial: Trial, budget: int | None) -> State:
        trial.batch = trial.pool(self.walkers)
        return _Walks(
            propose=_propose,
            receive=_receive,
            population=trial.pool(self.walkers),
            mates=trial.pool(self.walkers),
            walkers=self.walkers,
            editor=self.operator.build(trial.space),
        )


@kernel
def _propose(walks: _Walks, trial: Trial) -> bool:
    batch, mates, largest = trial.batch, walks.mates, trial.shop.space.largest
    while batch.count < walks.walkers:
        if not has_room(batch, largest):
            return False
        if mates.count < walks.walkers:
            if not has_room(mates, largest):
                return False
            add_newcomer(trial)
            add(mates, batch, mates.count)
        else:
            editor, mate = one_of(walks.editor, trial.rng), below(trial.rng, mates.count)
            breed(editor, trial.shop, walks.population, batch.count, mates, mate, batch, False)
    return True


@kernel
def _receive(walks: _Walks, trial: Trial) -> None:
    walks.population, trial.batch = trial.batch, walks.population
