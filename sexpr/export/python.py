"""A program as a Python module that needs nothing but the standard library.

Where nothing changes but vectors and no limit can be reached, it is plain functions. Otherwise they
are the methods of a class `Run`, which holds one case's inputs, its state and its meter.
"""

from __future__ import annotations

import textwrap
import warnings
from collections.abc import Iterator
from contextlib import nullcontext
from typing import TYPE_CHECKING

from ..errors import Error
from ..typed.expressions import Function, Variable
from . import everyday
from .bodies import Body
from .idiomatic import idiomatic_function
from .layout import runtime_for, tidy
from .module import Module
from .needs import Needs
from .spelling import METER

if TYPE_CHECKING:
    from ..programs.program import Program

_USUAL_FRAMES = 700
_RUN_CLASS = 'class Run:\n    """One case: its inputs, and the state that programs change."""'


def to_python(program: Program, *, with_error: bool = False, exact: bool = False) -> str:
    """The text of a module whose `program` can be called as this one is, on single values.

    `with_error` adds a function `error` of the inputs and the expected outputs: the error form.
    Without that or `exact`, a program of the standard library is written in Python's own idioms,
    which count no steps or memory and raise Python's own exceptions.
    """
    if with_error and program.problem.checked.error is None:
        raise Error("this problem has no error form to export, as it has no output")
    try:
        plain = None if exact or with_error else idiomatic_function(program)
        code = plain or "\n\n\n".join(_Writer(program, with_error).definitions())
        with warnings.catch_warnings(action="ignore"):
            compile(code, "<export>", "exec")  # never run: this only applies Python's own limits
        imports, *support = runtime_for(code, everyday) if plain else runtime_for(code)
    except (SyntaxError, RecursionError, MemoryError):
        raise Error("a body in this problem is nested too deeply for Python; split it up") from None
    top = "\n\n".join(filter(None, [heading(program), imports]))
    return "\n\n\n".join([top, *support, code]) + "\n"


def heading(program: Program) -> str:
    """The module's docstring, and the program's text as a comment.

    That text must not end the comment, nor stand in the first two lines, which may name the file's
    encoding.
    """
    text = "".join(letter if letter.isprintable() else "?" for letter in str(program))
    comment = textwrap.fill(text, 100, initial_indent="# ", subsequent_indent="# ")
    return f'"""A program exported by sexpr-search."""\n\n{comment}'


class _Writer:
    def __init__(self, program: Program, with_error: bool) -> None:
        self.program, self.checked = program, program.problem.checked
        self.error = self.checked.error if with_error else None
        self.needs = Needs(program, with_error)
        self.module = Module(self.needs)
        self.run = "run." if self.needs.is_stateful else ""
        """The prefix with which code outside the class `Run` names its attributes."""

    def definitions(self) -> list[str]:
        needs = self.needs
        in_place = not needs.is_stateful and not self.error
        left_out = [needs.start, *(needs.results if in_place else [])]
        functions = [self._function(each) for each in needs.functions if each not in left_out]
        if needs.is_stateful:
            methods = [self._start(), *functions, *([self._recurse()] if needs.recurses else [])]
            pieces = ["\n\n".join([_RUN_CLASS, *(tidy(lines, "    ") for lines in methods)])]
        else:
            pieces = list(map(tidy, functions))
        pieces.append(tidy(self._program(in_place)))
        if self.error:
            pieces.append(tidy(self._error(self.error)))
        constants = [tidy([f"{name} = {code}"]) for code, name in self.module.constants.items()]
        return [*constants, *self._frames(), *pieces]

    def _function(self, function: Function) -> list[str]:
        needs, body = self.needs, Body(self.module, function)
        parameters = map(body.variable, [*function.parameters, *needs.passed_along(function)])
        listed = ", ".join(["self", *parameters] if needs.is_stateful else parameters)
        with body.block(f"def {self.module.name(function)}({listed})"):
            if needs.metered and function in needs.charged:
                body.emit(f"{METER}.step()")
            nests = function in needs.recursive
            with body.block(f"with nested_call({METER})") if nests else nullcontext():
                body.whole_body()
        return body.lines

    def _start(self) -> list[str]:
        body, limits = Body(self.module, self.needs.start), self.checked.limits
        with body.block(f"def __init__(self, {self._listed(self.checked.inputs)})"):
            if self.needs.metered:
                names = ("steps", "memory", "calls", "loop", "loops")
                allowed = ", ".join(f"{name}={getattr(limits, name)}" for name in names)
                body.emit(f"{METER} = Meter({allowed})")
            for variable in self.checked.inputs:
                body.emit(self._take(variable, "self."))
            for state in self.needs.states:
                body.put(f"{body.variable(state.variable)} = ", state.initial)
        return body.lines

    def _recurse(self) -> list[str]:
        held = f"[{', '.join(f'self.{self.module.name(each)}' for each in self.checked.inputs)}]"
        return [
            f"def {self.module.recurse}(self, *inputs):",
            f" {METER}.step()",
            f" with nested_call({METER}):",
            f"  before = {held}",
            f"  {held} = inputs",
            f"  result = self.{self.module.name(self.needs.results[-1])}()",
            f" {held} = before",
            " return result",
        ]

    def _program(self, in_place: bool) -> list[str]:
        needs = self.needs
        body = Body(self.module, needs.start)
        with body.block(f"def program({self._listed(self.checked.inputs)})"):
            for line in self._opening(()):
                body.emit(line)
            results = [body.value(f.body) if in_place else self._call(f) for f in needs.results]
            typed = zip(self.checked.vocabulary.result_types, results, strict=True)
            body.emit(f"return {', '.join(type_.code_to_python(code) for type_, code in typed)}")
        return body.lines

    def _error(self, error: Function) -> list[str]:
        outputs = tuple(output.variable for output in self.checked.outputs)
        least = "-math.inf" if self.checked.scoring.open_ended else "0.0"
        lines = [*self._opening(outputs), f"return valid_error({self._call(error)}, {least})"]
        header = f"def error({self._listed(self.checked.columns)}):"
        return [header, *(f" {line}" for line in lines)]

    def _opening(self, outputs: tuple[Variable, ...]) -> Iterator[str]:
        """Take in a caller's values. Outputs become tuples, which are read-only."""
        inputs, used = self.checked.inputs, self.needs.used
        if self.needs.is_stateful:
            yield f"run = Run({self._listed(inputs)})"
        else:
            yield from (self._take(variable) for variable in inputs if variable in used)
        yield from (self._take(each, self.run, "tuple") for each in outputs if each in used)

    def _take(self, variable: Variable, owner: str = "", container: str = "list") -> str:
        value = variable.declared.code_from_python(self.module.parameter(variable), container)
        return f"{owner}{self.module.name(variable)} = {value}"

    def _call(self, function: Function) -> str:
        given = self._listed(tuple(self.needs.passed_along(function)))
        return f"{self.run}{self.module.name(function)}({given})"

    def _listed(self, variables: tuple[Variable, ...]) -> str:
        return ", ".join(map(self.module.parameter, variables))

    def _frames(self) -> list[str]:
        """The line that raises Python's recursion limit, if the program may need it.

        At worst, each level of the program passes a lazy argument through every function.
        """
        needs = self.needs
        levels = sum(root.height + 1 for root in self.program.branches)
        frames = 2 * levels * len(needs.functions)
        if needs.recurses or needs.recursive:
            frames *= self.checked.limits.calls + 1
        if frames <= _USUAL_FRAMES:
            return []
        return [f"allow_frames({min(frames + 1000, 2**31 - 1)})"]
