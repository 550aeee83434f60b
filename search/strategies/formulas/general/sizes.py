"""A population that holds the fittest formula in each bin of sizes."""

from __future__ import annotations

import math

import numpy as np

from ....jit import Floats, Ints, Struct, kernel
from ....trees.pool import Pool, clear, put
from ....trees.tree import cost_of

BINS = 64
_EMPTY = -1


class SizeArchive(Struct):
    members: Pool
    holders: Ints
    """The index of the member in each bin."""
    errors: Floats
    """The least error in each bin and those below it."""

    def __init__(self, members: Pool) -> None:
        super().__init__(
            members=members,
            holders=np.full(BINS, _EMPTY),
            errors=np.full(BINS, math.inf),
        )


@kernel
def bin_of(size: int) -> int:
    """The bin of a size. Each holds two small sizes, or a twelfth of an octave of large ones."""
    return (size - 1) // 2 if size <= 64 else min(32 + int(12.0 * math.log2(size / 64)), BINS - 1)


@kernel
def error_to_beat(by_size: SizeArchive, size: int) -> float:
    return by_size.errors[bin_of(size)]


@kernel
def empty(by_size: SizeArchive) -> None:
    clear(by_size.members)
    for size_bin in range(BINS):
        by_size.holders[size_bin], by_size.errors[size_bin] = _EMPTY, math.inf


@kernel
def offer(by_size: SizeArchive, pool: Pool) -> None:
    """The pool's first program takes its bin if it is better than the holder."""
    size_bin, error, members = bin_of(cost_of(pool, 0)), pool.members[0].error, by_size.members
    if by_size.holders[size_bin] == _EMPTY:
        by_size.holders[size_bin] = members.count
    elif error >= members.members[by_size.holders[size_bin]].error:
        return
    put(members, by_size.holders[size_bin], pool, 0)
    for higher in range(size_bin, BINS):
        by_size.errors[higher] = min(by_size.errors[higher], error)
