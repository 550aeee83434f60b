"""The primitives and leaves of one branch as enumeration sees them, and terms made of those."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from sexpr.builtins import Trait
from sexpr.check.hints import hints_of
from sexpr.lower.facts import Facts
from sexpr.lower.job import calling_job
from sexpr.typed.expressions import Apply, Function, Literal, Read
from sexpr.typed.hints import Behaviour, Hints
from sexpr.typed.vocabulary import Choice, Distribution, Examples, Kind, Symbol, Uniform
from sexpr.types import FLOAT, INT, UNIT, Arrow, Type, erase

if TYPE_CHECKING:
    from sexpr import Problem

Nodes: TypeAlias = list[tuple[int, int]]
"""The opcodes and values of a tree, in prefix order."""

MOST_ARGUMENTS = 4
_SMALL_INTEGERS = 0, 1, 2, -1, 3
_EVERYDAY_INTEGERS = 3, 4, 5, 10, 100
"""Where examples suggest the constants, terms are built on these too, but later."""
_MOST_CHOICES = 32
_JOINS = Behaviour.AND, Behaviour.OR, Behaviour.MIN, Behaviour.MAX


class Term(NamedTuple):
    """A tree. Its opcodes say what each node does, but may be those of another sort."""

    op: int
    cost: int
    value: int = 0
    children: tuple[Term, ...] = ()

    @property
    def size(self) -> int:
        return sum(1 for _ in self.walk())

    def walk(self) -> Iterator[Term]:
        """Every subterm, in prefix order."""
        pending = [self]
        while pending:
            yield (term := pending.pop())
            pending += reversed(term.children)


@dataclass(frozen=True, eq=False)
class Primitive:
    op: int
    cost: int
    takes: tuple[Type, ...]
    gives: Type
    function: Function

    @cached_property
    def hints(self) -> Hints:
        return hints_of(self.function)

    @property
    def commutes(self) -> bool:
        body, parameters = self.function.body, self.function.parameters
        if not isinstance(body, Apply) or Trait.COMMUTATIVE not in body.builtin.traits:
            return False
        read = [each.variable for each in body.arguments if isinstance(each, Read)]
        return (
            len(body.arguments) == len(read) == 2
            and read == [*parameters]
            and len(set(self.takes)) == 1
        )

    def __call__(self, *children: Term) -> Term:
        return Term(self.op, self.cost + sum(each.cost for each in children), 0, children)


class Language:
    """What the terms of one result branch are made of."""

    def __init__(self, problem: Problem, output: int) -> None:
        self.problem, self.output, vocabulary = problem, output, problem.vocabulary
        self.branch = branch = vocabulary.results[output]
        self._meanings: set[object] = set()
        self._root = vocabulary.branches[branch].sort
        self.result = vocabulary.sorts[self._root].type
        self.primitives: list[Primitive] = []
        self.inputs: list[tuple[Term, Type]] = []
        """The leaves whose values depend on the case."""
        self.constants: list[tuple[Term, Type]] = []
        self.is_whole = True
        """Whether every program of the branch can be made of these."""
        self._offered: dict[tuple[Type, object], Term] = {}
        self._named: dict[tuple[Kind, Type], Term] = {}
        self._opcodes: dict[tuple[int, object], int] = {}
        for op, symbol in enumerate(vocabulary.symbols):
            if vocabulary.branch_of(symbol) == branch:
                self._opcodes[symbol.sort, _meaning(symbol)] = op
                if symbol.kind is Kind.ADF:
                    self.is_whole = False
                elif _meaning(symbol) not in self._meanings:
                    self._meanings.add(_meaning(symbol))
                    self._add(op, symbol)
        self.constants.sort(key=lambda each: vocabulary.symbols[each[0].op].kind is Kind.EPHEMERAL)
        slots = (sort.type for sort in vocabulary.sorts if sort.branch == branch)
        self.types = {t: k for k, t in enumerate({t: None for t in slots if not _is_arrow(t)})}
        """The number of each type of value."""

    def _add(self, op: int, symbol: Symbol) -> None:
        leaf, sorts = Term(op, symbol.cost), self.problem.vocabulary.sorts
        takes = tuple(sorts[sort].type for sort in symbol.arguments)
        if symbol.kind in (Kind.LAMBDA, Kind.VARIABLE, Kind.EPHEMERAL):
            values = _likely_values(self.problem.distributions[op])
            for value in values[:_MOST_CHOICES]:
                drawn = leaf._replace(value=self.problem.notation.encode(value))
                self.constants.append((drawn, symbol.type))
                self._offered.setdefault((symbol.type, value), drawn)
            if not isinstance(symbol.distribution, Choice):
                self._named.setdefault((symbol.kind, symbol.type), leaf)
            self.is_whole &= (
                isinstance(symbol.distribution, Choice) and len(values) <= _MOST_CHOICES
            )
        elif isinstance(body := symbol.function.body, Literal) and not takes:
            self.constants.append((leaf, symbol.type))
            self._offered[symbol.type, body.value] = leaf
        elif len(takes) > MOST_ARGUMENTS or UNIT in (*takes, symbol.type):
            self.is_whole = False
        elif takes:
            self.primitives.append(Primitive(op, symbol.cost, takes, symbol.type, symbol.function))
        else:
            self.inputs.append((leaf, symbol.type))

    @cached_property
    def late_constants(self) -> list[tuple[Term, Type]]:
        """Constants that cost what others do, but are less likely, and so count as larger terms."""
        symbols = self.problem.vocabulary.symbols
        leaf = self._named.get((Kind.EPHEMERAL, INT))
        if not (leaf and isinstance(symbols[leaf.op].distribution, Examples)):
            return []
        return [(self.literal(INT, number), INT) for number in _EVERYDAY_INTEGERS]

    def giving(self, type_: Type) -> list[Primitive]:
        return self._results.get(type_, [])

    @cached_property
    def _results(self) -> dict[Type, list[Primitive]]:
        found: dict[Type, list[Primitive]] = {}
        for primitive in self.primitives:
            found.setdefault(primitive.gives, []).append(primitive)
        return found

    def acting_as(self, behaviour: Behaviour, gives: Type | None = None) -> list[Primitive]:
        """The primitives with this behaviour, and with this type of result if one is given."""
        return [p for p in self._behaviours.get(behaviour, ()) if gives in (None, p.gives)]

    @cached_property
    def _behaviours(self) -> dict[Behaviour | None, list[Primitive]]:
        found: dict[Behaviour | None, list[Primitive]] = {}
        for primitive in self.primitives:
            found.setdefault(primitive.hints.acts_as, []).append(primitive)
        return found

    @cached_property
    def reads_inputs(self) -> bool:
        """Whether any primitive reads an input that it is not given."""
        own = [each.function for each in self.primitives if not each.function.is_library]
        read = Facts(calling_job(self.problem.checked)).read_by(*own) if own else set()
        return not read.isdisjoint(self.problem.checked.inputs)

    def variable(self, type_: Type, index: int) -> Term | None:
        """The variable of a type that has `index` others inside it, if anything takes that type."""
        leaf = self._named.get((Kind.VARIABLE, type_))
        return leaf and leaf._replace(value=index)

    def lambda_of(self, arrow: Type, body: Term) -> Term:
        head = self._named[Kind.LAMBDA, arrow]
        return Term(head.op, head.cost + body.cost, 0, (body,))

    def lambda_op(self, arrow: Type) -> int:
        return self._named[Kind.LAMBDA, arrow].op

    def can_hold_any(self, type_: Type) -> bool:
        """Whether a program may hold any constant of this type."""
        return (Kind.EPHEMERAL, type_) in self._named

    @cached_property
    def has_free_constants(self) -> bool:
        return any(map(self.can_hold_any, self.types))

    def literal(self, type_: Type, value: int | float | str) -> Term:
        """A constant that was worked out, which costs more the longer it is to write."""
        leaf = self._named[Kind.EPHEMERAL, type_]
        is_everyday = isinstance(value, int) and (abs(value) < 10 or value in _EVERYDAY_INTEGERS)
        cost = leaf.cost if is_everyday else leaf.cost + 1 + len(str(value)) // 4
        return self._offered.get((type_, value)) or Term(
            leaf.op, cost, self.problem.notation.encode(value)
        )

    def nodes(self, term: Term) -> Nodes | None:
        """A term as the opcodes and values of the branch, unless the branch cannot hold it."""
        symbols, nodes, pending = self.problem.vocabulary.symbols, [], [(term, self._root)]
        while pending:
            term, sort = pending.pop()
            if (op := self._opcodes.get((sort, _meaning(symbols[term.op])))) is None:
                return None
            nodes.append((op, term.value))
            pending += reversed([*zip(term.children, symbols[op].arguments, strict=True)])
        return nodes

    def has(self, term: Term) -> bool:
        """Whether a term uses only what this branch does, and no ADF."""
        symbols = self.problem.vocabulary.symbols
        return all(_meaning(symbols[part.op]) in self._meanings for part in term.walk())

    def commutes(self, term: Term) -> bool:
        function = self.problem.vocabulary.symbols[term.op].function
        return any(
            each.function is function and each.commutes for each in self.giving(self.type_of(term))
        )

    def closed_parts(self, term: Term) -> Iterator[Term]:
        """The subterms that are outside every lambda of the term."""
        pending = [term]
        while pending:
            if not _is_arrow(self.type_of(part := pending.pop())):
                yield part
                pending += part.children

    def term(self, nodes: Nodes) -> Term:
        """The term that these nodes of a branch spell."""
        symbols, done = self.problem.vocabulary.symbols, list[Term]()
        for op, value in reversed(nodes):
            children = tuple(done.pop() for _ in symbols[op].arguments)
            cost = self._cost_of(symbols[op], value) + sum(child.cost for child in children)
            done.append(Term(op, cost, value, children))
        return done[0]

    def _cost_of(self, symbol: Symbol, value: int) -> int:
        if symbol.kind is not Kind.EPHEMERAL or not self.can_hold_any(symbol.type):
            return symbol.cost
        return self.literal(symbol.type, self.problem.notation.decode(symbol, value)).cost

    def type_of(self, term: Term) -> Type:
        return self.problem.vocabulary.symbols[term.op].type


def has_hints(problem: Problem) -> bool:
    """Whether any rule of deduction but joining could apply to the problem."""
    hints = (hints_of(symbol.function) for symbol in problem.vocabulary.symbols if symbol.arguments)
    return any(each.inverses or each.acts_as not in (None, *_JOINS) for each in hints)


def _meaning(symbol: Symbol) -> object:
    """What is the same for the symbols of different branches that do the same."""
    is_bound = symbol.kind in (Kind.LAMBDA, Kind.VARIABLE)
    return (symbol.kind, symbol.type) if is_bound else symbol.function


def _is_arrow(type_: Type) -> bool:
    return isinstance(type_, Arrow)


def _likely_values(distribution: Distribution | None) -> list[int | float | str]:
    """The constants of an ephemeral to build terms on. Deduction may work out any other."""
    match distribution:
        case Choice(values):
            return [*dict.fromkeys(values)]
        case Uniform(int(low), int(high)):
            return [number for number in _SMALL_INTEGERS if low <= number <= high]
    return []


def holds_floats(type_: Type) -> bool:
    """Whether its values are compared after rounding, which can merge two that differ."""
    return erase(type_) == FLOAT or any(map(holds_floats, erase(type_).arguments))


def tag_of(type_: Type) -> int:
    return erase(type_).tag
