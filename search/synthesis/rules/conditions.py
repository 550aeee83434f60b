"""What branches are made of: terms that are right in some rows, and tests that hold in some."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sexpr.abi import FAULT
from sexpr.typed.hints import Behaviour
from sexpr.types import BOOL, INT, STRING, erase

from ...trees.fingerprints import FingerprintTable
from ..constants import literal_of, roundest_integer
from ..deduction import Deduction
from ..language import Primitive, Term, tag_of
from ..rows import Goal
from .coverings import Sets, collect_leaves, collect_tests

_MOST_FOUND, _MOST_LEAVES, _MOST_TESTS = 8_000, 96, 20_000
_MOST_LITERALS, _MOST_MEASURES, _MOST_RANGES = 16, 24, 6


class Covering(NamedTuple):
    """A term, and as bits the rows in which it is right or true, and those in which it faults."""

    rows: int
    cost: int
    term: Callable[[], Term]
    unsafe: int = 0

    @property
    def merit(self) -> float:
        return self.rows.bit_count() / (2 + self.cost)


def partial_answers(deduction: Deduction, goal: Goal) -> list[Covering]:
    """The terms that are right on most rows for their cost, and more to cover other rows."""
    bank, count = deduction.bank, deduction.rows.count
    sets, seen = _empty_sets(deduction, _MOST_FOUND)
    listed, least = bank.of_type(goal.type), 2 if count < 32 else 3
    collect_leaves(
        bank.entries, *listed, goal.values, goal.tolerances, tag_of(goal.type), least, seen, sets
    )
    found = [*_literals(deduction, goal), *_coverings(deduction, sets)]
    for arm in deduction.arms:
        found.append(_covering(arm, ~np.isin(np.arange(count), deduction.rows.misses(arm, goal))))
    found.sort(key=lambda each: -each.merit)
    kept, missing = list[Covering](), (1 << count) - 1
    for each in found:
        is_wanted = len(kept) < _MOST_LEAVES or each.rows & missing
        if is_wanted and not any(k.cost <= each.cost and not each.rows & ~k.rows for k in kept):
            kept.append(each)
            missing &= ~each.rows
    deduction.heap.charge(1_500 * len(found))
    return sorted(kept, key=lambda each: each.cost)


def _literals(deduction: Deduction, goal: Goal) -> Iterator[Covering]:
    """Constants for the values that are wanted again and again."""
    if deduction.language.can_hold_any(goal.type) and erase(goal.type) in (INT, STRING):
        words = deduction.rows.get(goal.values)
        keys = deduction.heap.keys(words, tag_of(goal.type))
        distinct, firsts, counts = np.unique(keys, return_index=True, return_counts=True)
        for place in np.argsort(-counts, kind="stable")[:_MOST_LITERALS].tolist():
            if counts[place] >= 2:
                term = literal_of(deduction.language, goal.type, int(words[firsts[place]]))
                yield _covering(term, keys == distinct[place])


def tests_for(
    deduction: Deduction, goal: Goal, choice: Primitive, answers: Sequence[Covering]
) -> list[Covering]:
    """The terms that make a choice take its first arm in some rows, the cheapest first."""
    bank, heap, tag = deduction.bank, deduction.heap, tag_of(goal.type)
    words = deduction.rows.get(goal.values)
    keys = heap.keys(words, tag)
    arms = heap.put(np.repeat(words[[0, (keys != keys[0]).argmax()]], len(words)))
    sets, seen = _empty_sets(deduction, min(_MOST_TESTS, 2_000 + deduction.effort(0) // 10_000))
    heap.require(len(words))
    bank.prepare()
    collect_tests(bank.entries, *bank.of_type(choice.takes[0]), choice.op, arms, tag, seen, sets)
    found = [*_coverings(deduction, sets)]
    if choice.takes[0] == BOOL:
        found += _thresholds(deduction, answers)
    return sorted(found, key=lambda each: each.cost)


def _thresholds(deduction: Deduction, answers: Sequence[Covering]) -> Iterator[Covering]:
    """Tests of small Ints against the ends of the range in which a good answer is right."""
    best = sorted(answers, key=lambda each: -each.merit)[:_MOST_RANGES]
    masks = [
        as_flags(each.rows, deduction.rows.count) for each in best if each.rows.bit_count() >= 2
    ]
    for less, entry in _measures(deduction):
        values, measure = deduction.bank.values(entry), deduction.bank.term(entry)
        deduction.heap.charge(30_000 * len(masks))
        for bound in (bound for mask in masks for bound in _bounds(values, values[mask])):
            yield _covering(
                less(measure, deduction.language.literal(less.takes[0], bound)), values < bound
            )


def _measures(deduction: Deduction) -> Iterator[tuple[Primitive, int]]:
    """Small Ints that vary and never fault, each with a way to compare it to any constant."""
    language, bank = deduction.language, deduction.bank
    for less in language.acting_as(Behaviour.LESS):
        if erase(type_ := less.takes[0]) == INT and language.can_hold_any(type_):
            small = filter(bank.varies, bank.listed(type_, 2)[:_MOST_MEASURES].tolist())
            yield from ((less, entry) for entry in small if (bank.values(entry) != FAULT).all())


def _bounds(values: NDArray[np.int64], inside: NDArray[np.int64]) -> Iterator[int]:
    """The roundest numbers that part the values inside from the next below, and the next above."""
    low, high = int(inside.min()), int(inside.max())
    if len(below := values[values < low]):
        yield roundest_integer(int(below.max()) + 1, low)
    if len(above := values[values > high]):
        yield roundest_integer(high + 1, int(above.min()))


def _empty_sets(deduction: Deduction, capacity: int) -> tuple[Sets, FingerprintTable]:
    words = -(-deduction.rows.count // 64)
    bits, unsafe = np.zeros((2, (capacity + 1) * words), np.int64)
    costs, entries = np.zeros((2, capacity), np.int64)
    sets = Sets(
        bits=bits, unsafe=unsafe, costs=costs, entries=entries, words=words, capacity=capacity
    )
    return sets, FingerprintTable(1 << 16)


def _coverings(deduction: Deduction, sets: Sets) -> Iterator[Covering]:
    count, size = sets.count, 8 * sets.words
    bits, unsafe = (
        np.asarray(each)[: count * sets.words].astype("<i8").tobytes()
        for each in (sets.bits, sets.unsafe)
    )
    costs, entries = (np.asarray(each)[:count].tolist() for each in (sets.costs, sets.entries))
    deduction.heap.charge(900 * count)
    for place, (cost, entry) in enumerate(zip(costs, entries, strict=True)):
        span = slice(place * size, (place + 1) * size)
        rows, faults = int.from_bytes(bits[span], "little"), int.from_bytes(unsafe[span], "little")
        yield Covering(rows, cost, partial(deduction.bank.term, entry), faults)


def _covering(term: Term, flags: NDArray[np.bool_]) -> Covering:
    bits = int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")
    return Covering(bits, term.cost, lambda: term)


def as_flags(bits: int, count: int) -> NDArray[np.bool_]:
    packed = np.frombuffer(bits.to_bytes(count // 8 + 1, "little"), np.uint8)
    return np.unpackbits(packed, count=count, bitorder="little").astype(bool)
