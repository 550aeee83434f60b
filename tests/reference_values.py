"""The plain evaluator's values, its limits, and its builtins."""

import contextlib
import ctypes
import math
import operator
from typing import NamedTuple

from sexpr.errors import Cause, Fault
from sexpr.types import ANY, BOOL, FLOAT, INT, STRING, UNIT, Pair, Vector
from tests.elementary.kernels import kernel

DEEPEST = 64
ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class Boxed(NamedTuple):
    """An Any other than nil, which is None."""

    type: object
    value: object


class ReadOnly(list):
    pass


class Both(list):
    """A pair."""


def box(value, type_):
    return None if value is None or value is False else Boxed(type_, value)


def from_python(value, type_, writable):
    if type_ == ANY:
        held = _type_of(value)
        return box(from_python(value, held, writable), held)
    if isinstance(type_, Pair):
        return Both(map(from_python, value, type_.arguments, [writable] * 2))
    if isinstance(type_, Vector):
        items = [from_python(item, type_.element, writable) for item in value]
        return items if writable else ReadOnly(items)
    return value


def _type_of(value):
    if isinstance(value, list | tuple):
        shown = {_type_of(item) for item in value} or {INT}
        return getattr(value, "type", Vector(shown.pop() if len(shown) == 1 else ANY))
    return {bool: BOOL, int: INT, float: FLOAT, str: STRING, type(None): UNIT}[type(value)]


def to_python(value, depth=0):
    if isinstance(value, Boxed):
        return to_python(value.value, depth)
    if not isinstance(value, list):
        return value
    _require(depth < DEEPEST, Cause.RECURSION)
    return (tuple if isinstance(value, Both) else list)(to_python(x, depth + 1) for x in value)


class Meter:
    """What a case has spent."""

    def __init__(self, limits):
        self.limits = limits
        self.steps = self.memory = self.braked_tests = self.active_calls = self.calls = 0

    def step(self, count=1):
        self.steps += count
        if self.steps > self.limits.steps:
            raise Fault(Cause.STEPS)

    def allocate(self, length):
        self.memory += max(1, length)
        if self.memory > self.limits.memory:
            raise Fault(Cause.MEMORY)
        self.step(length)

    def vector(self, items):
        self.allocate(len(items))
        return list(items)

    def may_test(self, tests):
        if tests >= self.limits.loop or self.braked_tests >= self.limits.loops:
            return False
        self.braked_tests += 1
        return True

    @contextlib.contextmanager
    def call(self, recursive):
        self.step()
        self.active_calls += recursive
        self.calls = max(self.calls, self.active_calls)
        if self.calls > self.limits.calls:
            raise Fault(Cause.RECURSION)
        try:
            yield
        finally:
            self.active_calls -= recursive


def wrap(value):
    return (value + 2**63) % 2**64 - 2**63 if type(value) is int else value


def _divide(a, b):
    if isinstance(a, int):
        return a // b if b else 0
    return a / b if b else a * math.copysign(math.inf, b)


def _modulo(a, b):
    if b == 0:
        return a if isinstance(a, int) else math.nan
    return a % b


def _extreme(choose):
    return lambda a, b: math.nan if a != a or b != b else choose(a, b, key=_rank)


def _rank(x):
    return (1, 0, 0) if x != x else (0, x, math.copysign(1, x))


def _truncate(x):
    return 0 if x != x else int(min(max(x, -(2**63)), 2**63 - 1))


def _floor(x):
    return math.copysign(math.floor(x), x) if math.isfinite(x) else x


def _elementary(name):
    def apply(*arguments):
        cells = [ctypes.c_double(number) for number in (0, arguments[0], arguments[-1])]
        kernel(name, 1).native(1, *map(ctypes.addressof, cells))
        return cells[0].value

    return apply


def _unsigned(operation, if_zero=None):
    return lambda a, b: operation(a % 2**64, b % 2**64) if b or not if_zero else if_zero(a)


def _is_kind(method):
    return lambda code: 0 <= code < 0x110000 and getattr(chr(code), f"is{method}")()


def _to_case(method):
    def change(code):
        changed = getattr(chr(code), method)() if 0 <= code < 0x110000 else ""
        return ord(changed) if len(changed) == 1 else code

    return change


