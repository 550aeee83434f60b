"""The table of builtins. One record, an `Overload`, holds all that any stage knows of each."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from enum import Enum, Flag, auto
from functools import cached_property, reduce
from typing import Any, ParamSpec, TypeVar

from ..emit.values import Val
from ..types import INT, Type, TypeVariable, variables_in
from .latex import Latex

T = TypeVariable("T")


class Effect(Flag):
    """What a builtin needs besides its arguments' values. One with none can run in lanes."""

    NONE = 0
    HEAP = auto()  # reads a vector, or may fault: runs a case at a time
    WRITES = auto()  # changes the vector that is its first argument
    ALLOCATES = auto()
    RANDOM = auto()  # exists only in `sample`
    BOXED = auto()  # needs its arguments' tags, and so takes them in cells


class Trait(Flag):
    """Facts that the checker, an export or a search may rely on. Floats obey up to rounding."""

    NONE = 0
    COMMUTATIVE = auto()
    ASSOCIATIVE = auto()
    EQUALITY = auto()  # tells only whether its arguments are equal
    OVERFLOWS = auto()  # on Ints, its exact result may pass 64 bits, so an export must wrap it
    MODULAR = auto()  # once wrapped, its result is the same whether or not its arguments were
    INSPECTS = auto()  # gives only a part of its first argument, or a fact about it
    GATHERS = auto()  # several arguments stand for one vector of them
    ODD = auto()  # f(-x) is -f(x)
    EVEN = auto()  # f(-x) is f(x)


class Algebra(Enum):
    """The operation of school algebra that a builtin is, wherever that operation has a value."""

    SUM = auto()
    DIFFERENCE = auto()
    NEGATION = auto()
    PRODUCT = auto()
    QUOTIENT = auto()
    POWER = auto()
    SQUARE_ROOT = auto()
    EXPONENTIAL = auto()
    LOGARITHM = auto()
    SINE = auto()
    COSINE = auto()


@dataclass(frozen=True, eq=False)
class Overload:
    """One meaning of a builtin's name."""

    name: str
    parameters: tuple[Type, ...]
    result: Type
    _: KW_ONLY
    emit: Callable[..., Any]
    """The lowering. Without effects, it takes and gives `Val`s of any number of lanes.

    With effects, it takes a `Context` first, and each parameter that is declared a `Reference` as
    `Elements`. It gives None for Unit, and may give any other result in a cell.
    """
    effects: Effect = Effect.NONE
    folds: bool = False
    """Whether it takes two arguments or more, combining them from the left.

    One with effects must be associative, as the checker nests its calls to take two each.
    """
    python: str | Callable[..., Any] = ""
    """The Python form: a function for exports to copy, or code with `{}` for each argument.

    A parameter `meter`, or `{meter}` in code, gets the case's `Meter`. Random builtins have none.
    """
    numpy: str = ""
    """The form for arrays: code with `{0}` and `{1}` for the arguments, and `np` for numpy."""
    sympy: str | Callable[..., Any] | None = None
    """The sympy form: an operator, or the name of a function of `sympy_functions` or of sympy."""
    latex: Latex | None = None
    """The LaTeX form, where that is not the name with the arguments in parentheses."""
    derivatives: tuple[str, ...] = ()
    """The partial derivative by each argument, which matters where it and the result are Floats.

    Each is a body in other builtins, which calls the arguments `a` and `b` and the value `result`.
    """
    algebra: Algebra | None = None
    inverses: tuple[str, ...] = ()
    """For each argument, a body like those that works it out from the other and `result`, or ""."""
    acts_as: str = ""
    """What deduction may take it for, as a primitive's `:acts-as` would say."""
    traits: Trait = Trait.NONE
    identity: bool | int | float | None = None
    """The second argument with which it gives its first, if any. An integer serves for Floats."""

    @cached_property
    def variables(self) -> list[Type]:
        """The type variables in the signature."""
        return variables_in(*self.parameters, self.result)

    def parameters_for(self, count: int) -> tuple[Type, ...] | None:
        """The parameters in a call with this many arguments, if it takes that many."""
        extra = count - len(self.parameters)
        if extra == 0 or (extra > 0 and self.folds):
            return self.parameters + self.parameters[-1:] * extra
        return None

    @property
    def overflows(self) -> bool:
        """Whether an export must wrap its result to 64 bits."""
        return self.result == INT and Trait.OVERFLOWS in self.traits

    def compute(self, values: Sequence[Val]) -> Val:
        """Lower an application of a builtin that has no effects."""
        result: Val = reduce(self.emit, values) if self.folds else self.emit(*values)
        return result

    @cached_property
    def python_code(self) -> str:
        """The Python form as code, whichever way it was given."""
        if isinstance(self.python, str):
            return self.python
        names = inspect.signature(self.python).parameters
        holes = ("{meter}" if name == "meter" else "{}" for name in names)
        return f"{self.python.__name__}({', '.join(holes)})"

    def __reduce__(self) -> tuple[Any, ...]:
        return _find, (self.name, self.parameters)


BUILTINS: dict[str, list[Overload]] = {}
"""The overloads of each name. The first that fits is meant."""

EXPORTED: dict[str, Callable[..., Any]] = {}
"""The functions that an export to Python may copy, besides those of `runtime/python.py`."""

Function = TypeVar("Function", bound=Callable[..., Any])
Fields = ParamSpec("Fields")


def exported(function: Function) -> Function:
    """Let exports copy a function. It may use others like it, and all of `runtime/python.py`."""
    if EXPORTED.setdefault(function.__name__, function) is not function:
        raise ValueError(f"two exported functions are called {function.__name__}")
    return function


def _registering(make: Callable[Fields, Overload]) -> Callable[Fields, None]:
    def register(*signature: Fields.args, **forms: Fields.kwargs) -> None:
        overload = make(*signature, **forms)
        BUILTINS.setdefault(overload.name, []).append(overload)
        if callable(overload.python):
            exported(overload.python)

    return register


builtin = _registering(Overload)
"""Add an `Overload` with these fields to the table."""


def _find(name: str, parameters: tuple[Type, ...]) -> Overload:
    return next(overload for overload in BUILTINS[name] if overload.parameters == parameters)
