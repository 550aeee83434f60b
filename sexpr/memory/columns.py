"""Python values into the memory that generated code reads, and back."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from itertools import chain
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..errors import Cause, Fault
from ..runtime import cells
from ..runtime.cells import CELL, HEADER, PLAIN_DTYPES, READ_ONLY, element_of
from ..runtime.nested import MAX_NESTING
from ..typed.types import (
    ANY,
    BOOL,
    FLOAT,
    INT,
    STRING,
    UNIT,
    Type,
    TypedVector,
    Value,
    erase,
    type_inside_any,
)
from .addresses import address_of, array_at

Column: TypeAlias = NDArray[Any]
"""A value for each case: bool, int64 or float64, and Python objects for any other type."""

MAX_DECODED = 20_000_000
"""Elements of vectors. Shared ones can unfold to far more than the memory that they took."""


def as_column(values: Collection[Value], type_: Type) -> Column:
    if (type_ := erase(type_)) in (BOOL, INT, FLOAT):
        return np.asarray(values, PLAIN_DTYPES[type_])
    return np.fromiter(values, object, len(values))


def stored_dtype(type_: Type) -> Any:
    return PLAIN_DTYPES.get(type_, CELL if type_ == ANY else np.int64)


class Image:
    """Read-only vectors, which stay where they are for as long as this object lives."""

    def __init__(self) -> None:
        self._arrays: list[NDArray[Any]] = []
        self.bytes = 0
        """Enough for a copy of them all."""

    def encode(self, values: Any, type_: Type) -> NDArray[Any]:
        """These values as an array that generated code can index."""
        if type_ in PLAIN_DTYPES:
            return np.ascontiguousarray(values, PLAIN_DTYPES[type_])
        return self._cells(values) if type_ == ANY else self._vectors(values, type_)

    def _vectors(self, vectors: Any, type_: Type) -> NDArray[np.int64]:
        items = chain.from_iterable(vectors)
        data = self.encode(list(map(ord, items) if type_ == STRING else items), element_of(type_))
        headers = np.empty(len(vectors), HEADER)
        headers["length"] = lengths = np.fromiter(map(len, vectors), np.int64, len(vectors))
        headers["capacity"] = READ_ONLY
        headers["data"] = address_of(data) + (lengths.cumsum() - lengths) * data.itemsize
        self._arrays += data, headers
        self.bytes += data.nbytes + 2 * headers.nbytes
        return address_of(headers) + HEADER.itemsize * np.arange(len(vectors))

    def _cells(self, values: Any) -> NDArray[Any]:
        places = defaultdict(list)
        for place, value in enumerate(values):
            places[type_inside_any(value)].append(place)
        boxed = np.zeros(len(values), CELL)
        for type_, group in places.items():
            words = self.encode([values[place] for place in group], type_)
            boxed["payload"][group] = words.view(np.int64) if type_ == FLOAT else words
            boxed["tag"][group] = cells.tag_of(type_)
        return boxed


class TooManyElements(Fault):
    """The usual remedy, a higher :memory, would not help."""

    def __str__(self) -> str:
        return f"the resulting vectors have more than {MAX_DECODED:,} elements in all"


class Decoder:
    """Reads values out of native memory, up to MAX_DECODED elements in all."""

    def __init__(self) -> None:
        self._elements_left = MAX_DECODED

    def decode(self, stored: NDArray[Any], type_: Type, depth: int = 0) -> list[Value]:
        if type_ == UNIT:
            return [None] * len(stored)
        if type_ in PLAIN_DTYPES:
            return list(stored.tolist())
        if type_ == ANY:
            return [self._any(boxed, depth) for boxed in stored]
        return [self._vector(address, type_, depth) for address in stored.tolist()]

    def unbox(self, boxed: np.void, type_: Type, depth: int = 0) -> Value:
        return self.decode(np.frombuffer(boxed.tobytes(), stored_dtype(type_), 1), type_, depth)[0]

    def _any(self, boxed: np.void, depth: int) -> Value:
        type_ = cells.type_of_tag(int(boxed["tag"]))
        value = self.unbox(boxed, type_, depth)
        if isinstance(value, list) and type_inside_any(value) != type_:
            return TypedVector(value, type_)
        return value

    def _vector(self, address: int, type_: Type, depth: int) -> Value:
        length, _, data = array_at(address, HEADER, 1).item()
        self._elements_left -= length + 1
        if self._elements_left < 0:
            raise TooManyElements(Cause.MEMORY)
        if depth >= MAX_NESTING:
            raise Fault(Cause.RECURSION)
        element = element_of(type_)
        items: Any = self.decode(array_at(data, stored_dtype(element), length), element, depth + 1)
        return "".join(map(chr, items)) if type_ == STRING else items
