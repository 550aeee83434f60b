"""Hashes that tell one program from another."""

from typing import NamedTuple

from ..jit import kernel
from ..jit.intrinsics import multiply_high, wrapping_multiply
from .tree import Tree

_ODD = 0x2545F4914F6CDD1D, 0x5851F42D4C957F2D


class Fingerprint(NamedTuple):
    """128 bits that tell one program from another."""

    low: int
    high: int


@kernel
def fingerprint(tree: Tree) -> Fingerprint:
    low, high = 1, 2
    for node in range(tree.start, tree.end):
        op = tree.pool.ops[node]
        low, high = _stir(low ^ op, _ODD[0]), _stir(high ^ op, _ODD[1])
        if tree.pool.has_values and tree.pool.values[node]:
            value = tree.pool.values[node]
            low, high = _stir(low ^ value, _ODD[1]), _stir(high ^ value, _ODD[0])
    return Fingerprint(low, high)


@kernel
def _stir(word: int, odd: int) -> int:
    return multiply_high(word ^ odd, odd) ^ wrapping_multiply(word ^ odd, odd)
