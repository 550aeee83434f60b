"""Lexicase and epsilon-lexicase selection.

    survivors = the whole population
    for each case, in a random order, until one survivor is left:
        keep the survivors whose error on the case is within epsilon of the least among them
    the parent is any survivor

Epsilon is 0, or in epsilon-lexicase, the median absolute deviation of the whole population's finite
errors on the case.

Spector, Assessment of problem modality by differential performance of lexicase selection in genetic
programming, GECCO Companion 2012.
La Cava, Spector and Danai, Epsilon-lexicase selection for regression, GECCO 2016.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from sexpr.typed.problem import Measure

from ..engine.sample import nth_bit
from ..engine.trial import Detail, Trial
from ..jit import Floats, Ints, kernel
from ..jit.intrinsics import count_ones, multiply_high, wrapping_multiply
from ..numeric.random import Random, below
from ..trees.pool import Pool, case_errors, have_equal_rows
from .schemes import Selection, Selector

if TYPE_CHECKING:
    from sexpr import Problem

_ODD = 0x2545F4914F6CDD1D
_NOBODY = -1


class CaseFilter(Selector):
    has_bits: bool
    has_epsilon: bool
    cases: int
    order: Ints
    """A permutation of the cases. A selection shuffles those that it takes to the front."""
    epsilons: Floats
    """Each case's epsilon, or NaN until it is needed."""
    disputed: Ints
    """A bit for each case on which the survivors differ."""
    survivors: Ints
    column: Floats

    def __init__(self, trial: Trial, members: int, **fields: object) -> None:
        has_bits, cases = trial.detail is Detail.MISSES, trial.sample.count
        floats = 0 if has_bits else trial.sample.capacity
        super().__init__(
            has_bits=has_bits,
            cases=cases,
            order=np.arange(floats, dtype=np.int64),
            epsilons=np.zeros(floats),
            disputed=np.zeros(Detail.MISSES.words(trial.sample.capacity), np.int64),
            survivors=np.zeros(members, np.int64),
            column=np.zeros(members),
            **fields,
        )


class _Groups(CaseFilter):
    """Members grouped by equal errors, so that only the head of each group need be filtered."""

    heads: Ints
    groups: int
    following: Ints
    """The next member of each member's group, starting from the group's head."""
    sizes: Ints
    buckets: Ints


def detail_by_case(problem: Problem) -> Detail:
    scoring = problem.checked.scoring
    is_binary = scoring.measure is Measure.MISMATCH and not (problem.fitness or scoring.open_ended)
    return Detail.MISSES if is_binary and problem.cases.tolerance < 1 else Detail.ERRORS


@dataclass(frozen=True)
class Lexicase(Selection):
    name = "lexicase"
    has_epsilon: ClassVar[bool] = False

    def detail(self, problem: Problem) -> Detail:
        return detail_by_case(problem)

    def build(self, trial: Trial, population: int) -> Selector:
        lists = {name: np.zeros(population, np.int64) for name in ("heads", "following", "sizes")}
        return _Groups(
            trial,
            population,
            prepare=_group,
            choose=_choose,
            has_epsilon=self.has_epsilon,
            buckets=np.zeros(2 * population, np.int64),
            **lists,
        )


@dataclass(frozen=True)
class EpsilonLexicase(Lexicase):
    """Lexicase that also keeps those within a case's median absolute deviation of the best."""

    name = "epsilon-lexicase"
    has_epsilon = True


@kernel
def _group(lexicase: _Groups, pool: Pool, rng: Random) -> None:
    buckets, following, slots = lexicase.buckets, lexicase.following, 2 * pool.count
    for slot in range(slots):
        buckets[slot] = _NOBODY
    lexicase.groups = 0
    for member in range(pool.count):
        slot = multiply_high(_hash_row(pool, member), slots)
        while buckets[slot] != _NOBODY and not have_equal_rows(pool, buckets[slot], pool, member):
            slot = slot + 1 if slot + 1 < slots else 0
        if buckets[slot] == _NOBODY:
            buckets[slot] = lexicase.heads[lexicase.groups] = member
            lexicase.sizes[member] = 0
            lexicase.groups += 1
        head = buckets[slot]
        following[member], following[head] = following[head], member
        lexicase.sizes[head] += 1
    _forget_epsilons(lexicase)


@kernel
def _hash_row(pool: Pool, member: int) -> int:
    mixed = 0
    for word in range(member * pool.row_words, (member + 1) * pool.row_words):
        mixed = wrapping_multiply(mixed ^ mixed >> 29 ^ pool.rows[word], _ODD)
    return wrapping_multiply(mixed ^ mixed >> 32, _ODD)


