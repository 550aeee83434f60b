"""Keeping the LLVM text of large jobs, since writing it takes longer than loading their code.

The text is kept under a digest of the job and of the compiler's files. A job that uses a builtin or
a type from outside this package has no digest, and is lowered each time.
"""

from __future__ import annotations

import hashlib
import io
import pickle
from functools import partial
from pathlib import Path
from typing import Any

import llvmlite

from ..builtins import Overload
from ..collector import collector_paused
from ..jit import object_cache
from ..jit.forking import COMPILING
from ..lower.facts import Facts
from ..lower.job import Job
from ..lower.module import lower
from ..lower.scalar.driver import scalar_regions
from ..lower.scratch import Regions
from ..lower.shape import Shape
from ..syntax.source import Span
from ..typed.texts import Texts
from ..typed.vocabulary import Sort

_FUNCTIONS_WORTH_KEEPING = 40
_KNOWN_MODULES = {"sexpr", "builtins", "_operator", "copyreg"}

# Taken on import, since the files may be replaced while this process runs.
_COMPILER = [
    (str(path), status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    for folder in sorted(Path(__file__).parents[1].iterdir())
    if folder.name != "search"
    for path in sorted([folder] if folder.suffix == ".py" else folder.rglob("*.py"))
    for status in [path.stat()]
]


@collector_paused()
def lowered_text(facts: Facts, shape: Shape, width: int) -> tuple[str, Regions]:
    """The job's module as text, and the regions of the scratch that it needs."""
    is_large = shape is Shape.SCALAR and len(facts.functions) >= _FUNCTIONS_WORTH_KEEPING
    name = _digest(facts.job) if is_large else None
    if name and (kept := object_cache.fetch(name)):
        frame_bytes, text = kept.decode().split("\n", 1)
        return text, scalar_regions(facts, int(frame_bytes))
    with COMPILING:
        lowered = lower(facts, shape, width)
    text = str(lowered.module)
    if name:
        object_cache.keep(name, f"{lowered.frame_bytes}\n{text}".encode())
    return text, lowered.regions


def _digest(job: Job) -> str | None:
    description = io.BytesIO()
    try:
        _Describer(description).dump((llvmlite.__version__, _COMPILER, job))
    except (pickle.PicklingError, RecursionError):
        return None
    return hashlib.sha256(description.getvalue()).hexdigest()


class _Describer(pickle.Pickler):
    """Writes all of a job that its code depends on. Nothing ever reads that back."""

    def reducer_override(self, value: Any) -> Any:
        match value:
            case Span() | Texts():
                return tuple, ()
            case Sort():  # the order of a set differs between processes
                return tuple, ((value.branch, value.type, sorted(map(repr, value.bound))),)
            case Overload():
                emit = value.emit.func if isinstance(value.emit, partial) else value.emit
                _require_known(emit)
                signature = value.name, value.parameters, value.result, value.effects, value.folds
                return tuple, ((*signature, emit.__module__, emit.__qualname__),)
        _require_known(value)
        return NotImplemented


def _require_known(value: object) -> None:
    home = getattr(value, "__module__", None) or type(value).__module__
    if home.partition(".")[0] not in _KNOWN_MODULES:
        raise pickle.PicklingError
