"""The typed tree of a body.

Names are resolved, types are erased to their bases, constants are replaced by their values, and
every conversion is a node. So is each check that dynamic typing implies: later stages know only
strong typing. Wherever a type is wanted, an expression of type Never may stand instead.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property
from typing import Any

from ..builtins import Overload
from ..types import Arrow, Type, Value, erase
from .hints import Hints


class Role(Enum):
    INPUT = auto()
    OUTPUT = auto()
    STATE = auto()
    ARGUMENT = auto()  # a parameter of an ADF
    LOCAL = auto()  # a parameter of a function, or bound by let, for, sum or fn


@dataclass(frozen=True, eq=False)
class Variable:
    name: str
    declared: Type
    role: Role = Role.LOCAL
    lazy: bool = False
    """Whether it is a Lazy parameter, or one that is a function."""

    @cached_property
    def type(self) -> Type:
        """The type of its value, or of what it gives if it is a function."""
        return erase(self.declared.result if isinstance(self.declared, Arrow) else self.declared)

    @property
    def takes(self) -> tuple[Type, ...]:
        """The types of its arguments, if it is a function."""
        is_function = isinstance(self.declared, Arrow)
        return tuple(map(erase, self.declared.arguments[:-1])) if is_function else ()


@dataclass(eq=False)
class Function:
    """A helper, the error form, or what one node of a program does."""

    name: str
    parameters: tuple[Variable, ...]
    result: Type
    body: Expression = field(init=False, repr=False)  # set later, as it may call this function
    is_library: bool = False
    """Whether a library declares it. Such a function uses nothing but its arguments."""
    hints: Hints = field(default_factory=Hints, repr=False)
    """What a primitive declares for the sake of deduction."""

    @classmethod
    def of(cls, name: str, parameters: tuple[Variable, ...], body: Expression) -> Function:
        """Make a function whose body is already known."""
        function = cls(name, parameters, body.type)
        function.body = body
        return function


@dataclass(eq=False)
class Host(Function):
    """A primitive that Python binds. Its values cross over as their declared types show them."""

    declared_result: Type = field(kw_only=True)


@dataclass(frozen=True, eq=False)
class Expression:
    type: Type


@dataclass(frozen=True, eq=False)
class Literal(Expression):
    """A value known at load. A vector is a tuple, and is read-only at run time."""

    value: Value
    written: bool = False
    """Whether the value was written out, not named.

    The checker lets only those change their type.
    """


@dataclass(frozen=True, eq=False)
class VectorOf(Expression):
    """A new vector that may be changed."""

    items: tuple[Expression, ...]


@dataclass(frozen=True, eq=False)
class Read(Expression):
    variable: Variable


@dataclass(frozen=True, eq=False)
class Assign(Expression):
    """Set a local or a state variable. Its type is Unit."""

    variable: Variable
    value: Expression


@dataclass(frozen=True, eq=False)
class Let(Expression):
    bindings: tuple[tuple[Variable, Expression], ...]
    body: Expression


@dataclass(frozen=True, eq=False)
class Begin(Expression):
    """Evaluate `effects`, of any types, and then give `result`."""

    effects: tuple[Expression, ...]
    result: Expression


@dataclass(frozen=True, eq=False)
class Cond(Expression):
    """The result beside the first Bool test that holds. `if`, `and` and their kin become this."""

    clauses: tuple[tuple[Expression, Expression], ...]
    otherwise: Expression


@dataclass(frozen=True, eq=False)
class While(Expression):
    """A loop, in which each evaluation of `test` is a step.

    Its type is Unit; `body` may have any.
    """

    test: Expression
    body: Expression
    braked: bool


@dataclass(frozen=True, eq=False)
class For(Expression):
    """`for` when its type is Unit, and `sum` when it is Int or Float.

    The bounds are evaluated once, the counter is never assigned, and n passes make n + 1 tests.
    """

    counter: Variable
    start: Expression
    below: Expression
    body: Expression


@dataclass(frozen=True, eq=False)
class Return(Expression):
    """Leave the function in whose text this stands. Its type is Never."""

    value: Expression


@dataclass(frozen=True, eq=False)
class Apply(Expression):
    """A call of a builtin.

    One that folds may have more than two arguments, and goes from the left.
    """

    builtin: Overload
    arguments: tuple[Expression, ...]


@dataclass(frozen=True, eq=False)
class Call(Expression):
    """A call of a helper, which is one step. A lazy argument runs each time that it is forced."""

    function: Function
    arguments: tuple[Expression, ...]


@dataclass(frozen=True, eq=False)
class CallHost(Expression):
    """A call of a Python function that the host binds by name."""

    name: str
    arguments: tuple[Expression, ...]


@dataclass(frozen=True, eq=False)
class Force(Expression):
    """Evaluate a lazy parameter afresh, or call one that is a function."""

    variable: Variable
    arguments: tuple[Expression, ...] = ()


@dataclass(frozen=True, eq=False)
class Lambda(Expression):
    """The argument for a parameter that is a function. Its type is that of its body."""

    parameters: tuple[Variable, ...]
    body: Expression


@dataclass(frozen=True, eq=False)
class BoundValue(Expression):
    """The value of the variable that the running node names, in a lambda of the program."""


@dataclass(frozen=True, eq=False)
class RunBranch(Expression):
    """`(program)`, which is free, or the call of an ADF, which is one step."""

    branch: int
    arguments: tuple[Expression, ...] = ()


@dataclass(frozen=True, eq=False)
class Recurse(Expression):
    """`(self …)`: one step, which runs the last branch with a new value for each input."""

    arguments: tuple[Expression, ...]


@dataclass(frozen=True, eq=False)
class NodeValue(Expression):
    """The Bool, Int, Float or String constant that the running node of the program holds."""


@dataclass(frozen=True, eq=False)
class Box(Expression):
    """A value that is not an Any, as an Any. False and Unit's value become nil."""

    value: Expression


