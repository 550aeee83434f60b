"""Improving a term by putting in the place of a part one of its own parts, or a term of a bank.

    (last (reverse v))    →  (first v)            cheaper, and still right
    (take 3 (sort v))     →  (take n (sort v))    right, where it was only near

Each filling is tried first on a row that the term fails, so most are dropped after one run.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from sexpr.abi import OPCODE, VALUE
from sexpr.types import Arrow, Type

from ..jit import Ints, Shorts, Struct, kernel
from ..numeric.random import Random
from .bank import STRIDE, Bank, Steps
from .draws import shuffled
from .entries import COST, USES, VALUES, VARIES, Entries, write_body
from .heap import move_top, run_tree, set_column, take, top_of
from .language import Language, Term, tag_of
from .productions import Productions
from .rows import Goal, Indices, Rows

_LARGEST = 120
_FAILING, _PASSING, _PASSING_ALONE = 4, 10, 40
"""A near miss is tried on that many rows that it fails and passes, and an answer on the last."""
_FALSE_LEADS = 8
_WORK_OF_A_HOLE = 60_000


class Hole(NamedTuple):
    path: tuple[int, ...]
    part: Term
    binding: tuple[Type, ...]
    """The types of the variables of the innermost lambda around it."""


class Attempt(NamedTuple):
    """A term, with the number of rows that it fails."""

    misses: int
    term: Term

    def beats(self, other: Attempt) -> bool:
        return (self.misses, self.term.cost) < (other.misses, other.term.cost)


def refill(
    productions: Productions,
    rows: Rows,
    goal: Goal,
    start: Term,
    limit: int,
    effort: int,
    rng: Random,
) -> Steps[Attempt]:
    """Change one part after another, while that leaves fewer misses, or as few at less cost."""
    heap, misses = rows.heap, rows.misses(start, goal)
    best, until = Attempt(len(misses), start), heap.work + effort
    if start.cost > _LARGEST:
        return best
    with heap.released():
        sample = _sample(rows, misses, rng)
        parts = dict.fromkeys(each for each in rows.language.closed_parts(start) if each.cost > 3)
        some = rows.take(sample).with_leaves([*parts][1:13] if len(misses) else [])
        wanted = rows.narrow(goal, sample)
        bank = Bank(some, productions, some.limits(wanted), rng)
        yield from bank.grow(heap.work + effort // 4, start.cost - 1 + len(misses))
        holes = [*_holes(rows.language, start)]
        while holes and heap.work < until:
            hole, share = holes.pop(0), (until - heap.work) // (len(holes) + 1)
            spare = limit - best.term.cost if best.misses else 0
            own = _own_parts(bank, wanted, best.term, hole)
            others = _fillings(bank, wanted, best.term, hole, hole.part.cost + spare, 2 * share)
            if better := (yield from _first_better(rows, goal, chain(own, others), best)):
                best, holes = better, [*_holes(rows.language, better.term)]
    return best


def _first_better(
    rows: Rows, goal: Goal, terms: Iterable[Term | None], best: Attempt
) -> Steps[Attempt | None]:
    """The first of a few terms that is better on all the rows. A None stands for a pause."""
    tries = 0
    for term in terms:
        if term is None:
            yield
        elif (tried := Attempt(len(rows.misses(term, goal)), term)).beats(best):
            return tried
        elif (tries := tries + 1) == _FALSE_LEADS:
            break
    return None


def _sample(rows: Rows, misses: Indices, rng: Random) -> Indices:
    """Some small rows that are missed, and then some that are not."""
    order = shuffled(rng, rows.count)
    failing, passing = order[np.isin(order, misses)], order[~np.isin(order, misses)]
    if not len(misses):
        return passing[:_PASSING_ALONE]
    failing, passing = failing[: 3 * _FAILING], passing[: 2 * _PASSING]
    by_bulk = (each[np.argsort(rows.bulks[each], kind="stable")] for each in (failing, passing))
    return np.append(next(by_bulk)[:_FAILING], next(by_bulk)[:_PASSING])


def _holes(language: Language, root: Term) -> Iterator[Hole]:
    """Every part but the lambdas, in prefix order."""
    pending = [Hole((), root, ())]
    while pending:
        path, part, binding = hole = pending.pop()
        if isinstance(type_ := language.type_of(part), Arrow):
            binding = type_.parameters
        else:
            yield hole
        pending += reversed(
            [Hole((*path, k), each, binding) for k, each in enumerate(part.children)]
        )


def _filled(term: Term, path: tuple[int, ...], part: Term) -> Term:
    if not path:
        return part
    before, (old, *after) = term.children[: path[0]], term.children[path[0] :]
    new = _filled(old, path[1:], part)
    return term._replace(cost=term.cost - old.cost + new.cost, children=(*before, new, *after))


def _place_of(term: Term, path: tuple[int, ...]) -> int:
    """The number of nodes before a part, in prefix order."""
    if not path:
        return 0
    before = sum(each.size for each in term.children[: path[0]])
    return 1 + before + _place_of(term.children[path[0]], path[1:])


def _own_parts(bank: Bank, goal: Goal, term: Term, hole: Hole) -> Iterator[Term]:
    """The term with a part of the hole's part in its place, where that meets the goal."""
    type_of = bank.rows.language.type_of
    for part in islice(bank.rows.language.closed_parts(hole.part), 1, None):
        if type_of(part) == type_of(hole.part):
            bank.heap.charge(_WORK_OF_A_HOLE)
            if not len(bank.rows.misses(shorter := _filled(term, hole.path, part), goal)):
                yield shorter


