"""Hashes that tell one program from another, and the hash table that is keyed by them."""

from typing import NamedTuple

import numpy as np

from ..jit import Ints, Struct, kernel
from ..jit.intrinsics import four_shorts, multiply_high, wrapping_add, wrapping_multiply
from .tree import Tree, size

NO_SLOT = -1
_EMPTY = 0
_PROBES = 8
_ODD = 0x2545F4914F6CDD1D, 0x5851F42D4C957F2D


class Fingerprint(NamedTuple):
    """128 bits that tell one program from another."""

    low: int
    high: int


@kernel
def fingerprint(tree: Tree) -> Fingerprint:
    low, high, pool = stir(size(tree), _ODD[0]), stir(size(tree), _ODD[1]), tree.pool
    for node in range(tree.start, tree.end, 4):
        absent = max(node + 4 - tree.end, 0)
        ops = wrapping_multiply(four_shorts(pool.ops, node), 1 << 16 * absent)
        low, high = stir(low ^ ops, _ODD[0]), stir(high ^ ops, _ODD[1])
    for node in range(tree.start, tree.end if pool.has_values else 0):
        place = wrapping_multiply(node - tree.start + 1, _ODD[0])
        value = wrapping_add(pool.values[node], place)
        low = wrapping_add(low, stir(value, _ODD[1]))
        high = wrapping_add(high, stir(value, _ODD[0]))
    return Fingerprint(low, high)


@kernel
def stir(word: int, odd: int) -> int:
    return multiply_high(word ^ odd, odd) ^ wrapping_multiply(word ^ odd, odd)


class FingerprintTable(Struct):
    """A hash table of a fixed size, which gives each key a slot in its owner's own arrays."""

    tags: Ints
    """The high word of the key in each slot. The low word chooses the slot."""
    count: int
    """The number of slots, which is a power of two."""

    def __init__(self, count: int, **fields: object) -> None:
        super().__init__(tags=np.zeros(count, np.int64), count=count, **fields)


class Entry(NamedTuple):
    slot: int
    is_new: bool


@kernel
def insert(table: FingerprintTable, key: Fingerprint) -> Entry:
    """Give the key its slot, evicting any other key that is there."""
    slot = key.low & (table.count - 1)
    held, table.tags[slot] = table.tags[slot], key.high
    return Entry(slot, held != key.high)


@kernel
def insert_if_room(table: FingerprintTable, key: Fingerprint) -> Entry:
    """Give the key a slot by linear probing, or NO_SLOT if other keys hold all those nearby."""
    for probe in range(_PROBES):
        low = wrapping_add(key.low, probe)
        if table.tags[low & (table.count - 1)] in (_EMPTY, key.high):
            return insert(table, Fingerprint(low, key.high))
    return Entry(NO_SLOT, False)


@kernel
def clear_table(table: FingerprintTable) -> None:
    for slot in range(table.count):
        table.tags[slot] = _EMPTY
