"""The modules of a search in progress, as text."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice

import numpy as np

from sexpr.errors import Error
from sexpr.programs.printing import print_trees, spell
from sexpr.syntax.names import fold

from ..settings.arguments import require
from ..strategies.modules.evolution import Modular
from ..strategies.modules.library import MOST_PARAMETERS
from ..trees.pool import Pool
from .search import Search


@dataclass(frozen=True)
class Module:
    name: str
    parameters: tuple[str, ...]
    body: str

    def __str__(self) -> str:
        return f"(defmacro {self.name} ({' '.join(self.parameters)}) {self.body})"


@dataclass(frozen=True)
class ModuleListing:
    modules: list[Module]
    members: list[str]
    """The branches of each member of the population, with their calls."""


def list_modules(search: Search) -> ModuleListing:
    """List a search's modules and genotypes. A name may be reused once nothing calls it."""
    require(search, Search, "a Search, which holds the population")
    state, notation = search.trial.state, search.problem.notation
    if not isinstance(state, Modular):
        raise Error(f"{search.strategy} makes no modules; try (gp :modules compression)")
    library, taken = state.library, {fold(symbol.name) for symbol in notation.symbols}
    arities = np.asarray(library.ops)["arity"].tolist()

    def names(stem: str, wanted: int) -> Iterator[str]:
        numbered = (f"{stem}{number}" for number in count())
        return islice((name for name in numbered if name not in taken), wanted)

    parameters = list(names("p", MOST_PARAMETERS))
    added = dict(
        enumerate([*parameters, *names("m", library.bodies.count)], library.first_parameter)
    )

    def text(pool: Pool, index: int, trees: int) -> str:
        ops, values = (each.tolist() for each in pool.nodes(index))
        nodes = (
            (added.get(op) or spell(notation, op, bits), arities[op] or None)
            for op, bits in zip(ops, values, strict=True)
        )
        return print_trees(nodes, range(trees))

    def module(place: int) -> Module:
        op = library.first_module + place
        return Module(added[op], tuple(parameters[: arities[op]]), text(library.bodies, place, 1))

    modules = [module(place) for place in np.flatnonzero(library.bodies.scores["size"]).tolist()]
    genotypes, branches = state.genotypes, library.space.branches
    members = [text(genotypes, index, branches) for index in range(genotypes.count)]
    return ModuleListing(modules, members)
