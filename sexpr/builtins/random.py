"""Draws for `sample`. Stored problems rely on these exact streams: never change one."""

from __future__ import annotations

import math

from llvmlite import ir

from .. import elementary
from ..emit.values import F64, I64, Val
from ..runtime.context import Context
from ..runtime.vectors import Elements
from ..types import FLOAT, INT, Vector
from .registry import Effect, T, Trait, builtin
from .vectors import exchange

DRAWS = Effect.HEAP | Effect.RANDOM

_GOLDEN_GAMMA = 0x9E3779B97F4A7C15
_I128 = ir.IntType(128)


def start_stream(context: Context, seed: Val, case: Val) -> None:
    """Give each case a stream of its own, so that no case depends on another."""
    context.registers["random"] = _mix(_mix(seed + _GOLDEN_GAMMA) + case * _GOLDEN_GAMMA)


def _mix(state: Val) -> Val:
    """The output function of SplitMix64 (Steele, Lea and Flood, 2014)."""
    state = (state ^ state >> 30) * 0xBF58476D1CE4E5B9
    state = (state ^ state >> 27) * 0x94D049BB133111EB
    return state ^ state >> 31


def _bits(context: Context) -> Val:
    context.note_change()
    context.registers["random"] += _GOLDEN_GAMMA
    return _mix(context.registers["random"])


def _fraction(context: Context) -> Val:
    return (_bits(context) >> 11).to(F64) * 2.0**-53


def _up_to(context: Context, most: Val) -> Val:
    return (_bits(context).to(_I128) * (most.to(_I128) + 1) >> 64).to(I64)


def uniform_int(context: Context, a: Val, b: Val) -> Val:
    return a.min(b) + _up_to(context, a.max(b) - a.min(b))


def uniform_float(context: Context, low: Val, high: Val) -> Val:
    return low + (high - low) * _fraction(context)


def normal(context: Context, mean: Val, deviation: Val) -> Val:
    """Draw from a normal distribution, by Box and Muller's transform."""
    radius = (-2.0 * elementary.log(1.0 - _fraction(context))).intrinsic("sqrt")
    return mean + deviation * radius * elementary.cos(math.tau * _fraction(context))


def choice(context: Context, options: Elements) -> Val:
    return options.checked(_up_to(context, options.length - 1)).value


def shuffle(context: Context, vector: Elements) -> Val:
    shuffled = vector.slice(0, vector.length)
    with context.code.count(shuffled.length - 1, 0, -1) as last:
        exchange(shuffled[last], shuffled[_up_to(context, last)])
    return shuffled.address


builtin("uniform", (INT, INT), INT, emit=uniform_int, effects=DRAWS)
builtin("uniform", (FLOAT, FLOAT), FLOAT, emit=uniform_float, effects=DRAWS)
builtin("normal", (FLOAT, FLOAT), FLOAT, emit=normal, effects=DRAWS)
builtin("choice", (Vector(T),), T, emit=choice, effects=DRAWS, traits=Trait.GATHERS)
builtin("shuffle", (Vector(T),), Vector(T), emit=shuffle, effects=DRAWS | Effect.ALLOCATES)
