"""One user's rows in the vector store under a `mem0.Memory`, and the fields that are ours.

Writes go past `Memory`. Its `update` would put the hash back, move the row's date and call the
embedder, and its history would keep a copy's text after an erasure.
"""

from datetime import UTC, datetime
from hashlib import md5
from typing import Any
from uuid import uuid4

from stilltrue.application.ports.host import HostError
from stilltrue.domain.values import Status

Payload = dict[str, Any]

HIDDEN = "2000-01-01"
"""The expiry date of a row that a mirror has hidden. It stands in for that row's hash too."""
EXPIRY = "expiration_date"
LEGACY = "stilltrue"
"""The one nested field that the first release wrote."""
ID, STATUS, MARKS = "stilltrue_id", "stilltrue_status", "stilltrue_marks"
COPY, CHECKSUM, OWN_EXPIRY = "stilltrue_copy", "stilltrue_checksum", "stilltrue_expiration_date"
OURS = (LEGACY, ID, STATUS, MARKS, COPY, CHECKSUM, OWN_EXPIRY)

FIRST_PAGE = 1000
_RETIRED = [status.value for status in Status if not status.live]
_MERGING = ("qdrant", "chroma", "mongodb", "elasticsearch", "opensearch")
"""The vector stores whose update changes only the fields given. Others replace the payload."""
_KEEPING_VECTORS = ("pgvector", "faiss", "milvus")
"""The vector stores that replace the payload, but keep the vector if an update gives none."""


def checksum(text: str) -> str:
    """A text's checksum, made as Mem0 makes a row's `hash`."""
    return md5(text.encode(), usedforsecurity=False).hexdigest()


def hidden(row: Payload) -> bool:
    """Whether we hid this row because its memory is retired, as opposed to its simply expiring."""
    ours = row.get(STATUS) in _RETIRED or isinstance(row.get(LEGACY), dict)
    return ours and row.get(EXPIRY) == HIDDEN


def rows_in(found: Any) -> list[Any]:
    """The rows in a vector store's result, which is either a list of rows or starts with one."""
    if not found:
        return []
    return list(found[0] if isinstance(found[0], list | tuple) else found)


class Rows:
    """One user's rows in Mem0's vector store.

    Each row's `user_id` is checked here too, since some stores match a filter loosely.
    """

    def __init__(self, memory: Any, user_id: str) -> None:
        self._memory, self._user_id = memory, user_id
        self._provider = memory.config.vector_store.provider

    def all(self) -> dict[str, Payload]:
        """Every row by id, the expired ones too."""
        return {str(id): row for id, row in self._listed() if self._owns(row)}

    def get(self, id: str) -> Payload | None:
        """One row, as it is now."""
        row = self._fetched(id)
        return row if self._owns(row) else None

    def add(self, text: str, fields: Payload) -> None:
        """Add a row as `Memory.add(infer=False)` would."""
        from mem0.utils.lemmatization import lemmatize_for_bm25

        now = datetime.now(UTC).isoformat()
        row = _without_nulls(fields) | {
            "user_id": self._user_id,
            "data": text,
            "hash": checksum(text),
            "text_lemmatized": lemmatize_for_bm25(text),
            "created_at": now,
            "updated_at": now,
        }
        vector = self._memory.embedding_model.embed(text, "add")
        self._memory.vector_store.insert(vectors=[vector], ids=[str(uuid4())], payloads=[row])

    def change(self, id: str, row: Payload, fields: Payload) -> None:
        """Set these fields, and clear those that are `None`."""
        payload = {name: value for name, value in fields.items() if value != row.get(name)}
        if not payload:
            return
        vector = None
        if self._provider not in _MERGING:
            untouched = {name: value for name, value in row.items() if name not in fields}
            payload = untouched | _without_nulls(fields)  # Pinecone takes no null.
            if self._provider not in _KEEPING_VECTORS:
                vector = self._memory.embedding_model.embed(row["data"], "update")
        self._memory.vector_store.update(vector_id=id, vector=vector, payload=payload)

    def delete(self, id: str) -> None:
        """Delete a row, and leave its text in no history."""
        self._memory.vector_store.delete(vector_id=id)

    def _owns(self, row: Payload | None) -> bool:
        return row is not None and row.get("user_id") == self._user_id

    def _fetched(self, id: str) -> Payload | None:
        found = self._memory.vector_store.get(vector_id=id)
        return found.payload if found else None

    def _listed(self) -> list[tuple[Any, Payload]]:
        """Every row's id and payload. Mem0 has no paging, so the limit grows until all fit."""
        size, least = FIRST_PAGE, 0
        while True:
            listed = self._memory.vector_store.list(filters={"user_id": self._user_id}, top_k=size)
            found = rows_in(listed)
            if len(found) < least:
                # Past their limit, several stores log the error and list nothing.
                raise HostError(
                    f"Mem0's {self._provider} store listed {least:,} rows, then only "
                    f"{len(found):,} when asked for {size:,}, so it can't be read whole."
                )
            if len(found) < size:
                return [(each.id, each.payload) for each in found]
            least = size
            size *= 4


class _Supabase(Rows):
    """Uses Supabase's table itself, since Mem0 lists at most 1,000 rows and finds none by id."""

    def delete(self, id: str) -> None:
        self._memory.vector_store.collection.delete([id])

    def _fetched(self, id: str) -> Payload | None:
        found = self._memory.vector_store.collection.fetch([id])
        return found[0].metadata if found else None

    def _listed(self) -> list[tuple[Any, Payload]]:
        vectors = self._memory.vector_store
        table = vectors.collection.table
        query = table.select().with_only_columns(table.c.id, table.c.metadata)
        with vectors.db.Session() as session:
            owned = table.c.metadata.contains({"user_id": self._user_id})
            return list(session.execute(query.where(owned)))


def rows_of(memory: Any, user_id: str) -> Rows:
    """Access to one user's rows, in the way that this Mem0's vector store needs."""
    if memory.config.vector_store.provider == "supabase":
        return _Supabase(memory, user_id)
    return Rows(memory, user_id)


def _without_nulls(fields: Payload) -> Payload:
    return {name: value for name, value in fields.items() if value is not None}
