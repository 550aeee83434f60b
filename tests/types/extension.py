"""Types and builtins that the language lacks, written as a file of `builtins/` is."""

import math

from sexpr import elementary
from sexpr.builtins.latex import applied
from sexpr.builtins.registry import Effect, Trait, builtin, exported
from sexpr.runtime.cells import CELL_TYPE
from sexpr.runtime.vectors import new_vector
from sexpr.syntax.numerals import Unreadable
from sexpr.types import (
    ANY,
    BOOL,
    FLOAT,
    INT,
    Compound,
    Distinct,
    Reference,
    TypeVariable,
    inside_any,
    register,
)


@register
class Pair(Compound):
    name = "Pair"
    arities = (2,)
    size = 2
    element = ANY

    def to_elements(self, value):
        return map(inside_any, value, self.arguments)

    def from_elements(self, elements):
        return [bool(part) if type_ == BOOL else part for type_, part in self.typed(elements)]

    def code_from_python(self, code, container="list"):
        first, second = self.arguments
        return _each(code, first.code_from_python("a"), second.code_from_python("b"))

    def code_to_python(self, code):
        first, second = self.arguments
        return _each(code, first.code_to_python("a"), second.code_to_python("b"))


def _each(code, first, second):
    return f"(lambda a, b: [{first}, {second}])(*{code})"


def _emit_pair(context, first, second):
    pair = new_vector(context, CELL_TYPE, context.code.constant(2))
    pair[0].value, pair[1].value = first, second
    return pair.address


A, B = TypeVariable("A"), TypeVariable("B")

builtin(
    "pair",
    (A, B),
    Pair(A, B),
    emit=_emit_pair,
    effects=Effect.HEAP | Effect.ALLOCATES | Effect.BOXED,
    python="new_vector({meter}, [{}, {}])",
)
for _index, (_name, _part) in enumerate([("first", A), ("second", B)]):
    builtin(
        _name,
        (Pair(A, B),),
        _part,
        emit=lambda context, pair, index=_index: pair[index].value,
        effects=Effect.HEAP,
        python=f"{{}}[{_index}]",
        traits=Trait.INSPECTS,
    )


@exported
def character(code: int) -> str:
    return chr(code) if 0 <= code < 0x110000 else "\ufffd"


class Char(Distinct):
    has_labels = is_text = True
    description = "one character"

    def from_python(self, given, depth):
        if isinstance(given, str) and len(given) == 1:
            return ord(given)
        raise Unreadable("is not one character")

    def from_cell(self, cell, mark):
        return self.from_python(cell, 0)

    def to_python(self, value):
        return character(value)

    def code_from_python(self, code, container="list"):
        return f"ord({code})"

    def code_to_python(self, code):
        return f"character({code})"

    def write(self, value, *, labels=False):
        return "#\\" + {" ": "space"}.get(character(value), character(value))


register(Char("Char", INT))


@register
class Function(Reference):
    """A closure's number and what it has captured. No value from outside is one."""

    name = "->"
    arities = range(1, 66)
    element = ANY


def sinh(x: float) -> float:
    return math.sinh(x)


builtin(
    "sinh",
    (FLOAT,),
    FLOAT,
    emit=lambda x: 0.5 * (elementary.exp(x) - elementary.exp(-x)),
    python=sinh,
    sympy="sinh",
    latex=applied(r"\sinh"),
    derivatives=("(sqrt (+ 1 (* result result)))",),
)
