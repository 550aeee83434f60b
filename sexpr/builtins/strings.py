"""The builtins that make strings, take them apart and put them in order.

A string never changes, so a part of one shares its code points. It is charged as a copy.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from functools import partial

from ..emit.values import I64, Val
from ..errors import Cause
from ..runtime import strings, vectors
from ..runtime.context import Context
from ..runtime.python import Fault, Meter, allocate, new_vector
from ..runtime.vectors import Elements
from ..types import BOOL, CODE_POINTS, INT, STRING, Vector
from .registry import Effect, builtin, exported
from .vectors import ALLOCATES, APPEND_INVERSES, emit_append, emit_sort, heapsort, require_part


def _emit_string(context: Context, codes: Elements) -> Val:
    string, code = vectors.new_vector(context, I64, codes.length), context.code
    source, target = codes[0].address, string[0].address
    with code.count(0, codes.length) as index:
        point = source.item(index, I64)
        context.stop_if(~point.below(len(CODE_POINTS)), Cause.CHARACTER)
        target.at(index, I64).store(point)
    return string.address


def string_of(meter: Meter, codes: Sequence[int]) -> str:
    allocate(meter, len(codes))
    if not all(0 <= code <= 0x10FFFF for code in codes):
        raise Fault("character")
    return "".join(map(chr, codes))


builtin("string", (Vector(INT),), STRING, emit=_emit_string, effects=ALLOCATES, python=string_of)
builtin(
    "vector-of",
    (STRING,),
    Vector(INT),
    emit=lambda context, string: string.slice(0, string.length).address,
    effects=ALLOCATES,
    python="new_vector({meter}, [*map(ord, {})])",
)
builtin("copy", (STRING,), STRING, emit=lambda string: string, python="{}")


@exported
def new_string(meter: Meter, text: str) -> str:
    allocate(meter, len(text))
    return text


def _emit_slice(context: Context, string: Elements, start: Val, below: Val) -> Val:
    require_part(context, string, start, below)
    return string.view(start, below - start)


def substring(meter: Meter, text: str, start: int, below: int) -> str:
    if not 0 <= start <= below <= len(text):
        raise Fault("index")
    return new_string(meter, text[start:below])


builtin("slice", (STRING, INT, INT), STRING, emit=_emit_slice, effects=ALLOCATES, python=substring)
builtin(
    "append",
    (STRING, STRING),
    STRING,
    emit=emit_append,
    effects=ALLOCATES,
    folds=True,
    python="new_string({meter}, {} + {})",
    acts_as="append",
    inverses=APPEND_INVERSES,
)
builtin(
    "sort",
    (STRING,),
    STRING,
    emit=emit_sort,
    effects=ALLOCATES,
    python="new_string({meter}, ''.join(sorted({})))",
)


def _emit_sort_strings(context: Context, vector: Elements) -> Val:
    code, heap = context.code, vector.slice(0, vector.length)
    with code.count(0, heap.length) as index:
        context.charge(Elements(context, heap[index].value, I64).length)
    heapsort(code, heap, lambda a, b: strings.compare(code, a, b).order < 0)
    return heap.address


def sorted_strings(meter: Meter, texts: Sequence[str]) -> list[str]:
    ordered = new_vector(meter, sorted(texts))
    meter.step(sum(map(len, texts)))
    return ordered


builtin(
    "sort",
    (Vector(STRING),),
    Vector(STRING),
    emit=_emit_sort_strings,
    effects=ALLOCATES,
    python=sorted_strings,
)


def _emit_order(
    holds: Callable[[Val, int], Val], context: Context, a: Elements, b: Elements
) -> Val:
    comparison = strings.compare(context.code, a.address, b.address)
    context.charge(comparison.steps)
    return holds(comparison.order, 0)


@exported
def string_order(meter: Meter, a: str, b: str) -> int:
    """Negative if `a` comes first, and positive if `b` does."""
    for x, y in zip(a, b, strict=False):
        if meter.step() and x != y:
            return ord(x) - ord(y)
    return len(a) - len(b)


for _sign, _holds in {"<": "lt", "<=": "le", ">": "gt", ">=": "ge"}.items():
    builtin(
        _sign,
        (STRING, STRING),
        BOOL,
        emit=partial(_emit_order, getattr(operator, _holds)),
        effects=Effect.HEAP,
        python=f"(string_order({{meter}}, {{}}, {{}}) {_sign} 0)",
    )
