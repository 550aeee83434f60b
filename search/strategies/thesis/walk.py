"""Hill climbing and annealing: one walk, which accepts a candidate that is not too much worse.

The sections are those of O'Reilly, An Analysis of Genetic Programming, 1995.

`sihc`, stochastic iterated hill climbing (section 5.1):

    repeat:
        current = a random program
        until `max_mutations` in a row bring no improvement:
            candidate = a mutant of current
            if candidate is no worse: current = candidate

`sa`, simulated annealing (section 5.2; Kirkpatrick, Gelatt and Vecchi, Science 220, 1983):

    current = a random program
    repeat:
        candidate = a mutant of current
        with probability min(1, exp(-loss of fitness / temperature)): current = candidate
        after every `step` candidates, lower the temperature

`xo-sihc`, crossover hill climbing (section 6.2.1):

    repeat:
        current, mate = random programs
        until `xo_tries` in a row are rejected:
            candidate = a cross of current with mate
            if candidate is no worse: current = candidate
            if `mate_tries` in a row brought no improvement: mate = a random program

`lang` (section 6.7.1; Lang, Hill climbing beats genetic search on a Boolean circuit synthesis
problem of Koza's, ICML 1995):

    current = a random program
    repeat:
        candidate = by turns, a cross of current with a random program, or a random program
        if candidate is no worse: current = candidate
"""

from __future__ import annotations

import math
from dataclasses import dataclass

from ...engine.strategy import Strategy
from ...engine.trial import State, Trial, add_newcomer, has_arrivals
from ...jit import kernel
from ...operators.crossover import Crossover
from ...operators.editing import Editor, Operator, breed, one_of
from ...operators.hvl import HVL
from ...settings.spec import MOST, Count
from ...trees.grammar import add_random
from ...trees.pool import Pool, add, clear
from .cooling import Annealed, Cooling, allowance

MATE_TRIES = 10


class Walk(State):
    """A walk in progress, whose population is the one current program."""

    editor: Editor
    cooling: Cooling
    alternates: bool
    """Whether every second candidate is a new random program."""
    patience: int
    stalled: int
    """The candidates since the last progress. After `patience` of them, a new climb starts."""
    ties_are_progress: bool
    mate: Pool
    mate_tries: int
    mate_tries_left: int

    accepted: int
    climbs: int
    steps: int
    """The number of strict improvements."""
    evaluations: int
    """The number of candidates, other than the first of each climb."""
    climb_steps: int
    climb_evaluations: int
    best_error: float
    best_climb: int
    best_climb_steps: int
    best_climb_evaluations: int

    def __init__(self, trial: Trial, operator: Operator, **settings: object) -> None:
        defaults = {"cooling": Cooling(), "patience": MOST, "mate_tries": MATE_TRIES}
        super().__init__(
            editor=operator.build(trial.space),
            population=trial.pool(1),
            mate=trial.pool(1),
            best_error=math.inf,
            **defaults | settings,
        )

    def counters(self) -> dict[str, float]:
        if self.cooling.hot:
            return {"accepted": self.accepted, "temperature": self.cooling.temperature}
        names = "accepted climbs steps evaluations best_climb_steps best_climb_evaluations"
        return {name: getattr(self, name) for name in names.split()}


def _begin(trial: Trial, operator: Operator, **settings: object) -> Walk:
    trial.batch = trial.pool(1)
    return Walk(trial, operator, propose=_propose, receive=_receive, **settings)


@dataclass(frozen=True)
class HillClimbing(Strategy):
    """A climber that accepts what is no worse, and restarts after `max_mutations` with no gain."""

    name = "sihc"
    max_mutations: Count = 500
    operator: Operator = HVL()

    def begin(self, trial: Trial, budget: int | None) -> State:
        return _begin(trial, self.operator, patience=self.max_mutations)


@dataclass(frozen=True)
class Annealing(Annealed):
    """Simulated annealing, which accepts what is worse too, less and less often."""

    name = "sa"
    operator: Operator = HVL()

    def begin(self, trial: Trial, budget: int | None) -> State:
        return _begin(trial, self.operator, cooling=self.cooling(budget))


@dataclass(frozen=True)
class CrossoverClimbing(Strategy):
    """A climber that crosses with a random mate, changed after `mate_tries` with no gain.

    It restarts after `xo_tries` without an acceptance.
    """

    name = "xo-sihc"
    xo_tries: Count = 100
    mate_tries: Count = MATE_TRIES
    operator: Operator = Crossover()

    def begin(self, trial: Trial, budget: int | None) -> State:
        tries = {"patience": self.xo_tries, "mate_tries": self.mate_tries}
        return _begin(trial, self.operator, ties_are_progress=True, **tries)


@dataclass(frozen=True)
class LangClimbing(Strategy):
    """Lang's climber: random programs and crosses with random mates take turns, with no restart."""

    name = "lang"
    operator: Operator = Crossover()

    def begin(self, trial: Trial, budget: int | None) -> State:
        return _begin(trial, self.operator, alternates=True, mate_tries=0)


@kernel
def _propose(walk: Walk, trial: Trial) -> bool:
    starts = _starts_anew(walk)
    if not starts:
        trial.bound = walk.population.members[0].error + allowance(walk.cooling, trial)
    if starts or has_arrivals(trial) or (walk.alternates and walk.evaluations % 2 == 1):
        add_newcomer(trial)
    else:
        propose_neighbour(walk, trial)
    return True


@kernel
def _receive(walk: Walk, trial: Trial) -> None:
    if _starts_anew(walk):
        start_climb(walk, trial.batch, 0)
        trial.log.climbs = walk.climbs
    else:
        consider(walk, trial)
    error = walk.population.members[0].error
    if error < walk.best_error or walk.best_climb == 0:
        walk.best_error, walk.best_climb = error, walk.climbs
    if walk.best_climb == walk.climbs:
        walk.best_climb_steps = walk.climb_steps
        walk.best_climb_evaluations = walk.climb_evaluations


@kernel
def _starts_anew(walk: Walk) -> bool:
    return walk.climbs == 0 or walk.stalled >= walk.patience


@kernel
def start_climb(walk: Walk, pool: Pool, index: int) -> None:
    clear(walk.population)
    add(walk.population, pool, index)
    walk.climbs += 1
    walk.stalled = walk.climb_steps = walk.climb_evaluations = walk.mate_tries_left = 0


@kernel
def propose_neighbour(walk: Walk, trial: Trial) -> None:
    editor = one_of(walk.editor, trial.rng)
    if editor.is_crossover and walk.mate_tries_left <= 0:
        clear(walk.mate)
        add_random(trial.shop, trial.shop.fresh, walk.mate)
        walk.mate_tries_left = walk.mate_tries
    breed(editor, trial.shop, walk.population, 0, walk.mate, 0, trial.batch, False)


@kernel
def consider(walk: Walk, trial: Trial) -> None:
    """Move to the candidate if it is within the bound."""
    error = trial.batch.members[0].error
    improves, accepts = error < walk.population.members[0].error, error <= trial.bound
    walk.evaluations += 1
    walk.climb_evaluations += 1
    walk.steps += improves
    walk.climb_steps += improves
    walk.stalled = 0 if improves or (accepts and walk.ties_are_progress) else walk.stalled + 1
    has_mate = walk.mate_tries_left > 0
    walk.mate_tries_left = walk.mate_tries if improves and has_mate else walk.mate_tries_left - 1
    if accepts:
        walk.accepted += 1
        clear(walk.population)
        add(walk.population, trial.batch, 0)
