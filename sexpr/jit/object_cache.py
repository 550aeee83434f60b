"""Machine code kept between runs, in the user's cache folder. Losing it costs only time.

Whoever can write to that folder can run code as its user, so it is used only if it is private.
"""

from __future__ import annotations

import hashlib
import os
import stat
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

FOLDER_VARIABLE = "SEXPR_CACHE"
MAX_FILES = 1_000

_CODE = "scorers"
_DIGEST_BYTES = hashlib.sha256().digest_size


def private_folder(inside: str = "") -> Path | None:
    """The cache folder, or one inside it, made if need be.

    It is None if it cannot be made, or if another user could write to it or put another in its
    place. Its path has no links, since others might be able to repoint them.
    """
    from platformdirs import user_cache_path

    named = os.environ.get(FOLDER_VARIABLE) or user_cache_path("sexpr-search")
    try:
        folder = Path(os.path.realpath(Path(named, inside)))
        if sys.platform == "win32" and not _is_in_profile(folder):
            return None
        for step in [*reversed(folder.parents), folder]:
            if not step.exists():
                step.mkdir(mode=0o700, exist_ok=True)
            status = step.lstat()
            if not stat.S_ISDIR(status.st_mode) or not _is_private(status, step != folder):
                return None
    except OSError:
        return None
    return folder


def is_writable() -> bool:
    """Whether code that is compiled now will be kept."""
    folder = private_folder(_CODE)
    return folder is not None and os.access(folder, os.W_OK)


def fetch(name: str) -> bytes | None:
    """The code that was kept under this name, if it is still there and whole."""
    if folder := private_folder(_CODE):
        path = folder / _file_name(name)
        with suppress(OSError):
            if _is_private(path.lstat()):  # the folder may once have been open to others
                stored = path.read_bytes()
                digest, binary = stored[:_DIGEST_BYTES], stored[_DIGEST_BYTES:]
                if digest == hashlib.sha256(binary).digest():  # damaged code would crash
                    with suppress(OSError):
                        os.utime(path)
                    return binary
    return None


def keep(name: str, binary: bytes) -> None:
    """Store code if there is somewhere to, and drop the half of a full cache least lately used."""
    if folder := private_folder(_CODE):
        with suppress(OSError):
            with tempfile.NamedTemporaryFile(dir=folder, delete=False) as draft:
                draft.write(hashlib.sha256(binary).digest() + binary)
            os.replace(draft.name, folder / _file_name(name))
            if len(paths := list(folder.iterdir())) > MAX_FILES:
                for old in sorted(paths, key=os.path.getmtime)[: MAX_FILES // 2]:
                    old.unlink()


def _file_name(name: str) -> str:
    return hashlib.sha256(name.encode()).hexdigest()


def _is_in_profile(folder: Path) -> bool:
    """Whether a folder is in the user's profile, which Windows closes to other users."""
    from platformdirs import user_cache_path

    homes = os.path.expanduser("~"), user_cache_path()
    return any(folder.is_relative_to(os.path.realpath(home)) for home in homes)


def _is_private(status: os.stat_result, is_above: bool = False) -> bool:
    """Whether only this user and the system can change a file, or the folder above ours."""
    if sys.platform == "win32":  # `stat` tells nothing of access lists; see `_is_in_profile`
        return True
    # In a user namespace, the system's folders belong to `nobody`.
    if status.st_uid not in (os.geteuid(), 0, os.stat("/").st_uid):
        return False
    if is_above and status.st_mode & stat.S_ISVTX:  # as in /tmp, none can move another's entries
        return True
    if status.st_mode & stat.S_IWOTH:
        return False
    return not status.st_mode & stat.S_IWGRP or _is_personal_group(status.st_gid)


def _is_personal_group(number: int) -> bool:
    """Whether a group is this user's alone. Many systems let such a group write to their files."""
    import grp
    import pwd

    try:
        user, group = pwd.getpwuid(os.geteuid()), grp.getgrgid(number)
    except KeyError:
        return False
    return number == user.pw_gid and {group.gr_name, *group.gr_mem} == {user.pw_name}
