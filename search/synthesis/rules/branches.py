"""Solving a goal in parts: terms that are right on some rows, and tests that tell those apart.

    beam ← {no rules, all rows}
    repeat: extend each list in the beam by a rule, a test with a term that is right where it holds
    the answer is the cheapest list that ends in a term which is right on all the rows left
    with none: solve the rows that a good list leaves as a new task, or split them and do each side

After Alur, Radhakrishna and Udupa (2017), "Scaling enumerative program synthesis via divide and
conquer", with Rivest's (1987) decision lists before their trees, since lists are shorter.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sexpr.abi import FAULT
from sexpr.typed.hints import Behaviour
from sexpr.types import BOOL, INT, STRING, erase

from ...trees.fingerprints import FingerprintTable
from ..bank import Steps
from ..deduction import Deduction
from ..language import Primitive, Term, tag_of
from ..rows import Goal
from .coverings import NONE, RULE, Sets, best_split, collect_leaves, collect_tests, find_rules

_LEAST_ROWS = 3
_MOST_FOUND, _MOST_LEAVES, _MOST_TESTS = 8_000, 96, 20_000
_BEAM, _LONGEST_LIST = 8, 7
_SHORT = 10
"""An answer of this cost is not worth trying to beat with branches."""
_RESIDUALS = 3
_WORK_OF_A_STATE = 25_000


class Covering(NamedTuple):
    """A term, and as bits the rows in which it is right or true, and those in which it faults."""

    rows: int
    cost: int
    term: Callable[[], Term]
    unsafe: int = 0

    @property
    def merit(self) -> float:
        return self.rows.bit_count() / (2 + self.cost)


class Rule(NamedTuple):
    test: Covering
    is_negated: bool
    leaf: Covering


class Rules(NamedTuple):
    """The start of a decision list."""

    left: int
    cost: int = 0
    rules: tuple[Rule, ...] = ()


def branch(search: Deduction, goal: Goal, limit: int, depth: int) -> Steps[Term | None]:
    choices = search.language.acting_as(Behaviour.CHOICE, goal.type)
    if not choices or search.rows.count < _LEAST_ROWS or depth:
        return None
    if limit <= (_SHORT if search.rows.depth else _SHORT // 2):
        return None
    if not search.may_branch or not (leaves := partial_answers(search, goal)):
        return None
    yield
    learner = _Learner(
        search, goal, choices[0], leaves, _tests(search, choices[0], leaves, depth), depth
    )
    return (yield from learner.solve((1 << search.rows.count) - 1, limit))


class _Learner:
    def __init__(
        self,
        search: Deduction,
        goal: Goal,
        choice: Primitive,
        leaves: list[Covering],
        tests: list[Covering],
        depth: int,
    ) -> None:
        self.search, self.goal, self.choice, self.leaves, self.tests = (
            search,
            goal,
            choice,
            leaves,
            tests,
        )
        self.words = -(-search.rows.count // 64)
        self._leaf_sets, self._test_sets = self._sets(leaves), self._sets(tests)
        self._open: list[Rules] = []
        self._effort = search.effort(depth)
        self._until = search.heap.work + 2 * self._effort + 100 * _WORK_OF_A_STATE

    def solve(self, rows: int, limit: int) -> Steps[Term | None]:
        best = yield from self._list(rows, limit)
        unfinished, self._open = self._open, []
        if self._is_covered(rows) and not (best and best.cost <= 2 * _SHORT):
            best = (yield from self._split(rows, best.cost if best else limit)) or best
        for rank, start in enumerate(
            self._promising(unfinished) if erase(self.goal.type) != BOOL else ()
        ):
            effort = 2 * self._effort // (1 + rank)
            room = (best.cost if best else limit) - start.cost
            if room > _SHORT // 2 and (
                last := (yield from self._residual(start.left, room, effort))
            ):
                best = self._built(start, last)
        return best

    def _tree(self, rows: int, limit: int) -> Steps[Term | None]:
        best = yield from self._list(rows, limit)
        return best or (yield from self._split(rows, limit))

    def _list(self, rows: int, limit: int) -> Steps[Term | None]:
        """The cheapest decision list for some rows that a beam search finds."""
        beam, best = [Rules(rows)], None
        for step in range(_LONGEST_LIST):
            extended: dict[int, Rules] = {}
            for start in beam:
                last = next((each for each in self.leaves if not start.left & ~each.rows), None)
                if last and start.cost + last.cost < limit:
                    best, limit = (start, last), start.cost + last.cost
                elif not last and (step < 2 or self.search.heap.work < self._until):
                    for longer in self._extensions(start, limit):
                        if (
                            longer.cost
                            < extended.get(longer.left, longer._replace(cost=limit)).cost
                        ):
                            extended[longer.left] = longer
                    yield
            beam = sorted(extended.values(), key=lambda each: -self._merit(rows, each))[:_BEAM]
            self._open += beam[: 2 if step == 0 else 1] if step < 4 else []
        return best and self._built(best[0], best[1].term())

    def _merit(self, rows: int, start: Rules) -> float:
        is_finished = any(not start.left & ~each.rows for each in self.leaves)
        return (rows & ~start.left).bit_count() / start.cost + 1e6 * is_finished / start.cost

    def _extensions(self, start: Rules, limit: int) -> Iterator[Rules]:
        rules, merits = np.zeros((_BEAM, RULE), np.int64), np.zeros(_BEAM)
        sets, left = (self._test_sets, self._leaf_sets), self._words([start.left])
        work = find_rules(*sets, left, limit - start.cost, rules.ravel(), merits, _BEAM)
        self.search.heap.charge(work + _WORK_OF_A_STATE)
        for test, side, leaf, _ in rules[merits > 0].tolist():
            rule = Rule(self.tests[test], bool(side), self.leaves[leaf])
            cost = start.cost + self.choice.cost + rule.test.cost + rule.leaf.cost
            rest = start.left & (rule.test.rows if side else ~rule.test.rows)
            yield Rules(rest, cost, (*start.rules, rule))

    def _is_covered(self, rows: int) -> bool:
        for leaf in self.leaves:
            rows &= ~leaf.rows
        return not rows

    def _split(self, rows: int, limit: int) -> Steps[Term | None]:
        """A test that tells most about which leaf is right, and a tree for each of its sides."""
        classes, rest = [], rows
        while rest:
            leaf = max(self.leaves, key=lambda each: (each.rows & rest).bit_count())
            classes.append(leaf._replace(rows=leaf.rows & rest))
            rest &= ~leaf.rows
        least = sum(each.cost + self.choice.cost + 1 for each in classes) - 2
        self.search.heap.charge(
            len(self.tests) * len(classes) * (12 + self.words) + _WORK_OF_A_STATE
        )
        if least >= limit or self.search.heap.work > self._until + self._effort:
            return None
        if (found := best_split(self._test_sets, self._sets(classes), self._words([rows]))) == NONE:
            return None
        test = self.tests[found]
        room = limit - self.choice.cost - test.cost
        then = yield from self._tree(rows & test.rows, room - 1)
        otherwise = then and (yield from self._tree(rows & ~test.rows, room - then.cost))
        return self.choice(test.term(), then, otherwise) if then and otherwise else None

    def _promising(self, starts: Sequence[Rules]) -> list[Rules]:
        """Lists that settle many rows, and leave enough for what fits those to be believed."""
        count = self.search.rows.count
        fair = [
            each
            for each in starts
            if max(count // 8, 3) <= each.left.bit_count() <= count - max(count // 16, 1)
        ]
        return sorted(fair, key=lambda each: each.cost / (count - each.left.bit_count()))[
            :_RESIDUALS
        ]

    def _residual(self, rows: int, limit: int, effort: int) -> Steps[Term | None]:
        search, indices = self.search, np.flatnonzero(_as_flags(self._words([rows])))
        with search.heap.released():
            fewer, goal = search.rows.take(indices), search.rows.narrow(self.goal, indices)
            return (yield from search.solve_task(fewer, goal, limit, effort, may_branch=False))

    def _built(self, start: Rules, last: Term) -> Term:
        for test, is_negated, leaf in reversed(start.rules):
            arms = (last, leaf.term()) if is_negated else (leaf.term(), last)
            last = self.choice(test.term(), *arms)
        return last

    def _words(self, sets: Sequence[int]) -> NDArray[np.int64]:
        joined = b"".join(each.to_bytes(8 * self.words, "little") for each in sets)
        return np.frombuffer(joined, "<i8").astype(np.int64)

    def _sets(self, coverings: Sequence[Covering]) -> Sets:
        self.search.heap.charge(400 * len(coverings))
        return Sets(
            bits=self._words([each.rows for each in coverings]),
            unsafe=self._words([each.unsafe for each in coverings]),
            costs=np.array([each.cost for each in coverings], np.int64),
            words=self.words,
            count=len(coverings),
        )


def partial_answers(search: Deduction, goal: Goal) -> list[Covering]:
    """The terms that are right on most rows for their cost, and more to cover other rows."""
    bank, count = search.bank, search.rows.count
    sets, seen = _empty_sets(search, _MOST_FOUND)
    listed, least = bank.of_type(goal.type), 2 if count < 32 else 3
    collect_leaves(
        bank.entries, *listed, goal.values, goal.tolerances, tag_of(goal.type), least, seen, sets
    )
    found = [*_constants(search, goal), *_coverings(search, sets)]
    for arm in search.arms:
        is_right = ~np.isin(np.arange(count), search.rows.misses(arm, goal))
        found.append(Covering(_as_bits(is_right), arm.cost, partial(_same, arm)))
    found.sort(key=lambda each: -each.merit)
    kept, missing = list[Covering](), (1 << count) - 1
    for each in found:
        is_wanted = len(kept) < _MOST_LEAVES or each.rows & missing
        if is_wanted and not any(k.cost <= each.cost and not each.rows & ~k.rows for k in kept):
            kept.append(each)
            missing &= ~each.rows
    search.heap.charge(1_500 * len(found))
    return sorted(kept, key=lambda each: each.cost)


def _constants(search: Deduction, goal: Goal) -> Iterator[Covering]:
    """Literals for the values that are wanted again and again."""
    if search.language.can_hold_any(goal.type) and erase(goal.type) in (INT, STRING):
        words = search.rows.get(goal.values)
        keys = search.heap.keys(words, tag_of(goal.type))
        distinct, firsts, counts = np.unique(keys, return_index=True, return_counts=True)
        for place in np.argsort(-counts, kind="stable")[:16].tolist():
            if counts[place] >= 2:
                term = search.literal_of(goal, int(words[firsts[place]]))
                yield Covering(_as_bits(keys == distinct[place]), term.cost, partial(_same, term))


def _tests(
    search: Deduction, choice: Primitive, leaves: Sequence[Covering], depth: int
) -> list[Covering]:
    bank, rows = search.bank, search.rows.count
    sets, seen = _empty_sets(search, min(_MOST_TESTS, 2_000 + search.effort(depth) // 10_000))
    ones = search.heap.put(np.repeat([1, 0], rows))
    search.heap.require(rows)
    bank.prepare()
    collect_tests(bank.entries, *bank.of_type(choice.takes[0]), choice.op, ones, seen, sets)
    found = [
        *_coverings(search, sets),
        *(_thresholds(search, leaves) if choice.takes[0] == BOOL else ()),
    ]
    return sorted(found, key=lambda each: each.cost)


def _thresholds(search: Deduction, leaves: Sequence[Covering]) -> Iterator[Covering]:
    """Tests of small Ints against the ends of the range in which a good leaf is right."""
    language, bank = search.language, search.bank
    best = sorted(leaves, key=lambda each: -each.merit)[:6]
    masks = [
        _as_flags(
            np.frombuffer(each.rows.to_bytes(search.rows.count // 8 + 1, "little"), np.uint8)
        )[: search.rows.count]
        for each in best
        if each.rows.bit_count() >= 2
    ]
    for less in language.acting_as(Behaviour.LESS):
        if erase(type_ := less.takes[0]) == INT and language.can_hold_any(type_):
            for entry in filter(bank.varies, bank.listed(type_, 2)[:24].tolist()):
                values = bank.values(entry)
                for mask in masks if (values != FAULT).all() else ():
                    for bound in _bounds(values, values[mask]):
                        number = language.literal(type_, bound)
                        term = partial(less, bank.term(entry), number)
                        yield Covering(
                            _as_bits(values < bound),
                            less.cost + bank.cost(entry) + number.cost,
                            term,
                        )
                search.heap.charge(30_000 * len(masks))


def _bounds(values: NDArray[np.int64], inside: NDArray[np.int64]) -> Iterator[int]:
    """The roundest numbers that part the values inside from the next below, and the next above."""
    low, high = int(inside.min()), int(inside.max())
    if len(below := values[values < low]):
        yield _roundest(int(below.max()) + 1, low)
    if len(above := values[values > high]):
        yield _roundest(high + 1, int(above.min()))


def _roundest(low: int, high: int) -> int:
    units = (int(factor * 10**power) for power in range(18, -1, -1) for factor in (10, 5, 1))
    return next(high // unit * unit for unit in units if high // unit * unit >= low)


def _empty_sets(search: Deduction, capacity: int) -> tuple[Sets, FingerprintTable]:
    words = -(-search.rows.count // 64)
    bits, unsafe = np.zeros((2, (capacity + 1) * words), np.int64)
    costs, entries = np.zeros((2, capacity), np.int64)
    sets = Sets(
        bits=bits, unsafe=unsafe, costs=costs, entries=entries, words=words, capacity=capacity
    )
    return sets, FingerprintTable(1 << 16)


def _coverings(search: Deduction, sets: Sets) -> Iterator[Covering]:
    count, size = sets.count, 8 * sets.words
    bits, unsafe = (
        np.asarray(each).astype("<i8")[: count * sets.words].tobytes()
        for each in (sets.bits, sets.unsafe)
    )
    costs, entries = (np.asarray(each)[:count].tolist() for each in (sets.costs, sets.entries))
    search.heap.charge(900 * count)
    for place, (cost, entry) in enumerate(zip(costs, entries, strict=True)):
        rows, faults = (
            int.from_bytes(each[place * size : (place + 1) * size], "little")
            for each in (bits, unsafe)
        )
        yield Covering(rows, cost, partial(search.bank.term, entry), faults)


def _as_bits(flags: NDArray[np.bool_]) -> int:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


def _as_flags(words: NDArray[np.generic]) -> NDArray[np.bool_]:
    return np.unpackbits(words.view(np.uint8), bitorder="little").astype(bool)


def _same(term: Term) -> Term:
    return term
