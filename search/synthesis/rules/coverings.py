"""Sets of rows as bits: where each term is right, where each test holds, and how those fit."""

from __future__ import annotations

import math

from sexpr.abi import FAULT
from sexpr.types.layout import FLOAT_TAG

from ...jit import Floats, Ints, Struct, kernel
from ...jit.intrinsics import count_ones, float_of
from ...trees.fingerprints import Fingerprint, FingerprintTable, insert
from ..entries import COST, VALUES, Entries
from ..heap import key_of, mix, move_top, run_flat, set_column, take, top_of

NONE = -1
CLAUSE = 4
"""The words of a clause: a test, 1 if it is negated, a leaf, and a digest of its rows."""


class Sets(Struct):
    """A list of sets, each with the cost of the term that it is of."""

    is_state = False

    bits: Ints
    unsafe: Ints
    """For tests: the rows in which each one faults."""
    costs: Ints
    entries: Ints
    words: int
    count: int
    capacity: int


@kernel
def collect_leaves(
    entries: Entries,
    start: int,
    count: int,
    goal: int,
    tolerances: int,
    tag: int,
    least: int,
    seen: FingerprintTable,
    sets: Sets,
) -> None:
    """Add the set of rows in which each entry meets the goal, if it is new, and large or cheap."""
    heap, words = entries.heap, entries.heap.words
    for place in range(start, start + count):
        entry, first, size = words[place], sets.count * sets.words, 0
        for word in range(sets.words):
            bits = 0
            for row in range(64 * word, min(64 * word + 64, entries.rows)):
                value, wanted = words[entry + VALUES + row], words[goal + row]
                if tag == FLOAT_TAG:
                    gap = abs(float_of(value) - float_of(wanted))
                    bits |= (gap <= float_of(words[tolerances + row])) << (row & 63)
                else:
                    bits |= (key_of(heap, value, tag) == key_of(heap, wanted, tag)) << (row & 63)
            sets.bits[first + word] = bits
            size += count_ones(bits)
        heap.application.work += entries.rows * (1 + (tag > FLOAT_TAG)) // 2
        if size >= least or (size > 0 and words[entry + COST] <= 2):
            _keep_if_new(sets, seen, entry, words[entry + COST])
        if sets.count == sets.capacity:
            return


@kernel
def collect_tests(
    entries: Entries,
    start: int,
    count: int,
    choice: int,
    arms: int,
    tag: int,
    seen: FingerprintTable,
    sets: Sets,
) -> None:
    """Add the set of rows in which each entry makes a choice take its first arm, if that is new.

    At `arms` are two columns, one after the other, each with one value of the arms' type.
    """
    heap, words, top = entries.heap, entries.heap.words, top_of(entries.heap)
    heap.application.most_faults, first = entries.rows, key_of(heap, words[arms], tag)
    set_column(heap, 2, arms)
    set_column(heap, 3, arms + entries.rows)
    for place in range(start, start + count):
        taken = take(heap, entries.rows)
        set_column(heap, 1, words[place] + VALUES)
        run_flat(heap, choice, 3, tag, taken)
        for word in range(sets.words):
            bits = unsafe = 0
            for row in range(64 * word, min(64 * word + 64, entries.rows)):
                bits |= (key_of(heap, words[taken + row], tag) == first) << (row & 63)
                unsafe |= (words[taken + row] == FAULT) << (row & 63)
            sets.bits[sets.count * sets.words + word] = bits
            sets.unsafe[sets.count * sets.words + word] = unsafe
        move_top(heap, top)
        _keep_if_new(sets, seen, words[place], words[words[place] + COST])
        if sets.count == sets.capacity:
            break


@kernel
def _keep_if_new(sets: Sets, seen: FingerprintTable, entry: int, cost: int) -> None:
    digest = mix(1 << 32, sets.words)
    for word in range(sets.count * sets.words, (sets.count + 1) * sets.words):
        digest = mix(mix(digest, sets.bits[word]), sets.unsafe[word])
    if insert(seen, Fingerprint(digest >> 8, digest)).is_new:
        sets.entries[sets.count], sets.costs[sets.count] = entry, cost
        sets.count += 1


