"""The Metropolis rule under an exponential schedule (O'Reilly 1995, section 5.2)."""

from __future__ import annotations

import math
from dataclasses import KW_ONLY, dataclass

from sexpr.errors import Error

from ...engine.strategy import THESIS_BUDGET, Strategy
from ...engine.trial import Trial
from ...jit import Struct, kernel
from ...numeric.random import exponential
from ...settings.spec import Count, Positive

_THESIS_STEP = 500


class Cooling(Struct):
    """A cooling schedule in progress. If `hot` is 0, the temperature stays 0."""

    hot: float
    cold: float
    step: int
    length: int
    began: int
    temperature: float
    changes_at: int


@dataclass(frozen=True)
class Annealed(Strategy):
    """The temperature falls every `step` candidates, and would be final after `length`.

    `length` is by default the budget, and `step` 500, or less for a shorter run than the thesis's.
    A search that outlasts its schedule is heated again, and takes twice as long to cool.
    """

    _: KW_ONLY
    temperature: Positive = 1.5
    final_temperature: Positive = 0.0001
    step: Count | None = None
    length: Count | None = None

    def cooling(self, budget: int | None) -> Cooling:
        hot, cold = self.temperature, self.final_temperature
        if cold > hot:
            raise Error(f":final-temperature {cold} is above :temperature {hot}; lower it")
        length = self.length or budget or THESIS_BUDGET
        step = self.step or max(1, min(length, THESIS_BUDGET) * _THESIS_STEP // THESIS_BUDGET)
        return Cooling(hot=hot, cold=cold, step=step, length=length)


@kernel
def allowance(cooling: Cooling, trial: Trial) -> float:
    """Draw how much worse the next candidate may be and still be accepted.

    Drawing this first lets the scorer abandon a candidate that is beyond it. A loss of fitness d
    is within it with probability exp(-d / temperature), where fitness runs from 0 to 1: in units
    of the total :worst + 1, or without a :worst, of the least error so far.
    """
    if cooling.hot == 0.0:
        return 0.0
    if trial.processed >= cooling.changes_at:
        _cool(cooling, trial.processed)
        trial.log.temperature = cooling.temperature
    least_error = trial.archive.leader.pool.members[0].error
    unit = trial.worst + 1.0 if trial.worst < math.inf else abs(least_error)
    return cooling.temperature * exponential(trial.rng) * unit if unit < math.inf else math.inf


@kernel
def _cool(cooling: Cooling, processed: int) -> None:
    while processed - cooling.began >= cooling.length:
        cooling.began += cooling.length
        cooling.length *= 2
    elapsed = (processed - cooling.began) // cooling.step * cooling.step
    cooling.temperature = cooling.hot * (cooling.cold / cooling.hot) ** (elapsed / cooling.length)
    cooling.changes_at = cooling.began + min(elapsed + cooling.step, cooling.length)
