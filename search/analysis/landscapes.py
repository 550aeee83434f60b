"""How operators differ on a problem: in syntax, in error, and along random walks."""

from __future__ import annotations

import math
import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle, islice
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sexpr import Error, Problem, Program

from ..engine.history import Reals
from ..operators.editing import Operator
from ..settings.arguments import require_problem
from ..settings.spec import Between, checked
from ..stepping.search import Search, seed_or_random
from ..strategies.thesis.gp import GP
from .distance import tree_distances
from .forest import Forest, Integers
from .neighbourhoods import NoExactNeighbourhood, neighbourhood_size
from .theorem import Generations
from .walks import RandomWalks

if TYPE_CHECKING:
    from matplotlib.figure import Figure


OPERATORS = ("hvl", "gp-xo", "subtree", "create")
"""The default operators. `create` gives unrelated programs, and so each measure's baseline."""

_LAGS = 20
_MOST_STEPS = 10_000_000
_NEIGHBOURHOODS = 10
_Samples: TypeAlias = Annotated[int, Between(2, 100_000)]
_Steps: TypeAlias = Annotated[int, Between(1, 1_000)]


@dataclass(frozen=True, eq=False)
class OperatorLandscape:
    operator: Operator
    errors: Reals
    """The errors along each walk, as a column: its parent's, that one's child's, and so on."""
    parent_sizes: Integers
    child_sizes: Integers
    distances: Integers
    """The tree distance from each parent to its child. A crossover's mate is not the parent."""
    neighbourhood: float
    """The mean size of the first ten parents' neighbourhoods, or NaN if it cannot be exact."""

    @property
    def changed(self) -> NDArray[np.bool_]:
        """The children that differ from their parents. The others are not neighbours."""
        return self.distances > 0

    @property
    def syntax_correlations(self) -> Reals:
        return (1 - self.distances / (self.parent_sizes + self.child_sizes))[self.changed]

    @property
    def syntax_correlation(self) -> float:
        return _mean(self.syntax_correlations)

    @property
    def neutrality(self) -> float:
        """The share of neighbours with their parent's error."""
        return _mean((self.errors[1] == self.errors[0])[self.changed])

    @cached_property
    def autocorrelation(self) -> list[float]:
        """The rank correlation of the errors that are 0, 1, 2… steps apart on a walk."""
        ranks = _ranks(self.errors)
        steps = len(ranks)
        return [_pearson(ranks[: steps - lag], ranks[lag:]) for lag in range(min(steps, _LAGS + 1))]

    def summary(self) -> dict[str, float]:
        parents, children = self.errors[:2, self.changed]
        similar, first_step = self.syntax_correlations, self.autocorrelation[1]
        spread = float(similar.std(ddof=1)) if len(similar) > 1 else math.nan
        return {
            "syntax_correlation": self.syntax_correlation,
            "syntax_correlation_margin": 1.96 * spread / math.sqrt(len(similar) or 1),
            "distance": _mean(self.distances[self.changed]),
            "size_change": _mean((self.child_sizes - self.parent_sizes)[self.changed]),
            "unchanged": _mean(~self.changed),
            "better": _mean(children < parents),
            "neutrality": self.neutrality,
            "worse": _mean(children > parents),
            "fitness_correlation": _pearson(_ranks(parents), _ranks(children)),
            "correlation_length": -1 / math.log(first_step) if 0 < first_step < 1 else math.nan,
            "neighbourhood": self.neighbourhood,
        }

    def to_json(self) -> dict[str, Any]:
        return {
            "operator": str(self.operator),
            **self.summary(),
            "autocorrelation": self.autocorrelation,
            "parent_errors": self.errors[0].tolist(),
            "child_errors": self.errors[1].tolist(),
            "distances": self.distances.tolist(),
        }


