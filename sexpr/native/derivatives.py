"""Pure functions compiled to give their values and exact derivatives, a column at a time."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from llvmlite import ir
from numpy.typing import NDArray

from ..abi import DIFFERENTIATION, LANES
from ..jit.forking import COMPILING
from ..jit.machine_code import NativeCode
from ..lower.lanes.derivatives import Differentiable, lower_derivatives
from ..lower.module import room_to_recurse
from ..memory.addresses import address_of


class Derivatives:
    """The machine code of some functions. Kernels call `code`, and Python calls this object."""

    def __init__(self, functions: Sequence[Differentiable]) -> None:
        self.functions, module = functions, ir.Module()
        with COMPILING, room_to_recurse():
            lower_derivatives(module, functions)
        self.code = NativeCode(str(module))

    def __call__(self, number: int, *operands: NDArray[np.float64]) -> NDArray[np.float64]:
        """One function's values, then its derivative by each argument, on arrays of one shape."""
        function, shape, count = self.functions[number], operands[0].shape, operands[0].size
        padded = -(-count // LANES) * LANES
        columns = np.zeros((function.operands + 1 + function.arity, padded))
        for column, operand in zip(columns[: function.operands], operands, strict=True):
            column[:count] = operand.ravel()
        application = np.array([(number, padded, address_of(columns), padded)], DIFFERENTIATION)
        self.code.score(address_of(application))
        return columns[function.operands :, :count].reshape(1 + function.arity, *shape)
