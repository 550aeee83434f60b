"""Values known at load, as constants of generated code."""

from __future__ import annotations

from typing import Any

import numpy as np
from llvmlite import ir

from ..abi import word_of
from ..emit.code import Module, constant_bytes, constant_data
from ..emit.values import I64, PTR
from ..types import ANY, BOOL, Reference, Scalar, Type, Value, type_inside_any
from ..types.layout import READ_ONLY
from .cells import CELL_TYPE, ir_type


class Literals:
    """The constants of one module. A vector is laid out once, however often it is named."""

    def __init__(self, module: Module) -> None:
        self._module = module
        self._references: dict[tuple[int, Type], tuple[Value, Any]] = {}

    def constant(self, value: Any, type_: Type) -> Any:
        if type_ == ANY:
            return self.cell(value, type_inside_any(value))
        if not isinstance(type_, Reference):
            return ir.Constant(ir_type(type_), type_.dtype.type(value).item())
        if (key := (id(value), type_)) not in self._references:
            self._references[key] = value, self._header([*type_.to_elements(value)], type_.element)
        return self._references[key][1]

    def cell(self, value: Any, type_: Type) -> Any:
        if type_ in (ANY, BOOL):
            type_ = type_inside_any(value)
        if isinstance(type_, Scalar):
            word = I64(word_of(value))
        else:
            word = ir.FormattedConstant(I64, f"ptrtoint (ptr {self.constant(value, type_)} to i64)")
        return ir.Constant(CELL_TYPE, [word, I64(type_.tag)])

    def _header(self, items: list[Value], element: Type) -> Any:
        if isinstance(element, Scalar):
            data = constant_bytes(self._module, np.array(items, element.dtype).tobytes())
        else:
            constants = [self.constant(item, element) for item in items]
            array = ir.Constant(ir.ArrayType(ir_type(element), len(items)), constants)
            data = constant_data(self._module, array)
        header = ir.LiteralStructType([I64, I64, PTR])
        return constant_data(self._module, header([I64(len(items)), I64(READ_ONLY), data]))
