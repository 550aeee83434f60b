"""What every type says about itself, and the table of the types that a file can name."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Iterator
from typing import Any, TypeAlias, TypeVar

import numpy as np

from ..syntax.forms import Constant, Node, write
from ..syntax.numerals import Mark, Unreadable

Value: TypeAlias = "bool | int | float | str | tuple[Value, ...] | list[Value] | None"
"""A value as the compiler holds it in Python. Unit's is None, and so is a false or nil Any."""

Compute: TypeAlias = Callable[[Node, "Type"], Value]
"""Gives the value of a constant expression that must have some type."""


class Type:
    """A constructor applied to `arguments`. A subclass is a constructor, and its one description.

    The conversions here refuse every value, which suits a type that only programs can make.
    """

    name: str
    arities: Container[int] = (0,)
    """The numbers of arguments that the constructor takes."""

    def __init__(self, *arguments: Type) -> None:
        self.arguments = arguments

    def __eq__(self, other: object) -> bool:
        return self is other or (type(self) is type(other) and vars(self) == vars(other))

    def __hash__(self) -> int:
        return hash((self.name, self.arguments))

    def __repr__(self) -> str:
        if not self.arguments:
            return self.name
        return f"({' '.join([self.name, *map(str, self.arguments)])})"

    def with_arguments(self, arguments: Iterable[Type]) -> Type:
        """The same constructor, applied to other types."""
        return type(self)(*arguments)

    @property
    def depth(self) -> int:
        """How deeply other types are nested in this one."""
        return max((argument.depth + 1 for argument in self.arguments), default=0)

    # Memory, as `layout.py` describes it. Only erased types are ever laid out.

    dtype: np.dtype[Any]
    """How a value is held in a column or among the elements of a vector."""

    @property
    def tag(self) -> int:
        """The number by which an Any says that it holds this type."""
        raise NotImplementedError

    # Values from a caller in Python, and back.

    @property
    def blank(self) -> Value:
        """A value to stand in where none is given."""
        return None

    @property
    def description(self) -> str:
        """What a value must be, to follow "must be" in a message."""
        return f"of type {self}"

    @property
    def dimensions(self) -> int:
        """The number of dimensions of a numpy array that is one value."""
        return 0

    @property
    def has_labels(self) -> bool:
        """Whether `to_python` changes values, as it does in giving an enum's members by name."""
        return False

    def from_python(self, given: object, depth: int) -> Value:
        """Check and convert a caller's value, which is nested `depth` deep in what was given."""
        raise Unreadable

    def to_python(self, value: Any) -> Any:
        """The value as a caller sees it."""
        return value

    # The same two conversions, as code for an export to Python.

    def code_from_python(self, code: str, container: str = "list") -> str:
        """Code that converts the caller's value in `code`, making each vector a `container`."""
        return code

    def code_to_python(self, code: str) -> str:
        """Code that gives the value in `code` as a caller sees it."""
        return code

    # Values from text, and back.

    constant_class: type | None = None
    """The class of the reader's constants that have this type as they stand."""

    @property
    def is_text(self) -> bool:
        """Whether the spaces in a table's cell are part of its value."""
        return False

    def from_form(self, node: Node, compute: Compute) -> Value:
        """The value that a file states in a row, a literal or a distribution."""
        if isinstance(node, Constant) and type(node.value) is self.constant_class:
            return node.value
        return compute(node, self)

    def from_cell(self, cell: str, mark: Mark) -> Value:
        """The value that a table's cell states, where `mark` is the table's decimal mark."""
        raise Unreadable(f"cannot be read as {self}" if cell.strip() else "is missing")

    def from_tokens(self, token: str, rest: Iterator[str], depth: int) -> Value:
        """The value that starts at `token`, within `depth` pairs of brackets in a table's cell."""
        if token == "[":
            raise self.misplaced()
        return self.from_cell(token.strip('"'), Mark(".", is_certain=True))

    def misplaced(self) -> Unreadable:
        return Unreadable(f"does not hold a {self} where one belongs; a vector looks like [1 2 3]")

    def write(self, value: Any, *, labels: bool = False) -> str:
        """The value as program text. With `labels` it is for people, and names enums' members."""
        return write(value)


class Atom(Type):
    """A type that is known by a name of its own, and has no arguments."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name


NAMED_TYPES: dict[str, Type] = {}
"""The built-in types that a file writes as a name, such as Int."""
CONSTRUCTORS: dict[str, type[Type]] = {}
"""The constructors that a file applies, as in (Vector Int), by their names in lower case."""

Registered = TypeVar("Registered", bound=Type | type[Type])


def register(known: Registered) -> Registered:
    """Let files name a type, or a constructor of types."""
    if isinstance(known, Type):
        NAMED_TYPES[known.name] = known
    else:
        CONSTRUCTORS[known.name.lower()] = known
    return known


def without_numpy(given: object) -> object:
    """A caller's value, with a numpy array or number as the list or number that it holds."""
    if not isinstance(given, np.ndarray | np.generic):
        return given
    if given.dtype.kind in "mM":  # a date or a duration would pass for an integer
        raise Unreadable
    return given.tolist()


def filled(cell: str) -> str:
    """The text of a table's cell without the spaces around it. There must be some."""
    if text := cell.strip():
        return text
    raise Unreadable("is missing")
