"""The standard library's functions that Python has no short way to say. Exports copy them.

A character is a string of one. Where the library faults, these raise.
"""

import functools
import itertools
import operator
import re
from collections.abc import Callable, Sequence
from typing import Any

from ..builtins.functions import floor
from ..builtins.numbers import truncate
from ..runtime.python import wrap


def squared(x: Any) -> Any:
    return x * x


def whole_power(base: int, exponent: int) -> int:
    return wrap(pow(base, abs(exponent), 2**64)) if exponent >= 0 or abs(base) == 1 else 0


def rounded(x: float) -> int:
    return round(x) if abs(x) < 2**63 else truncate(floor(x))


def float_sum(numbers: Sequence[float]) -> float:
    """From the left, since `sum` rounds differently from one Python to the next."""
    return functools.reduce(operator.add, numbers, 0.0)


def parse_int(text: str) -> int:
    if not re.fullmatch("[-+]?[0-9]+", text):
        raise ValueError(f"{text!r} is not a whole number")
    return wrap(int(text[0].strip("0123456789") + text.lstrip("+-")[-64:]))


def upper_case(text: str) -> str:
    """As `str.upper`, but a character whose capital takes several, such as ß, stays."""
    return "".join(c.upper() if len(c.upper()) == 1 else c for c in text)


def lower_case(text: str) -> str:
    """As `str.lower`, but each character changes alone, and into one."""
    return "".join(c.lower() if len(c.lower()) == 1 else c for c in text)


def capitalized(text: str) -> str:
    return upper_case(text[:1]) + lower_case(text[1:])


def title_case(text: str) -> str:
    pairs = zip(" " + text, text, strict=False)
    return "".join(lower_case(c) if b.isupper() or b.islower() else upper_case(c) for b, c in pairs)


def split_lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def take_last(count: int, items: Sequence[Any]) -> Sequence[Any]:
    return items[-count:] if count > 0 else items[:0]


def stepped(start: int, below: int, step: int) -> list[int]:
    return list(range(start, below, step)) if step else [start] * (start < below)


def index_of(items: Sequence[Any], item: Any) -> int:
    return items.index(item) if item in items else -1


def without(items: Sequence[Any], unwanted: Any) -> list[Any]:
    return [item for item in items if item != unwanted]


def first_of_each(items: Sequence[Any]) -> list[Any]:
    return [item for k, item in enumerate(items) if item not in items[:k]]


def less_each(items: Sequence[Any], others: Sequence[Any]) -> list[Any]:
    return [item for k, item in enumerate(items) if items[:k].count(item) >= others.count(item)]


def in_chunks(items: Sequence[Any], size: int) -> list[Sequence[Any]]:
    if size < 1:
        raise ValueError("a chunk needs at least one item")
    return [items[k : k + size] for k in range(0, len(items), size)]


def in_windows(items: Sequence[Any], size: int) -> list[Sequence[Any]]:
    if size < 1:
        raise ValueError("a window needs at least one item")
    return [items[k : k + size] for k in range(len(items) - size + 1)]


def suffixes(items: Sequence[Any]) -> list[Sequence[Any]]:
    return [items[k:] for k in range(len(items))]


def prefixes(items: Sequence[Any]) -> list[Sequence[Any]]:
    return [items[: k + 1] for k in range(len(items))]


def choices_of(items: Sequence[Any], size: int) -> list[list[Any]]:
    return list(map(list, itertools.combinations(items, min(size, len(items) + 1))))


def iterated(function: Callable[[Any], Any], value: Any, times: int) -> Any:
    for _ in range(times):
        value = function(value)
    return value


def first_where(test: Callable[[Any], bool], items: Sequence[Any]) -> Any:
    for item in items:
        if test(item):
            return item
    raise IndexError("no item passes the test")


def iterated_until(done: Callable[[Any], bool], function: Callable[[Any], Any], value: Any) -> Any:
    while not done(value):
        value = function(value)
    return value


def iterates(test: Callable[[Any], bool], function: Callable[[Any], Any], value: Any) -> list[Any]:
    values = []
    while test(value):
        values.append(value)
        value = function(value)
    return values
