"""From arrays to addresses, and back. Whoever hands out an address keeps its array alive."""

import ctypes
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

_ALL_THAT_FOLLOWS = ctypes.c_char * 2**48  # one type, as making one for each size is slow


def address_of(array: NDArray[Any]) -> int:
    return int(array.ctypes.data)


def array_at(address: int, dtype: DTypeLike, count: int) -> NDArray[Any]:
    """A view of memory that something else owns."""
    memory: Any = _ALL_THAT_FOLLOWS.from_address(int(address))
    return np.frombuffer(memory, dtype, count)
