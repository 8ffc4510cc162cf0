"""One user's memories in Mem0. A retired one gets an expiry date in the past, and stays there."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from stilltrue.application.inputs import checked_text
from stilltrue.application.mirror import Mirror
from stilltrue.application.ports.host import Item
from stilltrue.application.queries.render import doubts
from stilltrue.application.results import Memory
from stilltrue.application.store import Store
from stilltrue.domain.errors import InvalidInput

HIDDEN = "2000-01-01"
FIELD = "stilltrue"
FIRST_PAGE = 1000

Row = dict[str, Any]


def mirror(store: Store, memory: Any, *, user_id: str) -> Mirror:
    """Mirror one user of a `mem0.Memory`, in the namespace `NAMESPACE/mem0:USER`."""
    # Mem0 reads its telemetry switch on import, which must therefore be the caller's doing.
    import mem0

    if not isinstance(memory, mem0.Memory):
        raise InvalidInput(f"Expected a mem0.Memory, not {type(memory).__name__}.")
    user_id = checked_text("user id", user_id).strip()
    if user_id == "*":
        raise InvalidInput("Mem0 reads the user id '*' as every user. Mirror them one at a time.")
    return Mirror(store, _User(memory, user_id))


class _User:
    def __init__(self, memory: Any, user_id: str) -> None:
        self.name = f"mem0:{user_id}"
        self._memory = memory
        self._filters = {"user_id": user_id}

    def read(self) -> Iterator[Item]:
        today = datetime.now(UTC).date().isoformat()
        for row in self._rows():
            if _hidden(row) or (row.get("expiration_date") or today) >= today:
                yield Item(
                    row["id"],
                    row["memory"],
                    _written(row),
                    _hidden(row),
                    tuple(_note(row).get("marks", ())),
                )

    def mark(self, item: Item, memory: Memory) -> None:
        row = self._memory.get(item.key)
        if row is None or row["memory"] != item.text or _hidden(row) != item.retired:
            return  # It changed while the judge was at work; the next sync follows that.
        own = _note(row).get("expiration_date") if item.retired else row.get("expiration_date")
        note: Row = {"id": memory.id, "status": memory.status.value, "marks": list(doubts(memory))}
        if memory.status.live:
            metadata = {FIELD: note if note["marks"] else None}
            self._memory.update(item.key, metadata=metadata, expiration_date=own)
        else:
            metadata = {FIELD: note | {"expiration_date": own}}
            self._memory.update(item.key, metadata=metadata, expiration_date=HIDDEN)

    def _rows(self) -> list[Row]:
        """Mem0 has no paging, so ask for more until it has no more to give."""
        size = FIRST_PAGE
        while True:
            found = self._memory.get_all(filters=self._filters, top_k=size, show_expired=True)
            if len(found["results"]) < size:
                return list(found["results"])
            size *= 4


def _note(row: Row) -> Row:
    note = (row.get("metadata") or {}).get(FIELD)
    return note if isinstance(note, dict) else {}


def _hidden(row: Row) -> bool:
    return bool(_note(row)) and row.get("expiration_date") == HIDDEN


def _written(row: Row) -> datetime | None:
    stamp = row.get("updated_at") or row.get("created_at")
    if not stamp:
        return None
    at = datetime.fromisoformat(stamp)
    return at if at.tzinfo else at.replace(tzinfo=UTC)
