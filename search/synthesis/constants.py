"""Working out the constant that a goal wants."""

from __future__ import annotations

import numpy as np

from sexpr.memory.columns import Decoder
from sexpr.types import FLOAT, INT, STRING, Type, erase

from .language import Language, Term
from .rows import Goal, Rows

_MOST_DIGITS = 6


def constant_for(rows: Rows, goal: Goal) -> Term | None:
    """A constant that meets a goal, if there is one that programs may hold."""
    words, base, language = rows.get(goal.values), erase(goal.type), rows.language
    if not language.can_hold_any(goal.type) or base not in (INT, FLOAT, STRING):
        return None
    if base == FLOAT:
        values, slack = words.view(float), rows.get(goal.tolerances).view(float)
        number = _roundest_float((values - slack).max(), (values + slack).min())
        return None if number is None else language.literal(goal.type, number)
    return None if rows.varies(goal) else literal_of(language, goal.type, int(words[0]))


def literal_of(language: Language, type_: Type, word: int) -> Term:
    """The constant for a stored Int or String."""
    [value] = Decoder().decode(np.array([word]), erase(type_))
    assert isinstance(value, int | str)
    return language.literal(type_, value)


def roundest_integer(low: int, high: int) -> int:
    """The number from `low` to `high` that is a multiple of the largest of 1, 5, 10, 50, …"""
    units = (int(factor * 10**power) for power in range(18, -1, -1) for factor in (10, 5, 1))
    return next(high // unit * unit for unit in units if high // unit * unit >= low)


def _roundest_float(low: float, high: float) -> float | None:
    """The number between two that has the fewest digits, if those are few."""
    numbers = (float(f"{(low + high) / 2:.{digits}g}") for digits in range(1, _MOST_DIGITS + 1))
    return next((number for number in (0.0, *numbers) if low <= number <= high), None)
