"""Tasks that a Dask worker can receive even if it cannot run them.

A worker unpickles a task as it reads the scheduler's message. If that fails, as it does where this
package is missing, the worker drops out and the task waits for ever. So a task travels as bytes,
and is unpickled as its own first step, whose failure Dask reports.
"""

from __future__ import annotations

import pickle
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any

# Source text, since a function of ours needs the package, and bytecode the same version of Python.
_OPEN = "__import__('pickle').loads(task)(*uploads)"


def envelope(function: Callable[..., Any], uploads: Sequence[Any] = ()) -> tuple[Any, ...]:
    """What to submit to Dask to call a function on `uploads`, which are futures of `pickled`."""
    return eval, _OPEN, {"task": pickled(partial(_call, function)), "uploads": list(uploads)}


def pickled(value: object) -> bytes:
    """A value as Dask would send it, which allows lambdas and classes from `__main__`."""
    import cloudpickle

    return bytes(cloudpickle.dumps(value))


def _call(function: Callable[..., Any], *uploads: bytes) -> Any:
    return function(*map(_unpickled, uploads))


@lru_cache(maxsize=2)  # many tasks in a row share an upload
def _unpickled(upload: bytes) -> Any:
    return pickle.loads(upload)
