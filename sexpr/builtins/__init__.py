"""The builtins that bodies call. Importing a group registers it."""

from . import bits, division, functions, logic, numbers, random, vectors
from .registry import BUILTINS, Effect, Overload, Trait

__all__ = [
    "BUILTINS",
    "Effect",
    "Overload",
    "Trait",
    "bits",
    "division",
    "functions",
    "logic",
    "numbers",
    "random",
    "vectors",
]
