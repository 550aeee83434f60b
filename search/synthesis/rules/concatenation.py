"""Solving a sequence as pieces end to end, by a shortest path through places in the goal.

    "A. Lovelace"  =  (take 1 name)  +  ". "  +  (last (words name))

A step is a term of the bank, or a literal, that comes next in every row. Where no path gets to the
end, the next word of the best one becomes a goal of its own. After Gulwani (2011), "Automating
string processing in spreadsheets using input-output examples".
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from heapq import heappop, heappush
from typing import Any, NamedTuple

from sexpr.cases.suggestions import common_start
from sexpr.typed.hints import Behaviour
from sexpr.types import BOOL, STRING, element_of, erase

from ..bank import Steps
from ..deduction import DEEPEST, Deduction
from ..entries import VALUES
from ..language import Primitive, Term
from ..rows import Goal
from .relations import RUN, related_entries

_MOST_VALUES, _MOST_ELEMENTS = 4_000, 20_000
_MOST_VISITS, _MOST_GAPS = 120, 6
_COST_OF_AN_ELEMENT = 0.3
"""A guess at what the rest of a path costs, for each element that a row still lacks."""
_MOST_WORDS, _DEAR = 16, 4
_LONGEST_LITERAL = 4
"""Every start of a common text up to this length is a step, as is the whole of it."""
_WORD = re.compile(r"[^\W\d_]+|\d+|.", re.DOTALL)


class Piece(NamedTuple):
    values: Sequence[Any]
    cost: int
    term: Callable[[], Term]


class Path(NamedTuple):
    places: tuple[int, ...]
    """How much of the goal the pieces give, in each row."""
    cost: int
    pieces: tuple[Piece, ...] = ()

    @property
    def rank(self) -> tuple[int, int]:
        """Of two at one cost, that with more and smaller pieces is the easier to read."""
        return self.cost, -len(self.pieces)


def concatenate(deduction: Deduction, goal: Goal, limit: int, depth: int) -> Steps[Term | None]:
    appends = deduction.language.acting_as(Behaviour.APPEND, goal.type)
    if not appends or erase(element_of(goal.type) or BOOL) == BOOL:
        return None
    if deduction.heap.lengths(deduction.rows.get(goal.values)).sum() > _MOST_ELEMENTS:
        return None
    paths = _Paths(deduction, goal, appends[0], limit)
    for wanted in paths.costly_words():
        gap = deduction.rows.goal_of(wanted, goal.type)
        if term := (yield from deduction.solve(gap, min(limit - 2, _DEAR + 3), DEEPEST)):
            paths.pieces.append(_piece_of(wanted, term))
    paths.explore()
    for path, wanted in paths.gaps():
        gap = deduction.rows.goal_of(wanted, goal.type)
        room = paths.limit - path.cost - paths.append.cost
        if term := (yield from deduction.solve(gap, room, depth + 2)):
            paths.extend(path, _piece_of(wanted, term))
            paths.explore()
    return paths.best_term()


def _piece_of(values: Sequence[Any], term: Term) -> Piece:
    return Piece(values, term.cost, lambda: term)


class _Paths:
    def __init__(self, deduction: Deduction, goal: Goal, append: Primitive, limit: int) -> None:
        self.deduction, self.type, self.append, self.limit = deduction, goal.type, append, limit
        self.wholes, bank = deduction.rows.decoded(goal), deduction.bank
        most = _MOST_VALUES // len(self.wholes) + 1
        self.pieces = [
            Piece(
                deduction.rows.decoded(Goal(goal.type, each + VALUES)),
                bank.cost(each),
                partial(bank.term, each),
            )
            for each in related_entries(bank, goal.type, goal, RUN, most)
        ]
        deduction.heap.charge((1 + len(self.pieces)) * (10_000 + 1_500 * len(self.wholes)))
        start = Path((0,) * len(self.wholes), -append.cost)
        self.end = tuple(map(len, self.wholes))
        self.cheapest = {start.places: start}
        self.pending = [(0.0, start.places)]

    def explore(self) -> None:
        for _ in range(_MOST_VISITS):
            if self.pending:
                path = self.cheapest[heappop(self.pending)[1]]
                rests = self._rests(path)
                for piece in (*self._next_pieces(rests), *self._next_literals(rests)):
                    self.extend(path, piece)
                self.deduction.heap.charge(10_000 + 250 * len(self.pieces) + 400 * len(rests))

    def extend(self, path: Path, piece: Piece) -> None:
        places = tuple(
            place + len(value) for place, value in zip(path.places, piece.values, strict=True)
        )
        longer = Path(places, path.cost + self.append.cost + piece.cost, (*path.pieces, piece))
        known = self.cheapest.get(places)
        if longer.rank < known.rank if known else longer.cost < self.limit:
            self.cheapest[places] = longer
            if places == self.end:
                self.limit = longer.cost
            elif longer.cost + self.append.cost < self.limit:
                heappush(self.pending, (self._estimate(longer), places))
        self.deduction.heap.charge(2_000 + 100 * len(places))

    def costly_words(self) -> Iterator[Sequence[str]]:
        """Where every row has as many words: each that varies, and that no cheap piece gives."""
        if erase(self.type) != STRING:
            return
        words = [_WORD.findall(whole) for whole in self.wholes]
        if len(set(map(len, words))) == 1 and 1 < len(words[0]) <= _MOST_WORDS:
            cheap = {(*piece.values,) for piece in self.pieces if piece.cost < _DEAR}
            yield from (
                each
                for each in zip(*words, strict=True)
                if len(set(each)) > 1 and each not in cheap
            )

    def gaps(self) -> Iterator[tuple[Path, list[str]]]:
        """The likeliest unfinished paths, each with the word that follows it, or with the rest."""
        tried = set[tuple[tuple[int, ...], bool]]()
        most = _MOST_GAPS if erase(self.type) == STRING else 0
        while len(tried) < most and not (self.deduction.is_spent or self.end in self.cheapest):
            ways = [(places, is_word) for places in self.cheapest for is_word in (True, False)]
            ways = [way for way in ways if way not in tried and way[0] != self.end]
            if not ways:
                return
            places, is_word = min(ways, key=lambda way: self._estimate(self.cheapest[way[0]], 2))
            tried.add((places, is_word))
            rests = self._rests(path := self.cheapest[places])
            wanted = ["".join(_WORD.findall(rest)[:1]) for rest in rests] if is_word else rests
            if wanted != self.wholes and path.cost + self.append.cost + 2 < self.limit:
                yield path, wanted

    def best_term(self) -> Term | None:
        path = self.cheapest.get(self.end)
        terms = [piece.term() for piece in reversed(path.pieces)] if path else []
        return reduce(lambda rest, first: self.append(first, rest), terms) if terms else None

    def _rests(self, path: Path) -> list[Any]:
        return [whole[place:] for whole, place in zip(self.wholes, path.places, strict=True)]

    def _estimate(self, path: Path, weight: int = 1) -> float:
        lacking = (sum(self.end) - sum(path.places)) / len(self.end)
        return path.cost + weight * _COST_OF_AN_ELEMENT * lacking

    def _next_pieces(self, rests: Sequence[Any]) -> Iterator[Piece]:
        for piece in self.pieces:
            first = piece.values[0]
            if rests[0][: len(first)] == first and all(
                rest[: len(value)] == value for rest, value in zip(rests, piece.values, strict=True)
            ):
                yield piece

    def _next_literals(self, rests: Sequence[Any]) -> Iterator[Piece]:
        language = self.deduction.language
        if erase(self.type) == STRING and language.can_hold_any(self.type):
            shared = common_start(rests)
            for length in {*range(1, min(len(shared), _LONGEST_LITERAL)), len(shared)} - {0}:
                term = language.literal(self.type, shared[:length])
                yield _piece_of([shared[:length]] * len(rests), term)
