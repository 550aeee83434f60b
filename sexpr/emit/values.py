"""LLVM values with Python's operators. Each works alike on one number and on a vector of lanes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir

IrType: TypeAlias = Any
I1, I8, I16, I32, I64 = (ir.IntType(bits) for bits in (1, 8, 16, 32, 64))
F64 = ir.DoubleType()
PTR = ir.PointerType()
VOID = ir.VoidType()

Operand: TypeAlias = "Val | int | float"


def lanes_of(element: IrType, width: int) -> IrType:
    return element if width == 1 else ir.VectorType(element, width)


def _arithmetic(
    on_ints: str, on_floats: str = "", *, flip: bool = False
) -> Callable[[Val, Operand], Val]:
    def operate(self: Val, other: Operand) -> Val:
        operands = self.ir, self.like(other).ir
        instruction = getattr(self.builder, on_floats if self.is_float else on_ints)
        return self.wrap(instruction(*(operands[::-1] if flip else operands)))

    return operate


def _comparison(operator: str) -> Callable[[Val, Operand], Val]:
    def compare(self: Val, other: Operand) -> Val:
        if not self.is_float:
            instruction = self.builder.icmp_signed
        elif operator == "!=":
            instruction = self.builder.fcmp_unordered
        else:
            instruction = self.builder.fcmp_ordered
        return self.wrap(instruction(operator, self.ir, self.like(other).ir))

    return compare


class Val:
    """A value in the function that `builder` writes. Integers are signed and wrap."""

    __slots__ = ("builder", "ir")

    def __init__(self, builder: Any, value: Any) -> None:
        self.builder = builder
        self.ir = value

    def __bool__(self) -> bool:
        raise TypeError("a generated value is not known while generating")

    @property
    def type(self) -> IrType:
        return self.ir.type

    @property
    def width(self) -> int:
        return int(self.type.count) if isinstance(self.type, ir.VectorType) else 1

    @property
    def element(self) -> IrType:
        return self.type.element if isinstance(self.type, ir.VectorType) else self.type

    @property
    def is_float(self) -> bool:
        return isinstance(self.element, ir.DoubleType)

    @property
    def known(self) -> int | None:
        """The value in every lane, if this is a constant integer made by `constant`."""
        lane = self.ir
        if self.width > 1 and isinstance(lane, ir.Constant) and lane.constant:
            lane = lane.constant[0]
        is_integer = isinstance(lane, ir.Constant) and type(lane.constant) is int
        return lane.constant if is_integer else None

    def wrap(self, value: Any) -> Val:
        return Val(self.builder, value)

    def like(self, other: Operand) -> Val:
        """A Python number as a constant of this value's type."""
        if isinstance(other, Val):
            return other
        return constant(self.builder, self.type, other)

    __add__ = __radd__ = _arithmetic("add", "fadd")
    __sub__, __rsub__ = _arithmetic("sub", "fsub"), _arithmetic("sub", "fsub", flip=True)
    __mul__ = __rmul__ = _arithmetic("mul", "fmul")
    # On integers these two truncate, and a zero divisor is undefined.
    __truediv__, __mod__ = _arithmetic("sdiv", "fdiv"), _arithmetic("srem", "frem")
    __rtruediv__ = _arithmetic("sdiv", "fdiv", flip=True)
    __and__ = __rand__ = _arithmetic("and_")
    __or__ = __ror__ = _arithmetic("or_")
    __xor__ = __rxor__ = _arithmetic("xor")
    __lshift__, __rshift__ = _arithmetic("shl"), _arithmetic("lshr")
    signed_shift = _arithmetic("ashr")
    unsigned_quotient = _arithmetic("udiv")
    __lt__, __le__, __gt__, __ge__ = map(_comparison, ("<", "<=", ">", ">="))
    eq, ne = _comparison("=="), _comparison("!=")

    def __neg__(self) -> Val:
        return self.wrap(self.builder.fneg(self.ir)) if self.is_float else 0 - self

    def __invert__(self) -> Val:
        return self ^ -1

    def __abs__(self) -> Val:
        return self.intrinsic("fabs") if self.is_float else (self < 0).select(-self, self)

    def below(self, limit: Operand) -> Val:
        """Whether this is less when both are unsigned: `0 <= self < limit`, for a usual limit."""
        return self.wrap(self.builder.icmp_unsigned("<", self.ir, self.like(limit).ir))

    def min(self, other: Operand) -> Val:
        return (self < other).select(self, other)

    def max(self, other: Operand) -> Val:
        return (self > other).select(self, other)

    def rounded_up(self, unit: int) -> Val:
        """This value rounded up to a multiple of `unit`, which is a power of two."""
        return (self + (unit - 1)) & -unit

    def divided_up(self, unit: int) -> Val:
        """This value divided by `unit`, which is a power of two, and rounded up."""
        return (self + (unit - 1)) >> (unit.bit_length() - 1)

    def select(self, yes: Operand, no: Operand) -> Val:
        """`yes if self else no`. A condition wider than one bit chooses bit by bit."""
        model = next((each for each in (yes, no) if isinstance(each, Val)), None)
        if model is None:
            element = F64 if isinstance(yes, float) else I64
            model = constant(self.builder, lanes_of(element, self.width), 0)
        yes, no = model.like(yes), model.like(no)
        if self.element != I1:
            return no ^ (self & (yes ^ no))
        return self.wrap(self.builder.select(self.ir, yes.ir, no.ir))

    def to(self, element: IrType) -> Val:
        """Convert each lane. Widening an integer fills with zeros; a Float must be in range."""
        if element == self.element:
            return self
        if self.is_float:
            convert = self.builder.fptosi
        elif element == F64:
            convert = self.builder.uitofp if self.element == I1 else self.builder.sitofp
        elif element == PTR:
            convert = self.builder.inttoptr
        elif isinstance(self.element, ir.PointerType):
            convert = self.builder.ptrtoint
        elif element.width > self.element.width:
            convert = self.builder.zext
        else:
            convert = self.builder.trunc
        return self.wrap(convert(self.ir, lanes_of(element, self.width)))

    def view(self, element: IrType) -> Val:
        """The same bits in each lane, as another type."""
        return self.bitcast(lanes_of(element, self.width))

    def bitcast(self, type_: IrType) -> Val:
        return self.wrap(self.builder.bitcast(self.ir, type_))

    def spread(self, width: int) -> Val:
        """This one value in each of `width` lanes."""
        if width == 1:
            return self
        blank = ir.Constant(ir.VectorType(self.type, width), ir.Undefined)
        first = self.builder.insert_element(blank, self.ir, I32(0))
        zeros = ir.Constant(ir.VectorType(I32, width), None)
        return self.wrap(self.builder.shuffle_vector(first, blank, zeros))

    def lane(self, index: int) -> Val:
        if self.width == 1:
            return self
        return self.wrap(self.builder.extract_element(self.ir, I32(index)))

    def mask(self) -> Val:
        """These truth values as the low bits of one 64-bit integer."""
        return self.bitcast(ir.IntType(self.width)).to(I64)

    def intrinsic(self, name: str, *others: Operand, result: IrType = None) -> Val:
        """Call `llvm.NAME`, overloaded on this value's type and, if it differs, the result's."""
        operands = [self.ir, *(self.like(other).ir for other in others)]
        overloads = [self.type] if result is None else [result, self.type]
        full_name = ".".join(["llvm", name, *map(_mangle, overloads)])
        signature = ir.FunctionType(overloads[0], [operand.type for operand in operands])
        function = declare(self.builder.module, full_name, signature)
        return self.wrap(self.builder.call(function, operands))

    def at(self, index: Operand, element: IrType = I8) -> Val:
        """The address that lies `index` elements after this one."""
        if isinstance(index, int) and index == 0:
            return self
        offset = index.ir if isinstance(index, Val) else I64(index)
        return self.wrap(self.builder.gep(self.ir, [offset], source_etype=element))

    def load(self, type_: IrType) -> Val:
        return self.wrap(self.builder.load(self.ir, typ=type_, align=1))

    def store(self, value: Val) -> None:
        self.builder.store(value.ir, self.ir, align=1)

    def item(self, index: Operand, type_: IrType) -> Val:
        """An element of the array that this points to."""
        return self.at(index, type_).load(type_)


def constant(builder: Any, type_: IrType, number: int | float) -> Val:
    if isinstance(type_, ir.VectorType):
        lane = constant(builder, type_.element, number).ir
        return Val(builder, ir.Constant(type_, [lane] * type_.count))
    if isinstance(type_, ir.PointerType):
        return Val(builder, ir.Constant(type_, None))
    if type_ == I1:
        return Val(builder, ir.Constant(type_, bool(number)))
    return Val(builder, ir.Constant(type_, float(number) if type_ == F64 else int(number)))


def declare(module: Any, name: str, signature: IrType) -> Any:
    return module.globals.get(name) or ir.Function(module, signature, name)


def _mangle(type_: IrType) -> str:
    if isinstance(type_, ir.VectorType):
        return f"v{type_.count}{type_.element.intrinsic_name}"
    return str(type_.intrinsic_name)
