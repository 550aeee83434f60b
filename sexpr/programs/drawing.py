"""A program as SVG trees, for pages and notebooks. Subtrees that would not fit are folded."""

from __future__ import annotations

import unicodedata
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape
from typing import TYPE_CHECKING

from ..syntax.diagnostics import printable
from ..typed.vocabulary import Kind
from .printing import branch_title, node_label

if TYPE_CHECKING:
    from .program import Node, Program

MOST_BOXES = 120
MOST_LEVELS = 18
MOST_BRANCHES = 12
_LONGEST_LABEL = 24
_LONGEST_TEXT = 1_500

_FONT, _LETTER, _BOX, _GAP, _LEVEL = 12, 7.3, 22, 8, 42
_LEAST_SCALE = 0.7
_MONOSPACE = "ui-monospace,Menlo,Consolas,DejaVu Sans Mono,monospace"

_FUNCTION, _VARIABLE = 'fill="#e4eefb" stroke="#7fa6d9"', 'fill="#e1f4ec" stroke="#6dbb9f"'
_CONSTANT, _CALL = 'fill="#fdf0dd" stroke="#e5b06b"', 'fill="#eee8fb" stroke="#a994de"'
_FOLDED = 'fill="#f4f5f7" stroke="#8d97a3" stroke-dasharray="3 2"'
_PAINTS = {
    Kind.PRIMITIVE: _FUNCTION,
    Kind.ADF: _CALL,
    Kind.LAMBDA: _CALL,
    Kind.LITERAL: _CONSTANT,
    Kind.EPHEMERAL: _CONSTANT,
}


@dataclass
class _Box:
    node: Node
    level: int
    children: list[_Box] = field(default_factory=list)
    offset: float = 0.0
    """How far this box's middle is to the right of its parent's."""

    @property
    def is_folded(self) -> bool:
        return self.node.size > 1 and not self.children

    @property
    def name(self) -> str:
        return node_label(self.node)

    @property
    def label(self) -> str:
        if isinstance(self.node.value, float) and self.node.symbol.kind is Kind.EPHEMERAL:
            return f"{self.node.value:.4g}"
        name = abridge(self.name, _LONGEST_LABEL)
        return f"{name} …{self.node.size - 1:,}" if self.is_folded else name

    @property
    def width(self) -> float:
        letters = sum(1.7 if unicodedata.east_asian_width(c) in "WF" else 1 for c in self.label)
        return max(_BOX + 2, letters * _LETTER + 12)


def program_html(program: Program) -> str:
    """A program's text and trees as HTML, in classes that keep a notebook from typesetting `$`s."""
    text = escape(abridge(str(program), _LONGEST_TEXT))
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><pre style="white-space:pre-wrap">{text}</pre>'
        f"{trees_html(program)}</div>"
    )


def trees_html(program: Program) -> str:
    """A tree for each branch, side by side, and a word on whatever is left out."""
    branches = program.problem.vocabulary.branches[-MOST_BRANCHES:]
    roots = [_Box(node, 0) for node in program.branches[-MOST_BRANCHES:]]
    parts, shown = [], _unfold(roots)
    for branch, root in zip(branches, roots, strict=True):
        title = branch_title(branch)
        heading = f"<b>{escape(abridge(title, _LONGEST_TEXT))}</b><br>" if len(branches) > 1 else ""
        parts.append(f'<div style="max-width:100%;overflow-x:auto">{heading}{_svg(root)}</div>')
    if shown < program.size:
        parts.append(
            f'<small style="flex-basis:100%">{shown:,} of {program.size:,} nodes are drawn. '
            "A dashed box counts those below it.</small>"
        )
    layout = "display:flex;flex-wrap:wrap;gap:16px 40px;justify-content:center;text-align:center"
    return f'<div style="{layout}">{"".join(parts)}</div>'


def _unfold(roots: list[_Box]) -> int:
    """Add children, level by level, while there is room; and count the boxes."""
    waiting, count = deque(roots), len(roots)
    while waiting:
        box = waiting.popleft()
        if box.level + 1 < MOST_LEVELS and count + len(box.node.symbol.arguments) <= MOST_BOXES:
            box.children = [_Box(child, box.level + 1) for child in box.node.children]
            count += len(box.children)
            waiting += box.children
    return count


def _arrange(box: _Box) -> list[tuple[float, float]]:
    """Set the offsets below a box, and give the left and right edge of each level from its middle.

    Each subtree slides left until it touches the others, as in Reingold and Tilford (1981).
    """
    outline: list[tuple[float, float]] = []
    for child in box.children:
        edges = _arrange(child)
        shared = list(zip(outline, edges, strict=False))
        child.offset = at = max((old[1] + _GAP - new[0] for old, new in shared), default=0.0)
        outline = [
            *((old[0], new[1] + at) for old, new in shared),
            *((left + at, right + at) for left, right in edges[len(shared) :]),
            *outline[len(shared) :],
        ]
    middle = box.children[-1].offset / 2 if box.children else 0.0
    for child in box.children:
        child.offset -= middle
    below = [(left - middle, right - middle) for left, right in outline]
    return [(-box.width / 2, box.width / 2), *below]


def _svg(root: _Box) -> str:
    lefts, rights = zip(*_arrange(root), strict=True)
    width, height = max(rights) - min(lefts) + 4, (len(lefts) - 1) * _LEVEL + _BOX + 2
    # A wide tree shrinks while it stays legible, and then scrolls.
    fit = f"max-width:100%;min-width:{width * _LEAST_SCALE:.0f}px;height:auto"
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="The program as a tree" '
        f'viewBox="0 -1 {width:.0f} {height}" width="{width:.0f}" height="{height}" style="{fit}" '
        f'font-family="{_MONOSPACE}" font-size="{_FONT}" text-anchor="middle" fill="#1f2933">'
        f"{''.join(_shapes(root, 2 - min(lefts)))}</svg>"
    )


def _shapes(box: _Box, x: float) -> Iterator[str]:
    top = box.level * _LEVEL
    paint = _FOLDED if box.is_folded else _PAINTS.get(box.node.symbol.kind, _VARIABLE)
    yield (
        f"<g><title>{escape(abridge(box.name, _LONGEST_TEXT))}</title>"
        f'<rect x="{x - box.width / 2:.1f}" y="{top}" width="{box.width:.1f}" height="{_BOX}" '
        f'rx="6" {paint}/><text x="{x:.1f}" y="{top + 15}">{escape(box.label)}</text></g>'
    )
    for child in box.children:
        line = f"M{x:.1f} {top + _BOX}l{child.offset:.1f} {_LEVEL - _BOX}"
        yield f'<path d="{line}" fill="none" stroke="#9aa4b0"/>'
        yield from _shapes(child, x + child.offset)


def abridge(text: str, longest: int) -> str:
    text = printable(text[: longest + 1])
    return text if len(text) <= longest else text[: longest - 1] + "…"
