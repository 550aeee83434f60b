"""Lowering one job, in the shape that suits it.

    Job ─ Facts ─ choose_shape ─┬─ scalar/  a case at a time       ─┬─→ int64 score(Request *)
                                └─ lanes/   blocks of words or bits ─┘

Every shape gives the same results, bit for bit. The code allocates nothing and keeps no state: it
writes only to the request, to the outputs that this names, and to the regions of the scratch.
"""

from __future__ import annotations

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from llvmlite import ir

from ..abi import LANES
from ..emit.code import Module
from .facts import Facts
from .lanes.driver import lower_lanes
from .scalar.driver import lower_scalar, scalar_regions
from .scratch import Regions
from .shape import Shape

_PYTHON_FRAMES = 10_000
_lock = threading.Lock()


class Lowered(NamedTuple):
    module: Module
    """The LLVM module, which exports `score`."""
    regions: Regions
    frame_bytes: int = 0
    """The largest frame of a scalar job: all that its regions need to know of its code."""


def lower(facts: Facts, shape: Shape, width: int = LANES) -> Lowered:
    module = ir.Module()
    with room_to_recurse():
        if shape is Shape.SCALAR:
            frame_bytes = lower_scalar(module, facts)
            return Lowered(module, scalar_regions(facts, frame_bytes), frame_bytes)
        return Lowered(module, lower_lanes(module, facts, width, packed=shape is Shape.BITS))


@contextmanager
def room_to_recurse() -> Iterator[None]:
    """Raise the recursion limit, as inlining nests bodies. These frames use no native stack."""
    with _lock:
        limit = sys.getrecursionlimit()
        sys.setrecursionlimit(limit + _PYTHON_FRAMES)
        try:
            yield
        finally:
            sys.setrecursionlimit(limit)
