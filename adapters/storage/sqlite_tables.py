"""One SQLite transaction, and the search of vectors in a copy that is kept in memory."""

import sqlite3
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

from eventsourcing.persistence import StoredEvent

from stilltrue.adapters.storage import search
from stilltrue.adapters.storage.recorders import SQLiteRecorder
from stilltrue.adapters.storage.tables import chunks
from stilltrue.application.ports.storage import Query

if TYPE_CHECKING:
    from stilltrue.adapters.storage.neighbours import Matrix, Neighbours


class SQLiteTables(search.SearchTables):
    """One SQLite transaction."""

    POSITION = "rowid"

    def __init__(
        self,
        db: sqlite3.Connection,
        namespace: str,
        recorder: SQLiteRecorder,
        neighbours: Callable[[str, str, str | None, int], "Neighbours"],
    ) -> None:
        super().__init__(namespace)
        self._db = db
        self._recorder = recorder
        self._neighbours = neighbours

    def execute(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        return self._db.execute(sql, parameters).fetchall()

    def execute_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        self._db.executemany(sql, rows)

    def insert(
        self, table: str, columns: Sequence[str], rows: Iterable[Sequence[Any]], conflict: str = ""
    ) -> None:
        names, marks = ", ".join(columns), ", ".join("?" * len(columns))
        self._db.executemany(f"INSERT INTO {table} ({names}) VALUES ({marks}) {conflict}", rows)

    def insert_events(self, events: Sequence[StoredEvent]) -> None:
        self._recorder.append(self._db, events)

    def contains(self, column: str, letters: Sequence[str]) -> tuple[str, str]:
        pattern = "".join(x if x in "]^" else f"[{x}]" for x in letters)
        return f"{column} GLOB ?", f"*{pattern}*"

    def records(self, query: Query, rare: tuple[str, ...] | None = None) -> str:
        """With no statistics, SQLite would rather walk every row in time order than sort a few."""
        narrow = ("fingerprint", "document", "exhaustive", "pending", "review")
        index = next((f"records_{name}" for name in narrow if getattr(query, name)), None)
        if index == "records_pending" and query.kind:
            index = "records_waiting"
        if not (index or query.keys) and query.ends is not None:
            index = "records_ending" if query.ends else "records_endless"
        if query.due_by:
            index = "records_due"
        if query.prefix or (not index and (rare or self.rare(query)) is not None):
            index = "sqlite_autoindex_records_1"
        return f"records r INDEXED BY {index}" if index else "records r"

    def pack(self, vector: "Matrix") -> bytes:
        return vector.astype("<f2").tobytes()

    def unpack(self, values: Sequence[Any]) -> "Matrix":
        from stilltrue.adapters.storage.neighbours import unpack

        return unpack(values)

    def nearest(self, shelf: str, vectors: "Matrix", count: int) -> list[int]:
        def read(after: int, limit: int) -> list[Any]:
            sql = "SELECT seq, vector FROM vectors WHERE namespace = ? AND kind = ? AND seq > ?"
            return self.execute(
                f"{sql} ORDER BY seq LIMIT ?", [self.namespace, shelf, after, limit]
            )

        known = self._neighbours(self.namespace, shelf, self.screen(), vectors.shape[1])
        position, wide = self.position(), count
        while True:  # Where some were deleted, more may have been, so those are looked for too.
            near = known.nearest(read, vectors, wide, position)
            deleted = self._deleted(near)
            if wide == count and not deleted:
                return near
            known.drop(deleted, position)
            wide = 4 * wide if deleted else count

    def _deleted(self, seqs: list[int]) -> list[int]:
        """The copy may also be ahead of this transaction, and those it can't see yet are kept."""
        sql = "SELECT seq FROM vectors WHERE seq IN ({})"
        found = {
            x for marks, some in chunks(seqs) for (x,) in self.execute(sql.format(marks), some)
        }
        last = self.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = 'vectors'")[0][0]
        return [seq for seq in seqs if seq not in found and seq <= (last or 0)]


def no_neighbours(namespace: str, shelf: str, screen: str | None, width: int) -> "Neighbours":
    from stilltrue.adapters.storage.neighbours import Neighbours

    return Neighbours()
