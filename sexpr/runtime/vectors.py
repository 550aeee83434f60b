"""Vectors in generated code: checked access, and allocation from the case's arena."""

from __future__ import annotations

from ..emit.code import Code, Struct, Var, routine
from ..emit.values import I64, PTR, VOID, IrType, Operand, Val
from ..errors import Cause
from ..types.layout import CELL, HEADER, READ_ONLY
from .cells import byte_size
from .context import REGISTERS, Context

ARENA_BYTES_PER_ELEMENT = 4 * CELL.itemsize + HEADER.itemsize + 8
"""The most bytes that one element of :memory can take, with what doubling leaves behind."""

_FIRST_CAPACITY = 2

ARENA_COPIES_OF_A_CASE = 3
"""The room for inputs, which are copied free, and which a first push! moves to twice the room."""


class Elements:
    """The elements of a vector, a string or another reference, which have one machine type."""

    def __init__(self, context: Context, address: Val, element: IrType) -> None:
        self.context = context
        self.header = Struct(address, HEADER)
        self.element = element
        self.stride = byte_size(element)

    @property
    def address(self) -> Val:
        return self.header.address

    @property
    def length(self) -> Val:
        return self.header["length"]

    def __getitem__(self, index: Operand) -> Var:
        return Var(self.header.pointer("data").at(index * self.stride), self.element)

    def checked(self, index: Val) -> Var:
        self.context.stop_if(~index.below(self.length), Cause.INDEX)
        return self[index]

    def require_writable(self) -> None:
        self.context.stop_if(self.header["capacity"].eq(READ_ONLY), Cause.READ_ONLY)

    def slice(self, start: Operand, length: Val) -> Elements:
        """A new vector with some of these elements."""
        part = new_vector(self.context, self.element, length)
        self.context.code.copy(part[0].address, self[start].address, length * self.stride)
        return part

    def view(self, start: Val, length: Val) -> Val:
        """The address of a read-only slice that shares these elements, and costs as a copy does."""
        spend(self.context, length.max(1), steps=length)
        header = Struct(reserve(self.context, length.like(HEADER.itemsize)), HEADER)
        header["length"], header["capacity"] = length, READ_ONLY
        header["data"] = self[start].address
        return header.address


def new_vector(context: Context, element: IrType, length: Val) -> Elements:
    """A vector whose elements the caller must fill."""
    return Elements(context, allocate(context, length, byte_size(element)), element)


def allocate(context: Context, length: Val, stride: Operand) -> Val:
    spend(context, length.max(1), steps=length)
    return place_vector(context, length, stride)


def place_vector(context: Context, length: Val, stride: Operand) -> Val:
    """Lay out a vector in the arena, charging nothing."""
    header = Struct(reserve(context, length * stride + HEADER.itemsize), HEADER)
    header["length"] = header["capacity"] = length
    header["data"] = header.at(1).address
    return header.address


def spend(context: Context, elements: Operand, *, steps: Operand) -> None:
    context.stop_if(context.registers["memory"] < elements, Cause.MEMORY)
    context.registers["memory"] -= elements
    context.charge(steps)
    context.note_change()


def reserve(context: Context, size: Val) -> Val:
    return _reserve(context.registers, size)


def _reserve(registers: Struct, size: Val) -> Val:
    start = registers["heap"]
    registers["heap"] = start + size.rounded_up(8)
    return start.to(PTR)


@routine(VOID, PTR, PTR, I64, attributes=["noinline"])
def grow(code: Code, address: Val, vector: Val, stride: Val) -> None:
    """Double the room of a full vector: in place if nothing has been allocated after it."""
    registers, header = Struct(address, REGISTERS), Struct(vector, HEADER)
    used, capacity = header["length"] * stride, (2 * header["length"]).max(_FIRST_CAPACITY)
    is_last = (header["data"] + used.rounded_up(8)).eq(registers["heap"])
    registers["heap"] = is_last.select(header["data"], registers["heap"])
    data = _reserve(registers, capacity * stride)
    with code.when(~is_last):
        code.copy(data, header.pointer("data"), used)
    header["data"], header["capacity"] = data, capacity
    code.give()
