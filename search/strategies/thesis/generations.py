"""A population that breeds the next, as `gp`, the hybrids and `ep-i` all have."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, TypeAlias

import numpy as np

from sexpr.errors import Error

from ...engine.sample import redraw
from ...engine.strategy import Strategy
from ...engine.trial import Detail, State, Trial, add_newcomer, has_arrivals
from ...jit import Ints, kernel
from ...operators.crossover import Crossover
from ...operators.editing import Editor, Operator, breed, one_of
from ...selection.schemes import Roulette, Selection, Selector, rank
from ...settings.spec import Between, Share
from ...trees.pool import UNSCORED, Pool, add, has_room, move
from ...trees.tree import heights_of

if TYPE_CHECKING:
    from sexpr import Problem

MOST_MEMBERS = 10_000_000
Members: TypeAlias = Annotated[int, Between(2, MOST_MEMBERS)]


class Evolution(State):
    size: int
    selector: Selector
    editor: Editor
    brood: int
    generations: int
    """The generations that have been bred, which leaves out the first, random one."""
    filled: int
    """The places in the next generation that are spoken for."""

    elites: int
    ranking: Ints
    copies: int
    copied: int
    first_offspring: int
    """Where the children of operators begin in the batch."""

    def counters(self) -> dict[str, float]:
        counters: dict[str, float] = {"generations": self.generations}
        scores = self.population.scores
        if (finite := scores["error"][np.isfinite(scores["error"])]).size:
            counters["population_error"] = float((finite / finite.size).sum())
        if scores.size:
            heights = np.maximum(heights_of(self.population), 1)
            counters["population_size_per_height"] = float((scores["size"] / heights).mean())
        return counters


@dataclass(frozen=True)
class Generational(Strategy):
    """A generation is the `elites`, a share of `copies`, and then children of the operator.

    With a `brood` above 1, each pair of parents has that many pairs of children, all of which are
    scored and counted, and the best two survive (Tackett's brood selection).
    """

    population: Members = 500
    selection: Selection = Roulette()
    operator: Operator = Crossover()
    copies: Share = 0.1
    elites: Annotated[int, Between(0, 1_000)] = 0
    brood: Annotated[int, Between(1, 1_000)] = 1

    def detail(self, problem: Problem) -> Detail:
        return self.selection.detail(problem)

    def evolution(self, trial: Trial, members: int) -> dict[str, object]:
        """The fields of an `Evolution` whose pools hold that many members."""
        if self.elites >= self.population:
            raise Error(f":elites {self.elites} leaves no room in a :population {self.population}")
        if members > MOST_MEMBERS:
            raise Error(f":population times :brood can be at most {MOST_MEMBERS:,}")
        trial.batch = trial.pool(members)
        return {
            "population": trial.pool(members),
            "size": self.population,
            "selector": self.selection.build(trial, self.population),
            "editor": self.operator.build(trial.space),
            "brood": self.brood,
            "elites": self.elites,
            "ranking": np.zeros(self.elites, np.int64),
            "copies": round(self.copies * self.population),
        }


@kernel
def propose_generation(gp: Evolution, trial: Trial) -> bool:
    parents, batch = gp.population, trial.batch
    while gp.filled < gp.size:
        if not has_room(batch, 2 * gp.brood * trial.shop.space.largest):
            return False
        if parents.count == 0:
            add_newcomer(trial)
        elif gp.copied < gp.elites:
            add(batch, parents, gp.ranking[gp.copied])
            gp.copied += 1
        elif has_arrivals(trial):
            add_newcomer(trial)
        elif gp.copied < gp.elites + gp.copies:
            add(batch, parents, select(gp, trial))
            gp.copied += 1
        else:
            places = min(2, gp.size - gp.filled)
            add_offspring(gp, trial, places)
            gp.filled += places
            continue
        gp.filled = gp.first_offspring = batch.count
    if trial.sample.is_partial:
        redraw(trial.sample, trial.rng)
        for index in range(batch.count):
            batch.members[index].hits = UNSCORED
    return True


@kernel
def receive_generation(gp: Evolution, trial: Trial) -> None:
    if gp.brood > 1:
        cull(trial.batch, gp.first_offspring, gp.brood)
    gp.generations += gp.population.count > 0
    trial.log.generations = gp.generations + 1
    gp.population, trial.batch = trial.batch, gp.population
    gp.filled = gp.copied = gp.first_offspring = 0
    gp.selector.prepare(gp.selector, gp.population, trial.rng)
    if gp.elites:
        rank(gp.population, gp.ranking, gp.elites)


@kernel
def select(gp: Evolution, trial: Trial) -> int:
    return gp.selector.choose(gp.selector, gp.population, trial.rng)


@kernel
def add_offspring(gp: Evolution, trial: Trial, places: int) -> None:
    """Select two parents, and add `brood` children for each of one or two places."""
    parents, batch, editor = gp.population, trial.batch, one_of(gp.editor, trial.rng)
    parent, mate = select(gp, trial), select(gp, trial)
    end = batch.count + places * gp.brood
    while batch.count < end:
        breed(editor, trial.shop, parents, parent, parents, mate, batch, batch.count + 1 < end)
        parent, mate = mate, parent


@kernel
def cull(batch: Pool, first: int, brood: int) -> None:
    """Keep the best two of each brood, or the best of a last, half-sized one."""
    kept = first
    while first < batch.count:
        end = min(first + 2 * brood, batch.count)
        best = _least(batch, first, end, -1)
        second = _least(batch, first, end, best) if end - first > brood else best
        move(batch, kept, batch, min(best, second))
        kept += 1
        if second != best:
            move(batch, kept, batch, max(best, second))
            kept += 1
        first = end
    batch.count = kept


@kernel
def _least(pool: Pool, first: int, end: int, excluded: int) -> int:
    least = first + (first == excluded)
    for index in range(first, end):
        if index != excluded and pool.members[index].error < pool.members[least].error:
            least = index
    return least
