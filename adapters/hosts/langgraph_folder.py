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
"""A copy's key is this and its memory's id."""
TAG = "stilltrue_copy"
"""The field that tells a copy from an edit of it: a checksum of its key and text."""

Namespace = tuple[str, ...]
Value = dict[str, Any]
ReadText = Callable[[Value], str | None]
MakeValue = Callable[[str], Value]
Batch = Callable[[list[Op]], list[Result]]

_log = logging.getLogger("stilltrue")


def statement(value: Value) -> str | None:
    """A record of several facts has none, since one stale field would hide the true ones."""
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
    """The value as its application knows it."""
    return {name: value[name] for name in value if name != TAG} if TAG in value else value


def name_of(namespace: Namespace) -> str:
    """The host's name for a namespace."""
    return f"langgraph:{'.'.join(namespace)}"


@frozen
class Schema:
    """How an application's values are read and made, and how long its store keeps one."""

    text: ReadText
    value: MakeValue | None
    ttl: float | None

    def item(self, row: Item) -> host.Item | None:
        """What a mirror makes of a row: nothing, if it holds no statement."""
        if (text := self.text(untagged(row.value))) is None:
            return None
        at = row.updated_at if row.updated_at.tzinfo else row.updated_at.replace(tzinfo=UTC)
        copy = TAG in row.value and row.value[TAG] == digest(row.key, text)
        return host.Item(
            row.key, text, at, copy_of=row.key.removeprefix(COPY_KEY) if copy else None
        )


class Folder:
    """The items of one namespace, without those of its children."""

    def __init__(self, batch: Batch, namespace: Namespace, schema: Schema) -> None:
        self.name = name_of(namespace)
        self._batch, self._namespace, self._schema = batch, namespace, schema

    def read(self) -> Iterator[host.Item]:
        """One query gives them all: a write between two pages could move a row past both."""
        size = FIRST_PAGE
        while len(rows := self._search(size)) >= size:
            size *= 4
        return filter(None, (self._schema.item(x) for x in rows if x.namespace == self._namespace))

    def mark(self, item: host.Item, memory: Memory) -> None:
        """Nothing to write: the wrapper looks up each item as it is read."""

    def write_back(self, copy: host.Copy) -> bool:
        """Only in a shape that the application reads, and over nothing of its own."""
        key, schema = COPY_KEY + copy.memory.id, self._schema
        if (there := self._get(key)) and not ((item := schema.item(there)) and item.copy_of):
            return False
        value = schema.value(copy.text) if schema.value else self._shaped(copy)
        if value is None:
            _log.warning("%s has no plain text, so pass `value=` to write back to it.", self.name)
            return False
        if copy.text not in (text := schema.text(value) or ""):
            raise InvalidInput("What `text` reads from a value must hold what `value` was given.")
        value = {**value, TAG: digest(key, text)}
        self._batch([PutOp(self._namespace, key, value, ttl=schema.ttl)])
        return True

    def take_out(self, item: host.Item) -> None:
        """A reworded copy has taken the same key, and stays."""
        now = (there := self._get(item.key)) and self._schema.item(there)
        if now and now.copy_of and now.text == item.text:
            self._batch([PutOp(self._namespace, item.key, None)])

    def _shaped(self, copy: host.Copy) -> Value | None:
        """Like the value that it replaces, or else with the bare shape of its neighbours."""
        if old := copy.follows and self._get(copy.follows.key):
            shaped = _reworded(untagged(old.value), copy.text, bare=False)
            return shaped if shaped and self._schema.text(shaped) == copy.text else None
        if self._schema.text is not statement:
            return None
        others = [x.value for x in self._search(EXAMPLES) if x.namespace == self._namespace]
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
    """A value of plain text, with another. A `bare` one keeps only LangMem's `kind`."""
    name = _text_field(value)
    if name is None or not isinstance(old := value[name], str | dict):
        return None
    new = _reworded(old, text, bare=bare) if isinstance(old, dict) else text
    rest = {field: value[field] for field in value if not bare or field == "kind"}
    return None if new is None else rest | {name: new}
