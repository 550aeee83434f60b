"""The cases that a strategy scores on, where those are not just the training cases.

To down-sample, the cases are cut into equal runs, and one is drawn from each. After those come any
counterexamples: fresh cases that a solution has failed. The loop verifies on the training cases
each program that leads or passes the sample, and only a verified program can become the best.
"""

from __future__ import annotations

import math

import numpy as np

from ..jit import Ints, Struct, kernel
from ..jit.intrinsics import count_ones, trailing_zeros
from ..numeric.random import Random, below, bits

COUNTEREXAMPLES = 64
"""The most that a sample holds. Each further one replaces the oldest."""
FEW_CASES = 32
"""The size to which any sample can be cut."""
_LEARNED_AT_ONCE = 4
_UNPINNED = -1
_PINS = 16
_DRAWS_PINNED = 4
"""How many draws a pinned case lasts, on average."""


class Sample(Struct):
    count: int
    """How many cases the current draw has, with its counterexamples."""
    capacity: int
    drawn: int
    """How many of them are training cases."""
    usual: int
    """How many that is, unless the sample has been cut."""
    total: int
    is_partial: bool
    """Whether some training cases are left out."""
    cases: Ints
    edition: int
    """A number that differs for each draw, and is 0 for the training cases themselves."""
    record: float
    """The least error on this draw."""
    is_refuted: bool
    """Whether a program has passed this draw, and failed on other cases."""
    pins: Ints
    """For each run, a case that such a program missed, to be drawn next."""
    learned: int
    """How many counterexamples have been found. They join the sample at its next draw."""
    found: Ints
    counterexamples: Ints
    """The index among the fresh cases of each one found, and of each in the current draw."""

    def __init__(self, count: int, total: int, learns: bool, rng: Random) -> None:
        drawn, extra = min(count, total), COUNTEREXAMPLES * learns
        super().__init__(count=drawn, capacity=drawn + extra, drawn=drawn, usual=drawn, total=total)
        self.is_partial = drawn < total
        self.cases = np.zeros(drawn if self.is_partial else FEW_CASES, np.int64)
        self.pins = np.full_like(self.cases, _UNPINNED)
        self.found, self.counterexamples = np.zeros((2, extra), np.int64)
        if self.is_partial:
            redraw(self, rng)


@kernel
def redraw(sample: Sample, rng: Random) -> None:
    """Draw a new sample. Scores and rows from before cannot be compared with those after."""
    for run in range(sample.drawn if sample.is_partial else 0):
        first, end = _first_of(sample, run), _first_of(sample, run + 1)
        pin = sample.pins[run]
        sample.cases[run] = first + below(rng, end - first) if pin == _UNPINNED else pin
        if pin != _UNPINNED and below(rng, _DRAWS_PINNED) == 0:
            sample.pins[run] = _UNPINNED
    sample.count = sample.drawn + min(sample.learned, COUNTEREXAMPLES)
    for place in range(sample.count - sample.drawn):
        sample.counterexamples[place] = sample.found[place]
    sample.edition, sample.record, sample.is_refuted = bits(rng) | 1, math.inf, False


@kernel
def resize(sample: Sample, drawn: int) -> None:
    """Make the next draws of FEW_CASES, or of the usual number."""
    sample.drawn, sample.is_partial = drawn, drawn < sample.total
    for run in range(FEW_CASES):
        sample.pins[run] = _UNPINNED


@kernel
def refute(sample: Sample, misses: Ints, missed: int, rng: Random) -> None:
    """Pin a few of the `missed` training cases that have a bit in `misses`."""
    sample.is_refuted = True
    for word in range(sample.total + 63 >> 6):
        pending = misses[word]
        while pending:
            place = trailing_zeros(pending)
            pending ^= 1 << place
            if below(rng, missed) < _PINS:
                sample.pins[(64 * word + place) * sample.drawn // sample.total] = 64 * word + place


@kernel
def learn(sample: Sample, misses: Ints, missed: int, rng: Random) -> None:
    """Keep as counterexamples a few of the `missed` fresh cases that have a bit in `misses`."""
    sample.is_refuted, shares = True, min(missed, _LEARNED_AT_ONCE)
    for share in range(shares):
        first, end = share * missed // shares, (share + 1) * missed // shares
        case = nth_bit(misses, first + below(rng, end - first))
        sample.found[sample.learned % COUNTEREXAMPLES] = case
        sample.learned += 1


@kernel
def nth_bit(words: Ints, rank: int) -> int:
    """The index of the set bit that has `rank` others before it."""
    word = 0
    while rank >= count_ones(words[word]):
        rank -= count_ones(words[word])
        word += 1
    place = 0
    for width in (32, 16, 8, 4, 2, 1):
        ones = count_ones(words[word] >> place & (1 << width) - 1)
        place, rank = place + width * (rank >= ones), rank - ones * (rank >= ones)
    return 64 * word + place


@kernel
def _first_of(sample: Sample, run: int) -> int:
    return (run * sample.total + sample.drawn - 1) // sample.drawn


@kernel
def case_at(sample: Sample, place: int) -> int:
    """The index of a sampled case among the training cases, which the fresh ones follow."""
    if place >= sample.drawn:
        return sample.total + sample.counterexamples[place - sample.drawn]
    return sample.cases[place] if sample.is_partial else place
