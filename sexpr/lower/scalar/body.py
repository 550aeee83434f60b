"""Lowering bodies for one case, with real branches and loops."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from contextlib import nullcontext
from typing import NamedTuple

from ...builtins import Effect
from ...emit.code import Block, Code, IrFunction, Var, too_large
from ...emit.values import I1, PTR, Val
from ...runtime.cells import ir_type
from ...runtime.context import resumed
from ...typed import expressions as tree
from ...typed.expressions import Expression, Function, Variable
from ...types import BOOL, INT, NEVER, UNIT, Type
from .brake import braked_loop
from .branches import run_branch
from .control import after_argument
from .dead_code import forced_last
from .locals import Locals, Scope
from .machine import Machine
from .strict import combine

MAX_DEPTH = 1_500
_TINY, _WORTH_INLINING = 12, 150
_INLINING_BUDGET = 3_000
"""A helper is inlined only while its size, and that of all written so far, are within these."""


class _Outlined(NamedTuple):
    """A helper that is written once and jumped to."""

    entry: Block
    parameters: dict[Variable, Var]
    result: Var


class Bodies:
    """Writes the bodies of one job into the machine's function."""

    def __init__(self, machine: Machine, routines: dict[Hashable, IrFunction]) -> None:
        self._routines = routines
        self.machine, self.code, self.context = machine, machine.code, machine.context
        self.facts, self.control, self.locals = machine.facts, machine.control, Locals(machine)
        self._outlined: dict[Function, _Outlined] = {}
        self._unwritten: list[Function] = []
        self._depth = self._written = 0

    def operation(self, function: Function) -> Val:
        """Lower what the running node does.

        Arguments stay in their cells unless it assigns them.
        """
        if self._is_called_natively(function):
            values = [self.machine.argument(function, each) for each in function.parameters]
            return self._call_routine(function, values)
        assigned = {assign.variable for assign in self.facts.find(tree.Assign, function)}
        copied = [parameter for parameter in function.parameters if parameter in assigned]
        arguments = {each: self.machine.argument(function, each) for each in copied}
        return self.function(function, arguments)

    def function(
        self,
        function: Function,
        arguments: dict[Variable, Val],
        lazy: dict[Variable, tuple[Expression, Scope]] | None = None,
    ) -> Val:
        result = self.code.local(ir_type(function.result))
        scope = Scope(function, self.code.block(), result, lazy or {})
        with self.locals.within(scope):
            for variable, value in arguments.items():
                self.locals.bind(variable, value)
            result.value = self._lower(function.body, function.result)
        self.code.enter(scope.exit)
        return result.value

    def write_outlined(self) -> None:
        while self._unwritten:
            function = self._unwritten.pop()
            helper = self._outlined[function]
            self.code.move_to(helper.entry)
            arguments = {variable: place.value for variable, place in helper.parameters.items()}
            helper.result.value = self.function(function, arguments)
            self.control.return_from(function)

    def _lower(self, expression: Expression, wanted: Type | None = None) -> Val:
        self._written += 1
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise too_large(f"{MAX_DEPTH:,} levels of nesting")
        value = self._value(expression)
        self._depth -= 1
        if value is None or expression.type in (NEVER, UNIT):
            return self.code.zero(ir_type(wanted or expression.type))
        return value

    def _value(self, node: Expression) -> Val | None:
        match node:
            case tree.Literal():
                return Val(self.code.builder, self.machine.literals.constant(node.value, node.type))
            case tree.Read():
                return self.locals.read(node.variable)
            case tree.Assign():
                self.locals.assign(node.variable, self._lower(node.value, node.variable.type))
            case tree.Let():
                return self._let(node)
            case tree.Begin():
                for effect in node.effects:
                    self._lower(effect)
                return self._lower(node.result, node.type)
            case tree.Cond():
                return self._cond(node)
            case tree.While():
                self._while(node)
            case tree.For():
                return self._for(node)
            case tree.Return():
                scope = self.locals.scope
                scope.result.value = self._lower(node.value, scope.function.result)
                self.code.jump(scope.exit)
            case tree.Force():
                return self._force(node)
            case tree.Call():
                return self._call(node)
            case tree.RunBranch() | tree.Recurse():
                if (values := self._operands(node.arguments)) is not None:
                    return run_branch(self.machine, node, values, self._live_with_node())
            case _:
                if (values := self._operands(list(tree.parts(node)))) is not None:
                    return combine(self.machine, node, values)
        return None

    def _operands(self, operands: Sequence[Expression]) -> list[Val] | None:
        """Evaluate left to right, keeping each value safe from calls in those after it.

        None means that one of them returns, so that nothing is left to do.
        """
        with self.locals.within():
            if all(isinstance(later, tree.Literal | tree.Read) for later in operands[1:]):
                values = [self._lower(operand) for operand in operands]
            else:
                kept = [self.locals.keep(self._lower(operand)) for operand in operands]
                values = [variable.value for variable in kept]
        return None if any(operand.type == NEVER for operand in operands) else values

    def _let(self, node: tree.Let) -> Val:
        with self.locals.within():
            for variable, value in node.bindings:
                self.locals.bind(variable, self._lower(value, variable.type))
            return self._lower(node.body, node.type)

    def _cond(self, node: tree.Cond) -> Val:
        result, done = self.code.local(ir_type(node.type)), self.code.block()
        for test, consequence in node.clauses:
            with self.code.when(self._lower(test, BOOL)):
                result.value = self._lower(consequence, node.type)
                self.code.jump(done)
        result.value = self._lower(node.otherwise, node.type)
        self.code.enter(done)
        return result.value

    def _while(self, node: tree.While) -> None:
        loop = braked_loop(self.locals) if node.braked else self.code.loop()
        with self.locals.within(), loop as done:
            self.context.charge()
            self.code.jump_if(~self._lower(node.test, BOOL), done)
            self._lower(node.body)

    def _for(self, node: tree.For) -> Val:
        with self.locals.within():
            counter = self.locals.bind(node.counter, self._lower(node.start, INT))
            below = self.locals.keep(self._lower(node.below, INT))
            zero = self.code.zero(ir_type(node.type))
            total = self.locals.keep(zero) if zero.type != I1 else None
            with self.code.loop() as done:
                self.context.charge()
                self.code.jump_if(counter.value >= below.value, done)
                term = self._lower(node.body, node.type if total else None)
                if total:
                    total.value += term
                counter.value += 1
            return total.value if total else zero

    def _force(self, node: tree.Force) -> Val | None:
        if (values := self._operands(node.arguments)) is None:
            return None
        if node.variable in self.facts.forced_twice:
            self.context.charge()
        if node.variable in self.locals.scope.lazy:
            argument, scope = self.locals.scope.lazy[node.variable]
            with self.locals.within(scope):
                if isinstance(argument, tree.Lambda):
                    for parameter, value in zip(argument.parameters, values, strict=True):
                        self.locals.bind(parameter, value)
                    argument = argument.body
                return self._lower(argument, node.type)
        control, operation = self.control, self.locals.scope.function
        index = operation.parameters.index(node.variable)
        if values:
            self.machine.bind_lambda(operation, node.variable, values)
        self.machine.note_reached(self.machine.nodes.lazy_argument(control.node.value, index))
        entry = self.machine.nodes[control.node.value].field("entries", index)
        if not self.facts.job.traced and node.variable in forced_last(operation):
            control.go(entry)
            return None
        back = after_argument(operation, sum(each.lazy for each in operation.parameters[:index]))
        control.call(back, self.locals.live, lambda: control.go(entry))
        return self.machine.argument(operation, node.variable)

    def _call(self, node: tree.Call) -> Val | None:
        function, scope = node.function, self.locals.scope
        pairs = list(zip(function.parameters, node.arguments, strict=True))
        eager = {parameter: argument for parameter, argument in pairs if not parameter.lazy}
        lazy = {parameter: (argument, scope) for parameter, argument in pairs if parameter.lazy}
        if (values := self._operands(list(eager.values()))) is None:
            return None
        self.context.charge()
        arguments = dict(zip(eager, values, strict=True))
        if self._is_called_natively(function):
            return self._call_routine(function, values)
        if lazy or function in self.facts.routines or self._worth_inlining(function):
            return self.function(function, arguments, lazy)
        return self._call_outlined(function, arguments)

    def _is_called_natively(self, function: Function) -> bool:
        """Whether it is a library's, and not tiny. LLVM is far quicker with small functions."""
        if function not in self.facts.routines:
            return False
        allocates = any(
            Effect.ALLOCATES in a.builtin.effects for a in self.facts.find(tree.Apply, function)
        )
        return allocates or self.facts.inlined_size[function] > _TINY

    def _call_routine(self, function: Function, values: list[Val]) -> Val:
        types = [PTR, *(ir_type(parameter.type) for parameter in function.parameters)]
        key = self.facts.alike[function], ir_type(function.result), *types
        if key not in self._routines:
            name = f"library.{len(self._routines)}.{len(self.code.module.globals)}"
            with (
                Code(self.code.module, name, ir_type(function.result), types, "noinline") as code,
                resumed(code, code.arguments[0]) as (context, result),
            ):
                inner = Bodies(self.machine.within_routine(code, context), self._routines)
                arguments = dict(zip(function.parameters, code.arguments[1:], strict=True))
                result.value = inner.function(function, arguments)
            self._routines[key] = code.function
        routine = self._routines[key]
        self.context.note_change()
        return self.context.call(lambda code, *given: code.call(routine, *given), *values)

    def _worth_inlining(self, function: Function) -> bool:
        small = self.facts.inlined_size[function] <= _WORTH_INLINING
        return small and function not in self.facts.recursive and self._written < _INLINING_BUDGET

    def _call_outlined(self, function: Function, arguments: dict[Variable, Val]) -> Val:
        if function not in self._outlined:
            parameters = {each: self.code.local(ir_type(each.type)) for each in arguments}
            result = self.code.local(ir_type(function.result))
            self._outlined[function] = _Outlined(self.code.block(), parameters, result)
            self._unwritten.append(function)
        helper = self._outlined[function]
        for variable, value in arguments.items():
            helper.parameters[variable].value = value
        live = self._live_with_node()
        with self.machine.deeper() if function in self.facts.recursive else nullcontext():
            self.control.call(function, live, lambda: self.code.jump(helper.entry))
        return helper.result.value

    def _live_with_node(self) -> list[Var]:
        """The variables that a call must save, with the running node: only forcing restores it."""
        return [*self.locals.live, self.control.node]
