"""Records that Python and kernels share.

    class Wheel(Struct):
        edges: Floats
        spins: int

A kernel gets a struct as one pointer, and an array as a bare pointer with no length or checks
(but see `bounds`). Python sees the same fields, with each array as the numpy array put there.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from enum import Enum, auto
from functools import cache
from typing import (
    Annotated,
    Any,
    ClassVar,
    Protocol,
    TypeAlias,
    TypeVar,
    get_args,
    get_origin,
    get_type_hints,
)
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from sexpr.errors import Error

from .bounds import tagged

T = TypeVar("T")


def for_each_type(function: Callable[[Any], T]) -> Callable[[Any], T]:
    """Cache a function of a type. The signature of `functools.cache` does not admit classes."""
    return cache(function)


class Array(Protocol[T]):
    """`Array[SomeStruct]` holds its records in line. Integers of any width are read as int."""

    def __getitem__(self, index: int, /) -> T: ...
    def __setitem__(self, index: int, value: T, /) -> None: ...


Shorts: TypeAlias = Annotated[Array[int], np.uint16]
Ints: TypeAlias = Annotated[Array[int], np.int64]
Floats: TypeAlias = Annotated[Array[float], np.float64]
Singles: TypeAlias = Annotated[Array[float], np.float32]


class Kind(Enum):
    """What an annotation can stand for in native code."""

    SCALAR = auto()  # int, float or bool
    ARRAY = auto()
    STRUCT = auto()
    FUNCTION = auto()  # a Callable: Python stores a kernel or an address, and kernels call it
    TUPLE = auto()  # a NamedTuple of the others, held by value and seen only by kernels


@for_each_type
def kind_of(hint: Any) -> Kind:
    if hint in (int, float, bool):
        return Kind.SCALAR
    if get_origin(hint) in (Annotated, Array):
        return Kind.ARRAY
    if get_origin(hint) is Callable:
        return Kind.FUNCTION
    if issubclass(hint, Struct):
        return Kind.STRUCT
    if issubclass(hint, tuple):
        return Kind.TUPLE
    raise TypeError(f"{hint} has no native form")


def element_of(hint: Any) -> Any:
    """The numpy scalar type or the struct that an array holds."""
    return get_args(hint)[-1]


@for_each_type
def hints_of(owner: Any) -> dict[str, Any]:
    hints = get_type_hints(owner, include_extras=True)
    return {name: hint for name, hint in hints.items() if get_origin(hint) is not ClassVar}


class Field:
    """A field of a struct, and the descriptor through which Python reads and writes it."""

    def __init__(self, struct: type[Struct], name: str, hint: Any) -> None:
        layout = dtype_of(struct).fields
        assert layout is not None
        self.name, self.hint, self.kind, self.offset = name, hint, kind_of(hint), layout[name][1]
        self._place = self.offset // 8
        self._label = f"{struct.__name__}.{name}" if struct.layout is None else ""

    def __get__(self, struct: Struct, _: object = None) -> Any:
        word = struct._record_words[self._place]
        return bool(word) if self.hint is bool else word

    def __set__(self, struct: Struct, value: Any) -> None:
        struct._record_words[self._place] = int(getattr(value, "address", value))


class _RecordField(Field):
    """A float or a tuple, which numpy converts."""

    def __get__(self, struct: Struct, _: object = None) -> Any:
        return struct._record[self.name].item()

    def __set__(self, struct: Struct, value: Any) -> None:
        struct._record[self.name] = value


class _ArrayField(Field):
    def __get__(self, struct: Struct, _: object = None) -> Any:
        return struct._arrays.get(self.name)

    def __set__(self, struct: Struct, value: Any) -> None:
        struct._record_words[self._place] = to_word(value, self.hint, self._label)
        struct._arrays[self.name] = value


class _StructField(Field):
    """Its struct is kept alive by address, since kernels move structs between fields."""

    def __get__(self, struct: Struct, _: object = None) -> Any:
        return _BY_ADDRESS.get(struct._record_words[self._place])

    def __set__(self, struct: Struct, value: Any) -> None:
        words, word = struct._record_words, to_word(value, self.hint, self._label)
        if (old := words[self._place]) and words.tolist().count(old) == 1:  # no other field has it
            struct._kept.pop(old, None)
        struct._kept[word], words[self._place] = value, word


@for_each_type
def fields_of(struct: type[Struct]) -> dict[str, Field]:
    """A struct's fields, which the class gains on first use, when its annotations can be read."""
    fields = {}
    for name, hint in hints_of(struct).items():
        kind = kind_of(hint)
        descriptor = _RecordField if hint is float else _DESCRIPTORS.get(kind, Field)
        fields[name] = descriptor(struct, name, hint)
        setattr(struct, name, fields[name])
    return fields


