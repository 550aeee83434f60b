"""Solving a sequence element by element, as a new task for the body of a lambda.

    (map F [1 2]) = [1 4]         F(1) = 1, F(2) = 4
    (filter F [1 2]) = [2]        F(1) = false, F(2) = true

The sequence to work on is any small term whose lengths, or whose elements, suit the goal.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, permutations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sexpr.typed.hints import Behaviour
from sexpr.types import BOOL, Arrow, Type, element_of, erase

from ...jit import Ints, kernel
from ..bank import Steps
from ..deduction import LEAST_EFFORT, Deduction
from ..draws import shuffled
from ..entries import VALUES, Entries
from ..heap import key_of, length_of, start_of
from ..language import Primitive, Term, tag_of
from ..rows import Goal, Rows
from .relations import NO_SHORTER, SAME_LENGTH, SUPERSEQUENCE, related_entries

_MAPS, _ZIPS, _FILTERS = 4, 2, 3
"""How many sequences to try for each."""
_SURE = 0.6
"""The least share of the elements of which it must be clear whether a filter keeps them."""
_MOST_LAMBDAS = 2
_LEAST_ELEMENTS, _MOST_ELEMENTS = 4, 4_000


class Source(NamedTuple):
    """A sequence of the bank."""

    entry: int
    type: Type
    term: Term

    @property
    def cost(self) -> int:
        return self.term.cost


class Spread(NamedTuple):
    """The elements of some sequences side by side, with the row that each is from."""

    rows: NDArray[np.int64]
    elements: list[NDArray[np.int64]]

    def taken(self, which: NDArray[np.int64] | NDArray[np.bool_]) -> Spread:
        return Spread(self.rows[which], [each[which] for each in self.elements])


def map_elements(search: Deduction, goal: Goal, limit: int, depth: int) -> Steps[Term | None]:
    """The goal as a function of the elements of one sequence, or of two in step."""
    element = element_of(goal.type)
    maps = search.language.acting_as(Behaviour.MAP, goal.type)
    if not (element and maps and is_worth_spreading(search, goal, depth)):
        return None
    lengths = search.heap.lengths(search.rows.get(goal.values))
    wanted = search.heap.elements(search.rows.get(goal.values))
    best = None
    for rank, (primitive, chosen) in enumerate(_mappings(search, goal, maps, wanted)):
        inner, effort = spread(search, chosen, lengths), lambda_effort(search, depth, rank)
        found = yield from solve_lambda(search, primitive, chosen, inner, wanted, limit, effort)
        best, limit = (found, found.cost) if found else (best, limit)
    return best


def undo_elements(search: Deduction, goal: Goal, limit: int, depth: int) -> Steps[Term | None]:
    """The goal as a map, of a primitive that has an inverse, over a sequence still to be found."""
    element = element_of(goal.type)
    if not (element and is_worth_spreading(search, goal, depth)):
        return None
    for primitive in search.language.giving(element):
        [before, *others], inverses = primitive.takes, primitive.hints.inverses
        if others or not inverses or erase(before) == erase(element):
            continue
        forth = _map_for(search, Arrow(before, element), goal.type)
        back = forth and _map_for(search, Arrow(element, before), sequences_of(forth)[0])
        if forth and back and (variable := search.language.variable(before, 0)):
            inverse = search.heap.opcodes[inverses[0].functions[0]]
            left = _mapped(search, back, inverse, goal.values)
            if left and _mapped(search, forth, primitive.op, left, **search.rows.wanting(goal)):
                body = primitive(variable)
                room = limit - forth.cost - 1 - body.cost
                if found := (yield from search.solve(Goal(back.gives, left), room, depth)):
                    return with_lambda(search, forth, [found], body)
    return None


def _mapped(search: Deduction, mapping: Primitive, op: int, column: int, **settings: int) -> int:
    """The column from applying an opcode to each element, or 0 if that faults."""
    nodes = [(mapping.op, 0)]
    for type_ in mapping.takes:
        if isinstance(type_, Arrow) and (
            variable := search.language.variable(type_.parameters[0], 0)
        ):
            nodes += (search.language.lambda_op(type_), 0), (op, 0), (variable.op, 0)
        else:
            nodes.append(search.heap.leaf(column))
    values = search.rows.apply(nodes, mapping.gives, most_faults=0, **settings)
    return 0 if search.heap.settings["faults"] else values


def _map_for(search: Deduction, arrow: Arrow, gives: Type) -> Primitive | None:
    maps = search.language.acting_as(Behaviour.MAP, gives)
    return next((each for each in maps if arrow in each.takes), None)


def filter_elements(search: Deduction, goal: Goal, limit: int, depth: int) -> Steps[Term | None]:
    """The goal as those elements of a longer sequence that pass a test."""
    filters = search.language.acting_as(Behaviour.FILTER, goal.type)
    if not (filters and is_worth_spreading(search, goal, depth, least=1)):
        return None
    best = None
    for rank, source in enumerate(sources(search, goal, [goal.type], SUPERSEQUENCE, _FILTERS)):
        inner, (kept, is_sure) = spread(search, [source]), _kept(search, goal, source)
        effort, found = lambda_effort(search, depth, rank) // 2, None
        if is_sure.mean() < _SURE:
            continue
        if _tells_apart(search, source, kept, is_sure):
            sure = inner.taken(is_sure)
            found = yield from solve_lambda(
                search, filters[0], [source], sure, kept[is_sure], limit, effort
            )
        if not (found or rank):
            found = yield from _filter_aligned(search, source, kept, is_sure, limit, effort // 3)
        if found and len(search.rows.misses(found, goal)):
            continue
        best, limit = (found, found.cost) if found else (best, limit)
    return best


def _filter_aligned(
    search: Deduction,
    source: Source,
    kept: NDArray[np.int64],
    is_sure: NDArray[np.bool_],
    limit: int,
    effort: int,
) -> Steps[Term | None]:
    """Where an element alone cannot tell, filter an equally long sequence and map it back."""
    language, whole = search.language, Goal(source.type, source.entry + VALUES)
    filters = {each.gives: each for each in language.acting_as(Behaviour.FILTER)}
    maps = {sequences_of(each): each for each in language.acting_as(Behaviour.MAP, source.type)}
    types = [type_ for type_ in filters if (type_,) in maps]
    others = [
        each
        for each in sources(search, whole, types, SAME_LENGTH, 24)
        if 0 < each.cost - source.cost <= 2
    ]
    elements = search.heap.elements(search.bank.values(source.entry))
    for other in islice((each for each in others if _tells_apart(search, each, kept, is_sure)), 6):
        inner, mapping = spread(search, [other]), maps[other.type,]
        back = yield from solve_lambda(
            search, mapping, [other], inner, elements, other.cost + mapping.cost + 5, LEAST_EFFORT
        )
        if back:
            sure = inner.taken(is_sure)
            room = limit - back.cost + other.cost
            test = yield from solve_lambda(
                search, filters[other.type], [other], sure, kept[is_sure], room, effort
            )
            if test:
                slots = zip(mapping.takes, back.children, strict=True)
                return mapping(*(child if isinstance(t, Arrow) else test for t, child in slots))
    return None


def _tells_apart(
    search: Deduction, source: Source, kept: NDArray[np.int64], is_sure: NDArray[np.bool_]
) -> bool:
    """Whether no row has two equal elements of which just one is kept."""
    inner = spread(search, [source])
    keys = search.heap.keys(inner.elements[0], tag_of(element_of(source.type) or BOOL))
    table = np.stack([inner.rows, keys, kept])[:, is_sure]
    is_varied = len(np.unique(table[:2], axis=1).T) == table.shape[1]
    return is_varied or _is_function(table[:2], table[2])


def is_worth_spreading(
    search: Deduction, goal: Goal, depth: int, least: int = _LEAST_ELEMENTS
) -> bool:
    element = element_of(goal.type)
    if not element or erase(element) == BOOL or not has_effort_for_lambda(search, depth):
        return False
    return bool(search.heap.lengths(search.rows.get(goal.values)).sum() >= least)


def lambda_effort(search: Deduction, depth: int, rank: int = 0) -> int:
    """The effort for a lambda's task. A sequence that suits many rows is seldom a coincidence."""
    weight = 8 if search.may_branch and not search.rows.depth else 2
    return weight * search.effort(max(depth - 1, 0)) // (1 + rank) ** 2


