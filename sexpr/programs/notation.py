"""How a vocabulary is spelled: what each symbol prints as, and what each name or constant means."""

import math
import re
from collections import Counter
from typing import NamedTuple

from ..abi import float_of, word_of
from ..syntax import forms
from ..syntax.diagnostics import error
from ..syntax.forms import Node, Scalar, quote, write
from ..syntax.names import Names
from ..syntax.reader import MAX_DEPTH
from ..typed.vocabulary import Kind, Symbol, Vocabulary
from ..types import (
    BOOL,
    CODE_POINTS,
    FLOAT,
    STRING,
    TYPE_OF_SCALAR,
    Arrow,
    Enumeration,
    Type,
    erase,
    is_character,
)


class Reading(NamedTuple):
    """A node that some text may mean."""

    op: int
    value: int = 0
    cost: int = 0
    """The reading's cost: 1 if the text needs converting, as an integer does to be a Float."""


class Notation:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.symbols = symbols = vocabulary.symbols
        self.spellings = [_spelling(symbol) for symbol in symbols]
        self.frame = _frame(vocabulary)
        self.names: list[Names[list[Reading]]] = [Names() for _ in vocabulary.branches]
        """For each branch, the nodes that each name may mean there."""
        types = [sort.type for sort in vocabulary.sorts] + [symbol.type for symbol in symbols]
        types += [part for type_ in types if isinstance(type_, Arrow) for part in type_.parameters]
        self.types = Names({str(type_): str(type_) for type_ in types})
        self._literals: dict[tuple[int, str], list[Reading]] = {}
        self._ephemerals: dict[tuple[int, Type], list[int]] = {}
        self.lambdas: list[dict[tuple[Type, ...], list[Reading]]] = [{} for _ in self.names]
        """For each branch, the lambdas that bind each list of types."""
        self.variables: dict[tuple[int, Type], list[int]] = {}
        """For each branch and type, the opcodes of its variable."""
        for op, symbol in enumerate(symbols):
            branch = self.branch_of(op)
            if isinstance(symbol.type, Arrow):
                self.lambdas[branch].setdefault(symbol.type.parameters, []).append(Reading(op))
            elif symbol.kind is Kind.VARIABLE:
                self.variables.setdefault((branch, symbol.type), []).append(op)
            elif symbol.kind is Kind.EPHEMERAL:
                self._ephemerals.setdefault((branch, erase(symbol.type)), []).append(op)
            elif _is_constant(symbol):
                self._literals.setdefault((branch, write(symbol.value)), []).append(Reading(op))
            else:
                self.names[branch].setdefault(symbol.name, []).append(Reading(op))

        # Where a slot takes one spelling in two senses, text may need `the`.
        senses = Counter(map(_sense, symbols))
        constants = {(s.sort, s.type) for s in symbols if _is_constant(s)}
        kinds = Counter((sort, erase(type_)) for sort, type_ in constants)
        self.overloaded = max([*senses.values(), *kinds.values()], default=1) > 1
        self.overloaded |= vocabulary.has_lambdas

    def branch_of(self, op: int) -> int:
        return self.vocabulary.branch_of(self.symbols[op])

    def type_named(self, node: Node) -> str:
        """The type that a program's text states, as `str` writes it."""
        name = node.name if isinstance(node, forms.Symbol) else plain_text(node)
        return self.types.resolve(name, node.span, "type")

    def numbered_variable(self, name: str) -> list[Reading]:
        """What `$0` may mean in a schema: the innermost variable of any type; `$1`, the next."""
        found = re.fullmatch(r"\$([0-9]{1,9})", name)
        if not found or any(name in names for names in self.names):
            return []
        return [Reading(op, int(found[1])) for ops in self.variables.values() for op in ops]

    def literal(self, branch: int, text: str) -> list[Reading]:
        return self._literals.get((branch, text), [])

    def constant(self, branch: int, value: Scalar, as_character: bool = False) -> list[Reading]:
        """For each slot and type, the literal of this value, or else the first ephemeral.

        An Int and a Char can each be written as the other, but prefer their own spelling.
        """
        readings: dict[tuple[int, Type], Reading] = {}
        for cost, meant in enumerate(_conversions(value)):
            found = list(self.literal(branch, write(meant)))
            if meant is not None:
                ephemerals = self._ephemerals.get((branch, TYPE_OF_SCALAR[type(meant)]), ())
                found += [Reading(op, self.encode(meant)) for op in ephemerals]
            for op, bits, _ in found:
                symbol = self.symbols[op]
                is_misspelt = is_character(symbol.type) != as_character
                readings.setdefault(
                    (symbol.sort, symbol.type), Reading(op, bits, cost + is_misspelt)
                )
        return list(readings.values())

    def encode(self, value: int | float | str) -> int:
        """What an ephemeral leaf holds for this constant."""
        return self.vocabulary.texts.add(value) if isinstance(value, str) else encode(value)

    def decode(self, symbol: Symbol, bits: int) -> bool | int | float | str:
        """The constant that an ephemeral leaf holds."""
        type_ = erase(symbol.type)
        if type_ == STRING:
            return self.vocabulary.texts[bits]
        if type_ == FLOAT:
            return float_of(bits)
        return bool(bits) if type_ == BOOL else bits

    def lookalikes(self, op: int, bits: int) -> list[Reading]:
        """All that this node's spelling may mean."""
        symbol, branch = self.symbols[op], self.branch_of(op)
        if isinstance(symbol.type, Arrow):
            return self.lambdas[branch][symbol.type.parameters]
        if symbol.kind is Kind.VARIABLE:
            return [Reading(each, bits) for each in self.variables[branch, symbol.type]]
        if not _is_constant(symbol):
            return self.names[branch][symbol.name]
        value = self.decode(symbol, bits) if symbol.kind is Kind.EPHEMERAL else symbol.value
        if isinstance(value, tuple | list):
            return self.literal(branch, write(value))
        as_character = is_character(symbol.type) and value in CODE_POINTS
        return self.constant(branch, value, as_character)

    def canonical(self, op: int, bits: int) -> Reading:
        """The node that an ephemeral leaf's text reads back as."""
        symbol = self.symbols[op]
        return next(
            reading
            for reading in self.lookalikes(op, bits)
            if (other := self.symbols[reading.op]).sort == symbol.sort and other.type == symbol.type
        )


