"""How names, values and builtins are written in Python."""

from __future__ import annotations

import builtins
import keyword
import math
import re
import unicodedata
from collections import ChainMap
from collections.abc import Hashable, Iterable

from ..typed.expressions import Apply
from ..typed.types import (
    ANY,
    BOOL,
    FLOAT,
    INT,
    STRING,
    Distinct,
    Type,
    Vector,
    erase,
    type_inside_any,
)
from . import runtime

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
    return f"{word}_" if word in _RESERVED else word


def literal(value: object, type_: Type) -> str:
    if isinstance(value, tuple | list):
        if not isinstance(type_, Vector):
            held = type_inside_any(value)
            return f"Boxed('{held}', {literal(value, held)})"
        return f"({''.join(f'{literal(item, type_.element)}, ' for item in value)})"
    if isinstance(value, float) and not math.isfinite(value):
        return f"({value})".replace("inf", "math.inf").replace("nan", "math.nan")
    return "None" if type_ == ANY and value is False else f"({value!r})"


def from_caller(code: str, type_: Type, container: str = "list") -> str:
    """Code that takes a caller's value as this type. Its vectors are copied into `container`s."""
    match type_:
        case Distinct(base=base, members=()):
            return from_caller(code, base, container)
        case Distinct(members=members):
            return f"member_number({code}, {members!r})"
        case Vector(element):
            items = f"[{from_caller('item', element, container)} for item in {code}]"
            return items if container == "list" else f"{container}({items})"
    forms: dict[Type, str] = {BOOL: "bool({})", INT: "whole({})", FLOAT: "float({})"}
    return (forms | {ANY: f"boxed({{}}, {container})"}).get(type_, "{}").format(code)


def to_caller(code: str, type_: Type) -> str:
    match type_:
        case Distinct(base=base, members=()):
            return to_caller(code, base)
        case Distinct(members=members):
            return f"member_name({code}, {members!r})"
        case Vector(element):
            return f"[{to_caller('item', element)} for item in {code}]"
    return f"plain({code})" if erase(type_) == ANY else code


WRAPPING = ("+", "-", "*", "neg", "abs", "shift-left", "shift-right")
"""On Ints, the builtins whose Python forms can leave 64 bits."""
MODULAR = ("+", "-", "*", "neg")
"""Those that give the same result, once wrapped, whether or not their operands were."""

_INFIX = {name: name for name in ("+", "-", "*", "<", "<=", ">", ">=", "!=")}
_INFIX |= {"=": "==", "xor": "^", "bit-and": "&", "bit-or": "|", "bit-xor": "^"}

_FORMS: dict[str, str | dict[Type, str]] = {
    **{name: f"({{}} {operator} {{}})" for name, operator in _INFIX.items()},
    **{name: f"{name}({{}})" for name in ("abs", "float", "floor", "sqrt", "exp", "log")},
    **{name: f"{name}({{}})" for name in ("sin", "cos", "tan", "tanh")},
    "/": {INT: "quotient({}, {})", FLOAT: "divide({}, {})"},
    "%": {INT: "protected_quotient({}, {})", FLOAT: "protected_divide({}, {})"},
    "mod": {INT: "modulo({}, {})", FLOAT: "remainder({}, {})"},
    "min": {INT: "min({}, {})", FLOAT: "minimum({}, {})"},
    "max": {INT: "max({}, {})", FLOAT: "maximum({}, {})"},
    "int": {INT: "{}", FLOAT: "truncate({})"},
    "neg": "(-{})",
    "pow": "power({}, {})",
    "not": "(not {})",
    "bit-not": "(~{})",
    "shift-left": "({} << {} % 64)",
    "shift-right": "({} % 2**64 >> {} % 64)",
    "length": "len({})",
    "index?": "is_index({}, {})",
    "ref": "ref({}, {})",
    "put!": "put({}, {}, {})",
    "swap!": "swap_items({}, {}, {})",
    "pop!": "pop({})",
    "push!": f"push({METER}, {{}}, {{}})",
    "make-vector": f"make_vector({METER}, {{}}, {{}})",
    "copy": f"copy({METER}, {{}})",
    "slice": f"sliced({METER}, {{}}, {{}}, {{}})",
    "sort": f"new_vector({METER}, sorted({{}}, key=rank))",
}


def builtin_form(apply: Apply) -> str:
    """The code of a builtin, with `{}` for each argument. An Int result may yet need wrapping."""
    name, first = builtin_name(apply), apply.builtin.parameters[0]
    if name in ("=", "!=") and first not in (BOOL, INT, FLOAT):
        return f"({'not ' * (name == '!=')}equal({METER}, {{}}, {{}}))"
    if name == "ref" and first == STRING:
        return "ord(ref({}, {}))"
    form = _FORMS[name]
    return form if isinstance(form, str) else form[first]


def builtin_name(apply: Apply) -> str:
    """Its name, except that `-` of one argument is `neg`."""
    name = apply.builtin.name
    return "neg" if name == "-" and len(apply.arguments) == 1 else name
