"""What a store consists of in PostgreSQL, and how it is made on first use."""

from collections.abc import Sequence
from typing import Any

import psycopg
from eventsourcing.persistence import StoredEvent
from eventsourcing.postgres import PostgresApplicationRecorder, PostgresDatastore
from psycopg import errors
from psycopg.types.composite import CompositeInfo, register_composite

from stilltrue.adapters.storage import search, tables
from stilltrue.adapters.storage.codec import FORMAT, check_format
from stilltrue.adapters.storage.recorders import append_on_postgres
from stilltrue.domain.errors import StorageError

SCHEMA = "stilltrue"
PGVECTOR = (0, 7)
"""The oldest pgvector that will do: the first with half-precision vectors."""

Connection = psycopg.Connection[tuple[Any, ...]]

_CREATION_LOCK = 0x53545255  # "STRU"
_TABLES = """
CREATE TABLE vectors (
    seq BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY, namespace TEXT NOT NULL,
    kind TEXT NOT NULL, id TEXT NOT NULL, part INTEGER NOT NULL, vector halfvec NOT NULL);
CREATE TABLE locks (namespace TEXT PRIMARY KEY);
CREATE TABLE store_format (format INTEGER NOT NULL)
"""
# The planner's statistics would keep samples of texts and names after they are erased. Setting a
# column's type drops those that it has.
_PRIVATE = """
ALTER TABLE texts ALTER text SET STATISTICS 0;
ALTER TABLE words ALTER word SET STATISTICS 0;
ALTER TABLE record_keys ALTER key SET STATISTICS 0;
ALTER TABLE records ALTER fingerprint SET STATISTICS 0;
ALTER TABLE records ALTER fingerprint TYPE TEXT;
ALTER TABLE records ALTER source SET STATISTICS 0;
ALTER TABLE records ALTER source TYPE TEXT;
ALTER TABLE records ALTER document SET STATISTICS 0;
ALTER TABLE records ALTER document TYPE TEXT;
ALTER TABLE vectors ALTER vector SET STATISTICS 0
"""
# The planner is told that there are only two namespaces, so that it takes any to be large. Their
# average size says nothing of the largest.
_FINISH = f"""
ALTER TABLE records ALTER COLUMN namespace SET (n_distinct = 2);
ALTER TABLE texts ALTER COLUMN namespace SET (n_distinct = 2);
ALTER TABLE vectors ALTER COLUMN namespace SET (n_distinct = 2);
ALTER TABLE unindexed ALTER COLUMN namespace SET (n_distinct = 2);
ALTER TABLE stored_events ALTER COLUMN originator_id TYPE TEXT;
CREATE INDEX events_by_namespace ON stored_events ({tables.NAMESPACE}, notification_id);
INSERT INTO store_format VALUES ({FORMAT})
"""
# Only a table's owner may index it, so this runs as the owner for any role that may write.
_GROW_GRAPH = """
CREATE FUNCTION grow_graph(graph text, namespace text, kind text, width integer) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, {path}, pg_temp AS $$ BEGIN
    IF NOT has_table_privilege(session_user, 'stilltrue.vectors', 'INSERT') THEN
        RAISE insufficient_privilege;
    END IF;
    EXECUTE format(
        'CREATE INDEX IF NOT EXISTS %I ON stilltrue.vectors '
        'USING hnsw ((vector::halfvec(%s)) halfvec_ip_ops) '
        'WHERE kind = %L AND vector_dims(vector) = %s AND namespace = %L',
        graph, width, kind, width, namespace);
    EXECUTE format('ALTER INDEX stilltrue.%I ALTER COLUMN 1 SET STATISTICS 0', graph);
END $$
"""
# The statements that give what a migration adds the owner and the grants that `records` has.
_GRANTS = """
SELECT format('GRANT %s ON record_keys, snapshots, endless TO %s', privilege_type,
    CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END)
FROM pg_class, aclexplode(relacl) WHERE oid = 'records'::regclass
UNION ALL SELECT format('ALTER %s OWNER TO %s', made, relowner::regrole)
FROM pg_class,
    unnest(ARRAY['TABLE record_keys', 'TABLE snapshots', 'TABLE endless',
        'FUNCTION grow_graph']) made
WHERE oid = 'records'::regclass
"""


class _Unconnected(PostgresDatastore):
    """A datastore whose pool is never opened, since events go through our own transactions."""

    def register_type_adapters(self) -> None:
        """Left to `Recorder.append`, which has a connection."""


class Recorder(PostgresApplicationRecorder):
    """The `eventsourcing` library's recorder, made to write on a connection that it is handed."""

    def __init__(self) -> None:
        super().__init__(_Unconnected("", "", "", "", "", schema=SCHEMA, originator_id_type="text"))
        # The library locks the whole table to keep positions in commit order. A log is read one
        # namespace at a time, so the namespace's lock does that, and holds up no other.
        self.lock_table_statements = []

    def append(self, db: Connection, events: Sequence[StoredEvent]) -> None:
        """Insert events in the transaction that is open."""
        name = self.stored_event_type_name
        if not db.adapters.types.get(name):
            info = CompositeInfo.fetch(db, f"{SCHEMA}.{name}")
            assert info is not None
            register_composite(info, db)
            self.datastore.psycopg_python_types[name] = info.python_type
        append_on_postgres(self, db.cursor(), events)


