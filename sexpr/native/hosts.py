"""The calls from generated code back to Python."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

from ..abi import Status, word_of
from ..jit.callback import Callback
from ..memory.addresses import array_at
from ..memory.columns import Decoder, Image
from ..typed.expressions import Function
from ..types import ANY, BOOL, UNIT, Value, erase
from ..types.layout import CELL

Hosts: TypeAlias = Mapping[str, Callable[..., Value]]
"""The function of each host primitive, by name. Each must give a value of its declared type."""

Listener: TypeAlias = Callable[[int, int], None]
"""A function that takes a trace's event and the address of its cells."""


class HostCallback(Callback):
    """The callback that answers each event with which `Request.host` is called."""

    def __init__(
        self, signatures: Sequence[Function], hosts: Hosts, listener: Listener | None
    ) -> None:
        def answer(exchange: int) -> int:
            event, cells = ctypes.c_int64.from_address(exchange).value, exchange + CELL.itemsize
            if event < 0 and listener:
                listener(event, cells)
            else:
                results[:] = [_call(signatures[event], hosts[signatures[event].name], cells)]
            return Status.DONE

        results: list[Image] = []  # the last one's memory, until native code has copied it
        super().__init__(answer)


def _call(signature: Function, host: Callable[..., Any], exchange: int) -> Image:
    decoder, parameters = Decoder(), signature.parameters
    given = zip(array_at(exchange, CELL, len(parameters)), parameters, strict=True)
    result = host(*[decoder.unbox(boxed, parameter.type) for boxed, parameter in given])
    image, type_, answer = Image(), erase(signature.result), array_at(exchange, CELL, 1)
    if type_ in (ANY, BOOL, UNIT):  # their tags depend on their values
        answer[:] = image.encode([None if type_ == UNIT else result], ANY)
    else:
        answer[0] = word_of(image.encode([result], type_).item()), type_.tag
    return image