def has_effort_for_lambda(search: Deduction, depth: int) -> bool:
    return search.rows.depth < _MOST_LAMBDAS and search.effort(depth) >= LEAST_EFFORT


def sequences_of(primitive: Primitive) -> tuple[Type, ...]:
    return tuple(type_ for type_ in primitive.takes if not isinstance(type_, Arrow))


def sources(
    search: Deduction, goal: Goal, types: Sequence[Type], relation: int, most: int
) -> list[Source]:
    """The cheapest sequences of some types that have this relation to the goal in every row."""
    bank, found = search.bank, list[Source]()
    for type_ in dict.fromkeys(types):
        if erase(element_of(type_) or BOOL) != BOOL:
            entries = related_entries(bank, type_, goal, relation, most)
            found += (Source(each, type_, bank.term(each)) for each in entries)
    return sorted(found, key=lambda source: source.cost)[:most]


def _mappings(
    search: Deduction, goal: Goal, maps: Sequence[Primitive], wanted: NDArray[np.int64]
) -> Iterator[tuple[Primitive, Sequence[Source]]]:
    """Primitives and their sequences, with those first whose elements decide the goal's."""
    by_types = {sequences_of(each): each for each in maps}
    singles = [types[0] for types in by_types if len(types) == 1]
    same = sources(search, goal, singles, SAME_LENGTH, 3 * _MAPS)
    keys = search.heap.keys(wanted, tag_of(element_of(goal.type) or BOOL))
    lengths = search.heap.lengths(search.rows.get(goal.values))

    def doubt(chosen: Sequence[Source]) -> float:
        inner = spread(search, chosen, lengths)
        tags = (tag_of(element_of(each.type) or BOOL) for each in chosen)
        given = np.stack([*map(search.heap.keys, inner.elements, tags)])
        is_possible = _is_function(np.vstack([given, inner.rows]), keys)
        cost = sum(each.cost for each in chosen)
        return cost + (0 if _is_function(given, keys) else 1.5 if is_possible else np.inf)

    doubles = [types[0] for types in by_types if len(types) == 2]
    longer = sources(search, goal, doubles, NO_SHORTER, 5) if same else []
    pairs = [
        pair
        for pair in permutations(dict.fromkeys([*same[:4], *longer]), 2)
        if (pair[0].type, pair[1].type) in by_types
        and pair[0].entry < pair[1].entry
        and (pair[0] in same or pair[1] in same)
    ]
    ranked = [
        sorted(((doubt(each), rank, each) for rank, each in enumerate(group)))[:most]
        for group, most in (([(each,) for each in same], _MAPS), (pairs, _ZIPS))
    ]
    for score, _, chosen in sorted(ranked[0] + ranked[1], key=lambda each: each[0]):
        if score < np.inf:
            yield by_types[tuple(each.type for each in chosen)], chosen


