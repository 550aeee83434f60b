"""Solving a task, which is a goal on some rows, with banks on samples of those rows.

for each kind of sample: many rows, which show branches; then a few small ones, for depth
    repeat a few times:
        grow a bank on the sample, and deduce an answer from it
        if the answer fails other rows: add some of those to the sample
    try the second sample's near misses as arms of a choice
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from sexpr.typed.hints import Behaviour
from sexpr.types import BOOL, CHAR, INT, Type, element_of, erase

from ..numeric.random import Random
from .bank import Bank, Steps
from .deduction import Deduction, Rule
from .draws import shuffled
from .language import Term, tag_of
from .productions import Productions
from .rows import Goal, Indices, Rows
from .rules.branches import branch
from .rules.concatenation import concatenate
from .rules.conditions import partial_answers
from .rules.filters import filter_elements
from .rules.finding import find_element
from .rules.flat_maps import flat_map_elements
from .rules.inverses import look_up_arguments
from .rules.lattices import join_bounds
from .rules.maps import map_elements, undo_elements
from .rules.seeking import seek_further
from .rules.totals import sum_elements

RULES = (
    Rule(concatenate, finds_constants=True),
    Rule(look_up_arguments, finds_constants=True),
    Rule(join_bounds),
    Rule(undo_elements),
    Rule(map_elements),
    Rule(filter_elements),
    Rule(flat_map_elements),
    Rule(find_element),
    Rule(sum_elements),
    Rule(branch),
    Rule(seek_further),
)

_MANY, _FEW, _FEW_IF_ALIKE = 100, 10, 28
_ATTEMPTS = 4
_SHORT = 8
_LUCKY_COST = 40
"""The cost from which an answer to a few of many rows is surely luck."""
_FAR_OFF = 0.85
_PROMOTED = 4


class NearMiss(NamedTuple):
    share: float
    """The share of the rows in which the term is wrong."""
    term: Term


class Sample(NamedTuple):
    """Some of a task's rows, and how to work on them."""

    rows: Indices
    may_branch: bool
    bank_effort: int
    rule_effort: int


