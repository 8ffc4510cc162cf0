"""The threads that call the store, kept apart so that no read waits behind a judge."""

import asyncio
import logging
import os
import sys
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Event, Thread
from typing import TypeVar

from stilltrue.adapters.entrypoints.http.problems import Refused
from stilltrue.application.store import Store
from stilltrue.domain.errors import Error

MAX_WAITING = 256
"""The most requests that may wait for one sort of thread."""
IDLE_SECONDS = 2.0
"""How often to look for work that another process deferred."""
RETRY_SECONDS = 10.0

_T = TypeVar("_T")
_log = logging.getLogger("stilltrue.server")


class Lane:
    """A thread pool for one sort of request. When its queue is full, a request gets a 429."""

    def __init__(self, name: str, threads: int, start: Callable[[], None] | None = None) -> None:
        self._name = name
        self._pool = ThreadPoolExecutor(threads, f"stilltrue-{name}", start)
        self.busy = Counter[str]()
        """How many jobs each namespace has here, waiting or running."""

    async def run(self, store: Store, job: Callable[[Store], _T]) -> _T:
        """Do a job on one of the threads."""
        if self.busy.total() >= MAX_WAITING:
            message = f"{MAX_WAITING} requests are waiting to {self._name}. Nothing was done."
            raise Refused(429, "busy", message)
        self.busy[store.namespace] += 1
        try:
            return await asyncio.wrap_future(self._pool.submit(job, store))
        finally:
            self.busy -= Counter([store.namespace])  # Unlike `subtract`, this drops a count of 0.

    def close(self) -> None:
        """Finish the jobs that have begun, and drop the rest."""
        self._pool.shutdown(cancel_futures=True)


class Work:
    """The server's threads: a pool for each sort of request, and one that judges the backlog."""

    def __init__(self, store: Store, warm: Callable[[], object] | None) -> None:
        self.reads = Lane("read", 4)
        self.searches = Lane("search", 2)
        self.recalls = Lane("settle and recall", 4)
        self.scans = Lane("read the whole log", 1)
        self.surveys = Lane("survey the namespaces", 1)
        self.writes = Lane("write", 4)
        self.judgments = Lane("judge", 4, _give_way)
        self.failures: dict[str, str] = {}
        """For each namespace whose pending records can't be judged, the last error."""
        self.stopping = Event()
        self._store = store
        self._woken = Event()
        self._drainer = Thread(target=self._drain, name="stilltrue-drain")
        self._warmer = Thread(target=_warm, args=[warm], name="stilltrue-warm", daemon=True)

    def start(self) -> None:
        """Start the threads that load the models and judge the backlog."""
        self._warmer.start()
        self._drainer.start()

    def wake(self) -> None:
        """Wake the thread that judges the backlog, since a write may have added to it."""
        self._woken.set()

    def close(self) -> None:
        """Return once no thread uses the store. What is still pending stays so."""
        self.stopping.set()
        self.wake()
        readers = self.reads, self.searches, self.recalls, self.scans, self.surveys
        for lane in (*readers, self.writes, self.judgments):
            lane.close()
        self._drainer.join()
        self._warmer.join(5)  # Long enough to load a model, but a download is not waited for.

    def _drain(self) -> None:
        _give_way()
        while not self.stopping.is_set():
            self._woken.clear()
            try:
                done = sum(self._take_one(name) for name in self._store.namespaces())
            except Exception:  # Such as a database that is restarting. This thread must outlive it.
                _log.exception("The backlog could not be read.")
                self.stopping.wait(RETRY_SECONDS)
                continue
            if not done and self.failures:
                self.stopping.wait(RETRY_SECONDS)
            elif not done:
                self._woken.wait(IDLE_SECONDS)

    def _take_one(self, namespace: str) -> int:
        """Judge at most one pending record of a namespace, and return how many were judged.

        Taking one at a time keeps a long backlog from starving other namespaces.
        """
        store = self._store.within(namespace)
        requests = self.judgments.busy[namespace]
        pending = store.pending(limit=requests + 1)
        if not pending:
            self.failures.pop(namespace, None)
        # Each request that is being judged has a record pending, and will finish that one itself.
        left_to_requests = requests > 0 and pending <= requests
        if left_to_requests or self.stopping.is_set():
            return 0
        try:
            backlog = store.catch_up(limit=1, shared=True)
            done, failure = backlog.done, backlog.error
        except Error as error:
            done, failure = 0, str(error)
        if failure:
            _log.warning("Judgments in %r stay pending: %s", namespace, failure)
            self.failures[namespace] = failure
        elif done:
            self.failures.pop(namespace, None)
        return done


def _give_way() -> None:
    """Lower the priority of this thread and of those that it starts, so that reads come first.

    Only Linux has a priority for each thread. Elsewhere this would slow the whole process.
    """
    if sys.platform == "linux":
        with suppress(OSError):
            os.nice(10)


def _warm(load: Callable[[], object] | None) -> None:
    try:
        if load:
            load()
    except Error as error:
        _log.warning("The models could not be loaded: %s", error)
