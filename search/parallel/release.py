"""Which code is running. Only the same code is sure to take a search the same way."""

import hashlib
import platform
from functools import cache
from pathlib import Path

import sexpr

_LIBRARIES = ("sexpr-search", "numpy", "numba", "llvmlite")


@cache
def engine_digest() -> str:
    digest = hashlib.sha256()
    for package in (Path(sexpr.__file__).parent, Path(__file__).parents[1]):
        for path in sorted(package.rglob("*.py")):
            if package.name == "search" or not _is_sibling(path.relative_to(package)):
                digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()


@cache
def versions() -> dict[str, str]:
    from importlib.metadata import distributions

    found = {name: each.version for name in _LIBRARIES for each in distributions(name=name)}
    return found | {"python": platform.python_version(), "engine": engine_digest()}


def _is_sibling(path: Path) -> bool:
    """Whether a file is inside the package when it is installed, but beside it in a checkout."""
    return path.parts[0] in ("search", "grammars", "problems")
