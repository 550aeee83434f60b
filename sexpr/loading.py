"""From a path, a shipped name or text to a `Problem`."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TypeAlias

from .errors import Error
from .native.hosts import Hosts
from .problem import Problem, Recipe, build
from .syntax.diagnostics import error
from .syntax.files import Files
from .syntax.source import Source
from .typed.problem import CEILING, Limits

PathLike: TypeAlias = str | os.PathLike[str]
Roots: TypeAlias = PathLike | Iterable[PathLike] | None


def load(
    path: PathLike, *, root: Roots = (), hosts: Hosts | None = None, ceiling: Limits = CEILING
) -> Problem:
    """The problem in this file, or the shipped one of this name.

    It may read files below its own folder, the current folder and `root`. `hosts` binds its
    `host` primitives by name, and `ceiling` is as high as it may raise its limits.
    """
    source, files = Files.open_problem(path, _folders(root))
    return _sound(build(Recipe(Path(path).stem, None, (), ceiling), source, files, hosts or {}))


def loads(
    text: str,
    *,
    name: str = "problem",
    root: Roots = (),
    hosts: Hosts | None = None,
    ceiling: Limits = CEILING,
) -> Problem:
    """The problem in this text. It reads only the shipped library, and files below `root`."""
    if not isinstance(text, str):
        raise Error(f"loads takes text, not {type(text).__name__}; to read a file, use load")
    source, files = Source(f"<{name}>", text), Files(_folders(root))
    return _sound(build(Recipe(name, text, (), ceiling), source, files, hosts or {}))


def _sound(problem: Problem) -> Problem:
    """Refuse what no search could use. A saved folder skips this, since it must always open."""
    if span := problem.checked.idle_error:
        raise error("this never calls (program), so every program would score the same", span)
    _ = problem.patterns  # reading them reports their mistakes
    return problem


def _folders(root: Roots) -> list[PathLike]:
    return [root] if isinstance(root, str | os.PathLike) else list(root or ())
