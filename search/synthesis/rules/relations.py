"""How a sequence of the bank may stand to a goal. That is far quicker to test than a term is."""

from __future__ import annotations

import numpy as np

from sexpr.abi import FAULT
from sexpr.types import Type, element_of
from sexpr.types.layout import FLOAT_TAG

from ...jit import Ints, kernel
from ..bank import Bank
from ..entries import VALUES, Entries
from ..heap import Heap, key_of, length_of, start_of
from ..language import tag_of
from ..rows import Goal

ANY = 0
SAME_LENGTH, NO_SHORTER = 1, 2
# From here on, the goal itself does not count.
SUPERSEQUENCE, SUBSEQUENCE = 3, 4
# From here on it does, but a sequence that is empty in every row does not.
PREFIX, SUFFIX = 5, 6
RUN = 7  # it stands somewhere in the goal
WHOLE = 8  # the goal stands somewhere in it
HOLDER = 9  # the goal is one of its elements


def related_entries(bank: Bank, type_: Type, goal: Goal, relation: int, most: int) -> list[int]:
    """The first entries of a type of sequence that have a relation to the goal in every row."""
    found, tag = np.zeros(most, np.int64), tag_of(element_of(type_) or type_)
    count = _list_related(
        bank.entries, *bank.of_type(type_), goal.values, relation, tag, found, most
    )
    entries: list[int] = found[:count].tolist()
    return entries


@kernel
def _list_related(
    entries: Entries,
    start: int,
    count: int,
    goal: int,
    relation: int,
    tag: int,
    found: Ints,
    most: int,
) -> int:
    listed = 0
    for place in range(start, start + count):
        entries.heap.application.work += 6
        if is_related(entries, entries.heap.words[place], goal, relation, tag):
            found[listed] = entries.heap.words[place]
            listed += 1
            if listed == most:
                break
    return listed


@kernel
def is_related(entries: Entries, entry: int, goal: int, relation: int, tag: int) -> bool:
    """Whether an entry has a relation to the goal in every row. `tag` is that of its elements."""
    heap, is_nontrivial = entries.heap, relation < SUPERSEQUENCE
    for row in range(entries.rows if relation != ANY else 0):
        value, wanted = heap.words[entry + VALUES + row], heap.words[goal + row]
        if value == FAULT or not _relates(heap, value, wanted, relation, tag):
            return False
        trivial = 0 if relation >= PREFIX else length_of(heap, wanted)
        is_nontrivial |= length_of(heap, value) != trivial
        heap.application.work += 4
    return is_nontrivial


@kernel
def _relates(heap: Heap, value: int, wanted: int, relation: int, tag: int) -> bool:
    start, length = start_of(heap, value), length_of(heap, value)
    if relation == HOLDER:
        return _place_of(heap, start, start + length, wanted, tag) < start + length
    other, spare = start_of(heap, wanted), length_of(heap, wanted) - length
    if relation <= NO_SHORTER:
        return spare == 0 or (spare < 0 and relation == NO_SHORTER)
    if relation in (PREFIX, SUFFIX):
        shift = spare if relation == SUFFIX else 0
        return spare >= 0 and _are_equal(heap, start, other + shift, length, tag)
    part, whole = (value, wanted) if relation in (RUN, SUBSEQUENCE) else (wanted, value)
    if length_of(heap, part) > length_of(heap, whole):
        return False
    if relation >= RUN:
        return _is_run(heap, part, whole, tag)
    return _is_subsequence(heap, part, whole, tag)


@kernel
def _is_run(heap: Heap, part: int, whole: int, tag: int) -> bool:
    start, length = start_of(heap, whole), length_of(heap, part)
    spare = length_of(heap, whole) - length
    heap.application.work += spare // 2
    for shift in range(spare + 1):
        if _are_equal(heap, start + shift, start_of(heap, part), length, tag):
            return True
    return False


@kernel
def _is_subsequence(heap: Heap, part: int, whole: int, tag: int) -> bool:
    place, end = start_of(heap, whole), start_of(heap, whole) + length_of(heap, whole)
    heap.application.work += length_of(heap, whole)
    for item in range(start_of(heap, part), start_of(heap, part) + length_of(heap, part)):
        place = _place_of(heap, place, end, heap.words[item], tag) + 1
        if place > end:
            return False
    return True


@kernel
def _place_of(heap: Heap, place: int, end: int, item: int, tag: int) -> int:
    """The offset of the first element from `place` on that equals an item, or else `end`."""
    key = key_of(heap, item, tag)
    while place < end and key_of(heap, heap.words[place], tag) != key:
        place += 1
    return place


@kernel
def _are_equal(heap: Heap, one: int, other: int, count: int, tag: int) -> bool:
    for place in range(count):
        a, b = heap.words[one + place], heap.words[other + place]
        if a != b and (tag < FLOAT_TAG or key_of(heap, a, tag) != key_of(heap, b, tag)):
            return False
    return True
