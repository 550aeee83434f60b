"""A population that holds the best formula of each size."""

from __future__ import annotations

import math

import numpy as np

from ....jit import Array, Struct, kernel
from ....jit.structs import dtype_of, hints_of
from ....numeric.random import Random, below
from .forms import MOST_NODES, NONE, Formula, Node, Verdict

BINS = 48


class Elite(Verdict):
    count: int
    """How many nodes the formula in a bin has, or 0 if the bin is empty."""
    cost: float


class Elites(Struct):
    bins: Array[Elite]
    nodes: Array[Node]
    parsimony: float
    """How many times over a formula's length counts in its cost, beside its misfit."""
    best: int
    """The bin with the least cost, or NONE."""

    def __init__(self) -> None:
        super().__init__(
            bins=np.zeros(BINS, dtype_of(Elite)),
            nodes=np.zeros(BINS * MOST_NODES, dtype_of(Node)),
            parsimony=1.0,
            best=NONE,
        )
        np.asarray(self.bins)["cost"] = math.inf

    def formulas(self) -> list[Formula]:
        """A copy of each, best first."""
        bins, formulas = np.asarray(self.bins), []
        for record, nodes in zip(bins, np.asarray(self.nodes).reshape(BINS, -1), strict=True):
            if record["count"]:
                formulas.append(formula := Formula())
                np.asarray(formula.nodes)[:] = nodes
                for name in ("count", *hints_of(Verdict)):
                    setattr(formula, name, record[name])
        return sorted(formulas, key=lambda formula: formula.cost)


@kernel
def bin_of(size: int) -> int:
    """Each of the smallest sizes has a bin of its own, and larger ones share more and more."""
    return size if size < 16 else min(int(12.0 * math.log2(size)) - 32, BINS - 1)


@kernel
def empty(elites: Elites, parsimony: float) -> None:
    elites.parsimony, elites.best = parsimony, NONE
    for place in range(BINS):
        elites.bins[place].count, elites.bins[place].cost = 0, math.inf


@kernel
def cost_to_beat(elites: Elites, size: int) -> float:
    return elites.bins[bin_of(size)].cost


@kernel
def is_on_front(elites: Elites, place: int) -> bool:
    """Whether a bin's formula costs less than every smaller one."""
    smaller = 0
    while smaller < place and elites.bins[smaller].cost > elites.bins[place].cost:
        smaller += 1
    return smaller == place


@kernel
def offer(elites: Elites, formula: Formula) -> float:
    """Keep a formula if it is the best of its size. Gives how much it lowers the least cost."""
    place, cost = bin_of(formula.size), formula.misfit + elites.parsimony * formula.length
    elite = elites.bins[place]
    if not cost < elite.cost - 1e-6:
        return 0.0
    gain = math.inf if elites.best == NONE else elites.bins[elites.best].cost - cost
    elite.size, elite.error, elite.length = formula.size, formula.error, formula.length
    elite.misfit, elite.count, elite.cost = formula.misfit, formula.count, cost
    elite.is_wild = formula.is_wild
    for index in range(formula.count):
        elites.nodes[place * MOST_NODES + index] = formula.nodes[index]
        elites.nodes[place * MOST_NODES + index].mark = 0
    if gain > 0.0:
        elites.best = place
    return max(gain, 0.0)


@kernel
def take(formula: Formula, elites: Elites, place: int) -> None:
    elite = elites.bins[place]
    formula.size, formula.error, formula.length = elite.size, elite.error, elite.length
    formula.misfit, formula.count, formula.is_broken = elite.misfit, elite.count, False
    for index in range(elite.count):
        formula.nodes[index] = elites.nodes[place * MOST_NODES + index]


@kernel
def select(elites: Elites, contestants: int, rng: Random) -> int:
    """The bin that wins a tournament. There must be a formula."""
    winner = NONE
    while contestants:
        place = below(rng, BINS)
        if elites.bins[place].count:
            contestants -= 1
            if winner == NONE or elites.bins[place].cost < elites.bins[winner].cost:
                winner = place
    return winner
