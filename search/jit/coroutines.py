"""Kernels that can pause at a `yield`, so that an algorithm reads as its plain steps.

    @coroutine                                      @kernel
    def count(state: Counter) -> Steps[None]:       def count(state: Counter) -> None:
        while state.left:                               at = pop(state.resume_at)
            state.left -= 1                             while (at == 0 and state.left) or at == 1:
            yield                                           if at == 0:
                                                                state.left -= 1
                                                                push(state.resume_at, 1)
                                                                return
                                                            at = 0

Calling it again goes on after the `yield`. Its place is kept in the field `resume_at` of its first
argument, so a paused coroutine is saved and restored with the rest of that struct.
"""

from __future__ import annotations

import ast
import inspect
from collections.abc import Callable, Generator, Iterator, Sequence
from itertools import groupby, takewhile
from types import FunctionType
from typing import Any, TypeAlias, TypeVar, cast, get_args

from .kernels import Kernel
from .structs import hints_of

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")
Steps: TypeAlias = Generator[None, None, T]
"""What a coroutine is annotated to give, where it returns a T."""

_BITS = 6
"""`resume_at` is a stack with this many bits for each coroutine, the outermost lowest."""


def coroutine(function: F) -> F:
    """Make a kernel of a generator, which pauses by `yield` and calls others by `yield from`.

    Those stand as statements, within `if` and `while`. The locals that are set at the top of the
    body are set again at each call. Any other local is lost at a pause, and reading it then is
    refused.
    """
    lines, first_line = inspect.getsourcelines(function)
    [definition] = ast.parse("".join(lines)).body
    assert isinstance(definition, ast.FunctionDef)
    ast.increment_lineno(definition, first_line - 1)
    hints = hints_of(function)
    result = get_args(hints["return"])[-1] or type(None)
    definition.body, definition.decorator_list = _Rewriter(definition, result()).body(), []

    made: dict[str, FunctionType] = {}
    module = ast.fix_missing_locations(ast.Module([definition], []))
    exec(compile(module, function.__code__.co_filename, "exec"), function.__globals__, made)
    made[definition.name].__annotations__ = hints | {"return": result}
    return cast(F, Kernel(made[definition.name]))


class _Rewriter:
    """Guards each statement, so that a call can skip to the pause whose number is in `_at`."""

    def __init__(self, definition: ast.FunctionDef, nothing: object) -> None:
        self._definition, self._nothing = definition, nothing
        self._stack = f"{definition.args.args[0].arg}.resume_at"
        self._pauses = 0
        self._lost: set[str] = set()
        self._locals: set[str] = set()

    def body(self) -> list[ast.stmt]:
        statements = self._definition.body[bool(ast.get_docstring(self._definition)) :]
        opening = [*takewhile(_sets_locals, statements)]
        entry = f"_at = {self._stack} & {2**_BITS - 1}; {self._stack} >>= {_BITS}"
        rest = self._block(statements[len(opening) :])
        assert self._pauses < 2**_BITS
        return [*opening, *_code(entry), *rest, *_code(f"return {self._nothing}")]

    def _block(self, statements: Sequence[ast.stmt]) -> list[ast.stmt]:
        block: list[ast.stmt] = []
        for pauses, group in groupby(statements, _pauses):
            if pauses:
                block += (each for statement in group for each in self._pausing(statement))
            else:
                block.append(ast.If(_test("_at == 0"), [*map(self._noted, group)], []))
        return block

    def _pausing(self, statement: ast.stmt) -> Iterator[ast.stmt]:
        first = self._pauses + 1
        if isinstance(statement, ast.If | ast.While):
            if isinstance(statement, ast.While):  # a pass may follow the pause of the one before
                self._lost |= self._locals
            test = ast.unparse(self._noted(statement.test))
            body = self._block(statement.body)
            entered = _test(f"(_at == 0 and ({test})) or {first} <= _at <= {self._pauses}")
            yield type(statement)(entered, body, self._block(statement.orelse))
            self._lost |= self._locals
            return
        self._pauses, self._lost = first, set(self._locals)
        pause = f"{self._stack} = {self._stack} << {_BITS} | {first}; return {self._nothing}"
        match statement:
            case ast.Expr(ast.Yield(None)):
                yield from _code(f"if _at == 0: {pause}\nif _at == {first}: _at = 0")
            case ast.Expr(ast.YieldFrom(call)) | ast.Assign(value=ast.YieldFrom(call)):
                statement.value = call
                steps = [*_code("_at = 0"), self._noted(statement)]
                steps += _code(f"if {self._stack}: {pause}")
                yield ast.If(_test(f"_at == 0 or _at == {first}"), steps, [])
            case _:
                raise TypeError(f"line {statement.lineno}: a coroutine cannot pause here")

    def _noted(self, node: Any) -> Any:
        """The node, once it is seen to read no local that a pause may have lost."""
        names = [name for name in ast.walk(node) if isinstance(name, ast.Name)]
        stored = {name.id for name in names if isinstance(name.ctx, ast.Store)}
        if lost := {name.id for name in names} & self._lost - stored:
            raise TypeError(f"line {node.lineno}: `{min(lost)}` is lost when the coroutine pauses")
        self._locals, self._lost = self._locals | stored, self._lost - stored
        return node


def _pauses(statement: ast.stmt) -> bool:
    return any(isinstance(node, ast.Yield | ast.YieldFrom) for node in ast.walk(statement))


def _sets_locals(statement: ast.stmt) -> bool:
    if not isinstance(statement, ast.Assign) or _pauses(statement):
        return False
    targets = ast.walk(statement.targets[0])
    return not any(isinstance(node, ast.Attribute | ast.Subscript) for node in targets)


def _code(text: str) -> list[ast.stmt]:
    return ast.parse(text).body


def _test(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body
