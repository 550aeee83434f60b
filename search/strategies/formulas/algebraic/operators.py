"""What a problem's primitives let a formula hold. They are known by what they do, not by name."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING

from sexpr.builtins import Algebra, Trait
from sexpr.lower.facts import Facts
from sexpr.lower.job import scoring_job
from sexpr.lower.lanes.derivatives import Differentiable
from sexpr.native.derivatives import Derivatives
from sexpr.typed.expressions import Role
from sexpr.typed.problem import CheckedProblem, Measure
from sexpr.typed.vocabulary import Kind, Symbol
from sexpr.types import FLOAT, erase

from ....jit import Array, Struct
from ....numeric.portable import log
from ..constants import is_tunable

if TYPE_CHECKING:
    from sexpr import Problem

MOST_ARGUMENTS = 4
_ARITHMETIC = set(Algebra) - {Algebra.EXPONENTIAL, Algebra.LOGARITHM, Algebra.SINE, Algebra.COSINE}


def suits(problem: Problem) -> bool:
    """Whether a regression has sums and products, and only pure functions of Floats besides.

    Formulas are rewritten freely, so it must not restrict their shape.
    """
    checked, vocabulary = problem.checked, problem.vocabulary
    types = [erase(sort.type) for sort in vocabulary.sorts]
    if types != [FLOAT] or problem.scorer.shape != "lanes":
        return False
    if problem.patterns or any(symbol.cost != 1 for symbol in vocabulary.symbols):
        return False
    facts = Facts(scoring_job(checked))
    functions = [symbol.function for symbol in vocabulary.symbols if symbol.arguments]
    is_pure = all(variable.role is Role.LOCAL for variable in facts.read_by(*functions))
    offered = {symbol.algebra for symbol in vocabulary.symbols}
    is_narrow = all(len(function.parameters) <= MOST_ARGUMENTS for function in functions)
    has_arithmetic = offered >= {Algebra.SUM, Algebra.PRODUCT}
    return is_pure and is_narrow and has_arithmetic and any(map(_is_leaf, vocabulary.symbols))


def _is_leaf(symbol: Symbol) -> bool:
    return not symbol.arguments and symbol.kind not in (Kind.EPHEMERAL, Kind.LITERAL)


class Function(Struct):
    arity: int
    is_odd: bool
    is_even: bool
    is_exponential: bool
    is_logarithm: bool


class Operators(Struct):
    """The functions that a formula may call, and the exponents that it may have."""

    is_state = False

    functions: Array[Function]
    function_count: int
    sine: int
    cosine: int
    """Which functions these are, if the problem has both, and else -1."""
    leaf_count: int
    can_subtract: bool
    can_divide: bool
    has_roots: bool
    has_powers: bool
    leaf_length: float
    call_length: float
    """What it takes to say which leaf, and which function, in nats."""

    def __init__(self, checked: CheckedProblem) -> None:
        symbols = dict(enumerate(checked.vocabulary.symbols))
        self.opcodes = {each.algebra: op for op, each in reversed(symbols.items()) if each.algebra}
        self.constant = next(op for op, each in symbols.items() if is_tunable(each))
        self.leaves = [op for op, each in symbols.items() if _is_leaf(each)]
        self.calls = [
            op for op, each in symbols.items() if each.arguments and each.algebra not in _ARITHMETIC
        ]
        called = [symbols[op] for op in self.calls]
        traits = [each.builtin.traits if each.builtin else Trait.NONE for each in called]
        places = {each.algebra: place for place, each in enumerate(called)}
        has_waves = places.keys() >= {Algebra.SINE, Algebra.COSINE}
        super().__init__(
            sine=places[Algebra.SINE] if has_waves else -1,
            cosine=places[Algebra.COSINE] if has_waves else -1,
            functions=Function.array_of(
                (
                    len(each.arguments),
                    Trait.ODD in facts,
                    Trait.EVEN in facts,
                    each.algebra is Algebra.EXPONENTIAL,
                    each.algebra is Algebra.LOGARITHM,
                )
                for each, facts in zip(called, traits, strict=True)
            ),
            function_count=len(called),
            leaf_count=len(self.leaves),
            can_subtract=Algebra.DIFFERENCE in self.opcodes,
            can_divide=Algebra.QUOTIENT in self.opcodes,
            has_roots=Algebra.SQUARE_ROOT in self.opcodes,
            has_powers=Algebra.POWER in self.opcodes,
            leaf_length=1.0 + log(max(len(self.leaves), 2)),
            call_length=2.5 + log(max(len(called), 2)),
        )
        self.loss = _loss(checked)
        """The error form, which is compiled after the functions."""
        self.derivatives = Derivatives([*(Differentiable(s.function) for s in called), self.loss])
        self.is_squared = checked.scoring.measure is Measure.SQUARED


operators_of = lru_cache(maxsize=8)(Operators)


def _loss(checked: CheckedProblem) -> Differentiable:
    assert checked.error
    read = Facts(scoring_job(checked)).read_by(checked.error)
    return Differentiable(checked.error, tuple(each for each in checked.columns if each in read))