def encode(value: int | float) -> int:
    """What an ephemeral leaf holds for this number or truth."""
    if isinstance(value, float) and math.isnan(value):  # text keeps its sign, but no payload
        value = math.copysign(math.nan, value)
    return word_of(value)


def _conversions(value: Scalar) -> list[Scalar]:
    if value is None or value is False:
        return [value, False if value is None else None]
    return [value, float(value)] if type(value) is int else [value]


def _is_constant(symbol: Symbol) -> bool:
    is_member = isinstance(symbol.type, Enumeration) and symbol.name in symbol.type.members
    return symbol.kind is Kind.EPHEMERAL or (symbol.kind is Kind.LITERAL and not is_member)


def _spelling(symbol: Symbol) -> str:
    """The text of a symbol. It is empty where that depends on the node."""
    if symbol.kind in (Kind.EPHEMERAL, Kind.LAMBDA, Kind.VARIABLE):
        return ""
    return symbol.type.write(symbol.value) if _is_constant(symbol) else quote(symbol.name)


def _sense(symbol: Symbol) -> object:
    return symbol if _is_constant(symbol) else (symbol.sort, symbol.name, len(symbol.arguments))


def _frame(vocabulary: Vocabulary) -> list[str | int]:
    """The tokens that every program has, with the sort of each branch in its place."""
    results: list[str | int] = [vocabulary.branches[index].sort for index in vocabulary.results]
    main = results if len(results) == 1 else ["(", "values", *results, ")"]
    definitions: list[str | int] = []
    for adf in vocabulary.adfs:
        parameters = [quote(parameter.name) for parameter in adf.parameters]
        definitions += ["(", "defun", quote(adf.name), "(", *parameters, ")", adf.sort, ")"]
    return ["(", "progn", *definitions, *main, ")"] if definitions else main


def plain_text(node: Node) -> str:
    """The node written plainly. Writing recurses, so one that may be very deep is refused."""
    source, start, end = node.span
    if sum(source.text.count(bracket, start, end) for bracket in "([") > MAX_DEPTH:
        raise error("this is too intricate for a type or a literal", node.span)
    return str(node)
