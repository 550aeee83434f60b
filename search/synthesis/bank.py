"""The distinct terms on some rows, built up in order of cost.

    level 1 ← the leaves
    for each further level, for each primitive, for each way to share the rest among its arguments:
        apply it to the stored values of those arguments
        keep the term if no earlier one has the same values

A lambda's body comes from an inner bank, whose rows give its variables values that they are likely
to meet. Pruning by values is that of Udupa and others (2013), "TRANSIT: specifying protocols with
concolic snippets", and Albarghouthi, Gulwani and Kincaid (2013), "Recursive program synthesis".
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Generator
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from sexpr.abi import FAULT
from sexpr.types import BOOL, Arrow, Type

from ..jit.structs import dtype_of
from ..numeric.random import Random
from .entries import (
    ARGUMENTS,
    COST,
    LEAF,
    PRIMITIVE,
    USES,
    VALUES,
    VARIES,
    Entries,
    List,
    admit,
    combine,
    find,
)
from .language import MOST_ARGUMENTS, Term, tag_of
from .probes import probe_rows
from .productions import LEVELS, Productions
from .rows import Goal, Rows

Result = TypeVar("Result")
Steps: TypeAlias = Generator[None, None, Result]
"""A computation that yields every few milliseconds, so that its caller can pause it."""

STRIDE = 10_000_000
"""The work between two pauses."""

_FIRST_SLOTS, _ROOM_FOR_A_LEAF = 256, 4_096
_WORK_OF_A_BANK, _WORK_OF_A_LEVEL, _WORK_OF_A_LEAF = 150_000, 60_000, 6_000
_WEIGHT_OF_A_LAMBDA = 8
_FURTHEST_SOUGHT = 8
_SHALLOW = 3
"""The level up to which a bank of large bodies holds terms of every type."""


class Bank:
    """The terms found so far. With `outer` rows, they are bodies of lambdas that run on those."""

    def __init__(
        self,
        rows: Rows,
        productions: Productions,
        limits: dict[str, int],
        rng: Random,
        outer: Rows | None = None,
    ) -> None:
        self.rows, self.heap, self.productions, self.limits = rows, rows.heap, productions, limits
        self.rng, self._outer, types = rng, outer, len(rows.language.types)
        self._lists = np.zeros(2 * types, dtype_of(List))
        own = len(rows.leaves) - len(outer.leaves) if outer else 0
        self.entries = Entries(
            heap=rows.heap,
            rows=rows.count,
            operations=productions.operations,
            lambdas=productions.lambdas,
            lists=self._lists,
            types=types,
            all_variables=((1 << own) - 1) << 1,
            index=self.heap.put(np.zeros(2 * _FIRST_SLOTS, np.int64)),
            slots=_FIRST_SLOTS,
            end=self.heap.top + self.heap.room_left * 2 // 3,
            is_exact=True,
            stack=np.zeros(MOST_ARGUMENTS * LEVELS, np.int64),
            indices=np.zeros(MOST_ARGUMENTS, np.int64),
        )
        self._ends = np.zeros((2 * types, LEVELS + 1), np.int64)
        """For each list and level, how many entries it has up to there."""
        self.level = 0
        """The last level that is finished."""
        self._growing = productions.taking_lambdas(False) if outer else productions
        self._jobs: NDArray[np.int64] | None = None
        self._inner: dict[tuple[Type, ...], Bank] = {}
        self._leaves: list[Term] = []
        self.heap.charge(_WORK_OF_A_BANK)

    def of_type(self, type_: Type, level: int = LEVELS + 1) -> tuple[int, int]:
        """The offset and the length of the list of a type's entries, the cheapest first."""
        if (number := self.rows.language.types.get(type_)) is None:
            return 0, 0
        start, count, _ = self._lists[number].item()
        return start, int(self._ends[number, level]) if level <= self.level else count

    def listed(self, type_: Type, level: int = LEVELS + 1) -> NDArray[np.int64]:
        """The entries of a type, up to a level."""
        return self.heap.get(*self.of_type(type_, level))

    def look_up(self, goal: Goal) -> Term | None:
        if goal.tolerances:
            return next(map(self.term, self._near(goal)[:1].tolist()), None)
        number = self.rows.language.types[goal.type]
        entry = find(self.entries, goal.values, number, tag_of(goal.type))
        return self.term(entry) if entry else None

    def _near(self, goal: Goal) -> NDArray[np.int64]:
        wanted, slack = (self.rows.get(each).view(float) for each in (goal.values, goal.tolerances))
        return self.select(
            goal.type, lambda row, words: abs(words.view(float) - wanted[row]) <= slack[row]
        )

    def select(
        self, type_: Type, passes: Callable[[int, NDArray[np.int64]], NDArray[np.bool_]]
    ) -> NDArray[np.int64]:
        """The entries of a type whose words pass a test in each row, the cheapest first."""
        entries = self.listed(type_)
        for row in range(self.rows.count):
            if len(entries):
                self.heap.charge(_WORK_OF_A_LEAF + 12 * len(entries))
                words = self.heap.array[entries + (VALUES + row)]
                with np.errstate(all="ignore"):
                    entries = entries[passes(row, words) & (words != FAULT)]
        return entries

    def term(self, entry: int) -> Term:
        fields: list[int] = self.heap.get(entry, VALUES).tolist()
        if fields[PRIMITIVE] == LEAF:
            return self._leaves[fields[ARGUMENTS]]
        primitive, language = self.productions.primitives[fields[PRIMITIVE]], self.rows.language
        return primitive(
            *(
                language.lambda_of(type_, self._inner[type_.parameters].term(argument))
                if isinstance(type_, Arrow)
                else self.term(argument)
                for type_, argument in zip(primitive.takes, fields[ARGUMENTS:], strict=False)
            )
        )

    def cost(self, entry: int) -> int:
        return int(self.heap.array[entry + COST])

    def varies(self, entry: int) -> bool:
        return bool(self.heap.array[entry + USES])

    def values(self, entry: int) -> NDArray[np.int64]:
        return self.rows.get(entry + VALUES)

    def prepare(self, **settings: int) -> None:
        """Make the heap's applications run on this bank's rows, within its limits."""
        cases = self.heap.address_of(self.rows.cases) if self.rows.language.reads_inputs else 0
        usual = {"first": 0, "below": self.rows.count, "wanted": 0, "cases": cases}
        for name, value in (usual | self.limits | settings).items():
            self.heap.settings[name] = value

    def grow(self, until: int, levels: int = LEVELS) -> Steps[None]:
        """Add terms until the heap's work reaches `until`, or these levels are finished."""
        while self.level < min(levels, LEVELS) and self.heap.work < until:
            if self._jobs is None:
                self._add_leaves(self.level + 1)
                self._jobs = yield from self._jobs_for(self._growing, self.level + 1, until)
            if not (yield from self._combine(self._jobs, until, {})):
                return
            self.level, self._jobs = self.level + 1, None
            self._ends[:, self.level] = self._lists["count"]

    def specialise(self, types: Collection[Type]) -> None:
        """Make terms of only these types from now on, and so get further with those."""
        self._growing, self.entries.is_exact = self._growing.giving(types), False
        if self._jobs is not None:
            rest = self._jobs[self.entries.job :]
            if len(rest) and not self._growing.allowed[rest[0, 0]]:
                self.entries.combination = 0
            self._jobs, self.entries.job = rest[self._growing.allowed[rest[:, 0]]], 0

    def seek(
        self, goal: Goal, productions: Productions, limit: int, until: int
    ) -> Steps[Term | None]:
        """Try terms beyond the finished levels for one goal. The bank can grow no more after this.

        None is kept, and most are dropped at the first row, which makes each far cheaper.
        """
        self.entries.cost_to_beat, self.entries.found = limit, 0
        wanting = self.rows.wanting(goal)
        last = min(limit, self.level + _FURTHEST_SOUGHT, LEVELS)
        for level in range(self.level + 1, last) if productions.allowed.any() else ():
            jobs = yield from self._jobs_for(productions, level, until)
            if not (yield from self._combine(jobs, until, wanting)) or self.entries.found:
                break
        return self.term(self.entries.found) if self.entries.found else None

    def _combine(
        self, jobs: NDArray[np.int64], until: int, settings: dict[str, int]
    ) -> Steps[bool]:
        """Go on with some jobs. False if the work or the room runs out first."""
        while True:
            self.prepare(**settings)
            pause = min(until, self.heap.work + STRIDE)
            if combine(self.entries, jobs.ravel(), len(jobs), pause):
                return True
            if self.heap.work < pause or pause == until:
                return False
            yield

    def _jobs_for(
        self, productions: Productions, level: int, until: int
    ) -> Steps[NDArray[np.int64]]:
        """The level's jobs, the smallest first, so that one which is cut short loses the least."""
        plan = self._feasible(productions.plan(level))
        starts, ends = yield from self._grown_for(plan, productions.is_on_leaves, until)
        lists, levels = plan[:, 1::2], plan[:, 2::2]
        first, last = ends[lists, np.maximum(levels - 1, 0)], ends[lists, levels]
        jobs = plan.copy()
        jobs[:, 1::2], jobs[:, 2::2] = starts[lists] + first, last - first
        sizes = np.where(levels > 0, last - first, 1).astype(float).prod(axis=1)
        sizes[productions.operations["takes_lambda"][plan[:, 0]] != 0] *= _WEIGHT_OF_A_LAMBDA
        self.entries.level, self.entries.job, self.entries.combination = level, 0, 0
        self.heap.charge(_WORK_OF_A_LEVEL + 150 * len(plan))
        order = np.argsort(sizes, kind="stable")
        return np.ascontiguousarray(jobs[order[(sizes[order] > 0) & (sizes[order] < 2.0**62)]])

    def _feasible(self, plan: NDArray[np.int64]) -> NDArray[np.int64]:
        """The ways of a plan for which this bank has every argument but the lambdas."""
        lists, levels, types = plan[:, 1::2], plan[:, 2::2], len(self.rows.language.types)
        _, ends = self._bounds(slice(types))
        is_lacking = (lists < types) & (levels > 0) & (ends[lists % types, levels] == 0)
        return np.delete(plan, np.flatnonzero(is_lacking.any(axis=1)), axis=0)

    def _grown_for(
        self, plan: NDArray[np.int64], is_narrow: bool, until: int
    ) -> Steps[tuple[NDArray[np.int64], NDArray[np.int64]]]:
        """Grow the inner banks that a plan needs, and give the bounds of all its lists."""
        lists, levels, types = plan[:, 1::2], plan[:, 2::2], [*self.rows.language.types]
        ends = np.zeros((1 + len(self.productions.bindings), len(types), LEVELS + 1), np.int64)
        starts, banks = np.zeros(ends.shape[:2], np.int64), lists // len(types)
        starts[0], ends[0] = self._bounds(slice(len(types)))
        for number in np.unique(banks[banks > 0]).tolist():
            inner, is_its = self.inner(self.productions.bindings[number - 1]), banks == number
            if is_narrow and inner.level >= _SHALLOW:
                inner.specialise({BOOL, *(types[k] for k in lists[is_its] % len(types))} & {*types})
            yield from inner.grow(until, int(levels[is_its].max()))
            starts[number], ends[number] = inner._bounds(slice(len(types), None))
        return starts.ravel(), ends.reshape(-1, LEVELS + 1)

    def _bounds(self, which: slice) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Where some lists start, and their lengths at each level, finished or not."""
        lists = self._lists[which]
        is_finished = np.arange(LEVELS + 1) <= self.level
        return lists["start"], np.where(is_finished, self._ends[which], lists["count"][:, None])

    def _add_leaves(self, level: int) -> None:
        """Add the leaves of a level. A larger term that counts as a leaf is on the second."""
        rows, outer = self.rows, self._outer
        for place, (term, type_, values) in enumerate(rows.leaves):
            if level == (2 if term.children else term.cost):
                node, uses = (term.op, term.value), VARIES
                if outer and place >= len(outer.leaves):
                    uses |= VARIES << (1 + place - len(outer.leaves))
                elif outer:
                    node = self.heap.leaf(outer.leaves[place].values)
                self._add_leaf(term, type_, rows.get(values), node, uses)
        for term, type_, word, due in rows.constants:
            if level == due:
                self._add_leaf(term, type_, word, (term.op, term.value), 0)

    def _add_leaf(
        self, term: Term, type_: Type, values: Any, node: tuple[int, int], uses: int
    ) -> None:
        if (number := self.rows.language.types.get(type_)) is not None:
            self.heap.require(_ROOM_FOR_A_LEAF + 24 * int(self._lists["count"].sum()))
            entry = self.heap.reserve(VALUES + self.rows.count)
            self.heap.get(entry, VALUES)[:] = term.cost, uses, 0, LEAF, len(self._leaves), *node, 0
            self.values(entry)[:] = values
            self._leaves.append(term)
            admit(self.entries, entry, number, tag_of(type_))
            self.heap.charge(_WORK_OF_A_LEAF)

    def inner(self, binding: tuple[Type, ...]) -> Bank:
        """The bank of the bodies of the lambdas that bind these types."""
        if binding not in self._inner:
            rows = probe_rows(self, binding)
            self._inner[binding] = Bank(rows, self.productions, self.limits, self.rng, self.rows)
            self._inner[binding].entries.end = self.entries.end
        return self._inner[binding]
