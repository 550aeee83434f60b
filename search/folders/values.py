"""Dataclasses to strict JSON and back. What is read is checked against their annotations."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

import numpy as np

from sexpr import Error

from ..settings.annotations import convert
from ..settings.spec import Settings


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
    """Read back what `encode` gave. A value that does not fit raises ValueError or the like."""
    try:
        return convert(value, hint)
    except Error as cause:  # from a SPEC, in a text that the user has not seen
        raise ValueError(cause) from None
