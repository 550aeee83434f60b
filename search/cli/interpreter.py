"""What `sexpr repl` does with each entry. It keeps a current value for each input and output."""

from sexpr import Error, Problem, Program
from sexpr.cases.values import to_value
from sexpr.compile import check_expression
from sexpr.memory.columns import Column, as_column
from sexpr.native.evaluate import evaluate
from sexpr.syntax.diagnostics import SourceError
from sexpr.syntax.forms import Constant, Node, Symbol, quote
from sexpr.syntax.names import Names
from sexpr.syntax.reader import read, token_pattern
from sexpr.syntax.source import Source
from sexpr.typed.expressions import Read, Variable
from sexpr.types import Type, Value, erase

from ..results.wording import score_fields
from .explain import print_evaluation, print_trace, run_once, show
from .output import print_fields

_HELP = [
    ("PROGRAM", "its value for the current inputs, and its score"),
    ("EXPRESSION", "the value of a body expression, which sees helpers, inputs, outputs and state"),
    (":body EXPRESSION", "the same, even if the text is also a program"),
    (":eval PROGRAM", "its score, and the cases that it fails"),
    (":trace PROGRAM", "the case last chosen with :case, step by step"),
    (":case [N]", "show the current inputs, or take those of case N"),
    (":set NAME EXPRESSION", "change one of the current values"),
    (":quit", "leave"),
]
_ORIGIN = "<repl>"


class Interpreter:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.checked = checked = problem.checked
        self.case = 0
        self.values: dict[Variable, Column] = {
            v: as_column([v.type.blank], v.type) for v in checked.columns
        }
        if problem.has_cases:
            self.values |= problem.cases.take([0]).columns

    def respond(self, entry: str) -> None:
        first = token_pattern().match(entry)
        command = first[0].lower() if first and first.lastgroup == "KEYWORD" else None
        rest = entry[len(command or "") :].strip()
        match command:
            case None if entry and not entry.startswith(";"):
                self.either(entry)
            case None:
                pass
            case ":body":
                self.body(rest)
            case ":eval":
                print_evaluation(self.problem.parse(rest, _ORIGIN), self.problem.cases, shown=5)
            case ":trace":
                print_trace(self.problem.parse(rest, _ORIGIN), self.problem.cases, self.case)
            case ":case":
                self.choose_case(read(Source(_ORIGIN, rest)))
            case ":set":
                self.set(rest)
            case ":help":
                print_fields(_HELP)
            case _:
                raise Error(f"there is no command {command}; :help lists them")

    def either(self, text: str) -> None:
        try:
            program = self.problem.parse(text, _ORIGIN)
        except SourceError as as_program:
            try:
                return self.body(text)
            except SourceError as as_body:
                raise max(as_body, as_program, key=_progress) from None
        return self.program(program)

    def program(self, program: Program) -> None:
        fields = [("value", run_once(program, self.values))]
        if self.problem.has_cases:
            fields += score_fields(program, self.problem.score(program))
        print_fields(fields)

    def body(self, text: str) -> None:
        value, type_ = self.evaluate(text)
        print_fields([(str(type_), show(value, type_))])

    def evaluate(self, text: str) -> tuple[Value, Type]:
        expression = check_expression(Source(_ORIGIN, text), self.checked)
        limits, states = self.checked.limits, self.checked.states
        column = evaluate(expression, self.values, 1, limits, states=states)
        type_ = expression.variable.declared if isinstance(expression, Read) else expression.type
        return column.tolist()[0], type_

    def choose_case(self, nodes: tuple[Node, ...]) -> None:
        if nodes:
            cases = self.problem.cases
            match nodes:
                case [Constant(int() as case)] if 0 <= case < len(cases):
                    self.case = int(case)
                    self.values |= cases.take([self.case]).columns
                case _:
                    raise Error(f"expected :case N, with N from 0 to {len(cases) - 1}")
        if self.values:
            print_fields(
                (quote(v.name), show(column.tolist()[0], v.declared))
                for v, column in self.values.items()
            )

    def set(self, text: str) -> None:
        match read(Source(_ORIGIN, text)):
            case [Symbol(name, span), expression]:
                variable = Names({v.name: v for v in self.values}).resolve(name, span, "input")
                value, type_ = self.evaluate(str(expression))
                if erase(type_) != variable.type:
                    value = to_value(value, variable.declared, variable.name)
                self.values[variable] = as_column([value], variable.type)
            case _:
                raise Error("expected :set NAME EXPRESSION")


def _progress(error: SourceError) -> int:
    """How far reading got. The reading that got further is likelier to be the one meant."""
    span = error.diagnostics[0].span if error.diagnostics else None
    return span.start if span else -1
