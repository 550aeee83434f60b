"""The option `--load`, which runs the user's files so that a SPEC can name what they define."""

from __future__ import annotations

import sys
from pathlib import Path
from types import ModuleType
from typing import Annotated

import typer

loaded: list[Path] = []
"""The files that this command has run."""


def _load_all(paths: list[Path] | None) -> list[Path] | None:
    loaded[:] = paths or ()
    for number, path in enumerate(loaded):
        _load(path, f"sexpr_extension_{number}")
    return paths


def _load(path: Path, name: str) -> None:
    """Run a file as Python runs a script, but with a `__name__` that is not `__main__`."""
    import cloudpickle

    from ..extensions.functions import blame

    module = ModuleType(name)
    module.__file__, source = str(path), path.read_bytes()
    sys.modules[name] = module
    sys.path.append(str(path.resolve().parent))
    cloudpickle.register_pickle_by_value(module)  # workers cannot import it
    try:
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))
        _resolve_annotations(module)
    except Exception as failure:
        blame(failure, str(path))
        raise


def _resolve_annotations(module: ModuleType) -> None:
    """Replace annotations that are text, which a worker could not look up without the module."""
    from ..jit.structs import Struct, hints_of
    from ..settings.spec import Settings

    for each in list(vars(module).values()):
        is_own = isinstance(each, type) and each.__module__ == module.__name__
        if is_own and issubclass(each, Struct | Settings):
            own = each.__annotations__
            each.__annotations__ = {name: hints_of(each).get(name, own[name]) for name in own}


LoadOption = Annotated[
    list[Path] | None,
    typer.Option(
        "--load",
        metavar="FILE",
        exists=True,
        dir_okay=False,
        callback=_load_all,
        help="Run this Python file first, for its strategies, operators and selections.",
    ),
]
