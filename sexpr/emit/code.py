"""Functions, variables, records and control flow in generated code."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir

from ..errors import Error
from .values import F64, I1, I8, I64, PTR, VOID, IrType, Operand, Val, constant, declare

Block: TypeAlias = Any
Module: TypeAlias = Any
IrFunction: TypeAlias = Any

_LIKELY, _UNLIKELY = [2000, 1], [1, 2000]
_FEW_CASES = 24

# LLVM's time grows faster than its input, and it cannot be interrupted.
MAX_INSTRUCTIONS = 60_000  # in a module
MAX_LOOPS, MAX_BRANCHES = 400, 2_500  # in a function


def too_large(limit: str) -> Error:
    return Error(f"too large to compile: with helpers inlined, the bodies have more than {limit}")


class _Builder(ir.IRBuilder):  # type: ignore[misc]
    """An IR builder that refuses to write more than MAX_INSTRUCTIONS into a module."""

    def _insert(self, instruction: Any) -> None:
        module = self.module
        module.instructions = getattr(module, "instructions", 0) + 1
        if module.instructions > MAX_INSTRUCTIONS:
            raise too_large(f"{MAX_INSTRUCTIONS:,} instructions")
        super()._insert(instruction)


class Var:
    """A place that holds one value. LLVM keeps a local one in a register."""

    def __init__(self, address: Val, type_: IrType) -> None:
        self.address = address
        self.type = type_

    @property
    def value(self) -> Val:
        if self.type == I1:  # memory holds whole bytes
            return self.address.load(I8).ne(0)
        return self.address.load(self.type)

    @value.setter
    def value(self, value: Operand) -> None:
        if not isinstance(value, Val):
            value = constant(self.address.builder, self.type, value)
        self.address.store(value.to(I8) if self.type == I1 else value)


class Struct:
    """A record in memory, laid out by a numpy dtype of integers and doubles."""

    def __init__(self, address: Val, layout: np.dtype[Any]) -> None:
        self.address = address
        self.layout = layout

    def __getitem__(self, name: str) -> Val:
        return self.field(name).value

    def __setitem__(self, name: str, value: Operand) -> None:
        if isinstance(value, Val) and isinstance(value.type, ir.PointerType):
            value = value.to(I64)
        self.field(name).value = value

    def field(self, name: str, index: Operand = 0) -> Var:
        """The field, or one element of a field that is an array."""
        assert self.layout.fields is not None
        dtype, offset = self.layout.fields[name][:2]
        type_ = F64 if dtype.base.kind == "f" else ir.IntType(8 * dtype.base.itemsize)
        return Var(self.address.at(offset + index * dtype.base.itemsize), type_)

    def pointer(self, name: str) -> Val:
        return self.field(name).address.load(PTR)

    def record(self, name: str, layout: np.dtype[Any]) -> Struct:
        """The record whose address the field holds."""
        return Struct(self.pointer(name), layout)

    def at(self, index: Operand) -> Struct:
        """The record that lies `index` places after this one in an array."""
        return Struct(self.address.at(index * self.layout.itemsize), self.layout)


class Code:
    """One function being written. What follows a jump lands in a block that nothing reaches."""

    def __init__(
        self,
        module: Module,
        name: str,
        result: IrType,
        parameters: Sequence[IrType],
        *attributes: str,
        exported: bool = False,
    ) -> None:
        self.module = module
        self.function = ir.Function(module, ir.FunctionType(result, parameters), name)
        self.function.linkage = "" if exported else "internal"
        for attribute in ("nounwind", *attributes):
            self.function.attributes.add(attribute)
        self._locals = ir.IRBuilder(self.block())
        self.builder = _Builder(self.block())
        self._locals.position_before(self._locals.branch(self.builder.block))
        self._widest_switch = self._loops = self._branches = 0
        self.arguments = [Val(self.builder, argument) for argument in self.function.args]

    def __enter__(self) -> Code:
        return self

    def __exit__(self, *_: object) -> None:
        if 0 < self._widest_switch <= _FEW_CASES:
            # Processors predict a few comparisons better than one indirect jump.
            set.add(self.function.attributes, '"no-jump-tables"="true"')  # unknown to llvmlite
        for block in self.function.blocks:
            if not block.is_terminated:
                ir.IRBuilder(block).unreachable()

    def constant(self, number: Operand, type_: IrType = I64) -> Val:
        return number if isinstance(number, Val) else constant(self.builder, type_, number)

    def zero(self, type_: IrType) -> Val:
        return Val(self.builder, ir.Constant(type_, None))

    def local(self, type_: IrType) -> Var:
        address = self._locals.alloca(I8 if type_ == I1 else type_)
        address.type = PTR  # llvmlite would give it a typed pointer
        return Var(Val(self.builder, address), type_)

    def variable(self, initial: Operand) -> Var:
        initial = self.constant(initial)
        variable = self.local(initial.type)
        variable.value = initial
        return variable

    def table(self, numbers: np.ndarray[Any, Any]) -> Val:
        """The address of a constant copy of an array. A module holds equal arrays once."""
        tables = self.module.tables = getattr(self.module, "tables", {})
        if (content := numbers.tobytes()) not in tables:
            tables[content] = constant_bytes(self.module, content)
        return Val(self.builder, tables[content])

    def call(self, function: IrFunction, *arguments: Operand) -> Val:
        typed = zip(arguments, function.function_type.args, strict=True)
        values = [self.constant(argument, type_).ir for argument, type_ in typed]
        return Val(self.builder, self.builder.call(function, values))

    def copy(self, target: Val, source: Val, size: Operand) -> None:
        signature = ir.FunctionType(VOID, [PTR, PTR, I64, I1])
        self.call(declare(self.module, "llvm.memcpy.p0.p0.i64", signature), target, source, size, 0)

    def block(self) -> Block:
        return self.function.append_basic_block()

    def enter(self, block: Block) -> None:
        """Write in `block` from here on, falling into it."""
        self.builder.branch(block)
        self.move_to(block)

    def move_to(self, block: Block) -> None:
        self.builder.position_at_end(block)

    def jump(self, block: Block) -> None:
        self.builder.branch(block)
        self.move_to(self.block())

    def jump_if(self, condition: Val, block: Block, *, likely: bool | None = None) -> None:
        self._branches += 1
        if self._branches > MAX_BRANCHES:
            raise too_large(f"{MAX_BRANCHES:,} tests and checks")
        otherwise = self.block()
        branch = self.builder.cbranch(condition.ir, block, otherwise)
        if likely is not None:
            branch.set_weights(_LIKELY if likely else _UNLIKELY)
        self.move_to(otherwise)

    def switch(self, key: Val, blocks: Mapping[int, Block]) -> None:
        """Jump to the block of `key`, which must have one."""
        self._widest_switch = max(self._widest_switch, len(blocks))
        impossible = self.block()
        switch = self.builder.switch(key.ir, impossible)
        for number, block in blocks.items():
            switch.add_case(key.type(number), block)
        self.move_to(self.block())

    def give(self, value: Operand | None = None) -> None:
        if value is None:
            self.builder.ret_void()
        else:
            self.builder.ret(self.constant(value, self.function.function_type.return_type).ir)
        self.move_to(self.block())

    @contextmanager
    def when(self, condition: Val, *, likely: bool | None = None) -> Iterator[None]:
        after = self.block()
        self.jump_if(~condition, after, likely=None if likely is None else not likely)
        yield
        self.enter(after)

    @contextmanager
    def loop(self) -> Iterator[Block]:
        """Repeat the `with` block until it jumps to the block that this gives."""
        self._loops += 1
        if self._loops > MAX_LOOPS:
            raise too_large(f"{MAX_LOOPS} loops")
        top, after = self.block(), self.block()
        self.enter(top)
        yield after
        self.builder.branch(top)
        self.move_to(after)

    @contextmanager
    def count(
        self, start: Operand, stop: Operand, step: int = 1, *, at_least_once: bool = False
    ) -> Iterator[Val]:
        """Repeat the `with` block as `for index in range(start, stop, step)` would."""
        counter = self.variable(start)
        is_past = Val.__ge__ if step > 0 else Val.__le__
        with self.loop() as done:
            index = counter.value
            if not at_least_once:
                self.jump_if(is_past(index, stop), done)
            yield index
            counter.value = index + step
            if at_least_once:
                self.jump_if(is_past(counter.value, stop), done)


def routine(
    result: IrType, *parameters: IrType, attributes: Sequence[str] = ()
) -> Callable[[Callable[..., None]], Callable[..., Val]]:
    """Turn `write(code, *arguments)` into a call of a function that a module holds once."""

    def decorate(write: Callable[..., None]) -> Callable[..., Val]:
        def call(caller: Code, *arguments: Operand) -> Val:
            name = f"{write.__module__}.{write.__name__}"
            if name not in caller.module.globals:
                with Code(caller.module, name, result, parameters, *attributes) as code:
                    write(code, *code.arguments)
            return caller.call(caller.module.globals[name], *arguments)

        return call

    return decorate


def constant_data(module: Module, initializer: Any) -> Any:
    """The address of a read-only global."""
    data = ir.GlobalVariable(module, initializer.type, module.get_unique_name("data"))
    data.initializer = initializer
    data.global_constant = True
    data.linkage = "private"
    data.align = 8
    return ir.FormattedConstant(PTR, data.get_reference())


def constant_bytes(module: Module, content: bytes) -> Any:
    return constant_data(module, ir.Constant(ir.ArrayType(I8, len(content)), bytearray(content)))
