"""The quick way to parse: text as `str` prints it, where each word has one meaning in its slot.

It never reports a mistake. On anything unusual it gives up, and the full parser decides.
"""

import math
from dataclasses import dataclass, field

from ..syntax.reader import INT_RANGE, token_pattern
from .notation import Notation, Reading


@dataclass(slots=True, eq=False)
class _Slot:
    sort: int
    leaves: dict[str, int] = field(default_factory=dict)
    calls: dict[str, tuple[int, list["_Slot | str"]]] = field(default_factory=dict)
    """For each function's name, its opcode and what is expected after it, last first."""


class Scanner:
    def __init__(self, notation: Notation) -> None:
        self.notation = notation
        self.slots = slots = [_Slot(sort) for sort in range(len(notation.vocabulary.sorts))]
        self.frame = [slots[part] if isinstance(part, int) else part for part in notation.frame]
        self.frame.reverse()
        for op, (symbol, word) in enumerate(zip(notation.symbols, notation.spellings, strict=True)):
            if not word or self._has_rival(op):
                continue
            if not symbol.arguments:
                slots[symbol.sort].leaves[word] = op
            if symbol.name in notation.names[notation.branch_of(op)]:
                after: list[_Slot | str] = [")", *(slots[s] for s in reversed(symbol.arguments))]
                slots[symbol.sort].calls[word] = (op, after)

    def scan(self, text: str, sort: int | None = None) -> tuple[list[int], dict[int, int]] | None:
        """The opcodes and the values of a program or, given its sort, of one subtree."""
        words = iter(text.replace("(", " ( ").replace(")", " ) ").split())
        pending = self.frame.copy() if sort is None else [self.slots[sort]]
        ops: list[int] = []
        values: dict[int, int] = {}
        try:
            for word in words:
                expected = pending.pop()
                if isinstance(expected, str):
                    if word != expected:
                        return None
                elif word == "(":
                    op, after = expected.calls[next(words)]
                    ops.append(op)
                    pending += after
                elif word in expected.leaves:
                    ops.append(expected.leaves[word])
                elif number := self._number(word, expected.sort):
                    values[len(ops)] = number.value
                    ops.append(number.op)
                else:
                    return None
        except (LookupError, StopIteration):
            return None
        return None if pending else (ops, values)

    def _has_rival(self, op: int) -> bool:
        symbols = self.notation.symbols
        readings = self.notation.lookalikes(op, 0)
        return sum(symbols[reading.op].sort == symbols[op].sort for reading in readings) > 1

    def _number(self, word: str, sort: int) -> Reading | None:
        token = token_pattern().fullmatch(word)
        if token is None or token.lastgroup not in ("INTEGER", "FLOAT") or len(word) > 40:
            return None
        if word.endswith(("inf.0", "nan.0")):
            return None
        number = int(word) if token.lastgroup == "INTEGER" else float(word)
        fits = number in INT_RANGE if isinstance(number, int) else math.isfinite(number)
        if not fits:
            return None
        readings = self.notation.constant(self.notation.vocabulary.sorts[sort].branch, number)
        fitting = [r for r in readings if self.notation.symbols[r.op].sort == sort]
        return fitting[0] if len(fitting) == 1 else None
