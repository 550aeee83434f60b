"""The memory that holds all terms and their values, and the scorer's entry that computes them.

A *column* is the offset in the heap of a word for each row: a number, the address of a stored
sequence, or FAULT. The heap is a stack, so a task gives back all that it took by moving the top.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sexpr.abi import APPLICATION, CANDIDATE, FAULT, FLOAT_SHIFT, OPCODE, VALUE
from sexpr.types.layout import FLOAT_TAG, STRING_TAG

from ..engine.evaluator import Request
from ..jit import Array, Ints, Shorts, Struct, kernel
from ..jit.intrinsics import wrapping_add, wrapping_multiply
from ..trees.pool import Member

if TYPE_CHECKING:
    from sexpr import Cases, Problem

MOST_NODES = 2_048
"""The size of the largest tree that can be run."""

_ODD = 0x2545F4914F6CDD1D
_NOT_LINKED = -1
_WORK_OF_A_CALL, _WORK_OF_LINKING = 12, 6


class HeapFull(Exception):
    """A task has no room left even for its goals."""


class Application(Struct):
    """The settings and the results of running one tree. `sexpr.abi` explains them."""

    layout = APPLICATION

    first: int
    below: int
    is_linked: int
    cases: int
    tag: int
    results: int
    wanted: int
    tolerances: int
    most_faults: int
    faults: int
    steps: int
    room: int
    heap: int
    work: int
    row: int


class Heap(Struct):
    """The words that terms and values are kept in, with a session that runs trees on them."""

    is_state = False

    words: Ints
    base: int
    """The address of the first word."""
    application: Application
    request: Request
    score: Callable[[Request], int]
    tree: Array[Member]
    ops: Shorts
    values: Ints
    """The tree to be run."""
    column_op: int
    linked: int
    """The opcode of the last tree, if all its arguments were columns."""
    linked_at: int
    """The work when the last tree began to run."""

    def __init__(self, problem: Problem, cases: Cases, megabytes: int) -> None:
        assert not problem.scorer.why_not_enumerable
        self.array = _largest_array(megabytes << 17)
        self.record = np.zeros(1, APPLICATION)
        self.session = session = problem.scorer.applying_session(cases.table, MOST_NODES)
        base, tree = self.array.ctypes.data, np.zeros(1, CANDIDATE)
        self._tree = tree, np.zeros(MOST_NODES, OPCODE), np.zeros(MOST_NODES, VALUE)
        super().__init__(
            words=self.array,
            base=base,
            application=self.record,
            request=session.request,
            score=session.function,
            tree=tree,
            ops=self._tree[1],
            values=self._tree[2],
            column_op=session.compiled.job.column,
            linked=_NOT_LINKED,
        )
        self._base, self.settings = base, self.record[0]
        self.floor = 0
        """The top below which values last from round to round."""
        self.record[["heap_start", "heap", "heap_end"]] = base, base + 8, base + self.array.nbytes
        ops, values = (array.ctypes.data for array in self._tree[1:])
        session.set(ops=ops, values=values, candidates=tree.ctypes.data, count=1)
        session.set(application=self.record.ctypes.data)
        symbols = session.compiled.job.vocabulary.symbols
        self.opcodes = {symbol.function: op for op, symbol in enumerate(symbols)}
        """An opcode for each function, which includes the inverses."""

    @property
    def work(self) -> int:
        """The effort so far, in units of about a node run."""
        return int(self.settings["work"])

    def charge(self, work: int) -> None:
        self.settings["work"] += work

    @property
    def top(self) -> int:
        return int(self.settings["heap"] - self._base) // 8

    @top.setter
    def top(self, offset: int) -> None:
        self.settings["heap"] = self.address_of(offset)

    @property
    def room_left(self) -> int:
        return len(self.array) - self.top

    @contextmanager
    def released(self) -> Iterator[None]:
        """Give back, at the end of a block, all that was taken in it.

        An exception gives back nothing, lest a round that is dropped late move the next one's top.
        """
        top = self.top
        yield
        self.top = top

    def restart(self) -> None:
        """Forget all that a round did, so that the next one's work does not depend on it."""
        self.top, self.linked = self.floor, _NOT_LINKED

    def require(self, count: int) -> None:
        if count > self.room_left:
            raise HeapFull

    def reserve(self, count: int) -> int:
        self.require(count)
        start = self.top
        self.settings["heap"] += 8 * count
        return start

    def put(self, words: ArrayLike) -> int:
        """Copy words or floats into the heap, and give their offset."""
        given = np.asarray(words).ravel()
        start = self.reserve(len(given))
        self.get(start, len(given))[:] = given.view(VALUE) if given.dtype == float else given
        return start

    def get(self, start: int, count: int) -> NDArray[np.int64]:
        return self.array[start : start + count]

    def address_of(self, offset: int) -> int:
        return self._base + 8 * offset

    def leaf(self, column: int) -> tuple[int, int]:
        """The node that stands for a column."""
        return self.column_op, self.address_of(column)

    def offsets_of(self, addresses: NDArray[np.int64]) -> NDArray[np.int64]:
        return (addresses - self._base) >> 3

    def lengths(self, sequences: NDArray[np.int64]) -> NDArray[np.int64]:
        lengths: NDArray[np.int64] = self.array[self.offsets_of(sequences)]
        return lengths

    def element(
        self, sequences: NDArray[np.int64], places: NDArray[np.int64] | int
    ) -> NDArray[np.int64]:
        """One element of each of some sequences of words, with the places wrapping round."""
        headers = self.offsets_of(sequences)
        starts = self.offsets_of(self.array[headers + 2])
        chosen: NDArray[np.int64] = self.array[starts + places % self.array[headers]]
        return chosen

    def elements(self, sequences: NDArray[np.int64]) -> NDArray[np.int64]:
        """The elements of some sequences of words, end to end."""
        lengths, headers = self.lengths(sequences), self.offsets_of(sequences)
        gaps = self.offsets_of(self.array[headers + 2]) - (lengths.cumsum() - lengths)
        elements: NDArray[np.int64] = self.array[
            np.repeat(gaps, lengths) + np.arange(lengths.sum())
        ]
        return elements

    def keys(self, words: NDArray[np.int64], tag: int) -> NDArray[np.int64]:
        """Words that are equal where these values are. None may be a FAULT."""
        if tag >= STRING_TAG:
            return self.array[self.offsets_of(words) - 1]
        if tag == FLOAT_TAG:  # as `key_of` rounds them
            return np.where(words << 1, (words + (1 << FLOAT_SHIFT - 1)) >> FLOAT_SHIFT, 0)
        return words

    def run(self, nodes: Sequence[tuple[int, int]], tag: int, rows: int, **settings: Any) -> int:
        """Run a tree on some rows, and give the column of its values."""
        tree, ops, values = self._tree
        ops[: len(nodes)], values[: len(nodes)] = zip(*nodes, strict=True)
        tree["size"], results = len(nodes), self.reserve(rows)
        usual = {"first": 0, "below": rows, "most_faults": rows, "is_linked": 0, "wanted": 0}
        for name, value in (usual | settings).items():
            self.settings[name] = value
        self.settings["tag"], self.settings["results"] = tag, self.address_of(results)
        self.linked = _NOT_LINKED
        self.session.compiled.code.score(self.session.address)
        return results


