"""Searches for programs: `run(problem, strategy)`. `registry` lists the public names."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

from .migration import alias_moved_modules as _alias_moved_modules

_alias_moved_modules(__name__)

if TYPE_CHECKING:
    from .registry import *  # noqa: F403
else:

    def __dir__():
        return [name for name in vars(import_module(f"{__name__}.registry")) if name[0] != "_"]

    def __getattr__(name):
        if name == "__all__":
            return __dir__()
        # `from . import submodule` asks here first, and must not import all the rest.
        if name[:1].isalpha() and not find_spec(f"{__name__}.{name}") and name in __dir__():
            globals()[name] = getattr(import_module(f"{__name__}.registry"), name)
            return globals()[name]
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
