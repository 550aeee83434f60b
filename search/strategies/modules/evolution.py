"""Generations of genotypes, each beside the plain program that the engine sees."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from sexpr.errors import Error

from ...engine.trial import Trial
from ...jit import kernel
from ...operators.editing import Workshop
from ...trees.pool import Pool, clear, copy_score, has_room, put
from ...trees.tree import program
from ..thesis.generations import Evolution, cull, propose_generation, receive_generation
from .library import Library
from .unfolding import EVERY_CALL, unfold

if TYPE_CHECKING:
    from ..thesis.gp import GP


class Modular(Evolution):
    library: Library
    shop: Workshop
    """A workshop whose space includes the modules."""
    genotypes: Pool
    """The genotype of each member of the population."""
    children: Pool
    """The genotype of each member of the batch."""

    def __init__(self, gp: GP, trial: Trial, places: int, **fields: object) -> None:
        if gp.steady:
            raise Error(":modules are made between generations, so :steady must be false")
        if gp.calls_python:
            raise Error(":modules cannot be used with an operator or a selection in Python")
        members, library = gp.population * gp.brood, Library(trial.space, places)
        shop = Workshop(trial.problem, trial.space, trial.rng, gp.init.shapes())
        shop.space = library.space
        super().__init__(
            **gp.evolution(trial, members),
            **fields,
            library=library,
            shop=shop,
            genotypes=trial.pool(members + 1),  # a spare member, to rewrite another in
            children=trial.pool(members + 1),
        )

    def counters(self) -> dict[str, float]:
        sizes = self.genotypes.scores["size"]
        return super().counters() | {
            "modules": int(np.count_nonzero(self.library.bodies.scores["size"])),
            "modules_made": self.library.made,
            "genotype_size": float(sizes.sum() / max(len(sizes), 1)),
        }


@kernel
def breed_children(gp: Modular, trial: Trial) -> bool:
    if gp.filled == gp.size:
        return True
    _exchange(gp, trial)
    is_complete = propose_generation(gp, trial)
    _exchange(gp, trial)
    return is_complete


@kernel
def has_room_for_child(gp: Modular, trial: Trial) -> bool:
    """Whether there is room to unfold a child, to rewrite it three times, and for one module."""
    largest = gp.library.space.largest
    return (
        has_room(trial.batch, largest)
        and has_room(gp.children, 3 * largest)
        and has_room(gp.library.bodies, largest)
    )


@kernel
def unfold_next_child(gp: Modular, trial: Trial) -> None:
    """Unfold the next child into the batch. One over the limits gives way to a selected member."""
    index = trial.batch.count
    while not unfold(gp.library, program(gp.children, index), EVERY_CALL, trial.batch):
        parent = gp.selector.choose(gp.selector, gp.genotypes, trial.rng)
        put(gp.children, index, gp.genotypes, parent)
    copy_score(trial.batch, index, gp.children, index)


@kernel
def receive_children(gp: Modular, trial: Trial) -> None:
    for index in range(trial.batch.count):
        copy_score(gp.children, index, trial.batch, index)
    if gp.brood > 1:
        cull(trial.batch, gp.first_offspring, gp.brood)
    _exchange(gp, trial)
    receive_generation(gp, trial)
    _exchange(gp, trial)
    gp.population, trial.batch = trial.batch, gp.population
    clear(gp.children)


@kernel
def _exchange(gp: Modular, trial: Trial) -> None:
    """Put the genotypes where plain GP's kernels look for programs, or put the programs back."""
    gp.population, gp.genotypes = gp.genotypes, gp.population
    trial.batch, gp.children = gp.children, trial.batch
    trial.shop, gp.shop = gp.shop, trial.shop
