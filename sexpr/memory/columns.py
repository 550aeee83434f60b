"""Python values into the memory that generated code reads, and back."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from itertools import chain
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..errors import Cause, Fault
from ..types import (
    ANY,
    BOOL,
    FLOAT,
    INT,
    UNIT,
    Reference,
    Type,
    Value,
    erase,
    inside_any,
    type_inside_any,
    type_of_tag,
)
from ..types.layout import CELL, HEADER, MAX_NESTING, READ_ONLY
from .addresses import address_of, array_at

Column: TypeAlias = NDArray[Any]
"""A value for each case: bool, int64 or float64, and Python objects for any other type."""

MAX_DECODED = 20_000_000
"""The most elements to decode. Shared vectors can unfold to far more than the memory they took."""


def column_dtype(type_: Type) -> type[np.generic] | None:
    """The dtype of a column of this type, or None if it holds Python objects."""
    return base.dtype.type if (base := erase(type_)) in (BOOL, INT, FLOAT) else None


def as_column(values: Collection[Value], type_: Type) -> Column:
    if (dtype := column_dtype(type_)) is None:
        return np.fromiter(values, object, len(values))
    return np.asarray(values, dtype)


class Image:
    """Read-only vectors, which stay where they are for as long as this object lives."""

    def __init__(self) -> None:
        self._arrays: list[NDArray[Any]] = []
        self.bytes = 0
        """The bytes that are enough for a copy of all these vectors."""

    def joined(self, other: Image) -> Image:
        """An image that keeps the memory of both alive."""
        both = Image()
        both._arrays, both.bytes = self._arrays + other._arrays, self.bytes + other.bytes
        return both

    def encode(self, values: Any, type_: Type) -> NDArray[Any]:
        """These values as an array that generated code can index."""
        if isinstance(type_, Reference):
            return self._references(values, type_)
        return self._cells(values) if type_ == ANY else np.ascontiguousarray(values, type_.dtype)

    def _references(self, values: Any, type_: Reference) -> NDArray[np.int64]:
        data = self.encode([*chain.from_iterable(map(type_.to_elements, values))], type_.element)
        headers = np.empty(len(values), HEADER)
        headers["length"] = lengths = np.fromiter(map(len, values), np.int64, len(values))
        headers["capacity"] = READ_ONLY
        headers["data"] = address_of(data) + (lengths.cumsum() - lengths) * data.itemsize
        self._arrays += data, headers
        self.bytes += data.nbytes + 2 * headers.nbytes
        return address_of(headers) + HEADER.itemsize * np.arange(len(values))

    def _cells(self, values: Any) -> NDArray[Any]:
        places = defaultdict(list)
        for place, value in enumerate(values):
            places[type_inside_any(value)].append(place)
        boxed = np.zeros(len(values), CELL)
        for type_, group in places.items():
            words = self.encode([values[place] for place in group], type_)
            boxed["payload"][group] = words.view(np.int64) if type_ == FLOAT else words
            boxed["tag"][group] = type_.tag
        return boxed


class TooManyElements(Fault):
    """The fault of decoding too much, for which the usual remedy, a higher :memory, is no help."""

    def __str__(self) -> str:
        return f"the resulting vectors have more than {MAX_DECODED:,} elements in all"


class Decoder:
    """Reads values out of native memory, up to MAX_DECODED elements in all."""

    def __init__(self, visited: set[int] | None = None) -> None:
        self._elements_left = MAX_DECODED
        self.visited = visited
        """If given, this gains the address of each vector that is read."""

    def decode(self, stored: NDArray[Any], type_: Type, depth: int = 0) -> list[Value]:
        if type_ == UNIT:
            return [None] * len(stored)
        if type_ == ANY:
            return [self._any(boxed, depth) for boxed in stored]
        if isinstance(type_, Reference):
            return [self._reference(address, type_, depth) for address in stored.tolist()]
        return list(stored.tolist())

    def unbox(self, boxed: np.void, type_: Type, depth: int = 0) -> Value:
        return self.decode(np.frombuffer(boxed.tobytes(), type_.dtype, 1), type_, depth)[0]

    def _any(self, boxed: np.void, depth: int) -> Value:
        type_ = type_of_tag(int(boxed["tag"]))
        return inside_any(self.unbox(boxed, type_, depth), type_)

    def _reference(self, address: int, type_: Reference, depth: int) -> Value:
        length, _, data = array_at(address, HEADER, 1).item()
        self._elements_left -= length + 1
        if self.visited is not None:
            self.visited.add(address)
        if self._elements_left < 0:
            raise TooManyElements(Cause.MEMORY)
        if depth >= MAX_NESTING:
            raise Fault(Cause.RECURSION)
        stored = array_at(data, type_.element.dtype, length)
        return type_.from_elements(self.decode(stored, type_.element, depth + 1))
