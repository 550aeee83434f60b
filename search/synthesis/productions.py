"""The tables by which a bank applies a language's primitives, and a choice among those."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from copy import copy
from itertools import product

import numpy as np
from numpy.typing import NDArray

from sexpr.types import BOOL, CHAR, Arrow, Reference, Type, erase

from .entries import JOB, NO_LAMBDA, Operation
from .language import MOST_ARGUMENTS, Language, Primitive, tag_of

LEVELS = 32


class Productions:
    """The ways to make a term from smaller ones. `prunes` drops large terms that never vary."""

    def __init__(self, language: Language, prunes: bool) -> None:
        self.language, self.primitives = language, language.primitives
        self.allowed = np.ones(len(self.primitives), bool)
        arrows = (t for each in self.primitives for t in each.takes if isinstance(t, Arrow))
        self.bindings = [*dict.fromkeys(arrow.parameters for arrow in arrows)]
        """The lists of types that lambdas bind."""
        rows, lambdas = [], list[int]()
        for each in self.primitives:
            slots = [
                language.lambda_op(t) if isinstance(t, Arrow) else NO_LAMBDA for t in each.takes
            ]
            kind = language.types[each.gives], tag_of(each.gives), each.commutes, max(slots) >= 0
            largest = _largest_constant(each.gives) if prunes else LEVELS
            rows.append((each.op, each.cost, len(slots), *kind, len(lambdas), largest))
            lambdas += slots
        self.operations, self.lambdas = Operation.array_of(rows), np.array(lambdas, np.int64)
        self._mentions = np.zeros((len(rows), len(language.types)), bool)
        for row, each in zip(self._mentions, self.primitives, strict=True):
            named = (t.result if isinstance(t, Arrow) else t for t in (each.gives, *each.takes))
            row[[language.types[t] for t in named]] = True
        self.is_on_leaves = False
        """Whether every argument but a lambda must be a leaf."""
        self._plans: dict[int, NDArray[np.int64]] = {}

    def only(self, is_allowed: Callable[[Primitive], bool]) -> Productions:
        """The same tables, with fewer of the primitives in use."""
        return self.where(np.array([*map(is_allowed, self.primitives)], bool))

    def where(self, flags: NDArray[np.bool_]) -> Productions:
        fewer = copy(self)
        fewer.allowed = self.allowed & flags
        return fewer

    def giving(self, types: Iterable[Type]) -> Productions:
        return self.where(np.isin(self.operations["type"], [self.language.types[t] for t in types]))

    def taking_lambdas(self, whether: bool) -> Productions:
        return self.where(self.operations["takes_lambda"] == whether)

    def on_leaves(self) -> Productions:
        shallow = copy(self)
        shallow.is_on_leaves = True
        return shallow

    def within(self, types: Collection[Type]) -> Productions:
        """The primitives that take and give only these types."""
        outside = [number for t, number in self.language.types.items() if t not in types]
        return self.where(self._mentions[:, outside].sum(axis=1) == 0)

    def plan(self, level: int) -> NDArray[np.int64]:
        """A row for each way to reach a level: a primitive, and each argument's list and level.

        The lists of a bank come first, and then those of the inner bank for each of `bindings`.
        """
        if level not in self._plans:
            self._plans[level] = np.array([*self._ways(level)], np.int64).reshape(-1, JOB)
        plan: NDArray[np.int64] = self._plans[level][self.allowed[self._plans[level][:, 0]]]
        is_deep = (plan[:, 1::2] < len(self.language.types)) & (plan[:, 2::2] > 1)
        return plan[~is_deep.any(axis=1)] if self.is_on_leaves else plan

    def _ways(self, level: int) -> Iterator[list[int]]:
        for number, primitive in enumerate(self.primitives):
            lists, commutes = [*map(self._list_of, primitive.takes)], primitive.commutes
            padding = [0, 0] * (MOST_ARGUMENTS - len(lists))
            for levels in _shares(level - primitive.cost, len(lists)):
                slots = zip(levels, primitive.takes, strict=True)
                inner = [_body_level(k) if isinstance(t, Arrow) else k for k, t in slots]
                if all(inner) and not (commutes and levels[0] > levels[1]):
                    pairs = zip(lists, inner, strict=True)
                    yield [number, *(word for pair in pairs for word in pair), *padding]

    def _list_of(self, type_: Type) -> int:
        types = self.language.types
        if isinstance(type_, Arrow):
            return (1 + self.bindings.index(type_.parameters)) * len(types) + types[type_.result]
        return types[type_]


def _shares(total: int, parts: int) -> Iterator[tuple[int, ...]]:
    """The ways to write a total as a sum of this many levels."""
    for firsts in product(range(1, total), repeat=parts - 1):
        if sum(firsts) < total:
            yield *firsts, total - sum(firsts)


def _body_level(share: int) -> int:
    """The level of the body of a lambda that gets this share, or 0 for none.

    One that only passes its variable to a primitive is as likely as that primitive alone.
    """
    early = {1: 2, 2: 0, 3: 3, 4: 0}  # so bodies of 2 and 3 come sooner than their costs say
    return early.get(share, share - 1)


def _largest_constant(type_: Type) -> int:
    return 2 if isinstance(erase(type_), Reference) else 0 if type_ in (BOOL, CHAR) else 3