def _largest_array(words: int) -> NDArray[np.int64]:
    """Up to that many words. Most systems give a page only when it is first written."""
    try:
        return np.empty(words, np.int64)
    except MemoryError:
        return _largest_array(words // 4)


@kernel
def top_of(heap: Heap) -> int:
    return heap.application.heap - heap.base >> 3


@kernel
def move_top(heap: Heap, offset: int) -> None:
    heap.application.heap = heap.base + 8 * offset


@kernel
def take(heap: Heap, count: int) -> int:
    """Give the offset of some new words. The caller has seen that there is room."""
    start = top_of(heap)
    move_top(heap, start + count)
    return start


@kernel
def header_of(heap: Heap, sequence: int) -> int:
    return sequence - heap.base >> 3


@kernel
def length_of(heap: Heap, sequence: int) -> int:
    return heap.words[header_of(heap, sequence)]


@kernel
def start_of(heap: Heap, sequence: int) -> int:
    """The offset of a sequence's first element."""
    return heap.words[header_of(heap, sequence) + 2] - heap.base >> 3


@kernel
def key_of(heap: Heap, word: int, tag: int) -> int:
    """A word that is the same for equal values of one type."""
    if tag < FLOAT_TAG or word == FAULT:
        return word
    if tag == FLOAT_TAG:
        return wrapping_add(word, 1 << FLOAT_SHIFT - 1) >> FLOAT_SHIFT if word << 1 else 0
    return heap.words[header_of(heap, word) - 1]


@kernel
def mix(digest: int, key: int) -> int:
    mixed = wrapping_multiply(digest ^ key, _ODD)
    return mixed ^ (mixed >> 29 & 0x7_FFFF_FFFF)


@kernel
def set_column(heap: Heap, node: int, column: int) -> None:
    heap.ops[node], heap.values[node] = heap.column_op, heap.base + 8 * column


@kernel
def run_flat(heap: Heap, op: int, arity: int, tag: int, results: int) -> int:
    """Apply an opcode to the columns that were set as its arguments, and count the faults."""
    heap.ops[0], is_linked = op, heap.linked == op
    faults = _run(heap, 1 + arity, tag, results, is_linked)
    heap.linked = op
    return faults


@kernel
def run_tree(heap: Heap, size: int, tag: int, results: int) -> int:
    """Run the tree that has been written, and count the faults."""
    heap.linked = _NOT_LINKED
    return _run(heap, size, tag, results, False)


@kernel
def _run(heap: Heap, size: int, tag: int, results: int, is_linked: bool) -> int:
    application = heap.application
    application.tag, application.results = tag, heap.base + 8 * results
    application.is_linked, heap.tree[0].size = is_linked, size
    application.work += _WORK_OF_A_CALL + (0 if is_linked else _WORK_OF_LINKING * size)
    heap.linked_at = application.work
    heap.score(heap.request)
    return application.faults
