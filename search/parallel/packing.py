"""A search's arrays as bytes: a line of JSON that lists them, and then their contents.

There are a hundred or more, mostly of one word, for which numpy's own archives are slow.
"""

import json
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray


def pack(arrays: Mapping[str, NDArray[Any]]) -> bytes:
    index = {
        name: (array.dtype.descr if array.dtype.names else array.dtype.str, array.shape)
        for name, array in arrays.items()
    }
    contents = (array.tobytes() for array in arrays.values())
    return b"".join([json.dumps(index).encode(), b"\n", *contents])


def unpack(data: bytes) -> dict[str, NDArray[Any]]:
    arrays, offset = {}, data.index(b"\n") + 1
    for name, (layout, shape) in json.loads(data[:offset]).items():
        dtype = np.lib.format.descr_to_dtype(layout)
        arrays[name] = np.frombuffer(data, dtype, math.prod(shape), offset).reshape(shape)
        offset += arrays[name].nbytes
    return arrays
