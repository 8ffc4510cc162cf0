"""One namespace of a LangGraph store as a host, and how a value holds a statement."""

import logging
from collections.abc import Callable, Iterator
from datetime import UTC
from typing import Any, cast

from attrs import frozen
from langgraph.store.base import GetOp, Item, Op, PutOp, Result, SearchOp

from stilltrue.application.ports import host
from stilltrue.application.results import Memory
from stilltrue.domain.errors import InvalidInput
from stilltrue.domain.values import digest

TEXT_FIELDS = ("content", "text", "memory", "fact")
FIRST_PAGE = 1000
EXAMPLES = 50
"""How many items are looked at to learn the shape of a namespace's values."""
COPY_KEY = "stilltrue-"
"""The start of the key of a memory that we wrote back to LangGraph. Its id is the rest."""
TAG = "stilltrue_copy"
"""The field that marks a value as one that we wrote back.

It holds a checksum of the key and the text, so it stops matching once someone edits the value.
"""

Namespace = tuple[str, ...]
Value = dict[str, Any]
ReadText = Callable[[Value], str | None]
MakeValue = Callable[[str], Value]
Batch = Callable[[list[Op]], list[Result]]

_log = logging.getLogger("stilltrue")


def statement(value: Value) -> str | None:
    """The statement that a value holds: that of its text field, or of its only field.

    A record of several facts has none, since one stale field would hide the true ones.
    """
    if name := _text_field(value):
        found = value[name]
        if isinstance(found, dict):
            return statement(found)
        return found if isinstance(found, str) else None
    match list(value.items()):
        case [(field, str(found))]:
            return f"{str(field).replace('_', ' ')}: {found}"
    return None


def untagged(value: Value) -> Value:
    """A value without the `TAG` field that we add to those that we write back."""
    return {name: value[name] for name in value if name != TAG} if TAG in value else value


def name_of(namespace: Namespace) -> str:
    """The `Host.name` of a LangGraph namespace: `("a", "b")` gives `langgraph:a.b`."""
    return f"langgraph:{'.'.join(namespace)}"


@frozen
class Schema:
    """How an application's values are read and made, and how long its store keeps one."""

    text: ReadText
    value: MakeValue | None
    ttl: float | None

    def item(self, row: Item) -> host.Item | None:
        """A LangGraph item as the `host.Item` that a mirror takes, or `None` if it has no text."""
        if (text := self.text(untagged(row.value))) is None:
            return None
        at = row.updated_at if row.updated_at.tzinfo else row.updated_at.replace(tzinfo=UTC)
        is_copy = TAG in row.value and row.value[TAG] == digest(row.key, text)
        copy_of = row.key.removeprefix(COPY_KEY) if is_copy else None
        return host.Item(row.key, text, at, copy_of=copy_of)


class Folder:
    """One LangGraph namespace as a `Host`: its own items, without those of nested namespaces."""

    def __init__(self, batch: Batch, namespace: Namespace, schema: Schema) -> None:
        self.name = name_of(namespace)
        self._batch, self._namespace, self._schema = batch, namespace, schema

    def read(self) -> Iterator[host.Item]:
        """Every item, from one query, since a write between two pages could make us miss one."""
        size = FIRST_PAGE
        while len(rows := self._search(size)) >= size:
            size *= 4
        items = (self._schema.item(row) for row in rows if row.namespace == self._namespace)
        return filter(None, items)

    def mark(self, item: host.Item, memory: Memory) -> None:
        """Nothing to write: the wrapper looks up each item as it is read."""

    def write_back(self, copy: host.Copy) -> bool:
        """Write a memory into LangGraph, shaped like the application's values. Return if it was.

        A value of the application's own at that key is never overwritten.
        """
        key, schema = COPY_KEY + copy.memory.id, self._schema
        if there := self._get(key):
            item = schema.item(there)
            if item is None or not item.copy_of:
                return False
        value = schema.value(copy.text) if schema.value else self._shaped(copy)
        if value is None:
            _log.warning("%s has no plain text, so pass `value=` to write back to it.", self.name)
            return False
        text = schema.text(value) or ""
        if copy.text not in text:
            raise InvalidInput("What `text` reads from a value must hold what `value` was given.")
        value = {**value, TAG: digest(key, text)}
        self._batch([PutOp(self._namespace, key, value, ttl=schema.ttl)])
        return True

    def take_out(self, item: host.Item) -> None:
        """Delete an item that we wrote back, unless it has been edited or replaced since."""
        there = self._get(item.key)
        now = self._schema.item(there) if there else None
        if now and now.copy_of and now.text == item.text:
            self._batch([PutOp(self._namespace, item.key, None)])

    def _shaped(self, copy: host.Copy) -> Value | None:
        """A value for a copy, shaped like the one that it replaces, or else like its neighbours."""
        old = self._get(copy.follows.key) if copy.follows else None
        if old:
            shaped = _reworded(untagged(old.value), copy.text, bare=False)
            return shaped if shaped and self._schema.text(shaped) == copy.text else None
        if self._schema.text is not statement:
            return None
        others = [row.value for row in self._search(EXAMPLES) if row.namespace == self._namespace]
        shapes = (_reworded(value, copy.text, bare=True) for value in others or [{"content": ""}])
        return next(filter(None, shapes), None)

    def _get(self, key: str) -> Item | None:
        return cast(Item | None, self._batch([GetOp(self._namespace, key, refresh_ttl=False)])[0])

    def _search(self, limit: int) -> list[Item]:
        search = SearchOp(self._namespace, limit=limit, refresh_ttl=False)
        return cast(list[Item], self._batch([search])[0])


def _text_field(value: Value) -> str | None:
    return next((name for name in TEXT_FIELDS if name in value), None)


def _reworded(value: Value, text: str, *, bare: bool) -> Value | None:
    """The value with this text in place of its own, or `None` if it has no text field.

    With `bare`, its other fields are dropped, except LangMem's `kind`.
    """
    name = _text_field(value)
    if name is None or not isinstance(old := value[name], str | dict):
        return None
    new = _reworded(old, text, bare=bare) if isinstance(old, dict) else text
    rest = {field: value[field] for field in value if not bare or field == "kind"}
    return None if new is None else rest | {name: new}
