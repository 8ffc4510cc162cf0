"""A store in one schema of a PostgreSQL database, for any number of machines."""

import logging
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import TYPE_CHECKING, Any

import psycopg
from psycopg import errors
from psycopg.conninfo import conninfo_to_dict
from psycopg_pool import ConnectionPool, PoolTimeout

from stilltrue.adapters.storage import postgres_schema
from stilltrue.adapters.storage.postgres_schema import SCHEMA, Connection, Recorder
from stilltrue.adapters.storage.postgres_tables import PostgresTables
from stilltrue.domain.errors import InvalidInput, StorageError

if TYPE_CHECKING:
    from stilltrue.adapters.storage.migration import Migration

CONNECTIONS = 5
"""How many threads of a handle read at once, and how many more write. The rest wait their turn."""
LOCK_SECONDS = 600
"""How long a writer waits for a lock, and how long an idle one may hold its own."""

_POOL_SECONDS = 1.0
"""How long to wait for a pooled connection before checking that the server is up."""
_log = logging.getLogger("stilltrue")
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

    def __init__(self, url: str, *, read_only: bool = False, migrating: bool = False) -> None:
        self._address: dict[str, Any] = {**_DEFAULTS, **_parse(url), "client_encoding": "UTF8"}
        place = ":".join(filter(None, map(self._address.get, ("host", "port"))))
        self._name = f"postgresql://{place}/{self._address.get('dbname', '')}"
        self._address |= {"autocommit": True, "prepare_threshold": None}
        self._pools: dict[tuple[int, bool], ConnectionPool[Connection]] = {}
        self._closed = False
        self._recorder = Recorder()
        self.migration: Migration | None = None
        """What `migrating` changed, if the store was of an earlier format."""
        with self._explaining(), closing(psycopg.connect(**self._address)) as db:
            if migrating:
                self._migrate(db)
            with db.transaction():
                db.execute("SET TRANSACTION ISOLATION LEVEL READ COMMITTED")
                path, writable = postgres_schema.prepare(db, self._recorder, self._name, read_only)
        self.read_only = read_only or not writable
        self._settings = f"SET LOCAL search_path = {path}; {_SETTINGS}"

    @contextmanager
    def read(self, namespace: str) -> Iterator[PostgresTables]:
        with self._connection(f"{_READ}; {self._settings}", writing=False) as db:
            yield PostgresTables(db, namespace, self._recorder)

    @contextmanager
    def write(self, namespace: str) -> Iterator[PostgresTables]:
        if self.read_only:
            raise StorageError(f"The store {self._name} is read-only. Nothing was written.")
        with self._connection(f"{_WRITE}; {self._settings}", writing=True) as db:
            tables = PostgresTables(db, namespace, self._recorder, writing=True)
            yield tables.within(namespace)
            self._commit(db)
            for chore in tables.chores():
                try:
                    with db.transaction():
                        db.execute(f"{self._settings}; SET LOCAL lock_timeout = '1s'")
                        chore()
                except errors.LockNotAvailable:
                    pass  # The next write tries again.
                except psycopg.Error as error:
                    _log.warning(
                        "The write was made, but searches stay slow. %s", self._explain(error)
                    )

    def namespaces(self) -> list[str]:
        with self.read("") as view:
            return view.namespaces()

    def scrub(self) -> None:
        """Free the deleted texts for reuse. Only an administrator can reach the server's files."""
        with self._connection("", writing=True) as db:
            db.execute(f"VACUUM (SKIP_LOCKED) {SCHEMA}.texts")

    def close(self) -> None:
        self._closed = True
        for (process, _), pool in list(self._pools.items()):
            if process == os.getpid():
                pool.close()

    def _migrate(self, db: Connection) -> None:
        from stilltrue.adapters.storage.migration import migrate

        with db.transaction():
            db.execute("SET TRANSACTION ISOLATION LEVEL READ COMMITTED")
            if found := postgres_schema.upgrade(db, self._name):
                db.execute(_SETTINGS)
                everything = PostgresTables(db, "", self._recorder)
                self.migration = migrate(everything, everything.namespaces(), found)
                # The planner's samples of the old rows hold names, so they are replaced.
                db.execute("ANALYZE stored_events, records, texts")
        if self.migration:
            db.execute(f"VACUUM {SCHEMA}.stored_events")

    def _pool(self, writing: bool) -> ConnectionPool[Connection]:
        """This process's pool for reads or for writes. A forked child must not use its parent's."""
        key = os.getpid(), writing
        if key not in self._pools:
            pool = ConnectionPool[Connection](
                kwargs=self._address,
                min_size=0,
                max_size=CONNECTIONS,
                open=False,
                reconnect_timeout=_POOL_SECONDS,
                num_workers=1,
            )
            self._pools.setdefault(key, pool)  # Another thread may have made one meanwhile.
        if self._closed:
            raise StorageError(f"The store {self._name} is closed.")
        self._pools[key].open()
        return self._pools[key]

    @contextmanager
    def _connection(self, begin: str, *, writing: bool) -> Iterator[Connection]:
        """A connection that has just run `begin`. What isn't committed on it is rolled back."""
        with self._explaining():
            pool = self._pool(writing)
            db = self._begin(pool, begin)
            try:
                yield db
            finally:
                with suppress(psycopg.Error):
                    db.rollback()
                pool.putconn(db)

    def _begin(self, pool: ConnectionPool[Connection], begin: str) -> Connection:
        """Take a connection and run `begin` on it. One that was dropped while idle is replaced."""
        dropped = 0
        while True:
            try:
                db = pool.getconn(_POOL_SECONDS)
            except PoolTimeout:
                # Either the pool is busy or the server is down. If it is down, this raises.
                psycopg.connect(**self._address).close()
                continue
            try:
                db.execute(begin)
                return db
            except BaseException:
                broken = db.broken
                dropped += 1
                db.close()
                pool.putconn(db)
                if not broken or dropped > CONNECTIONS:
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

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except psycopg.Error as error:
            # Not chained: the driver's error can hold the connection, password and all.
            raise StorageError(self._explain(error)) from None

    def _explain(self, error: psycopg.Error) -> str:
        if isinstance(error, errors.DiskFull):
            return f"The disk that holds {self._name} is full. The last write was not made."
        cause = " ".join((error.diag.message_primary or str(error)).split()).rstrip(".")
        return f"The store {self._name} can't be used: {cause}."


def _parse(url: str) -> dict[str, str]:
    """The fields of a URL. An error quotes none: a misread URL may have its password in any."""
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
