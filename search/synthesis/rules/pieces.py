"""Solving a sequence as a piece for each element of a shorter one, which it holds in order.

    (flat-map F "a!") = "aa!!!"       F(a) = "aa", F(!) = "!!!"

Each piece is taken to start with its element, or else to end with it. Equal neighbours make that
ambiguous, so only the pieces that are usual for their elements become examples.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import compress, pairwise
from typing import Any

import numpy as np

from sexpr.typed.hints import Behaviour

from ..bank import Steps
from ..deduction import Deduction
from ..entries import VALUES
from ..language import Term
from ..rows import Goal
from .elements import (
    is_worth_spreading,
    lambda_effort,
    sequences_of,
    solve_lambda,
    sources,
    spread,
)
from .relations import SUBSEQUENCE

_SOURCE_COST = 3
_USUAL = 0.4
"""The least share of the pieces that must be the commonest for their elements."""
_LONGEST = 20_000


def join_pieces(search: Deduction, goal: Goal, limit: int, depth: int) -> Steps[Term | None]:
    joins = search.language.acting_as(Behaviour.FLAT_MAP, goal.type)
    joins = [each for each in joins if sequences_of(each) == (goal.type,)]
    if not (joins and is_worth_spreading(search, goal, depth)):
        return None
    found = sources(search, goal, [goal.type], SUBSEQUENCE, 3)
    found = [each for each in found if search.bank.varies(each.entry) and each.cost <= _SOURCE_COST]
    size = int(search.heap.lengths(search.rows.get(goal.values)).sum())
    if not found or size > _LONGEST:
        return None
    source, wholes = found[0], search.rows.decoded(goal)
    parts = search.rows.decoded(Goal(goal.type, source.entry + VALUES))
    search.heap.charge(2_000 * size)
    for step in (1, -1):
        cuts = [_pieces(a[::step], b[::step]) for a, b in zip(parts, wholes, strict=True)]
        if None in cuts:
            continue
        pieces = [piece[::step] for cut in cuts for piece in (cut or [])[::step]]
        usual = np.array([*_are_usual([item for part in parts for item in part], pieces)], bool)
        if len(usual) and usual.mean() >= _USUAL:
            inner = spread(search, [source]).taken(usual)
            wanted = search.rows.take(inner.rows).goal_of([*compress(pieces, usual)], goal.type)
            stored = search.heap.get(wanted.values, len(inner.rows))
            effort = lambda_effort(search, depth)
            return (
                yield from solve_lambda(search, joins[0], [source], inner, stored, limit, effort)
            )
    return None


def _pieces(part: Sequence[Any], whole: Sequence[Any]) -> list[Sequence[Any]] | None:
    """The whole, cut before each element of the part."""
    starts: list[int] = []
    for item in part:
        starts.append(whole.index(item, starts[-1] + 1 if starts else 0))
    if (starts or [len(whole)])[0] > 0:
        return None
    return [whole[start:end] for start, end in pairwise([*starts, len(whole)])]


def _are_usual(items: Sequence[Any], pieces: Sequence[Any]) -> Iterator[bool]:
    """For each item, whether it has had this piece more than once, and mostly."""
    pairs: list[tuple[Hashable, Hashable]] = [
        *zip(map(repr, items), map(repr, pieces), strict=True)
    ]
    counts, totals = Counter(pairs), Counter(item for item, _ in pairs)
    return (2 * counts[pair] > max(totals[pair[0]], 2) for pair in pairs)