def _fillings(
    bank: Bank, goal: Goal, term: Term, hole: Hole, limit: int, effort: int
) -> Iterator[Term | None]:
    """The term with each of the bank's in the hole that meets the goal, and None for a pause."""
    heap, type_ = bank.heap, bank.rows.language.type_of(hole.part)
    heap.charge(_WORK_OF_A_HOLE)
    ops, values = zip(*bank.rows.nodes(term), strict=True)
    first = _place_of(term, hole.path)
    sources = [bank.inner(hole.binding), bank] if hole.binding else [bank]
    for source in sources if limit > 1 else ():
        until = heap.work + effort // len(sources)
        if source is not bank:
            yield from source.grow(heap.work + effort // 4, limit - 1)
        start, count = source.of_type(type_)
        trying = Refill(
            entries=source.entries,
            is_body=source is not bank,
            next=start,
            end=start + count,
            limit=limit,
            ops=np.array(ops, OPCODE),
            values=np.array(values, VALUE),
            size=len(ops),
            first=first,
            below=first + hole.part.size,
            tag=tag_of(goal.type),
            rows=bank.rows.count,
        )
        while trying.next < trying.end and heap.work < until:
            heap.require(bank.rows.count * (2 + bank.limits["room"] // 2))
            ample = {name: 4 * value for name, value in bank.limits.items()}
            cases = heap.address_of(bank.rows.cases)
            bank.prepare(most_faults=0, cases=cases, **ample, **bank.rows.wanting(goal))
            entry = _try_fillings(trying, min(until, heap.work + STRIDE))
            yield _filled(term, hole.path, source.term(entry)) if entry else None


class Refill(Struct):
    """One pass over a list of a bank, for one hole."""

    is_state = False

    entries: Entries
    is_body: bool
    """Whether the entries are of a lambda's body, and so have no values in the term's own rows."""
    next: int
    end: int
    """The offsets of the entries still to be tried."""
    limit: int
    ops: Shorts
    values: Ints
    size: int
    first: int
    below: int
    """The term's nodes, and those of them that make way for an entry."""
    tag: int
    rows: int


@kernel
def _try_fillings(trying: Refill, until: int) -> int:
    """The next entry with which the term has no fault, or 0 if there is none by `until`."""
    heap = trying.entries.heap
    for node in range(trying.first):
        heap.ops[node], heap.values[node] = trying.ops[node], trying.values[node]
    while trying.next < trying.end and heap.application.work < until:
        entry, top = heap.words[trying.next], top_of(heap)
        trying.next += 1
        heap.application.work += 3
        is_closed = heap.words[entry + USES] <= VARIES
        if heap.words[entry + COST] < trying.limit and is_closed != trying.is_body:
            size = _write_filled(trying, entry)
            faults = run_tree(heap, size, trying.tag, take(heap, trying.rows))
            move_top(heap, top)
            if faults == 0:
                return entry
    return 0


@kernel
def _write_filled(trying: Refill, entry: int) -> int:
    """Write the entry and the nodes after it, and give the size of the whole."""
    heap, size = trying.entries.heap, trying.first + 1
    if trying.is_body:
        size = write_body(trying.entries, entry, trying.first)
    else:
        set_column(heap, trying.first, entry + VALUES)
    for node in range(trying.below, trying.size):
        heap.ops[size], heap.values[size] = trying.ops[node], trying.values[node]
        size += 1
    return size
