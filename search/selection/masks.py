"""Lexicase selection from at most 32 members, each of which is a bit of a mask.

For each case, a mask holds the members that do best on it, so most cases cost one `and`:

    survivors ← every member
    until one is left:
        draw a few cases, and on each keep the survivors that do best
        if none of them told the survivors apart, draw one of the cases that do

A case that is drawn again changes nothing, so each member has the chance that `lexicase` gives it.
"""

from __future__ import annotations

import math
from typing import Annotated, TypeAlias

import numpy as np

from ..engine.sample import nth_bit
from ..engine.trial import Trial
from ..jit import Array, Floats, Ints, Struct, kernel
from ..jit.intrinsics import count_ones, trailing_zeros
from ..numeric.random import Random, below
from ..trees.pool import Pool, case_errors

Masks: TypeAlias = Annotated[Array[int], np.uint32]

_DRAWS_OF_BITS, _DRAWS_OF_ERRORS = 12, 8


class CaseMasks(Struct):
    """Which members of one pool do best on each case."""

    has_bits: bool
    cases: int
    best: Masks
    """The members that hit each case or, with rows of errors, whose error is its `least`."""
    least: Floats
    """Each case's least error since the pool was empty. No member may have it any longer."""
    disputed: Ints
    """Scratch: where the survivors' rows differ."""

    def __init__(self, trial: Trial) -> None:
        capacity = trial.sample.capacity
        super().__init__(
            has_bits=trial.has_bits,
            best=np.zeros(capacity + 63 & -64, np.uint32),
            least=np.zeros(0 if trial.has_bits else capacity),
            disputed=np.zeros(trial.detail.words(capacity), np.int64),
        )


@kernel
def note_member(masks: CaseMasks, pool: Pool, member: int, cases: int) -> None:
    """Take in the row of a member that is new, or has replaced another."""
    best, least, bit, words = masks.best, masks.least, 1 << member, pool.row_words
    masks.cases = cases
    if masks.has_bits:
        for word in range(words):
            misses = pool.rows[member * words + word]
            for place in range(64):
                others = best[64 * word + place] & ~bit
                best[64 * word + place] = others if misses >> place & 1 else others | bit
        return
    errors, is_alone = case_errors(pool, member), pool.count == 1
    for case in range(cases):
        error, record = errors[case], math.inf if is_alone else least[case]
        others = 0 if error < record else best[case] & ~bit
        best[case], least[case] = others | bit if error <= record else others, min(error, record)


@kernel
def select_by_masks(masks: CaseMasks, pool: Pool, rng: Random) -> int:
    best, cases, survivors = masks.best, masks.cases, (1 << pool.count) - 1
    while survivors & survivors - 1:
        before = survivors
        if masks.has_bits:
            for _ in range(_DRAWS_OF_BITS):
                kept = survivors & best[below(rng, cases)]
                survivors = kept if kept else survivors
        else:
            for _ in range(_DRAWS_OF_ERRORS):
                survivors = _best_on(masks, pool, below(rng, cases), survivors)
                if not survivors & survivors - 1:
                    break
        if survivors == before:
            case = _draw_disputed(masks, pool, rng, survivors)
            survivors = _best_on(masks, pool, case, survivors) if case >= 0 else survivors
        if survivors == before:  # they are all alike
            for _ in range(below(rng, count_ones(survivors))):
                survivors &= survivors - 1
            break
    return trailing_zeros(survivors)


@kernel
def _best_on(masks: CaseMasks, pool: Pool, case: int, survivors: int) -> int:
    kept, least = survivors & masks.best[case], math.inf
    if kept:
        return kept
    while survivors:
        member = trailing_zeros(survivors)
        error = case_errors(pool, member)[case]
        kept = (0 if error < least else kept) | (error <= least) << member
        least, survivors = min(least, error), survivors & survivors - 1
    return kept


@kernel
def _draw_disputed(masks: CaseMasks, pool: Pool, rng: Random, survivors: int) -> int:
    """Draw a case on which the survivors differ, or give -1."""
    rows, words, disputed = pool.rows, pool.row_words, masks.disputed
    first, others, total = trailing_zeros(survivors) * words, survivors & survivors - 1, 0
    for word in range(words):
        disputed[word] = 0
    while others:
        other, others = trailing_zeros(others) * words, others & others - 1
        for word in range(words):
            disputed[word] |= rows[first + word] ^ rows[other + word]
    if masks.has_bits:
        for word in range(words):
            total += count_ones(disputed[word])
        return nth_bit(disputed, below(rng, total)) if total else -1
    for case in range(words):
        differs, disputed[total] = disputed[case] != 0, case
        total += differs
    return disputed[below(rng, total)] if total else -1
