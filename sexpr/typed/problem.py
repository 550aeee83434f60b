"""A checked problem: all that a file says, with nothing left to resolve."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import TypeAlias

from ..syntax.forms import Form, Node
from ..syntax.source import Span
from ..types import INT, UNIT, Scalar, Type, Value, erase
from .expressions import Begin, Expression, Function, Host, Literal, Variable
from .formats import ColumnFormat
from .vocabulary import Vocabulary


@dataclass(frozen=True)
class Limits:
    loop: int = 25
    loops: int = 100
    calls: int = 100
    steps: int = 1_000_000
    memory: int = 1_000_000
    height: int = 15
    size: int = 4_000
    declared: frozenset[str] = frozenset()
    """The limits that the file states; a strategy may choose its own height and size otherwise."""


CEILING = Limits(
    loop=10**9, loops=10**9, calls=10**5, steps=10**9, memory=10**7, height=10**4, size=10**6
)
"""How far a file may raise its limits, unless the host says otherwise."""

MAX_CASES = 2**24
MAX_CELLS = 2**27


def most_cases(columns: int) -> int:
    """How many cases the sources of one `cases` or `holdout` may make, with this many columns."""
    return min(MAX_CASES, MAX_CELLS // max(1, columns))


@dataclass(frozen=True)
class Output:
    variable: Variable
    expression: Expression | None
    """What computes the output, or None when its value is read from the case."""
    span: Span


@dataclass(frozen=True)
class State:
    variable: Variable
    initial: Expression


def setup_of(states: Iterable[State]) -> Function:
    """What starts a case, as a function to be analysed with the others."""
    initials = tuple(state.initial for state in states)
    return Function.of("start", (), Begin(UNIT, initials, Literal(UNIT, None)))


class Measure(Enum):
    """Which error form a problem has. Its body is in `CheckedProblem.error` in any case."""

    MISMATCH = auto()  # 0 or 1, on a single output
    SQUARED = auto()  # the squared difference, on a single Float output
    SUMMED = auto()  # the sum of those two over several outputs
    CUSTOM = auto()


@dataclass(frozen=True)
class Scoring:
    """How errors become a score. The three expressions are Floats, and run before the program."""

    measure: Measure
    tolerance: float | None = 0.0
    """The largest error that is a hit, or None when each case's follows from its targets."""
    open_ended: bool = False
    mean: bool = False
    weight: Expression | None = None
    worst: Expression | None = None
    fault: Expression | None = None
    span: Span | None = None
    scale: float = 1.0
    """What the default error multiplies a difference by, before squaring it."""


@dataclass(frozen=True)
class Every:
    pass


@dataclass(frozen=True)
class Rows:
    rows: tuple[tuple[Value, ...], ...]
    """Values of the inputs, then of the outputs without an expression, each of its type."""


@dataclass(frozen=True)
class Csv:
    path: Path
    encoding: str


@dataclass(frozen=True)
class JsonLines:
    path: Path


@dataclass(frozen=True)
class Sample:
    count: int
    seed: int
    case_index: Variable
    draws: tuple[tuple[Variable, Expression], ...]
    """Every input and every output without an expression; a draw may read earlier ones."""
    indices: int | None = None
    """The values of `case_index`, if those are not as many as the cases, but spread over them."""


Origin: TypeAlias = Every | Rows | Csv | JsonLines | Sample


@dataclass(frozen=True)
class CaseSource:
    origin: Origin
    span: Span
    shuffle: int | None = None
    part: tuple[float, float] = (0.0, 1.0)


@dataclass(frozen=True)
class Suite:
    sources: tuple[CaseSource, ...]
    limits: Limits


@dataclass(frozen=True)
class Forbidden:
    """The patterns of `forbid` as they were written, since they are in the notation of programs."""

    patterns: tuple[Node, ...] = ()
    names: tuple[str, ...] = ()
    """All that they may name, which includes what no program of this problem can hold."""


@dataclass(frozen=True, eq=False)
class CheckedProblem:
    inputs: tuple[Variable, ...]
    outputs: tuple[Output, ...]
    given: tuple[Variable, ...]
    """What each case must state: the inputs, then the outputs that have no expression."""
    states: tuple[State, ...]
    """The state variables, in the order of their initialisation."""
    vocabulary: Vocabulary
    error: Function | None
    """The error form, which gives a Float; or None for a file with nothing to score against."""
    scoring: Scoring
    limits: Limits
    cases: Suite | None
    holdout: Suite | None
    dynamic: bool = False
    hosts: tuple[Host, ...] = ()
    """The signatures that the host must bind."""
    strategies: Mapping[str, Form] = field(default_factory=dict)
    """The problem's settings for each strategy that it names, merged across includes."""
    unreachable: tuple[str, ...] = ()
    """The primitives that no program can hold."""
    forbidden: Forbidden = Forbidden()
    idle_error: Span | None = None
    """The place of an `error` form that never runs the program."""
    formats: Mapping[str, ColumnFormat] = field(default_factory=dict)
    """How tables give the inputs and outputs that have options, by their names."""

    @property
    def columns(self) -> tuple[Variable, ...]:
        """What a case holds: the inputs, then the outputs."""
        return (*self.inputs, *(output.variable for output in self.outputs))

    @property
    def graded_outputs(self) -> tuple[Variable, ...]:
        """The outputs whose error is 0 or 1, although some wrong values are nearer than others."""
        if self.scoring.measure is Measure.CUSTOM or self.scoring.open_ended:
            return ()
        outputs = (output.variable for output in self.outputs)
        return tuple(each for each in outputs if _has_degrees(each.declared))

    @property
    def separable_outputs(self) -> tuple[Variable, ...]:
        """The outputs, if there are several and each has its branch's type, so can stand for it."""
        outputs = tuple(output.variable for output in self.outputs)
        types = [erase(type_) for type_ in self.vocabulary.result_types]
        return outputs if len(outputs) > 1 and types == [each.type for each in outputs] else ()


def _has_degrees(type_: Type) -> bool:
    """Whether values can be near. Characters and the members of enums are only equal or not."""
    base = erase(type_)
    return not type_.has_labels if base == INT else not isinstance(base, Scalar)
