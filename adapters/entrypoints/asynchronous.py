"""A store for asyncio: each method of `Store`, with its own signature, run on a thread."""

from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from copy import copy
from functools import wraps
from threading import Event
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from stilltrue.adapters.entrypoints.watching import watched
from stilltrue.application.inputs import checked_all, checked_count
from stilltrue.application.ports.judge import Judge
from stilltrue.application.ports.reader import Reader
from stilltrue.application.store import Store
from stilltrue.domain.errors import StorageError
from stilltrue.domain.rules.disposition import Policy

_P = ParamSpec("_P")
_R = TypeVar("_R")


def _awaited(
    method: Callable[Concatenate[Store, _P], _R], *, judges: bool = False
) -> Callable[Concatenate["AsyncStore", _P], Coroutine[Any, Any, _R]]:
    @wraps(method)
    async def call(self: "AsyncStore", /, *arguments: _P.args, **options: _P.kwargs) -> _R:
        slow = judges and not options.get("defer")
        return await self._run(lambda store: method(store, *arguments, **options), slow=slow)

    return call


def _stepped(
    method: Callable[Concatenate[Store, _P], Iterator[_R]],
) -> Callable[Concatenate["AsyncStore", _P], AsyncIterator[_R]]:
    @wraps(method)
    async def steps(
        self: "AsyncStore", /, *arguments: _P.args, **options: _P.kwargs
    ) -> AsyncIterator[_R]:
        each = method(self._store, *arguments, **options)
        while (step := await self._run(lambda _: next(each, None), slow=True)) is not None:
            yield step

    return steps


class AsyncStore:
    """Wraps an open `Store`, and closes it when closed.

    A cancelled call returns at once. Its thread stops before the next batch for a model: what was
    stored stays, and what wasn't judged is pending. Writes that judge have `threads` of their own,
    and all other calls as many again, so that no read queues behind them.
    """

    def __init__(self, store: Store, *, threads: int = 4) -> None:
        (self._store,) = checked_all(Store, [store])
        checked_count("number of threads", threads)
        self._judging = ThreadPoolExecutor(threads, "stilltrue-judge")
        self._others = ThreadPoolExecutor(threads, "stilltrue")
        self._closing = Event()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        """Wait for calls in progress, also those of `within` handles, then close the database."""
        import asyncio  # Imported here, since at the top it would slow the start of every command.

        def finish() -> None:
            self._judging.shutdown()
            self._others.shutdown()
            self._store.close()

        self._closing.set()
        await asyncio.to_thread(finish)

    @property
    def namespace(self) -> str:
        """The namespace that this handle reads and writes. It sees no other."""
        return self._store.namespace

    @property
    def reader(self) -> Reader:
        """The reader, which works out how new evidence bears on the stored memories."""
        return self._store.reader

    @property
    def judge(self) -> Judge:
        """The judge that votes on new evidence."""
        return self._store.judge

    @property
    def policy(self) -> Policy:
        """The thresholds that turn the judge's votes into a disposition, such as `superseded`."""
        return self._store.policy

    def within(self, namespace: str, *, reader: Reader | None = None) -> "AsyncStore":
        """A handle on another namespace that shares this one's threads, connections and models."""
        other = copy(self)
        other._store = self._store.within(namespace, reader=reader)
        return other

    remember = _awaited(Store.remember, judges=True)
    remember_all = _awaited(Store.remember_all, judges=True)
    observe = _awaited(Store.observe, judges=True)
    observe_all = _awaited(Store.observe_all, judges=True)
    listen = _awaited(Store.listen, judges=True)
    catch_up = _awaited(Store.catch_up, judges=True)
    make_searchable = _awaited(Store.make_searchable, judges=True)
    retract = _awaited(Store.retract, judges=True)
    retract_import = _awaited(Store.retract_import, judges=True)
    retract_source = _awaited(Store.retract_source, judges=True)
    preview = _stepped(Store.preview)

    namespaces = _awaited(Store.namespaces)
    recall = _awaited(Store.recall)
    get = _awaited(Store.get)
    memories = _awaited(Store.memories)
    pins = _awaited(Store.pins)
    search = _awaited(Store.search)
    sources = _awaited(Store.sources)
    review = _awaited(Store.review)
    review_with = _awaited(Store.review_with)
    rejections = _awaited(Store.rejections)
    observation = _awaited(Store.observation)
    observations = _awaited(Store.observations)
    mentions = _awaited(Store.mentions)
    report = _awaited(Store.report)
    history = _awaited(Store.history)
    why = _awaited(Store.why)
    log = _awaited(Store.log)
    pending = _awaited(Store.pending)
    status = _awaited(Store.status)
    what_if = _awaited(Store.what_if)
    verify = _awaited(Store.verify)

    receive = _awaited(Store.receive)
    received = _awaited(Store.received)
    vouch = _awaited(Store.vouch)
    testify = _awaited(Store.testify)
    waive_checks = _awaited(Store.waive_checks)

    keep = _awaited(Store.keep)
    retire = _awaited(Store.retire)
    restore = _awaited(Store.restore)
    freeze = _awaited(Store.freeze)
    unfreeze = _awaited(Store.unfreeze)
    pin = _awaited(Store.pin)
    unpin = _awaited(Store.unpin)
    heard = _awaited(Store.heard)
    forget = _awaited(Store.forget)
    undo = _awaited(Store.undo)
    dismiss = _awaited(Store.dismiss)
    replace_document = _awaited(Store.replace_document)
    erase = _awaited(Store.erase)
    erase_conversation = _awaited(Store.erase_conversation)
    erase_namespace = _awaited(Store.erase_namespace)
    rebuild = _awaited(Store.rebuild)

    async def _run(self, job: Callable[[Store], _R], *, slow: bool) -> _R:
        import asyncio

        if self._closing.is_set():
            raise StorageError("The store is closed.")
        abandoned = Event()

        @contextmanager
        def unless_abandoned(_: str) -> Iterator[None]:
            if abandoned.is_set():
                # It is not an `Exception`, so the store can't take it for a model's failure.
                raise asyncio.CancelledError
            yield

        store, pool = (
            watched(self._store, unless_abandoned),
            self._judging if slow else self._others,
        )
        try:
            return await asyncio.wrap_future(pool.submit(copy_context().run, job, store))
        finally:
            abandoned.set()
