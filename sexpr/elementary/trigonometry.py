"""sin, cos and tan. Each finds an angle within ±π/2 whose sine is wanted, for one polynomial."""

from __future__ import annotations

import math
from collections.abc import Callable

from llvmlite import ir

from ..emit.code import constant_bytes
from ..emit.values import F64, I32, I64, Val, constant
from .constants import INVERSE_PI_BITS, PI, SINE
from .tools import FRACTION_BITS, ROUNDER, clamp, flip_sign, fma, polynomial, subroutine

_HUGE = 2.0**42
"""Up to this size, three doubles of π reduce even the arguments nearest its multiples."""

_I128, _I192 = ir.IntType(128), ir.IntType(192)
_TABLE_BYTES = 147


@subroutine()
def sin(x: Val) -> Val:
    """Within 3 ulps, this is the sine of x."""
    rounded = fma(x, 1 / math.pi, ROUNDER)
    angle = _subtract_half_turns(x, rounded - ROUNDER, rounded)
    return _sine(_mend_huge(angle, x, quarter_turns=0))


@subroutine()
def cos(x: Val) -> Val:
    """Within 3 ulps, this is the cosine of x, found as the sine of |x| + π/2."""
    x = abs(x)
    rounded = fma(x, 1 / math.pi, 0.5) + ROUNDER
    angle = _subtract_half_turns(x, (rounded - ROUNDER) - 0.5, rounded)
    return _sine(_mend_huge(angle, x, quarter_turns=1))


@subroutine()
def tan(x: Val) -> Val:
    """Within 5 ulps, this is the tangent of x."""
    return sin(x) / cos(x)


def _sine(angle: Val) -> Val:
    # Rounding alone could carry a peak just past 1.
    return clamp(angle * polynomial(angle * angle, (1.0, *SINE)), 1.0)


def _subtract_half_turns(x: Val, count: Val, rounded: Val) -> Val:
    """x - count π (Cody and Waite), negated where the integer in `rounded` is odd."""
    for part in PI:
        x = fma(count, -part, x)
    return flip_sign(x, rounded.view(I64))


def _mend_huge(angle: Val, x: Val, quarter_turns: int) -> Val:
    turns = constant(x.builder, I64, quarter_turns)
    return _if_any(abs(x) > _HUGE, lambda: _reduce_lanes(angle, x, turns), angle)


@subroutine("noinline")
def _reduce_lanes(angle: Val, x: Val, quarter_turns: Val) -> Val:
    """`angle`, with the lanes of huge x put right. Those of infinite x are already NaN."""
    huge = (abs(x) > _HUGE) & (abs(x) < math.inf)

    def reduce() -> Val:
        lanes = [_reduce_exactly(x.lane(index), quarter_turns) for index in range(x.width)]
        return huge.select(_join(lanes, x), angle)

    return _if_any(huge, reduce, angle)


@subroutine("noinline")
def _reduce_exactly(x: Val, quarter_turns: Val) -> Val:
    """An angle with the sine of x + quarter_turns π/2, for huge x (Payne and Hanek)."""
    bits = x.view(I64)
    turns = _turns(abs(x).view(I64)) + (quarter_turns.to(_I128) << 126)
    # The top bit gives the sine's sign. The rest, reflected about a quarter turn, give its size.
    within_half = turns << 1
    reflected = within_half ^ within_half.signed_shift(127)
    high = (reflected >> 75).to(I64).to(F64)
    low = ((reflected >> 12).to(I64) & (2**63 - 1)).to(F64)
    angle = fma(high, PI[0] * 2.0**-53, fma(low, PI[0] * 2.0**-116, high * (PI[1] * 2.0**-53)))
    return flip_sign(angle, (turns >> 127).to(I64) ^ (bits >> 63))


def _turns(bits: Val) -> Val:
    """The first 128 bits of the fraction of x / 2π, given the bits of a positive x.

    Write x as an integer times 256ᵏ. The leading bytes of 1/π then give only whole turns, and the
    24 bytes after them give all the precision that any double needs.
    """
    exponent = (bits >> FRACTION_BITS) + 5  # so that its bias, 1075, becomes a multiple of 8
    significand = (bits & (2**FRACTION_BITS - 1)) | 2**FRACTION_BITS
    # The largest doubles read from byte 0. Small ones, whose results go unused, stay in the table.
    offset = (256 - (exponent >> 3)).min(_TABLE_BYTES - 24)
    table = constant_bytes(bits.builder.module, INVERSE_PI_BITS.to_bytes(_TABLE_BYTES, "little"))
    window = bits.wrap(table).at(offset).load(_I192)
    product: Val = window * (significand << (exponent & 7)).to(_I192)
    return (product >> 64).to(_I128)


def _if_any(condition: Val, rare: Callable[[], Val], usual: Val) -> Val:
    """`rare()` if the condition holds in any lane, and otherwise `usual`."""
    builder = condition.builder
    start = builder.block
    with builder.if_then(condition.mask().ne(0).ir, likely=False):
        value, end = rare(), builder.block
    merged = builder.phi(usual.type)
    merged.add_incoming(usual.ir, start)
    merged.add_incoming(value.ir, end)
    return usual.wrap(merged)


def _join(lanes: list[Val], model: Val) -> Val:
    if len(lanes) == 1:
        return lanes[0]
    vector = model.ir
    for index, lane in enumerate(lanes):
        vector = model.builder.insert_element(vector, lane.ir, I32(index))
    return model.wrap(vector)
