"""When the search for a formula gives up on its population, and begins again."""

from __future__ import annotations

import math

from ....engine.sample import redraw
from ....engine.trial import Trial
from ....jit import Struct, kernel

_PATIENCE = 100_000
LEAST_GAIN = 0.01
"""The share by which a cost must fall to count as progress."""


class Climb(Struct):
    """The search since its last restart."""

    record: float
    began_at: int
    improved_at: int
    restarts: int

    def __init__(self) -> None:
        super().__init__(record=math.inf)


@kernel
def note_cost(climb: Climb, trial: Trial, cost: float) -> None:
    if cost * (1.0 + LEAST_GAIN) < climb.record:
        climb.record, climb.improved_at = cost, trial.processed


@kernel
def has_stalled(climb: Climb, trial: Trial) -> bool:
    """Whether to give up. The longer that a climb has improved, the longer it may go without."""
    return trial.processed - climb.improved_at > _PATIENCE + climb.improved_at - climb.began_at


@kernel
def restart(climb: Climb, trial: Trial) -> None:
    """Begin on a new sample and, every second time, from the programs that the search was given."""
    climb.record, climb.began_at, climb.improved_at = math.inf, trial.processed, trial.processed
    if not trial.sample.is_refuted:
        climb.restarts += 1
        trial.arrived = trial.arrived if climb.restarts % 2 else 0
    if trial.sample.is_partial or trial.sample.is_refuted:
        redraw(trial.sample, trial.rng)
