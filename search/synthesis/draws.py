"""Many random numbers at once, for the parts of a search that are written in Python."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from ..jit import Ints, kernel
from ..numeric.random import Random, below


def draws(rng: Random, count: int) -> NDArray[np.int64]:
    """Numbers from 0 up to 2⁶²."""
    numbers = np.empty(count, np.int64)
    _fill(rng, numbers, count)
    return numbers


def shuffled(rng: Random, count: int) -> NDArray[np.int64]:
    return np.argsort(draws(rng, count), kind="stable")


@kernel
def _fill(rng: Random, numbers: Ints, count: int) -> None:
    for index in range(count):
        numbers[index] = below(rng, 1 << 62)
