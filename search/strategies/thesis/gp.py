"""Genetic programming, by generations or in a steady state.

By generations, whose kernels are in `generations`:

    population = random programs, scored
    repeat:
        next = the `elites` best members, and a share of `copies` of selected members
        while next is not full:
            select two parents, and add two children of the operator to next
        population = next, scored

In a steady state:

    population = random programs, scored
    repeat:
        select two parents
        children = with probability `copies`, the parents; else two children of the operator
        for each child, scored:
            it replaces the worst of seven random members

With a `brood` above 1, the two children are the best of that many pairs.

Koza, Genetic Programming, MIT Press, 1992.
Tackett and Carmi, The unique implications of brood selection for genetic programming, 1994.
O'Reilly, An Analysis of Genetic Programming, 1995, sections 2.2 and 2.5.2 (the steady state).
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from sexpr.errors import Error

from ...engine.trial import Detail, State, Trial, add_newcomer, has_arrivals
from ...jit import kernel
from ...numeric.random import uniform
from ...selection.schemes import TournamentSelector, compete
from ...settings.spec import Count
from ...trees.pool import add, has_room, put
from .generations import (
    Evolution,
    Generational,
    add_offspring,
    cull,
    propose_generation,
    receive_generation,
    select,
)
from .modules import Modules

if TYPE_CHECKING:
    from sexpr import Problem


_LOSERS_TOURNAMENT = 7
_PREPARATIONS = 32
"""How often a steady state refreshes its selection, in a population's worth of births."""


class SteadyState(Evolution):
    copy_share: float
    losers: TournamentSelector
    unprepared: int
    """The births since the selector was last prepared."""


@dataclass(frozen=True)
class GP(Generational):
    """Genetic programming. When `steady`, each child at once replaces the worst of seven members.

    With a `sample`, each generation is scored on a new draw of that many cases.
    """

    name = "gp"
    steady: bool = False
    sample: Count | None = None
    modules: Modules | None = None

    @property
    def scored_at_once(self) -> int:
        return (2 if self.steady else self.population) * self.brood

    def sample_size(self, problem: Problem) -> int:
        return self.sample or len(problem.cases)

    def detail(self, problem: Problem) -> Detail:
        detail = super().detail(problem)
        reads_cases = self.modules and self.modules.reads_cases(self, problem)
        return Detail.MISSES if reads_cases and detail is Detail.NONE else detail

    def begin(self, trial: Trial, budget: int | None) -> State:
        if self.modules:
            return self.modules.begin(self, trial)
        if not self.steady:
            fields = self.evolution(trial, self.population * self.brood)
            return Evolution(propose=propose_generation, receive=receive_generation, **fields)
        if self.sample:
            raise Error(":sample needs generations, so it cannot be used with :steady")
        if self.elites:
            raise Error(":elites has no use with :steady, which never replaces its best member")
        return SteadyState(
            propose=_propose_births,
            receive=_receive_births,
            copy_share=self.copies,
            losers=TournamentSelector(_LOSERS_TOURNAMENT, self.population),
            **self.evolution(trial, max(self.population, 2 * self.brood)),
        )


@kernel
def _propose_births(gp: SteadyState, trial: Trial) -> bool:
    batch, largest = trial.batch, trial.shop.space.largest
    if not has_room(gp.population, 2 * largest) or not has_room(batch, 2 * gp.brood * largest):
        return False
    gp.first_offspring = 2
    if gp.population.count < gp.size or has_arrivals(trial):
        add_newcomer(trial)
    elif uniform(trial.rng) < gp.copy_share:
        for _ in range(2):
            add(batch, gp.population, select(gp, trial))
    else:
        gp.first_offspring = 0
        add_offspring(gp, trial, 2)
    return True


@kernel
def _receive_births(gp: SteadyState, trial: Trial) -> None:
    population, batch = gp.population, trial.batch
    if gp.brood > 1 and gp.first_offspring == 0:
        cull(batch, 0, gp.brood)
    for child in range(batch.count):
        place = population.count
        if place == gp.size:
            place = compete(gp.losers, population, trial.rng, -1.0)
            gp.filled += 1
        put(population, place, batch, child)
        gp.unprepared += 1
    gp.generations += gp.filled // gp.size
    gp.filled %= gp.size
    trial.log.generations = gp.generations + (population.count == gp.size)
    if population.count == gp.size and gp.unprepared * _PREPARATIONS >= gp.size:
        gp.selector.prepare(gp.selector, population, trial.rng)
        gp.unprepared = 0
