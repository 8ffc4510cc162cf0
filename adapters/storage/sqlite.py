"""A store in one SQLite file, or in memory."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import lru_cache
from pathlib import Path, PurePath
from threading import Lock
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from stilltrue.adapters.storage import search, tables
from stilltrue.adapters.storage.codec import FORMAT, check_format
from stilltrue.adapters.storage.forks import GATE
from stilltrue.adapters.storage.recorders import SQLiteRecorder
from stilltrue.adapters.storage.sqlite_tables import SQLiteTables, no_neighbours
from stilltrue.domain.errors import StorageError

if TYPE_CHECKING:
    from stilltrue.adapters.storage.migration import Migration

MEMORY = ":memory:"
APPLICATION_ID = 0x53545255  # "STRU"
OLDEST = (3, 35)
"""The first SQLite with RETURNING."""
LOCK_SECONDS = 600
"""How long a writer waits for another: longer than the rebuild of a very large store."""
CACHED = 64
"""How many shelves (groups of vectors) a handle keeps in memory. A namespace has up to four."""

_CREATING = Lock()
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
        self.migration: Migration | None = None
        """What the migration changed, if opening the store upgraded it from an earlier format."""
        self._recorder = SQLiteRecorder()
        self._neighbours = lru_cache(CACHED)(no_neighbours)
        self._idle: list[sqlite3.Connection] = []
        self._writing = Lock()
        self._closed = False
        GATE.watch(self)
        try:
            self._prepare()
        except BaseException:
            self.close()
            raise

    @contextmanager
    def read(self, namespace: str) -> Iterator[SQLiteTables]:
        # A store with no file has one connection, so its readers take turns with its writers.
        lock = nullcontext() if self._path else self._writing
        with self._transaction("BEGIN", lock) as db:
            yield SQLiteTables(db, namespace, self._recorder, self._neighbours)

    @contextmanager
    def write(self, namespace: str) -> Iterator[SQLiteTables]:
        if self.read_only:
            raise StorageError(f"The store {self._name} is read-only. Nothing was written.")
        with self._transaction("BEGIN IMMEDIATE", self._writing) as db:
            # The vectors that a writer sees may be rolled back, so they are not cached.
            yield SQLiteTables(db, namespace, self._recorder, no_neighbours)

    def namespaces(self) -> list[str]:
        with self.read("") as view:
            return view.namespaces()

    def scrub(self) -> None:
        """Rewrite the database and empty its WAL, since old pages may still hold erased text."""
        self._neighbours.cache_clear()
        with GATE.passing(), self._writing, self._connection() as db:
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
        with GATE.passing():
            self._close_idle()

    def disconnect(self) -> None:
        """Close the connections before a fork, unless the store is in memory and would be lost."""
        if self._path:
            self._close_idle()

    def _close_idle(self) -> None:
        with suppress(IndexError):
            while True:
                self._idle.pop().close()

    @contextmanager
    def _transaction(
        self, begin: str, lock: AbstractContextManager[Any]
    ) -> Iterator[sqlite3.Connection]:
        with GATE.passing(), lock, self._connection() as db, db:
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
                    self._close_idle()
        except sqlite3.Error as error:
            raise StorageError(self._explain(error)) from error

    def _address(self) -> str:
        if self._path is None:
            return MEMORY
        address = f"file://{_uri_path(self._path)}"
        if _protected(self._path):
            address += "?mode=ro"
        wal = self._path.with_name(self._path.name + "-wal")
        if self.read_only and not os.access(self._path.parent, os.W_OK) and not wal.exists():
            address += "&immutable=1"  # SQLite could not make the files that it locks with.
        return address

    def _connect(self) -> sqlite3.Connection:
        db = sqlite3.connect(
            self._address(), LOCK_SECONDS, uri=True, isolation_level=None, check_same_thread=False
        )
        try:
            db.executescript(
                "PRAGMA secure_delete = ON; PRAGMA synchronous = FULL; PRAGMA cache_size = -65536;"
                "PRAGMA fullfsync = ON"  # On macOS, fsync stops at the disk's cache.
            )
            if self.read_only:
                # Unlike mode=ro, this lets the last connection to close remove the side files.
                db.execute("PRAGMA query_only = ON")
        except sqlite3.Error:
            db.close()
            raise
        return db

    def _prepare(self) -> None:
        if self._path and self._path.is_dir():
            raise StorageError(f"{self._name} is a folder. Name a file for the store.")
        if self._path and not self._path.parent.is_dir():
            raise StorageError(f"There is no folder {self._path.parent} to hold the store.")
        if sqlite3.sqlite_version_info < OLDEST:
            raise StorageError(
                f"This Python has SQLite {sqlite3.sqlite_version}, and a store needs "
                f"{OLDEST[0]}.{OLDEST[1]} or later. Use a newer Python, or PostgreSQL."
            )
        if self._path and not self.read_only:
            with GATE.passing():
                _create_private(self._path)
        found = 0
        if self._path and self._path.exists():
            with self._transaction("BEGIN", self._writing) as db:
                found = self._format(db)
        if not found:
            self._create()
        elif found < FORMAT:
            self._migrate()

    def _create(self) -> None:
        if self.read_only:
            raise StorageError(f"There is no store at {self._name}, and one can't be made there.")
        with GATE.passing(), self._connection() as db:
            _use_write_ahead_log(db)
        with self._transaction("BEGIN IMMEDIATE", self._writing) as db:
            if self._format(db):  # Another process made the store first.
                return
            schema = [tables.SCHEMA, _SCHEMA, search.SCHEMA.format(compact=" WITHOUT ROWID")]
            _run(db, *self._recorder.create_table_statements, *schema)
            _run(db, f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT}")

    def _migrate(self) -> None:
        """Upgrade the store to today's format. If it is read-only, upgrade a scratch copy."""
        from stilltrue.adapters.storage.migration import migrate

        if self.read_only:
            scratch = sqlite3.connect("", isolation_level=None, check_same_thread=False)
            with GATE.passing(), self._connection() as db:
                db.backup(scratch)
            self._close_idle()
            self._path, self._idle = None, [scratch]
        with self._transaction("BEGIN IMMEDIATE", self._writing) as db:
            if (found := self._format(db)) == FORMAT:
                return
            if found == 1:
                _run(db, "DROP TABLE records", tables.RECORDS, tables.KEYS)
            else:
                _run(db, "ALTER TABLE records ADD minor INTEGER NOT NULL DEFAULT 0")
            _run(db, tables.MINOR)
            everything = SQLiteTables(db, "", self._recorder, no_neighbours)
            self.migration = migrate(everything, everything.namespaces(), found)
            db.execute(f"PRAGMA user_version = {FORMAT}")
        # Format 1 kept names in its events, so clear the old pages that still hold them.
        if found == 1 and not self.read_only:
            self.scrub()

    def _format(self, db: sqlite3.Connection) -> int:
        """The store's format, or 0 if the file is empty. Another program's database raises."""
        if db.execute("PRAGMA application_id").fetchone()[0] == APPLICATION_ID:
            found: int = db.execute("PRAGMA user_version").fetchone()[0]
            check_format(found, self._name)
            return found
        if db.execute("SELECT 1 FROM sqlite_master LIMIT 1").fetchone():
            raise StorageError(
                f"{self._name} is another program's database, not a stilltrue store."
            )
        return 0

    def _explain(self, error: sqlite3.Error) -> str:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_NOTADB:
            return f"{self._name} is not a stilltrue store."
        if code == sqlite3.SQLITE_FULL:
            return f"The disk that holds {self._name} is full. The last write was not made."
        if code == sqlite3.SQLITE_IOERR:
            return f"{self._name} can't be read or written: {error}. Is its disk full or failing?"
        return f"The store {self._name} can't be used: {error}."


