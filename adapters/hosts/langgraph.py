"""A LangGraph store that remembers what is put, and leaves out or marks what is retired."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from datetime import UTC
from functools import lru_cache
from typing import Any, Literal, cast

from langgraph.store.base import BaseStore, GetOp, Item, Op, PutOp, Result, SearchItem, SearchOp

from stilltrue.application.commands import follow
from stilltrue.application.commands.observe import check_all
from stilltrue.application.mirror import Mirror
from stilltrue.application.ports import host
from stilltrue.application.queries import render as rendering
from stilltrue.application.results import Memory
from stilltrue.application.store import Store, context_of
from stilltrue.domain.errors import InvalidInput

TEXT_FIELDS = ("content", "text", "memory", "fact")
FIRST_PAGE = 1000
OPEN_NAMESPACES = 1024
BACKLOG = 5
"""How many other pending records a put judges, such as those that a failure left."""

Namespace = tuple[str, ...]
ReadText = Callable[[dict[str, Any]], str | None]
Plan = Generator[list[Op], list[Result], list[Result]]
"""Yields each batch for the inner store and is sent its results, so one serves sync and async."""


def marks(item: Item) -> tuple[str, ...]:
    """What a reader should know of an item, such as `superseded`, `needs review` or `unchecked`."""
    return item.marks if isinstance(item, _Marked) else ()


def _statement(value: dict[str, Any]) -> str | None:
    """A record of several facts has none, since one stale field would hide the true ones."""
    name = next((name for name in TEXT_FIELDS if name in value), None)
    if name is not None:
        found = value[name]
        if isinstance(found, dict):
            return _statement(found)
        return found if isinstance(found, str) else None
    match list(value.items()):
        case [(field, str(found))]:
            return f"{str(field).replace('_', ' ')}: {found}"
    return None


class CheckedStore(BaseStore):
    """Wraps a LangGraph store. Each of its namespaces is judged apart from every other.

    `text` gives the statement that a value holds, or `None` for a value that isn't a memory.
    """

    def __init__(
        self,
        inner: BaseStore,
        store: Store,
        *,
        retired: Literal["hide", "mark"] = "hide",
        text: ReadText = _statement,
    ) -> None:
        if retired not in ("hide", "mark"):
            raise InvalidInput(f"retired must be 'hide' or 'mark', not {retired!r:.40}.")
        self.supports_ttl, self.ttl_config = inner.supports_ttl, inner.ttl_config
        self._inner, self._hide, self._text = inner, retired == "hide", text
        self._mirror = lru_cache(OPEN_NAMESPACES)(
            lambda namespace: Mirror(store, _Folder(inner, namespace, text))
        )

    def mirror(self, namespace: Namespace) -> Mirror:
        """Where to observe, sync and review for exactly this namespace."""
        if isinstance(namespace, str) or not namespace or any("." in x for x in namespace):
            raise InvalidInput(f"A namespace is a tuple of labels without dots: {namespace!r:.80}.")
        return self._mirror(tuple(namespace))

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        """Run the operations. Reads see the store as it was before the batch's writes."""
        plan = self._plan(list(ops))
        done, step = _advance(plan, None)
        while not done:
            done, step = _advance(plan, self._inner.batch(step))
        return step

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        """The same, with the judge and its database off the event loop."""
        plan = self._plan(list(ops))
        done, step = await asyncio.to_thread(_advance, plan, None)
        while not done:
            done, step = await asyncio.to_thread(_advance, plan, await self._inner.abatch(step))
        return step

    def _plan(self, ops: list[Op]) -> Plan:
        results: dict[int, Result] = {}
        for place, op in enumerate(ops):
            if isinstance(op, SearchOp):
                results[place] = cast(list[SearchItem], (yield from self._search(op)))
        rest = {place: op for place, op in enumerate(ops) if place not in results}
        writes = self._writes([op for op in ops if isinstance(op, PutOp)])
        answers = (yield list(rest.values())) if rest else []
        for place, answer in zip(rest, answers, strict=True):
            results[place] = self._served(answer) if isinstance(answer, Item) else answer
        for namespace, texts in writes.items():
            self._follow(namespace, texts)
        return [results[place] for place in range(len(ops))]

    def _writes(self, puts: Sequence[PutOp]) -> dict[Namespace, dict[str, str | None]]:
        """Worked out first, so that what can't be followed is refused before it is written."""
        writes: dict[Namespace, dict[str, str | None]] = defaultdict(dict)
        for put in puts:
            text = None if put.value is None else self._text(dict(put.value))
            self._mirror(tuple(put.namespace))
            writes[tuple(put.namespace)][put.key] = text
        return writes

    def _follow(self, namespace: Namespace, texts: dict[str, str | None]) -> None:
        """A put waits for its own check, and takes on a little of any backlog."""
        store = self._mirror(namespace).store
        written = [host.Item(key, text) for key, text in texts.items() if text is not None]
        deleted = [key for key, text in texts.items() if text is None]
        intake = follow.write(context_of(store), _name(namespace), written, deleted)
        if check_all(context_of(store), intake.waiting)[1] is None:
            store.catch_up(limit=BACKLOG)

    def _search(self, op: SearchOp) -> Plan:
        """Ask for ever more from the top, until enough is left to honour the offset and limit."""
        seen: dict[tuple[Namespace, str], Item | None] = {}
        size = wanted = op.offset + op.limit
        while True:
            [page] = yield [op._replace(offset=0, limit=size, refresh_ttl=False)]
            rows = {(row.namespace, row.key): row for row in cast(list[SearchItem], page)}
            seen |= {id: self._served(row) for id, row in rows.items() if id not in seen}
            served = [item for id in rows if (item := seen[id]) is not None]
            if len(served) >= wanted or len(cast(list[SearchItem], page)) < size:
                break
            size *= 2
        served = served[op.offset : wanted]
        if served and op.refresh_ttl and self.supports_ttl:
            yield [GetOp(item.namespace, item.key, refresh_ttl=True) for item in served]
        return list(served)

    def _served(self, item: Item) -> Item | None:
        memory = self._memory(item)
        if memory and self._hide and not memory.status.live:
            return None
        found = tuple(rendering.marks(memory)) if memory else ("unchecked",)
        if not found:
            return item
        fields = {name: getattr(item, name) for name in Item.__slots__}
        marked: _Marked
        if isinstance(item, SearchItem):
            marked = _MarkedSearchItem(**fields, score=item.score)
        else:
            marked = _Marked(**fields)
        marked.marks = found
        return marked

    def _memory(self, item: Item) -> Memory | None:
        text = self._text(item.value)
        if text is None:
            return None
        namespace = tuple(item.namespace)
        context, items = context_of(self._mirror(namespace).store), [host.Item(item.key, text)]
        return follow.memories_of(context, _name(namespace), items).get(item.key)


