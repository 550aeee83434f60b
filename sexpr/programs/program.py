"""A program: an immutable value that prints, compares, hashes, pickles and can be called."""

from __future__ import annotations

import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..abi import OPCODE, VALUE
from ..errors import Error
from ..typed.vocabulary import Kind, Symbol
from ..types import Value
from .calls import Caller
from .drawing import program_html
from .printing import print_program
from .variables import Bound, variables_of

if TYPE_CHECKING:
    from ..problem import Problem


class _Shape(NamedTuple):
    """The size and the height of the subtree at each node."""

    sizes: list[int]
    heights: list[int]


class Program:
    """A program, from `problem.parse`, `problem.program` or a search, and so always valid."""

    def __init__(self, problem: Problem, ops: bytes, values: bytes) -> None:
        self._problem = problem
        self._code = ops, values
        self._arrays = np.frombuffer(ops, OPCODE), np.frombuffer(values, VALUE)

    @property
    def problem(self) -> Problem:
        return self._problem

    @property
    def ops(self) -> NDArray[np.uint16]:
        """Each node's index in the vocabulary's symbols, in prefix order, ADFs first."""
        return self._arrays[0]

    @property
    def values(self) -> NDArray[np.int64]:
        """What each ephemeral or variable holds, as `abi.VALUE` says, and 0 elsewhere."""
        return self._arrays[1]

    @property
    def size(self) -> int:
        """The number of nodes in all the branches."""
        return len(self.ops)

    @cached_property
    def cost(self) -> int:
        """The size, with each node counted as often as its `:cost` says."""
        symbols = self._problem.vocabulary.symbols
        return sum(symbols[op].cost for op in self.ops.tolist())

    @cached_property
    def forbidden_pattern(self) -> str | None:
        """A pattern of `forbid` that it holds. No parsed program or search's result holds one."""
        patterns = self._problem.patterns
        found = patterns.held_by(self.ops.tolist(), self.values.tolist()) if patterns else None
        return found.span.source.text[found.span.start : found.span.end] if found else None

    def allowed(self, origin: str = "the program") -> Program:
        """The program itself, or an error if it holds a forbidden pattern."""
        if pattern := self.forbidden_pattern:
            raise Error(f"{origin} holds the pattern {pattern}, which the problem forbids")
        return self

    @property
    def height(self) -> int:
        """The height of the tallest branch. A leaf has height 0."""
        return max(self._shape.heights)

    @property
    def branches(self) -> tuple[Node, ...]:
        """The root of each ADF, then of each result."""
        return self._siblings(0, self.size)

    def walk(self) -> Iterator[Node]:
        """Every node, in prefix order."""
        return (Node(self, index) for index in range(self.size))

    def __call__(self, /, *arguments: Any, **named: Any) -> Any:
        """Run the program on a value for each input, or on columns.

        Several outputs give a tuple.
        """
        caller = self._caller
        try:
            values = caller.pick(named) if named else arguments
            is_whole = len(arguments) + len(named) == len(values)
            if is_whole and (shortcut := caller.shortcuts.get(tuple(map(type, values)))):
                return shortcut(*values)
        except (KeyError, OverflowError, struct.error):  # a name or a number: explained below
            pass
        return caller.call(arguments, named)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Program):
            return NotImplemented
        return self._code == other._code and self._problem.recipe == other._problem.recipe

    def __hash__(self) -> int:
        return hash(self._code)

    def __str__(self) -> str:
        return print_program(self._problem.notation, self.ops.tolist(), self.values.tolist())

    def __repr__(self) -> str:
        return f"<Program {self}>"

    def _repr_html_(self) -> str:
        return program_html(self)

    def __reduce__(self) -> tuple[Callable[..., Program], tuple[object, ...]]:
        return type(self._problem)._parse, (self._problem, str(self))

    @cached_property
    def _caller(self) -> Caller:
        return Caller(self._problem.checked, self._problem.scorer, self.ops, self.values)

    @cached_property
    def _variables(self) -> dict[int, list[Bound]]:
        return variables_of(self._problem.notation, self.ops.tolist(), self.values.tolist())

    @cached_property
    def _shape(self) -> _Shape:
        symbols = self._problem.vocabulary.symbols
        sizes, heights = [1] * self.size, [0] * self.size
        for index, op in reversed(list(enumerate(self.ops.tolist()))):
            for _ in symbols[op].arguments:
                child = index + sizes[index]
                sizes[index] += sizes[child]
                heights[index] = max(heights[index], heights[child] + 1)
        return _Shape(sizes, heights)

    def _siblings(self, index: int, end: int) -> tuple[Node, ...]:
        nodes = []
        while index < end:
            nodes.append(Node(self, index))
            index += self._shape.sizes[index]
        return tuple(nodes)


@dataclass(frozen=True, slots=True, repr=False)
class Node:
    """A place in a program. `str` gives the text of its subtree."""

    program: Program
    index: int

    @property
    def symbol(self) -> Symbol:
        return self.program.problem.vocabulary.symbols[int(self.program.ops[self.index])]

    @property
    def name(self) -> str:
        return self.variables[0].name if self.symbol.kind is Kind.VARIABLE else self.symbol.name

    @property
    def variables(self) -> list[Bound]:
        """The variables that a lambda binds, or the one that a variable leaf means."""
        return self.program._variables.get(self.index, [])

    @property
    def value(self) -> Value:
        """The constant at a literal or an ephemeral leaf, and None elsewhere."""
        if self.symbol.kind is Kind.EPHEMERAL:
            return self.program.problem.notation.decode(
                self.symbol, int(self.program.values[self.index])
            )
        return self.symbol.value

    @property
    def children(self) -> tuple[Node, ...]:
        return self.program._siblings(self.index + 1, self.index + self.size)

    @property
    def size(self) -> int:
        return self.program._shape.sizes[self.index]

    @property
    def height(self) -> int:
        return self.program._shape.heights[self.index]

    def __str__(self) -> str:
        program, nodes = self.program, range(self.index, self.index + self.size)
        ops, values = program.ops.tolist(), program.values.tolist()
        return print_program(program.problem.notation, ops, values, nodes)

    def __repr__(self) -> str:
        return f"<Node {self}>"
