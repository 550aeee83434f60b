"""The files of one folder: checked when read, written atomically, and by one process at a time."""

from __future__ import annotations

import hashlib
import json
import os
import re
import stat
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, Self, TypeVar

from sexpr import Error

from ..settings.arguments import require

T = TypeVar("T")

MANIFEST = "manifest.json"

_LOCK, _DRAFT = ".lock", ".draft"
_NAME = re.compile(r"\.?\w[\w.-]*", re.ASCII)
_BEFORE_THE_MANIFEST = re.compile(r"\.lock|\.draft|input-\d+-[\w.-]*")
_LARGEST_JSON = 2**30
if sys.platform == "win32":
    _CAUTIOUSLY, _RETRIES = os.O_BINARY, 100
else:
    _CAUTIOUSLY, _RETRIES = os.O_NOFOLLOW | os.O_NONBLOCK, 0

_held: set[str] = set()
"""Folders that this process has locked, since a process's own locks never bar it."""


class Unsaved(Error):
    """A folder could not be written. It holds what was last saved, and `result` what was not."""

    result: Any = None


class Folder:
    """A folder of results. Links are never followed, so nothing outside it is read or written."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        require(path, (str, os.PathLike), "the path of a folder")
        self.path = Path(path)

    def has(self, name: str) -> bool:
        return os.path.lexists(self.path / name)

    def read(self, name: str, limit: int = 2**62) -> bytes:
        with self.decoding(name):
            try:
                with open(self._open(name, os.O_RDONLY), "rb") as file:
                    if os.fstat(file.fileno()).st_size > limit:
                        raise ValueError(f"it is over the limit of {limit // 2**20:,} MiB")
                    return file.read()
            except OSError as failure:
                raise Error(f"cannot read {self.path / name}: {failure.strerror}") from None

    def read_json(self, name: str) -> dict[str, Any]:
        with self.decoding(name):
            content: dict[str, Any] = json.loads(self.read(name, _LARGEST_JSON))
            if content.pop("sha256") != checksum(content):
                raise ValueError("its checksum is wrong")
            return content

    @contextmanager
    def decoding(self, name: str) -> Iterator[None]:
        """Report the named file as damaged if the block finds its contents not as expected."""
        try:
            yield
        except KeyError as missing:
            raise Error(f"{self.path / name} is damaged: it lacks {missing}") from None
        except (ValueError, TypeError, AttributeError, OverflowError, RecursionError) as cause:
            raise Error(f"{self.path / name} is damaged: {cause}") from None

    def write(self, name: str, data: bytes) -> None:
        draft = self.path / _DRAFT
        try:
            draft.unlink(missing_ok=True)
            with open(draft, "xb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            _when_free(draft.replace, self.path / name)
        except OSError as failure:
            with suppress(OSError):
                draft.unlink()
            kept = "; what was saved before is intact" if self.has(MANIFEST) else ""
            raise Unsaved(f"cannot write {self.path / name}: {failure.strerror}{kept}") from None

    def write_json(self, name: str, content: dict[str, Any], indent: int | None = None) -> None:
        text = json.dumps(content | {"sha256": checksum(content)}, indent=indent, allow_nan=False)
        self.write(name, f"{text}\n".encode())

    @contextmanager
    def claimed(self) -> Iterator[Self]:
        """Make the folder and lock it, unless it holds anything that could be overwritten."""
        self._require_unused()
        with self.locked():
            self._require_unused()
            yield self

    @contextmanager
    def locked(self) -> Iterator[Self]:
        """Hold the folder's lock, which the system releases however the process ends."""
        from fasteners import InterProcessLock

        key, busy = os.path.realpath(self.path), f"another search is using {self.path}"
        if key in _held:
            raise Error(busy)
        with ExitStack() as cleanup:
            _held.add(key)
            cleanup.callback(_held.remove, key)
            # On POSIX this is `lockf`, which unlike `flock` is not kept alive by forked workers.
            lock = InterProcessLock(self.path / _LOCK)
            try:
                with self.decoding(_LOCK):  # the library itself would follow a link
                    descriptor = self._open(_LOCK, os.O_RDWR | os.O_CREAT)
                lock.lockfile = cleanup.enter_context(open(descriptor, "wb"))
                if not lock.acquire(blocking=False):
                    raise Error(busy)
            except (OSError, threading.ThreadError) as failure:
                cause = getattr(failure, "strerror", failure)
                raise Error(f"cannot write to {self.path}: {cause}") from None
            cleanup.callback(lock.release)
            yield self

    def _require_unused(self) -> None:
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            names = os.listdir(self.path)
        except (OSError, ValueError) as failure:
            cause = getattr(failure, "strerror", failure)
            raise Error(f"cannot use {self.path} as a folder for results: {cause}") from None
        if MANIFEST in names:
            raise Error(f"{self.path} already holds results; resume it, or name a new folder")
        if names and not (_LOCK in names and all(map(_BEFORE_THE_MANIFEST.fullmatch, names))):
            raise Error(f"the folder {self.path} is not empty; name a new one for the results")

    def _open(self, name: str, flags: int) -> int:
        if not _NAME.fullmatch(name):
            raise Error(f"{self.path} is damaged: it names the file {name!r}, which is not its own")
        if self.has(name) and not stat.S_ISREG(os.lstat(self.path / name).st_mode):
            raise ValueError("it is not a regular file")
        return _when_free(os.open, self.path / name, flags | _CAUTIOUSLY, 0o666)


def _when_free(action: Callable[..., T], *arguments: object) -> T:
    """Open or replace a file. Windows refuses either while another process does the other."""
    for _ in range(_RETRIES):
        with suppress(PermissionError):
            return action(*arguments)
        time.sleep(0.05)
    return action(*arguments)


def checksum(content: Any) -> str:
    """A digest of the values and not their layout, so a change of line endings does no harm."""
    text = json.dumps(content, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()
