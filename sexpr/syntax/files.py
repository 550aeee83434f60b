"""Which files a problem may read, and the record of those that it did."""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from .diagnostics import error
from .names import suggestion
from .source import Source, Span

MAX_SOURCE_BYTES = 16 * 2**20
MAX_TABLE_BYTES = 2**30

_SHIPPED = Path("<shipped>")
_TABLE_RULES = "<table rules 2>"
"""A reading of this name beside a table records that today's rules read it."""
_LIBRARIES = ("grammars", "problems")


class Entry(NamedTuple):
    """One reading of a file."""

    beside: str
    """The key of the file that named it; empty for the problem itself and for loose text."""
    name: str
    """The name by which that file named it."""
    key: str
    """Its path from the problem's folder, or <shipped>/…; it may climb with `..`."""
    data: bytes


class Files:
    """Reads regular files below `roots` and in the shipped library, each once, and keeps them.

    Loose text names files from the first root. A file is known by its key, as in `Entry`.
    """

    def __init__(self, roots: Iterable[str | os.PathLike[str]] = ()) -> None:
        self._roots = [_real(root) for root in roots]
        self._folder = self._roots[0] if self._roots else None
        self._shown_folder = Path()
        self._keys: dict[tuple[str, str], Path] = {}
        self._data: dict[Path, bytes] = {}
        self._on_disk = True

    @classmethod
    def open_problem(
        cls, name: str | os.PathLike[str], roots: Iterable[str | os.PathLike[str]] = ()
    ) -> tuple[Source, Files]:
        """The problem at this path or of this shipped name, and the files that it may read."""
        path = Path(name)
        if not os.path.isfile(path) and str(path) in (shipped := shipped_problems()):
            files = cls()
            return files.source(f"../problems/{shipped[str(path)].name}"), files
        if not os.path.exists(path):
            hint = suggestion(path.stem, shipped_problems())
            raise error(f"there is no file or shipped problem `{path}`{hint}")
        real = _real(path)
        files = cls([real.parent, Path(), *roots])
        files._shown_folder = real.parent if path.is_symlink() else path.parent
        return files.source(real.name), files

    @classmethod
    def from_record(cls, record: Iterable[Entry]) -> Files:
        """Files that give what was recorded, and never touch the disk."""
        files = cls()
        files._on_disk = False
        for beside, name, key, data in record:
            files._keys[beside, name] = Path(key)
            files._data[Path(key)] = data
        return files

    @property
    def record(self) -> tuple[Entry, ...]:
        """Every reading so far, in order. After `open_problem`, the first is the problem."""
        return tuple(
            Entry(beside, name, key.as_posix(), self._data[key])
            for (beside, name), key in self._keys.items()
        )

    def source(self, name: str, span: Span | None = None) -> Source:
        """The .sexp file named at `span`: beside that file, else from the shipped library."""
        key = self._find(name, span, MAX_SOURCE_BYTES, _library_folders().values())
        shown = str(key if key.is_relative_to(_SHIPPED) else self._shown_folder / key)
        try:
            return Source(shown, self._data[key].decode("utf-8-sig"), key)
        except UnicodeDecodeError as bad:
            line = bad.object.count(b"\n", 0, bad.start) + 1
            raise error(f"{shown}, line {line}, is not UTF-8; save it as UTF-8", span) from None

    def table(self, name: str, span: Span | None = None) -> Path:
        """The key of the table named at `span`, beside that file."""
        key = self._find(name, span, MAX_TABLE_BYTES, ())
        if self._on_disk:
            self._keys[key.as_posix(), _TABLE_RULES] = key
        return key

    def is_legacy(self, table: Path) -> bool:
        """Whether release 0.1.0 recorded the table, so that its rules must give the same cases."""
        return (table.as_posix(), _TABLE_RULES) not in self._keys

    def read(self, key: Path) -> bytes:
        return self._data[key]

    def _find(self, name: str, span: Span | None, limit: int, fallbacks: Iterable[Path]) -> Path:
        beside = span.source.path if span else None
        naming = (beside.as_posix() if beside else "", name)
        if naming not in self._keys:
            if not self._on_disk:
                raise error(f"`{name}` is not among the files saved with this problem", span)
            try:
                path = self._locate(name, self._folder_of(beside), list(fallbacks), span)
                key = self._key_of(path)
                if key not in self._data:
                    self._data[key] = _contents(path, limit, name, span)
            except (OSError, ValueError) as failure:
                cause = getattr(failure, "strerror", failure)
                raise error(f"cannot read `{name}`: {cause}", span) from None
            self._keys[naming] = key
        return self._keys[naming]

    def _locate(self, name: str, home: Path | None, others: list[Path], span: Span | None) -> Path:
        allowed = [*self._roots, *_library_folders().values()]
        folders = [home, *others] if home else others
        named = (folder / name for folder in folders)
        paths = [path if _is_elsewhere(path, allowed) else _real(path) for path in named]
        inside = [path for path in paths if any(map(path.is_relative_to, allowed))]
        for path in inside:
            # Resolving gives up quietly at a loop of links, and may leave a later link in place.
            if path.exists() and path.resolve(strict=True) == path:
                return path
        # Outside the roots, the message does not tell whether the file exists.
        if home and paths[0] not in inside:
            raise error(f"`{name}` is outside the folders that may be read; name a root", span)
        suffix = Path(name).suffix or ".sexp"
        nearby = (each for path in inside if path.parent.is_dir() for each in path.parent.iterdir())
        hint = suggestion(Path(name).name, sorted(f.name for f in nearby if f.suffix == suffix))
        reason = "" if home else " (without a root, only the shipped library is read)"
        raise error(f"there is no file `{name}`{reason}{hint}", span)

    def _folder_of(self, key: Path | None) -> Path | None:
        if key and key.is_relative_to(_SHIPPED):
            return _library_folders()[key.parts[1]].joinpath(*key.parts[2:-1])
        return self._folder / key.parent if key and self._folder else self._folder

    def _key_of(self, path: Path) -> Path:
        for library, folder in _library_folders().items():
            if path.is_relative_to(folder):
                return _SHIPPED / library / path.relative_to(folder)
        key = path_from(self._folder or Path.cwd(), path)
        if key.is_relative_to(_SHIPPED):
            raise ValueError(f"the name {_SHIPPED} is reserved")
        return key


def path_from(folder: Path, path: Path) -> Path:
    """The way from one absolute path to another. Between Windows's drives, it stays absolute."""
    return Path(os.path.relpath(path, folder)) if _on_one_drive(folder, path) else path


def shipped_problems() -> dict[str, Path]:
    return {path.stem: path for path in sorted(_library_folders()["problems"].glob("*.sexp"))}


@cache
def _library_folders() -> dict[str, Path]:
    return {name: _real(import_module(f"sexpr.{name}").__path__[0]) for name in _LIBRARIES}


def _on_one_drive(first: Path, second: Path) -> bool:
    return first.drive.lower() == second.drive.lower()


def _is_elsewhere(path: Path, allowed: Iterable[Path]) -> bool:
    """Whether a path names a strange server, to which Windows would log in just to resolve it."""
    return path.drive.startswith("\\") and not any(_on_one_drive(path, each) for each in allowed)


def _real(path: str | os.PathLike[str]) -> Path:
    return Path(os.path.realpath(path))


def _contents(path: Path, limit: int, name: str, span: Span | None) -> bytes:
    if not path.is_file():
        raise error(f"`{name}` is not a regular file", span)
    if path.stat().st_size > limit:
        raise error(f"`{name}` is larger than the limit of {limit // 2**20:,} MiB", span)
    return path.read_bytes()
