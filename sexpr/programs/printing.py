"""A program's text, on one line, which parses back to the same program."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from ..typed.vocabulary import Branch, Kind
from .notation import Notation
from .overloads import Term

if TYPE_CHECKING:
    from .program import Node

_CALLS = Kind.PRIMITIVE, Kind.ADF


def print_program(
    notation: Notation, ops: Sequence[int], values: Sequence[int], frame: Sequence[str | int]
) -> str:
    """Fill each sort in the frame with the next tree."""
    types = _annotations(notation, ops, values) if notation.overloaded else [[]] * len(ops)

    def nodes() -> Iterator[tuple[str, int | None]]:
        for op, bits, stated in zip(ops, values, types, strict=True):
            for type_ in stated:
                yield f"the {type_}", 1
            symbol = notation.symbols[op]
            is_call = symbol.kind in _CALLS
            yield spell(notation, op, bits), len(symbol.arguments) if is_call else None

    return print_trees(nodes(), frame)


def spell(notation: Notation, op: int, bits: int) -> str:
    """The name or the constant that a node is written as."""
    symbol = notation.symbols[op]
    return notation.spellings[op] or symbol.type.write(notation.decode(symbol, bits))


def print_trees(nodes: Iterator[tuple[str, int | None]], frame: Sequence[str | int]) -> str:
    """Fill each number in the frame with the next tree.

    The nodes come in prefix order, each as its text and its arity, which is None for an atom.
    """
    pending = list(reversed(frame))
    tokens: list[str] = []
    while pending:
        if isinstance(token := pending.pop(), str):
            tokens.append(token)
            continue
        text, arity = next(nodes)
        if arity is not None:
            tokens.append("(")
            pending += [")", *range(arity)]
        tokens.append(text)
    return "".join(
        token if before == "(" or token == ")" else f" {token}"
        for before, token in zip(["(", *tokens], tokens, strict=False)
    )


def node_label(node: Node) -> str:
    """What a picture calls a node."""
    return node.symbol.type.write(node.value) if node.symbol.kind is Kind.EPHEMERAL else node.name


def branch_title(branch: Branch) -> str:
    return " ".join([branch.name, *(parameter.name for parameter in branch.parameters)])


def _annotations(notation: Notation, ops: Sequence[int], values: Sequence[int]) -> list[list[str]]:
    """For each node, the types that `the` must state for it."""
    vocabulary = notation.vocabulary
    terms: list[Term] = []
    waiting: list[Term] = []
    for op, bits in zip(reversed(ops), reversed(values), strict=True):
        symbol = notation.symbols[op]
        term = Term(notation.lookalikes(op, bits), [waiting.pop() for _ in symbol.arguments])
        term.weigh(vocabulary)
        if [reading.op for reading in term.best[symbol.sort]] != [op]:
            _settle(notation, term, op)
        terms.append(term)
        waiting.append(term)
    return [term.types for term in reversed(terms)]


def _settle(notation: Notation, term: Term, op: int) -> None:
    """Annotate the term or its children until `op` is its only reading."""
    vocabulary, symbol = notation.vocabulary, notation.symbols[op]
    everyone = [notation.symbols[reading.op] for reading in term.readings]
    for place, (child, sort) in enumerate(zip(term.children, symbol.arguments, strict=True)):
        rivals = {
            other.arguments[place]
            for other in everyone
            if other.sort == symbol.sort and len(other.arguments) == len(symbol.arguments)
        }
        if len(rivals & child.best.keys()) > 1:
            child.types.insert(0, str(vocabulary.sorts[sort].type))
            child.weigh(vocabulary)
            term.weigh(vocabulary)
            if [reading.op for reading in term.best[symbol.sort]] == [op]:
                return
    term.types.append(str(symbol.type))
    term.weigh(vocabulary)
