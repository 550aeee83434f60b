"""The variables of a program's lambdas: which one each leaf means, and what they are called."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, count
from typing import NamedTuple

from ..errors import Error
from ..typed.vocabulary import Kind
from ..types import CHAR, STRING, Arrow, Pair, Type, Vector
from .notation import Notation


class Bound(NamedTuple):
    """One variable of a lambda."""

    lambda_: int
    """The index of its lambda's node."""
    place: int
    name: str


def variables_of(
    notation: Notation, ops: Sequence[int], values: Sequence[int]
) -> dict[int, list[Bound]]:
    """By node, the variables that each lambda binds, and the one that each variable leaf means."""
    found: dict[int, list[Bound]] = {}
    visible: dict[Type, list[Bound]] = defaultdict(list)
    namer, holes = _Namer(notation), 0
    opened: list[tuple[int, Arrow]] = []
    for index, op in enumerate(ops if notation.vocabulary.has_lambdas else ()):
        while opened and holes < opened[-1][0]:
            for type_ in opened.pop()[1].parameters:
                namer.release(type_)
                visible[type_].pop()
        symbol = notation.symbols[op]
        if isinstance(arrow := symbol.type, Arrow):
            opened.append((holes, arrow))
            found[index] = []
            for place, type_ in enumerate(arrow.parameters):
                found[index].append(Bound(index, place, namer.take(type_)))
                visible[type_].append(found[index][-1])
        elif symbol.kind is Kind.VARIABLE:
            if not 0 <= values[index] < len(visible[symbol.type]):
                raise Error(f"node {index} is a variable that no lambda around it binds")
            found[index] = [visible[symbol.type][-1 - values[index]]]
        holes += len(symbol.arguments) - 1
    return found


class _Namer:
    """Gives names that suit a type, and that nothing else in sight has."""

    def __init__(self, notation: Notation) -> None:
        self._notation = notation
        self._names: dict[str, tuple[list[str], Iterator[str]]] = {}
        self._taken: dict[str, int] = defaultdict(int)

    def take(self, type_: Type) -> str:
        letters = _letters(type_)
        numbered = (f"{letters[0]}{number}" for number in count(2))
        names, more = self._names.setdefault(letters, ([], chain(letters, numbered)))
        if self._taken[letters] == len(names):
            others = self._notation.names
            names.append(next(n for n in more if not any(each.matches(n) for each in others)))
        self._taken[letters] += 1
        return names[self._taken[letters] - 1]

    def release(self, type_: Type) -> None:
        self._taken[_letters(type_)] -= 1


def _letters(type_: Type) -> str:
    if isinstance(type_, Vector | Pair):
        return "vu" if isinstance(type_, Vector) else "pq"
    return {CHAR: "cd", STRING: "st"}.get(type_, "xyz")
