"""Every program that one use of an operator can give (O'Reilly 1995, section 6.1)."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from sexpr import Error, Problem, Program
from sexpr.abi import OPCODE, VALUE
from sexpr.typed.vocabulary import Choice, Kind, Uniform
from sexpr.types import FLOAT, erase

from ..operators.crossover import Crossover, FairCrossover, HeightFairCrossover
from ..operators.editing import Operator
from ..operators.hvl import HVL
from ..settings.arguments import require_program
from ..settings.spec import checked
from ..trees.pool import clear
from ..trees.space import VARIABLES_DRAWN, space_of

_MOST_EDITS = 500_000
_MOST_NODES = 100_000_000


class NoExactNeighbourhood(Error):
    """A neighbourhood is endless or too large to list, or its operator cannot be listed."""


class _Tree(NamedTuple):
    code: str
    """A character for each node, so that splicing and hashing are quick."""
    height: int


class _Point(NamedTuple):
    start: int
    depth: int
    room: int
    """The most nodes that the size limit allows a subtree at this point."""
    op: int
    tree: _Tree
    children: list[_Point]


def neighbourhood(
    operator: Operator | str, parent: Program, mate: Program | str | None = None
) -> list[Program]:
    """The distinct children that the operator can give within the limits, less the parents."""
    require_program(parent)
    lister = _Lister(parent.problem)
    codes = lister.neighbours(operator, parent, mate)
    nodes = np.array(list(lister.characters))
    return [parent.problem.program(*nodes[list(map(ord, code))].T) for code in codes]


def neighbourhood_size(
    operator: Operator | str, parent: Program, mate: Program | str | None = None
) -> int:
    require_program(parent)
    return len(_Lister(parent.problem).neighbours(operator, parent, mate))


class _Lister:
    def __init__(self, problem: Problem) -> None:
        self.problem, self.symbols = problem, problem.vocabulary.symbols
        self.characters: dict[tuple[int, int], str] = {}
        self.of_sort: list[list[int]] = [[] for _ in problem.vocabulary.sorts]
        for op, symbol in enumerate(self.symbols):
            self.of_sort[symbol.sort].append(op)
        self.nodes, self.trees = cache(self._nodes), cache(self._trees)
        self.edits = 0

    def neighbours(
        self, operator: Operator | str, parent: Program, mate: Program | str | None
    ) -> list[str]:
        operator, (code, points) = checked(operator, Operator, "the operator"), self.read(parent)
        parents = {code}
        edits: Iterator[tuple[_Point, _Tree]]
        if isinstance(operator, HVL):
            edits = ((cut, graft) for cut in points for graft in self.mutants(operator, cut))
        elif isinstance(operator, Crossover | FairCrossover | HeightFairCrossover):
            if mate is None:
                raise Error(f"{operator} needs a mate")
            mate_code, donors = self.read(self.problem.adopt(mate))
            parents.add(mate_code)
            edits = self.crosses(getattr(operator, "leaf_bias", 0.5), points, donors)
        else:
            raise NoExactNeighbourhood(
                f"only hvl, gp-xo, fair-xo and height-fair-xo can be listed, not {operator}"
            )
        children, written, tallest = dict[str, None](), 0, self.problem.limits.height
        for cut, graft in edits:
            written += len(code) + len(graft.code)
            self.spend(1, written)
            if len(graft.code) <= cut.room and cut.depth + graft.height <= tallest:
                end = cut.start + len(cut.tree.code)
                children[code[: cut.start] + graft.code + code[end:]] = None
        if self.problem.vocabulary.has_lambdas or self.problem.patterns:
            children = dict.fromkeys(self.as_bred(children))
        return [child for child in children if child not in parents]

    def as_bred(self, codes: Iterable[str]) -> Iterator[str]:
        """The children with stray variables bound as in a search, less any that are forbidden."""
        space = space_of(self.problem, self.problem.limits.height, self.problem.limits.size)
        pool, nodes, patterns = space.pool(1), np.array(list(self.characters)), space.patterns
        for code in codes:
            ops, values = nodes[list(map(ord, code))].T
            clear(pool)
            unchecked = ops.astype(OPCODE).tobytes(), values.astype(VALUE).tobytes()
            space.add(pool, Program(self.problem, *unchecked))
            ops, values = (each.tolist() for each in pool.nodes(0))
            if not (patterns and patterns.held_by(ops, values)):
                yield "".join(map(self.character, ops, values))

    def spend(self, edits: int, nodes: int = 0) -> None:
        self.edits += edits
        if self.edits > _MOST_EDITS or nodes > _MOST_NODES:
            raise NoExactNeighbourhood(
                f"the neighbourhood is too large to count exactly: it takes over {_MOST_EDITS:,}"
                f" edits or {_MOST_NODES:,} nodes"
            )

    def crosses(
        self, leaf_bias: float, points: list[_Point], donors: list[_Point]
    ) -> Iterator[tuple[_Point, _Tree]]:
        by_sort: list[list[_Point]] = [[] for _ in self.of_sort]
        for donor in donors:
            by_sort[self.symbols[donor.op].sort].append(donor)
        grafts = [dict.fromkeys(p.tree for p in _eligible(some, leaf_bias)) for some in by_sort]
        for cut in _eligible(points, leaf_bias):
            yield from ((cut, graft) for graft in grafts[self.symbols[cut.op].sort])

    def mutants(self, hvl: HVL, cut: _Point) -> Iterator[_Tree]:
        old = self.symbols[cut.op]
        alike = [child.tree for child in cut.children if self.symbols[child.op].sort == old.sort]
        largest = max((len(tree.code) for tree in alike), default=0)
        yield from (tree for tree in alike if len(tree.code) == largest)
        for op in self.of_sort[old.sort]:
            sorts = self.symbols[op].arguments
            if sorts == old.arguments:
                yield from self.joined(op, [[child.tree] for child in cut.children])
            if sorts or hvl.insertion == "any":
                kept = sorts.index(old.sort) if old.sort in sorts else -1
                slots = [[cut.tree] if k == kept else self.stubs(s) for k, s in enumerate(sorts)]
                yield from self.joined(op, slots)

    def stubs(self, sort: int) -> list[_Tree]:
        """The leaves of a sort, or its shortest trees if it has none."""
        heights = range(self.problem.limits.height + 1)
        return next((trees for height in heights if (trees := self.trees(sort, height))), [])

    def _trees(self, sort: int, height: int) -> list[_Tree]:
        trees: list[_Tree] = []
        for op in self.of_sort[sort] if height >= 0 else ():
            slots = [self.trees(inner, height - 1) for inner in self.symbols[op].arguments]
            for tree in self.joined(op, slots):
                self.spend(1)
                trees.append(tree)
        return trees

    def joined(self, op: int, slots: Sequence[list[_Tree]]) -> Iterator[_Tree]:
        for root in self.nodes(op):
            for arguments in product(*slots):
                height = 1 + max((argument.height for argument in arguments), default=-1)
                yield _Tree(root + "".join(argument.code for argument in arguments), height)

    def _nodes(self, op: int) -> list[str]:
        symbol = self.symbols[op]
        is_float = erase(symbol.type) == FLOAT
        values: Iterable[int | float | str]
        match self.problem.distributions[op]:
            case None if symbol.kind is Kind.VARIABLE:
                return [self.character(op, value) for value in range(VARIABLES_DRAWN)]
            case None:
                return [self.character(op, 0)]
            case Choice(choices):
                values = map(float, choices) if is_float else choices
            case Uniform(int(low), int(high)) if not is_float:
                self.spend(high - low + 1)
                values = range(low, high + 1)
            case _:
                raise NoExactNeighbourhood(
                    f"the neighbourhood is endless, since `{symbol.name}` can take any value"
                )
        notation = self.problem.notation
        canonical = (notation.canonical(op, notation.encode(value)) for value in values)
        return [self.character(reading.op, reading.value) for reading in canonical]

    def character(self, op: int, value: int) -> str:
        return self.characters.setdefault((op, value), chr(len(self.characters)))

    def read(self, program: Program) -> tuple[str, list[_Point]]:
        self.spend(0, program.size**2)
        ops = program.ops.tolist()
        code = "".join(map(self.character, ops, program.values.tolist()))
        points: list[_Point] = []
        for branch in program.branches:
            spare = self.problem.limits.size - branch.size
            pending = [(branch, 0, list[_Point]())]
            while pending:
                node, depth, siblings = pending.pop()
                tree = _Tree(code[node.index : node.index + node.size], node.height)
                point = _Point(node.index, depth, spare + node.size, ops[node.index], tree, [])
                siblings.append(point)
                points.append(point)
                pending += [(child, depth + 1, point.children) for child in reversed(node.children)]
        return code, points


def _eligible(points: list[_Point], leaf_bias: float) -> list[_Point]:
    """The points that crossover may pick. A bias of 0 or 1 leaves one kind, if there is any."""
    return [point for point in points if leaf_bias != bool(point.children)] or points
