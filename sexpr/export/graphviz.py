"""A program's trees in Graphviz's DOT language."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..programs.printing import branch_title, node_label

if TYPE_CHECKING:
    from ..programs.program import Node, Program

# In a label, Graphviz expands escapes such as \N and entities such as &amp;.
_ESCAPES = {"\\": "\\\\", '"': '\\"', "&": "&amp;"}


def to_graphviz(program: Program) -> str:
    """A program's trees in DOT, with arguments in order, and a box for each of several branches."""
    lines = ["digraph program {", "  ordering=out;", "  edge [arrowhead=none];"]
    nodes, branches = list(program.walk()), program.problem.vocabulary.branches
    for branch, root in zip(branches, program.branches, strict=True):
        tree = [line for node in nodes[root.index :][: root.size] for line in _statements(node)]
        if len(branches) > 1:
            title = branch_title(branch)
            inside = [f"  {line}" for line in (f"label={_quoted(title)};", *tree)]
            tree = [f"subgraph cluster_{root.index} {{", *inside, "}"]
        lines += (f"  {line}" for line in tree)
    return "\n".join([*lines, "}", ""])


def _statements(node: Node) -> list[str]:
    label = node_label(node)
    shape = "ellipse" if node.children else "box"
    edges = (f"n{node.index} -> n{child.index};" for child in node.children)
    return [f"n{node.index} [label={_quoted(label)}, shape={shape}];", *edges]


def _quoted(text: str) -> str:
    escaped = (_ESCAPES.get(each, each if each.isprintable() else " ") for each in text)
    return f'"{"".join(escaped)}"'
