"""A program's text, on one line, which parses back to the same program."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from ..typed.vocabulary import Branch, Kind, Symbol
from ..types import Arrow
from .notation import Notation
from .overloads import Term, cheapest
from .variables import Bound, variables_of

if TYPE_CHECKING:
    from .program import Node

_CALLS = Kind.PRIMITIVE, Kind.ADF, Kind.LAMBDA


def print_program(
    notation: Notation, ops: Sequence[int], values: Sequence[int], root: range | None = None
) -> str:
    """The text of a whole program, or of the subtree that has the nodes in `root`."""
    part = range(len(ops)) if root is None else root
    variables = variables_of(notation, ops, values)
    types, typed = _annotations(notation, ops, values, part) if notation.overloaded else ({}, set())

    def nodes() -> Iterator[tuple[str, int | None]]:
        for index in part:
            for type_ in types.get(index, ()):
                yield f"the {type_}", 1
            symbol = notation.symbols[ops[index]]
            if index in variables:
                text = spell_variables(symbol, variables[index], with_types=index in typed)
            else:
                text = spell(notation, ops[index], values[index])
            yield text, len(symbol.arguments) if symbol.kind in _CALLS else None

    return print_trees(nodes(), notation.frame if root is None else [0])


def spell_variables(symbol: Symbol, bound: Sequence[Bound], with_types: bool = False) -> str:
    """The name of a variable, or the head of a lambda."""
    if not isinstance(symbol.type, Arrow):
        return bound[0].name
    typed = zip(bound, symbol.type.parameters, strict=True)
    names = (f"({each.name} {type_})" if with_types else each.name for each, type_ in typed)
    return f"fn ({' '.join(names)})"


def spell(notation: Notation, op: int, bits: int) -> str:
    """The name or the constant that a node is written as."""
    symbol = notation.symbols[op]
    if symbol.kind in (Kind.LAMBDA, Kind.VARIABLE):  # with no program around it to give names
        return symbol.name if symbol.arguments else f"${bits}"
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
    if node.symbol.kind is Kind.LAMBDA:
        return spell_variables(node.symbol, node.variables)
    return node.symbol.type.write(node.value) if node.symbol.kind is Kind.EPHEMERAL else node.name


def branch_title(branch: Branch) -> str:
    return " ".join([branch.name, *(parameter.name for parameter in branch.parameters)])


def _annotations(
    notation: Notation, ops: Sequence[int], values: Sequence[int], part: range
) -> tuple[dict[int, list[str]], set[int]]:
    """The types that `the` must state for each node, and the lambdas that must state theirs."""
    vocabulary = notation.vocabulary
    indices: dict[Term, int] = {}
    waiting: list[Term] = []
    typed = set()
    for index in reversed(part):
        symbol = notation.symbols[op := ops[index]]
        term = Term(
            notation.lookalikes(op, values[index]), [waiting.pop() for _ in symbol.arguments]
        )
        term.is_lambda = symbol.kind is Kind.LAMBDA
        term.weigh(vocabulary)
        if [reading.op for reading in term.best[symbol.sort]] != [op]:
            _settle(notation, term, op)
        for place, child in enumerate(term.children):
            if child.is_lambda:
                meant = notation.symbols[ops[indices[child]]].type.arguments[:-1]
                if cheapest(term.bindings(vocabulary, place)) != [meant]:
                    typed.add(indices[child])
        indices[term] = index
        waiting.append(term)
    return {index: term.types for term, index in indices.items()}, typed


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
            if child.is_lambda:  # its rivals differ in their result, so it is the body that says
                [body], lambda_ = child.children, notation.symbols[child.best[sort][0].op]
                body.types.insert(0, str(vocabulary.sorts[lambda_.arguments[0]].type))
                body.weigh(vocabulary)
            else:
                child.types.insert(0, str(vocabulary.sorts[sort].type))
            child.weigh(vocabulary)
            term.weigh(vocabulary)
            if [reading.op for reading in term.best[symbol.sort]] == [op]:
                return
    term.types.append(str(symbol.type))
    term.weigh(vocabulary)
