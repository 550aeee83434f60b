"""A bank of terms: all the small expressions that differ on some rows, listed by their cost.

    for cost = 1, 2, …, until the bank is full:
        make every power, product, sum and call of this cost from the terms so far
        keep those that are finite and smooth, and are not multiples of an earlier one

This is bottom-up enumeration with observational equivalence (Udupa and others 2013, "TRANSIT").
A product of small powers of the inputs is cheap. Where a term is far from 1, sums and calls take it
in units of its own typical size, and tuning later finds the true constant.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sexpr.cases.sources import permutation

from ....jit import Array, Ints, Singles, Struct
from ....jit.columns import BUNDLE
from ....jit.structs import dtype_of
from .evaluating import aligned
from .forms import CALL, LEAF, NONE, SUM, TERM
from .operators import Operators
from .rows import Reals, Rows, logarithms

Indices: TypeAlias = NDArray[np.int64]

_CHUNK = 1 << 17
"""How many numbers to work out between two pauses."""
_SCALES = {1.0: 0, 2.0: 2, 0.5: 2, 2 * math.pi: 3, 0.5 / math.pi: 3, 1 / 3: 3}
"""The constants by which a sum or a call may take a term, and what each adds to the cost."""
_OWN_SCALE, _USUAL_SIZES = 3, (1 / 30, 30.0)
_FREQUENCIES = {6: range(1, 9), 7: range(9, 41)}
"""By cost, how many times a call on a leaf may see it grow by 1.5 across its range."""
_LONGEST_MONOMIAL, _DEAREST = 6, 16
_ROUGHEST = 60.0
_STRIDE = 1_000_003


class Recipe(Struct):
    """How a term is made from earlier ones, `a` and `b`, where NONE stands for 1.

    A TERM is `a · b ^ number`, a SUM is `a + number · b`, and a CALL is `f(number · a)`, with `b`
    for any further arguments.
    """

    kind: int
    symbol: int
    a: int
    b: int
    number: float
    cost: int
    size: float
    """The greatest magnitude of the term."""


class Listing(Struct):
    """The columns of some terms, in bundles for `explained`."""

    is_state = False

    terms: Ints
    cells: Singles
    count: int

    def __init__(self, capacity: int, rows: int) -> None:
        bundles = -(-capacity // BUNDLE)
        cells = aligned(bundles * rows * BUNDLE, np.float32)
        super().__init__(terms=np.zeros(bundles * BUNDLE, np.int64), cells=cells)
        self._bundles = cells.reshape(bundles, rows, BUNDLE)

    def extend(self, terms: Indices, columns: Reals) -> None:
        places = np.arange(self.count, self.count + len(terms))
        np.asarray(self.terms)[places] = terms
        self._bundles[places // BUNDLE, :, places % BUNDLE] = columns
        self.count += len(terms)


class Bank(Struct):
    is_state = False

    recipes: Array[Recipe]
    rows: int
    """How many rows its columns have: the first of the search's."""
    addends: Listing
    """Every term, scaled to a greatest magnitude of 1."""
    factors: Listing
    """The logarithms of the terms that are not products."""

    def __init__(self, capacity: int, rows: int) -> None:
        super().__init__(
            recipes=np.zeros(capacity, dtype_of(Recipe)),
            rows=rows,
            addends=Listing(capacity, rows),
            factors=Listing(capacity, rows),
        )


class _Production(NamedTuple):
    """A way to make a term from each pair of some terms."""

    kind: int
    firsts: Indices
    seconds: Indices
    number: float
    symbol: int = 0
    unit: Callable[[Indices, Indices], Reals] | None = None
    """What the number is multiplied by, for each pair."""


