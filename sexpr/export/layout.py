"""The finished text of a Python export: tidied, and with just the runtime that it uses."""

from __future__ import annotations

import ast
import inspect
import textwrap
from collections.abc import Callable
from functools import cache
from types import ModuleType
from typing import Any

from ..builtins.registry import EXPORTED
from ..runtime import python as runtime

_WIDTH = 100
_INDENT = " " * 4


def tidy(lines: list[str], indent: str = "") -> str:
    """The text of one definition, without needless parentheses and with long statements broken."""
    text = textwrap.indent(ast.unparse(ast.parse("\n".join(lines))), indent)
    return "\n".join(map(_broken_line, filter(None, text.split("\n"))))


def _broken_line(line: str) -> str:
    text = line.lstrip()
    if len(line) <= _WIDTH or text.endswith(":"):
        return line
    indent = line.removesuffix(text)
    match ast.parse(text).body:
        case [ast.Return(ast.expr() as value) | ast.Assign(value=value) | ast.Expr(value)]:
            head = text.removesuffix(ast.unparse(value))
            return indent + head + _broken(value, indent, len(head))
    return line


def _broken(node: ast.expr, indent: str, used: int = 0) -> str:
    """An expression on several lines: a call has one for each argument, and the rest is filled."""
    text, inner = ast.unparse(node), indent + _INDENT
    if len(indent) + used + len(text) < _WIDTH:
        return text
    match node:
        case ast.Lambda(body=body):
            head = text.removesuffix(ast.unparse(body))
            return head + _broken(body, indent, len(head))
        case ast.Call(func=function, args=arguments, keywords=[]):
            lines = "".join(f"{inner}{_broken(each, inner)},\n" for each in arguments)
            return f"{ast.unparse(function)}(\n{lines}{indent})"
    if "'" in text or '"' in text:  # a string must not be broken
        return text
    bare = text[1:-1] if isinstance(node, ast.Tuple) else text
    width = max(_WIDTH - len(inner), 40)
    filled = textwrap.fill(bare, width, break_long_words=False, break_on_hyphens=False)
    return f"(\n{textwrap.indent(filled, inner)}\n{indent})"


def runtime_for(code: str, *modules: ModuleType) -> list[str]:
    """The imports, as one piece, and then the definitions that the code needs.

    They come from the runtime, the builtins' Python forms, and any other `modules`.
    """
    statements = _statements(runtime) | {name: _definition(each) for name, each in EXPORTED.items()}
    for module in modules:
        statements |= _statements(module)
    wanted: set[str] = set()
    pending = _names(ast.parse(code))
    while new := (pending & statements.keys()) - wanted:
        wanted |= new
        pending = set().union(*(_names(statements[name][0]) for name in new))
    chosen = [pair for name, pair in statements.items() if name in wanted]
    imports = [text for node, text in chosen if isinstance(node, ast.Import | ast.ImportFrom)]
    return [
        "\n".join(sorted(imports, key=lambda text: (text.startswith("from"), text))),
        *(text for _, text in chosen if text not in imports),
    ]


@cache
def _statements(owner: ModuleType) -> dict[str, tuple[ast.stmt, str]]:
    """Each top-level statement of a module with its text, by the name that it defines."""
    source = inspect.getsource(owner)
    lines = source.splitlines()
    statements: dict[str, tuple[ast.stmt, str]] = {}
    for node in ast.parse(source).body:
        first = min(each.lineno for each in [node, *getattr(node, "decorator_list", [])])
        text = "\n".join(lines[first - 1 : node.end_lineno])
        match node:
            case ast.Import(names=[only]):
                statements[only.name] = node, text
            case ast.ImportFrom(module=module, names=names, level=0):
                for each in names:
                    statements[each.name] = node, f"from {module} import {each.name}"
            case ast.FunctionDef(name) | ast.ClassDef(name) | ast.AnnAssign(ast.Name(name)):
                statements[name] = node, text
    return statements


@cache
def _definition(function: Callable[..., Any]) -> tuple[ast.stmt, str]:
    """An exported function's statement and its text, without the decorator that exports it."""
    source = inspect.getsource(function)
    text = "\n".join(source.splitlines()[ast.parse(source).body[0].lineno - 1 :])
    return ast.parse(text).body[0], text


def _names(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
