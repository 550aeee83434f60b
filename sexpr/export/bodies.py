"""Typed expressions as lines of Python.

Every operation is written in parentheses; `layout` drops those that are not needed. A part that
Python cannot say in an expression becomes statements, which go before the line that uses its value.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial, reduce

from ..builtins import Trait
from ..typed import expressions as tree
from ..typed.expressions import Expression, Function, Role, Variable, walk
from ..types import BOOL, FLOAT, INT, UNIT, Compound
from .module import Module
from .spelling import METER, Identifiers, literal

RETURN, DISCARD = "return ", ""
"""Two targets of `Body.put`, which go before a value to make a statement, as `name = ` may."""

_STATEMENTS = (tree.Let, tree.Begin, tree.Assign, tree.While, tree.For, tree.Return)


class Body:
    """Writes the lines of one function."""

    def __init__(self, module: Module, function: Function) -> None:
        self.module, self.needs, self.function = module, module.needs, function
        self.names = Identifiers(module.names)
        self.lines: list[str] = []
        self._indent = ""
        self._repeated = tree.repeated_forces(walk(function.body))
        self._assigned = _assigned_in(function.body)
        self._exit: str | None = None
        self._deferred = 0

    def emit(self, line: str) -> None:
        self.lines.append(self._indent + line)

    @contextmanager
    def block(self, header: str) -> Iterator[None]:
        self.emit(f"{header}:")
        before, self._indent, count = self._indent, self._indent + " ", len(self.lines)
        yield
        if len(self.lines) == count:
            self.emit("pass")
        self._indent = before

    def variable(self, variable: Variable) -> str:
        is_local = variable.role in (Role.LOCAL, Role.ARGUMENT)
        return ("" if is_local else self.module.owner) + self.names.of(variable, variable.name)

    def whole_body(self) -> None:
        if any(map(_defers_return, walk(self.function.body))):
            self._exit = self.names.fresh("early")
            with self.block(f"with Exit() as {self._exit}"):
                self.put(RETURN, self.function.body)
            self.emit(f"return {self._exit}.value")
        else:
            self.put(RETURN, self.function.body)

    def put(self, target: str, expression: Expression) -> None:
        """Emit statements that evaluate the expression and send its value to `target`."""
        if target == RETURN and expression.type == UNIT:
            target = DISCARD
        match expression:
            case tree.Let() | tree.Begin():
                self.put(target, self._prelude(expression))
            case tree.Cond() if target == DISCARD or _needs_statements(expression):
                self._branch(target, expression.clauses, expression.otherwise)
            case tree.Return(value=value) if self._deferred:
                self.emit(f"{self._exit}.leave({self.value(value)})")
            case tree.Return(value=value):
                self.put(RETURN, value)
                if value.type == UNIT:
                    self.emit("return")
            case tree.Literal() | tree.Read() if target == DISCARD:
                pass
            case _ if (code := self.value(expression)) != "None" or target != DISCARD:
                self.emit(target + code)

    def value(self, expression: Expression) -> str:
        """Code for the value, to be used before anything else is emitted."""
        match expression:
            case tree.Literal(type=type_, value=value):
                return self.module.constant(literal(value, type_))
            case tree.Read(variable=variable):
                return self.variable(variable)
            case tree.Let() | tree.Begin():
                return self.value(self._prelude(expression))
            case tree.Cond():
                return self._choice(expression)
            case tree.Apply():
                code = self._unwrapped(expression)
                return f"wrap({code})" if expression.builtin.overflows else code
            case tree.Call() | tree.RunBranch():
                return self._call(expression)
            case tree.Recurse(arguments=arguments):
                return f"self.{self.module.recurse}({', '.join(self._values(arguments))})"
            case tree.CallHost(name=name, arguments=arguments):
                host = next(each for each in self.needs.checked.hosts if each.name == name)
                pairs = zip(host.parameters, self._values(arguments), strict=True)
                given = ", ".join(each.declared.code_to_python(code) for each, code in pairs)
                return host.declared_result.code_from_python(f"hosts[{name!r}]({given})")
            case tree.Force():
                return self._force(expression)
            case tree.VectorOf(items=items):
                return f"new_vector({METER}, [{', '.join(self._values(items))}])"
            case tree.Box(value=inner):
                return self._box(inner)
            case tree.Is(wanted=wanted, value=inner):
                code = self.value(inner)
                return f"({code} is None)" if wanted == UNIT else f"holds({code}, '{wanted}')"
            case tree.As(type=type_, value=inner):
                return f"unbox({self.value(inner)}, '{type_}')"
            case tree.For():
                return self._for(expression)
            case tree.While():
                self._while(expression)
            case tree.Assign(variable=variable, value=inner):
                self.put(f"{self.variable(variable)} = ", inner)
            case tree.Return():
                self.put(DISCARD, expression)
            case _:
                raise NotImplementedError(type(expression))
        return "None"

    def _prelude(self, expression: tree.Let | tree.Begin) -> Expression:
        """Emit all but the last part of a `let` or a `begin`, and give that part."""
        if isinstance(expression, tree.Let):
            for variable, value in expression.bindings:
                self.put(f"{self.variable(variable)} = ", value)
            return expression.body
        for effect in expression.effects:
            self.put(DISCARD, effect)
        return expression.result

    def _values(
        self, operands: Sequence[Expression], lazy: Sequence[bool] = (), modular: bool = False
    ) -> list[str]:
        """The code of each operand.

        Operands run from the left, so one is saved if statements of a later one come between.
        """
        last = max((k for k, each in enumerate(operands) if _needs_statements(each)), default=0)
        codes = []
        for place, operand in enumerate(operands):
            if lazy and lazy[place]:
                code = self._defer(operand)
            elif place < last and not self._is_fixed(operand):
                code = self._save(operand)
            elif modular and isinstance(operand, tree.Apply):
                code = self._unwrapped(operand)
            else:
                code = self.value(operand)
            codes.append(code)
        return codes

    def _is_fixed(self, operand: Expression) -> bool:
        if isinstance(operand, tree.Read):
            variable = operand.variable
            return variable.role is not Role.STATE and variable not in self._assigned
        return isinstance(operand, tree.Literal)

    def _save(self, expression: Expression) -> str:
        name = self.names.fresh("value")
        self.put(f"{name} = ", expression)
        return name

    def _unwrapped(self, apply: tree.Apply) -> str:
        if test := tree.negated(apply):
            return self._negation(test)
        builtin = apply.builtin
        fill = partial(builtin.python_code.format, meter=METER)
        codes = self._values(apply.arguments, modular=Trait.MODULAR in builtin.traits)
        return reduce(fill, codes) if builtin.folds else fill(*codes)

    def _negation(self, test: Expression) -> str:
        if inner := tree.negated(test):
            return self.value(inner)
        if isinstance(test, tree.Is) and test.wanted == UNIT:
            return f"({self.value(test.value)} is not None)"
        return f"(not {self.value(test)})"

    def _box(self, inner: Expression) -> str:
        code = self.value(inner)
        if isinstance(inner.type, Compound):
            return f"Boxed('{inner.type}', {code})"
        if inner.type != BOOL or code == "(True)":
            return code
        return "None" if code == "(False)" else f"({code} or None)"

    def _choice(self, cond: tree.Cond) -> str:
        if _needs_statements(cond):
            return self._save(cond)
        code = self.value(cond.otherwise)
        for test, result in reversed(cond.clauses):
            chosen = self.value(result)
            if cond.type != BOOL or not {chosen, code} & {"(True)", "(False)"}:
                code = f"({chosen} if {self.value(test)} else {code})"
            elif code in ("(True)", "(False)"):
                form = "({} or {})" if code == "(True)" else "({} and {})"
                code = form.format(self._test(test, code == "(False)"), chosen)
            else:
                form = "({} or {})" if chosen == "(True)" else "({} and {})"
                code = form.format(self._test(test, chosen == "(True)"), code)
        return code

    def _test(self, test: Expression, wanted: bool) -> str:
        return self.value(test) if wanted else self._negation(test)

    def _branch(
        self,
        target: str,
        clauses: Sequence[tuple[Expression, Expression]],
        otherwise: Expression,
        word: str = "if",
    ) -> None:
        (test, result), *rest = clauses
        if not rest and target == DISCARD and isinstance(result, tree.Literal):
            with self.block(f"{word} {self._negation(test)}"):
                self.put(target, otherwise)
            return
        with self.block(f"{word} {self.value(test)}"):
            self.put(target, result)
        if rest and not _needs_statements(rest[0][0]):
            self._branch(target, rest, otherwise, "elif")
        elif rest:
            with self.block("else"):
                self._branch(target, rest, otherwise)
        elif target != DISCARD or not isinstance(otherwise, tree.Literal):
            with self.block("else"):
                self.put(target, otherwise)

    def _while(self, loop: tree.While) -> None:
        if not loop.braked and not _needs_statements(loop.test):
            with self.block(f"while {METER}.step() and {self.value(loop.test)}"):
                self.put(DISCARD, loop.body)
            return
        with self.block(f"for _ in braked({METER})" if loop.braked else f"while {METER}.step()"):
            with self.block(f"if {self._negation(loop.test)}"):
                self.emit("break")
            self.put(DISCARD, loop.body)

    def _for(self, loop: tree.For) -> str:
        start, below = self._values((loop.start, loop.below))
        header = f"for {self.variable(loop.counter)} in counted({METER}, {start}, {below})"
        if loop.type not in (INT, FLOAT):
            with self.block(header):
                self.put(DISCARD, loop.body)
            return "None"
        total = self.names.fresh("total")
        self.emit(f"{total} = {0 if loop.type == INT else 0.0}")
        with self.block(header):
            self.put(f"{total} += ", loop.body)
        return f"wrap({total})" if loop.type == INT else total

    def _call(self, call: tree.Call | tree.RunBranch) -> str:
        callee = self.needs.callee(call)
        assert callee is not None
        codes = self._values(call.arguments, [parameter.lazy for parameter in callee.parameters])
        codes += map(self.variable, self.needs.passed_along(callee))
        return f"{self.module.owner}{self.module.name(callee)}({', '.join(codes)})"

    def _force(self, force: tree.Force) -> str:
        name, codes = self.variable(force.variable), ", ".join(self._values(force.arguments))
        if force.variable not in self._repeated:
            return f"{name}({codes})"
        return f"charged({METER}, {name}, {codes})" if codes else f"({METER}.step() and {name}())"

    def _defer(self, argument: Expression) -> str:
        """A Python function that evaluates a lazy argument or a lambda."""
        parameters: tuple[Variable, ...] = ()
        if isinstance(argument, tree.Lambda):
            parameters, argument = argument.parameters, argument.body
        listed = ", ".join(map(self.variable, parameters))
        if not _needs_statements(argument):
            code = self.value(argument)
            if named := re.fullmatch(rf"([\w.]+)\({re.escape(listed)}\)", code):
                return named[1]
            return f"(lambda {listed}: {code})"
        name = self.names.fresh("argument")
        outer = _assigned_in(argument) - {*parameters, *_bound_in(argument)}
        with self.block(f"def {name}({listed})"):
            if outer:
                self.emit(f"nonlocal {', '.join(sorted(map(self.variable, outer)))}")
            self._deferred += 1
            self.put(RETURN, argument)
            self._deferred -= 1
        return name


def _needs_statements(expression: Expression) -> bool:
    return any(isinstance(part, _STATEMENTS) for part in walk(expression))


def _assigned_in(expression: Expression) -> set[Variable]:
    targets = (part.variable for part in walk(expression) if isinstance(part, tree.Assign))
    return {variable for variable in targets if variable.role is not Role.STATE}


def _bound_in(expression: Expression) -> Iterator[Variable]:
    for part in walk(expression):
        if isinstance(part, tree.Let):
            yield from (variable for variable, _ in part.bindings)
        elif isinstance(part, tree.Lambda):
            yield from part.parameters


def _defers_return(call: Expression) -> bool:
    if not isinstance(call, tree.Call):
        return False
    pairs = zip(call.function.parameters, call.arguments, strict=True)
    deferred = (part for parameter, each in pairs if parameter.lazy for part in walk(each))
    return any(isinstance(part, tree.Return) for part in deferred)
