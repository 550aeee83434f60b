"""Undoing the last primitive of a program, by its inverses.

    (str N) = "12"              N = 12                       a new goal
    (+ KNOWN X) = 12            X = 12 - KNOWN               looked up for each term of the bank
    (append "A" X) = "A. Lo"    X = ". Lo"                   both

Looking up the other argument meets the bank in the middle, and doubles its reach. Where the known
argument is a piece of the goal, or holds it, the best few also lead on to smaller goals.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sexpr.abi import FAULT
from sexpr.cases.suggestions import common_start
from sexpr.typed.hints import Behaviour, Inverse
from sexpr.types import BOOL, FLOAT, INT, STRING, Reference, Type, element_of, erase

from ..bank import STRIDE, Steps
from ..deduction import DEEPEST, Deduction
from ..entries import COST, VALUES
from ..language import Primitive, Term, tag_of
from ..productions import LEVELS
from ..rows import Goal
from .inverse_scans import CONSTANT, MOST_UNKNOWNS, Scan, scan_floats, scan_known
from .relations import ANY, HOLDER, PREFIX, SUFFIX, WHOLE

_MOST_LEADS = 2_000
_FEW_KNOWN = 60
"""How many sequences to try as the known argument, where nothing rules most of them out quickly."""
_PEELS, _PARTS = (3, 2, 2, 1), (3, 1)
"""At each depth, how many leads to follow: of pieces of the goal, and of what holds it."""
_DIVIDED = 0.3
"""The least share of the rows that must have several parts, for a goal to be cut into those."""
_WORK_OF_A_SCAN, _WORK_OF_A_LEAD = 60_000, 40_000


class Lead(NamedTuple):
    """A primitive, with all but some arguments, which would give the goal."""

    primitive: Primitive
    inverse: Inverse
    known: Term | None = None
    column: int = 0
    merit: float = 0.0


def look_up_arguments(
    deduction: Deduction, goal: Goal, limit: int, depth: int
) -> Steps[Term | None]:
    """The cheapest primitive on terms of the bank, or else by following leads."""
    best, leads = None, [*_common_ends(deduction, goal)]
    for primitive, inverse in _inverses(deduction, goal):
        if len(inverse.unknowns) == len(primitive.takes):
            leads.append(Lead(primitive, inverse))
        else:
            found = yield from _scan(deduction, goal, Lead(primitive, inverse), limit, depth, leads)
            best, limit = (found, found.cost) if found else (best, limit)
    for lead, deeper in _worth_following(leads, depth):
        if not deduction.is_spent:
            found = yield from _follow(deduction, goal, lead, limit, deeper)
            best, limit = (found, found.cost) if found else (best, limit)
    return best


def _inverses(deduction: Deduction, goal: Goal) -> Iterator[tuple[Primitive, Inverse]]:
    for primitive in deduction.language.giving(goal.type):
        for inverse in primitive.hints.inverses:
            if len(inverse.unknowns) <= MOST_UNKNOWNS:
                yield primitive, inverse


def _worth_following(leads: Sequence[Lead], depth: int) -> Iterator[tuple[Lead, int]]:
    """Leads in the order in which to try them, each with the depth of the goals that it leaves."""
    ranked = sorted(leads, key=lambda lead: -lead.merit)
    pieces, holders, others = (
        [lead for lead in ranked if lead.primitive.hints.acts_as is behaviour]
        for behaviour in (Behaviour.APPEND, Behaviour.PART, None)
    )
    if pieces and pieces[0].known and not pieces[0].known.children:
        yield pieces.pop(0), depth
    for lead in others:
        takes, gives = lead.primitive.takes, lead.primitive.gives
        if takes == (gives,):
            yield lead, 2 * depth + 1
        else:
            yield lead, depth + (gives in map(element_of, takes)) + 2 * bool(lead.known)
    for group, widths in ((pieces, _PEELS), (holders, _PARTS)):
        width = widths[min(depth, len(widths) - 1)]
        yield from ((lead, depth + 1 + rank) for rank, lead in enumerate(group[:width]))


def _follow(
    deduction: Deduction, goal: Goal, lead: Lead, limit: int, depth: int
) -> Steps[Term | None]:
    """Solve the goals that a lead leaves."""
    primitive, unknowns = lead.primitive, lead.inverse.unknowns
    spent = primitive.cost + (lead.known.cost if lead.known else 0)
    if spent + len(unknowns) >= limit or not (goals := _goals_left(deduction, goal, lead)):
        return None
    if primitive.takes == (goal.type,) and _undoes_itself(deduction, goal, primitive):
        depth = max(depth, DEEPEST + bool(element_of(goal.type)))
    children = [lead.known] * len(primitive.takes)
    for rank, (place, left) in enumerate(zip(unknowns, goals, strict=True)):
        room = limit - spent - (len(unknowns) - rank - 1)
        if not (child := (yield from deduction.solve(left, room, depth))):
            return None
        children[place], spent = child, spent + child.cost
    return primitive(*filter(None, children))


def _undoes_itself(deduction: Deduction, goal: Goal, primitive: Primitive) -> bool:
    """Whether it is like `reverse`, which can give any goal, and so is no likelier for this one."""
    twice = [(primitive.op, 0), (primitive.op, 0), deduction.heap.leaf(goal.values)]
    deduction.rows.apply(twice, goal.type, most_faults=0, **deduction.rows.wanting(goal))
    return not deduction.heap.settings["faults"]


def _goals_left(deduction: Deduction, goal: Goal, lead: Lead) -> list[Goal] | None:
    """What each unknown must be, or None if the primitive would not then give the goal."""
    rows, primitive, known = deduction.rows, lead.primitive, [lead.column] if lead.known else []
    deduction.heap.charge(_WORK_OF_A_LEAD)
    goals, columns = [], [lead.column] * len(primitive.takes)
    for place, function in zip(*lead.inverse, strict=True):
        op, type_ = deduction.heap.opcodes[function], primitive.takes[place]
        columns[place] = rows.call(op, [*known, goal.values], type_, most_faults=0)
        if deduction.heap.settings["faults"]:
            return None
        left = rows.exact_goal(type_, rows.get(columns[place]))
        if (
            element_of(type_) == goal.type
            and np.mean(deduction.heap.lengths(rows.get(left.values)) > 1) < _DIVIDED
        ):
            return None
        if left.tolerances and goal.tolerances:
            ends = (rows.get(rows.call(op, [*known, end], type_)) for end in _ends(deduction, goal))
            gaps = [
                np.where(end == FAULT, 0, abs(end.view(float) - rows.get(left.values).view(float)))
                for end in ends
            ]
            left = left._replace(tolerances=deduction.heap.put(np.maximum(*gaps)))
        goals.append(left)
    rows.call(primitive.op, columns, goal.type, most_faults=0, **rows.wanting(goal))
    return None if deduction.heap.settings["faults"] else goals


def _ends(deduction: Deduction, goal: Goal) -> tuple[int, int]:
    """The columns, one after the other, of the least and the greatest Floats that meet a goal."""
    values, slack = (
        deduction.rows.get(each).view(float) for each in (goal.values, goal.tolerances)
    )
    low = deduction.heap.put([values - slack, values + slack])
    return low, low + deduction.rows.count


def _common_ends(deduction: Deduction, goal: Goal) -> Iterator[Lead]:
    """Leads from the text with which every wanted string starts, or ends."""
    if erase(goal.type) != STRING or not deduction.language.can_hold_any(goal.type):
        return
    texts = deduction.rows.decoded(goal)
    for primitive, inverse in _inverses(deduction, goal):
        if primitive.hints.acts_as is Behaviour.APPEND and len(set(texts)) > 1:
            step = 1 if inverse.unknowns == (1,) else -1
            if shared := common_start([text[::step] for text in texts])[::step]:
                known = deduction.language.literal(goal.type, shared)
                merit = float(_merit(np.full(1, len(shared)), known.cost))
                yield Lead(primitive, inverse, known, deduction.rows.run(known), 2 * merit)


def _scan(
    deduction: Deduction, goal: Goal, lead: Lead, limit: int, depth: int, leads: list[Lead]
) -> Steps[Term | None]:
    """Try the bank's terms as the known argument. Any leads are added to the list."""
    bank, heap, primitive = deduction.bank, deduction.heap, lead.primitive
    scan = _new_scan(deduction, goal, lead, limit, depth)
    is_rough = goal.tolerances and [erase(primitive.takes[k]) for k in lead.inverse.unknowns] == [
        FLOAT
    ]
    order = (
        _sorted_floats(deduction, goal, primitive.takes[lead.inverse.unknowns[0]])
        if is_rough
        else ()
    )
    heap.charge(_WORK_OF_A_SCAN)
    while scan.known < scan.end and not (depth and deduction.is_spent):
        heap.require(4 * deduction.rows.count * (2 + bank.limits["room"] // 8))
        bank.prepare()
        if order:
            scan_floats(scan, *order, heap.work + STRIDE)
        else:
            scan_known(scan, heap.work + STRIDE)
        yield
    leads += _ranked(deduction, lead, np.asarray(scan.leads)[: scan.lead_count])
    *unknowns, known = np.asarray(scan.found)[: scan.unknowns + 1].tolist()
    if not known:
        return None
    lead = lead._replace(known=bank.term(known), column=known + VALUES)
    if CONSTANT in unknowns:
        return (yield from _follow(deduction, goal, lead, limit, DEEPEST + 1))
    children = [bank.term(known)] * len(primitive.takes)
    for place, entry in zip(lead.inverse.unknowns, unknowns, strict=True):
        children[place] = bank.term(entry)
    return primitive(*children)


def _new_scan(deduction: Deduction, goal: Goal, lead: Lead, limit: int, depth: int) -> Scan:
    language, primitive, unknowns = deduction.language, lead.primitive, lead.inverse.unknowns
    [place] = (k for k in range(len(primitive.takes)) if k not in unknowns)
    known, types = primitive.takes[place], [primitive.takes[k] for k in unknowns]
    relation = _relation(primitive, place)
    start, count = deduction.bank.of_type(known, min(limit, LEVELS + 1))
    is_sequence = isinstance(erase(known), Reference)
    count = min(count, _FEW_KNOWN) if is_sequence and relation == ANY else count
    if depth and not is_sequence:
        count = min(count, max(count >> depth, 2_000))

    def array(numbers: Iterator[int]) -> NDArray[np.int64]:
        return np.fromiter(numbers, np.int64)

    is_open = (language.can_hold_any(t) and erase(t) in (INT, STRING) for t in types)
    return Scan(
        entries=deduction.bank.entries,
        known=start,
        end=start + count,
        goal=goal.values,
        tolerances=goal.tolerances,
        relation=relation,
        element_tag=tag_of(element_of(known) or known),
        op=primitive.op,
        tag=tag_of(goal.type),
        known_place=place,
        unknowns=len(unknowns),
        places=np.array(unknowns),
        inverses=array(deduction.heap.opcodes[each] for each in lead.inverse.functions),
        types=array(language.types[each] for each in types),
        tags=array(map(tag_of, types)),
        may_be_constant=array(is_open),
        limit=limit - primitive.cost,
        found=np.zeros(MOST_UNKNOWNS + 1, np.int64),
        trying=np.zeros(MOST_UNKNOWNS, np.int64),
        leads=np.empty(_MOST_LEADS, np.int64),
        most_leads=_MOST_LEADS * is_sequence,
    )


def _relation(primitive: Primitive, known: int) -> int:
    element = element_of(primitive.takes[known])
    if element is None or erase(element) == BOOL:  # whose elements are not words
        return ANY
    if primitive.hints.acts_as is Behaviour.APPEND:
        return SUFFIX if known else PREFIX
    if primitive.hints.acts_as is Behaviour.PART:
        return HOLDER if primitive.gives == element else WHOLE
    return ANY


def _sorted_floats(
    deduction: Deduction, goal: Goal, type_: Type
) -> tuple[int, int, NDArray[np.float64], NDArray[np.int64], int]:
    """The goal's ends, a row that pins it well, and the bank's Floats in order on that row."""
    values, slack = (
        deduction.rows.get(each).view(float) for each in (goal.values, goal.tolerances)
    )
    by_precision = np.argsort(abs(values) / np.maximum(slack, 1e-300), kind="stable")
    pivot = int(by_precision[3 * len(values) // 4])
    entries = deduction.bank.listed(type_)
    words = deduction.heap.array[entries + VALUES + pivot]
    entries, numbers = entries[words != FAULT], words[words != FAULT].view(float)
    order = np.argsort(numbers, kind="stable")
    deduction.heap.charge(50 * len(order))
    return _ends(deduction, goal)[0], pivot, numbers[order], entries[order], len(order)


def _ranked(deduction: Deduction, lead: Lead, entries: NDArray[np.int64]) -> Iterator[Lead]:
    """The best few leads: long pieces that are cheap, or else cheap and short wholes."""
    bank, heap, behaviour = deduction.bank, deduction.heap, lead.primitive.hints.acts_as
    if not len(entries):
        return
    lengths = heap.lengths(
        heap.array[entries[:, None] + VALUES + np.arange(min(deduction.rows.count, 24))]
    )
    costs = heap.array[entries + COST] + lead.primitive.cost
    if behaviour is Behaviour.APPEND:
        merits = _merit(lengths, costs)
    else:
        merits = -(costs + 2.0 * len(lead.inverse.unknowns) + lengths.mean(axis=1) / 64)
    heap.charge(20 * lengths.size)
    for place in np.argsort(-merits, kind="stable")[: max(*_PEELS, *_PARTS)].tolist():
        known = int(entries[place])
        if behaviour or not bank.varies(known):
            yield lead._replace(known=bank.term(known), column=known + VALUES, merit=merits[place])


def _merit(lengths: NDArray[np.int64], costs: NDArray[np.int64] | int) -> NDArray[np.float64]:
    """How much of a goal some pieces explain for their cost."""
    # Rounding makes the mean the same on every machine, in whatever order it is summed.
    merits: NDArray[np.float64] = np.sqrt(lengths).round(3).mean(axis=-1) / (2 + costs)
    return merits
