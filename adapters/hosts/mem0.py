"""One user's memories in Mem0. A retired one gets an expiry date in the past, and stays there."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from stilltrue.adapters.hosts.mem0_reads import attach
from stilltrue.adapters.hosts.mem0_rows import (
    CHECKSUM,
    COPY,
    EXPIRY,
    HIDDEN,
    ID,
    LEGACY,
    MARKS,
    OURS,
    OWN_EXPIRY,
    STATUS,
    Payload,
    Rows,
    checksum,
    hidden,
    rows_of,
)
from stilltrue.application.inputs import checked_text
from stilltrue.application.mirror import Mirror
from stilltrue.application.ports.host import Copy, Item
from stilltrue.application.queries.hosted import marks
from stilltrue.application.results import Memory
from stilltrue.application.store import Store
from stilltrue.domain.errors import InvalidInput

_SCOPE = ("agent_id", "run_id")
_MEM0S_OWN = {
    *("id", "data", "hash", "text_lemmatized", "created_at", "updated_at", EXPIRY),
    *("user_id", *_SCOPE, "actor_id", "role", "attributed_to"),
}


def mirror(store: Store, memory: Any, *, user_id: str, write_back: bool = True) -> Mirror:
    """Mirror one user of a `mem0.Memory`, in the namespace `NAMESPACE/mem0:USER`."""
    user_id = checked_text("user id", user_id).strip()
    if user_id == "*":
        raise InvalidInput("Mem0 reads the user id '*' as every user. Mirror them one at a time.")
    attach(memory)
    return Mirror(store, _User(rows_of(memory, user_id), user_id), write_back=write_back)


class _User:
    def __init__(self, rows: Rows, user_id: str) -> None:
        self.name = f"mem0:{user_id}"
        self._rows = rows

    def read(self) -> Iterator[Item]:
        today = datetime.now(UTC).date().isoformat()
        for id, row in self._rows.all().items():
            text, copy_of = row.get("data", ""), _copy_of(row)
            expired = (row.get(EXPIRY) or today) < today
            if copy_of or hidden(row) or not expired:
                yield Item(id, text, _written(row), expired, _marks(row), copy_of)

    def mark(self, item: Item, memory: Memory) -> None:
        row = self._rows.get(item.key)
        if row is None or row.get("data") != item.text or hidden(row) != item.retired:
            return  # It changed while the judge was at work; the next sync follows that.
        cleared = dict.fromkeys(OURS)
        fields = cleared | _note(memory, copy=bool(item.copy_of), text=item.text)
        fields |= {"hash": checksum(item.text), EXPIRY: _own_expiry(row)}
        if not memory.status.live:
            # Mem0 refuses to add a text whose hash it has, even in a row that has expired.
            fields |= {"hash": HIDDEN, EXPIRY: HIDDEN, OWN_EXPIRY: fields[EXPIRY]}
        self._rows.change(item.key, row, fields)

    def write_back(self, copy: Copy) -> bool:
        """Add a Mem0 row for a memory, with the scope and metadata of the row that it replaces.

        The searches that found the old row then find the new one.
        """
        memory = copy.memory
        old: Payload = {}
        if copy.follows:
            old = self._rows.get(copy.follows.key) or {}
        given = {**old, **memory.metadata}
        fields = {name: given[name] for name in given.keys() - _MEM0S_OWN - set(OURS)}
        fields |= {name: old.get(name) for name in _SCOPE}
        fields |= {"actor_id": memory.speaker, EXPIRY: _own_expiry(old) if copy.part else None}
        self._rows.add(copy.text, fields | _note(memory, copy=True, text=copy.text))
        return True

    def take_out(self, item: Item) -> None:
        row = self._rows.get(item.key)
        if row and _copy_of(row) == item.copy_of:
            self._rows.delete(item.key)


def _note(memory: Memory, *, copy: bool, text: str) -> Payload:
    """The `stilltrue_*` fields that a memory's row needs, if any.

    They are flat, since Chroma and Pinecone take nothing nested.
    """
    note: Payload = {COPY: True} if copy else {}
    if copy or not memory.status.live:
        note[CHECKSUM] = checksum(text)
    if found := marks(memory):
        note[MARKS] = ", ".join(found)
    if not note:
        return {}
    return {ID: memory.id, STATUS: memory.status.value, **note}


def _unedited(row: Payload) -> bool:
    return bool(row.get(CHECKSUM) == checksum(row.get("data", "")))


def _copy_of(row: Payload) -> str | None:
    """The id of the memory that we wrote back as this row, unless the row was edited since."""
    return row.get(ID) if row.get(COPY) and _unedited(row) else None


def _marks(row: Payload) -> tuple[str, ...]:
    """The marks, such as `superseded`, that we last wrote on a row.

    If our fields are out of date, or in the first release's form, this gives a mark that no memory
    has. The mirror then sees a difference, and marks the row again.
    """
    edited = bool(row.get(CHECKSUM)) and not _unedited(row)
    half_hidden = (row.get("hash") == HIDDEN) != hidden(row)
    if edited or half_hidden or row.get(LEGACY):
        return ("to be marked again",)
    return tuple(row[MARKS].split(", ")) if row.get(MARKS) else ()


def _own_expiry(row: Payload) -> str | None:
    """The expiry date that the row's user gave it. A hidden row keeps that in another field."""
    if not hidden(row):
        return row.get(EXPIRY)
    own: str | None = row[LEGACY].get(EXPIRY) if row.get(LEGACY) else row.get(OWN_EXPIRY)
    return own


def _written(row: Payload) -> datetime | None:
    """When a row's text was written."""
    if hidden(row) and _unedited(row):
        stamp = row.get("created_at")  # `updated_at` may have moved for a change of metadata alone.
    else:
        stamp = row.get("updated_at") or row.get("created_at")
    if not stamp:
        return None
    at = datetime.fromisoformat(stamp)
    return at if at.tzinfo else at.replace(tzinfo=UTC)
