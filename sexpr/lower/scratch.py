"""The memory that a caller lends to generated code: a record of addresses, and the regions."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from ..abi import ADDRESS
from ..typed.problem import Limits

SCRATCH = np.dtype(
    [
        # Every shape.
        ("tallies", ADDRESS),  # a TALLY for each candidate being scored
        ("case_errors", ADDRESS),  # of the block being tallied
        ("case_misses", ADDRESS),  # likewise, a bit for each case
        # A case at a time.
        ("registers", ADDRESS),  # REGISTERS
        ("nodes", ADDRESS),  # the linked program, as its `Layout` says
        ("roots", ADDRESS),  # the offset in `nodes` of each branch
        ("constants", ADDRESS),  # where its constant subtrees start, until they have run
        ("outcomes", ADDRESS),  # OUTCOMES
        ("stack", ADDRESS),  # frames
        ("stack_end", ADDRESS),  # frames too, but no recursive call starts from here
        ("arena", ADDRESS),  # the vectors of one case
        ("exchange", ADDRESS),  # an event for the host, and its cells
        ("answers", ADDRESS),  # the last of each primitive that is memoized
        ("columns", ADDRESS),  # a LEAF for each column of an application
        # Lanes and bits.
        ("code", ADDRESS),  # the linked instructions
        ("operands", ADDRESS),  # the linker's stack
        ("addresses", ADDRESS),  # of the block of values that each operand names
        ("addressed", ADDRESS),  # how many slots are among those so far
        ("slots", ADDRESS),  # blocks of values
        ("calls", ADDRESS),  # a CALL for each branch
        ("seen", ADDRESS),  # a hash table of instructions, for sharing them
        ("free", ADDRESS),  # a stack of slots to use again
    ]
)
"""The address of each region.

They lie in this order, and each that is not empty starts with two zero words.
"""


class Demand(NamedTuple):
    largest: int
    """The number of nodes in the largest program."""
    limits: Limits
    case_bytes: int
    """The bytes that are enough for a copy of any one case."""

    def covers(self, largest: int, limits: Limits, case_bytes: int) -> bool:
        return largest <= self.largest and limits == self.limits and case_bytes <= self.case_bytes


Regions: TypeAlias = dict[str, Callable[[Demand], int]]
"""The size in bytes of each region."""
