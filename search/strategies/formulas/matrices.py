"""Small symmetric matrices, and the sweep operator that does least squares on them."""

from __future__ import annotations

import numpy as np

from ...jit import Floats, Struct, kernel


class Matrix(Struct):
    """A small square matrix."""

    cells: Floats
    stride: int

    def __init__(self, largest: int) -> None:
        super().__init__(cells=np.zeros(largest * largest), stride=largest)


@kernel
def at(matrix: Matrix, row: int, column: int) -> float:
    return matrix.cells[row * matrix.stride + column]


@kernel
def set_both(matrix: Matrix, row: int, column: int, value: float) -> None:
    matrix.cells[row * matrix.stride + column] = matrix.cells[column * matrix.stride + row] = value


@kernel
def sweep(matrix: Matrix, order: int, pivot: int) -> None:
    """Bring a column into a regression, or take it out again (Goodnight 1979).

    Begin with the dot products of the columns and, last, the target. The last row then always
    holds the coefficients of the swept columns, and ends with the sum of squared residuals.
    """
    cells, stride = matrix.cells, matrix.stride
    inverse = 1.0 / at(matrix, pivot, pivot)
    for row in range(order):
        if row != pivot:
            factor = cells[row * stride + pivot] * inverse
            for column in range(order):
                if column != pivot:
                    cells[row * stride + column] -= factor * cells[pivot * stride + column]
    for row in range(order):
        set_both(matrix, row, pivot, at(matrix, row, pivot) * abs(inverse))
    set_both(matrix, pivot, pivot, -inverse)
