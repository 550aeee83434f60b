"""Check Python values against declared types on their way in, and name enum members going out."""

import reprlib
from collections.abc import Mapping, Set
from numbers import Integral, Real
from typing import Any

import numpy as np

from ..errors import Error
from ..memory.columns import Column, as_column
from ..syntax.reader import INT_RANGE
from ..tables.cells import DEEPEST, member_number
from ..tables.numerals import Unreadable
from ..typed.types import ANY, BOOL, FLOAT, INT, STRING, UNIT, Distinct, Type, Value, Vector, erase

_DTYPES: dict[Type, type] = {BOOL: np.bool_, INT: np.int64, FLOAT: np.float64}


def to_value(given: object, type_: Type, name: str) -> Value:
    try:
        return _fit(given, type_, depth=0)
    except (Unreadable, OverflowError, ValueError):
        raise Error(f"{name} must be {_describe(type_)}, not {reprlib.repr(given)}") from None


def to_column(given: Any, type_: Type, name: str) -> Column:
    """A column of the type. An array that already is one is not copied."""
    if isinstance(given, str | bytes | Mapping | Set) or not hasattr(given, "__len__"):
        raise Error(f"{name} must be a column of values, not {reprlib.repr(given)}")
    if type(given) is not np.ndarray and np.ma.is_masked(given):
        raise Error(f"{name} has masked values; fill them or drop their rows")
    if hasattr(given, "__array__"):
        given = np.asarray(given)
        dtype = _DTYPES.get(erase(type_))
        if given.ndim == 0 or (dtype and given.ndim > 1):
            raise Error(f"{name} must have one dimension, but its shape is {given.shape}")
        if dtype and np.can_cast(given.dtype, dtype) and not has_labels(type_):
            return np.ascontiguousarray(given, dtype)
        if dtype and given.dtype != object:  # labels and truths repeat, and each is read once
            _, firsts, places = np.unique(given, return_index=True, return_inverse=True)
            distinct = [to_value(given[row], type_, f"{name}[{row}]") for row in firsts]
            return as_column(distinct, type_)[places]
    values = [to_value(item, type_, f"{name}[{row}]") for row, item in enumerate(given)]
    return as_column(values, erase(type_))


def is_column(given: object, type_: Type) -> bool:
    """Whether an argument holds a value for each of several cases."""
    base, depth = erase(type_), 0
    while isinstance(base, Vector):
        base, depth = base.element, depth + 1
    if not isinstance(given, type) and (dimensions := getattr(given, "ndim", 0)):
        return dimensions > depth or getattr(given, "dtype", None) == object  # noqa: E721
    return isinstance(given, list | tuple | range) and depth == 0 and base != ANY


def labelled(value: Any, type_: Type) -> Any:
    """The value with each enum member in it as its name."""
    match type_:
        case Distinct(members=()):
            return labelled(value, type_.base)
        case Distinct(members=members):
            return members[value] if 0 <= value < len(members) else value
        case Vector(element):
            return [labelled(item, element) for item in value]
    return value


def labelled_column(column: Column, type_: Type) -> Column:
    if not has_labels(type_):
        return column
    if column.dtype != object:
        numbers, places = np.unique(column, return_inverse=True)
        return np.array([labelled(number, type_) for number in numbers.tolist()], object)[places]
    return np.fromiter((labelled(value, type_) for value in column.tolist()), object, len(column))


def has_labels(type_: Type) -> bool:
    match type_:
        case Distinct():
            return bool(type_.members) or has_labels(type_.base)
        case Vector(element):
            return has_labels(element)
    return False


def _fit(given: object, type_: Type, depth: int) -> Value:
    if isinstance(given, np.ndarray | np.generic):
        if given.dtype.kind in "mM":
            raise Unreadable
        given = given.tolist()
    match type_, given:
        case Distinct(base=base, members=()), _:
            return _fit(given, base, depth)
        case Distinct() as enum, str():
            return member_number(given, enum)
        case Distinct(members=members), int() if 0 <= given < len(members):
            return int(given)
        case Vector(element), list() | tuple() | range() if depth < DEEPEST:
            return [_fit(item, element, depth + 1) for item in given]
        case _, list() | tuple() if type_ == ANY:
            return _fit(given, Vector(ANY), depth)
        case _, None | bool() if type_ == ANY:
            return given if depth else given or None  # in a vector, false shows the type to be Bool
        case _, None if type_ == UNIT:
            return None
        case _, str() if type_ in (STRING, ANY):
            return str(given)
        case _, Real() if type_ == BOOL and given in (0, 1):
            return bool(given)
        case _, Real() if type_ == INT or (type_ == ANY and isinstance(given, Integral)):
            if (whole := int(given.__trunc__())) == given and whole in INT_RANGE:
                return whole
        case _, Real() if type_ in (FLOAT, ANY):
            return float(given)
    raise Unreadable


def _describe(type_: Type) -> str:
    if isinstance(type_, Distinct) and type_.members:
        return f"one of {', '.join(type_.members[:20])}"
    return f"of type {type_}" + (" (a whole number of 64 bits)" if type_ == INT else "")