@dataclass(frozen=True, eq=False)
class Is(Expression):
    """Whether an Any holds a `wanted`. Nil is both a Unit and a Bool."""

    wanted: Type
    value: Expression


@dataclass(frozen=True, eq=False)
class As(Expression):
    """The value in an Any, as this expression's type. It faults unless `Is` holds."""

    value: Expression


@dataclass(frozen=True, eq=False)
class Record(Expression):
    """Give `value`, and write it to an output column if the caller asked. No file can say this."""

    column: int
    value: Expression


def reads(variables: Iterable[Variable]) -> tuple[Expression, ...]:
    return tuple(Read(variable.type, variable) for variable in variables)


def negated(expression: Expression) -> Expression | None:
    """The test that an expression negates, if it is a `not`."""
    is_negation = isinstance(expression, Apply) and expression.builtin.name == "not"
    return next(parts(expression)) if is_negation else None


def repeated_forces(body: Iterable[Expression]) -> set[Variable]:
    """The lazy parameters that these parts of one function force in more than one place.

    Forcing such a one is a step, or nesting the function would take exponential time for nothing.
    """
    forces = Counter(part.variable for part in body if isinstance(part, Force))
    return {variable for variable, count in forces.items() if count > 1}


def parts(expression: Expression) -> Iterator[Expression]:
    """The expressions directly inside this one, in the order of the text."""
    if isinstance(expression, Literal):
        return
    pending = list(reversed(vars(expression).values()))
    while pending:
        match pending.pop():
            case Expression() as part:
                yield part
            case tuple() as group:
                pending.extend(reversed(group))


def walk(expression: Expression) -> Iterator[Expression]:
    """This expression and all inside it, without following calls."""
    pending = [expression]
    while pending:
        yield (current := pending.pop())
        pending.extend(reversed(list(parts(current))))


def rewrite(expression: Expression, change: Callable[[Expression], Expression]) -> Expression:
    """A copy in which `change` has been applied to every part, from the leaves up."""
    changed: dict[Expression, Expression] = {}

    def rebuilt(content: Any) -> Any:
        if isinstance(content, tuple):
            return tuple(map(rebuilt, content))
        return changed[content] if isinstance(content, Expression) else content

    for part in reversed(list(walk(expression))):
        contents = {} if isinstance(part, Literal) else vars(part)
        changed[part] = change(replace(part, **{k: rebuilt(v) for k, v in contents.items()}))
    return changed[expression]
