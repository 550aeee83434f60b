"""Which programs have been tried lately, so that none is scored twice."""

from __future__ import annotations

import numpy as np

from ..jit import Ints, Struct, kernel
from .fingerprints import fingerprint
from .pool import Pool
from .tree import program

_SLOTS = 1 << 16


class Seen(Struct):
    marks: Ints
    era: int
    """Raising it forgets them all."""

    def __init__(self) -> None:
        super().__init__(marks=np.zeros(_SLOTS, np.int64))


@kernel
def keep_if_new(seen: Seen, pool: Pool) -> bool:
    """Drop the pool's last member if it has been seen."""
    low, high = fingerprint(program(pool, pool.count - 1))
    slot, mark = low & _SLOTS - 1, high ^ seen.era
    if seen.marks[slot] == mark:
        pool.count -= 1
        pool.used = pool.members[pool.count].start
        return False
    seen.marks[slot] = mark
    return True
