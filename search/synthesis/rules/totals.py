"""Solving a number as a sum over the elements of a sequence, or of two in step.

    (sum (map F [1 2])) = 5       F(1) + F(2) = 5

A bank is grown with a row for each element, and each term's values are added up by sequence.
Each cheap term is also tried under each cheap test, as `(if TEST TERM 0)`.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from sexpr.abi import FAULT
from sexpr.typed.hints import Behaviour
from sexpr.types import BOOL, Arrow, element_of, erase

from ...jit import Ints, Struct, kernel
from ...jit.intrinsics import float_of, wrapping_add
from ..bank import Bank, Steps
from ..deduction import LEAST_EFFORT, Deduction
from ..draws import shuffled
from ..entries import VALUES
from ..heap import Heap
from ..language import Primitive, Term, tag_of
from ..rows import Goal
from .lambdas import (
    Source,
    has_effort_for_lambda,
    inside_lambda,
    sequences_of,
    spread,
    with_lambda,
)

_SOURCES, _SOURCE_LEVEL = 3, 2
_LEAST_SEQUENCES, _LEAST_ELEMENTS, _MOST_ELEMENTS = 3, 24, 400
_MOST_FOUND = 24
_MOST_TESTS = 300
_NO_TEST = 0


class Totals(Struct):
    is_state = False

    heap: Heap
    count: int
    ends: Ints
    """For each sequence, the row after its last element."""
    goal: int
    tolerances: int
    found: Ints


def sum_elements(deduction: Deduction, goal: Goal, limit: int, depth: int) -> Steps[Term | None]:
    sums = deduction.language.acting_as(Behaviour.SUM, goal.type)
    if not (sums and has_effort_for_lambda(deduction, depth)) or deduction.rows.nesting:
        return None
    best, maps = None, deduction.language.acting_as(Behaviour.MAP, sums[0].takes[0])
    for rank, (primitive, chosen) in enumerate(_summed(deduction, goal, maps)):
        if (effort := deduction.effort(depth) // (1 + rank)) >= LEAST_EFFORT:
            with deduction.heap.released():
                bodies = yield from _bodies(deduction, goal, primitive, chosen, effort)
            terms = (
                sums[0](with_lambda(deduction, primitive, (s.term for s in chosen), b))
                for b in bodies
            )
            for term in sorted(terms, key=lambda term: term.cost):
                if term.cost < limit and not len(deduction.rows.misses(term, goal)):
                    best, limit = term, term.cost
    return best


def _summed(
    deduction: Deduction, goal: Goal, maps: Sequence[Primitive]
) -> list[tuple[Primitive, Sequence[Source]]]:
    """Inputs side by side, inputs alone, neighbouring elements, and then some other small term."""
    bank = deduction.bank
    heap = deduction.heap
    by_types = {sequences_of(each): each for each in maps}
    is_zero = ~_is_nonzero(deduction, goal)
    given, made = list[Source](), list[Source]()
    for type_ in (types[0] for types in by_types if len(types) == 1):
        for entry in filter(bank.varies, bank.listed(type_, _SOURCE_LEVEL)[:40].tolist()):
            values = bank.values(entry)
            has_words = erase(element_of(type_) or BOOL) != BOOL and (values != FAULT).all()
            if has_words and (is_zero | (heap.lengths(values) > 0)).all():
                term = bank.term(entry)
                (made if term.children else given).append(Source(entry, type_, term))
    heap.charge(20_000 * len(given + made))

    def is_shift(one: Source, other: Source, by: int) -> bool:
        whole, part = bank.values(one.entry), bank.values(other.entry)
        if (
            one.type != other.type
            or (np.maximum(heap.lengths(whole) - by, 0) != heap.lengths(part)).any()
        ):
            return False
        is_long = heap.lengths(part) > 0
        return not by or bool(
            (heap.element(whole[is_long], 1) == heap.element(part[is_long], 0)).all()
        )

    choices: list[Sequence[Source]] = [
        pair for pair in combinations(given, 2) if is_shift(*pair, 0)
    ]
    choices += [(each,) for each in given]
    choices += [(one, other) for one in given for other in made if is_shift(one, other, 1)]
    choices += [(made[place],) for place in shuffled(deduction.rng, len(made))[:1].tolist()]
    typed = ((by_types.get(tuple(each.type for each in chosen)), chosen) for chosen in choices)
    return [(primitive, chosen) for primitive, chosen in typed if primitive][:_SOURCES]


def _is_nonzero(deduction: Deduction, goal: Goal) -> NDArray[np.bool_]:
    return deduction.heap.keys(deduction.rows.get(goal.values), tag_of(goal.type)).astype(bool)


def _bodies(
    deduction: Deduction, goal: Goal, primitive: Primitive, chosen: Sequence[Source], effort: int
) -> Steps[list[Term]]:
    """The terms that add up to the goal on a few short sequences."""
    heap = deduction.heap
    lengths = np.min([heap.lengths(deduction.bank.values(each.entry)) for each in chosen], axis=0)
    lengths = lengths * _short_rows(lengths, _is_nonzero(deduction, goal))
    if not 0 < lengths.sum() <= _MOST_ELEMENTS:
        return []
    arrow, rows = inside_lambda(deduction, primitive, spread(deduction, chosen, lengths))
    productions = deduction.bank.productions.taking_lambdas(False)
    bank = Bank(rows, productions, rows.limits(), deduction.rng)
    yield from bank.grow(heap.work + effort // 2)
    bank.specialise([arrow.result])
    yield from bank.grow(heap.work + effort // 2)
    wanted = deduction.rows.narrow(goal, np.flatnonzero(lengths))
    totals = Totals(
        heap=heap,
        count=np.count_nonzero(lengths),
        ends=lengths[lengths > 0].cumsum(),
        goal=wanted.values,
        tolerances=wanted.tolerances,
        found=np.zeros(_MOST_FOUND, np.int64),
    )
    found = [*map(bank.term, _matching(totals, *bank.of_type(arrow.result), _NO_TEST))]
    return [*found, *_masked(bank, totals, arrow, effort // 2)]


def _short_rows(lengths: NDArray[np.int64], is_nontrivial: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Which sequences to use: the shortest, of which most have a total that is not 0."""
    order = np.argsort(np.where(is_nontrivial, lengths, 2 * lengths + 4), kind="stable")
    order = order[lengths[order] > 0]
    is_enough = (lengths[order].cumsum() >= _LEAST_ELEMENTS) & (
        is_nontrivial[order].cumsum() >= _LEAST_SEQUENCES
    )
    count = int(is_enough.argmax()) + 1 if is_enough.any() else len(order)
    return np.isin(np.arange(len(lengths)), order[:count])


