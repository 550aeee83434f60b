"""What the rules for lambdas share: their sequences, and a task with a row for each element."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sexpr.types import BOOL, Arrow, Type, element_of, erase

from ..bank import Steps
from ..deduction import LEAST_EFFORT, Deduction
from ..draws import shuffled
from ..language import Primitive, Term
from ..rows import Goal, Rows
from .relations import related_entries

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


def is_worth_spreading(
    deduction: Deduction, goal: Goal, depth: int, least: int = _LEAST_ELEMENTS
) -> bool:
    element = element_of(goal.type)
    if not element or erase(element) == BOOL or not has_effort_for_lambda(deduction, depth):
        return False
    return bool(deduction.heap.lengths(deduction.rows.get(goal.values)).sum() >= least)


def lambda_effort(deduction: Deduction, depth: int, rank: int = 0) -> int:
    """The effort for a lambda's task. A sequence that suits many rows is seldom a coincidence."""
    weight = 8 if deduction.may_branch and not deduction.rows.nesting else 2
    return weight * deduction.effort(max(depth - 1, 0)) // (1 + rank) ** 2


def has_effort_for_lambda(deduction: Deduction, depth: int) -> bool:
    return deduction.rows.nesting < _MOST_LAMBDAS and deduction.effort(depth) >= LEAST_EFFORT


def sequences_of(primitive: Primitive) -> tuple[Type, ...]:
    return tuple(type_ for type_ in primitive.takes if not isinstance(type_, Arrow))


def sources(
    deduction: Deduction, goal: Goal, types: Sequence[Type], relation: int, most: int
) -> list[Source]:
    """The cheapest sequences of some types that have this relation to the goal in every row."""
    bank, found = deduction.bank, list[Source]()
    for type_ in dict.fromkeys(types):
        if erase(element_of(type_) or BOOL) != BOOL:
            entries = related_entries(bank, type_, goal, relation, most)
            found += (Source(each, type_, bank.term(each)) for each in entries)
    return sorted(found, key=lambda source: source.cost)[:most]


def is_function(given: NDArray[np.int64], wanted: NDArray[np.int64]) -> bool:
    """Whether the same is wanted wherever the columns of `given` are the same."""
    given, wanted = given[:, :_MOST_ELEMENTS], wanted[:_MOST_ELEMENTS]
    order = np.lexsort(given)
    repeats = (given[:, order[1:]] == given[:, order[:-1]]).all(axis=0)
    return not (repeats & (wanted[order[1:]] != wanted[order[:-1]])).any()


def spread(
    deduction: Deduction, chosen: Sequence[Source], lengths: NDArray[np.int64] | None = None
) -> Spread:
    """The first `lengths` elements in each row: by default, as many as all the sequences have."""
    heap, columns = deduction.heap, [deduction.bank.values(each.entry) for each in chosen]
    if lengths is None:
        lengths = np.min([heap.lengths(each) for each in columns], axis=0)
    rows = np.repeat(np.arange(len(lengths)), lengths)
    places = np.arange(len(rows)) - np.repeat(lengths.cumsum() - lengths, lengths)
    heap.charge(30_000 + 60 * len(rows))
    return Spread(rows, [heap.element(each[rows], places) for each in columns])


def inside_lambda(deduction: Deduction, primitive: Primitive, inner: Spread) -> tuple[Arrow, Rows]:
    [arrow] = (type_ for type_ in primitive.takes if isinstance(type_, Arrow))
    return arrow, deduction.rows.take(inner.rows).binding(arrow.parameters, inner.elements)


def with_lambda(
    deduction: Deduction, primitive: Primitive, sequences: Iterable[Term], body: Term
) -> Term:
    terms = iter(sequences)
    lambda_of = deduction.language.lambda_of
    return primitive(
        *(lambda_of(t, body) if isinstance(t, Arrow) else next(terms) for t in primitive.takes)
    )


def solve_lambda(
    deduction: Deduction,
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
    with deduction.heap.released():
        if len(wanted) > _MOST_ELEMENTS:
            some = shuffled(deduction.rng, len(wanted))[:_MOST_ELEMENTS]
            inner, wanted = inner.taken(some), wanted[some]
        arrow, rows = inside_lambda(deduction, primitive, inner)
        goal = rows.exact_goal(arrow.result, wanted)
        body = yield from deduction.solve_task(rows, goal, room, effort)
    return body and with_lambda(deduction, primitive, (each.term for each in chosen), body)