class Enumeration:
    """Fills a bank. Iterating it pauses after each short stretch."""

    def __init__(self, bank: Bank, rows: Rows, operators: Operators) -> None:
        self._bank, self._operators = bank, operators
        self._recipes = np.asarray(bank.recipes)
        self._leaves = rows.table[:, : bank.rows]
        # One more row, which NONE finds, holds the number 1.
        self._values = np.empty((len(self._recipes) + 1, bank.rows))
        self._sizes = np.ones(len(self._recipes) + 1)
        self._values[NONE] = 1.0
        self._probes = [1.0 + permutation(bank.rows, seed) / math.pi for seed in (1, 2)]
        self._seen: set[int] = set()
        self._count = 0
        self._monomials: dict[int, Indices] = {}
        self._others: dict[int, Indices] = {}

    def __iter__(self) -> Iterator[bool]:
        leaves = np.zeros(len(self._leaves), self._recipes.dtype)
        leaves["kind"], leaves["symbol"], leaves["cost"] = LEAF, range(len(leaves)), 1
        one = np.array([(TERM, 0, NONE, NONE, 1.0, 0, 1.0)], leaves.dtype)
        self._keep(one, self._values[[NONE]])
        for cost in range(1, _DEAREST):
            for level, productions in (
                (self._monomials, self._monomial_productions),
                (self._others, self._other_productions),
            ):
                first = self._count
                if cost == 1 and level is self._monomials:
                    self._keep(leaves, self._leaves)
                yield from self._produce([*productions(cost)], cost)
                if self._count == len(self._recipes):
                    return
                level[cost] = np.arange(first, self._count)
                self._sizes[first : self._count] = _typical(self._values[first : self._count])

    def _terms(self, cost: int, *levels: dict[int, Indices]) -> Indices:
        parts = [
            level[cost] for level in levels or (self._monomials, self._others) if cost in level
        ]
        return np.concatenate([np.zeros(0, np.int64), *parts])

    @property
    def _powers(self) -> tuple[float, ...]:
        return (1.0, -1.0) if self._operators.can_divide or self._operators.has_powers else (1.0,)

    def _monomial_productions(self, cost: int) -> Iterator[_Production]:
        leaves = self._terms(1)
        for power in self._powers if cost <= _LONGEST_MONOMIAL else ():
            yield _Production(TERM, self._terms(cost - 1, self._monomials), leaves, power)
            if cost == 2 and power < 0:
                yield _Production(TERM, _ONE, leaves, power)

    def _other_productions(self, cost: int) -> Iterator[_Production]:
        operators = self._operators
        for power in (2.0, *self._powers[1:]):
            yield _Production(TERM, _ONE, self._terms(cost - 1, self._others), power)
        if operators.has_roots or operators.has_powers:
            yield _Production(TERM, _ONE, self._terms(cost - 2), 0.5)
        scales = [(scale, extra, self._unit) for scale, extra in _SCALES.items()]
        for scale, extra, unit in [*scales, (1.0, _OWN_SCALE, self._own_unit)]:
            terms = self._terms(cost - 2 - extra)
            yield from (_Production(SUM, _ONE, terms, sign * scale, 0, unit) for sign in (1, -1))
            yield from self._calls(terms, scale, unit)
        for turns in _FREQUENCIES.get(cost, ()):
            yield from self._calls(self._terms(1), 1.5 * turns, self._range_unit)
        for left in range(1, cost - 1):
            yield from self._pairs(left, cost - left)

    def _calls(
        self, terms: Indices, scale: float, unit: Callable[[Indices, Indices], Reals]
    ) -> Iterator[_Production]:
        for symbol, function in enumerate(np.asarray(self._operators.functions)):
            is_symmetric = function["is_odd"] or function["is_even"]
            for sign in (1,) if is_symmetric else (1, -1):
                if function["arity"] == 1:
                    yield _Production(
                        CALL, terms, _ONE, sign * scale, symbol, lambda a, b: unit(b, a)
                    )

    def _pairs(self, left: int, rest: int) -> Iterator[_Production]:
        """The productions from a term of one cost and another, for `rest` more."""
        firsts = self._terms(left)
        for power in self._powers:
            yield _Production(TERM, firsts, self._terms(rest - 1, self._others), power)
        seconds = self._terms(rest - 2)
        for sign in (1.0, -1.0) if left <= rest - 2 else ():
            yield _Production(SUM, firsts, seconds, sign, 0, self._unit)
        for symbol, function in enumerate(np.asarray(self._operators.functions)):
            if function["arity"] > 1:
                yield _Production(CALL, firsts, seconds, 1.0, symbol)

    def _own_unit(self, a: Indices, b: Indices) -> Reals:
        """What makes `b` as large as `a`."""
        return self._sizes[a] / self._sizes[b]

    def _unit(self, a: Indices, b: Indices) -> Reals:
        ratio = self._own_unit(a, b)
        return np.where((_USUAL_SIZES[0] < ratio) & (ratio < _USUAL_SIZES[1]), 1.0, ratio)

    def _range_unit(self, _: Indices, b: Indices) -> Reals:
        return np.asarray(1.0 / np.ptp(self._values[b], axis=1))

    def _produce(self, productions: list[_Production], cost: int) -> Iterator[bool]:
        """Make the terms of one cost, and keep them a chunk at a time."""
        made: list[tuple[NDArray[np.void], Reals]] = []
        count = 0
        for production, a, b in self._operands(productions):
            made.append(self._make(production, a, b, cost))
            count += len(a)
            if count >= min(_CHUNK // self._bank.rows, len(self._recipes) - self._count):
                self._keep(*map(np.concatenate, zip(*made, strict=True)))
                made, count = [], 0
                if self._count == len(self._recipes):
                    return
                yield True
        if made:
            self._keep(*map(np.concatenate, zip(*made, strict=True)))

    def _operands(
        self, productions: list[_Production]
    ) -> Iterator[tuple[_Production, Indices, Indices]]:
        """The pairs of terms for each production or, if they are too many, a like share of each."""
        totals = [len(each.firsts) * len(each.seconds) for each in productions]
        share = min(1.0, 1.5 * (len(self._recipes) - self._count) / max(sum(totals), 1))
        at_once = _CHUNK // self._bank.rows
        for production, total in zip(productions, totals, strict=True):
            wanted = math.ceil(share * total)
            for start in range(0, wanted, at_once):
                pairs = np.arange(start, min(start + at_once, wanted)) * _STRIDE % total
                firsts, seconds = np.divmod(pairs, len(production.seconds))
                yield production, production.firsts[firsts], production.seconds[seconds]

    @np.errstate(all="ignore")
    def _make(
        self, production: _Production, a: Indices, b: Indices, cost: int
    ) -> tuple[NDArray[np.void], Reals]:
        kind, _, _, number, symbol, unit = production
        recipes = np.zeros(len(a), self._recipes.dtype)
        numbers = number * unit(a, b) if unit else np.full(len(a), number)
        first, second = self._values[a], self._values[b]
        if kind == TERM:
            values = first * _POWERS[number](second)
        elif kind == SUM:
            values = first + numbers[:, None] * second
            flips = (values <= 0).all(axis=1) & (numbers < 0)  # so that it can have a root
            values[flips] /= numbers[flips, None]
            a, b = np.where(flips, b, a), np.where(flips, a, b)
            numbers = np.where(flips, 1 / numbers, numbers)
        else:
            first *= numbers[:, None]
            others = [second] * (self._operators.derivatives.functions[symbol].arity - 1)
            values, slopes, *_ = self._operators.derivatives(symbol, first, *others)
            steepness = _typical(slopes) * np.ptp(first, axis=1) / np.ptp(values, axis=1)
            values[steepness > _ROUGHEST] = math.nan
        recipes["kind"], recipes["symbol"], recipes["cost"] = kind, symbol, cost
        recipes["a"], recipes["b"], recipes["number"] = a, b, numbers
        return recipes, values

    @np.errstate(all="ignore")
    def _keep(self, recipes: NDArray[np.void], values: Reals) -> None:
        least, greatest = values.min(axis=1), values.max(axis=1)
        sizes = np.maximum(greatest, -least)
        varies = (greatest - least > 1e-7 * sizes) | (self._count == 0)
        one, other = ((values * probe).sum(axis=1) for probe in self._probes)
        keys = ((one / other).view(np.int64) >> 12).tolist()
        kept, seen = [], self._seen
        for index in np.flatnonzero(varies & (sizes < 1e150) & (sizes > 1e-150)).tolist():
            if keys[index] not in seen:
                seen.add(keys[index])
                kept.append(index)
        del kept[len(self._recipes) - self._count :]
        terms, values = np.arange(self._count, self._count + len(kept)), values[kept]
        recipes["size"] = sizes
        self._recipes[terms], self._values[terms] = recipes[kept], values
        self._count += len(kept)
        self._bank.addends.extend(terms, values / sizes[kept, None])
        if (is_factor := recipes["kind"][kept] != TERM).any():
            terms, logs = terms[is_factor], logarithms(values[is_factor])
            logs -= logs[:, :1]
            is_finite = np.abs(logs).max(axis=1) < 1e3
            self._bank.factors.extend(terms[is_finite], logs[is_finite])


_ONE = np.array([NONE])
_POWERS: dict[float, Callable[[Reals], Reals]] = {
    1.0: np.positive,
    -1.0: np.reciprocal,
    2.0: np.square,
    0.5: np.sqrt,
}


def _typical(columns: Reals) -> Reals:
    """A middling magnitude of each, from its first rows, that is 0 only if all of those are."""
    sizes = np.sort(np.abs(columns[:, :32]), axis=1)
    middle = sizes[:, sizes.shape[1] // 2]
    return np.where(middle > 0, middle, 0.5 * sizes[:, -1])
