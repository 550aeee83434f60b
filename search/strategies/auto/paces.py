"""The two kinds of climb that `auto` alternates, as they suit each kind of problem.

Long climbs build large programs piece by piece. Brief ones, among small programs only, find the
short answers that long ones grow past.
"""

from __future__ import annotations

import math

from ...engine.trial import Trial
from ...jit import Struct


class Pace(Struct):
    patience: int
    least_gain: float
    """The share by which an error must fall to count as progress."""
    size: int
    growth: float
    """Programs keep to that size, plus this times the square root of the climb's age."""
    size_penalty: float
    """In ranking, each node raises the logarithm of an error by this."""
    drift: float
    drift_when_full: float
    """The chance that a larger program replaces a member with the same errors."""
    debt: float
    """What each of its candidates adds to those that are owed to brief climbs."""


def choose_paces(trial: Trial) -> tuple[Pace, Pace, int]:
    """The long and the brief, and the candidates that are owed to brief climbs at the start."""
    adfs = sum(branch.is_adf for branch in trial.space.vocabulary.branches)
    size = 19 * (trial.space.branches - adfs) + 8 * adfs
    long = Pace(patience=1_200, size=size + 6, growth=10.0, drift=0.27, drift_when_full=0.015)
    brief = Pace(patience=400, size=size, drift=1.0, drift_when_full=1.0)
    long.debt, brief.debt, owed = 0.3, -1.0, 0
    if trial.worst == math.inf and not trial.is_open_ended:
        # Such errors can be whittled down for ever, by ever larger programs.
        long.least_gain, brief.least_gain, brief.size_penalty = 0.02, 0.05, 0.1
        brief.growth, brief.drift, brief.drift_when_full = 0.3, 0.2, 0.03
        long.debt, owed = 2.0, 10_000
    if adfs:  # which keep programs short, but take longer to fit together
        brief.patience, brief.drift_when_full = 2_000, 0.3
        long.least_gain, long.debt, owed = 0.2, 6.0, 20_000
    elif trial.cases == 1:  # lexicase has nothing to go on, and a climb is soon stuck
        brief.patience, long.debt, owed = 100, 3.0, 30_000
    return long, brief, owed
