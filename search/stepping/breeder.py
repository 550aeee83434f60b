"""The native operators, called one at a time from Python."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from sexpr.errors import Error

from ..jit import kernel
from ..jit.kernels import bound, compile_now
from ..numeric.random import Random, bits
from ..operators.editing import Editor, Operator, Workshop, breed, one_of
from ..operators.initialisation import Initialisation
from ..settings.arguments import require_problem, require_program
from ..settings.spec import checked
from ..trees.grammar import add_random
from ..trees.pool import Pool, clear
from ..trees.space import space_of
from ..trees.transfer import Transfer, admit, export
from ..trees.tree import program
from .search import seed_or_random

if TYPE_CHECKING:
    from sexpr import Problem, Program


class _Variation(NamedTuple):
    call: Callable[[], bool]
    needs_mate: bool


class BaseBreeder:
    """Makes programs in a workshop, which gives the problem, the limits and the random numbers."""

    def __init__(self, shop: Workshop) -> None:
        self.problem, self._shop = shop.problem, shop
        self.transfer = Transfer(shop.space)
        self._parents, self._children = shop.space.pool(2), shop.space.pool(1)
        self._variations: dict[Operator | str, _Variation] = {}

    @staticmethod
    def compile() -> None:
        compile_now(_make, _vary, bits)
        Transfer.compile()

    def random(self) -> Program:
        """Make a random program."""
        _make(self.transfer, self._shop, self._children)
        return self.transfer.read(self.problem, 0)

    def vary(
        self, operator: Operator | str, parent: Program, mate: Program | None = None
    ) -> Program:
        """Make a child, which is the parent if the operator can do nothing within the limits."""
        call, needs_mate = self._variations.get(operator) or self._prepare(operator)
        if mate is None and needs_mate:
            raise Error(f"{operator} needs a mate")
        parents = self._own(parent), self._own(parent if mate is None else mate)
        self.transfer.write(parents)
        if call():
            return self.transfer.read(self.problem, 0)
        self._shop.failure.raise_if_any()
        return self._when_over_limits(*parents)

    def _prepare(self, operator: Operator | str) -> _Variation:
        editor = checked(operator, Operator, "the operator").build(self._shop.space)
        call = bound(_vary, editor, self.transfer, self._shop, self._parents, self._children)
        needs_mate = any(getattr(part, "is_crossover", False) for part in editor.parts())
        self._variations[operator] = _Variation(call, needs_mate)
        return self._variations[operator]

    def _own(self, program: Program) -> Program:
        require_program(program)
        if program.problem.vocabulary is not self.problem.vocabulary:
            raise Error("the program belongs to another problem; parse its text with this one")
        return program

    def _when_over_limits(self, parent: Program, mate: Program) -> Program:
        return parent


class Breeder(BaseBreeder):
    """A maker of a problem's programs and their children. Threads must not share one."""

    def __init__(
        self, problem: Problem, *, seed: int | None = None, init: Initialisation | str = "grow"
    ) -> None:
        require_problem(problem)
        self.seed = seed_or_random(seed)
        space = space_of(problem, problem.limits.height, problem.limits.size)
        shapes = checked(init, Initialisation, "init").shapes()
        super().__init__(Workshop(problem, space, Random(self.seed), shapes))

    def _when_over_limits(self, parent: Program, mate: Program) -> Program:
        space = self._shop.space
        for each in (parent, mate):
            space.add(space.pool(1), each)  # which refuses it, and says why
        return parent


@kernel
def _make(transfer: Transfer, shop: Workshop, children: Pool) -> None:
    clear(children)
    add_random(shop, shop.fresh, children)
    export(transfer, 0, program(children, 0))


@kernel
def _vary(
    editor: Editor, transfer: Transfer, shop: Workshop, parents: Pool, children: Pool
) -> bool:
    """Exchange the two parents in the transfer for their child. False if it could not."""
    clear(parents)
    clear(children)
    if not (admit(transfer, 0, parents) and admit(transfer, 1, parents)):
        return False
    breed(one_of(editor, shop.rng), shop, parents, 0, parents, 1, children, False)
    export(transfer, 0, program(children, 0))
    return not shop.failure.is_pending
