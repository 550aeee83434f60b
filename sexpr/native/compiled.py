"""A job as machine code, and the scratch that running it needs."""

from __future__ import annotations

from itertools import accumulate

import numpy as np

from ..abi import LANES
from ..errors import Error
from ..jit.machine_code import NativeCode
from ..lower.facts import Facts
from ..lower.job import Job
from ..lower.scratch import SCRATCH, Demand, Regions
from ..lower.shape import Shape, choose_shape
from ..memory.addresses import address_of, array_at
from ..memory.table import Columns
from .lowering_cache import lowered_text

_LINE = 64


class Scratch:
    """The working memory of one thread.

    Most of it is never touched, and so takes no real memory.
    """

    def __init__(self, regions: Regions, demand: Demand) -> None:
        self.demand = demand
        sizes = [regions[name](demand) if name in regions else 0 for name in SCRATCH.names or ()]
        *starts, end = accumulate(_whole_lines(size) for size in [SCRATCH.itemsize, *sizes])
        try:
            self._memory = np.empty(end + 2 * _LINE, np.uint8)  # to align it, and to end in zeros
        except (MemoryError, ValueError):
            message = f"these limits need {end >> 20:,} MB of address space; lower them"
            raise Error(message) from None
        self.address = _whole_lines(address_of(self._memory))
        words, offsets = array_at(self.address, np.int64, (end + _LINE) // 8), np.array(starts)
        words[offsets // 8] = words[offsets // 8 + 1] = 0
        words[: len(starts)] = self.address + offsets


class Compiled:
    """A job's machine code. `width` sets the lanes, to check the compiler; 1 forces scalar code."""

    def __init__(self, job: Job, width: int | None = None) -> None:
        self.job, facts = job, Facts(job)
        self.shape = Shape.SCALAR if width == 1 else choose_shape(facts)
        text, self._regions = lowered_text(facts, self.shape, width or LANES)
        self.code = NativeCode(text)

    def scratch(self, table: Columns, largest: int) -> Scratch:
        return Scratch(self._regions, Demand(largest, table.limits, table.image.bytes))


def _whole_lines(size: int) -> int:
    return -(-size // _LINE) * _LINE
