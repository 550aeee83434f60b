"""Genetic programming with hill climbing: `gp+mu-hc` climbs by mutation, `gp+xohc` by crossover.

    population = random programs, scored
    repeat:
        next = nothing
        once in `every` generations, for each of the `fittest` members:
            current = that member
            `evaluations` times:
                candidate = a mutant of current, or its cross with one of the `mates`
                if candidate is no worse: current = candidate
            add current to next
        fill next as `gp` does
        population = next, scored

O'Reilly and Oppacher, Hybridized Crossover-Based Search Techniques for Program Discovery, Santa Fe
Institute working paper 95-02-007, section 2.3.
O'Reilly, An Analysis of Genetic Programming, 1995, section 6.5.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np

from sexpr.errors import Error

from ...engine.trial import State, Trial
from ...jit import Ints, kernel
from ...numeric.random import below
from ...operators.crossover import Crossover
from ...operators.editing import Operator
from ...operators.hvl import HVL
from ...selection.schemes import rank
from ...settings.spec import Between, Count
from ...trees.pool import Pool, add, clear, has_room
from .generations import Evolution, Generational, propose_generation, receive_generation
from .walk import Walk, consider, propose_neighbour, start_climb


class Hybrid(Evolution):
    walk: Walk
    fittest: int
    evaluations: int
    every: int
    is_climbing: bool
    starts: Ints
    climbed: Pool
    """The program at which each finished climb ended."""
    mates_randomly: bool
    mates_with_best: bool
    mates: Ints
    """The members that a climber may mate with."""
    mate_count: int

    def counters(self) -> dict[str, float]:
        climbing = {name: getattr(self.walk, name) for name in ("climbs", "steps", "evaluations")}
        return super().counters() | climbing


@dataclass(frozen=True)
class Hybridised(Generational):
    """GP in which, `every` so many generations, the `fittest` each climb for `evaluations`.

    Where the climbs end is put in the next generation, without being counted again.
    """

    fittest: Annotated[int, Between(1, 1_000)] = 5
    evaluations: Count = 500
    every: Count = 2
    climb: Operator = HVL()

    def hybrid(self, trial: Trial, mates: str) -> Hybrid:
        if self.fittest > self.population:
            raise Error(f":fittest {self.fittest} is more than the :population {self.population}")
        return Hybrid(
            propose=_propose,
            receive=_receive,
            walk=Walk(trial, self.climb),
            fittest=self.fittest,
            evaluations=self.evaluations,
            every=self.every,
            starts=np.zeros(self.fittest, np.int64),
            climbed=trial.pool(self.fittest),
            mates_randomly=mates == "random",
            mates_with_best=mates == "best",
            mates=np.zeros(self.population, np.int64),
            **self.evolution(trial, self.population * self.brood),
        )


@dataclass(frozen=True)
class MutationHybrid(Hybridised):
    name = "gp+mu-hc"

    def begin(self, trial: Trial, budget: int | None) -> State:
        return self.hybrid(trial, "random")


@dataclass(frozen=True)
class CrossoverHybrid(Hybridised):
    """A climber's `mates` are any members, the members of least error, or random programs."""

    name = "gp+xohc"
    climb: Operator = Crossover()
    mates: Literal["population", "best", "random"] = "population"

    def begin(self, trial: Trial, budget: int | None) -> State:
        return self.hybrid(trial, self.mates)


@kernel
def _propose(gp: Hybrid, trial: Trial) -> bool:
    walk, climbed = gp.walk, gp.climbed
    if gp.is_climbing:
        if not has_room(climbed, trial.shop.space.largest):
            return False
        if walk.mate_tries_left <= 0 and not gp.mates_randomly:
            clear(walk.mate)
            add(walk.mate, gp.population, gp.mates[below(trial.rng, gp.mate_count)])
            walk.mate_tries_left = walk.mate_tries
        trial.bound = walk.population.members[0].error
        propose_neighbour(walk, trial)
        return True
    if climbed.count:
        if not has_room(trial.batch, climbed.used):
            return False
        for index in range(climbed.count):
            add(trial.batch, climbed, index)
        trial.counted = gp.filled = gp.first_offspring = climbed.count
        clear(climbed)
    return propose_generation(gp, trial)


@kernel
def _receive(gp: Hybrid, trial: Trial) -> None:
    walk = gp.walk
    if gp.is_climbing:
        consider(walk, trial)
        if walk.climb_evaluations < gp.evaluations:
            return
        add(gp.climbed, walk.population, 0)
        gp.is_climbing = gp.climbed.count < gp.fittest
    else:
        receive_generation(gp, trial)
        gp.is_climbing = (gp.generations + 1) % gp.every == 0
        if gp.is_climbing:
            rank(gp.population, gp.starts, gp.fittest)
            _list_mates(gp)
    if gp.is_climbing:
        start_climb(walk, gp.population, gp.starts[gp.climbed.count])
        trial.log.climbs = walk.climbs


@kernel
def _list_mates(gp: Hybrid) -> None:
    members = gp.population.members
    worst = members[gp.starts[0]].error if gp.mates_with_best else math.inf
    gp.mate_count = 0
    for index in range(gp.size):
        if members[index].error <= worst:
            gp.mates[gp.mate_count] = index
            gp.mate_count += 1