@kernel
def _choose(lexicase: _Groups, pool: Pool, rng: Random) -> int:
    for group in range(lexicase.groups):
        lexicase.survivors[group] = lexicase.heads[group]
    members = 0
    for place in range(_filter_by_cases(lexicase, pool, rng, lexicase.groups)):
        members += lexicase.sizes[lexicase.survivors[place]]
    place, rank = 0, below(rng, members)
    while rank >= lexicase.sizes[lexicase.survivors[place]]:
        rank -= lexicase.sizes[lexicase.survivors[place]]
        place += 1
    member = lexicase.survivors[place]
    for _ in range(rank):
        member = lexicase.following[member]
    return member


@kernel
def _forget_epsilons(lexicase: CaseFilter) -> None:
    if lexicase.has_epsilon and not lexicase.has_bits:
        for case in range(lexicase.cases):
            lexicase.epsilons[case] = math.nan


@kernel
def _filter_by_cases(lexicase: CaseFilter, pool: Pool, rng: Random, count: int) -> int:
    """Thin out the first `count` survivors until no case tells them apart; give how many remain."""
    if lexicase.has_bits:
        return _filter_by_misses(lexicase, pool, rng, count)
    order, survivors, column = lexicase.order, lexicase.survivors, lexicase.column
    for place in range(lexicase.cases):
        if count == 1:
            break
        other = place + below(rng, lexicase.cases - place)
        case = order[other]
        order[other], order[place] = order[place], case
        margin, least, kept = _epsilon(lexicase, pool, case), math.inf, 0
        for index in range(count):
            column[index] = case_errors(pool, survivors[index])[case]
            least = min(least, column[index])
        for index in range(count):
            survivors[kept] = survivors[index]
            kept += column[index] <= least + margin
        count = kept
    return count


@kernel
def _filter_by_misses(lexicase: CaseFilter, pool: Pool, rng: Random, count: int) -> int:
    """Filter rows of bits, drawing from the disputed cases after any that changes nothing."""
    survivors, words, kept = lexicase.survivors, pool.row_words, 0
    while count > 1:
        case = below(rng, lexicase.cases) if kept else _draw_disputed(lexicase, pool, rng, count)
        if case < 0:
            break
        kept = 0
        for index in range(count):
            member = survivors[index]
            survivors[index], survivors[kept] = survivors[kept], member
            kept += ~pool.rows[member * words + (case >> 6)] >> (case & 63) & 1
        count, kept = (kept, kept) if 0 < kept < count else (count, 0)
    return count


@kernel
def _draw_disputed(lexicase: CaseFilter, pool: Pool, rng: Random, count: int) -> int:
    """Draw a case that some of the survivors hit and some miss, or give -1."""
    rows, words, disputed, total = pool.rows, pool.row_words, lexicase.disputed, 0
    first = lexicase.survivors[0] * words
    for word in range(words):
        disputed[word] = 0
    for index in range(1, count):
        other = lexicase.survivors[index] * words
        for word in range(words):
            disputed[word] |= rows[first + word] ^ rows[other + word]
    for word in range(words):
        total += count_ones(disputed[word])
    return nth_bit(disputed, below(rng, total)) if total else -1


@kernel
def _epsilon(lexicase: CaseFilter, pool: Pool, case: int) -> float:
    if not lexicase.has_epsilon:
        return 0.0
    if math.isnan(lexicase.epsilons[case]):
        column, count = lexicase.column, 0
        for member in range(pool.count):
            column[count] = case_errors(pool, member)[case]
            count += column[count] < math.inf
        middle = _median(column, count)
        for index in range(count):
            column[index] = abs(column[index] - middle)
        lexicase.epsilons[case] = _median(column, count)
    return lexicase.epsilons[case]


@kernel
def _median(numbers: Floats, count: int) -> float:
    """The lower median, found by Hoare's FIND, which reorders the numbers."""
    low, high, middle = 0, count - 1, (count - 1) >> 1
    while low < high:
        pivot, left, right = numbers[middle], low, high
        while left <= right:
            while numbers[left] < pivot:
                left += 1
            while pivot < numbers[right]:
                right -= 1
            if left <= right:
                numbers[left], numbers[right] = numbers[right], numbers[left]
                left, right = left + 1, right - 1
        low, high = left if right < middle else low, right if middle < left else high
    return numbers[middle] if count else 0.0
