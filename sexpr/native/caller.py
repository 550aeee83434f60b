"""Calling one program again and again on single values, with as little as possible in between."""

from __future__ import annotations

import struct
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from ..abi import CANDIDATE, LANES, TABLE
from ..errors import Cause, Fault
from ..memory.addresses import address_of
from ..memory.table import Columns
from ..typed.problem import Limits
from ..types import BOOL, FLOAT, INT, Type
from .compiled import Compiled
from .session import BRIEF, Genome, Session

FORMATS: dict[Type, str] = {BOOL: "?7x", INT: "q", FLOAT: "d"}
"""The `struct` format of each type that a quick call can take or give, as one word."""


class _Words(Columns):
    """One case whose columns are neighbouring words. Lanes past it read garbage, harmlessly."""

    def __init__(self, compiled: Compiled, limits: Limits) -> None:
        super().__init__([], {}, 1, limits)
        self.words = np.zeros(len(compiled.job.columns) + LANES, np.int64)
        self._directory = address_of(self.words) + 8 * np.arange(len(self.words))
        self._record = np.zeros(1, TABLE)
        for name, value in vars(limits).items():
            if name in (TABLE.names or ()):
                self._record[name] = value
        self._record["count"] = 1
        self._record[["columns", "tails", "bits"]] = address_of(self._directory)

    def address(self, *, packed: bool) -> int:
        return address_of(self._record)


def quick_caller(
    compiled: Compiled,
    limits: Limits,
    program: Genome,
    types: Sequence[Type],
    slowly: Callable[..., Any],
) -> Callable[..., Any]:
    """A program as a function of its inputs. It leaves to `slowly` a long or concurrent call."""
    table = _Words(compiled, limits)
    session = Session(compiled, table, compiled.scratch(table, len(program[0])), {})
    results = np.zeros(len(types), np.int64)
    directory = address_of(results) + 8 * np.arange(len(types))
    candidate = session.load([program]).view(np.int64).data
    work_left = session.request["work_left"].data
    session.set(outputs=address_of(directory))
    write = _packing(each.type for each in compiled.job.columns).pack_into
    read = _packing(types).unpack_from
    score, address, single = compiled.code.score, session.address, len(types) == 1
    words, outputs = table.words.data, results.data
    cause = (CANDIDATE.names or ()).index("cause")
    idle = [(session, directory)]  # taking from a list is a lock that costs next to nothing

    def call(*inputs: Any) -> Any:
        try:
            taken = idle.pop()
        except IndexError:
            return slowly(*inputs)
        try:
            write(words, 0, *inputs)
            work_left[0] = BRIEF
            if score(address):
                return slowly(*inputs)
            if candidate[cause]:
                raise Fault(Cause(candidate[cause]))
            return read(outputs)[0] if single else read(outputs)
        finally:
            idle.append(taken)

    return call


def _packing(types: Iterable[Type]) -> struct.Struct:
    return struct.Struct("=" + "".join(FORMATS[type_] for type_ in types))
