"""Choosing parents from a population."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..engine.trial import Detail, Trial
from ..jit import Floats, Ints, Struct, kernel
from ..numeric.random import Random, below, uniform
from ..settings.spec import Count, Settings
from ..trees.pool import Pool

if TYPE_CHECKING:
    from sexpr import Problem


class Selector(Struct):
    """A selection scheme as kernels hold it."""

    prepare: Callable[[Selector, Pool, Random], None]
    """The kernel to call when the population has changed. The population is always full."""
    choose: Callable[[Selector, Pool, Random], int]


@dataclass(frozen=True)
class Selection(Settings):
    noun = "selection"

    def detail(self, problem: Problem) -> Detail:
        """What this selection needs each member's row to hold."""
        return Detail.NONE

    def build(self, trial: Trial, population: int) -> Selector:
        raise NotImplementedError


class TournamentSelector(Selector):
    size: int
    order: Ints
    """A permutation of the members. A tournament shuffles its competitors to the front."""

    def __init__(self, size: int, population: int, **kernels: object) -> None:
        order = np.arange(population, dtype=np.int64)
        super().__init__(size=min(size, population), order=order, **kernels)


@dataclass(frozen=True)
class Tournament(Selection):
    """A parent is the best of `size` different members."""

    name = "tournament"
    size: Count = 7

    def build(self, trial: Trial, population: int) -> Selector:
        return TournamentSelector(self.size, population, prepare=_unprepared, choose=_winner)


@kernel
def _unprepared(tournament: TournamentSelector, pool: Pool, rng: Random) -> None:
    pass


@kernel
def _winner(tournament: TournamentSelector, pool: Pool, rng: Random) -> int:
    return compete(tournament, pool, rng, 1.0)


@kernel
def compete(tournament: TournamentSelector, pool: Pool, rng: Random, sign: float) -> int:
    """Hold a tournament, and give the member of least error, or with a sign of -1 the greatest."""
    order, members, count, chosen, least = tournament.order, pool.members, pool.count, 0, math.inf
    for place in range(tournament.size):
        other = place + below(rng, count - place)
        rival = order[other]
        order[other], order[place] = order[place], rival
        error = sign * members[rival].error
        chosen = rival if error <= least else chosen
        least = min(least, error)
    return chosen


class _Wheel(Selector):
    edges: Floats
    """The running total of the members' weights."""
    sectors: Ints
    """The first member in each sector, with the wheel cut into one equal sector per member."""
    worst: float
    scaled: bool


@dataclass(frozen=True)
class Roulette(Selection):
    """Selection in proportion to fitness: the total :worst + 1 - error, if there is a :worst.

    The thesis's scaling stretches fitness so that the best has twice the mean, and squares it.
    """

    name = "roulette"
    scaled: bool = True

    def build(self, trial: Trial, population: int) -> Selector:
        return _Wheel(
            prepare=_weigh,
            choose=_spin,
            edges=np.zeros(population),
            sectors=np.zeros(population, np.int64),
            worst=trial.worst,
            scaled=self.scaled,
        )


@kernel
def _weigh(wheel: _Wheel, pool: Pool, rng: Random) -> None:
    edges, total, fittest, finite = wheel.edges, 0.0, 0.0, 0
    _write_fitness(wheel, pool)
    for index in range(pool.count):
        total += edges[index]
        fittest = max(fittest, edges[index])
        finite += pool.members[index].error < math.inf
    mean, total = total / max(finite, 1), 0.0
    lead = fittest - mean
    stretch = 1.0 / lead if lead > 1e-12 * fittest else 0.0  # equal, but for rounding in the mean
    for index in range(pool.count):
        weight = edges[index]
        if wheel.scaled and pool.members[index].error < math.inf:
            weight = max(0.0, 1.0 + (weight - mean) * stretch)
            weight *= weight
        total += weight if fittest > 0.0 else 1.0
        edges[index] = total
    index, width = 0, total / pool.count
    for sector in range(pool.count):
        while edges[index] <= sector * width and index + 1 < pool.count:
            index += 1
        wheel.sectors[sector] = index


@kernel
def _write_fitness(wheel: _Wheel, pool: Pool) -> None:
    members, fitness = pool.members, wheel.edges
    if wheel.worst < math.inf:
        for index in range(pool.count):
            fitness[index] = max(0.0, wheel.worst + 1.0 - members[index].error)
        return
    # Koza's 1 / (1 + error), measured from the best and in units of the typical gap to it.
    least, logs, gaps = math.inf, 0.0, 0
    for index in range(pool.count):
        least = min(least, members[index].error)
    for index in range(pool.count):
        if 0.0 < members[index].error - least < math.inf:
            logs += math.log(members[index].error - least)
            gaps += 1
    unit = math.exp(logs / max(gaps, 1))
    for index in range(pool.count):
        error = members[index].error
        fitness[index] = 1.0 / (1.0 + (error - least) / unit) if error < math.inf else 0.0


@kernel
def _spin(wheel: _Wheel, pool: Pool, rng: Random) -> int:
    spin = uniform(rng)
    index, ball = wheel.sectors[int(spin * pool.count)], spin * wheel.edges[pool.count - 1]
    while wheel.edges[index] <= ball and index + 1 < pool.count:
        index += 1
    return index


@kernel
def rank(pool: Pool, ranking: Ints, count: int) -> None:
    """List the `count` members of least error, best first; of equals, the earlier comes first."""
    for index in range(pool.count):
        place, error = min(index, count), pool.members[index].error
        while place > 0 and error < pool.members[ranking[place - 1]].error:
            if place < count:
                ranking[place] = ranking[place - 1]
            place -= 1
        if place < count:
            ranking[place] = index
