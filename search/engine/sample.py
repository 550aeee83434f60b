"""Down-sampling: the cases that a strategy scores on, when it does not take them all.

The cases are cut into equal runs, and one is drawn from each. The loop verifies on every case each
program that leads or passes the sample, and only an verified program can become the best.
"""

from __future__ import annotations

import math

import numpy as np

from ..jit import Ints, Struct, kernel
from ..jit.intrinsics import count_ones, trailing_zeros
from ..numeric.random import Random, below, bits

_UNPINNED = -1
_PINS = 16
_DRAWS_PINNED = 4
"""On average."""


class Sample(Struct):
    count: int
    total: int
    is_partial: bool
    cases: Ints
    edition: int
    """Differs for each draw."""
    record: float
    """The least error on this draw."""
    is_refuted: bool
    """A program has passed this draw, and failed on the other cases."""
    pins: Ints
    """For each run, a case that such a program missed, to be drawn next."""

    def __init__(self, count: int, total: int, rng: Random) -> None:
        super().__init__(count=min(count, total), total=total, is_partial=count < total)
        self.cases = np.zeros(count if self.is_partial else 0, np.int64)
        self.pins = np.full_like(self.cases, _UNPINNED)
        if self.is_partial:
            redraw(self, rng)


@kernel
def redraw(sample: Sample, rng: Random) -> None:
    """Scores and rows from before this cannot be compared with those after."""
    for run in range(sample.count):
        first, end = _first_of(sample, run), _first_of(sample, run + 1)
        pin = sample.pins[run]
        sample.cases[run] = first + below(rng, end - first) if pin == _UNPINNED else pin
        if pin != _UNPINNED and below(rng, _DRAWS_PINNED) == 0:
            sample.pins[run] = _UNPINNED
    sample.edition, sample.record, sample.is_refuted = bits(rng) | 1, math.inf, False


@kernel
def refute(sample: Sample, misses: Ints, rng: Random) -> None:
    """Pin a few of the cases that have a bit in `misses`, each as likely as another."""
    sample.is_refuted, words = True, sample.total + 63 >> 6
    missed = 0
    for word in range(words):
        missed += count_ones(misses[word])
    for word in range(words):
        pending = misses[word]
        while pending:
            place = trailing_zeros(pending)
            pending ^= 1 << place
            if below(rng, missed) < _PINS:
                sample.pins[(64 * word + place) * sample.count // sample.total] = 64 * word + place


@kernel
def _first_of(sample: Sample, run: int) -> int:
    return (run * sample.total + sample.count - 1) // sample.count


@kernel
def case_at(sample: Sample, place: int) -> int:
    return sample.cases[place] if sample.is_partial else place