def prepare(db: Connection, recorder: Recorder, name: str, read_only: bool) -> tuple[str, bool]:
    """Make the store if it is new. Return its search path, and whether this role may write."""
    read_only = read_only or _value(db, "SHOW transaction_read_only") == "on"
    if not _stamped(db):
        if read_only:
            raise StorageError(f"There is no store at {name}, and one can't be made there.")
        db.execute("SELECT pg_advisory_xact_lock(%s)", [_CREATION_LOCK])
        if not _stamped(db):
            _create(db, recorder, name)
    if _format(db, name) < FORMAT:
        raise StorageError(
            f"{name} is in an earlier format. Upgrade stilltrue on every machine that uses it, "
            "then run `stilltrue migrate` once."
        )
    allowed = _value(db, f"SELECT has_table_privilege('{SCHEMA}.stored_events', 'INSERT')")
    return _search_path(db, name), allowed and not read_only


def upgrade(db: Connection, name: str) -> int | None:
    """Give the tables of an earlier format today's shape, and lock them. Return that format."""
    if not _stamped(db):
        raise StorageError(f"There is no store at {name}.")
    db.execute("SELECT pg_advisory_xact_lock(%s)", [_CREATION_LOCK])
    if (found := _format(db, name)) == FORMAT:
        return None
    path = _search_path(db, name)
    db.execute(f"SET LOCAL search_path = {path}; LOCK locks, stored_events, texts, records")
    if found == 1:
        _reshape_format_1(db, path)
    db.execute(f"ALTER TABLE records ADD minor INTEGER NOT NULL DEFAULT 0; {tables.MINOR}")
    db.execute(f"UPDATE store_format SET format = {FORMAT}")
    return found


def _reshape_format_1(db: Connection, path: str) -> None:
    # With no default, the new columns also fail the writes of an earlier release that still runs.
    db.execute(
        "TRUNCATE records; "
        "ALTER TABLE records ADD due BIGINT NOT NULL, ADD slotted INTEGER NOT NULL, "
        "ADD replaced INTEGER NOT NULL"
    )
    db.execute(_by_byte(f"{tables.KEYS}; {_PRIVATE}"))
    db.execute(_GROW_GRAPH.format(path=path))
    for (statement,) in db.execute(_GRANTS).fetchall():
        db.execute(statement)
    graphs = db.execute(
        "SELECT indexname, indexdef FROM pg_indexes "
        f"WHERE schemaname = '{SCHEMA}' AND starts_with(indexname, 'graph_')"
    ).fetchall()
    for graph, definition in graphs:
        # Only dropping an index removes the samples of vectors that the planner took for it.
        db.execute(f"DROP INDEX {graph}")
        db.execute(definition)
        db.execute(f"ALTER INDEX {graph} ALTER COLUMN 1 SET STATISTICS 0")


def _format(db: Connection, name: str) -> int:
    found: int = _value(db, f"SELECT max(format) FROM {SCHEMA}.store_format")
    check_format(found, name)
    return found


def _by_byte(schema: str) -> str:
    """The same statements, with each text column sorted by byte, as in SQLite."""
    return schema.replace(" TEXT", ' TEXT COLLATE "C"')


def _stamped(db: Connection) -> bool:
    where = f"schemaname = '{SCHEMA}' AND tablename = 'store_format'"
    return bool(_value(db, f"SELECT count(*) FROM pg_tables WHERE {where}"))


def _create(db: Connection, recorder: Recorder, name: str) -> None:
    if (encoding := _value(db, "SHOW server_encoding")) not in ("UTF8", "SQL_ASCII"):
        raise StorageError(f"{name} is encoded in {encoding}. A store needs a UTF8 database.")
    if _value(db, f"SELECT count(*) FROM pg_tables WHERE schemaname = '{SCHEMA}'"):
        raise StorageError(f"The schema {SCHEMA} of {name} holds another program's tables.")
    if not _value(db, "SELECT count(*) FROM pg_available_extensions WHERE name = 'vector'"):
        raise StorageError(f"The server of {name} lacks pgvector. Install that extension on it.")
    try:
        db.execute("CREATE EXTENSION IF NOT EXISTS vector")
    except errors.InsufficientPrivilege:
        raise StorageError(
            f"This role may not enable pgvector in {name}. "
            "Have an administrator run: CREATE EXTENSION vector"
        ) from None
    if not _value(db, f"SELECT count(*) FROM pg_namespace WHERE nspname = '{SCHEMA}'"):
        db.execute(f"CREATE SCHEMA {SCHEMA}")
    db.execute(f"SET LOCAL search_path = {_search_path(db, name)}")
    for statement in recorder.sql_create_statements:
        db.execute(statement)
    parts = tables.SCHEMA, _TABLES, search.SCHEMA.format(compact=""), _PRIVATE, _FINISH
    db.execute(_by_byte(";".join(parts)))
    db.execute(_GROW_GRAPH.format(path=_search_path(db, name)))


def _search_path(db: Connection, name: str) -> str:
    sql = "SELECT extnamespace::regnamespace::text, extversion FROM pg_extension WHERE extname = %s"
    schema, version = db.execute(sql, ["vector"]).fetchone() or ("", "0.0")
    if tuple(map(int, version.split(".")[:2])) < PGVECTOR:
        raise StorageError(f"{name} needs pgvector {PGVECTOR[0]}.{PGVECTOR[1]} or later.")
    return f"{SCHEMA}, {schema}"


def _value(db: Connection, sql: str) -> Any:
    return db.execute(sql).fetchall()[0][0]
