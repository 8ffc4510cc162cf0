"""A LangGraph store that remembers what is put, and leaves out or marks what is retired."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Generator, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import Any, Literal, cast

from langgraph.store.base import BaseStore, GetOp, Item, Op, PutOp, Result, SearchItem, SearchOp

from stilltrue.adapters.hosts.langgraph_folder import (
    COPY_KEY,
    TAG,
    Batch,
    Folder,
    MakeValue,
    Namespace,
    ReadText,
    Schema,
    name_of,
    statement,
    untagged,
)
from stilltrue.application.backlog import Checks
from stilltrue.application.commands import follow, write_back
from stilltrue.application.mirror import Mirror
from stilltrue.application.ports import host
from stilltrue.application.queries import render as rendering
from stilltrue.application.queries.hosted import IN_PART, shown_now
from stilltrue.application.results import Memory
from stilltrue.application.store import Store, context_of
from stilltrue.domain.errors import InvalidInput

OPEN_NAMESPACES = 1024
BACKLOG = 5
"""How many older pending records, such as those that a failure left, each put also judges."""

Plan = Generator[list[Op], list[Result], list[Result]]
"""A generator that yields each batch for the inner store, and is sent that batch's results.

It never calls the inner store itself, so `batch` and `abatch` can share it.
"""

_log = logging.getLogger("stilltrue")


def marks(item: Item) -> tuple[str, ...]:
    """The warnings on an item from a `CheckedStore`, such as `superseded` or `needs review`."""
    return item.marks if isinstance(item, _Marked) else ()


class CheckedStore(BaseStore):
    """Wraps a LangGraph store. Each of its namespaces is judged apart from every other.

    `text` gives the statement that a value holds, or `None` for a value that isn't a memory.
    `value` is its reverse, for writing back to a schema of your own.
    """

    def __init__(
        self,
        inner: BaseStore,
        store: Store,
        *,
        retired: Literal["hide", "mark"] = "hide",
        text: ReadText = statement,
        value: MakeValue | None = None,
        write_back: bool = True,
    ) -> None:
        if retired not in ("hide", "mark"):
            raise InvalidInput(f"retired must be 'hide' or 'mark', not {retired!r:.40}.")
        self.supports_ttl, self.ttl_config = inner.supports_ttl, inner.ttl_config
        self._inner = inner
        self._store = store
        self._hide = retired == "hide"
        self._schema = Schema(text, value, (inner.ttl_config or {}).get("default_ttl"))
        self._write_back = write_back
        self._mirror = lru_cache(OPEN_NAMESPACES)(
            lambda namespace: self._mirror_by(inner.batch, namespace)
        )

    def mirror(self, namespace: Namespace) -> Mirror:
        """The `Mirror` of one LangGraph namespace, through which to observe, listen and review."""
        if isinstance(namespace, str) or not namespace or any("." in label for label in namespace):
            raise InvalidInput(f"A namespace is a tuple of labels without dots: {namespace!r:.80}.")
        return self._mirror(tuple(namespace))

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        """Run the operations. Reads see the store as it was before the batch's writes."""
        disturbed: list[Namespace] = []
        plan = self._plan(list(ops), disturbed)
        done, step = _advance(plan, None)
        while not done:
            done, step = _advance(plan, self._inner.batch(step))
        self._mend_copies(self._inner.batch, disturbed)
        return step

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        """Like `batch`, but the judge and its database run off the event loop."""
        disturbed: list[Namespace] = []
        plan, loop = self._plan(list(ops), disturbed), asyncio.get_running_loop()
        done, step = await asyncio.to_thread(_advance, plan, None)
        while not done:
            done, step = await asyncio.to_thread(_advance, plan, await self._inner.abatch(step))

        def on_the_loop(more: list[Op]) -> list[Result]:
            return asyncio.run_coroutine_threadsafe(self._inner.abatch(more), loop).result()

        if disturbed:
            # Mending gets a thread of its own. It waits for the inner store, which may need one
            # of the loop's threads.
            thread = ThreadPoolExecutor(1)
            mending = loop.run_in_executor(thread, self._mend_copies, on_the_loop, disturbed)
            thread.shutdown(wait=False)
            await mending
        return step

    def _mirror_by(self, batch: Batch, namespace: Namespace) -> Mirror:
        folder = Folder(batch, namespace, self._schema)
        return Mirror(self._store, folder, write_back=self._write_back)

    def _mend_copies(self, batch: Batch, namespaces: Iterable[Namespace]) -> None:
        """Bring the written-back copies in these namespaces up to date.

        A failure is only logged: the put has succeeded, and reads are right meanwhile.
        """
        for namespace in namespaces:
            try:
                self._mirror_by(batch, namespace).sync(budget=BACKLOG)
            except host.HostError as error:
                _log.warning("%s", error)

    def _plan(self, ops: list[Op], disturbed: list[Namespace]) -> Plan:
        """Run the operations as a `Plan`.

        Each namespace whose written-back copies may now be out of date is added to `disturbed`.
        """
        results: dict[int, Result] = {}
        for place, op in enumerate(ops):
            if isinstance(op, SearchOp):
                results[place] = cast(list[SearchItem], (yield from self._search(op)))
        rest = {place: _untagged(op) for place, op in enumerate(ops) if place not in results}
        writes = self._writes([op for op in rest.values() if isinstance(op, PutOp)])
        answers = (yield list(rest.values())) if rest else []
        for place, answer in zip(rest, answers, strict=True):
            results[place] = self._served(answer) if isinstance(answer, Item) else answer
        for namespace, texts in writes.items():
            if self._follow(namespace, texts):
                disturbed.append(namespace)
        return [results[place] for place in range(len(ops))]

    def _writes(self, puts: Sequence[PutOp]) -> dict[Namespace, dict[str, str | None]]:
        """The statement that each put writes, or `None`, by namespace and key.

        This comes before the puts, so that one that can't be mirrored is refused unwritten.
        """
        writes: dict[Namespace, dict[str, str | None]] = defaultdict(dict)
        for put in puts:
            text = None if put.value is None else self._schema.text(dict(put.value))
            self.mirror(put.namespace)  # This raises for a namespace that isn't valid.
            writes[tuple(put.namespace)][put.key] = text
        return writes

    def _follow(self, namespace: Namespace, texts: dict[str, str | None]) -> bool:
        """Store the texts that were put, by key, and judge them. `None` means there is no text now.

        Return whether the copies written back to this namespace may now be out of date.
        """
        store = self._mirror(namespace).store
        context = context_of(store)
        with context.reading() as work:
            since = work.stored.position()
        written = [host.Item(key, text) for key, text in texts.items() if text is not None]
        deleted = [key for key, text in texts.items() if text is None]
        intake = follow.write(context, name_of(namespace), written, deleted)
        copies = {key: key.removeprefix(COPY_KEY) for key in texts if key.startswith(COPY_KEY)}
        if copies:
            write_back.deleted(context, [copies[key] for key in deleted if key in copies])
        error = Checks(context).check(intake.waiting)
        if error is None:
            store.catch_up(limit=BACKLOG)
        put = {item.text.strip() for item in written}
        return bool(copies) or write_back.disturbed(context, since, put)

    def _search(self, op: SearchOp) -> Plan:
        """Run a search, fetching more until hidden items no longer leave its page short."""
        seen: dict[tuple[Namespace, str], Item | None] = {}
        size = wanted = op.offset + op.limit
        while True:
            [page] = yield [op._replace(offset=0, limit=size, refresh_ttl=False)]
            found = cast(list[SearchItem], page)
            rows = {(row.namespace, row.key): row for row in found}
            seen |= {id: self._served(row) for id, row in rows.items() if id not in seen}
            served = [item for id in rows if (item := seen[id]) is not None]
            if len(served) >= wanted or len(found) < size:
                break
            size *= 2
        served = served[op.offset : wanted]
        if served and op.refresh_ttl and self.supports_ttl:
            yield [GetOp(item.namespace, item.key, refresh_ttl=True) for item in served]
        return list(served)

    def _served(self, item: Item) -> Item | None:
        """An item as the caller gets it: with its marks, or `None` if it is retired and hidden."""
        memory = self._memory(item)
        if memory and self._hide and not memory.status.live:
            return None
        found = ["unchecked"]
        if memory:
            found = list(rendering.marks(memory))
            if memory.status.live and memory.stale_part:
                found.append(IN_PART)
        value = untagged(item.value)
        if not found and value is item.value:
            return item
        fields: dict[str, Any] = {name: getattr(item, name) for name in Item.__slots__}
        fields["value"] = value
        marked: _Marked
        if isinstance(item, SearchItem):
            marked = _MarkedSearchItem(**fields, score=item.score)
        else:
            marked = _Marked(**fields)
        marked.marks = tuple(found)
        return marked

    def _memory(self, item: Item) -> Memory | None:
        listed, namespace = self._schema.item(item), tuple(item.namespace)
        if listed is None:
            return None
        context = context_of(self._mirror(namespace).store)
        if listed.copy_of:
            memory = write_back.memory_of(context, listed.copy_of)
        else:
            memory = follow.memories_of(context, name_of(namespace), [listed]).get(item.key)
        return shown_now(context, memory) if memory else None


class _Marked(Item):
    """An item with marks, such as `superseded`.

    They are kept outside its `value`, since callers put that back and tools parse it.
    """

    marks: tuple[str, ...] = ()

    def dict(self) -> dict[str, Any]:
        return {**super().dict(), "marks": list(self.marks)}


class _MarkedSearchItem(_Marked, SearchItem):
    pass


def _untagged(op: Op) -> Op:
    """Remove our tag for written-back copies from a put, so that the value is the caller's."""
    if isinstance(op, PutOp) and op.value and TAG in op.value:
        return op._replace(value=untagged(dict(op.value)))
    return op


def _advance(plan: Plan, results: list[Result] | None) -> tuple[bool, list[Any]]:
    """Send a plan a batch's results. Return whether it is done, and its result or next batch."""
    try:
        return False, next(plan) if results is None else plan.send(results)
    except StopIteration as stop:
        return True, stop.value
