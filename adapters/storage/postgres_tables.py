"""One PostgreSQL transaction, and the search of vectors with pgvector."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any, Self

import orjson
from eventsourcing.persistence import StoredEvent

from stilltrue.adapters.storage.postgres_schema import Connection, Recorder
from stilltrue.adapters.storage.search import SearchTables, check_width
from stilltrue.domain.values import digest

if TYPE_CHECKING:
    from stilltrue.adapters.storage.search import Matrix

EXACT = 2_000
"""Up to this many vectors are all compared. With more, a namespace gets an HNSW index of its own.

One graph for all namespaces would have to be filtered, and would lose a namespace's neighbours
among those of the others.
"""
WIDEST = 4_000
"""The longest vectors that pgvector can index."""
NARROWEST_BEAM, WIDEST_BEAM = 200, 1_000
"""The bounds on how many candidates an HNSW search keeps. pgvector allows at most 1,000."""
BULK = 1_000
"""After this many new rows in one transaction, the planner's statistics are refreshed."""
PAGE = 5_000

_LOCK = (
    "INSERT INTO locks VALUES (?) "
    "ON CONFLICT (namespace) DO UPDATE SET namespace = excluded.namespace WHERE false"
)


class PostgresTables(SearchTables):
    """One PostgreSQL transaction."""

    POSITION = "notification_id"
    AMONG = "= ANY(ARRAY({}))"

    def __init__(
        self, db: Connection, namespace: str, recorder: Recorder, *, writing: bool = False
    ) -> None:
        super().__init__(namespace)
        self._db = db
        self._recorder = recorder
        self._writing = writing
        self._inserted: Counter[str] = Counter()
        self._shelved: set[tuple[str, str]] = set()

    def within(self, namespace: str) -> Self:
        """The tables of another namespace, in the same transaction. A writer locks it first.

        The lock is on a row of `locks`, since the server's advisory locks could run out.
        """
        if self._writing:
            self.execute(_LOCK, [namespace])
        return super().within(namespace)

    def execute(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        """Run a statement, with its namespace hidden from the planner in a subquery.

        The planner would take a namespace that is newer than its statistics to be empty, and read
        all of it to find one record.
        """
        blind = sql.replace("namespace = ?", "namespace = (SELECT ?::text)")
        cursor = self._db.execute(blind.replace("?", "%s"), parameters, binary=True)
        return cursor.fetchall() if cursor.rownumber is not None else []

    def execute_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        self._db.cursor().executemany(sql.replace("?", "%s"), rows)

    def insert(
        self, table: str, columns: Sequence[str], rows: Iterable[Sequence[Any]], conflict: str = ""
    ) -> None:
        names = ", ".join(columns)
        remaining = iter(rows)
        while page := [dict(zip(columns, row, strict=True)) for row in islice(remaining, PAGE)]:
            self.execute(
                f"INSERT INTO {table} ({names}) "
                f"SELECT {names} FROM json_populate_recordset(NULL::{table}, ?) {conflict}",
                [orjson.dumps(page).decode()],
            )
            self._inserted[table] += len(page)

    def insert_events(self, events: Sequence[StoredEvent]) -> None:
        for start in range(0, len(events), PAGE):
            self._recorder.append(self._db, events[start : start + PAGE])

    def contains(self, column: str, letters: Sequence[str]) -> tuple[str, str]:
        return f"{column} ~ ?", "".join(f"[{re.escape(cases)}]" for cases in letters)

    def pack(self, vector: "Matrix") -> str:
        return orjson.dumps(vector.astype("f2").tolist()).decode()

    def unpack(self, values: Sequence[Any]) -> "Matrix":
        """A `halfvec` comes as a header of four bytes, then big-endian half floats."""
        import numpy as np

        halves = np.frombuffer(b"".join(values), ">f2").reshape(len(values), -1)
        return halves[:, 2:].astype(np.float32)

    def shelved(self, shelf: str) -> None:
        self._shelved.add((self.namespace, shelf))

    def nearest(self, shelf: str, vectors: "Matrix", count: int) -> list[int]:
        width = vectors.shape[1]
        if stored_width := self._stored_width(shelf):
            check_width(stored_width, vectors)
        probes = [self.pack(vector) for vector in vectors]
        if 2 * count <= WIDEST_BEAM and self._has_graph(shelf, width):
            found = self._from_graph(shelf, width, probes, count)
            if len(found) == count:  # Deleted vectors can crowd out the others.
                return found
        distance = ", ".join(["vector <#> ?::halfvec"] * len(probes))
        sql = (
            "SELECT seq FROM vectors WHERE kind = ? AND namespace = ? "
            f"ORDER BY least({distance}) LIMIT ?"
        )
        return [seq for (seq,) in self.execute(sql, [shelf, self.namespace, *probes, count])]

    def chores(self) -> Iterator[Callable[[], object]]:
        """The upkeep to run after this transaction commits, each job in a transaction of its own.

        That is indexing vectors that have grown many, and refreshing statistics after a bulk write.
        """
        for namespace, shelf in self._shelved:
            yield partial(PostgresTables(self._db, namespace, self._recorder)._grow_graph, shelf)
        if self._inserted["records"] >= BULK:
            yield partial(self.execute, "ANALYZE (SKIP_LOCKED) records, texts, stored_events")

    def _from_graph(self, shelf: str, width: int, probes: list[str], count: int) -> list[int]:
        beam = min(max(4 * count, NARROWEST_BEAM), WIDEST_BEAM)
        self._db.execute(f"SET LOCAL hnsw.ef_search = {beam}; SET LOCAL enable_sort = off")
        found: list[tuple[float, int]] = []
        for probe in probes:
            found += self.execute(
                f"SELECT vector::halfvec({width}) <#> ?::halfvec, seq FROM vectors "
                "WHERE (kind, namespace, vector_dims(vector)) = (?, ?, ?::int) ORDER BY 1 LIMIT ?",
                [probe, shelf, self.namespace, width, count],
            )
        self._db.execute("SET LOCAL enable_sort = on")
        return list(dict.fromkeys(seq for _, seq in sorted(found)))[:count]

    def _stored_width(self, shelf: str) -> int | None:
        """How many numbers each vector on a shelf has, if there is any vector."""
        sql = "SELECT vector_dims(vector) FROM vectors WHERE kind = ? AND namespace = ? LIMIT 1"
        found = self.execute(sql, [shelf, self.namespace])
        return found[0][0] if found else None

    def _graph(self, shelf: str, width: int) -> str:
        """The name of the HNSW index for one shelf (group of vectors) of this namespace."""
        return f"graph_{digest(self.namespace, shelf, width)}"

    def _has_graph(self, shelf: str, width: int) -> bool:
        return bool(self.execute("SELECT to_regclass(?)::oid", [self._graph(shelf, width)])[0][0])

    def _grow_graph(self, shelf: str) -> None:
        """Give a shelf (group of vectors) an HNSW index, once it has more than `EXACT` vectors."""
        width = self._stored_width(shelf)
        if width is None or width > WIDEST or self._has_graph(shelf, width):
            return
        sql = "SELECT 1 FROM vectors WHERE kind = ? AND namespace = ? OFFSET ? LIMIT 1"
        if self.execute(sql, [shelf, self.namespace, EXACT]):
            graph = [self._graph(shelf, width), self.namespace, shelf, width]
            self.execute("SELECT grow_graph(?, ?, ?, ?::int)", graph)
