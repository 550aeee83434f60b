"""A population with a rung for each size, which holds the fittest formula of about that size."""

from __future__ import annotations

import math

import numpy as np

from ...jit import Floats, Ints, Struct, kernel
from ...trees.pool import Pool, clear, put

RUNGS = 64
_EMPTY = -1


class Ladder(Struct):
    members: Pool
    holders: Ints
    """The member on each rung."""
    errors: Floats
    """The least error on each rung and those below it."""

    def __init__(self, members: Pool) -> None:
        super().__init__(
            members=members,
            holders=np.full(RUNGS, _EMPTY),
            errors=np.full(RUNGS, math.inf),
        )


@kernel
def rung_of(size: int) -> int:
    """Two sizes to a rung, and for large ones a twelfth of an octave."""
    return (size - 1) // 2 if size <= 64 else min(32 + int(12.0 * math.log2(size / 64)), RUNGS - 1)


@kernel
def error_to_beat(ladder: Ladder, size: int) -> float:
    return ladder.errors[rung_of(size)]


@kernel
def empty(ladder: Ladder) -> None:
    clear(ladder.members)
    for rung in range(RUNGS):
        ladder.holders[rung], ladder.errors[rung] = _EMPTY, math.inf


@kernel
def offer(ladder: Ladder, pool: Pool) -> None:
    """The pool's first program takes its rung if it is better than the holder."""
    rung, error, members = rung_of(pool.members[0].size), pool.members[0].error, ladder.members
    if ladder.holders[rung] == _EMPTY:
        ladder.holders[rung] = members.count
    elif error >= members.members[ladder.holders[rung]].error:
        return
    put(members, ladder.holders[rung], pool, 0)
    for higher in range(rung, RUNGS):
        ladder.errors[higher] = min(ladder.errors[higher], error)
