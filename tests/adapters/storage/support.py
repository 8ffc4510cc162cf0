"""Fresh databases, and stores on them that need no model.

The PostgreSQL tests run when STILLTRUE_TEST_POSTGRES is the URL of a superuser on a server with
pgvector. Each makes a database of its own there, and drops it.
"""

import multiprocessing
import os
import re
import secrets
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from unittest.mock import patch
from urllib.parse import urlsplit

import pytest

import stilltrue
from stilltrue.application.ports.storage import Kind, Row
from stilltrue.testing import ScriptedJudge, WordScreen

SHARED = ["sqlite", "postgres"]
BACKENDS = ["memory", *SHARED]


@contextmanager
def fresh_postgres(options=""):
    """The URL of a new, empty database. Without a server, the test is skipped."""
    server = os.environ.get("STILLTRUE_TEST_POSTGRES")
    if not server:
        pytest.skip("needs PostgreSQL with pgvector: set STILLTRUE_TEST_POSTGRES to its URL")
    name = f"stilltrue_test_{secrets.token_hex(6)}"
    run_sql(server, f"CREATE DATABASE {name} {options}")
    try:
        parts = urlsplit(server)
        yield f"{parts.scheme}://{parts.netloc}/{name}?{parts.query}".removesuffix("?")
    finally:
        run_sql(server, f"DROP DATABASE {name} WITH (FORCE)")


@contextmanager
def fresh_database(backend, folder):
    """What to pass to `stilltrue.open` for a new store on one of `BACKENDS`."""
    if backend == "postgres":
        with fresh_postgres() as url:
            yield url
    else:
        yield ":memory:" if backend == "memory" else str(folder / f"{secrets.token_hex(4)}.db")


@pytest.fixture
def postgres_url():
    with fresh_postgres() as url:
        yield url


@pytest.fixture
def role(postgres_url):
    """A role with no privileges, and the URL that logs in as it."""
    name, parts = f"stilltrue_test_{secrets.token_hex(6)}", urlsplit(postgres_url)
    run_sql(postgres_url, f"CREATE ROLE {name} LOGIN PASSWORD 'secret'")
    yield name, parts._replace(netloc=f"{name}:secret@{parts.netloc.rpartition('@')[2]}").geturl()
    run_sql(postgres_url, f"DROP OWNED BY {name} CASCADE; DROP ROLE {name}")


def stored_bytes(db):
    """In lower case, a file and its side files; or a server's rows and its samples of them."""
    if "://" not in str(db):
        return b"".join(x.read_bytes() for x in Path(db).parent.glob(f"{Path(db).name}*")).lower()
    tables = [
        name
        for (name,) in run_sql(db, "SELECT tablename FROM pg_tables WHERE schemaname = 'stilltrue'")
    ]
    rows = [run_sql(db, f"SELECT * FROM {table}") for table in tables]
    samples = str(run_sql(db, "SELECT s::text FROM pg_stats s WHERE schemaname = 'stilltrue'"))
    binary = b"".join(
        bytes.fromhex(x[: len(x) // 2 * 2]) for x in re.findall(r"\\x([0-9a-f]+)", samples)
    )
    return (f"{rows}{samples}".encode() + binary).lower()


def run_sql(db, sql):
    """Run one statement behind the store's back, and return its rows."""
    if "://" not in str(db):
        with closing(sqlite3.connect(db, isolation_level=None)) as connection:
            return connection.execute(sql).fetchall()
    import psycopg

    with psycopg.connect(db, autocommit=True, options="-c search_path=stilltrue,public") as server:
        cursor = server.execute(sql)
        return cursor.fetchall() if cursor.description else []


def by_subject(pair):
    """Sentences read `SUBJECT is VALUE.`, and a new value for a subject replaces the old one."""
    subject, _, value = pair.memory.partition(" is ")
    other, _, new_value = pair.evidence.partition(" is ")
    if subject != other:
        return "unrelated"
    return "confirmed" if value == new_value else "superseded"


def open_store(db, script=by_subject, **options):
    return stilltrue.open(db, judge=ScriptedJudge(script), screen=WordScreen(), **options)


def store_on(storage, *arguments, **options):
    """A store on a storage that is open already."""
    with patch("stilltrue.adapters.wiring.open_storage", return_value=storage):
        return open_store("", *arguments, **options)


def day(number):
    return datetime(2025, 1, 1, tzinfo=UTC) + timedelta(days=number)


def ident(number):
    return f"{number:024x}"


def row(number, kind=Kind.MEMORY, **fields):
    """The row of record `number`, which by default was said on that day."""
    defaults = {"version": 1, "at": day(number), "source": "user", "changed": day(number)}
    return Row(ident(number), kind, **{**defaults, **fields})


def texts_of(memories):
    return sorted(memory.text for memory in memories)


def in_threads(*jobs):
    """Run these at once, and return their results. Any failure is raised."""
    with ThreadPoolExecutor(len(jobs)) as pool:
        return [future.result() for future in [pool.submit(job) for job in jobs]]


def processes():
    """Children fork from a clean server, which has no thread or connection of this process."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(
        [__name__, "numpy", "stilltrue.adapters.storage.postgres", "tests.adapters.storage.jobs"]
    )
    return context
