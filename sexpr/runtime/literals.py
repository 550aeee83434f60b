"""Values known at load, as constants of generated code."""

from __future__ import annotations

from typing import Any

import numpy as np
from llvmlite import ir

from ..abi import word_of
from ..emit.code import Module, constant_bytes, constant_data
from ..emit.values import I64, PTR
from ..typed.types import ANY, BOOL, Type, Value, type_inside_any
from .cells import (
    CELL_TYPE,
    PLAIN_DTYPES,
    READ_ONLY,
    element_of,
    ir_type,
    tag_of,
)


class Literals:
    """The constants of one module. A vector is laid out once, however often it is named."""

    def __init__(self, module: Module) -> None:
        self._module = module
        self._vectors: dict[tuple[int, Type], tuple[Value, Any]] = {}

    def constant(self, value: Any, type_: Type) -> Any:
        if type_ == ANY:
            return self.cell(value, type_inside_any(value))
        if type_ in PLAIN_DTYPES:
            return ir.Constant(ir_type(type_), PLAIN_DTYPES[type_](value).item())
        if (key := (id(value), type_)) not in self._vectors:
            self._vectors[key] = value, self._vector(value, element_of(type_))
        return self._vectors[key][1]

    def cell(self, value: Any, type_: Type) -> Any:
        if type_ in (ANY, BOOL):
            type_ = type_inside_any(value)
        if type_ in PLAIN_DTYPES:
            word = I64(word_of(value))
        else:
            word = ir.FormattedConstant(I64, f"ptrtoint (ptr {self.constant(value, type_)} to i64)")
        return ir.Constant(CELL_TYPE, [word, I64(tag_of(type_))])

    def _vector(self, value: Any, element: Type) -> Any:
        items = [*map(ord, value)] if isinstance(value, str) else value
        if element in PLAIN_DTYPES:
            data = constant_bytes(self._module, np.array(items, PLAIN_DTYPES[element]).tobytes())
        else:
            constants = [self.constant(item, element) for item in items]
            array = ir.Constant(ir.ArrayType(ir_type(element), len(items)), constants)
            data = constant_data(self._module, array)
        header = ir.LiteralStructType([I64, I64, PTR])
        return constant_data(self._module, header([I64(len(items)), I64(READ_ONLY), data]))
