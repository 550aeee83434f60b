"""The constants that a problem's training cases suggest, for `(examples)`.

    "Ada Lovelace" → "A. Lovelace"    suggest    ". " and " " and "."
    "Alan Turing"  → "A. Turing"

What recurs in the outputs and cannot have been copied from the inputs must come from a constant.
What recurs in most of the inputs is likely to be a separator, or something to look for.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ..typed.expressions import Role
from ..types import (
    ANY,
    FLOAT,
    INT,
    STRING,
    Compound,
    Enumeration,
    Newtype,
    Type,
    erase,
    is_character,
    type_inside_any,
)
from .cases import Cases

MOST_SUGGESTED = 12
_CASES, _PARTS, _CHARACTERS = 256, 32, 200
"""How many cases are looked at, how many parts of each value, and how much of each string."""
_LONGEST_PHRASE = 24
_FEW = 4
_SMALL_ALPHABET = 12
_SOME, _MANY, _MOST = 0.1, 0.4, 0.9
"""Shares of the cases. The likelier a thing is to recur by chance, the more often it must."""

_TOKEN = re.compile(r"[^\W\d_]+|\d+|.", re.DOTALL)

Item = TypeVar("Item", bound=Hashable)


class _Side(NamedTuple):
    """The inputs or the outputs of one case, taken apart."""

    texts: list[str]
    numbers: list[int | float]
    lengths: list[int]


class _Example(NamedTuple):
    given: _Side
    wanted: _Side
    source: str
    """All that an output might copy from the inputs, in lower case."""

    def is_new(self, piece: str) -> bool:
        return piece.lower() not in self.source


class Suggestions:
    """The constants that some cases suggest. Each list has the likeliest first."""

    def __init__(self, cases: Cases | None) -> None:
        self._examples = list(_examples(cases)) if cases and cases.columns else []

    def of_type(self, type_: Type) -> tuple[Any, ...]:
        """At least one constant, and at most MOST_SUGGESTED."""
        found: Sequence[object]
        if erase(type_) == STRING:
            found = self._strings or [""]
        elif is_character(type_):
            found = [*map(ord, self._characters or " ")]
        elif erase(type_) == FLOAT:
            found = [*map(float, self._numbers or [0])]
        else:
            found = [number for number in self._numbers if isinstance(number, int)] or [0]
        return tuple(dict.fromkeys(found))[:MOST_SUGGESTED]

    @cached_property
    def _strings(self) -> list[str]:
        pieces, third = self._pieces_of_output, MOST_SUGGESTED // 3
        first = [*pieces[: 2 * third], *self._separators[:third]]
        return [*first, *self._separators, *pieces, *self._new_characters]

    @cached_property
    def _characters(self) -> list[str]:
        alphabet = Counter(chain(*(_once("".join(e.given.texts)) for e in self._examples)))
        small = _ranked(alphabet) if len(alphabet) <= _SMALL_ALPHABET else []
        singles = [text for text in self._strings if len(text) == 1]
        return [*singles, *self._new_characters, *small]

    @cached_property
    def _pieces_of_output(self) -> list[str]:
        """The phrases that outputs often add, and then what is left of them, if that is little."""
        runs = [[r for text in e.wanted.texts for r in _uncopied(text, e)] for e in self._examples]
        phrases = _phrases([e.wanted.texts for e in self._examples], max(self._share(_SOME), 2))
        candidates = _once([*phrases, *_repeated(runs, self._share(_SOME)), *self._affixes])
        counts = Counter({piece: self._times_added(piece) for piece in candidates})
        kept = [piece for piece in _ranked(counts) if self._stands_out(piece, counts)]
        words = sorted((piece for piece in kept if _has_letters(piece)), key=len, reverse=True)
        cut = re.compile("|".join([*map(re.escape, words), r"\d+"]))
        left = _once(part for run in _once(chain(*runs)) for part in cut.split(run) if part)
        is_little = len(left) <= min(2 * _FEW, max(len(runs) - 1, 2))
        return [*kept, *(left if is_little else [])]

    def _times_added(self, piece: str) -> int:
        """The number of cases whose outputs have this text, and whose inputs lack it."""
        holders = (e for e in self._examples if any(piece in text for text in e.wanted.texts))
        return sum(example.is_new(piece) for example in holders)

    def _stands_out(self, piece: str, counts: Counter[str]) -> bool:
        """Whether a phrase is common, and neither a part of another nor one with a chance extra."""
        count = counts[piece]
        others = [(other, times) for other, times in counts.items() if other != piece]
        is_part = any(piece in other and times >= count for other, times in others)
        is_chance = any(
            other in piece and times >= 4 * count and 2 * len(other) >= len(piece)
            for other, times in others
        )
        share = _SOME if _has_letters(piece) else _MOST if re.search(r"\d", piece) else _MANY
        return count >= self._share(share) and not is_part and not is_chance

    @cached_property
    def _separators(self) -> list[str]:
        """Marks and phrases of the inputs, and marks of the outputs, that many cases have."""
        least = self._share(_MANY)
        texts = [[*e.given.texts, *e.wanted.texts] for e in self._examples]
        marks = _repeated([[c for c in "".join(each) if not c.isalnum()] for each in texts], least)
        if len(marks) > 2 * _FEW:  # long texts hold many marks by chance
            wholes = ["".join(each) for each in texts]
            counts = Counter("".join(wholes))
            usual = counts[marks[len(marks) // 2]]
            marks = [m for m in marks if counts[m] >= 2 * usual or all(m in w for w in wholes)]
        phrases = _phrases([e.given.texts for e in self._examples], max(least, 2))
        return [*marks, *phrases]

    @cached_property
    def _affixes(self) -> list[str]:
        """What all the new words of the outputs start with, and what they end with."""
        tokens = ((t, e) for e in self._examples for x in e.wanted.texts for t in _TOKEN.findall(x))
        words = _once(token for token, e in tokens if token.isalnum() and e.is_new(token))
        if len(words) < 2:
            return []
        ending = common_start([word[::-1] for word in words])[::-1]
        return [affix for affix in (common_start(words), ending) if affix]

    @cached_property
    def _new_characters(self) -> list[str]:
        """The characters that outputs have and their inputs lack, if those are few."""
        new = [[c for c in "".join(e.wanted.texts) if e.is_new(c)] for e in self._examples]
        recurring = _repeated(new, self._share(_SOME))
        return recurring if len(recurring) <= _FEW else []

    @cached_property
    def _numbers(self) -> list[int | float]:
        new = [[n for n in e.wanted.numbers if n not in e.given.numbers] for e in self._examples]
        relations = [list(_relations(example)) for example in self._examples]
        recurring = _repeated(new, self._share(_SOME))  # many such are just what outputs hold
        return [
            *_repeated(relations, self._share(_MANY)),
            *recurring * (len(recurring) <= _FEW + 2),
        ]

    def _share(self, share: float) -> float:
        count = len(self._examples)
        return max(share * count, min(count, 2))


def _examples(cases: Cases) -> Iterator[_Example]:
    """The first cases, which are often the special ones, and others from all through the rest."""
    spread = np.linspace(0, len(cases) - 1, _CASES // 2).astype(int)
    rows = np.arange(len(cases)) if len(cases) <= _CASES else np.union1d(range(len(spread)), spread)
    columns = {variable: column[rows].tolist() for variable, column in cases.columns.items()}
    for row in range(len(rows)):
        given, wanted = _Side([], [], []), _Side([], [], [])
        for variable, values in columns.items():
            _gather(
                values[row], variable.declared, given if variable.role is Role.INPUT else wanted
            )
        yield _Example(given, wanted, "\0".join([*given.texts, *map(str, given.numbers)]).lower())


def _gather(value: Any, type_: Type, side: _Side) -> None:
    if isinstance(type_, Newtype):
        _gather(value, type_.base, side)
    elif type_ == ANY:
        _gather(value, type_inside_any(value), side)
    elif type_ == STRING:
        side.lengths.append(len(value))
        side.texts.extend([value[:_CHARACTERS]] if len(side.texts) < _PARTS else [])
    elif isinstance(type_, Compound):
        side.lengths.extend([] if type_.size else [len(value)])
        for each, part in islice(type_.typed(value), _PARTS if len(side.lengths) < _PARTS else 0):
            _gather(part, each, side)
    elif is_character(type_):
        side.texts.extend(each for each in [type_.to_python(value)] if isinstance(each, str))
    elif erase(type_) in (INT, FLOAT) and not isinstance(type_, Enumeration) and np.isfinite(value):
        side.numbers.append(value)


def _relations(example: _Example) -> Iterator[int]:
    """Numbers that would explain this example: a length, a place, an offset or a factor."""
    given, wanted = example.given, example.wanted
    for length in wanted.lengths[:1]:
        yield length
        yield from (abs(other - length) for other in given.lengths[:_FEW])
    for part in filter(None, wanted.texts[:_FEW]):
        yield from (text.index(part) for text in given.texts[:_FEW] if part in text)
    for a in given.numbers[:_FEW]:
        for b in wanted.numbers[:_FEW]:
            if isinstance(a, int) and isinstance(b, int) and max(abs(a), abs(b)) < 2**62:
                yield abs(a - b)
                yield from (x // y for x, y in ((a, b), (b, a)) if x and y and x % y == 0)


def _uncopied(text: str, example: _Example) -> Iterator[str]:
    """The stretches of an output between the words and numbers that its inputs have too."""
    run = ""
    for token in [*_TOKEN.findall(text), ""]:
        if token and (not token.isalnum() or example.is_new(token)):
            run += token
        elif run:
            yield run
            run = ""


def _phrases(texts: Sequence[Sequence[str]], least: float) -> list[str]:
    """The runs of tokens that so many cases have, and that no longer run is as common as.

    Runs grow a token at a time, and only while they are common (Agrawal and Srikant, 1995).
    """
    tokens = [(case, _TOKEN.findall(text)) for case, each in enumerate(texts) for text in each]
    growing = [(case, each, start) for case, each in tokens for start in range(len(each))]
    counts: dict[tuple[str, ...], int] = {}
    for length in range(1, _LONGEST_PHRASE + 1):
        growing = [
            (case, each, start) for case, each, start in growing if start + length <= len(each)
        ]
        runs = [(tuple(each[start : start + length]), case) for case, each, start in growing]
        found = Counter(run for run, _ in _once(runs))
        counts |= {run: count for run, count in found.items() if count >= least}
        growing = [place for place, (run, _) in zip(growing, runs, strict=True) if run in counts]
    parts = ((part, count) for run, count in counts.items() for part in (run[1:], run[:-1]))
    inner = {part for part, count in parts if counts.get(part) == count}
    closed = Counter({"".join(run): count for run, count in counts.items() if run not in inner})
    return _ranked(closed)[: 16 * MOST_SUGGESTED]


def _has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))


def _repeated(cases: Iterable[Iterable[Item]], least: float) -> list[Item]:
    """The items that at least so many cases have, the commonest first."""
    counts = Counter(chain.from_iterable(map(_once, cases)))
    return [item for item in _ranked(counts) if counts[item] >= least]


def _ranked(counts: Counter[Item]) -> list[Item]:
    return [item for item, _ in counts.most_common()]


def _once(items: Iterable[Item]) -> list[Item]:
    return list(dict.fromkeys(items))


def common_start(words: Sequence[str]) -> str:
    first, last = min(words), max(words)
    return next((first[:k] for k in range(len(first)) if first[k] != last[k]), first)
