"""The builtins that bodies call. Importing a group registers it."""

from . import bits, characters, division, functions, logic, numbers, pairs, random, strings, vectors
from .registry import BUILTINS, Algebra, Effect, Overload, Trait

__all__ = [
    "BUILTINS",
    "Algebra",
    "Effect",
    "Overload",
    "Trait",
    "bits",
    "characters",
    "division",
    "functions",
    "logic",
    "numbers",
    "pairs",
    "random",
    "strings",
    "vectors",
]
