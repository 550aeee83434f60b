"""How near a wrong value is to the expected one, from 0 to 1. It guides search, and is no score.

    numbers      s / (s + their difference), where s is 1 + an eighth of the expected magnitude
    strings      the mean of two shares: what they have in order, and what they start and end with
    vectors      the mean of two shares: what they have in order, and how near each place is

What two sequences have in order is their longest common subsequence, found 64 elements at a time by
the method of Allison and Dix (1986), "A bit-string longest-common-subsequence algorithm". The work
is in proportion to the size of the expected value, and takes none of a case's steps.
"""

from __future__ import annotations

from collections.abc import Callable

from llvmlite import ir

from ..emit.code import Code, Var, routine
from ..emit.values import F64, I8, I64, PTR, Val
from ..types.layout import FLOAT_TAG, INT_TAG, MAX_NESTING, STRING_TAG
from .cells import CELL_TYPE, payload, tag
from .nested import Tagged

MOST_CREDIT = 0.5
"""The share of a miss that nearness can take off, so that a hit always counts for more."""

_NEAREST = 1 - 2.0**-20
_BLOCK, _KEYS = 64, 128
_LONGEST = 4
"""Of an actual block, only this many times the length of an expected one is looked at."""
_GOLDEN_GAMMA = 0x9E3779B97F4A7C15


def credit(nearness: Val) -> Val:
    """What to take off the error of 1 that a wrong value has. A right one has no error to cut."""
    return (nearness < 1.0).select(nearness * MOST_CREDIT, 0.0)


def of_numbers(actual: Val, expected: Val) -> Val:
    """The nearness of two Ints or two Floats, in any number of lanes."""
    a, b = actual.to(F64), expected.to(F64)
    scale = abs(b) * 0.125 + 1.0
    share = scale / (scale + abs(a - b))
    return actual.eq(expected).select(1.0, (share >= 0.0).select(share.min(_NEAREST), 0.0))


def of_cells(code: Code, actual: Val, expected: Val, depth: Val | int = 0) -> Val:
    """The nearness of two values of any types."""
    a, b, kind = payload(actual), payload(expected), tag(expected)
    result, done = code.variable(code.constant(0.0, F64)), code.block()
    code.jump_if(tag(actual).ne(kind), done)
    result.value = a.eq(b).to(F64)
    for number_tag, type_ in ((INT_TAG, I64), (FLOAT_TAG, F64)):
        with code.when(kind.eq(number_tag)):
            result.value = of_numbers(a.view(type_), b.view(type_))
    with code.when(kind.eq(STRING_TAG)):
        result.value = _of_strings(code, a.to(PTR), b.to(PTR))
    with code.when((kind > STRING_TAG) & (code.constant(depth) < MAX_NESTING)):
        result.value = _of_vectors(code, kind, a.to(PTR), b.to(PTR), depth)
    code.enter(done)
    return result.value


@routine(F64, PTR, PTR)
def _of_strings(code: Code, a: Val, b: Val) -> None:
    actual, expected = (Tagged(code, code.constant(STRING_TAG), each) for each in (a, b))
    n, m = actual.length, expected.length

    def point(string: Tagged, index: Val) -> Val:
        return string.header.pointer("data").item(index, I64)

    def matches(most: Val, place: Callable[[Val, Val], Val]) -> Val:
        count = code.variable(0)
        with code.loop() as done:
            code.jump_if(count.value >= most, done)
            left, right = place(n, count.value), place(m, count.value)
            code.jump_if(point(actual, left).ne(point(expected, right)), done)
            count.value += 1
        return count.value

    start = matches(n.min(m), lambda _, count: count)
    with code.when(start.eq(n.max(m))):
        code.give(1.0)
    ends = start + matches(n.min(m) - start, lambda length, count: length - 1 - count)
    between = _in_order(
        code, n - ends, m - ends, *(lambda k, s=s: point(s, start + k) for s in (actual, expected))
    )
    code.give(_mean_share(ends + between, ends.to(F64), n, m).min(_NEAREST))


@routine(F64, I64, PTR, PTR, I64)
def _of_vectors(code: Code, kind: Val, a: Val, b: Val, depth: Val) -> None:
    actual, expected = Tagged(code, kind, a), Tagged(code, kind, b)
    n, m, in_place = actual.length, expected.length, code.variable(code.constant(0.0, F64))
    with code.count(0, n.min(m)) as index:
        in_place.value += of_cells(code, actual.boxed(index), expected.boxed(index), depth + 1)
    with code.when(in_place.value.eq(n.max(m).to(F64))):
        code.give(1.0)
    keys = (lambda k, each=each: _key(code, each.boxed(k)) for each in (actual, expected))
    code.give(_mean_share(_in_order(code, n, m, *keys), in_place.value, n, m).min(_NEAREST))


def _mean_share(in_order: Val, in_place: Val, n: Val, m: Val) -> Val:
    return in_order.to(F64) / (n + m).to(F64) + 0.5 * in_place / n.max(m).to(F64)


@routine(I64, CELL_TYPE)
def _key(code: Code, boxed: Val) -> None:
    """Give a word that equal values share: for a sequence, its length and its first scalar."""
    with code.when(tag(boxed) < STRING_TAG):
        code.give(payload(boxed))
    sequence = Tagged(code, tag(boxed), payload(boxed).to(PTR))
    with code.when(sequence.length.eq(0) | (sequence.element > FLOAT_TAG)):
        code.give(sequence.length)
    code.give(sequence.length << 8 | sequence.address(0).load(I8).to(I64))


def _in_order(
    code: Code, n: Val, m: Val, actual: Callable[[Val], Val], expected: Callable[[Val], Val]
) -> Val:
    """The length of a common subsequence of `n` actual and `m` expected keys.

    Each block of the expected keys is matched with its share of the actual ones.
    """
    places, total = code.local(ir.ArrayType(I64, _KEYS)), code.variable(0)

    def places_of(key: Val) -> Var:
        bucket = (key ^ ((key >> 7) * _GOLDEN_GAMMA >> 57)) & (_KEYS - 1)  # ASCII stays apart
        return Var(places.address.at(bucket, I64), I64)

    with code.count(0, n.eq(0).select(0, m), _BLOCK) as first:
        below = (first + _BLOCK).min(m)
        with code.count(0, _KEYS) as bucket:
            places.address.at(bucket, I64).store(code.constant(0))
        with code.count(first, below) as index:
            places_of(expected(index)).value |= code.constant(1) << (index - first)
        unmatched, start = code.variable(-1), first * n / m
        with code.count(start, (below * n / m).min(start + _LONGEST * _BLOCK)) as index:
            matched = unmatched.value & places_of(actual(index)).value
            unmatched.value = (unmatched.value + matched) | (unmatched.value - matched)
        total.value += (~unmatched.value).intrinsic("ctpop")
    return total.value
