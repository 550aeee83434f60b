"""Annealing by crossover between two current programs.

    parents = two random programs
    repeat:
        `xo_tries` times:
            cross the parents
            children replace parents by the Metropolis rule, paired as the `variant` says
            after every `step` candidates, lower the temperature
        a random program replaces the weaker parent

O'Reilly, An Analysis of Genetic Programming, 1995, section 6.2.2.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, Self

from ...engine.trial import State, Trial, add_newcomer, has_arrivals
from ...jit import kernel
from ...numeric.random import below
from ...operators.crossover import Crossover
from ...operators.editing import Editor, Operator, breed, one_of
from ...settings.spec import Count
from ...trees.pool import Pool, has_room, put
from .cooling import Annealed, Cooling, allowance
from .walk import Annealing

if TYPE_CHECKING:
    from sexpr import Problem

_ONE, _EACH, _AVERAGE = range(3)
_SCHEDULE = "temperature", "final_temperature", "step", "length"


class Pair(State):
    editor: Editor
    cooling: Cooling
    variant: int
    xo_tries: int
    tries: int
    is_renewing: bool
    """Whether the batch is a newcomer, which replaces the weaker program whatever its error."""
    first_allowance: float
    second_allowance: float
    accepted: int

    def counters(self) -> dict[str, float]:
        return {"accepted": self.accepted, "temperature": self.cooling.temperature}


@dataclass(frozen=True)
class CrossoverAnnealing(Annealed):
    """After every `xo_tries` crossovers, a random program replaces the weaker of the two.

    `one`: a single child is tried against the weaker parent.
    `each`: the fitter of two children is tried against the weaker parent, and then the other
    against the fitter parent if that was accepted, and else against the weaker.
    `average`: two children replace both parents or neither, by their mean errors.
    """

    name = "xosa"
    variant: Literal["one", "each", "average"] = "each"
    xo_tries: Count = 100
    operator: Operator = Crossover()

    def for_problem(self, problem: Problem) -> Self:
        """The problem's schedule for `sa` serves where it has none for `xosa`."""
        annealing = Annealing().for_problem(problem).given
        schedule = {key: annealing[key] for key in _SCHEDULE if key in annealing}
        return type(self)(**schedule | super().for_problem(problem).given)

    def begin(self, trial: Trial, budget: int | None) -> State:
        trial.batch = trial.pool(2)
        return Pair(
            propose=_propose,
            receive=_receive,
            population=trial.pool(2),
            editor=self.operator.build(trial.space),
            cooling=self.cooling(budget),
            variant={"one": _ONE, "each": _EACH, "average": _AVERAGE}[self.variant],
            xo_tries=self.xo_tries,
        )


@kernel
def _propose(pair: Pair, trial: Trial) -> bool:
    parents, batch, rng = pair.population, trial.batch, trial.rng
    if not has_room(parents, 2 * trial.shop.space.largest):
        return False
    pair.is_renewing = parents.count < 2 or pair.tries >= pair.xo_tries or has_arrivals(trial)
    if pair.is_renewing:
        add_newcomer(trial)
        return True
    editor, twins = one_of(pair.editor, rng), pair.variant == _EACH
    first = below(rng, 2)
    while batch.count < (1 if pair.variant == _ONE else 2):
        breed(editor, trial.shop, parents, first, parents, 1 - first, batch, twins)
        first = 1 - first if twins else below(rng, 2)
    pair.tries += 1 if twins else batch.count
    _set_bound(pair, trial)
    return True


@kernel
def _set_bound(pair: Pair, trial: Trial) -> None:
    a, b = pair.population.members[0].error, pair.population.members[1].error
    pair.first_allowance = allowance(pair.cooling, trial)
    pair.second_allowance = allowance(pair.cooling, trial) if pair.variant == _EACH else 0.0
    if pair.variant != _AVERAGE:
        trial.bound = max(a, b) + max(pair.first_allowance, pair.second_allowance)
    elif not trial.is_open_ended:  # the other child's error is at least 0
        trial.bound = a + b + 2.0 * pair.first_allowance


@kernel
def _receive(pair: Pair, trial: Trial) -> None:
    parents, batch = pair.population, trial.batch
    weaker = _weaker(parents, trial) if parents.count == 2 else parents.count
    if pair.is_renewing:
        put(parents, weaker, batch, 0)
        pair.tries = 0
    elif pair.variant == _ONE:
        _challenge(pair, weaker, batch, 0, pair.first_allowance)
    elif pair.variant == _EACH:
        weaker_child = _weaker(batch, trial)
        won = _challenge(pair, weaker, batch, 1 - weaker_child, pair.first_allowance)
        _challenge(pair, 1 - weaker if won else weaker, batch, weaker_child, pair.second_allowance)
    elif _total(batch) <= _total(parents) + 2.0 * pair.first_allowance:
        pair.population, trial.batch = batch, parents
        pair.accepted += 2


@kernel
def _challenge(pair: Pair, parent: int, batch: Pool, child: int, allowed: float) -> bool:
    accepts = batch.members[child].error <= pair.population.members[parent].error + allowed
    if accepts:
        put(pair.population, parent, batch, child)
        pair.accepted += 1
    return accepts


@kernel
def _weaker(two: Pool, trial: Trial) -> int:
    a, b = two.members[0].error, two.members[1].error
    return below(trial.rng, 2) if a == b else int(b > a)


@kernel
def _total(two: Pool) -> float:
    return two.members[0].error + two.members[1].error
