"""One thread's means of calling a scorer."""

from __future__ import annotations

import math
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..abi import CANDIDATE, OPCODE, REQUEST, VALUE, Status
from ..errors import TimedOut
from ..lower.shape import Shape
from ..memory.addresses import address_of
from ..memory.table import Columns
from .compiled import Compiled, Scratch
from .hosts import HostCallback, Hosts, Listener

Genome: TypeAlias = tuple[NDArray[np.uint16], NDArray[np.int64]]
"""The opcodes and values of a valid program."""

_USUAL_SIZE = 1_024
ENDLESS = 2**62
BRIEF = 100_000_000
"""The work allowed on the calling thread, which cannot see Ctrl-C while it is in native code."""


class Session:
    """A request that is ready but for its programs, with everything that it points to."""

    def __init__(
        self,
        compiled: Compiled,
        table: Columns,
        scratch: Scratch,
        hosts: Hosts,
        listener: Listener | None = None,
    ) -> None:
        self.compiled, self.scratch = compiled, scratch
        self.function = compiled.code.address
        self.cancel = np.zeros(1, np.int64)
        self.request = np.zeros(1, REQUEST)
        self._record = self.request[0]
        self._loaded: tuple[NDArray[Any], ...] = ()
        self._outputs: tuple[NDArray[Any], ...] = ()
        self.address = address_of(self.request)
        signatures = compiled.job.hosts
        self._callback = (
            HostCallback(signatures, hosts, listener) if signatures or listener else None
        )
        self.set(
            bound=math.inf,
            cancel=address_of(self.cancel),
            work_left=ENDLESS,
            scratch=scratch.address,
            largest=scratch.demand.largest,
            texts=compiled.job.vocabulary.texts.address,
            host=self._callback.address if self._callback else 0,
        )
        self.turn_to(table)

    def turn_to(self, table: Columns) -> None:
        """Use another table that the scratch covers."""
        self.table = table
        address = table.address(packed=self.compiled.shape is Shape.BITS)
        self.set(table=address, first=0, below=table.count)

    def set(self, **fields: Any) -> None:
        for name, value in fields.items():
            self._record[name] = value

    def load(self, programs: Sequence[Genome]) -> NDArray[Any]:
        """Point the request at these programs, and give the records that will hold their scores."""
        ops = np.concatenate([program[0] for program in programs], dtype=OPCODE)
        values = np.concatenate([program[1] for program in programs], dtype=VALUE)
        candidates = np.zeros(len(programs), CANDIDATE)
        candidates["size"] = sizes = [len(program[0]) for program in programs]
        if len(programs) > 1:
            candidates["start"] = np.cumsum(sizes) - sizes
        self._loaded = ops, values, candidates
        self.set(
            ops=address_of(ops),
            values=address_of(values),
            candidates=address_of(candidates),
            count=len(programs),
        )
        return candidates

    def release(self) -> None:
        """Let go of the caller's arrays, which may be large."""
        del self.table
        self._loaded = self._outputs = ()

    def check(self, status: int) -> None:
        """Raise what stopped the scorer, unless it was only cancelled."""
        if self._callback:
            self._callback.raise_failure()
        if status == Status.NO_ROOM:
            raise ValueError("a program is larger than this session was made for")

    def run(self, *outputs: NDArray[Any], work_left: int = ENDLESS) -> int:
        """Carry out the request so that Ctrl-C can stop it, and give the work left.

        `outputs` are the arrays that the request writes to, which must outlive an interruption.
        """
        self._outputs = outputs
        allowed = (
            work_left if self._callback else min(work_left, BRIEF)
        )  # a host sees Ctrl-C itself
        self.set(work_left=allowed)
        status = self.compiled.code.score(self.address)
        if status == Status.CANCELLED and allowed < work_left and not self.cancel[0]:
            allowed = work_left  # it is a long one: start again where this thread can wait for it
            self.set(work_left=allowed)
            status = self._run_in_a_thread()
        self.check(status)
        return work_left - allowed + int(self._record["work_left"])

    @contextmanager
    def time_limit(self, seconds: float) -> Iterator[None]:
        timer = threading.Timer(min(seconds, threading.TIMEOUT_MAX), self.cancel.fill, [1])
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            timer.join()
        if self.cancel[0]:
            raise TimedOut(f"scoring took more than {seconds:g} s")

    def _run_in_a_thread(self) -> int:
        statuses: list[int] = []

        def score() -> None:  # holds `self`, and so all that the request points to
            statuses.append(self.compiled.code.score(self.address))

        thread = threading.Thread(target=score)
        try:
            thread.start()
            while thread.is_alive():
                thread.join(0.05)  # on Windows, Ctrl-C does not end a wait
        except BaseException:
            self.cancel[0] = 1
            raise
        return statuses[0]


class Sessions:
    """Lends sessions for single calls, from any thread. Making one costs more than a small call."""

    def __init__(self, compiled: Compiled, hosts: Hosts) -> None:
        self.compiled, self._hosts = compiled, hosts
        self._idle: list[Session] = []

    def take(self, table: Columns, largest: int) -> Session:
        with suppress(IndexError):
            session = self._idle.pop()
            if session.scratch.demand.covers(largest, table.limits, table.image.bytes):
                session.turn_to(table)
                return session
        scratch = self.compiled.scratch(table, max(largest, _USUAL_SIZE))
        return Session(self.compiled, table, scratch, self._hosts)

    def give_back(self, session: Session) -> None:
        """Take a session back. One that raised must not return, as it may still be stopping."""
        session.release()
        self._idle.append(session)