def _is_function(given: NDArray[np.int64], wanted: NDArray[np.int64]) -> bool:
    """Whether the same is wanted wherever the columns of `given` are the same."""
    given, wanted = given[:, :_MOST_ELEMENTS], wanted[:_MOST_ELEMENTS]
    order = np.lexsort(given)
    repeats = (given[:, order[1:]] == given[:, order[:-1]]).all(axis=0)
    return not (repeats & (wanted[order[1:]] != wanted[order[:-1]])).any()


def spread(
    search: Deduction, chosen: Sequence[Source], lengths: NDArray[np.int64] | None = None
) -> Spread:
    """The first `lengths` elements in each row: by default, as many as all the sequences have."""
    heap, columns = search.heap, [search.bank.values(each.entry) for each in chosen]
    if lengths is None:
        lengths = np.min([heap.lengths(each) for each in columns], axis=0)
    rows = np.repeat(np.arange(len(lengths)), lengths)
    places = np.arange(len(rows)) - np.repeat(lengths.cumsum() - lengths, lengths)
    heap.charge(30_000 + 60 * len(rows))
    return Spread(rows, [heap.element(each[rows], places) for each in columns])


def inside_lambda(search: Deduction, primitive: Primitive, inner: Spread) -> tuple[Arrow, Rows]:
    [arrow] = (type_ for type_ in primitive.takes if isinstance(type_, Arrow))
    return arrow, search.rows.take(inner.rows).binding(arrow.parameters, inner.elements)


def with_lambda(
    search: Deduction, primitive: Primitive, sequences: Iterable[Term], body: Term
) -> Term:
    terms = iter(sequences)
    lambda_of = search.language.lambda_of
    return primitive(
        *(lambda_of(t, body) if isinstance(t, Arrow) else next(terms) for t in primitive.takes)
    )


def solve_lambda(
    search: Deduction,
    primitive: Primitive,
    chosen: Sequence[Source],
    inner: Spread,
    wanted: NDArray[np.int64],
    limit: int,
    effort: int,
) -> Steps[Term | None]:
    """The primitive on these sequences, with a lambda that gives each element that is wanted."""
    room = limit - primitive.cost - 1 - sum(each.cost for each in chosen)
    if room <= 1 or not len(wanted) or effort < LEAST_EFFORT:
        return None
    with search.heap.released():
        if len(wanted) > _MOST_ELEMENTS:
            some = shuffled(search.rng, len(wanted))[:_MOST_ELEMENTS]
            inner, wanted = inner.taken(some), wanted[some]
        arrow, rows = inside_lambda(search, primitive, inner)
        goal = rows.exact_goal(arrow.result, wanted)
        body = yield from search.solve_task(rows, goal, room, effort)
    return body and with_lambda(search, primitive, (each.term for each in chosen), body)


def _kept(
    search: Deduction, goal: Goal, source: Source
) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    """For each element of the source, whether the goal keeps it, and whether that is sure."""
    count = int(search.heap.lengths(search.bank.values(source.entry)).sum())
    marks, tag = np.zeros(count, np.int64), tag_of(element_of(source.type) or BOOL)
    _mark_kept(search.bank.entries, source.entry + VALUES, goal.values, tag, marks)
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
