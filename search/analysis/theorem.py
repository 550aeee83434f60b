"""Schemas in a real run, beside the GP Schema Theorem (O'Reilly 1995, section 4.2)."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias

import numpy as np

from sexpr.errors import Error

from ..engine.history import Reals
from ..engine.strategy import Strategy
from ..operators.crossover import Crossover, FairCrossover
from ..selection.schemes import Roulette, Tournament
from ..settings.spec import Between, checked
from ..stepping.search import Search, strategy_for
from ..strategies.thesis.gp import GP
from .forest import Forest
from .schemas import Schema, SchemaMeasures

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from sexpr import Problem

Generations: TypeAlias = Annotated[int, Between(0, 100_000)]


@dataclass(frozen=True)
class SchemaGeneration:
    """One schema in one generation. What does not apply is NaN."""

    generation: int
    instances: int
    bound: float
    """The theorem's lower bound on the expected instances, given the generation before."""
    corrected_bound: float
    """The same bound, with the real probability of disruption in place of the thesis's."""
    members: int
    """The programs with at least one instance."""
    fitness_ratio: float
    """The factor by which selection alone is expected to multiply the instances."""
    disruption: float
    biased_disruption: float
    corrected_disruption: float
    """Each of the three disruptions is the greatest in the population."""
    compactness: float


@dataclass(frozen=True)
class SchemaRun:
    problem: Problem
    strategy: Strategy
    seed: int
    histories: dict[Schema, list[SchemaGeneration]]

    def to_json(self) -> dict[str, Any]:
        return {
            "problem": self.problem.name,
            "strategy": str(self.strategy),
            "seed": self.seed,
            "schemas": [
                schema.to_json() | {"generations": list(map(asdict, history))}
                for schema, history in self.histories.items()
            ],
        }

    def plot(self) -> Figure:
        from .plots import plot_schema_run

        return plot_schema_run(self)


def follow_schemas(
    problem: Problem,
    schemas: Iterable[Schema | str] | Schema | str,
    strategy: Strategy | str = "gp",
    *,
    generations: int = 50,
    seed: int | None = None,
) -> SchemaRun:
    """Count the schemas in the random generation and in those after it, solved or not."""
    given = [schemas] if isinstance(schemas, Schema | str) else schemas
    texts = (str(each) if isinstance(each, Schema) else each for each in given)
    histories: dict[Schema, list[SchemaGeneration]] = {Schema(problem, t): [] for t in texts}
    if not histories:
        raise Error("name at least one schema to follow")
    gp = _covered(strategy_for(problem, strategy))
    search = Search(problem, gp, seed=seed, stop=False)
    leaf_bias = getattr(gp.operator, "leaf_bias", Crossover.leaf_bias)
    for generation in range(checked(generations, Generations, "the generations") + 1):
        search.advance((generation + 1) * gp.population)
        forest, draws = Forest.of_population(problem, search.population), _draws(gp, search)
        for schema, history in histories.items():
            bounds = _bounds(gp, history[-1]) if history else (math.nan, math.nan)
            measures = schema.measure_forest(forest, leaf_bias)
            history.append(_summarise(generation, measures, draws, bounds))
    return SchemaRun(problem, gp, search.seed, histories)


def _covered(gp: Strategy) -> GP:
    if (
        isinstance(gp, GP)
        and isinstance(gp.selection, Roulette | Tournament)
        and isinstance(gp.operator, Crossover | FairCrossover)
        and (gp.brood, gp.steady, gp.sample, gp.modules) == (1, False, None, None)
    ):
        return gp
    raise Error(
        f"the schema theorem does not cover {gp}: it needs generations of gp, a roulette or"
        " tournaments, and gp-xo or fair-xo, with no :brood, :steady, :sample or :modules"
    )


def _draws(gp: GP, search: Search) -> Reals:
    """How often each member is expected to be chosen, in filling a generation."""
    count = gp.population
    if isinstance(gp.selection, Tournament):
        return count * _chances_to_win(search.population.errors, min(gp.selection.size, count))
    state: Any = search.trial.state
    edges: Reals = state.selector.edges
    return count * np.diff(edges, prepend=0.0) / float(edges[-1])


def _chances_to_win(errors: Reals, size: int) -> Reals:
    """Each member's chance to win one tournament of that size. Ties share their chances."""
    _, level, tied = np.unique(errors, return_inverse=True, return_counts=True)
    left = np.arange(len(errors), 0, -1)
    lacks_the_best = np.cumprod([1.0, *np.maximum(1 - size / left, 0)])  # the k best, for each k
    chances: Reals = -np.diff(lacks_the_best[[0, *np.cumsum(tied)]]) / tied
    return chances[level]


def _bounds(gp: GP, last: SchemaGeneration) -> tuple[float, float]:
    if not last.instances:
        return 0.0, 0.0
    chosen = 1 - gp.elites / gp.population
    crossed = max(0.0, chosen - round(gp.copies * gp.population) / gp.population)

    def bound(disruption: float) -> float:
        return last.instances * last.fitness_ratio * (chosen - crossed * disruption)

    if isinstance(gp.operator, FairCrossover):
        return bound(last.disruption), bound(last.disruption)
    return bound(last.biased_disruption), bound(last.corrected_disruption)


def _summarise(
    generation: int,
    measures: SchemaMeasures,
    draws: Reals,
    bounds: tuple[float, float],
) -> SchemaGeneration:
    instances = sum(measures.instances.tolist())
    disruption, biased, corrected = (
        float(np.fmax.reduce(each))
        for each in (measures.disruption, measures.biased_disruption, measures.corrected_disruption)
    )
    return SchemaGeneration(
        generation,
        instances,
        *bounds,
        members=int(np.count_nonzero(measures.instances)),
        fitness_ratio=float(draws @ measures.instances) / instances if instances else math.nan,
        disruption=disruption,
        biased_disruption=biased,
        corrected_disruption=corrected,
        compactness=1 - disruption,
    )
