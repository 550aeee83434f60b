"""Programs stored end to end, each with its score. `tree` is a view of their nodes."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sexpr.abi import CANDIDATE, OPCODE, VALUE
from sexpr.errors import Error

from ..jit import Array, Floats, Ints, Shorts, Struct, kernel
from ..jit.intrinsics import (
    LANES,
    copy_lanes,
    copy_words,
    floats_at,
)
from .scopes import Scopes, rebind

UNSCORED = -1
"""The hits of a member that has no score yet."""

MOST_NODES = 250_000_000

_NO_SCOPES = Scopes()
_USUAL_SIZE = 128
_USUAL_CAPACITY = 1 << 20
_STRETCH = 1 << 21
"""A kernel that writes this many nodes returns to Python, even if there is room for more."""


class Overcrowded(Error):
    """The population outgrew its limit. `result` is the best so far, if any was scored."""

    result: Any = None


class Member(Struct):
    layout = CANDIDATE

    start: int
    size: int
    error: float
    hits: int
    faults: int
    cause: int
    abandoned: int
    work: int
    unreached: int


class Costs(Struct):
    is_state = False

    vary: bool
    of_symbol: Ints
    """Each opcode's cost, which is read only if some are not 1."""


_UNIT_COSTS = Costs()


class Pool(Struct):
    """A list of programs. An empty one has room for four; for more, kernels ask `has_room`."""

    ops: Shorts
    depths: Shorts
    """The depth of each node in its branch."""
    values: Ints
    has_values: bool
    """Without ephemerals or variables, `values` is empty and never touched."""
    costs: Costs
    used: int
    capacity: int
    """The nodes that kernels may use, which can be fewer than the arrays hold."""
    wanted: int
    """The nodes that a kernel last found no room for."""
    members: Array[Member]
    count: int
    rows: Ints
    """Each member's results by case, where the strategy asks for them."""
    row_words: int
    scopes: Scopes

    def __init__(
        self,
        members: int,
        largest: int,
        has_values: bool,
        row_words: int = 0,
        scopes: Scopes = _NO_SCOPES,
        costs: Costs = _UNIT_COSTS,
    ) -> None:
        super().__init__(
            members=np.zeros(members, CANDIDATE),
            rows=np.zeros(members * row_words, np.int64),
            costs=costs,
            row_words=row_words,
            has_values=has_values,
            scopes=scopes,
        )
        self._reserve = 4 * largest
        usual = min(members * largest, max(members * _USUAL_SIZE, _USUAL_CAPACITY), MOST_NODES)
        self._least = self._reserve + usual  # pages that are never written cost nothing
        self._allocate(self._least)

    @property
    def scores(self) -> NDArray[Any]:
        """The members as CANDIDATE records."""
        return np.asarray(self.members)[: self.count]

    def nodes(self, index: int) -> tuple[NDArray[np.uint16], NDArray[np.int64]]:
        """A copy of one member's opcodes and values."""
        start, size = self.scores[["start", "size"]][index].item()
        part = slice(start, start + size)
        values = (
            np.array(np.asarray(self.values)[part]) if self.has_values else np.zeros(size, VALUE)
        )
        return np.array(np.asarray(self.ops)[part]), values

    def make_room(self) -> None:
        """Give a kernel what it wanted, and drop the nodes of members that were replaced."""
        if not self.wanted:
            return
        if self.used + self.wanted + LANES > np.asarray(self.ops).size:
            self._reallocate()
        else:
            self._offer_room()

    def arrays(self) -> dict[str, NDArray[Any]]:
        arrays = super().arrays()
        del arrays["capacity"]
        return arrays | {name: arrays[name][: self.used] for name in ("ops", "depths", "values")}

    def restore(self, saved: Mapping[str, NDArray[Any]], prefix: str = "") -> None:
        self.used = used = saved[f"{prefix}ops"].size if f"{prefix}ops" in saved else 0
        self._allocate(used + self._least)
        super().restore(saved, prefix)
        if self.used != used:
            raise Error(f"the saved state is damaged, at {prefix}used")

    def _reallocate(self) -> None:
        live = int(self.scores["size"].sum())
        if live > MOST_NODES:
            raise Overcrowded(
                f"the population is over {MOST_NODES:,} nodes; lower :population or :size"
            )
        fresh = Pool(self.count, 0, self.has_values)
        # Where members are replaced in place, spare room is what makes coming back here rare.
        room = min(max(2 * live, _USUAL_CAPACITY), MOST_NODES + live // 8) + 2 * self.wanted
        fresh._allocate(max(self._least, room))
        _gather(fresh, self)
        try:
            self._adopt(fresh)
        except KeyboardInterrupt:  # half done, the members would point outside the nodes
            self._adopt(fresh)
            raise

    def _adopt(self, other: Pool) -> None:
        self.ops, self.depths, self.values = other.ops, other.depths, other.values
        self.used = other.used
        self._offer_room()
        self.scores[:] = other.scores

    def _allocate(self, capacity: int) -> None:
        self.ops = np.empty(capacity + LANES, OPCODE)
        self.depths = np.empty(capacity + LANES, np.uint16)
        self.values = np.empty(capacity if self.has_values else 0, VALUE)
        self._offer_room()

    def _offer_room(self) -> None:
        offered = self.used + self.wanted + self._reserve + _STRETCH
        self.capacity, self.wanted = min(np.asarray(self.ops).size - LANES, offered), 0


@kernel
def has_room(pool: Pool, nodes: int) -> bool:
    """Whether the nodes fit. If not, the kernel must return, to be given room and called again."""
    pool.wanted = nodes if pool.used + nodes > pool.capacity else 0
    return pool.wanted == 0


@kernel
def clear(pool: Pool) -> None:
    pool.used = pool.count = 0


@kernel
def copy_nodes(pool: Pool, source: Pool, start: int, count: int, deeper: int) -> None:
    """Append nodes, moved down by some levels."""
    used = pool.used
    ops, depths, source_ops, source_depths = pool.ops, pool.depths, source.ops, source.depths
    done = 0
    while True:  # copying a whole block past the end is quicker than stopping exactly
        copy_lanes(ops, used + done, source_ops, start + done, 0)
        copy_lanes(depths, used + done, source_depths, start + done, deeper)
        done += LANES
        if done >= count:
            break
    if pool.has_values:
        copy_words(pool.values, used, source.values, start, count)
    pool.used = used + count


@kernel
def append(pool: Pool, opcode: int, value: int, level: int) -> None:
    node = pool.used
    pool.ops[node], pool.depths[node], pool.used = opcode, level, node + 1
    if pool.has_values:
        pool.values[node] = value


@kernel
def enrol(pool: Pool, start: int) -> None:
    """Make the nodes written since `start` a new member, with its variables in scope."""
    if pool.scopes.symbols:
        rebind(pool.scopes, pool.ops, pool.depths, pool.values, start, pool.used)
    member = pool.members[pool.count]
    member.start, member.size, member.hits = start, pool.used - start, UNSCORED
    member.unreached = 0
    pool.count += 1


@kernel
def move(pool: Pool, index: int, source: Pool, origin: int) -> None:
    """Copy a member's record and its row, but not its nodes."""
    pool.members[index] = source.members[origin]
    words = pool.row_words
    if words and source.row_words:  # a pool of drafts has no rows to give
        copy_words(pool.rows, index * words, source.rows, origin * words, words)


@kernel
def copy_score(pool: Pool, index: int, source: Pool, origin: int) -> None:
    """Give a member the score of another program, which behaves as it does."""
    member = pool.members[index]
    start, size = member.start, member.size
    move(pool, index, source, origin)
    member.start, member.size, member.unreached = start, size, 0


@kernel
def put(pool: Pool, index: int, source: Pool, origin: int) -> None:
    """Copy a member with its score, in place of another or as the next."""
    start, member = pool.used, source.members[origin]
    copy_nodes(pool, source, member.start, member.size, 0)
    move(pool, index, source, origin)
    pool.members[index].start = start
    pool.count = max(pool.count, index + 1)


@kernel
def add(pool: Pool, source: Pool, origin: int) -> None:
    put(pool, pool.count, source, origin)


@kernel
def case_errors(pool: Pool, index: int) -> Floats:
    return floats_at(pool.rows, index * pool.row_words)


@kernel
def have_equal_rows(pool: Pool, index: int, other: Pool, other_index: int) -> bool:
    words, difference = pool.row_words, 0
    for word in range(words):
        difference |= pool.rows[index * words + word] ^ other.rows[other_index * words + word]
    return difference == 0


@kernel
def _gather(pool: Pool, source: Pool) -> None:
    for index in range(source.count):
        add(pool, source, index)


@kernel
def compact(pool: Pool, spare: Pool) -> None:
    """Drop the nodes of members that were replaced, by way of an empty pool with room for all."""
    _gather(spare, pool)
    clear(pool)
    _gather(pool, spare)
    clear(spare)


@kernel
def drop_last(pool: Pool) -> None:
    pool.count -= 1
    pool.used = pool.members[pool.count].start
