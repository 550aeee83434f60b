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
from ..types import Arrow, Type, Value
from .calls import Caller
from .drawing import program_html
from .infix import has_infix, print_infix
from .parsing import Hole
from .printing import print_program
from .variables import Bound, variables_of

if TYPE_CHECKING:
    from ..problem import Problem

_OP_BYTES, _VALUE_BYTES = np.dtype(OPCODE).itemsize, np.dtype(VALUE).itemsize


class _Shape(NamedTuple):
    """The size and the height of the subtree at each node."""

    sizes: list[int]
    heights: list[int]


class Program:
    """A program, from `problem.parse`, `problem.program` or a search, and so always valid."""

    def __init__(self, problem: Problem, ops: bytes, values: bytes) -> None:
        self._problem = problem
        self._code = ops, values
        self._opcodes = memoryview(ops).cast("H")  # the form that is quickest to index

    @property
    def problem(self) -> Problem:
        return self._problem

    @property
    def code(self) -> tuple[bytes, bytes]:
        """The bytes of `ops` and of `values`."""
        return self._code

    @property
    def ops(self) -> NDArray[np.uint16]:
        """Each node's index in the vocabulary's symbols, in prefix order, ADFs first."""
        return np.frombuffer(self._code[0], OPCODE)

    @property
    def values(self) -> NDArray[np.int64]:
        """What each ephemeral or variable holds, as `abi.VALUE` says, and 0 elsewhere."""
        return np.frombuffer(self._code[1], VALUE)

    @property
    def size(self) -> int:
        """The number of nodes in all the branches."""
        return len(self._opcodes)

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

    def infix(self) -> str:
        """The program as a formula such as `2*pi*sqrt(l/g)`, which `parse` reads too.

        One that is more than an expression of numbers, truths and labels is given as by `str`.
        """
        return print_infix(self) if has_infix(self._problem.notation) else str(self)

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
        program = self.program
        return program._problem.vocabulary.symbols[program._opcodes[self.index]]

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

    @property
    def is_leaf(self) -> bool:
        return not self.symbol.arguments

    @property
    def alternatives(self) -> tuple[str, ...]:
        """The names and literals that could stand here, with the same children."""
        notation, ours = self.program.problem.notation, self.symbol
        spellings = (
            spelling
            for symbol, spelling in zip(notation.symbols, notation.spellings, strict=True)
            if symbol is not ours and (symbol.sort, symbol.arguments) == (ours.sort, ours.arguments)
        )
        return tuple(filter(None, spellings))

    def accepts(self, other: Node) -> bool:
        """Whether the other node's subtree could stand here, with all its variables bound."""
        problem = self.program._problem
        vocabulary = problem.vocabulary
        if other.program._problem.vocabulary is not vocabulary:
            return False
        if len(vocabulary.sorts) > 1 and other.symbol.sort != self.symbol.sort:
            return False
        if vocabulary.has_lambdas:
            child = self._spliced(*other._code())
            try:
                variables_of(problem.notation, child.ops.tolist(), child.values.tolist())
            except Error:
                return False
        return True

    def replace(self, new: Node | str) -> Program:
        """The program with another subtree here: that of a node, or the one that text spells."""
        if isinstance(new, Node) and self.accepts(new):
            return self._spliced(*new._code())
        if not isinstance(new, Node | str):
            raise Error(f"a node is replaced by a node or by text, not by {type(new).__name__}")
        hole = Hole(self.symbol.sort, list(self._in_sight()))
        return self._spliced(*self.program.problem._parser.parse(str(new), "<subtree>", hole))

    def _code(self) -> tuple[bytes, bytes]:
        (ops, values), (start, end) = self.program._code, self._span()
        ops = ops[start * _OP_BYTES : end * _OP_BYTES]
        return ops, values[start * _VALUE_BYTES : end * _VALUE_BYTES]

    def _spliced(self, new_ops: bytes, new_values: bytes) -> Program:
        (ops, values), (start, end) = self.program._code, self._span()
        return Program(
            self.program._problem,
            ops[: start * _OP_BYTES] + new_ops + ops[end * _OP_BYTES :],
            values[: start * _VALUE_BYTES] + new_values + values[end * _VALUE_BYTES :],
        )

    def _in_sight(self) -> Iterator[tuple[str, Type]]:
        """The variables of the lambdas around this node, outermost first."""
        for node in (Node(self.program, index) for index in self.program._variables):
            type_ = node.symbol.type
            if isinstance(type_, Arrow) and node.index < self.index < node.index + node.size:
                yield from zip((v.name for v in node.variables), type_.parameters, strict=True)

    def _span(self) -> tuple[int, int]:
        """Where the subtree starts and ends. Unlike `size`, this reads no other nodes."""
        symbols, ops = self.program._problem.vocabulary.symbols, self.program._opcodes
        node = range(len(ops))[self.index]
        start, end = node, node + 1
        while node < end:
            end += len(symbols[ops[node]].arguments)
            node += 1
        return start, end

    def __str__(self) -> str:
        program, nodes = self.program, range(self.index, self.index + self.size)
        ops, values = program.ops.tolist(), program.values.tolist()
        return print_program(program.problem.notation, ops, values, nodes)

    def __repr__(self) -> str:
        return f"<Node {self}>"
