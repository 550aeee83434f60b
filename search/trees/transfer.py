"""Moving programs between Python and pools, many in one native call."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from sexpr import Problem, Program
from sexpr.abi import OPCODE, VALUE

from ..jit import Ints, Shorts, Struct, kernel
from ..jit.kernels import compile_now
from .pool import Pool
from .space import Space, load
from .tree import Tree, program, size

_MOST_REMEMBERED = 100_000
_OP_BYTES, _VALUE_BYTES = np.dtype(OPCODE).itemsize, np.dtype(VALUE).itemsize


class Transfer(Struct):
    """Programs end to end, in arrays that both Python and kernels can reach quickly.

    Python calls `write` and a kernel `admit`; or a kernel calls `export` and Python `read`.
    """

    is_state = False

    space: Space
    ops: Shorts
    values: Ints
    edges: Ints
    """Where each program starts, and where the last ends."""
    holes: Ints

    def __init__(self, space: Space) -> None:
        """It starts with room for any two programs within the limits."""
        super().__init__(space=space)
        self._has_values = space.has_values
        self._unchanged: set[tuple[int, int]] = set()
        """Nodes that `problem.program` leaves as they are. It makes some constants literals."""
        self._allocate(2, 2 * space.largest)

    @staticmethod
    def compile() -> None:
        compile_now(_admit_all, _export_all)

    def write(self, programs: Sequence[Program]) -> int:
        """Hold these programs of the problem, and give the number of their nodes."""
        codes = [each.code for each in programs]
        ops = b"".join([ops for ops, _ in codes])
        nodes = len(ops) // _OP_BYTES
        self._reserve(len(codes), nodes)
        self._ops[: len(ops)] = ops
        if self._has_values:
            self._values[: nodes * _VALUE_BYTES] = b"".join([values for _, values in codes])
        edges = self._edges
        edges[1] = end = 0
        for number, (ops, _) in enumerate(codes, 1):
            edges[number] = end = end + len(ops) // _OP_BYTES
        return nodes

    def read(self, problem: Problem, slot: int) -> Program:
        start, end = self._edges[slot], self._edges[slot + 1]
        ops = self._ops[start * _OP_BYTES : end * _OP_BYTES]
        if not self._has_values:
            return Program(problem, ops.tobytes(), bytes((end - start) * _VALUE_BYTES))
        values = self._values[start * _VALUE_BYTES : end * _VALUE_BYTES]
        if self._unchanged.issuperset(zip(ops.cast("H"), values.cast("q"), strict=True)):
            return Program(problem, ops.tobytes(), values.tobytes())
        found = problem.program(np.frombuffer(ops, OPCODE), np.frombuffer(values, VALUE))
        if len(self._unchanged) > _MOST_REMEMBERED:
            self._unchanged.clear()
        self._unchanged.update(zip(found.ops.tolist(), found.values.tolist(), strict=True))
        return found

    def fill(self, pool: Pool, programs: Sequence[Program]) -> list[bool]:
        """Make a pool hold, unscored, those programs that a search may have. Says which do."""
        admitted = np.zeros(len(programs), np.int64)
        pool.used = pool.count = 0
        pool.wanted = self.write(programs)
        pool.make_room()
        _admit_all(self, pool, admitted, len(programs))
        return list(map(bool, admitted))

    def programs_of(self, problem: Problem, pool: Pool) -> list[Program]:
        self._reserve(pool.count, int(pool.scores["size"].sum()))
        _export_all(self, pool)
        return [self.read(problem, slot) for slot in range(pool.count)]

    def _reserve(self, count: int, nodes: int) -> None:
        if count >= len(self._edges) or nodes * _OP_BYTES > len(self._ops):
            self._allocate(max(2 * count, 2), 2 * max(nodes, self.space.largest))

    def _allocate(self, count: int, nodes: int) -> None:
        self.ops = ops = np.empty(nodes, OPCODE)
        self.values = values = np.empty(nodes if self._has_values else 0, VALUE)
        self.edges = edges = np.zeros(count + 1, np.int64)
        self.holes = np.empty(nodes, np.int64)
        self._ops, self._values = ops.view(np.uint8).data, values.view(np.uint8).data
        self._edges = edges.data


@kernel
def admit(transfer: Transfer, slot: int, pool: Pool) -> bool:
    """Add a program that Python wrote to a pool, unless a search may not have it."""
    start, end = transfer.edges[slot], transfer.edges[slot + 1]
    return load(transfer.space, pool, transfer.ops, transfer.values, start, end, transfer.holes)


@kernel
def is_empty(transfer: Transfer) -> bool:
    return transfer.edges[1] == 0


@kernel
def export(transfer: Transfer, slot: int, tree: Tree) -> None:
    """Put a whole program where Python can read it. Slots are filled in order from 0."""
    start, pool = transfer.edges[slot], tree.pool
    for offset in range(size(tree)):
        transfer.ops[start + offset] = pool.ops[tree.start + offset]
        if pool.has_values:
            transfer.values[start + offset] = pool.values[tree.start + offset]
    transfer.edges[slot + 1] = start + size(tree)


@kernel
def _admit_all(transfer: Transfer, pool: Pool, admitted: Ints, count: int) -> None:
    for slot in range(count):
        admitted[slot] = admit(transfer, slot, pool)


@kernel
def _export_all(transfer: Transfer, pool: Pool) -> None:
    for index in range(pool.count):
        export(transfer, index, program(pool, index))