@dataclass
class Solver:
    """Solves tasks with one choice of primitives."""

    productions: Productions
    rng: Random
    is_narrow: bool = False
    """Whether to leave out the types that a task's leaves and goal give no reason to use."""
    promotes: bool = False
    """Whether the terms that are right in most of the many rows are leaves for the few."""
    takes_first: bool = False
    """Whether any answer will do, since there is none yet. Later rounds look for cheaper ones."""
    near_misses: list[NearMiss] = field(default_factory=list)
    """Terms that meet the last task's goal in some rows."""

    def solve(
        self, rows: Rows, goal: Goal, limit: int, effort: int, may_branch: bool = True
    ) -> Steps[Term | None]:
        """A term that meets the goal in every row and costs less than `limit`, if one is found."""
        order, partial, near = shuffled(self.rng, rows.count), list[NearMiss](), list[NearMiss]()
        if rows.count <= 3 * _FEW // 2:
            sample = Sample(order, may_branch, effort // 2, effort // 6)
            best = yield from self._refine(rows, goal, sample, limit, partial)
            self.near_misses = partial
            return best
        wide = Sample(_many_rows(rows, order), may_branch, effort // 6, effort // 10)
        best = yield from self._refine(rows, goal, wide, limit, partial)
        if best and self.takes_first:
            return best
        limit = best.cost if best else limit
        if not (best and best.cost <= _SHORT):
            leaves = _leaves(partial, limit) if self.promotes and not rows.nesting else []
            deep = Sample(_few_rows(rows, goal, order), False, effort // 3, effort // 8)
            found = yield from self._refine(
                rows.with_leaves(leaves), goal, deep, min(limit, _LUCKY_COST), near
            )
            best, limit = (found, found.cost) if found else (best, limit)
        if may_branch and (arms := _leaves(near, limit)):
            wide = wide._replace(rule_effort=wide.rule_effort // 4)
            best = (yield from self._refine(rows, goal, wide, limit, partial, arms)) or best
        self.near_misses = partial + near
        return best

    def _refine(
        self,
        rows: Rows,
        goal: Goal,
        sample: Sample,
        limit: int,
        near: list[NearMiss],
        arms: Sequence[Term] = (),
    ) -> Steps[Term | None]:
        """Solve a sample, and add the rows that its answer fails. Such answers go into `near`."""
        for _ in range(_ATTEMPTS):
            with rows.heap.released():
                some, wanted = rows.take(sample.rows), rows.narrow(goal, sample.rows)
                deduction = yield from self._begin(some, wanted, sample, limit, arms)
                term = yield from deduction.solve(wanted, limit)
                if sample.may_branch and not (rows.nesting or (term and term.cost <= _SHORT)):
                    best = sorted(partial_answers(deduction, wanted), key=lambda each: -each.merit)
                    near += (
                        NearMiss(1 - each.rows.bit_count() / some.count, each.term())
                        for each in best[:_PROMOTED]
                    )
            if term is None or not len(misses := rows.misses(term, goal)):
                return term
            near.append(NearMiss(len(misses) / rows.count, term))
            smallest = misses[np.argsort(rows.bulks[misses], kind="stable")]
            added = smallest[: len(sample.rows) // 2 if sample.may_branch else 3]
            sample = sample._replace(rows=np.append(sample.rows, added))
            if len(misses) > _FAR_OFF * rows.count and term.cost > 2 * _SHORT:
                break
        return None

    def _begin(
        self, rows: Rows, goal: Goal, sample: Sample, limit: int, arms: Sequence[Term]
    ) -> Steps[Deduction]:
        """Grow a bank: of all types, then of the goal's and of tests, and then of tests alone."""
        productions = (
            self.productions.within(_plain_types(rows, goal))
            if self.is_narrow
            else self.productions
        )
        bank, heap = Bank(rows, productions, rows.limits(goal), self.rng), rows.heap
        until, found = heap.work + 3 * sample.bank_effort // 5, None
        for level in range(1, limit):
            yield from bank.grow(until, level)
            if bank.level < level or (found := bank.look_up(goal)):
                break
        choices = rows.language.acting_as(Behaviour.CHOICE, goal.type)
        tests = [each.takes[0] for each in choices if sample.may_branch]
        for types in ([goal.type, *tests], tests or [goal.type]):
            if not found and bank.level < limit - 1:
                bank.specialise(types)
                yield from bank.grow(heap.work + sample.bank_effort // 5, limit - 1)
        inner = replace(self, takes_first=False)
        deduction = Deduction(
            bank,
            [Rule(branch)] if arms else RULES,
            inner.solve,
            sample.rule_effort,
            sample.may_branch,
        )
        deduction.arms, deduction.takes_first = arms, self.takes_first
        return deduction


def _leaves(near: Sequence[NearMiss], limit: int) -> list[Term]:
    """The near misses that are right in most rows for their cost."""
    useful = [
        each
        for each in dict.fromkeys(near)
        if 2 < each.term.cost < limit - 4 and each.share < _FAR_OFF
    ]
    useful.sort(key=lambda each: (each.share - 1) / (2 + each.term.cost))
    return [each.term for each in useful[:_PROMOTED]]


def _many_rows(rows: Rows, order: Indices) -> Indices:
    """A random sample, with the smallest rows, since those are often the special cases."""
    smallest = order[np.argsort(rows.bulks[order], kind="stable")[:_FEW]]
    return np.union1d(order[:_MANY], smallest) if rows.count > 3 * _MANY // 2 else order


def _plain_types(rows: Rows, goal: Goal) -> set[Type]:
    """The types of the goal and of the innermost leaves, with their elements and lengths."""
    leaves = rows.variables or [each for each in rows.leaves if not each.term.children]
    named = {goal.type, *(each.type for each in leaves)}
    named |= {each.type for each in rows.leaves if not element_of(each.type)}
    elements = {*filter(None, map(element_of, named))}
    return {BOOL, *named, *elements, *([INT] if elements or CHAR in named else [])}


def _few_rows(rows: Rows, goal: Goal, order: Indices) -> Indices:
    """Rows that are small but not the smallest, and that want different values where they can."""
    bulks = rows.bulks + rows.bulk(goal.values, goal.type)
    by_bulk = order[np.argsort(bulks[order], kind="stable")]
    middling = by_bulk[rows.count // 8 : max(rows.count // 2, rows.count // 8 + _FEW_IF_ALIKE)]
    middling = order[np.isin(order, middling)]
    pool = np.concatenate([middling, by_bulk[~np.isin(by_bulk, middling)]])
    keys = rows.heap.keys(rows.get(goal.values)[pool], tag_of(goal.type))
    _, groups = np.unique(keys, return_inverse=True)
    by_group = np.argsort(groups, kind="stable")
    repeats = np.empty(len(pool), np.int64)
    repeats[by_group] = np.arange(len(pool)) - np.searchsorted(groups[by_group], groups[by_group])
    is_alike = groups.max() < 3 or erase(goal.type) == BOOL
    return pool[np.argsort(repeats, kind="stable")[: _FEW_IF_ALIKE if is_alike else _FEW]]
