"""A Dask cluster as an executor."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, InvalidStateError
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from sexpr import Error
from sexpr.extras import extra

from .envelopes import envelope, pickled
from .remote import PickledProblem

_CONNECTING = 10.0


@contextmanager
def cluster(address: str) -> Iterator[Cluster]:
    """An executor on the Dask scheduler at this address, such as `tcp://127.0.0.1:8786`."""
    if not isinstance(address, str) or not address.strip():  # Dask would start its own cluster
        raise Error("a scheduler's address is text such as tcp://127.0.0.1:8786")
    with extra("dask"):
        from distributed import Client
    try:
        client = Client(address, timeout=_CONNECTING, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, TypeError) as failure:
        raise Error(f"cannot reach a Dask scheduler at {address}: {failure}") from None
    with client:
        yield Cluster(client)


class Cluster(Executor):
    """An executor on a Dask cluster. Unlike Dask's own, it uploads a bulky problem once."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self._uploads: dict[str, Any] = {}

    @property
    def has_workers(self) -> bool:
        return bool(self._client.nthreads())

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **named: Any) -> Future[Any]:
        try:
            theirs = self._client.submit(*self._wrap(function, arguments, named), pure=False)
        except Exception as failure:
            if self._client.status == "running":
                raise
            raise BrokenExecutor("the Dask scheduler has gone") from failure
        ours: Future[Any] = Future()
        ours.add_done_callback(lambda _: theirs.release())
        theirs.add_done_callback(partial(_settle, ours))
        return ours

    def _wrap(self, function: Callable[..., Any], arguments: Any, named: Any) -> tuple[Any, ...]:
        match arguments:
            # Dask keeps tasks near an upload, and so is slower to spread them over idle workers.
            case [PickledProblem(is_bulky=True) as problem]:
                return envelope(partial(function, **named), [self._upload(problem)])
        return envelope(partial(function, *arguments, **named))

    def _upload(self, problem: PickledProblem) -> Any:
        # As a task, since scattered data would die with the worker that held it.
        if problem.key not in self._uploads:
            self._uploads[problem.key] = self._client.submit(bytes, pickled(problem), pure=False)
        return self._uploads[problem.key]


def _settle(ours: Future[Any], theirs: Any) -> None:
    from distributed import KilledWorker

    with suppress(InvalidStateError):  # ours was cancelled
        try:
            ours.set_result(theirs.result())
        except KilledWorker:
            ours.set_exception(BrokenExecutor("one task has killed several Dask workers"))
        except CancelledError:
            ours.set_exception(BrokenExecutor("the Dask scheduler has gone"))
        except Exception as failure:
            ours.set_exception(failure)
