"""What programs are made of.

A program is its branches, ADFs first, laid end to end in prefix order. Each node is an opcode,
which indexes `Vocabulary.symbols`, beside a 64-bit value that only ephemerals and variables use.

A *sort* is a type within one branch. Every symbol has one sort and takes arguments of given sorts,
so a primitive has a symbol for each branch that uses it and each type of slot that it can fill.
Search needs no other rule for types or ADFs than that sorts match.

A lambda is a node whose one argument is its body. A variable's value counts the variables of its
type that are bound between it and its own lambda (de Bruijn, 1972), so subtrees move with no
renaming. Search replaces a variable that has left its lambda by another leaf. Where a type has no
other leaf, sorts also say whether a lambda has bound it, so that its variable cannot leave.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import TypeAlias

from ..builtins import Algebra, Overload
from ..types import Type, Value
from .expressions import Apply, Function, Read, Variable
from .texts import Texts

MAX_SYMBOLS = 60_000
"""The most symbols in a problem. The 16-bit opcodes above are left for a search's modules."""


@dataclass(frozen=True)
class Uniform:
    """A uniform distribution. For an Int, both ends are included."""

    low: int | float
    high: int | float


@dataclass(frozen=True)
class Normal:
    mean: float
    deviation: float


@dataclass(frozen=True)
class Choice:
    values: tuple[bool | int | float | str, ...]


@dataclass(frozen=True)
class Examples:
    """A choice among the constants that the training cases suggest: see `Problem.distributions`."""


Distribution: TypeAlias = Uniform | Normal | Choice | Examples


class Kind(Enum):
    PRIMITIVE = auto()
    ADF = auto()
    INPUT = auto()
    STATE = auto()
    PARAMETER = auto()
    LITERAL = auto()
    EPHEMERAL = auto()
    LAMBDA = auto()
    VARIABLE = auto()  # of a lambda


@dataclass(frozen=True)
class Sort:
    branch: int
    type: Type
    bound: frozenset[Type] = frozenset()
    """The types that lambdas have bound here, of those that have no leaf but their variable."""


@dataclass(frozen=True, eq=False)
class Symbol:
    name: str
    kind: Kind
    type: Type
    """The declared result, which is narrower than the sort's type when that is Any."""
    sort: int
    arguments: tuple[int, ...]
    """The sort of each argument."""
    function: Function
    """What the node does, typed by its sorts. Symbols that do the same share one function."""
    value: Value = None
    """A literal's value."""
    distribution: Distribution | None = None
    """Where an ephemeral's value is drawn from."""
    cost: int = 1
    """How many nodes it counts as, wherever a smaller program is preferred."""

    @property
    def builtin(self) -> Overload | None:
        """The builtin that it is, if it only applies one to its arguments in their order."""
        body = self.function.body
        if not isinstance(body, Apply):
            return None
        read = [each.variable if isinstance(each, Read) else None for each in body.arguments]
        is_plain = len(read) == len(body.builtin.parameters)
        return body.builtin if is_plain and tuple(read) == self.function.parameters else None

    @property
    def algebra(self) -> Algebra | None:
        """The operation of algebra that it is, whatever its name."""
        return builtin.algebra if (builtin := self.builtin) else None


@dataclass(frozen=True, eq=False)
class Branch:
    name: str
    sort: int
    is_adf: bool
    parameters: tuple[Variable, ...] = ()


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The symbols that programs can hold, by opcode.

    Every sort can be finished within the limits.
    """

    symbols: tuple[Symbol, ...]
    sorts: tuple[Sort, ...]
    branches: tuple[Branch, ...]
    """The ADFs as declared, then the result branch, or one for each of several outputs."""
    texts: Texts = field(default_factory=Texts, repr=False)
    """The strings that the values of ephemeral leaves stand for."""

    @property
    def adfs(self) -> tuple[Branch, ...]:
        return tuple(branch for branch in self.branches if branch.is_adf)

    @property
    def results(self) -> range:
        """The indices of the branches that are not ADFs."""
        return range(len(self.adfs), len(self.branches))

    @property
    def result_types(self) -> list[Type]:
        """The declared type of each result branch, which may be a distinct type."""
        return [self.sorts[self.branches[index].sort].type for index in self.results]

    @cached_property
    def has_lambdas(self) -> bool:
        return any(symbol.kind is Kind.LAMBDA for symbol in self.symbols)

    def branch_of(self, symbol: Symbol) -> int:
        return self.sorts[symbol.sort].branch
