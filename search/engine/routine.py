"""The state of a strategy that is written as one coroutine."""

from __future__ import annotations

from ..jit import kernel
from ..trees.pool import Pool
from .trial import State, Trial


class Routine(State):
    """Its `propose` resumes a coroutine, which fills the batch and yields to have it scored."""

    resume_at: int
    scored: Pool
    """The batch from before the last `yield`, with its scores."""

    def __init__(self, trial: Trial, batch: int, **fields: object) -> None:
        trial.batch = trial.pool(batch)
        super().__init__(receive=_keep_scored, scored=trial.pool(batch), **fields)


@kernel
def _keep_scored(routine: Routine, trial: Trial) -> None:
    routine.scored, trial.batch = trial.batch, routine.scored
