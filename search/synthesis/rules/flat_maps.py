"""Solving a sequence as a piece for each element of a shorter one, which it holds in order.

    (flat-map F "a!") = "aa!!!"       F(a) = "aa", F(!) = "!!!"

Each piece is taken to start with its element, or else to end with it, and equal neighbours to have
equal pieces. That can still be wrong, so only the usual piece for an element becomes an example.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import compress, groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sexpr.typed.hints import Behaviour

from ..bank import Steps
from ..deduction import Deduction
from ..entries import VALUES
from ..language import Term, holds_floats
from ..rows import Goal
from .lambdas import (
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


def flat_map_elements(
    deduction: Deduction, goal: Goal, limit: int, depth: int
) -> Steps[Term | None]:
    maps = deduction.language.acting_as(Behaviour.FLAT_MAP, goal.type)
    maps = [each for each in maps if sequences_of(each) == (goal.type,)]
    if not (maps and is_worth_spreading(deduction, goal, depth)) or holds_floats(goal.type):
        return None
    found = sources(deduction, goal, [goal.type], SUBSEQUENCE, 3)
    found = [
        each for each in found if deduction.bank.varies(each.entry) and each.cost <= _SOURCE_COST
    ]
    size = int(deduction.heap.lengths(deduction.rows.get(goal.values)).sum())
    if not found or size > _LONGEST:
        return None
    source, wholes = found[0], deduction.rows.decoded(goal)
    parts = deduction.rows.decoded(Goal(goal.type, source.entry + VALUES))
    deduction.heap.charge(2_000 * size)
    for step in (1, -1):
        cuts = [_pieces(a[::step], b[::step]) for a, b in zip(parts, wholes, strict=True)]
        if None in cuts:
            continue
        pieces = [piece[::step] for cut in cuts for piece in (cut or [])[::step]]
        counts, totals = _tallies([item for part in parts for item in part], pieces)
        usual = 2 * counts > totals
        if len(usual) and (usual & (counts > 1)).mean() >= _USUAL:
            inner = spread(deduction, [source]).taken(usual)
            wanted = deduction.rows.take(inner.rows).goal_of([*compress(pieces, usual)], goal.type)
            stored = deduction.heap.get(wanted.values, len(inner.rows))
            effort = lambda_effort(deduction, depth)
            return (
                yield from solve_lambda(deduction, maps[0], [source], inner, stored, limit, effort)
            )
    return None


def _pieces(part: Sequence[Any], whole: Sequence[Any]) -> list[Sequence[Any]] | None:
    """The whole, cut before each run of equal elements of the part, and evenly within it."""
    runs, place = list[tuple[int, int]](), 0
    for item, run in groupby(part):
        runs.append((whole.index(item, place), count := len([*run])))
        for _ in range(count):
            place = whole.index(item, place) + 1
    ends = [*(start for start, _ in runs), len(whole)]
    if ends[0] > 0:
        return None
    return [
        whole[start + (end - start) * k // count : start + (end - start) * (k + 1) // count]
        for (start, count), end in zip(runs, ends[1:], strict=True)
        for k in range(count)
    ]


def _tallies(
    items: Sequence[Any], pieces: Sequence[Any]
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """For each item, how often it has its piece, and how often it occurs."""
    pairs = [*zip(map(repr, items), map(repr, pieces), strict=True)]
    counts, totals = Counter(pairs), Counter(item for item, _ in pairs)
    return np.array([counts[pair] for pair in pairs]), np.array([totals[item] for item, _ in pairs])
