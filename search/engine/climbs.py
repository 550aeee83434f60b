"""When `auto` gives up on its population, and begins again."""

from __future__ import annotations

import math

from ..jit import Struct, kernel
from .sample import redraw
from .trial import Trial


class Climb(Struct):
    """The search since its last restart."""

    record: float
    began_at: int
    improved_at: int
    long_ones: int

    def __init__(self) -> None:
        super().__init__(record=math.inf)


@kernel
def note_error(climb: Climb, trial: Trial, error: float, least_gain: float) -> None:
    if error * (1.0 + least_gain) < climb.record:
        climb.record, climb.improved_at = error, trial.processed


@kernel
def has_stalled(climb: Climb, trial: Trial, patience: int) -> bool:
    """The longer that a climb has kept improving, the longer it may go without."""
    return trial.processed - climb.improved_at > patience + climb.improved_at - climb.began_at


@kernel
def restart(climb: Climb, trial: Trial, is_long: bool) -> None:
    """Every second long climb begins from the programs that the search was last given, if any."""
    climb.record, climb.began_at, climb.improved_at = math.inf, trial.processed, trial.processed
    trial.log.climbs += 1
    climb.long_ones += is_long
    if is_long and climb.long_ones % 2 == 0:
        trial.arrived = 0
    if trial.sample.is_partial:
        redraw(trial.sample, trial.rng)
