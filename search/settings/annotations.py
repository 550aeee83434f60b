"""Converting a plain value, from a caller or from JSON, to what a type annotation describes."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, is_dataclass
from numbers import Real
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import numpy as np

from ..jit.structs import hints_of

MOST = 2**62
_NOT_FINITE = tuple(map(str, (math.inf, -math.inf, math.nan)))
"""The text that stands for the floats that JSON lacks."""


@dataclass(frozen=True)
class Between:
    """The bounds of a number, as in `Annotated[int, Between(1, 10)]`."""

    low: float
    high: float = MOST

    def __str__(self) -> str:
        if self.high >= MOST:
            return "above 0" if 0 < self.low < 1 else f"from {self.low:,} up"
        return f"from {self.low:,} to {self.high:,}"


class Mismatch(ValueError):
    """A value is not what was `wanted`. `words` are those that would have been accepted."""

    def __init__(self, value: object, wanted: str, words: Sequence[str] = ()) -> None:
        super().__init__(value, wanted, words)
        self.value, self.wanted, self.words = value, wanted, words

    def __str__(self) -> str:
        return f"expected {self.wanted}, not {str(self.value)[:40]!r}"


def convert(value: Any, hint: Any) -> Any:
    """Convert a value to what the annotation describes. A class may have its own `convert`."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        (kind,) = (option for option in arguments if option is not NoneType)
        return None if value is None else convert(value, kind)
    if origin is Annotated:
        return _number(value, *arguments)
    if origin is Literal:
        return _word(value, arguments)
    if origin is tuple:
        return tuple(convert(item, arguments[0]) for item in _of_type(value, list))
    if origin is Mapping:
        return {key: convert(item, arguments[1]) for key, item in _of_type(value, dict).items()}
    if origin:
        return _array(value, is_real="float64" in str(hint))
    if hint is float:
        return float(value) if value in _NOT_FINITE else _of_type(value, float, int)
    if hasattr(hint, "convert"):
        return hint.convert(value)
    if is_dataclass(hint):
        return _record(value, hint)
    return value if hint is Any else _of_type(value, hint)


def _number(value: Any, kind: type, bounds: Between) -> Any:
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if is_number and bounds.low <= value <= bounds.high and (kind is float or value == int(value)):
        return kind(value)
    raise Mismatch(value, f"a {'whole ' if kind is int else ''}number {bounds}")


def _word(value: Any, words: Sequence[str]) -> str:
    if isinstance(value, str) and value.lower() in words:
        return value.lower()
    raise Mismatch(value, " or ".join(words), words)


def _record(value: Any, kind: Any) -> Any:
    """A dataclass made from a dictionary, in which keys that name no field are ignored."""
    known = {name: hint for name, hint in hints_of(kind).items() if name in value}
    return kind(**{name: convert(value[name], hint) for name, hint in known.items()})


def _array(value: Any, is_real: bool) -> Any:
    numbers = [convert(x, float) if type(x) is str else x for x in value] if is_real else value
    array = np.array(_of_type(numbers, list))
    if array.ndim != 1:
        raise ValueError("expected a list of numbers")
    return array.astype(np.float64 if is_real else np.int64, casting="safe")


def _of_type(value: Any, kind: type, *others: type) -> Any:
    if type(value) not in (kind, *others):
        raise Mismatch(value, "true or false" if kind is bool else kind.__name__)
    return value