def _masked(bank: Bank, totals: Totals, arrow: Arrow, effort: int) -> Iterator[Term]:
    rows, (start, count) = bank.rows, bank.of_type(arrow.result)
    zero = bank.look_up(rows.exact_goal(arrow.result, np.zeros(rows.count, np.int64)))
    choices = [
        p for p in rows.language.acting_as(Behaviour.CHOICE, arrow.result) if p.takes[0] == BOOL
    ]
    if zero and choices:
        most = min(count, effort // (40 * _MOST_TESTS))
        for test in filter(bank.varies, bank.listed(BOOL)[:_MOST_TESTS].tolist()):
            for entry in _matching(totals, start, most, test)[:1]:
                yield choices[0](bank.term(test), bank.term(entry), zero)


def _matching(totals: Totals, start: int, count: int, test: int) -> list[int]:
    totals.heap.charge(5_000 + 25 * count)
    found = _find_totals(totals, start, count, test)
    entries: list[int] = np.asarray(totals.found)[:found].tolist() if found else []
    return entries


@kernel
def _find_totals(totals: Totals, start: int, count: int, test: int) -> int:
    """List the first entries whose values add up to the goal where a test holds, and count them."""
    found = 0
    for place in range(start, start + count):
        entry, group = totals.heap.words[place], 0
        while group < totals.count and _adds_up(totals, entry, test, group):
            group += 1
        if group == totals.count and found < _MOST_FOUND:
            totals.found[found] = entry
            found += 1
    return found


@kernel
def _adds_up(totals: Totals, entry: int, test: int, group: int) -> bool:
    words, whole, real = totals.heap.words, 0, 0.0
    for row in range(totals.ends[group - 1] if group else 0, totals.ends[group]):
        word = words[entry + VALUES + row] if test == _NO_TEST or words[test + VALUES + row] else 0
        whole = wrapping_add(whole, word)
        real = real + (float_of(word) if totals.tolerances else 0.0)
    wanted = words[totals.goal + group]
    if totals.tolerances:
        return abs(real - float_of(wanted)) <= float_of(words[totals.tolerances + group])
    return whole == wanted
