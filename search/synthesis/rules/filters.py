"""Solving a sequence as those elements of a longer one that pass a test.

If (filter F [1 2]) is [2], then F(1) is false and F(2) is true.
"""

from __future__ import annotations

from itertools import islice

import numpy as np
from numpy.typing import NDArray

from sexpr.typed.hints import Behaviour
from sexpr.types import BOOL, Arrow, element_of

from ...jit import Ints, kernel
from ..bank import Steps
from ..deduction import LEAST_EFFORT, Deduction
from ..entries import VALUES, Entries
from ..heap import key_of, length_of, start_of
from ..language import Term, tag_of
from ..rows import Goal
from .lambdas import (
    Source,
    is_function,
    is_worth_spreading,
    lambda_effort,
    sequences_of,
    solve_lambda,
    sources,
    spread,
)
from .relations import SAME_LENGTH, SUPERSEQUENCE

_FILTERS = 3
"""How many sequences to try."""
_SURE = 0.6
"""The least share of the elements of which it must be clear whether a filter keeps them."""


def filter_elements(deduction: Deduction, goal: Goal, limit: int, depth: int) -> Steps[Term | None]:
    """The goal as those elements of a longer sequence that pass a test."""
    filters = deduction.language.acting_as(Behaviour.FILTER, goal.type)
    if not (filters and is_worth_spreading(deduction, goal, depth, least=1)):
        return None
    best = None
    for rank, source in enumerate(sources(deduction, goal, [goal.type], SUPERSEQUENCE, _FILTERS)):
        inner, (kept, is_sure) = spread(deduction, [source]), _kept(deduction, goal, source)
        effort, found = lambda_effort(deduction, depth, rank) // 2, None
        if is_sure.mean() < _SURE:
            continue
        if _tells_apart(deduction, source, kept, is_sure):
            sure = inner.taken(is_sure)
            found = yield from solve_lambda(
                deduction, filters[0], [source], sure, kept[is_sure], limit, effort
            )
        if not (found or rank):
            found = yield from _filter_aligned(deduction, source, kept, is_sure, limit, effort // 3)
        if found and len(deduction.rows.misses(found, goal)):
            continue
        best, limit = (found, found.cost) if found else (best, limit)
    return best


def _filter_aligned(
    deduction: Deduction,
    source: Source,
    kept: NDArray[np.int64],
    is_sure: NDArray[np.bool_],
    limit: int,
    effort: int,
) -> Steps[Term | None]:
    """Where an element alone cannot tell, filter an equally long sequence and map it back."""
    language, whole = deduction.language, Goal(source.type, source.entry + VALUES)
    filters = {each.gives: each for each in language.acting_as(Behaviour.FILTER)}
    maps = {sequences_of(each): each for each in language.acting_as(Behaviour.MAP, source.type)}
    types = [type_ for type_ in filters if (type_,) in maps]
    others = [
        each
        for each in sources(deduction, whole, types, SAME_LENGTH, 24)
        if 0 < each.cost - source.cost <= 2
    ]
    elements = deduction.heap.elements(deduction.bank.values(source.entry))
    for other in islice(
        (each for each in others if _tells_apart(deduction, each, kept, is_sure)), 6
    ):
        inner, mapping = spread(deduction, [other]), maps[other.type,]
        back = yield from solve_lambda(
            deduction,
            mapping,
            [other],
            inner,
            elements,
            other.cost + mapping.cost + 5,
            LEAST_EFFORT,
        )
        if back:
            sure = inner.taken(is_sure)
            room = limit - back.cost + other.cost
            test = yield from solve_lambda(
                deduction, filters[other.type], [other], sure, kept[is_sure], room, effort
            )
            if test:
                slots = zip(mapping.takes, back.children, strict=True)
                return mapping(*(child if isinstance(t, Arrow) else test for t, child in slots))
    return None


def _tells_apart(
    deduction: Deduction, source: Source, kept: NDArray[np.int64], is_sure: NDArray[np.bool_]
) -> bool:
    """Whether no row has two equal elements of which just one is kept."""
    inner = spread(deduction, [source])
    keys = deduction.heap.keys(inner.elements[0], tag_of(element_of(source.type) or BOOL))
    return is_function(np.stack([inner.rows, keys])[:, is_sure], kept[is_sure])


def _kept(
    deduction: Deduction, goal: Goal, source: Source
) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    """For each element of the source, whether the goal keeps it, and whether that is sure."""
    count = int(deduction.heap.lengths(deduction.bank.values(source.entry)).sum())
    marks, tag = np.zeros(count, np.int64), tag_of(element_of(source.type) or BOOL)
    _mark_kept(deduction.bank.entries, source.entry + VALUES, goal.values, tag, marks)
    return marks & 1, (marks & 1) == (marks >> 1)


@kernel
def _mark_kept(entries: Entries, source: int, goal: int, tag: int, marks: Ints) -> None:
    """Set bit 0 for the elements that match the goal's from the left, and bit 1 from the right."""
    heap, done = entries.heap, 0
    for row in range(entries.rows):
        whole, part = heap.words[source + row], heap.words[goal + row]
        length, count = length_of(heap, whole), length_of(heap, part)
        for side in range(2):
            matched = 0
            for step in range(length):
                place = length - 1 - step if side else step
                wanted = start_of(heap, part) + (count - 1 - matched if side else matched)
                item = heap.words[start_of(heap, whole) + place]
                if matched < count and key_of(heap, item, tag) == key_of(
                    heap, heap.words[wanted], tag
                ):
                    marks[done + place] |= 1 << side
                    matched += 1
        done += length
