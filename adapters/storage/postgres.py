"""A store in one schema of a PostgreSQL database, for any number of machines."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import BoundedSemaphore
from typing import Any

import psycopg
from psycopg import errors
from psycopg.conninfo import conninfo_to_dict

from stilltrue.adapters.storage import postgres_schema
from stilltrue.adapters.storage.postgres_schema import SCHEMA, Connection, Recorder
from stilltrue.adapters.storage.postgres_tables import PostgresTables
from stilltrue.domain.errors import InvalidInput, StorageError

CONNECTIONS = 5
"""How many threads of a handle read at once, and how many more write. The rest wait their turn."""
LOCK_SECONDS = 600
"""How long a writer waits for another, and how long one that has gone silent keeps its lock."""

_DEFAULTS = {
    "application_name": "stilltrue",
    "connect_timeout": "10",
    "keepalives_idle": "30",
    "keepalives_interval": "10",
    "keepalives_count": "3",
}
# Set for each transaction, so that a pooler may give each to another session. Every query has an
# index made for it, and names its tables in the order to join them, whatever the statistics say.
_SETTINGS = f"""
SET LOCAL enable_seqscan = off; SET LOCAL join_collapse_limit = 1; SET LOCAL jit = off;
SET LOCAL enable_hashjoin = off; SET LOCAL enable_mergejoin = off; SET LOCAL enable_material = off;
SET LOCAL enable_bitmapscan = off; SET LOCAL lock_timeout = '{LOCK_SECONDS}s'
"""
_READ = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
# A writer must see what was committed while it waited for its lock. The server's keepalives free
# that lock within a minute if the writer's machine is gone.
_WRITE = f"""
BEGIN ISOLATION LEVEL READ COMMITTED;
SET LOCAL idle_in_transaction_session_timeout = '{LOCK_SECONDS}s';
SET LOCAL tcp_keepalives_idle = 30; SET LOCAL tcp_keepalives_interval = 10;
SET LOCAL tcp_keepalives_count = 3
"""


class PostgresStorage:
    """The `Storage` port on PostgreSQL with pgvector. The tables are created on first use."""

    def __init__(self, url: str, *, read_only: bool = False) -> None:
        self._address = {**_DEFAULTS, **_parse(url), "client_encoding": "UTF8"}
        place = ":".join(filter(None, map(self._address.get, ("host", "port"))))
        self._name = f"postgresql://{place}/{self._address.get('dbname', '')}"
        self._idle: list[Connection] = []
        self._readers, self._writers = BoundedSemaphore(CONNECTIONS), BoundedSemaphore(CONNECTIONS)
        self._closed = False
        self._recorder = Recorder()
        try:
            with self._connection("BEGIN ISOLATION LEVEL READ COMMITTED") as db:
                path, writable = postgres_schema.prepare(db, self._recorder, self._name, read_only)
                db.commit()
        except BaseException:
            self.close()
            raise
        self.read_only = read_only or not writable
        self._settings = f"SET LOCAL search_path = {path}; {_SETTINGS}"

    @contextmanager
    def read(self, namespace: str) -> Iterator[PostgresTables]:
        with self._readers, self._connection(f"{_READ}; {self._settings}") as db:
            yield PostgresTables(db, namespace, self._recorder)

    @contextmanager
    def write(self, namespace: str) -> Iterator[PostgresTables]:
        if self.read_only:
            raise StorageError(f"The store {self._name} is read-only. Nothing was written.")
        with self._writers, self._connection(f"{_WRITE}; {self._settings}") as db:
            tables = PostgresTables(db, namespace, self._recorder, writing=True)
            yield tables.within(namespace)
            self._commit(db)
            for chore in tables.chores():
                # The write is made. If a chore can't be, queries are slower until the next try.
                with suppress(psycopg.Error), db.transaction():
                    db.execute(f"{self._settings}; SET LOCAL lock_timeout = '1s'")
                    chore()

    def namespaces(self) -> list[str]:
        with self.read("") as view:
            return view.namespaces()

    def scrub(self) -> None:
        """Free the deleted texts for reuse. Only an administrator can reach the server's files."""
        with self._writers, self._connection("") as db:
            db.execute(f"VACUUM (SKIP_LOCKED) {SCHEMA}.texts")

    def close(self) -> None:
        self._closed = True
        with suppress(IndexError):
            while True:
                self._idle.pop().close()

    @contextmanager
    def _connection(self, begin: str) -> Iterator[Connection]:
        """A connection that has just run `begin`. What isn't committed on it is rolled back."""
        if self._closed:
            raise StorageError(f"The store {self._name} is closed.")
        try:
            db = self._begin(begin)
            try:
                yield db
            finally:
                self._release(db)
        except psycopg.Error as error:
            # Not chained: the driver's error can hold the connection, password and all.
            raise StorageError(self._explain(error)) from None

    def _begin(self, begin: str) -> Connection:
        """Nothing has been done yet, so a connection that was dropped while idle is replaced."""
        while True:
            try:
                db, fresh = self._idle.pop(), False
            except IndexError:
                address: dict[str, Any] = self._address
                db = psycopg.connect(**address, autocommit=True, prepare_threshold=None)
                fresh = True
            try:
                db.execute(begin)
                return db
            except BaseException as error:
                db.close()
                if fresh or not isinstance(error, psycopg.Error):
                    raise

    def _commit(self, db: Connection) -> None:
        try:
            db.commit()
        except psycopg.OperationalError:
            if not db.broken:
                raise
            raise StorageError(
                f"The connection to {self._name} was lost during a commit, so the last write was "
                "either made whole or not at all."
            ) from None

    def _release(self, db: Connection) -> None:
        try:
            db.rollback()
        except psycopg.Error:
            db.close()
            return
        self._idle.append(db)
        if self._closed:
            self.close()

    def _explain(self, error: psycopg.Error) -> str:
        if isinstance(error, errors.DiskFull):
            return f"The disk that holds {self._name} is full. The last write was not made."
        cause = " ".join((error.diag.message_primary or str(error)).split()).rstrip(".")
        return f"The store {self._name} can't be used: {cause}."


def _parse(url: str) -> dict[str, str]:
    """A URL that is misread puts part of its password in another field, so neither is quoted."""
    try:
        address = {key: str(value) for key, value in conninfo_to_dict(url).items()}
    except (psycopg.Error, UnicodeError):
        address = None
    if address is None or any("@" in address.get(key, "") for key in ("host", "port", "dbname")):
        raise InvalidInput(
            "The PostgreSQL URL can't be read. Its form is postgresql://USER:PASSWORD@HOST:PORT/"
            "DATABASE, with any @, / or % in the password written as %40, %2F or %25."
        )
    return address
