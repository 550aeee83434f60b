"""The types whose values are a byte or a word: Bool, Int, Float and Unit."""

from __future__ import annotations

import math
from decimal import Decimal
from numbers import Real

import numpy as np

from ..syntax.forms import Constant, Node
from ..syntax.numerals import Mark, Unreadable, numeral
from ..syntax.reader import INT_RANGE
from .base import Compute, Type, Value, filled, register
from .layout import FLOAT_TAG, INT_TAG, NIL_TAG, TRUE_TAG

TRUTHS = {
    **dict.fromkeys(("true", "t", "yes", "y", "1", "1.0"), True),
    **dict.fromkeys(("false", "f", "no", "n", "0", "0.0"), False),
}
"""How tables spell a Bool, in lower case."""


class Scalar(Type):
    """A type whose values lie in memory just as numpy holds them."""


class _Bool(Scalar):
    name = "Bool"
    dtype = np.dtype(np.bool_)
    tag = TRUE_TAG
    constant_class = bool
    blank = False

    def from_python(self, given: object, depth: int) -> Value:
        if isinstance(given, Real) and given in (0, 1):
            return bool(given)
        raise Unreadable

    def code_from_python(self, code: str, container: str = "list") -> str:
        return f"bool({code})"

    def from_form(self, node: Node, compute: Compute) -> Value:
        match node:
            case Constant(int(0 | 1) as bit):
                return bool(bit)
        return compute(node, self)

    def from_cell(self, cell: str, mark: Mark) -> Value:
        if (word := filled(cell).lower()) not in TRUTHS:
            raise Unreadable("is not a Bool; write true, false, 1 or 0")
        return TRUTHS[word]


class _Int(Scalar):
    name = "Int"
    dtype = np.dtype(np.int64)
    tag = INT_TAG
    constant_class = int
    blank = 0
    description = "of type Int (a whole number of 64 bits)"

    def from_python(self, given: object, depth: int) -> Value:
        if isinstance(given, Real):
            whole = int(given.__trunc__())
            if whole == given and whole in INT_RANGE:
                return whole
        raise Unreadable

    def code_from_python(self, code: str, container: str = "list") -> str:
        return f"whole({code})"

    def from_cell(self, cell: str, mark: Mark) -> Value:
        value = Decimal(_digits(cell, mark))
        if not INT_RANGE.start <= value < INT_RANGE.stop:
            raise Unreadable("is too large for an Int")
        if value != int(value):
            raise Unreadable("is not a whole number; declare the column Float")
        return int(value)


class _Float(Scalar):
    name = "Float"
    dtype = np.dtype(np.float64)
    tag = FLOAT_TAG
    constant_class = float
    blank = 0.0

    def from_python(self, given: object, depth: int) -> Value:
        if isinstance(given, Real):
            return float(given)
        raise Unreadable

    def code_from_python(self, code: str, container: str = "list") -> str:
        return f"float({code})"

    def from_form(self, node: Node, compute: Compute) -> Value:
        if isinstance(node, Constant) and type(node.value) is int:
            return float(node.value)
        return super().from_form(node, compute)

    def from_cell(self, cell: str, mark: Mark) -> Value:
        if not math.isfinite(value := float(_digits(cell, mark))):
            raise Unreadable("is too large for a Float")
        return value


class _Unit(Scalar):
    name = "Unit"
    dtype = np.dtype(np.bool_)
    tag = NIL_TAG
    constant_class = type(None)

    def from_python(self, given: object, depth: int) -> Value:
        if given is not None:
            raise Unreadable
        return None


class _Never(Type):
    name = "Never"
    dtype = np.dtype(np.bool_)


BOOL: Type = register(_Bool())
INT: Type = register(_Int())
FLOAT: Type = register(_Float())
UNIT: Type = register(_Unit())
NEVER: Type = _Never()
"""The type of `return`, which fits any place because it gives no value."""


def _digits(cell: str, mark: Mark) -> str:
    """The number in a table's cell, as Python writes it."""
    if found := numeral(filled(cell)):
        return found.literal(mark)
    raise Unreadable("is not a number")
