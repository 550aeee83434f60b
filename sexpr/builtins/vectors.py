"""The builtins that work on vectors and strings."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from ..emit.code import Code, Var
from ..emit.values import I1, I64, Val
from ..errors import Cause
from ..runtime import nested, vectors
from ..runtime.context import Context
from ..runtime.python import Fault, Meter, allocate, new_vector
from ..runtime.vectors import Elements
from ..types import BOOL, FLOAT, INT, STRING, UNIT, Vector
from .registry import Effect, T, Trait, builtin, exported

WRITES = Effect.HEAP | Effect.WRITES
ALLOCATES = Effect.HEAP | Effect.ALLOCATES

_SHORT = 40


def is_index(vector: Sequence[Any], index: int) -> bool:
    return 0 <= index < len(vector)


def ref(vector: Sequence[Any], index: int) -> Any:
    if not 0 <= index < len(vector):
        raise Fault("index")
    return vector[index]


for _sequence, _element in [(Vector(T), T), (STRING, INT)]:
    builtin(
        "length",
        (_sequence,),
        INT,
        emit=lambda context, vector: vector.length,
        effects=Effect.HEAP,
        python="len({})",
        traits=Trait.INSPECTS,
    )
    builtin(
        "index?",
        (_sequence, INT),
        BOOL,
        emit=lambda context, vector, index: index.below(vector.length),
        effects=Effect.HEAP,
        python=is_index,
        traits=Trait.INSPECTS,
    )
    builtin(
        "ref",
        (_sequence, INT),
        _element,
        emit=lambda context, vector, index: vector.checked(index).value,
        effects=Effect.HEAP,
        python="ord(ref({}, {}))" if _sequence == STRING else ref,
        traits=Trait.INSPECTS,
    )


@exported
def writable(vector: Sequence[Any], *indices: int) -> list[Any]:
    if not isinstance(vector, list):
        raise Fault("read-only")
    if not all(0 <= index < len(vector) for index in indices):
        raise Fault("index")
    return vector


def _emit_put(context: Context, vector: Elements, index: Val, value: Val) -> None:
    vector.require_writable()
    context.update(vector.checked(index), value)


def put(vector: list[Any], index: int, value: Any) -> None:
    writable(vector, index)[index] = value


builtin("put!", (Vector(T), INT, T), UNIT, emit=_emit_put, effects=WRITES, python=put)


def _emit_swap(context: Context, vector: Elements, i: Val, j: Val) -> None:
    vector.require_writable()
    first, second = vector.checked(i), vector.checked(j)
    held = first.value
    context.update(first, second.value)
    context.update(second, held)


def swap_items(vector: list[Any], i: int, j: int) -> None:
    writable(vector, i, j)
    vector[i], vector[j] = vector[j], vector[i]


builtin("swap!", (Vector(T), INT, INT), UNIT, emit=_emit_swap, effects=WRITES, python=swap_items)


def _emit_push(context: Context, vector: Elements, value: Val) -> None:
    vector.require_writable()
    vectors.spend(context, 1, steps=1)
    end = vector.length
    with context.code.when(end.eq(vector.header["capacity"]), likely=False):
        vectors.grow(context.code, context.registers.address, vector.address, vector.stride)
    vector[end].value = value
    vector.header["length"] = end + 1


def push(meter: Meter, vector: list[Any], value: Any) -> None:
    writable(vector)
    allocate(meter, 1)
    vector.append(value)


builtin("push!", (Vector(T), T), UNIT, emit=_emit_push, effects=WRITES | ALLOCATES, python=push)


def _emit_pop(context: Context, vector: Elements) -> Val:
    vector.require_writable()
    last = vector.checked(vector.length - 1).value
    vector.header["length"] -= 1
    context.note_change()
    return last


def pop(vector: list[Any]) -> Any:
    return writable(vector, 0).pop()


builtin("pop!", (Vector(T),), T, emit=_emit_pop, effects=WRITES, python=pop)


def _emit_make(context: Context, count: Val, fill: Val) -> Val:
    context.stop_if(count < 0, Cause.INDEX)
    vector = vectors.new_vector(context, fill.type, count)
    data = vector[0].address
    with context.code.count(0, count) as index:
        Var(data.at(index * vector.stride), fill.type).value = fill
    return vector.address


def make_vector(meter: Meter, length: int, fill: Any) -> list[Any]:
    if length < 0:
        raise Fault("index")
    allocate(meter, length)
    return [fill] * length


builtin("make-vector", (INT, T), Vector(T), emit=_emit_make, effects=ALLOCATES, python=make_vector)

builtin(
    "copy",
    (Vector(T),),
    Vector(T),
    emit=nested.copied,
    effects=ALLOCATES | Effect.BOXED,
    python="copy({meter}, {})",
)


builtin(
    "vector-of",
    (Vector(T),),
    Vector(T),
    emit=lambda context, vector: vector.slice(0, vector.length).address,
    effects=ALLOCATES,
    python="new_vector({meter}, {})",
)


APPEND_INVERSES = (
    "(slice result 0 (- (length result) (length b)))",
    "(slice result (length a) (length result))",
)


def emit_append(context: Context, left: Elements, right: Elements) -> Val:
    both = vectors.new_vector(context, left.element, left.length + right.length)
    context.code.copy(both[0].address, left[0].address, left.length * left.stride)
    context.code.copy(both[left.length].address, right[0].address, right.length * right.stride)
    return both.address


def appended(meter: Meter, left: Sequence[Any], right: Sequence[Any]) -> list[Any]:
    return new_vector(meter, [*left, *right])


builtin(
    "append",
    (Vector(T), Vector(T)),
    Vector(T),
    emit=emit_append,
    effects=ALLOCATES,
    folds=True,
    python=appended,
    acts_as="append",
    inverses=APPEND_INVERSES,
)


def require_part(context: Context, whole: Elements, start: Val, below: Val) -> None:
    context.stop_if((start < 0) | (start > below) | (below > whole.length), Cause.INDEX)


def _emit_slice(context: Context, vector: Elements, start: Val, below: Val) -> Val:
    require_part(context, vector, start, below)
    return vector.slice(start, below - start).address


def sliced(meter: Meter, vector: Sequence[Any], start: int, below: int) -> list[Any]:
    if not 0 <= start <= below <= len(vector):
        raise Fault("index")
    return new_vector(meter, vector[start:below])


builtin(
    "slice", (Vector(T), INT, INT), Vector(T), emit=_emit_slice, effects=ALLOCATES, python=sliced
)


def emit_sort(context: Context, vector: Elements) -> Val:
    heap = vector.slice(0, vector.length)
    code, is_short = context.code, heap.length <= _SHORT
    with code.when(is_short):
        _insertion_sort(code, heap)
    with code.when(~is_short):
        heapsort(code, heap, lambda a, b: _rank(a) < _rank(b))
    return heap.address


def _insertion_sort(code: Code, items: Elements) -> None:
    """Sort in place with no branch on the values, which is quickest for a few of them."""
    data = items[0].address
    with code.count(1, items.length) as end:
        last = Var(data.at(end * items.stride), items.element)
        carried = code.variable(last.value)
        with code.count(0, end) as index:
            place = Var(data.at(index * items.stride), items.element)
            a, b = place.value, carried.value
            is_after = _rank(a) > _rank(b)
            place.value, carried.value = is_after.select(b, a), is_after.select(a, b)
        last.value = carried.value


def heapsort(code: Code, heap: Elements, is_less: Callable[[Val, Val], Val]) -> None:
    """Sort in place, by a method that needs no stack and has no slow inputs."""
    with code.count(heap.length / 2 - 1, -1, -1) as root:
        _sift_down(code, heap, root, heap.length, is_less)
    with code.count(heap.length - 1, 0, -1) as last:
        exchange(heap[0], heap[last])
        _sift_down(code, heap, code.constant(0), last, is_less)


def exchange(first: Var, second: Var) -> None:
    first.value, second.value = second.value, first.value


def _sift_down(
    code: Code, heap: Elements, root: Val, size: Val, is_less: Callable[[Val, Val], Val]
) -> None:
    parent = code.variable(root)
    with code.loop() as done:
        left = 2 * parent.value + 1
        code.jump_if(left >= size, done)
        right = (left + 1).min(size - 1)
        child = is_less(heap[left].value, heap[right].value).select(right, left)
        code.jump_if(~is_less(heap[parent.value].value, heap[child].value), done)
        exchange(heap[child], heap[parent.value])
        parent.value = child


def _rank(value: Val) -> Val:
    """An integer that orders values, with -0.0 before 0.0 and NaN last."""
    if not value.is_float:
        return value.to(I64) if value.type == I1 else value
    bits = value.view(I64)
    return value.ne(value).select(2**63 - 1, bits ^ (bits.signed_shift(63) >> 1))


for _sortable in map(Vector, (INT, FLOAT, BOOL)):
    builtin(
        "sort",
        (_sortable,),
        _sortable,
        emit=emit_sort,
        effects=ALLOCATES,
        python="new_vector({meter}, sorted({}, key=rank))",
    )
