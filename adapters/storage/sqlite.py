"""A store in one SQLite file, or in memory."""

import os
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any

from eventsourcing.persistence import StoredEvent
from eventsourcing.sqlite import SQLiteApplicationRecorder, SQLiteCursor, SQLiteDatastore

from stilltrue.adapters.storage import search, tables
from stilltrue.adapters.storage.codec import FORMAT, check_format
from stilltrue.application.ports.storage import Kind, Query
from stilltrue.domain.errors import StorageError

if TYPE_CHECKING:
    from stilltrue.adapters.storage.neighbours import Matrix, Neighbours

MEMORY = ":memory:"
APPLICATION_ID = 0x53545255  # "STRU"
LOCK_SECONDS = 600
"""How long a writer waits for another: longer than the rebuild of a very large store."""
CACHED = 64
"""How many sets of vectors a handle keeps in memory. A namespace has two."""

_SCHEMA = f"""
CREATE INDEX events_by_namespace ON stored_events ({tables.NAMESPACE});
CREATE TABLE vectors (
    seq INTEGER PRIMARY KEY AUTOINCREMENT, namespace TEXT NOT NULL, kind TEXT NOT NULL,
    id TEXT NOT NULL, part INTEGER NOT NULL, vector BLOB NOT NULL)
"""


class SQLiteStorage:
    """The `Storage` port on SQLite. The file is created on first use."""

    def __init__(self, path: str | os.PathLike[str] = MEMORY, *, read_only: bool = False) -> None:
        self._name = os.fspath(path)
        self._path = None if self._name == MEMORY else Path(path).expanduser().absolute()
        self.read_only = read_only or (self._path is not None and _protected(self._path))
        # Its datastore is never used: events are written on the connections made here, which
        # need pragmas and BEGIN IMMEDIATE.
        self._recorder = SQLiteApplicationRecorder(
            SQLiteDatastore(MEMORY, originator_id_type="text")
        )
        self._neighbours = lru_cache(CACHED)(_no_neighbours)
        self._idle: list[sqlite3.Connection] = []
        self._writing = Lock()
        self._closed = False
        try:
            self._prepare()
        except BaseException:
            self.close()
            raise

    @contextmanager
    def read(self, namespace: str) -> Iterator["SQLiteTables"]:
        with self._transaction("BEGIN", nullcontext() if self._path else self._writing) as db:
            yield SQLiteTables(db, namespace, self._recorder, self._neighbours)

    @contextmanager
    def write(self, namespace: str) -> Iterator["SQLiteTables"]:
        if self.read_only:
            raise StorageError(f"The store {self._name} is read-only. Nothing was written.")
        with self._transaction("BEGIN IMMEDIATE", self._writing) as db:
            # What a writer sees may be rolled back, so none of it is kept.
            yield SQLiteTables(db, namespace, self._recorder, _no_neighbours)

    def namespaces(self) -> list[str]:
        with self.read("") as view:
            return view.namespaces()

    def scrub(self) -> None:
        """Deleted bytes are zeroed, but copies linger in split pages and in the write-ahead log."""
        self._neighbours.cache_clear()
        with self._writing, self._connection() as db:
            try:
                db.execute("VACUUM")
                _empty_write_ahead_log(db)
            except sqlite3.Error as error:
                raise StorageError(
                    f"The text is erased, but copies may linger in the files of {self._name}: "
                    f"{error}. Erase it again to clear them."
                ) from error

    def close(self) -> None:
        self._closed = True
        self._neighbours.cache_clear()
        with suppress(IndexError):
            while True:
                self._idle.pop().close()

    @contextmanager
    def _transaction(
        self, begin: str, lock: AbstractContextManager[Any]
    ) -> Iterator[sqlite3.Connection]:
        with lock, self._connection() as db, db:
            db.execute(begin)
            yield db

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        if self._closed:
            raise StorageError(f"The store {self._name} is closed.")
        try:
            try:
                db = self._idle.pop()
            except IndexError:
                db = self._connect()
            try:
                yield db
            finally:
                self._idle.append(db)
                if self._closed:
                    self.close()
        except sqlite3.Error as error:
            raise StorageError(self._explain(error)) from error

    def _connect(self) -> sqlite3.Connection:
        address = MEMORY
        if self._path:
            address = self._path.as_uri() + ("?mode=ro" if self.read_only else "")
            wal = self._path.with_name(self._path.name + "-wal")
            if self.read_only and not os.access(self._path.parent, os.W_OK) and not wal.exists():
                address += "&immutable=1"  # SQLite could not make the files that it locks with.
        db = sqlite3.connect(
            address, LOCK_SECONDS, uri=True, isolation_level=None, check_same_thread=False
        )
        try:
            db.executescript(
                "PRAGMA secure_delete = ON; PRAGMA synchronous = FULL; PRAGMA cache_size = -65536"
            )
        except sqlite3.Error:
            db.close()
            raise
        return db

    def _prepare(self) -> None:
        if self._path and self._path.is_dir():
            raise StorageError(f"{self._name} is a folder. Name a file for the store.")
        if self._path and not self._path.parent.is_dir():
            raise StorageError(f"There is no folder {self._path.parent} to hold the store.")
        if self._path and self._path.exists():
            with self._transaction("BEGIN", self._writing) as db:
                if self._stamped(db):
                    return
        if self.read_only:
            raise StorageError(f"There is no store at {self._name}, and one can't be made there.")
        with self._connection() as db:
            _use_write_ahead_log(db)
        with self._transaction("BEGIN IMMEDIATE", self._writing) as db:
            if self._stamped(db):
                return
            schema = [tables.SCHEMA, _SCHEMA, search.SCHEMA.format(compact=" WITHOUT ROWID")]
            for statement in ";".join(self._recorder.create_table_statements + schema).split(";"):
                db.execute(statement)
            db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            db.execute(f"PRAGMA user_version = {FORMAT}")

    def _stamped(self, db: sqlite3.Connection) -> bool:
        """Whether this is a store already. Anything else must be empty, and is left untouched."""
        if db.execute("PRAGMA application_id").fetchone()[0] == APPLICATION_ID:
            check_format(db.execute("PRAGMA user_version").fetchone()[0], self._name)
            return True
        if db.execute("SELECT 1 FROM sqlite_master LIMIT 1").fetchone():
            raise StorageError(
                f"{self._name} is another program's database, not a stilltrue store."
            )
        return False

    def _explain(self, error: sqlite3.Error) -> str:
        name = getattr(error, "sqlite_errorname", "")
        if name == "SQLITE_NOTADB":
            return f"{self._name} is not a stilltrue store."
        if name == "SQLITE_FULL":
            return f"The disk that holds {self._name} is full. The last write was not made."
        if name.startswith("SQLITE_IOERR"):
            return f"{self._name} can't be read or written: {error}. Is its disk full or failing?"
        return f"The store {self._name} can't be used: {error}."


