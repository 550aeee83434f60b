"""Saving what a strategy in Python remembers, as data that can name no code.

It is pickled, which keeps shared and circular references. But only the containers listed here can
be written or read, so loading never imports or calls anything else.
"""

from __future__ import annotations

import io
import pickle
from collections import Counter, OrderedDict, defaultdict, deque
from types import BuiltinFunctionType, FunctionType
from typing import Any

import numpy as np

from sexpr import Cause, Error, Node, Problem, Program, Score

from ..engine.archive import Scored

_PROTOCOL = 4


def _score(*fields: Any) -> Score:
    return Score(*fields)


_KINDS: list[Any] = [
    *(bool, bytearray, complex, dict, float, int, list, range, set, str, tuple),
    *(Counter, OrderedDict, defaultdict, deque),
    *(Cause, Node, Program, Scored, _score),
    *(np.dtype, np.ndarray),
    *(sample.__reduce_ex__(_PROTOCOL)[0] for sample in (np.zeros(0), np.float64())),
]
_ALLOWED = {(each.__module__, each.__qualname__): each for each in _KINDS}


class Unsaveable(Exception):
    """The memory holds something of the kind that this names."""


def dump(memory: object, problem: Problem) -> bytes:
    class Writer(pickle.Pickler):
        def persistent_id(self, value: object) -> str | None:
            return "problem" if isinstance(value, Problem) else None

        def reducer_override(self, value: Any) -> Any:
            if type(value) is Program:
                return Program, (problem, *problem.adopt(value).code)
            if type(value) is Score:
                return _score, tuple(value.__getstate__().values())
            is_code = isinstance(value, type | FunctionType | BuiltinFunctionType)
            named = value if is_code else type(value)
            if not (isinstance(value, np.dtype | np.generic) or _is_allowed(named)):
                raise Unsaveable(named.__name__)
            return NotImplemented

    data = io.BytesIO()
    Writer(data, _PROTOCOL).dump(memory)
    return data.getvalue()


def load(data: bytes, problem: Problem) -> Any:
    class Reader(pickle.Unpickler):
        def persistent_load(self, _: object) -> Problem:
            return problem

        def find_class(self, module: str, name: str) -> Any:
            if (module, name) not in _ALLOWED:
                raise Error(f"the saved state is damaged: it names {module}.{name}")
            return _ALLOWED[module, name]

    return Reader(io.BytesIO(data)).load()


def _is_allowed(named: Any) -> bool:
    return _ALLOWED.get((named.__module__, named.__qualname__)) is named
