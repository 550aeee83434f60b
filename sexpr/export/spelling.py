"""How names and values are written in Python."""

from __future__ import annotations

import builtins
import keyword
import math
import re
import unicodedata
from collections import ChainMap
from collections.abc import Hashable, Iterable

from ..builtins.registry import EXPORTED
from ..runtime import python as runtime
from ..types import ANY, Compound, Type, type_inside_any

METER = "self.meter"

_RESERVED = {*keyword.kwlist, *dir(builtins), *dir(runtime)}
_RESERVED |= {"self", "meter", "program", "error", "Run", "run", "item"}
_WORDS = {
    "+": "plus",
    "*": "times",
    "/": "over",
    "%": "ratio",
    "<": "less",
    ">": "more",
    "=": "same",
}


class Identifiers:
    """Gives each thing a Python name of its own, as like its name in the file as is safe."""

    def __init__(self, outer: Identifiers | None = None) -> None:
        self._names: ChainMap[Hashable, str] = outer._names.new_child() if outer else ChainMap()
        self._taken: ChainMap[str, int] = outer._taken.new_child() if outer else ChainMap()

    def of(self, thing: Hashable, name: str) -> str:
        if thing not in self._names:
            self._names[thing] = self.fresh(name)
        return self._names[thing]

    def claim(self, things: Iterable[tuple[Hashable, str]]) -> None:
        """Name first the things that can keep their names, so that none takes another's."""
        named = list(things)
        for thing, name in named:
            if _identifier(name) == name and name not in self._taken:
                self.of(thing, name)
        for thing, name in named:
            self.of(thing, name)

    def fresh(self, name: str) -> str:
        found = stem = _identifier(name)
        while found in self._taken:
            self._taken[stem] += 1
            found = f"{stem}_{self._taken[stem]}"
        self._taken[found] = 1
        return found


def _identifier(name: str) -> str:
    # Python reads identifiers in this normal form, so two that differ only before it would clash.
    text = unicodedata.normalize("NFKC", _WORDS.get(name, name))
    kept = "".join(letter if f"_{letter}".isidentifier() else "_" for letter in text)
    # In a class, Python changes a name that starts with two underscores. Loops here assign to one.
    is_plain = kept == name and name != "_" and not name.startswith("__")
    word = (name if is_plain else re.sub("_+", "_", kept).strip("_")) or "unnamed"
    word = word if word.isidentifier() else f"n_{word}"
    return f"{word}_" if word in _RESERVED or word in EXPORTED else word


def literal(value: object, type_: Type) -> str:
    if isinstance(value, tuple | list):
        if not isinstance(type_, Compound):
            held = type_inside_any(value)
            return f"Boxed('{held}', {literal(value, held)})"
        return type_.code_of_constant(literal(part, t) for t, part in type_.typed(value))
    if isinstance(value, float) and not math.isfinite(value):
        return f"({value})".replace("inf", "math.inf").replace("nan", "math.nan")
    return "None" if type_ == ANY and value is False else f"({value!r})"