class SQLiteTables(search.SearchTables):
    """One SQLite transaction."""

    POSITION = "rowid"
    CONTAINS = "instr"

    def __init__(
        self,
        db: sqlite3.Connection,
        namespace: str,
        recorder: SQLiteApplicationRecorder,
        neighbours: Callable[[str, Kind, str | None, int], "Neighbours"],
    ) -> None:
        super().__init__(namespace)
        self._db = db
        self._recorder = recorder
        self._neighbours = neighbours

    def execute(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        return self._db.execute(sql, parameters).fetchall()

    def insert(
        self, table: str, columns: Sequence[str], rows: Iterable[Sequence[Any]], conflict: str = ""
    ) -> None:
        names, marks = ", ".join(columns), ", ".join("?" * len(columns))
        self._db.executemany(f"INSERT INTO {table} ({names}) VALUES ({marks}) {conflict}", rows)

    def insert_events(self, events: Sequence[StoredEvent]) -> None:
        with closing(self._db.cursor()) as cursor:
            self._recorder._insert_events(SQLiteCursor(cursor), events)

    def records(self, query: Query) -> str:
        """With no statistics, SQLite would rather walk every row in time order than sort a few."""
        narrow = ("fingerprint", "document", "exhaustive", "pending", "review")
        index = next((f"records_{name}" for name in narrow if getattr(query, name)), None)
        if query.prefix:
            index = "sqlite_autoindex_records_1"
        return f"records r INDEXED BY {index}" if index else "records r"

    def pack(self, vector: "Matrix") -> bytes:
        return vector.astype("<f2").tobytes()

    def unpack(self, values: Sequence[Any]) -> "Matrix":
        from stilltrue.adapters.storage.neighbours import unpack

        return unpack(values)

    def nearest(self, kind: Kind, vectors: "Matrix", count: int) -> list[int]:
        def read(after: int, limit: int) -> list[Any]:
            sql = "SELECT seq, vector FROM vectors WHERE namespace = ? AND kind = ? AND seq > ?"
            return self.execute(f"{sql} ORDER BY seq LIMIT ?", [self.namespace, kind, after, limit])

        known = self._neighbours(self.namespace, kind, self.screen(), vectors.shape[1])
        return known.nearest(read, vectors, count)


def _no_neighbours(namespace: str, kind: Kind, screen: str | None, width: int) -> "Neighbours":
    from stilltrue.adapters.storage.neighbours import Neighbours

    return Neighbours()


def _protected(path: Path) -> bool:
    return path.exists() and not (os.access(path, os.W_OK) and os.access(path.parent, os.W_OK))


def _empty_write_ahead_log(db: sqlite3.Connection) -> None:
    """A checkpoint waits for readers and writers, but gives up at once on another checkpoint."""
    deadline = time.monotonic() + LOCK_SECONDS
    while db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
        if time.monotonic() > deadline:
            raise sqlite3.OperationalError("a reader still has the old pages open")
        time.sleep(0.01)


def _use_write_ahead_log(db: sqlite3.Connection) -> None:
    """The switch doesn't wait for locks, and processes that open a new store race to make it."""
    deadline = time.monotonic() + 30
    while True:
        try:
            db.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname != "SQLITE_BUSY" or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
