"""The native operators, called one at a time from Python."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sexpr.errors import Error

from ..jit import kernel
from ..numeric.random import Random
from ..operators.editing import Editor, Operator, Workshop, breed, one_of
from ..operators.initialisation import Initialisation
from ..settings.spec import checked
from ..trees.grammar import add_random
from ..trees.pool import Pool, clear
from ..trees.space import space_of
from .search import seed_or_random

if TYPE_CHECKING:
    from sexpr import Problem, Program


class Breeder:
    """A maker of a problem's programs and their children. Threads must not share one."""

    def __init__(
        self, problem: Problem, *, seed: int | None = None, init: Initialisation | str = "grow"
    ) -> None:
        self.problem, self.seed = problem, seed_or_random(seed)
        self._space = space_of(problem, problem.limits.height, problem.limits.size)
        shapes = checked(init, Initialisation, "init").shapes()
        self._shop = Workshop(self._space, Random(self.seed), shapes)
        self._parents, self._children = self._space.pool(2), self._space.pool(1)
        self._editors: dict[Operator | str, Editor] = {}

    def random(self) -> Program:
        _make(self._shop, self._children)
        return self.problem.program(*self._children.nodes(0))

    def vary(
        self, operator: Operator | str, parent: Program, mate: Program | None = None
    ) -> Program:
        """Make a child, which is the parent if the operator can do nothing within the limits."""
        if operator not in self._editors:
            self._editors[operator] = checked(operator, Operator, "the operator").build(self._space)
        editor = self._editors[operator]
        if mate is None and any(getattr(part, "is_crossover", False) for part in editor.parts()):
            raise Error(f"{operator} needs a mate")
        self._parents.count = self._parents.used = 0
        for program in (parent, mate or parent):
            self._space.add(self._parents, program)
        _vary(editor, self._shop, self._parents, self._children)
        return self.problem.program(*self._children.nodes(0))


@kernel
def _make(shop: Workshop, children: Pool) -> None:
    clear(children)
    add_random(shop, shop.fresh, children)


@kernel
def _vary(editor: Editor, shop: Workshop, parents: Pool, children: Pool) -> None:
    clear(children)
    breed(one_of(editor, shop.rng), shop, parents, 0, parents, 1, children, False)
