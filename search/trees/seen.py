"""Which programs have been tried lately, so that none is scored twice."""

from __future__ import annotations

from ..jit import kernel
from .fingerprints import Fingerprint, FingerprintTable, fingerprint, insert
from .pool import Pool
from .tree import program

_SLOTS = 1 << 14


class Seen(FingerprintTable):
    era: int
    """A number that is mixed into every key, so that raising it forgets all the programs."""

    def __init__(self) -> None:
        super().__init__(_SLOTS)


@kernel
def keep_if_new(seen: Seen, pool: Pool) -> bool:
    """Drop the pool's last member if it has been seen. True if it is new, and so is kept."""
    low, high = fingerprint(program(pool, pool.count - 1))
    if insert(seen, Fingerprint(low, high ^ seen.era)).is_new:
        return True
    pool.count -= 1
    pool.used = pool.members[pool.count].start
    return False
