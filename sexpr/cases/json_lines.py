"""Cases from JSON Lines: on each line, an object with a key for each name, or a list in order."""

from __future__ import annotations

import io
import json
import math
from collections.abc import Sequence
from functools import cache
from typing import Any

from ..errors import Error
from ..memory.columns import Column, as_column
from ..syntax.names import nearest
from ..typed.expressions import Variable
from ..types import Compound, Enumeration, Newtype, Type, Value
from .data import titles_for
from .values import to_value

_SHAPE = "each line must hold one whole case"


def read_json_lines(
    data: bytes, file_name: str, variables: Sequence[Variable], most: int
) -> dict[Variable, Column]:
    """A column for each variable. Reading stops once there are more than `most` cases."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as bad:
        line = bad.object.count(b"\n", 0, bad.start) + 1
        raise Error(f"{file_name}, line {line}, is not UTF-8; save it as UTF-8") from None
    reader = _Reader(variables)
    rows: list[list[Value]] = []
    for number, content in enumerate(io.StringIO(text, newline=None), 1):
        try:
            rows += [reader.row(content)] if content.strip() else []
        except Error as cause:
            raise Error(f"{file_name}, line {number}: {cause}") from None
        if len(rows) > most:
            break
    if not rows:
        raise Error(f"{file_name} holds no cases")
    return {v: as_column([row[k] for row in rows], v.type) for k, v in enumerate(variables)}


class _Reader:
    def __init__(self, variables: Sequence[Variable]) -> None:
        self.variables = variables
        self.titles = cache(self._titles)
        self.decoder = json.JSONDecoder(
            object_pairs_hook=_without_repeats, parse_float=_finite, parse_constant=_finite
        )

    def row(self, line: str) -> list[Value]:
        typed = zip(self._values(line), self.variables, strict=True)
        return [to_value(_with_labels(each, v.declared), v.declared, v.name) for each, v in typed]

    def _titles(self, keys: tuple[str, ...]) -> list[str]:
        """The key of each variable."""
        found = titles_for(keys, required=(), optional=self.variables)
        for name in (variable.name for variable in self.variables if variable not in found):
            others = [key for key in keys if key not in found.values()]
            hint = f"; did you mean `{close}`?" if (close := nearest(name, others)) else ""
            raise Error(f"the key `{name}` is missing{hint}")
        return list(found.values())

    def _values(self, line: str) -> list[Any]:
        try:
            case = self.decoder.decode(line.strip())
        except json.JSONDecodeError as bad:
            column = bad.pos + len(line) - len(line.lstrip()) + 1
            raise Error(f"this is not JSON at column {column} ({bad.msg}); {_SHAPE}") from None
        except (RecursionError, ValueError):
            raise Error("this is nested too deeply, or a number in it is too long") from None
        if isinstance(case, dict):
            return [case[key] for key in self.titles(tuple(case))]
        if not isinstance(case, list) or len(case) != len(self.variables):
            names = ", ".join(variable.name for variable in self.variables)
            raise Error(f"expected an object or a list with {names}; {_SHAPE}")
        return case


def _with_labels(value: Any, type_: Type) -> Any:
    """The value with each enum member as its name, even one that JSON writes as a number."""
    if isinstance(type_, Newtype):
        return _with_labels(value, type_.base)
    if isinstance(type_, Enumeration) and isinstance(value, int | float):
        return json.dumps(value)
    if isinstance(type_, Compound) and isinstance(value, list) and type_.has_labels:
        return [_with_labels(part, each) for each, part in type_.typed(value)]
    return value


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if key in fields:
            raise Error(f"the key `{key}` is given twice")
        fields[key] = value
    return fields


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise Error(f"{text} is not a finite number; fill it or drop its line")
    return number
