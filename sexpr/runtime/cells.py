"""The machine types of values, and putting a value into a cell or taking it out."""

from __future__ import annotations

from llvmlite import ir

from ..emit.code import Code
from ..emit.values import F64, I1, I64, PTR, IrType, Val
from ..types import ANY, BOOL, FLOAT, NEVER, UNIT, Reference, Type
from ..types.layout import CELL, NIL_TAG, TRUE_TAG

CELL_TYPE = ir.LiteralStructType([I64, I64])

_I128 = ir.IntType(128)
_ODD = 0x2545F4914F6CDD1D, 0x5851F42D4C957F2D, 0x61C8864680B583EB, 0x18FC812E5F4BD725
_IR_TYPES = {"b": I1, "i": I64, "f": F64, CELL.kind: CELL_TYPE}


def ir_type(type_: Type) -> IrType:
    return PTR if isinstance(type_, Reference) else _IR_TYPES[type_.dtype.kind]


def byte_size(type_: IrType) -> int:
    return 1 if type_ == I1 else CELL.itemsize if type_ == CELL_TYPE else 8


def cell(payload: Val, tag: Val) -> Val:
    pair = payload.builder.insert_value(ir.Constant(CELL_TYPE, ir.Undefined), payload.ir, 0)
    return payload.wrap(payload.builder.insert_value(pair, tag.ir, 1))


def payload(boxed: Val) -> Val:
    return boxed.wrap(boxed.builder.extract_value(boxed.ir, 0))


def tag(boxed: Val) -> Val:
    return boxed.wrap(boxed.builder.extract_value(boxed.ir, 1))


def box(code: Code, value: Val, type_: Type) -> Val:
    if type_ == ANY:
        return value
    if type_ in (UNIT, NEVER):
        return code.zero(CELL_TYPE)
    word = value.view(I64) if type_ == FLOAT else value.to(I64)
    return cell(word, word if type_ == BOOL else code.constant(type_.tag))


def holds(boxed: Val, type_: Type) -> Val:
    if type_ == ANY:
        return tag(boxed) >= NIL_TAG
    return tag(boxed).below(TRUE_TAG + 1) if type_ == BOOL else tag(boxed).eq(type_.tag)


def unbox(boxed: Val, type_: Type) -> Val:
    if type_ == ANY:
        return boxed
    return tag(boxed).ne(NIL_TAG) if type_ in (BOOL, UNIT) else from_word(payload(boxed), type_)


def from_word(word: Val, type_: Type) -> Val:
    return word.view(F64) if type_ == FLOAT else word.to(ir_type(type_))


def differ(left: Val, right: Val) -> Val:
    """Whether two values of one type have different bits."""
    if left.type == CELL_TYPE:
        return payload(left).ne(payload(right)) | tag(left).ne(tag(right))
    return left.view(I64).ne(right.view(I64)) if left.is_float else left.ne(right)


def digest(value: Val, key: Val) -> Val:
    """A hash of a value's bits and a key, mixed as in Wang Yi's wyrand."""
    if value.type == CELL_TYPE:
        word = payload(value) + tag(value) * _ODD[2]
    else:
        word = value.view(I64) if value.is_float else value.to(I64)
    mixed = word * _ODD[0] + (key + 1) * _ODD[1]
    product = mixed.to(_I128) * (mixed ^ _ODD[3]).to(_I128)
    return (product >> 64).to(I64) ^ product.to(I64)
