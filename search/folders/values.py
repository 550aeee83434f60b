"""Dataclasses to strict JSON and back. What is read is checked against their annotations."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import numpy as np

from sexpr import Error

from ..jit.structs import hints_of
from ..settings.spec import Settings, checked

_NOT_FINITE = ("inf", "-inf", "nan")


def encode(value: Any) -> Any:
    match value:
        case float():
            return value if math.isfinite(value) else str(value)
        case int() | str() | None:
            return value
        case Settings():
            return str(value)
        case np.ndarray():
            return value.tolist() if np.isfinite(value).all() else encode(value.tolist())
        case Mapping():
            return {key: encode(item) for key, item in value.items()}
        case list() | tuple():
            return list(map(encode, value))
    return {field.name: encode(getattr(value, field.name)) for field in fields(value)}


def decode(hint: Any, value: Any) -> Any:
    """Raises ValueError, TypeError or the like if the value does not fit. Ignores unknown keys."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        (kind,) = (option for option in arguments if option is not NoneType)
        return None if value is None else decode(kind, value)
    if origin is tuple:
        return tuple(decode(arguments[0], item) for item in _of_type(list, value))
    if origin is Mapping:
        return {key: decode(arguments[1], item) for key, item in _of_type(dict, value).items()}
    if origin in (Annotated, Literal) or (isinstance(hint, type) and issubclass(hint, Settings)):
        try:
            return checked(value, hint, "a setting")
        except Error as cause:
            raise ValueError(cause) from None
    if is_dataclass(hint):
        known = {name: kind for name, kind in hints_of(hint).items() if name in value}
        return hint(**{name: decode(kind, value[name]) for name, kind in known.items()})  # type: ignore[operator]
    if hint is Any:
        return value
    if hint is float:
        return float(value) if value in _NOT_FINITE else _of_type(float, value, int)
    if origin:
        return _array(hint, value)
    return _of_type(hint, value)


def _array(hint: Any, value: Any) -> Any:
    is_real = "float64" in str(hint)
    numbers = [decode(float, x) if type(x) is str else x for x in value] if is_real else value
    array = np.array(_of_type(list, numbers))
    if array.ndim != 1:
        raise ValueError("expected a list of numbers")
    return array.astype(np.float64 if is_real else np.int64, casting="safe")


def _of_type(kind: type, value: Any, *others: type) -> Any:
    if type(value) not in (kind, *others):
        raise ValueError(f"expected {kind.__name__}, not {str(value)[:40]!r}")
    return value
