"""Numbers under which nodes that are written alike are equal, for schemas and patterns."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..syntax.diagnostics import error
from ..syntax.forms import Constant, Node, Symbol, VectorForm
from ..syntax.names import Names
from ..typed import vocabulary as v
from ..typed.texts import word_of_text
from .notation import Notation, Reading, encode

WILDCARD = "#"


class Alphabet(NamedTuple):
    """Tables by opcode. A name has an opcode for each branch and type of slot, but one label."""

    labels: NDArray[np.int64]
    words: NDArray[np.int64]
    """Each literal's value. A literal shares its label with ephemerals of its type."""
    arities: NDArray[np.int64]


@lru_cache(maxsize=16)
def alphabet_of(vocabulary: v.Vocabulary) -> Alphabet:
    labels: dict[object, int] = {}
    rows = []
    for symbol in vocabulary.symbols:
        spelling, word = _spelling(symbol)
        rows.append((labels.setdefault(spelling, len(labels)), word, len(symbol.arguments)))
    return Alphabet(*np.array(rows, np.int64).T.copy())


def _spelling(symbol: v.Symbol) -> tuple[object, int]:
    if symbol.kind is v.Kind.EPHEMERAL:
        return symbol.type, 0
    if symbol.kind is v.Kind.VARIABLE:
        return (v.Kind.VARIABLE, symbol.type), 0
    if isinstance(symbol.value, int | float) and symbol.name == symbol.type.write(symbol.value):
        return symbol.type, encode(symbol.value)
    if isinstance(symbol.value, str):
        return symbol.type, word_of_text(symbol.value)
    return (symbol.name, len(symbol.arguments)), 0


class Meanings:
    """What names and constants may mean in any branch of a program."""

    def __init__(self, notation: Notation) -> None:
        self.notation, self.alphabet = notation, alphabet_of(notation.vocabulary)
        self.names: Names[list[Reading]] = Names()
        for names in notation.names:
            for name, readings in names.items():
                self.names.setdefault(name, []).extend(readings)
        for readings in (each for branch in notation.lambdas for each in branch.values()):
            self.names.setdefault("fn", []).extend(readings)

    def constants(self, node: Constant | VectorForm) -> list[Reading]:
        branches = range(len(self.notation.names))
        if isinstance(node, Constant):
            return [each for k in branches for each in self.notation.constant(k, node.value)]
        return [each for k in branches for each in self.notation.literal(k, str(node))]

    def arities(self, readings: list[Reading]) -> set[int]:
        return {int(self.alphabet.arities[reading.op]) for reading in readings}

    def of(self, node: Node, readings: list[Reading], arity: int) -> frozenset[tuple[int, int]]:
        """The label and the word of each reading that takes so many arguments. Some must."""
        if arity not in (counts := self.arities(readings)):
            takes = " or ".join(map(str, sorted(counts))) + " argument" + "s" * (counts != {1})
            is_lambda = str(node) == "fn"
            remedy = "list no names, as in (fn (* $0 $0))" if is_lambda else "write # for any"
            raise error(f"`{node}` takes {takes}, not {arity}; {remedy}", node.span)
        labels, words, arities = self.alphabet
        fitting = (reading for reading in readings if arities[reading.op] == arity)
        return frozenset((int(labels[op]), int(words[op]) + value) for op, value, _ in fitting)


def is_wildcard(node: Node) -> bool:
    return isinstance(node, Symbol) and node.name == WILDCARD
