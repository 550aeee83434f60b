"""The engine's raw state. Kernels trust it blindly, so it is loaded only when it is surely ours.

Its checksum shows that it is whole and belongs to this run. Its seal, made with a key in the user's
cache, shows that this user wrote it. A search can always be repeated from its seed instead.
"""

from __future__ import annotations

import hashlib
import hmac
import os
import secrets
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from numpy.typing import NDArray

from sexpr import Error
from sexpr.jit.object_cache import private_folder

from ..parallel.packing import pack, unpack
from .files import Folder

STATE = "state.bin"

_DIGEST = hashlib.sha256().digest_size


def write_state(folder: Folder, identity: str, arrays: Mapping[str, NDArray[Any]]) -> None:
    archive = pack(arrays)
    digest = _digest(identity, archive)
    folder.write(STATE, digest + _seal(digest) + archive)


def discard_state(folder: Folder) -> None:
    """Remove the state that other code wrote, which this code would take for damaged."""
    try:
        (folder.path / STATE).unlink(missing_ok=True)
    except OSError as failure:
        raise Error(f"cannot write to {folder.path}: {failure.strerror}") from None


def read_state(folder: Folder, identity: str, trust: bool) -> dict[str, NDArray[Any]] | None:
    """The saved state, or None if there is none, or if it is another's and not trusted."""
    if not folder.has(STATE):
        return None
    data = folder.read(STATE)
    digest, seal, archive = data[:_DIGEST], data[_DIGEST : 2 * _DIGEST], data[2 * _DIGEST :]
    if digest != _digest(identity, archive):
        raise Error(
            f"{folder.path / STATE} is damaged: its checksum is wrong. The results do not depend "
            "on it: delete it, and resuming will repeat the search from its seed"
        )
    return unpack(archive) if trust or hmac.compare_digest(seal, _seal(digest)) else None


def _digest(identity: str, archive: bytes) -> bytes:
    digest = hashlib.sha256(identity.encode())
    digest.update(archive)
    return digest.digest()


def _seal(digest: bytes) -> bytes:
    return hmac.digest(_key(), digest, "sha256")


def _key() -> bytes:
    """The user's key for seals. Where none can be kept, each is new, and no seal matches."""
    folder, key = private_folder(), secrets.token_bytes(_DIGEST)
    if folder is None:
        return key
    path = folder / "seal-key"
    with suppress(OSError):
        if len(kept := path.read_bytes()) == _DIGEST:
            return kept
    flags = os.O_WRONLY | os.O_CREAT | os.O_TRUNC
    with suppress(OSError), open(os.open(path, flags, 0o600), "wb") as file:
        file.write(key)
    return key
