"""The lock that compiling holds, and what makes it safe to fork while another thread compiles.

A child has only the thread that forked, so a lock that another thread held would never be released,
and what it guarded would be half changed. A fork therefore waits until no compiler is at work.
"""

from __future__ import annotations

import logging  # noqa: F401  (see the end)
import os
import sys
import threading
from contextlib import ExitStack
from functools import cached_property

import llvmlite.binding as llvm

COMPILING = threading.RLock()
"""The lock that every compilation holds.

Take it before numba's lock or llvmlite's, and never wait for another thread while holding it.
"""

_held = ExitStack()


def _stop_compilers() -> None:
    """Take the locks of all compilers before a fork.

    The program may use numba or llvmlite itself, and any thread may free machine code.
    """
    _held.enter_context(COMPILING)
    if lock := getattr(sys.modules.get("numba.core.compiler_lock"), "global_compiler_lock", None):
        _held.enter_context(lock)
    _held.enter_context(llvm.ffi.lib._lock)


def _release_compilers() -> None:
    _held.pop_all().close()  # emptied first, for the next thread that forks


def _renew_property_locks() -> None:
    """Replace the lock that each `cached_property` holds while it computes, in Python 3.11."""
    modules = [each for name, each in sys.modules.items() if name.startswith("sexpr.") and each]
    classes = {each for home in modules for each in vars(home).values() if isinstance(each, type)}
    for owner in classes:
        for member in vars(owner).values():
            if isinstance(member, cached_property):
                vars(member)["lock"] = threading.RLock()


if sys.platform != "win32":
    # The latest hook runs first. That of `logging` takes a lock which numba needs to finish, so it
    # has to be older than this one.
    os.register_at_fork(
        before=_stop_compilers,
        after_in_parent=_release_compilers,
        after_in_child=_release_compilers,
    )
    if sys.version_info < (3, 12):
        os.register_at_fork(after_in_child=_renew_property_locks)
