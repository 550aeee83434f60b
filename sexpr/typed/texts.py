"""The strings that programs hold as constants.

A node has room for one word, so it holds a hash of its string, which is the same in every process.
The table that leads back to the strings only grows, and generated code reads it as it does so:

    buckets[word mod BUCKETS] → TEXT → TEXT → …
"""

from __future__ import annotations

import hashlib
import threading
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import Error
from ..types.layout import HEADER, READ_ONLY

BUCKETS = 1 << 14
TEXT = np.dtype([*HEADER.descr, ("word", np.int64), ("next", np.int64)])
"""A string's header, and what finds it. Its code points follow."""

MAX_TEXTS = 1_000_000
MAX_CODE_POINTS = 50_000_000

_FIELDS = TEXT.itemsize // 8
_END = -1


def word_of_text(text: str) -> int:
    """The value of a node that holds this string. That of the empty string is 0."""
    digest = hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True) if text else 0


class Texts:
    """The strings that the programs of one vocabulary have held. Any thread may add to it."""

    def __init__(self, texts: Iterable[str] = ()) -> None:
        self._by_word = {0: ""}
        self._buckets = np.zeros(BUCKETS, np.int64)
        self._records: list[NDArray[np.int64]] = []
        self._code_points = 0
        self._lock = threading.Lock()
        for text in texts:
            self.add(text)

    def __iter__(self) -> Iterator[str]:
        """Every string that was added, in order."""
        return iter(list(self._by_word.values())[1:])

    def __getitem__(self, word: int) -> str:
        if word not in self._by_word:
            raise Error(f"no string of this problem has the value {word}; parse the program's text")
        return self._by_word[word]

    def __reduce__(self) -> tuple[Any, ...]:
        return Texts, (list(self),)

    @property
    def address(self) -> int:
        """The address of the buckets, which never changes."""
        return int(self._buckets.ctypes.data)

    def add(self, text: str) -> int:
        """Let programs hold a string, and give the value that stands for it."""
        word = word_of_text(text)
        if word not in self._by_word:
            with self._lock:
                self._insert(word, text)
        if self._by_word[word] != text:
            raise Error(f"the strings {self._by_word[word]!r} and {text!r} have the same hash")
        return word

    def arrays(self) -> dict[str, NDArray[Any]]:
        """The strings, to be saved with anything that holds their values."""
        joined = [point for text in self for point in (*map(ord, text), _END)]
        return {"texts": np.array(joined, np.int32)} if joined else {}

    def restore(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        """Add the strings that were saved."""
        points = arrays["texts"].tolist() if "texts" in arrays else []
        for is_end, run in groupby(points, _END.__eq__):
            self.add("" if is_end else "".join(map(chr, run)))

    def _insert(self, word: int, text: str) -> None:
        if len(self._records) == MAX_TEXTS or self._code_points + len(text) > MAX_CODE_POINTS:
            limit = f"{MAX_TEXTS:,} strings, or {MAX_CODE_POINTS:,} characters"
            raise Error(f"this problem's programs have held {limit}; load it again")
        record = np.empty(_FIELDS + len(text), np.int64)
        address, bucket = record.ctypes.data, word % BUCKETS
        record[:_FIELDS] = (
            len(text),
            READ_ONLY,
            address + TEXT.itemsize,
            word,
            self._buckets[bucket],
        )
        record[_FIELDS:] = list(map(ord, text))
        self._records.append(record)
        self._code_points += len(text)
        self._buckets[bucket] = address  # only now, since a scorer may be reading
        self._by_word[word] = text