class _Marked(Item):
    """The marks stay outside the value, which callers write back and other tools parse."""

    marks: tuple[str, ...] = ()

    def dict(self) -> dict[str, Any]:
        return {**super().dict(), "marks": list(self.marks)}


class _MarkedSearchItem(_Marked, SearchItem):
    pass


class _Folder:
    """The items of one namespace, without those of its children."""

    def __init__(self, inner: BaseStore, namespace: Namespace, text: ReadText) -> None:
        self.name = _name(namespace)
        self._inner, self._namespace, self._text = inner, namespace, text

    def read(self) -> Iterator[host.Item]:
        """One query gives them all: a write between two pages could move a row past both."""
        size = FIRST_PAGE
        while (
            len(rows := self._inner.search(self._namespace, limit=size, refresh_ttl=False)) >= size
        ):
            size *= 4
        for row in rows:
            if row.namespace == self._namespace and (text := self._text(row.value)) is not None:
                at = row.updated_at
                yield host.Item(row.key, text, at if at.tzinfo else at.replace(tzinfo=UTC))

    def mark(self, item: host.Item, memory: Memory) -> None:
        """Nothing to write: the wrapper looks up each item as it is read."""


def _name(namespace: Namespace) -> str:
    return f"langgraph:{'.'.join(namespace)}"


def _advance(plan: Plan, results: list[Result] | None) -> tuple[bool, list[Any]]:
    try:
        return False, next(plan) if results is None else plan.send(results)
    except StopIteration as stop:
        return True, stop.value
