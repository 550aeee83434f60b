"""Breaking the one-line text of a program into indented lines.

(if a0 (if a1 d3 d1) (if a1 d2 d0))    becomes    (if a0
                                                      (if a1 d3 d1)
                                                      (if a1 d2 d0))
"""

from __future__ import annotations

from .forms import Form, Node
from .reader import read_one
from .source import Source

_HEADERS = {"progn": 0, "values": 0, "fn": 1, "defun": 2}
"""For forms with a body, how many items stay beside the head."""
_LONGEST_HEAD = 8
"""Arguments line up after a head of up to this many characters, and else under it."""
_LONGEST_TEXT = 200_000


def indented(text: str, width: int) -> list[str]:
    """Lines that read as the same form, and that keep within the width where that is possible."""
    if not width < len(text) <= _LONGEST_TEXT:
        return [text]
    lines = [""]
    # Each item waits with the column of its own line, if it starts one, and the brackets after it.
    pending: list[tuple[Node, int | None, int]] = [(read_one(Source("", text), len(text)), None, 0)]
    while pending:
        node, column, closers = pending.pop()
        if column is not None:
            lines.append(" " * column)
        start, flat = len(lines[-1]), text[node.span.start : node.span.end]
        if not isinstance(node, Form) or not node.arguments or start + len(flat) + closers <= width:
            lines[-1] += flat + ")" * closers
            continue
        head = str(node.items[0])
        header = min(_HEADERS.get(head, -1), len(node.arguments) - 1)
        lines[-1] += "(" + " ".join(map(str, node.items[: max(header, 0) + 1]))
        rest = node.arguments[max(header, 0) :]
        is_aligned = header < 0 and len(head) <= _LONGEST_HEAD and start < width // 2
        column = start + len(head) + 2 if is_aligned else min(start + 2, 2 * width // 3)
        lines[-1] += " " * is_aligned
        for place, item in reversed(list(enumerate(rest))):
            after = closers + 1 if place == len(rest) - 1 else 0
            pending.append((item, None if is_aligned and place == 0 else column, after))
    return lines
