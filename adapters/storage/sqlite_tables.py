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
        # In GLOB's brackets, `]` and `^` would have a meaning. Outside them, they have none.
        pattern = "".join(cases if cases in "]^" else f"[{cases}]" for cases in letters)
        return f"{column} GLOB ?", f"*{pattern}*"

    def records(self, query: Query, rare: tuple[str, ...] | None = None) -> str:
        """`records r` and the index to use, or SQLite may walk every row to avoid a sort."""
        narrow = ("fingerprint", "document", "exhaustive", "pending", "review")
        index = next((f"records_{name}" for name in narrow if getattr(query, name)), None)
        if index == "records_pending" and query.kind:
            index = "records_waiting"
        if not (index or query.keys) and query.minor:
            index = "records_minor"
        if not (index or query.keys) and query.ends is not None:
            index = "records_ending" if query.ends else "records_endless"
        if query.due_by:
            index = "records_due"
        if query.prefix or (not index and (rare or self.rare(query)) is not None):
            index = "sqlite_autoindex_records_1"  # The primary key.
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

        neighbours = self._neighbours(self.namespace, shelf, self.screen(), vectors.shape[1])
        position = self.position()
        asked = count
        while True:
            near = neighbours.nearest(read, vectors, asked, position)
            deleted = self._deleted(near)
            if deleted:
                # The copy in memory is out of date. A wider search finds more of what it must drop.
                neighbours.drop(deleted, position)
                asked *= 4
            elif asked > count:
                asked = count
            else:
                return near

    def _deleted(self, seqs: list[int]) -> list[int]:
        """Those of these vectors that have been deleted.

        One that was added after this transaction began is missing too, but it has a later `seq`
        than any that the transaction knows of.
        """
        present = set[int]()
        for marks, chunk in chunks(seqs):
            rows = self.execute(f"SELECT seq FROM vectors WHERE seq IN ({marks})", chunk)
            present.update(seq for (seq,) in rows)
        last = self.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = 'vectors'")[0][0]
        return [seq for seq in seqs if seq not in present and seq <= (last or 0)]


def no_neighbours(namespace: str, shelf: str, screen: str | None, width: int) -> "Neighbours":
    """A new, empty `Neighbours`. The arguments are only the key for a caller that caches these."""
    from stilltrue.adapters.storage.neighbours import Neighbours

    return Neighbours()
