"""EP-I: a genetic algorithm on strings of one length, each of which embeds a program.

    population = random programs, scored, each in a string with random introns
    repeat:
        next = a share of `copies` of selected strings
        while next is not full:
            select two strings, and exchange their genes: past one point, or each with even odds
            draw each gene of the two again, with probability `mutation`
            add both to next
        population = next, each scored as the program that it expresses

Wineberg and Oppacher, A representation scheme to perform program induction in a canonical genetic
algorithm, PPSN III, 1994. This follows the outline in section 3.4.2 of O'Reilly, An Analysis of
Genetic Programming, 1995, and the details are this library's.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from sexpr.errors import Error

from ...engine.strategy import Strategy
from ...engine.trial import Detail, State, Trial, add_newcomer, has_arrivals
from ...jit import Ints, Shorts, kernel
from ...jit.intrinsics import copy_words
from ...numeric.portable import log1p
from ...numeric.random import below, bits, exponential
from ...selection.schemes import Roulette, Selection
from ...settings.spec import Share
from ...trees.genomes import Encoding, Genomes, embed, express, redraw, string_length
from ...trees.grammar import TALLEST_DRAWN
from ...trees.pool import add, copy_score, has_room
from ...trees.tree import are_equal, program
from .generations import Evolution, Members, receive_generation, select

if TYPE_CHECKING:
    from sexpr import Problem

_USUAL_GENES = 1_500
_MOST_GENES = 1 << 26


class _Strings(Evolution):
    encoding: Encoding
    parents: Genomes
    children: Genomes
    is_uniform: bool
    mutation: float
    """The rate of mutation, as that of a Poisson process along the string."""


@dataclass(frozen=True)
class LinearGP(Strategy):
    """EP-I, in which `mutation` is the probability that each gene of a child is drawn again."""

    name = "ep-i"
    crossover: Literal["one-point", "uniform"] = "one-point"
    population: Members = 500
    selection: Selection = Roulette()
    copies: Share = 0.1
    mutation: Share = 0.01

    def detail(self, problem: Problem) -> Detail:
        return self.selection.detail(problem)

    def limits(self, problem: Problem) -> tuple[int, int]:
        """The limits, with a default height that keeps the full tree's string short."""
        height, size = super().limits(problem)
        if self.height is None:
            height = min(height, TALLEST_DRAWN)
            while height > 1 and string_length(problem.vocabulary, height) > _USUAL_GENES:
                height -= 1
        return height, size

    def begin(self, trial: Trial, budget: int | None) -> State:
        space = trial.space
        length = space.branches * string_length(space.vocabulary, space.height)
        if length * self.population > _MOST_GENES:
            raise Error(
                f"strings of :height {space.height} are too long for a :population of"
                f" {self.population:,}, which may hold {_MOST_GENES:,} genes; lower one of them"
            )
        encoding, trial.batch = Encoding(space, trial.rng), trial.pool(self.population)
        return _Strings(
            propose=_propose,
            receive=_receive,
            population=trial.pool(self.population),
            size=self.population,
            selector=self.selection.build(trial, self.population),
            copies=round(self.copies * self.population),
            encoding=encoding,
            parents=Genomes(encoding, self.population + 1),
            children=Genomes(encoding, self.population + 1),
            is_uniform=self.crossover == "uniform",
            mutation=-log1p(-min(self.mutation, 1 - 1e-15)),
        )


@kernel
def _propose(ga: _Strings, trial: Trial) -> bool:
    batch = trial.batch
    while batch.count < ga.size:
        if not has_room(batch, 2 * trial.shop.space.largest):
            return False
        child = batch.count
        if ga.population.count == 0 or has_arrivals(trial):
            add_newcomer(trial)
            embed(ga.encoding, program(batch, child), ga.children, child)
        elif ga.copied < ga.copies:
            add(batch, ga.population, _inherit(ga, trial, child))
            ga.copied += 1
        else:
            parent, mate = _inherit(ga, trial, child), _inherit(ga, trial, child + 1)
            _cross(ga, trial, child)
            _add_child(ga, trial, parent)
            if batch.count < ga.size:
                _add_child(ga, trial, mate)
    return True


@kernel
def _receive(ga: _Strings, trial: Trial) -> None:
    receive_generation(ga, trial)
    ga.parents, ga.children = ga.children, ga.parents


@kernel
def _inherit(ga: _Strings, trial: Trial, child: int) -> int:
    """Give the child the string of a selected member, and say which."""
    parent, length = select(ga, trial), ga.encoding.length
    ops, source, to, start = ga.children.ops, ga.parents.ops, child * length, parent * length
    for gene in range(length):
        ops[to + gene] = source[start + gene]
    if ga.encoding.space.has_values:
        copy_words(ga.children.values, to, ga.parents.values, start, length)
    return parent


@kernel
def _cross(ga: _Strings, trial: Trial, child: int) -> None:
    """Exchange genes with the next child: each with even odds, or all that follow one point."""
    ops, values, length = ga.children.ops, ga.children.values, ga.encoding.length
    gene = 0 if ga.is_uniform else 1 + below(trial.rng, length - 1)
    while gene < length:
        chosen, count = bits(trial.rng) if ga.is_uniform else -1, min(64, length - gene)
        _swap_ops(ops, child * length + gene, length, count, chosen)
        if ga.encoding.space.has_values:
            _swap_values(values, child * length + gene, length, count, chosen)
        gene += count


@kernel
def _swap_ops(ops: Shorts, first: int, apart: int, count: int, chosen: int) -> None:
    for offset in range(count):
        here, there = first + offset, first + offset + apart
        difference = (ops[here] ^ ops[there]) & -(chosen >> offset & 1)
        ops[here], ops[there] = ops[here] ^ difference, ops[there] ^ difference


@kernel
def _swap_values(values: Ints, first: int, apart: int, count: int, chosen: int) -> None:
    for place in range(first, first + count):
        if chosen >> (place - first) & 1:
            values[place], values[place + apart] = values[place + apart], values[place]


@kernel
def _add_child(ga: _Strings, trial: Trial, parent: int) -> None:
    """Mutate the next string and express it. If only introns changed, it has its parent's score."""
    batch, child, distance = trial.batch, trial.batch.count, exponential(trial.rng)
    while distance < ga.encoding.length * ga.mutation:
        gene = min(int(distance / ga.mutation), ga.encoding.length - 1)
        redraw(ga.encoding, ga.children, child, gene)
        distance = (gene + 1) * ga.mutation + exponential(trial.rng)
    express(ga.encoding, ga.children, child, batch)
    if are_equal(program(batch, child), program(ga.population, parent)):
        copy_score(batch, child, ga.population, parent)
