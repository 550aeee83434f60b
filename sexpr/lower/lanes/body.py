"""Lowering pure bodies across lanes: every arm of a choice runs, and a mask picks the results."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import reduce

from ...builtins import Overload
from ...emit.code import Block, Code
from ...emit.values import I1, I8, I64, IrType, Val, lanes_of
from ...runtime.cells import ir_type
from ...typed import expressions as tree
from ...typed.expressions import Expression, Function, Variable
from ...types import BOOL, INT, NEVER, UNIT, Type
from ..shape import MAX_PASSES, is_lookup
from .lookups import ConstantVector


@dataclass(frozen=True)
class Lanes:
    """How values are held: `width` words at a time, and for Bools perhaps a case in each bit."""

    width: int
    packed: bool = False

    def type(self, type_: Type) -> IrType:
        element = ir_type(type_)
        return lanes_of(I64 if self.packed and element == I1 else element, self.width)

    def load(self, address: Val, type_: Type) -> Val:
        """Load from a slot, where each value is a word so that a result can replace an operand."""
        if self.type(type_).element == I1:
            return address.load(lanes_of(I64, self.width)) < 0
        return address.load(self.type(type_))

    def load_column(self, column: Val, word: Val, type_: Type) -> Val:
        """Load values from a column, where a Bool is a byte unless it is packed."""
        if self.type(type_).element == I1:
            return column.at(word).load(lanes_of(I8, self.width)).ne(0)
        return column.at(word, I64).load(self.type(type_))

    def store(self, address: Val, value: Val) -> None:
        address.store(-value.to(I64) if value.element == I1 else value)


@dataclass
class _Scope:
    """The variables and the result of one call of a function."""

    function: Function
    values: dict[Variable, Val]
    result: Val
    lazy: dict[Variable, tuple[Expression, _Scope]] = field(default_factory=dict)
    returned: Val | None = None


class Body:
    """Lowers pure bodies across lanes. `outside` gives inputs, outputs and `(program)`.

    Where a lane would fault or make a long loop, the code jumps to `unsure`.
    """

    def __init__(
        self, code: Code, lanes: Lanes, outside: Callable[[Expression], Val], unsure: Block = None
    ) -> None:
        self.code, self.lanes, self.outside, self._unsure = code, lanes, outside, unsure
        self._chosen = ~self._nothing(BOOL)  # the lanes whose tests lead here
        self._running: list[_Scope] = []

    def function(
        self,
        function: Function,
        arguments: dict[Variable, Val],
        lazy: dict[Variable, tuple[Expression, _Scope]] | None = None,
    ) -> Val:
        scope = _Scope(function, arguments, self._nothing(function.result), lazy or {})
        self._running.append(scope)
        value = self._lower(function.body, scope, function.result)
        self._running.pop()
        return value if scope.returned is None else scope.returned.select(scope.result, value)

    def literal(self, number: int | float, type_: Type) -> Val:
        return self.code.constant(number, self.lanes.type(type_))

    def apply(self, builtin: Overload, arguments: Sequence[Val]) -> Val:
        return builtin.compute(arguments)

    def _nothing(self, type_: Type) -> Val:
        return self.code.zero(self.lanes.type(type_))

    def _active(self) -> Val:
        """The lanes in which the code being written would really run."""
        staying = [~scope.returned for scope in self._running if scope.returned is not None]
        return reduce(Val.__and__, staying, self._chosen)

    def _lower(self, node: Expression, scope: _Scope, wanted: Type | None = None) -> Val:
        value = self._value(node, scope)
        if value is None or node.type in (NEVER, UNIT):
            return self._nothing(wanted or node.type)
        return value

    def _value(self, node: Expression, scope: _Scope) -> Val | None:
        match node:
            case tree.Literal(value=bool() as truth):
                return self.code.constant(-truth, self.lanes.type(BOOL))
            case tree.Literal(value=int() | float() as number):
                return self.literal(number, node.type)
            case tree.Literal():
                pass
            case tree.Read() | tree.Force() if node.variable in scope.values:
                return scope.values[node.variable]
            case tree.Force():
                return self._lower(*scope.lazy[node.variable], node.type)
            case tree.Assign(variable=variable):
                value = self._lower(node.value, scope, variable.type)
                scope.values[variable] = self._active().select(value, scope.values[variable])
            case tree.Let():
                for variable, initial in node.bindings:
                    scope.values[variable] = self._lower(initial, scope, variable.type)
                return self._lower(node.body, scope, node.type)
            case tree.Begin():
                for effect in node.effects:
                    self._lower(effect, scope)
                return self._lower(node.result, scope, node.type)
            case tree.Cond():
                return self._cond(node, scope)
            case tree.Return():
                self._return(node, scope)
            case tree.For():
                return self._for(node, scope)
            case tree.Apply(arguments=[tree.Literal() as vector, *rest]) if is_lookup(node):
                table = ConstantVector(self.code, vector, self.lanes.width, self._require)
                indices = [self._lower(index, scope, INT) for index in rest]
                found: Val = node.builtin.emit(None, table, *indices)
                return found
            case tree.Apply(builtin=builtin):
                values = [self._lower(argument, scope) for argument in node.arguments]
                if all(argument.type != NEVER for argument in node.arguments):
                    return self.apply(builtin, values)
            case tree.Call():
                return self._call(node, scope)
            case _:
                return self.outside(node)
        return None

    def _require(self, condition: Val) -> None:
        self.code.jump_if((self._active() & ~condition).mask().ne(0), self._unsure, likely=False)

    def _for(self, node: tree.For, scope: _Scope) -> Val:
        """Loop until every lane is done. Those that are done first are masked out."""
        code, outer = self.code, self._chosen
        start, below = (self._lower(bound, scope, INT) for bound in (node.start, node.below))
        self._require((start >= below) | (below - start).below(MAX_PASSES + 1))
        counter, total = code.variable(start), code.variable(self._nothing(node.type))
        carried = {each: code.variable(scope.values[each]) for each in _set_by(node.body)}
        with code.loop() as done:
            scope.values |= {each: place.value for each, place in carried.items()}
            scope.values[node.counter] = counter.value
            self._chosen = outer & (counter.value < below)
            active = self._active()
            code.jump_if(active.mask().eq(0), done)
            term = self._lower(node.body, scope, node.type)
            total.value = active.select(total.value + term, total.value)
            counter.value += active.to(I64)
            for each, place in carried.items():
                place.value = scope.values[each]
        scope.values |= {each: place.value for each, place in carried.items()}
        self._chosen = outer
        return total.value

    def _return(self, node: tree.Return, scope: _Scope) -> None:
        value = self._lower(node.value, scope, scope.function.result)
        active = self._active()
        scope.result = active.select(value, scope.result)
        scope.returned = active if scope.returned is None else scope.returned | active

    def _call(self, node: tree.Call, scope: _Scope) -> Val:
        eager, lazy = {}, {}
        for parameter, argument in zip(node.function.parameters, node.arguments, strict=True):
            if parameter.lazy:
                lazy[parameter] = argument, scope
            else:
                eager[parameter] = self._lower(argument, scope, parameter.type)
        return self.function(node.function, eager, lazy)

    def _cond(self, node: tree.Cond, scope: _Scope) -> Val:
        outer, arms = self._chosen, []
        for test, consequence in node.clauses:
            holds = self._lower(test, scope, BOOL)
            undecided, self._chosen = self._chosen, self._chosen & holds
            arms.append((holds, self._lower(consequence, scope, node.type)))
            self._chosen = undecided & ~holds
        result = self._lower(node.otherwise, scope, node.type)
        self._chosen = outer
        for holds, value in reversed(arms):
            result = holds.select(value, result)
        return result


def _set_by(body: Expression) -> list[Variable]:
    """The variables from outside a body that it assigns."""
    nodes = list(tree.walk(body))
    own = {variable for let in nodes if isinstance(let, tree.Let) for variable, _ in let.bindings}
    assigned = (node.variable for node in nodes if isinstance(node, tree.Assign))
    return [variable for variable in dict.fromkeys(assigned) if variable not in own]
