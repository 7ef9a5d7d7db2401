"""Writing for many requests with few flushes."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue
from typing import Any, TypeVar

from wuglab.study import StorageError, Store

Result = TypeVar("Result")


class Writer:
    """Runs brief jobs in order of arrival. Those that waited together share a transaction, and so a flush.

    No job's result is given out before that flush.
    """

    def __init__(self, store: Store):
        self._store = store
        self._waiting: SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = SimpleQueue()
        self._thread = ThreadPoolExecutor(1)

    async def run(self, job: Callable[[], Result]) -> Result:
        future: Future[Result] = Future()
        self._waiting.put((job, future))
        self._thread.submit(self._run_waiting)
        return await asyncio.wrap_future(future)

    def close(self) -> None:
        self._thread.shutdown()

    def _run_waiting(self) -> None:
        batch = [self._waiting.get() for _ in range(self._waiting.qsize())]
        batch = [(job, future) for job, future in batch if future.set_running_or_notify_cancel()]
        if not batch:
            return
        try:
            with self._store.writing():
                outcomes = [self._attempt(job) for job, _ in batch]
        except Exception as error:
            outcomes = [(None, error)] * len(batch)
        for (_, future), (result, failure) in zip(batch, outcomes):
            if failure is None:
                future.set_result(result)
            else:
                future.set_exception(failure)

    def _attempt(self, job: Callable[[], Any]) -> tuple[Any, Exception | None]:
        """A refused job is undone alone. After a storage error, SQLite may have dropped the others too."""
        self._store.rows("SAVEPOINT job")
        try:
            outcome = job(), None
        except StorageError:
            raise
        except Exception as error:
            self._store.rows("ROLLBACK TO job")
            return None, error
        self._store.rows("RELEASE job")
        return outcome
