"""Trying each term of the bank as the known argument of an inverse."""

from __future__ import annotations

from ...jit import Floats, Ints, Struct, kernel
from ...jit.intrinsics import float_of
from ..entries import COST, VALUES, Entries, find, is_constant
from ..heap import move_top, run_flat, set_column, take, top_of
from .relations import is_related

CONSTANT = -1
"""Stands for the entry of an unknown that is the same in every row."""
MOST_UNKNOWNS = 3

_COST_OF_A_CONSTANT = 2
_NEIGHBOURS = 64


class Scan(Struct):
    """One pass over a list of the bank, for one inverse and one goal."""

    is_state = False

    entries: Entries
    known: int
    """The offset of the next of the entries to try, which end at `end`."""
    end: int
    goal: int
    tolerances: int
    relation: int
    """What the known argument must be to the goal."""
    element_tag: int
    op: int
    tag: int
    known_place: int
    unknowns: int
    places: Ints
    inverses: Ints
    types: Ints
    tags: Ints
    may_be_constant: Ints
    """For each unknown: its place, its inverse's opcode, its type, and if it can be any literal."""
    limit: int
    """The cost that the arguments together must beat."""
    found: Ints
    """The entries of the cheapest answer: each unknown, and then the known."""
    trying: Ints
    leads: Ints
    """Known entries with which the primitive gives the goal, if the unknowns could be found."""
    lead_count: int
    most_leads: int


@kernel
def scan_known(scan: Scan, until: int) -> None:
    """Look up what each known argument leaves to be found, until the work reaches `until`."""
    entries, heap = scan.entries, scan.entries.heap
    while scan.known < scan.end and heap.application.work < until:
        known, top = heap.words[scan.known], top_of(heap)
        scan.known += 1
        heap.application.work += 6
        is_cheap = heap.words[known + COST] + scan.unknowns < scan.limit
        if is_cheap and is_related(entries, known, scan.goal, scan.relation, scan.element_tag):
            columns = take(heap, (scan.unknowns + 1) * entries.rows)
            if _invert(scan, known, scan.goal, columns):
                _follow(scan, known, columns)
            move_top(heap, top)


@kernel
def _invert(scan: Scan, known: int, goal: int, columns: int) -> bool:
    heap = scan.entries.heap
    heap.application.most_faults = 0
    set_column(heap, 1, known + VALUES)
    set_column(heap, 2, goal)
    for k in range(scan.unknowns):
        if run_flat(heap, scan.inverses[k], 2, scan.tags[k], columns + k * scan.entries.rows):
            return False
    return True


@kernel
def _follow(scan: Scan, known: int, columns: int) -> None:
    """Note an answer if every unknown is in the bank, and otherwise perhaps a lead."""
    entries, words = scan.entries, scan.entries.heap.words
    cost = words[known + COST]
    for k in range(scan.unknowns):
        column = columns + k * entries.rows
        entry = find(entries, column, scan.types[k], scan.tags[k])
        if entry == 0 and scan.may_be_constant[k] and is_constant(entries, column, scan.tags[k]):
            entry = CONSTANT
        scan.trying[k] = entry
        cost += words[entry + COST] if entry > 0 else _COST_OF_A_CONSTANT if entry else scan.limit
    is_wanted = cost < scan.limit or scan.lead_count < scan.most_leads
    if is_wanted and _gives_goal(scan, known + VALUES, columns):
        if cost < scan.limit:
            _note_answer(scan, known, cost)
        else:
            scan.leads[scan.lead_count] = known
            scan.lead_count += 1


@kernel
def _note_answer(scan: Scan, known: int, cost: int) -> None:
    scan.limit, scan.found[scan.unknowns] = cost, known
    for k in range(scan.unknowns):
        scan.found[k] = scan.trying[k]


@kernel
def _gives_goal(scan: Scan, known: int, columns: int) -> bool:
    heap, rows = scan.entries.heap, scan.entries.rows
    set_column(heap, 1 + scan.known_place, known)
    for k in range(scan.unknowns):
        set_column(heap, 1 + scan.places[k], columns + k * rows)
    heap.application.wanted = heap.base + 8 * scan.goal
    heap.application.tolerances = heap.base + 8 * scan.tolerances
    top = top_of(heap)
    faults = run_flat(heap, scan.op, scan.unknowns + 1, scan.tag, take(heap, rows))
    heap.application.wanted = 0
    move_top(heap, top)
    return faults == 0


@kernel
def scan_floats(
    scan: Scan, ends: int, pivot: int, sorted_: Floats, by_value: Ints, count: int, until: int
) -> None:
    """Likewise where the one unknown is a Float, and so can be looked up only roughly.

    The goal's two `ends` bound it in the `pivot` row, by which the bank's Floats are sorted.
    """
    heap, rows = scan.entries.heap, scan.entries.rows
    application = heap.application
    while scan.known < scan.end and application.work < until:
        known, top = heap.words[scan.known], top_of(heap)
        scan.known += 1
        room = scan.limit - heap.words[known + COST]
        columns = take(heap, 2 * rows)
        application.first, application.below = pivot, pivot + 1
        is_bounded = room > 1 and _invert(scan, known, ends, columns)
        is_bounded = is_bounded and _invert(scan, known, ends + rows, columns + rows)
        application.first, application.below = 0, rows
        if is_bounded:
            a = float_of(heap.words[columns + pivot])
            b = float_of(heap.words[columns + rows + pivot])
            first = _first_at_least(sorted_, count, min(a, b))
            application.work += 60
            for place in range(first, min(first + _NEIGHBOURS, count)):
                if sorted_[place] > max(a, b):
                    break
                other = by_value[place]
                if heap.words[other + COST] < room and _gives_goal(
                    scan, known + VALUES, other + VALUES
                ):
                    scan.trying[0], room = other, heap.words[other + COST]
                    _note_answer(scan, known, heap.words[known + COST] + room)
        move_top(heap, top)


@kernel
def _first_at_least(numbers: Floats, count: int, least: float) -> int:
    low, high = 0, count
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if numbers[middle] < least else (low, middle)
    return low
