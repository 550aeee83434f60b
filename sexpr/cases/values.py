"""Check Python values against declared types on their way in, and name enum members going out."""

import reprlib
from collections.abc import Mapping, Set
from typing import Any

import numpy as np

from ..errors import Error
from ..memory.columns import Column, as_column, column_dtype
from ..syntax.numerals import Unreadable
from ..types import ANY, Type, Value, erase
from ..types.base import without_numpy


def to_value(given: object, type_: Type, name: str) -> Value:
    try:
        return type_.from_python(without_numpy(given), depth=0)
    except (Unreadable, OverflowError, ValueError):
        raise Error(f"{name} must be {type_.description}, not {reprlib.repr(given)}") from None


def to_column(given: Any, type_: Type, name: str) -> Column:
    """A caller's values as a column of the type. An array that already is one is not copied."""
    if isinstance(given, str | bytes | Mapping | Set) or not hasattr(given, "__len__"):
        raise Error(f"{name} must be a column of values, not {reprlib.repr(given)}")
    if type(given) is not np.ndarray and np.ma.is_masked(given):
        raise Error(f"{name} has masked values; fill them or drop their rows")
    if hasattr(given, "__array__"):
        given, dtype = np.asarray(given), column_dtype(type_)
        if given.ndim == 0 or (dtype and given.ndim > 1):
            raise Error(f"{name} must have one dimension, but its shape is {given.shape}")
        if dtype and np.can_cast(given.dtype, dtype) and not type_.has_labels:
            return np.ascontiguousarray(given, dtype)
        if dtype and given.dtype != object:  # labels and truths repeat, and each is read once
            _, firsts, places = np.unique(given, return_index=True, return_inverse=True)
            distinct = [to_value(given[row], type_, f"{name}[{row}]") for row in firsts]
            return as_column(distinct, type_)[places]
    values = [to_value(item, type_, f"{name}[{row}]") for row, item in enumerate(given)]
    return as_column(values, type_)


def is_column(given: object, type_: Type) -> bool:
    """Whether an argument holds a value for each of several cases."""
    if not isinstance(given, type) and (dimensions := getattr(given, "ndim", 0)):
        return dimensions > type_.dimensions or getattr(given, "dtype", None) == object  # noqa: E721
    return isinstance(given, list | tuple | range) and not type_.dimensions and erase(type_) != ANY


def labelled(value: Any, type_: Type) -> Any:
    """The value as a caller sees it: with each enum member in it as its name."""
    return type_.to_python(value)


def labelled_column(column: Column, type_: Type) -> Column:
    """The column as a caller sees it."""
    if not type_.has_labels:
        return column
    if column.dtype != object:
        numbers, places = np.unique(column, return_inverse=True)
        return np.array([*map(type_.to_python, numbers.tolist())], object)[places]
    return np.fromiter(map(type_.to_python, column.tolist()), object, len(column))
