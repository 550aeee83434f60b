"""Compiling kernels in a second process, which leaves them in the cache for this one.

numba holds the GIL, so a thread would not help. If the process fails, that costs only time.
"""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress

from sexpr.jit import object_cache

_PROGRAM = "import pkgutil, sys; [pkgutil.resolve_name(name).address for name in sys.argv[1:]]"
_PATIENCE = 60.0


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


@contextmanager
def compiling_aside(kernels: Iterable[Callable[..., object]]) -> Iterator[None]:
    """Compile them while the `with` block runs, and then wait for the rest."""
    names = [f"{each.__module__}:{each.__qualname__}" for each in kernels]
    is_python = not getattr(sys, "frozen", False)  # or the executable is somebody's application
    if not (names and is_python and usable_cores() > 1 and object_cache.is_writable()):
        yield
        return
    with ExitStack() as cleanup:
        process = None
        with suppress(OSError):
            process = subprocess.Popen(
                [sys.executable, "-P", "-c", _PROGRAM, *names],
                env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
            cleanup.enter_context(process)
            cleanup.callback(process.kill)
        yield
        if process:
            with suppress(subprocess.TimeoutExpired):
                process.wait(_PATIENCE)