ON_SCALARS = {
    "+": operator.add,
    "-": lambda a, b=None: -a if b is None else a - b,
    "*": operator.mul,
    "/": _divide,
    "%": lambda a, b: _divide(a, b) if b else type(a)(1),
    "mod": _modulo,
    "neg": operator.neg,
    "abs": abs,
    "min": _extreme(min),
    "max": _extreme(max),
    "float": float,
    "int": _truncate,
    "floor": _floor,
    "sqrt": lambda x: math.nan if x < 0 else math.sqrt(x),
    "pow": _elementary("power"),
    **{name: _elementary(name) for name in ("exp", "log", "sin", "cos", "tan", "tanh")},
    **{name: _elementary(name) for name in ("asin", "acos", "atan", "sinh", "cosh", "erf")},
    **{name: _elementary(name) for name in ("asinh", "acosh", "atanh")},
    "not": operator.not_,
    "xor": operator.xor,
    "bit-and": operator.and_,
    "bit-or": operator.or_,
    "bit-xor": operator.xor,
    "bit-not": operator.invert,
    "shift-left": lambda a, count: a << count % 64,
    "shift-right": lambda a, count: a % 2**64 >> count % 64,
    "shift-right-signed": lambda a, count: a >> count % 64,
    **{f"unsigned{sign}": _unsigned(holds) for sign, holds in ORDERS.items()},
    "unsigned/": _unsigned(operator.floordiv, lambda a: 0),
    "unsigned-mod": _unsigned(operator.mod, lambda a: a),
    **{f"char-{kind}?": _is_kind(kind) for kind in ("upper", "lower", "alpha", "digit", "space")},
    **{f"char-{case}": _to_case(case) for case in ("upper", "lower")},
}


def _require(holds, cause=Cause.INDEX):
    if not holds:
        raise Fault(cause)


def _writable(vector, *indices):
    _require(not isinstance(vector, ReadOnly), Cause.READ_ONLY)
    _require(all(0 <= index < len(vector) for index in indices))
    return vector


def _ref(meter, vector, index):
    _require(0 <= index < len(vector))
    return ord(vector[index]) if isinstance(vector, str) else vector[index]


def _put(meter, vector, index, value):
    _writable(vector, index)[index] = value


def _swap(meter, vector, i, j):
    _writable(vector, i, j)
    vector[i], vector[j] = vector[j], vector[i]


def _push(meter, vector, value):
    _writable(vector)
    meter.allocate(1)
    vector.append(value)


def _make_vector(meter, length, fill):
    _require(length >= 0)
    meter.allocate(length)
    return [fill] * length


def _slice(meter, vector, start, below):
    _require(0 <= start <= below <= len(vector))
    return _like(vector, meter.vector(vector[start:below]))


def _like(model, items):
    """The items as a string or a pair if the model is one, and otherwise as a vector."""
    if isinstance(model, str):
        return "".join(items)
    return Both(items) if isinstance(model, Both) else items


def _string(meter, codes):
    meter.allocate(len(codes))
    _require(all(0 <= code < 0x110000 for code in codes), Cause.CHARACTER)
    return "".join(map(chr, codes))


def _vector_of(meter, items):
    return meter.vector([ord(c) for c in items] if isinstance(items, str) else items)


def _sort(meter, items):
    if isinstance(items, str):
        return "".join(meter.vector(sorted(items)))
    if items and isinstance(items[0], str):
        ordered = meter.vector(sorted(items))
        meter.step(len("".join(items)))
        return ordered
    return meter.vector(sorted(items, key=_rank))


def _ordering(holds):
    def compare(meter, a, b):
        if isinstance(a, str):
            shared = min(len(a), len(b))
            meter.step(next((k + 1 for k in range(shared) if a[k] != b[k]), shared))
        return holds(a, b)

    return compare


def _copy(meter, value, depth=0):
    if isinstance(value, Boxed):
        return Boxed(value.type, _copy(meter, value.value, depth))
    if not isinstance(value, list):
        return value
    _require(depth < DEEPEST, Cause.RECURSION)
    return _like(value, [_copy(meter, item, depth + 1) for item in meter.vector(value)])


def _equal(meter, a, b, depth=0):
    if isinstance(a, Boxed) and isinstance(b, Boxed):
        return a.type == b.type and _equal(meter, a.value, b.value, depth)
    if not isinstance(a, list | str):
        return a == b
    _require(depth < DEEPEST, Cause.RECURSION)
    if len(a) != len(b):
        return False
    for x, y in zip(a, b, strict=True):
        meter.step()
        if not (x == y if isinstance(a, str) else _equal(meter, x, y, depth + 1)):
            return False
    return True


ON_HEAP = {
    "=": _equal,
    "!=": lambda meter, a, b: not _equal(meter, a, b),
    "length": lambda meter, vector: len(vector),
    "index?": lambda meter, vector, index: 0 <= index < len(vector),
    "ref": _ref,
    "put!": _put,
    "swap!": _swap,
    "push!": _push,
    "pop!": lambda meter, vector: _writable(vector, 0).pop(),
    "make-vector": _make_vector,
    "copy": _copy,
    "slice": _slice,
    "sort": _sort,
    **{sign: _ordering(holds) for sign, holds in ORDERS.items()},
    "string": _string,
    "vector-of": _vector_of,
    "append": lambda meter, a, b: _like(a, meter.vector([*a, *b])),
    "pair": lambda meter, a, b: Both(meter.vector([a, b])),
    "first": lambda meter, pair: pair[0],
    "second": lambda meter, pair: pair[1],
}
