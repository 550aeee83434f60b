"""Native code written in Python: kernels, the structs that they work on, and a cache of both."""

from .coroutines import Steps, coroutine
from .kernels import kernel, when_compiling
from .structs import Array, Floats, Ints, Shorts, Singles, Struct

__all__ = [
    "Array",
    "Floats",
    "Ints",
    "Shorts",
    "Singles",
    "Steps",
    "Struct",
    "coroutine",
    "kernel",
    "when_compiling",
]
