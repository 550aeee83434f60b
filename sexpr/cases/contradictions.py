"""Finding cases that no program could all get right."""

from __future__ import annotations

import json
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from ..memory.columns import Column
from ..typed.expressions import Variable
from ..typed.problem import CheckedProblem, Measure

_ODD = np.uint64(0x9E3779B97F4A7C15)


def contradictions(
    checked: CheckedProblem, columns: Mapping[Variable, Column], tolerance: float | Column
) -> NDArray[np.intp]:
    """Pair each case with the first that has its inputs, where their outputs differ."""
    # With no inputs the cases differ by design, and an open-ended objective has no right answer.
    if not (columns and checked.inputs and checked.outputs) or checked.scoring.open_ended:
        return np.zeros((0, 2), np.intp)
    inputs = [_words(columns[variable]) for variable in checked.inputs]
    hashes = np.zeros(len(inputs[0]), np.uint64)
    for words in inputs:
        hashes = (hashes ^ hashes >> np.uint64(29) ^ words ^ words >> np.uint64(32)) * _ODD
    _, firsts, groups = np.unique(hashes, return_index=True, return_inverse=True)
    later = np.flatnonzero(firsts[groups] != np.arange(len(hashes)))
    first = firsts[groups[later]]

    margins = np.sqrt(np.broadcast_to(tolerance, len(hashes))) / checked.scoring.scale
    differ = np.zeros(len(later), bool)
    for output in checked.outputs:
        wanted = columns[output.variable]
        if wanted.dtype == np.float64 and checked.scoring.measure is not Measure.CUSTOM:
            differ |= np.abs(wanted[first] - wanted[later]) > margins[first] + margins[later]
        else:
            words = _words(wanted)
            differ |= words[first] != words[later]
    for words in inputs:
        differ &= words[first] == words[later]
    return np.column_stack([first, later])[differ]


def _words(column: Column) -> NDArray[np.uint64]:
    """A number for each value of a column, such that two are equal exactly where the values are."""
    if column.dtype == object:
        numbers: dict[str, int] = {}
        texts = map(json.dumps, column)  # which spells a tuple and a list alike
        return np.array([numbers.setdefault(text, len(numbers)) for text in texts], np.uint64)
    return column.view(np.uint64) if column.itemsize == 8 else column.astype(np.uint64)