@dataclass(frozen=True, eq=False)
class Landscape:
    problem: Problem
    seed: int
    operators: list[OperatorLandscape]

    def to_json(self) -> dict[str, Any]:
        first = self.operators[0]
        return {
            "problem": self.problem.name,
            "seed": self.seed,
            "samples": len(first.distances),
            "steps": len(first.errors) - 1,
            "mean_size": _mean(first.parent_sizes),
            "operators": [operator.to_json() for operator in self.operators],
        }

    def plot(self) -> Figure:
        from .plots import plot_landscape

        return plot_landscape(self)


def landscape(
    problem: Problem,
    operators: Iterable[Operator | str] | Operator | str = OPERATORS,
    *,
    parents: Iterable[Program | str] | Program | str | None = None,
    generations: int = 0,
    samples: int = 500,
    steps: int = 40,
    seed: int | None = None,
) -> Landscape:
    """Take a walk of so many `steps` with each operator, from each of `samples` parents.

    The parents, which are also the mates, are taken in turn from `parents`, or else are the
    population of `gp` after so many `generations`.
    """
    require_problem(problem)
    named = [operators] if isinstance(operators, Operator | str) else operators
    chosen = [checked(operator, Operator, "an operator") for operator in named]
    samples, steps = checked(samples, _Samples, "the samples"), checked(steps, _Steps, "the steps")
    generations, seed = checked(generations, Generations, "the generations"), seed_or_random(seed)
    if samples * steps > _MOST_STEPS:
        raise Error(f"the samples times the steps can be at most {_MOST_STEPS:,}")
    if parents is None:
        programs = _evolved(problem, samples, generations, seed)
    elif generations:
        raise Error("give either programs to start from or generations to evolve them for")
    else:
        given = [parents] if isinstance(parents, Program | str) else islice(parents, samples)
        programs = list(islice(cycle(map(problem.adopt, given)), samples))
    if not chosen or not programs:
        raise Error("a landscape needs at least one operator and one parent")
    return Landscape(problem, seed, [_measure(each, programs, steps, seed) for each in chosen])


def _evolved(problem: Problem, count: int, generations: int, seed: int) -> list[Program]:
    gp = GP(count, brood=1, elites=0, height=problem.limits.height, size=problem.limits.size)
    search = Search(problem, gp, seed=seed, stop=False)
    search.advance((generations + 1) * count)
    programs = list(search.population)
    random.Random(seed).shuffle(programs)  # a generation begins with its copies
    return programs


def _measure(
    operator: Operator, parents: Sequence[Program], steps: int, seed: int
) -> OperatorLandscape:
    problem, count = parents[0].problem, len(parents)
    # Another seed than the parents', or `create` would draw the very same programs again.
    search = Search(problem, RandomWalks(operator, count), seed=seed ^ 1, stop=False)
    search.insert(parents)
    errors, forests = np.zeros((steps + 1, count)), []
    for step in range(steps + 1):
        search.advance((step + 1) * count)
        errors[step] = search.population.errors
        if step < 2:
            forests.append(Forest.of_population(problem, search.population))
    before, after = forests
    distances, neighbours = tree_distances(before, after), _mean_neighbourhood(operator, parents)
    return OperatorLandscape(operator, errors, before.sizes, after.sizes, distances, neighbours)


def _mean_neighbourhood(operator: Operator, parents: Sequence[Program]) -> float:
    pairs = islice(zip(parents, [*parents[1:], parents[0]], strict=True), _NEIGHBOURHOODS)
    try:
        return _mean(np.array([neighbourhood_size(operator, *pair) for pair in pairs]))
    except NoExactNeighbourhood:
        return math.nan


def _mean(values: NDArray[Any]) -> float:
    return float(values.mean()) if values.size else math.nan


def _ranks(errors: Reals) -> Reals:
    """The errors' ranks, which suit correlation where errors are infinite or vary hugely."""
    _, level, tied = np.unique(errors, return_inverse=True, return_counts=True)
    ranks: Reals = (np.cumsum(tied) - tied / 2)[level]
    return ranks.reshape(errors.shape)


def _pearson(a: Reals, b: Reals) -> float:
    if not a.size or not np.ptp(a) or not np.ptp(b):
        return math.nan
    return float(np.corrcoef(a.ravel(), b.ravel())[0, 1])