def _run(db: sqlite3.Connection, *scripts: str) -> None:
    """Run scripts within the open transaction, which `executescript` would commit."""
    for statement in ";".join(scripts).split(";"):
        db.execute(statement)


def _uri_path(path: PurePath) -> str:
    """A path for a `file://` URI. A Windows share's server stays in it: SQLite refuses a host."""
    posix = path.as_posix()
    return quote(os.fsencode(posix if posix.startswith("/") else f"/{posix}"), safe="/:")


def _create_private(path: Path) -> None:
    """Create the file, if it is new, for its owner alone. SQLite's side files get the same mode.

    Closing a file drops the process's locks on it, so no other thread may have opened it yet.
    """
    with _CREATING, suppress(FileExistsError):
        os.close(os.open(os.path.realpath(path), os.O_CREAT | os.O_EXCL, 0o600))


def _protected(path: Path) -> bool:
    return path.exists() and not (os.access(path, os.W_OK) and os.access(path.parent, os.W_OK))


def _empty_write_ahead_log(db: sqlite3.Connection) -> None:
    """Checkpoint until it succeeds: SQLite gives up at once if another checkpoint is running."""
    deadline = time.monotonic() + LOCK_SECONDS
    while db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
        if time.monotonic() > deadline:
            raise sqlite3.OperationalError("a reader still has the old pages open")
        time.sleep(0.01)


def _use_write_ahead_log(db: sqlite3.Connection) -> None:
    """Switch to WAL mode. Several processes may try at once, and SQLite won't wait, so retry."""
    deadline = time.monotonic() + 30
    while True:
        try:
            db.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
