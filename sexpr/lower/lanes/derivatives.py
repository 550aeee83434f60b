"""Lowering pure functions with their exact derivatives, by forward differentiation.

    (* a (sin a))    becomes    a sin a;  and  1 · sin a + a · (cos a · 1)

A body is lowered at twice the width. In the upper half, each Float holds the derivative of the
lower half, and any other value holds a copy of it. Choices, assignments and calls then move a
derivative along with its value, and only builtins and constants need rules of their own.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

from llvmlite import ir

from ...abi import DIFFERENTIATION, LANES, Status
from ...builtins import Overload
from ...check.derivatives import partial_derivatives
from ...emit.code import Code, Module, Struct
from ...emit.values import F64, I32, I64, PTR, Val, lanes_of
from ...typed import expressions as tree
from ...typed.expressions import Expression, Function, Variable
from ...types import BOOL, FLOAT, Type
from .body import Body, Lanes


class Differentiable(NamedTuple):
    """A function that can run in lanes, from Floats to a Float."""

    function: Function
    reads: tuple[Variable, ...] = ()
    """The variables of a case that it reads, whose columns follow those of its arguments."""

    @property
    def arity(self) -> int:
        """The number of arguments. An error form has no parameters, and takes `(program)`."""
        return len(self.function.parameters) or 1

    @property
    def operands(self) -> int:
        return self.arity + len(self.reads)


def lower_derivatives(module: Module, functions: Sequence[Differentiable]) -> None:
    """Write the entry that takes a DIFFERENTIATION."""
    with Code(module, "score", I64, [PTR], exported=True) as code:
        application = Struct(code.arguments[0], DIFFERENTIATION)
        blocks = {number: code.block() for number in range(len(functions))}
        code.switch(application["function"], blocks)
        for block, function in zip(blocks.values(), functions, strict=True):
            code.move_to(block)
            columns, stride = application.pointer("columns"), application["stride"]
            with code.count(0, application["count"], LANES) as row:
                count = function.operands + 1 + function.arity
                _apply(code, function, [columns.at(row + k * stride, F64) for k in range(count)])
            code.give(Status.DONE)


def _apply(code: Code, differentiable: Differentiable, places: Sequence[Val]) -> None:
    function, reads = differentiable
    arity, count = differentiable.arity, differentiable.operands
    operands = [place.load(lanes_of(F64, LANES)) for place in places[:count]]
    given = {
        variable: _constant(_converted(column, variable.type))
        for variable, column in zip(reads, operands[arity:], strict=True)
    }
    for chosen in range(arity):
        arguments = [
            _joined(each, each.like(k == chosen)) for k, each in enumerate(operands[:arity])
        ]

        def outside(node: Expression, program: Val = arguments[0]) -> Val:
            return given[node.variable] if isinstance(node, tree.Read) else program

        named = dict(zip(function.parameters, arguments, strict=False))
        value, slope = _halves(_Dual(code, Lanes(2 * LANES), outside).function(function, named))
        places[count].store(value)
        places[count + 1 + chosen].store(slope)


class _Dual(Body):
    def literal(self, number: int | float, type_: Type) -> Val:
        return _constant(self.code.constant(number, Lanes(LANES).type(type_)))

    def apply(self, builtin: Overload, arguments: Sequence[Val]) -> Val:
        if builtin.folds:
            return reduce(lambda a, b: self._chain(builtin, (a, b)), arguments)
        return self._chain(builtin, arguments)

    def _chain(self, builtin: Overload, arguments: Sequence[Val]) -> Val:
        values, slopes = zip(*map(_halves, arguments), strict=True)
        result = builtin.compute(values)
        if {builtin.result, *builtin.parameters} != {FLOAT}:
            return _constant(result)
        total, plain = result.like(0.0), Body(self.code, Lanes(LANES), self.outside)
        for derivative, slope in zip(partial_derivatives(builtin), slopes, strict=True):
            named = dict(zip(derivative.parameters, (*values, result), strict=True))
            # An argument that does not vary adds nothing, even where its derivative is infinite.
            total += slope.eq(0.0).select(0.0, slope * plain.function(derivative, named))
        return _joined(result, total)


def _converted(column: Val, type_: Type) -> Val:
    return column.ne(0.0) if type_ == BOOL else column.to(Lanes(1).type(type_))


def _constant(value: Val) -> Val:
    return _joined(value, value.like(0.0) if value.is_float else value)


def _joined(lower: Val, upper: Val) -> Val:
    return _shuffled(lower, upper, range(2 * LANES))


def _halves(dual: Val) -> tuple[Val, Val]:
    return _shuffled(dual, dual, range(LANES)), _shuffled(dual, dual, range(LANES, 2 * LANES))


def _shuffled(first: Val, second: Val, lanes: range) -> Val:
    order = ir.Constant(ir.VectorType(I32, len(lanes)), list(lanes))
    return first.wrap(first.builder.shuffle_vector(first.ir, second.ir, order))