@kernel
def find_clauses(
    tests: Sets, leaves: Sets, left: Ints, limit: int, clauses: Ints, merits: Floats, most: int
) -> int:
    """Find the clauses that settle most of some rows for their cost, and give the work done.

    A clause is one side of a test, with a leaf that is right on all of it. One whose other side
    also has such a leaf comes before all others. Leaves are in order of cost.
    """
    words, work, total = tests.words, 0, 0
    for word in range(words):
        total += count_ones(left[word])
    for test in range(tests.count):
        size = unsafe = digest = 0
        for word in range(words):
            size += count_ones(tests.bits[test * words + word] & left[word])
            unsafe |= tests.unsafe[test * words + word] & left[word]
            digest = mix(digest, tests.bits[test * words + word] & left[word])
        work += 2 * words
        if unsafe or size == 0 or size == total or tests.costs[test] + 2 >= limit:
            continue
        work += 2 * leaves.count
        yes, no = _cover(tests, test, 0, leaves, left), _cover(tests, test, -1, leaves, left)
        for side in range(2):
            leaf, other = (no, yes) if side else (yes, no)
            if leaf != NONE:
                cost = 1 + tests.costs[test] + leaves.costs[leaf]
                rows = total - size if side else size
                merit = rows / cost if other == NONE else 1e9 - cost - leaves.costs[other]
                if cost < limit and (rows > 2 or cost <= 6 or other != NONE):
                    _offer(clauses, merits, most, test, side, leaf, digest ^ side, merit)
    return work


@kernel
def _cover(tests: Sets, test: int, flip: int, leaves: Sets, left: Ints) -> int:
    """The first leaf that is right on one side of a test."""
    words = tests.words
    for leaf in range(leaves.count):
        word = 0
        while word < words and not (
            (tests.bits[test * words + word] ^ flip)
            & left[word]
            & ~leaves.bits[leaf * words + word]
        ):
            word += 1
        if word == words:
            return leaf
    return NONE


@kernel
def _offer(
    clauses: Ints,
    merits: Floats,
    most: int,
    test: int,
    side: int,
    leaf: int,
    digest: int,
    merit: float,
) -> None:
    """Put a clause in place of one for the same rows, or else of the worst, if it is better."""
    worst = 0
    for place in range(most):
        if clauses[CLAUSE * place + 3] == digest:
            worst = place
            break
        worst = place if merits[place] < merits[worst] else worst
    if merit > merits[worst]:
        merits[worst], first = merit, CLAUSE * worst
        clauses[first] = test
        clauses[first + 1] = side
        clauses[first + 2] = leaf
        clauses[first + 3] = digest


@kernel
def best_split(tests: Sets, classes: Sets, left: Ints) -> int:
    """The test that leaves the least doubt of which class each of some rows is in, or NONE."""
    words, best, least = tests.words, NONE, math.inf
    for test in range(tests.count):
        unsafe = inside = outside = 0
        doubt = 0.0
        for word in range(words):
            unsafe |= tests.unsafe[test * words + word] & left[word]
        for group in range(0 if unsafe else classes.count):
            yes = no = 0
            for word in range(words):
                members = classes.bits[group * words + word] & left[word]
                yes += count_ones(members & tests.bits[test * words + word])
                no += count_ones(members & ~tests.bits[test * words + word])
            doubt -= _weighted_log(yes) + _weighted_log(no)
            inside, outside = inside + yes, outside + no
        doubt += _weighted_log(inside) + _weighted_log(outside) + 0.25 * tests.costs[test]
        if inside and outside and doubt < least:
            best, least = test, doubt
    return best


@kernel
def _weighted_log(count: int) -> float:
    return count * math.log(count) if count > 1 else 0.0