_DESCRIPTORS = {Kind.TUPLE: _RecordField, Kind.ARRAY: _ArrayField, Kind.STRUCT: _StructField}


@for_each_type
def _struct_fields(struct: type[Struct]) -> list[tuple[str, int]]:
    fields = fields_of(struct).items()
    return [(name, field.offset // 8) for name, field in fields if field.kind is Kind.STRUCT]


@for_each_type
def dtype_of(hint: Any) -> np.dtype[Any]:
    """A struct's layout: a word for each field, its base's first, so it can stand for its base."""

    def storage(field: Any) -> Any:
        if kind_of(field) is Kind.TUPLE:
            return dtype_of(field)
        return np.float64 if field is float else np.int64

    layout: Any = hint if issubclass(hint, np.generic) else getattr(hint, "layout", None)
    layout = layout or [(name, storage(field)) for name, field in hints_of(hint).items()]
    dtype: np.dtype[Any] = np.dtype(layout)
    return dtype


_BY_ADDRESS: WeakValueDictionary[int, Struct] = WeakValueDictionary()


class Struct:
    """A record for kernels, all zero at first. They may swap its structs, but not its arrays."""

    layout: ClassVar[np.dtype[Any] | None] = None
    """An existing record type, where the annotations name some of its fields."""
    is_state: ClassVar[bool] = True
    """Whether `arrays` includes this struct, which is false for tables and scratch."""

    def __init__(self, **values: object) -> None:
        self._record = np.zeros(1, dtype_of(type(self)))
        self._record_words = self._record.view(
            np.int64
        ).data  # far quicker to index than the record
        self._arrays: dict[str, NDArray[Any]] = {}
        self._kept: dict[int, object] = {}
        self.address: int = self._record.ctypes.data
        _BY_ADDRESS[self.address] = self
        fields = fields_of(type(self))
        for name, value in values.items():
            fields[name].__set__(self, value)

    @classmethod
    def array_of(cls, rows: Iterable[tuple[object, ...]]) -> NDArray[Any]:
        """The contents of an `Array` of this struct."""
        return np.array(list(rows), dtype_of(cls))

    def parts(self) -> list[Struct]:
        """This struct and all that hold its state."""
        parts = [self]
        for part in parts:
            parts += [member for _, member in part._members()]
        return parts

    def arrays(self) -> dict[str, NDArray[Any]]:
        """The struct's state by dotted name, as views that hold until a kernel next runs."""
        fields = fields_of(type(self)).items()
        found = {name: self._record[name] for name, field in fields if field.kind is Kind.SCALAR}
        found |= self._arrays
        for name, part in self._members():
            found |= {f"{name}.{key}": array for key, array in part.arrays().items()}
        return found

    def restore(self, saved: Mapping[str, NDArray[Any]], prefix: str = "") -> None:
        """Take on what `arrays` gave for a struct that was built in the same way."""
        for name, array in self.arrays().items():
            if "." not in name:
                source = saved.get(prefix + name)
                if source is None or (source.dtype, source.shape) != (array.dtype, array.shape):
                    raise Error(f"the saved state does not fit this search, at {prefix}{name}")
                array[...] = source
        for name, part in self._members():
            part.restore(saved, f"{prefix}{name}.")

    def _members(self) -> Iterator[tuple[str, Struct]]:
        for name, place in _struct_fields(type(self)):
            if (part := _BY_ADDRESS.get(self._record_words[place])) and part.is_state:
                yield name, part


def to_word(value: Any, hint: Any, name: str) -> Any:
    """The number or the address by which native code knows a value.

    `name` is what a bounds check calls an array. With none, it is for code other than kernels.
    """
    if not isinstance(value, np.ndarray):
        return getattr(value, "address", value)
    is_array, dtype = _held_by(hint)
    if value.dtype != dtype or not value.flags.c_contiguous:
        raise TypeError(f"an array of {value.dtype} cannot stand for {hint}")
    return tagged(value, name) if is_array and name else value.ctypes.data


@for_each_type
def _held_by(hint: Any) -> tuple[bool, np.dtype[Any]]:
    """Whether an array or a struct is the former, and the type of its records."""
    is_array = kind_of(hint) is Kind.ARRAY
    return is_array, dtype_of(element_of(hint) if is_array else hint)
