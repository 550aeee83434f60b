"""The language's rules in plain Python. An exported module gets a copy of those that it uses.

A vector is a list, or a tuple if it is read-only. An Any is its value, with None for nil, except
that a vector or a pair is boxed with its type. A builtin's Python form stands beside its record.
"""

import contextlib
import dataclasses
import math
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

hosts: dict[str, Callable[..., Any]] = {}


class Fault(Exception):
    """The argument is the cause: a word such as index, steps, memory or recursion."""


def wrap(n: int) -> int:
    """Integers have 64 bits."""
    return (n + 2**63) % 2**64 - 2**63


def whole(number: Any) -> int:
    if number != wrap(int(number)):
        raise ValueError(f"{number!r} is not a whole number of 64 bits")
    return int(number)


def rank(x: float) -> tuple[float, float]:
    """Puts -0.0 before 0.0, and NaN last."""
    return (math.inf, math.inf) if math.isnan(x) else (x, math.copysign(1, x))


@dataclasses.dataclass
class Meter:
    """What is left of each limit."""

    steps: int
    memory: int
    calls: int
    loop: int
    loops: int

    def step(self, count: int = 1) -> bool:
        self.steps -= count
        if self.steps < 0:
            raise Fault("steps")
        return True


def charged(meter: Meter, function: Callable[..., Any], *arguments: Any) -> Any:
    meter.step()
    return function(*arguments)


def counted(meter: Meter, start: int, below: int) -> Iterator[int]:
    while meter.step() and start < below:
        yield start
        start += 1


def braked(meter: Meter) -> Iterator[bool]:
    for _ in range(meter.loop):
        if meter.loops == 0:
            return
        meter.loops -= 1
        yield meter.step()


@contextlib.contextmanager
def nested_call(meter: Meter) -> Iterator[None]:
    if meter.calls == 0:
        raise Fault("recursion")
    meter.calls -= 1
    try:
        yield
    finally:
        meter.calls += 1


def allow_frames(count: int) -> None:
    """This program may call more deeply than Python allows by default."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), count))


class Exit(Exception):
    """Returns from a function from within an argument that it passed unevaluated."""

    value: Any = None

    def __enter__(self) -> "Exit":
        return self

    def __exit__(self, kind: object, raised: object, traceback: object) -> bool:
        return raised is self

    def leave(self, value: Any) -> None:
        self.value = value
        raise self


def allocate(meter: Meter, length: int) -> None:
    meter.memory -= max(1, length)
    if meter.memory < 0:
        raise Fault("memory")
    meter.step(length)


def new_vector(meter: Meter, items: Sequence[Any]) -> list[Any]:
    allocate(meter, len(items))
    return list(items)


class Pair(NamedTuple):
    first: Any
    second: Any


@dataclasses.dataclass
class Boxed:
    """A vector or a pair in an Any."""

    type: str
    items: Sequence[Any]


def boxed(value: Any, container: Any) -> Any:
    """A caller's value as an Any. A vector has the type that its elements show."""
    if not isinstance(value, list | tuple):
        return None if value is False else value
    items = [item if item is False else boxed(item, container) for item in value]
    element, *others = set(map(type_name, items)) or {"Int"}
    if others:
        return Boxed("(Vector Any)", container(None if item is False else item for item in items))
    return Boxed(f"(Vector {element})", container(unbox(item, element) for item in items))


def type_name(value: Any) -> str:
    names = {type(None): "Unit", bool: "Bool", int: "Int", float: "Float", str: "String"}
    return names.get(type(value)) or str(value.type)


def holds(value: Any, wanted: str) -> bool:
    return wanted == type_name(value) or (value is None and wanted == "Bool")


def unbox(value: Any, wanted: str) -> Any:
    if not holds(value, wanted):
        raise Fault("type")
    return bool(value) if wanted == "Bool" else getattr(value, "items", value)


def deeper(depth: int) -> int:
    """A vector can hold itself, so nesting is limited."""
    if depth == 64:
        raise Fault("recursion")
    return depth + 1


def copy(meter: Meter, value: Any, depth: int = 0) -> Any:
    if isinstance(value, Boxed):
        return Boxed(value.type, copy(meter, value.items, depth))
    if not isinstance(value, list | tuple):
        return value
    depth = deeper(depth)
    items = [copy(meter, item, depth) for item in new_vector(meter, value)]
    return Pair(*items) if isinstance(value, Pair) else items


def equal(meter: Meter, a: Any, b: Any, depth: int = 0) -> bool:
    if isinstance(a, Boxed) and isinstance(b, Boxed):
        return a.type == b.type and equal(meter, a.items, b.items, depth)
    if isinstance(a, str) and isinstance(b, str):
        a, b = list(map(ord, a)), list(map(ord, b))
    if not isinstance(a, list | tuple):
        return type(a) is type(b) and a == b
    depth = deeper(depth)
    pairs = zip(a, b, strict=True)
    return len(a) == len(b) and all(meter.step() and equal(meter, x, y, depth) for x, y in pairs)


def plain(value: Any, depth: int = 0) -> Any:
    """With every vector as a new list, and every pair as a tuple."""
    if isinstance(value, Boxed):
        value = value.items
    if not isinstance(value, list | tuple):
        return value
    items = [plain(item, deeper(depth)) for item in value]
    return tuple(items) if isinstance(value, Pair) else items


def as_character(code: int) -> str | int:
    return chr(code) if 0 <= code <= 0x10FFFF else code


def member_number(member: Any, members: Sequence[str]) -> int:
    return members.index(member) if isinstance(member, str) else whole(member)


def member_name(number: int, members: Sequence[str]) -> str | int:
    return members[number] if 0 <= number < len(members) else number


def valid_error(error: float, least: float) -> float:
    if not math.isfinite(error) or error < least:
        raise Fault("error")
    return error
