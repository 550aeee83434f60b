"""What a problem declares. Each has the right shape, but its types and bodies are still forms."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TypeVar

from ..syntax.forms import Form, Node, Symbol
from ..syntax.source import Source, Span


@dataclass(frozen=True, eq=False)
class Declaration:
    name: str
    span: Span
    cost: int = field(default=1, kw_only=True)
    """How many nodes each use of it in a program counts as."""

    @property
    def key(self) -> object:
        """Of two declarations with one key, a later file's replaces an earlier file's."""
        return type(self), self.name


class BodyName(Declaration):
    """A declaration of an input, an output, state or a define, which share one set of names."""

    @property
    def key(self) -> object:
        return BodyName, self.name


class Overloadable(Declaration):
    """A declaration that may share its name. Which replace each other depends on their types."""

    @property
    def key(self) -> object:
        return self


@dataclass(frozen=True)
class Parameter:
    name: Symbol
    type: Node
    lazy: bool


@dataclass(frozen=True, eq=False)
class Callable(Declaration):
    parameters: tuple[Parameter, ...]
    result: Node
    ranges: tuple[Form, ...] = field(default=(), kw_only=True)
    """What each `:for` says: a type variable, and then the types that it may be."""


@dataclass(frozen=True, eq=False)
class TypeName(Declaration):
    base: Node


@dataclass(frozen=True, eq=False)
class Input(BodyName):
    type: Node
    options: dict[str, Node]
    is_column: bool = False


@dataclass(frozen=True, eq=False)
class Output(BodyName):
    type: Node
    expression: Node | None
    options: dict[str, Node]


@dataclass(frozen=True, eq=False)
class State(BodyName):
    type: Node
    initial: Node


@dataclass(frozen=True, eq=False)
class Define(BodyName):
    expression: Node


@dataclass(frozen=True, eq=False)
class Helper(Callable, BodyName):
    body: tuple[Node, ...]


@dataclass(frozen=True, eq=False)
class Primitive(Callable, Overloadable):
    body: tuple[Node, ...]
    acts_as: Symbol | None = None
    inverses: tuple[Form, ...] = ()


@dataclass(frozen=True, eq=False)
class Host(Callable):
    pass


@dataclass(frozen=True, eq=False)
class Use(Overloadable):
    type: Node


@dataclass(frozen=True, eq=False)
class Literals(Overloadable):
    items: tuple[Node, ...]
    """The values of the literals, perhaps after their type."""


@dataclass(frozen=True, eq=False)
class Forbid(Overloadable):
    pattern: Node


@dataclass(frozen=True, eq=False)
class Ephemeral(Declaration):
    type: Node
    distribution: Form


@dataclass(frozen=True, eq=False)
class Adf(Callable):
    uses: tuple[Node, ...] | None


@dataclass(frozen=True, eq=False)
class Main(Declaration):
    type: Node | None
    uses: tuple[Node, ...] | None


@dataclass(frozen=True, eq=False)
class Typing(Declaration):
    dynamic: bool


@dataclass(frozen=True, eq=False)
class WorkingTypes(Overloadable):
    """Types that programs may hold, if the problem has the `given` one or none is given."""

    types: tuple[Node, ...]
    given: Node | None


@dataclass(frozen=True, eq=False)
class Section(Declaration):
    """A `cases`, `holdout` or `error` form."""

    items: tuple[Node, ...]


@dataclass(frozen=True, eq=False)
class Settings(Declaration):
    """A `limits` or `scoring` form. A later file's options are added to an earlier file's."""

    options: dict[str, Node]


class Strategy(Settings):
    pass


Kind = TypeVar("Kind", bound=Declaration)


@dataclass(frozen=True)
class Declarations:
    by_key: dict[object, Declaration]
    malformed: list[Form]
    """The forms that were reported and left out. Their names are not reported again as unknown."""
    libraries: set[Source] = field(default_factory=set)
    """The files that say `(library)`."""

    def is_library(self, declaration: Declaration) -> bool:
        return declaration.span.source in self.libraries

    def all(self, kind: type[Kind]) -> list[Kind]:
        return [each for each in self.by_key.values() if isinstance(each, kind)]

    def find(self, kind: type[Kind], name: str) -> Kind | None:
        found = self.by_key.get((kind, name))
        return found if isinstance(found, kind) else None
