"""Copying a value out of a case's arena into a heap that lasts, and hashing it on the way.

    hash  length  READ_ONLY  data  elements…
          ↑ the stored value

What is in the heap already is shared, and so are the code points of a part of a stored string.
"""

from __future__ import annotations

from ..abi import APPLICATION, FAULT, FLOAT_SHIFT
from ..emit.code import Code, Struct, routine
from ..emit.values import I64, PTR, Val
from ..types.layout import FLOAT_TAG, HEADER, READ_ONLY, STRING_TAG
from .cells import payload, tag
from .nested import Tagged

_ODD = 0x2545F4914F6CDD1D
_HASH_BYTES = 8


@routine(I64, PTR, I64, I64, I64)
def stored(code: Code, address: Val, word: Val, kind: Val, end: Val) -> None:
    """The address of a copy of a reference, or FAULT if the heap would grow past `end`."""
    application = Struct(address, APPLICATION)
    start, top = application["heap_start"], application["heap"]
    with code.when((word - start).below(top - start)):
        code.give(word)
    source = Tagged(code, kind, word.to(PTR))
    length, data = source.length, source.header["data"]
    is_shared = (data - start).below(top - start)
    size = is_shared.select(0, (length * source.stride).rounded_up(8))
    header, elements = top + _HASH_BYTES, top + (_HASH_BYTES + HEADER.itemsize)
    with code.when(elements + size > end, likely=False):
        code.give(FAULT)
    application["heap"] = elements + size
    copy = Tagged(code, kind, header.to(PTR))
    copy.header["length"], copy.header["capacity"] = length, READ_ONLY
    copy.header["data"] = is_shared.select(data, elements)
    application["work"] += length
    digest = code.variable((length + 1) * _ODD)

    is_plain = source.stride.eq(8) & (source.element < FLOAT_TAG)
    with code.when(is_plain):
        words, target = data.to(PTR), copy.address(0)
        with code.count(0, length) as index:
            item = words.item(index, I64)
            target.at(index, I64).store(item)
            digest.value = _stirred(digest.value, item)
    with code.when(~is_plain):
        with code.when(~is_shared):
            code.copy(copy.address(0), source.address(0), length * source.stride)
        with code.count(0, length) as index:
            boxed = source.boxed(index)
            key = code.variable(payload(boxed))
            with code.when(tag(boxed).eq(FLOAT_TAG)):
                key.value = (key.value + (1 << FLOAT_SHIFT - 1)) >> FLOAT_SHIFT
            with code.when(tag(boxed) >= STRING_TAG):
                inner = stored(code, address, key.value, tag(boxed), end)
                with code.when(inner.eq(FAULT)):
                    code.give(FAULT)
                copy.address(index).store(inner)
                key.value = hash_of(inner)
            digest.value = _stirred(digest.value, key.value)
    top.to(PTR).store(_stirred(digest.value, digest.value >> 32))
    code.give(header)


def hash_of(stored_value: Val) -> Val:
    return (stored_value - _HASH_BYTES).to(PTR).load(I64)


def _stirred(digest: Val, word: Val) -> Val:
    return (digest ^ word) * _ODD + (digest >> 40)
