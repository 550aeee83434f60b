"""Reading a constant vector in lanes, each at an index of its own."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...emit.code import Code, Var
from ...emit.values import I32, I64, Val, lanes_of
from ...runtime.cells import byte_size, ir_type
from ...typed.expressions import Literal


class _Element(NamedTuple):
    value: Val


class ConstantVector:
    """As much of `runtime.vectors.Elements` as the builtins that inspect a vector use.

    `require` is given, for each lane, whether its index is in range.
    """

    def __init__(
        self, code: Code, vector: Literal, width: int, require: Callable[[Val], None]
    ) -> None:
        [element] = vector.type.arguments
        self._code, self._require, self._type = code, require, ir_type(element)
        self._elements = np.array(vector.value, element.dtype)
        self.length = code.constant(len(self._elements), lanes_of(I64, width))

    def checked(self, index: Val) -> _Element:
        code, is_within = self._code, index.below(self.length)
        self._require(is_within)
        offsets = is_within.select(index, 0) * byte_size(self._type)
        first, lanes = code.table(self._elements), code.zero(lanes_of(self._type, index.width))
        for lane in range(index.width):
            element = Var(first.at(offsets.lane(lane)), self._type).value
            lanes = lanes.wrap(code.builder.insert_element(lanes.ir, element.ir, I32(lane)))
        return _Element(lanes)
