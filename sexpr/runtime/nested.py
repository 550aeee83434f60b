"""Comparing and copying values to any depth, led by their tags."""

from __future__ import annotations

from ..emit.code import Code, Struct, routine
from ..emit.values import F64, I1, I8, I64, PTR, Operand, Val
from ..errors import Cause
from ..types.layout import (
    ANY_TAG,
    CELL,
    FLOAT_TAG,
    HEADER,
    INT_TAG,
    LAYOUT_TAGS,
    MAX_NESTING,
    STRING_TAG,
    TRUE_TAG,
    VECTOR_TAG,
)
from .cells import CELL_TYPE, cell, payload, tag
from .context import Context, resumed
from .vectors import allocate


def equal(context: Context, left: Val, right: Val, depth: Operand = 0) -> Val:
    """Whether two cells hold the same type and contents."""
    a, b, kind = payload(left), payload(right), tag(left)
    same_type = kind.eq(tag(right))
    same_number = kind.eq(FLOAT_TAG).select(a.view(F64).eq(b.view(F64)), a.eq(b))
    result = context.code.variable(same_type & same_number)
    with context.code.when(same_type & (kind >= STRING_TAG)):
        result.value = context.call(_equal_vectors, kind, a.to(PTR), b.to(PTR), depth)
    return result.value


def copied(context: Context, boxed: Val, *, strings_too: bool = False) -> Val:
    """A cell that shares no vector with this one. Strings never change, so they may be shared."""
    return _copied(context, boxed, STRING_TAG if strings_too else VECTOR_TAG, 0)


def _copied(context: Context, boxed: Val, least_tag: Operand, depth: Operand) -> Val:
    kind, word = tag(boxed), context.code.variable(payload(boxed))
    with context.code.when(kind >= least_tag):
        word.value = context.call(_copy_vector, kind, word.value.to(PTR), least_tag, depth).to(I64)
        context.note_change()
    return cell(word.value, kind)


class Tagged:
    """The elements of a reference whose type is known only at run time."""

    def __init__(self, code: Code, kind: Val, address: Val) -> None:
        self.code = code
        self.header = Struct(address, HEADER)
        layout = kind & (LAYOUT_TAGS - 1)
        self.element = layout.eq(STRING_TAG).select(INT_TAG, layout - VECTOR_TAG)
        is_byte, is_cell = self.element <= TRUE_TAG, self.element.eq(ANY_TAG)
        self.stride = is_byte.select(1, is_cell.select(CELL.itemsize, 8))

    @property
    def length(self) -> Val:
        return self.header["length"]

    def address(self, index: Operand) -> Val:
        return self.header.pointer("data").at(self.stride * index)

    def boxed(self, index: Val) -> Val:
        address, result = self.address(index), self.code.local(CELL_TYPE)
        with self.code.when(self.stride.eq(1)):
            truth = address.load(I8).to(I64)
            result.value = cell(truth, truth)
        with self.code.when(self.stride.eq(8)):
            result.value = cell(address.load(I64), self.element)
        with self.code.when(self.stride.eq(CELL.itemsize)):
            result.value = address.load(CELL_TYPE)
        return result.value


@routine(I1, PTR, I64, PTR, PTR, I64)
def _equal_vectors(code: Code, registers: Val, kind: Val, a: Val, b: Val, depth: Val) -> None:
    with resumed(code, registers) as (context, result):
        context.stop_if(depth >= MAX_NESTING, Cause.RECURSION)
        left, right = Tagged(code, kind, a), Tagged(code, kind, b)
        code.jump_if(left.length.ne(right.length), context.stop)
        with code.count(0, left.length) as index:
            context.charge()
            same = equal(context, left.boxed(index), right.boxed(index), depth + 1)
            code.jump_if(~same, context.stop)
        result.value = True


@routine(PTR, PTR, I64, PTR, I64, I64)
def _copy_vector(
    code: Code, registers: Val, kind: Val, address: Val, least_tag: Val, depth: Val
) -> None:
    with resumed(code, registers) as (context, result):
        context.stop_if(depth >= MAX_NESTING, Cause.RECURSION)
        source = Tagged(code, kind, address)
        length = source.length
        result.value = allocate(context, length, source.stride)
        target = Tagged(code, kind, result.value)
        code.copy(target.address(0), source.address(0), length * source.stride)
        may_nest = source.element.eq(ANY_TAG) | (source.element >= least_tag)
        with code.when(may_nest), code.count(0, length) as index:
            element = _copied(context, source.boxed(index), least_tag, depth + 1)
            target.address(index).store(payload(element))
