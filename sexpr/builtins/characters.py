"""The kinds and the letter case of characters, as the `str` methods of this Python have them.

A table of ranges is worked out for each builtin that a problem uses, and searched by bisection.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..emit.code import Code, routine
from ..emit.values import I32, I64, PTR, Val
from ..runtime.context import Context
from ..runtime.python import as_character
from ..types import BOOL, INT
from .registry import Effect, builtin, exported

_ASCII = 128
_SCANNED = 0x40000
"""Unicode has no letter, digit or space beyond its first four planes."""

_RANGE = np.dtype([("start", np.int32), ("value", np.int32)])


def _holds(method: str) -> NDArray[np.bool_]:
    """What a test such as `isupper` says of each code point."""
    characters = np.arange(_SCANNED, dtype=np.uint32).view("U1")
    holds: NDArray[np.bool_] = getattr(np.strings, method)(characters)
    return holds


def _moves(method: str) -> NDArray[np.int32]:
    """How far `upper` or `lower` moves each code point."""
    moves = np.zeros(_SCANNED, np.int32)
    for code in np.flatnonzero(_holds("islower") | _holds("istitle")).tolist():
        moves[code] = in_case(getattr(str, method), code) - code
    return moves


@cache
def _ranges(values_of: Callable[[str], NDArray[Any]], method: str) -> NDArray[Any]:
    """A range for each ASCII character, and then one for each run of equal values."""
    values = values_of(method)
    starts = np.union1d(np.arange(_ASCII + 1), np.flatnonzero(np.diff(values)) + 1)
    return np.array(list(zip(starts, values[starts], strict=True)), _RANGE)


@routine(I32, PTR, I64, I64)
def _value_at(code: Code, ranges: Val, count: Val, point: Val) -> None:
    """Give the value of the last range that starts at or before a number, read as unsigned."""
    with code.when(point.below(_ASCII), likely=True):
        code.give(ranges.item(2 * point + 1, I32))
    low, above = code.variable(_ASCII), code.variable(count)
    with code.loop() as done:
        code.jump_if(low.value + 1 >= above.value, done)
        middle = (low.value + above.value) >> 1
        is_before = point.below(ranges.item(2 * middle, I32).to(I64))
        low.value, above.value = (
            is_before.select(low.value, middle),
            is_before.select(middle, above.value),
        )
    code.give(ranges.item(2 * low.value + 1, I32))


def _look_up(code: Code, ranges: NDArray[Any], point: Val) -> Val:
    return _value_at(code, code.table(ranges), len(ranges), point)


def _emit_test(method: str, context: Context, point: Val) -> Val:
    return _look_up(context.code, _ranges(_holds, method), point).ne(0)


def _emit_case(method: str, context: Context, point: Val) -> Val:
    move = _look_up(context.code, _ranges(_moves, method), point)
    return point + (move.to(I64) << 32).signed_shift(32)


@exported
def is_character(test: Callable[[str], bool], code: int) -> bool:
    return isinstance(character := as_character(code), str) and test(character)


@exported
def in_case(change: Callable[[str], str], code: int) -> int:
    """A character stays as it is if its other case takes several, as that of ß does."""
    changed = change(character) if isinstance(character := as_character(code), str) else ""
    return ord(changed) if len(changed) == 1 else code


for _kind in ("upper", "lower", "alpha", "digit", "space"):
    builtin(
        f"char-{_kind}?",
        (INT,),
        BOOL,
        emit=partial(_emit_test, f"is{_kind}"),
        effects=Effect.HEAP,
        python=f"is_character(str.is{_kind}, {{}})",
    )

for _case in ("upper", "lower"):
    builtin(
        f"char-{_case}",
        (INT,),
        INT,
        emit=partial(_emit_case, _case),
        effects=Effect.HEAP,
        python=f"in_case(str.{_case}, {{}})",
    )
