"""The scorer's calling convention: `int64 score(Request *)`, which returns a `Status`.

These record types are the one statement of the layout: numpy, numba and the compiler all read
them. An address of 0 means "none". The scorer keeps no state and trusts programs to be valid.
"""

import struct
from enum import IntEnum

import numpy as np

ADDRESS = np.int64

OPCODE = np.uint16
VALUE = np.int64
"""The constant beside each opcode: an Int, a Bool as 0 or 1, a Float's bits or a String's hash."""

LANES = 8
"""Errors are summed in this many interleaved totals, however many cases run at once."""

WORD_BITS = 64

BLOCK = 128
"""The words that each instruction works through before the next: cases, or runs of 64 bits."""

SEGMENT = 16_384
"""Errors are summed within runs of this many cases, and then the runs in order, so workers that
share out whole segments get the same total as one."""


class Status(IntEnum):
    DONE = 0
    CANCELLED = 1  # by the flag, or by `work_left`; the candidates' results mean nothing
    HOST_FAILED = 2  # a Python function raised; `Session.check` raises it again
    NO_ROOM = 3  # a program is larger than the scratch was made for


CANDIDATE = np.dtype(
    [
        ("start", np.int64),  # in: where the program begins in `ops` and `values`
        ("size", np.int64),  # in: its nodes, over all branches
        ("error", np.float64),  # the weighted total; infinite when abandoned
        ("hits", np.int64),
        ("faults", np.int64),  # the cases that faulted
        ("cause", np.int64),  # the `Cause` of the first of them, or 0
        ("abandoned", np.int64),  # 1 when it passed a bound; other results mean nothing
        ("work", np.int64),  # the nodes run and steps taken, where cases run one at a time
        ("unreached", np.int64),  # node i of n has bit 64i // n; if set, no case ran any such node
    ],
    align=True,
)

REQUEST = np.dtype(
    [
        ("ops", ADDRESS),  # OPCODE[]
        ("values", ADDRESS),  # VALUE[]; read only at ephemeral leaves
        ("candidates", ADDRESS),  # CANDIDATE[count]; a batch shares the work of equal subtrees
        ("count", np.int64),
        ("bound", np.float64),  # a candidate is abandoned if its error is above this
        ("most_work", np.int64),  # if not 0, one whose work or steps pass this is abandoned too
        ("focus", np.int64),  # 0, or k to run only the k-th output, and take the others as expected
        ("errors", ADDRESS),  # out: float64[count, cases], each case's unweighted error
        ("nearness", np.int64),  # 1 to cut those, but not the total, where a wrong output is near
        ("misses", ADDRESS),  # out: uint64[count, ceil(cases / 64)], a bit for each case not hit
        ("outputs", ADDRESS),  # out: ADDRESS[result branches], each of a column [count, cases]
        ("cancel", ADDRESS),  # int64; another thread sets it to stop the scorer
        ("work_left", np.int64),  # in and out: it cancels below 0; roughly in nanoseconds
        ("application", ADDRESS),  # an APPLICATION to carry out, in place of scoring
        # A `Session` fills in the rest.
        ("table", ADDRESS),  # TABLE
        ("first", np.int64),  # the cases to score: `first` is a multiple of SEGMENT
        ("below", np.int64),
        ("scratch", ADDRESS),
        ("largest", np.int64),  # the most nodes that the scratch has room for
        ("texts", ADDRESS),  # the buckets of the vocabulary's `Texts`
        ("host", ADDRESS),  # Status host(cell *): an event, and after it the cells of its values
    ],
    align=True,
)

FAULT = 0x7FF4_A5C3_9E37_79B9
"""What a stored column holds where there is no value. It is no address and no finite Float."""

FLOAT_SHIFT = 20
"""Stored Floats count as equal if they differ only in this many of their last bits."""

APPLICATION = np.dtype(
    [
        # The first candidate is one tree, to be run for each row from `first` to `below`.
        ("first", np.int64),
        ("below", np.int64),
        ("is_linked", np.int64),  # 1 if it differs from the last only in its columns' addresses
        ("cases", ADDRESS),  # int64[]: the case whose inputs each row has, if any are read
        ("tag", np.int64),  # of the tree's type
        ("results", ADDRESS),  # out: int64[], a word or FAULT for each row
        ("wanted", ADDRESS),  # int64[]: any other result counts as a fault
        ("tolerances", ADDRESS),  # float64[]: how far a Float may be from the one wanted
        ("most_faults", np.int64),  # it stops after one more than this
        ("faults", np.int64),  # out
        ("steps", np.int64),  # the limit on a row's steps, and on its memory
        ("room", np.int64),  # the most bytes that a row's result may add to the heap
        ("heap_start", ADDRESS),
        ("heap", ADDRESS),  # in and out: the first free byte
        ("heap_end", ADDRESS),
        ("work", np.int64),  # in and out: the nodes run, steps taken and elements stored
        ("row", np.int64),  # out: the row at which it stopped
        ("columns", np.int64),  # scratch
    ],
    align=True,
)

TABLE = np.dtype(
    [
        ("count", np.int64),
        ("columns", ADDRESS),  # ADDRESS[]: inputs, outputs, weights, tolerances and fault errors
        ("tails", ADDRESS),  # likewise, but valid only in the last block, and padded past its end
        ("bits", ADDRESS),  # likewise, each Bool column packed a bit a case, and padded
        ("tolerance", np.float64),  # unless each case has its own
        ("divisor", np.float64),  # of a total over all the cases: the count for a mean, else 1
        ("seed", np.int64),  # of the builtins that draw samples
        ("loop", np.int64),
        ("loops", np.int64),
        ("calls", np.int64),
        ("steps", np.int64),
        ("memory", np.int64),
    ],
    align=True,
)

DIFFERENTIATION = np.dtype(
    [
        ("function", np.int64),  # its place in the list that was compiled
        ("count", np.int64),  # the rows: a multiple of LANES
        ("columns", ADDRESS),  # float64[]: the operands; out: the value, then each derivative
        ("stride", np.int64),  # from one column to the next, in numbers
    ],
    align=True,
)
"""What the compiler's other entry takes, which gives a function's values and derivatives."""


_DOUBLE, _WORD = struct.Struct("d"), struct.Struct("q")


def word_of(value: bool | int | float | None) -> int:
    """A plain value as a VALUE, which is also the payload of a cell that holds it."""
    return int(_WORD.unpack(_DOUBLE.pack(value))[0] if isinstance(value, float) else value or 0)


def float_of(word: int) -> float:
    return float(_DOUBLE.unpack(_WORD.pack(word))[0])
