"""What is particular to a server: passwords, roles, others' tables and lost connections."""

import socket
import traceback
from contextlib import closing

import pytest
from attrs import evolve

from stilltrue import Error, NewMemory, StorageError
from stilltrue.adapters.wiring import open_storage
from stilltrue.application.ports.storage import Query
from tests.adapters.storage.support import (
    fresh_postgres,
    in_threads,
    open_store,
    row,
    run_sql,
    stored_bytes,
    texts_of,
)

DROP_CONNECTIONS = """SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity
    WHERE datname = current_database() AND application_name = 'stilltrue'"""


@pytest.mark.parametrize(
    "form",
    [
        "postgresql://me:hunter2@{}/x",
        "postgres://me@{}/x?password=hunter2",
        "postgresql://me:hunter2%zz@{}/x",
        "postgresql://me:hunter2%ff@{}/x",
        "postgresql://me:a@hunter2@{}/x?hostaddr=127.0.0.1",
        "postgresql://me:hunter2/a@{}/x?hostaddr=127.0.0.1",
        "postgresql://me:hunter2@{}/x?nonsense=1",
    ],
)
def test_no_error_shows_the_password(form):
    with socket.socket() as deaf, pytest.raises(Error) as caught:
        deaf.bind(("127.0.0.1", 0))
        open_store(form.format(f"127.0.0.1:{deaf.getsockname()[1]}"))
    assert "hunter2" not in "".join(traceback.format_exception(caught.value))


def test_other_tables_of_the_same_names_are_left_alone(postgres_url):
    for table in ("texts", "records", "stored_events", "vectors"):
        run_sql(postgres_url, f"CREATE TABLE public.{table} AS SELECT 'theirs' AS owner")
    run_sql(postgres_url, 'CREATE SCHEMA "Add ons"; CREATE EXTENSION vector SCHEMA "Add ons"')
    with open_store(postgres_url) as store:
        store.remember("The port is 80.")
        assert texts_of(store.recall("port").memories) == ["The port is 80."]
        store.rebuild(reindex=True)
        store.erase_namespace()
    for table in ("texts", "records", "stored_events", "vectors"):
        assert run_sql(postgres_url, f"SELECT * FROM public.{table}") == [("theirs",)]


def test_a_schema_of_our_name_that_is_in_use_is_refused(postgres_url):
    run_sql(postgres_url, "CREATE SCHEMA stilltrue; CREATE TABLE stilltrue.theirs ()")
    with pytest.raises(StorageError, match="another program's"):
        open_store(postgres_url)


@pytest.mark.postgres
def test_a_database_that_cannot_hold_every_character_is_refused():
    latin = "TEMPLATE template0 ENCODING LATIN1 LOCALE 'C' LOCALE_PROVIDER libc"
    with fresh_postgres(latin) as url, pytest.raises(StorageError, match="LATIN1"):
        open_store(url)


def test_a_plain_role_needs_only_the_extension_and_a_schema(postgres_url, role):
    name, url = role
    with pytest.raises(StorageError, match="CREATE EXTENSION vector"):
        open_store(url)
    run_sql(postgres_url, f"CREATE EXTENSION vector; CREATE SCHEMA stilltrue AUTHORIZATION {name}")
    with open_store(url) as store:
        assert store.erase(store.remember("The port is 80.").id).erased


def test_a_role_that_may_only_select_gets_a_read_only_store(postgres_url, role):
    name, url = role
    with open_store(postgres_url) as store:
        store.remember("The port is 80.")
        store.observe("The port is 81.", defer=True)
    run_sql(postgres_url, f"GRANT pg_read_all_data TO {name}")
    with open_store(url) as store:
        assert [memory.unchecked for memory in store.recall("port").memories] == [True]
        with pytest.raises(StorageError, match="read-only"):
            store.remember("The lift is slow.")


def test_a_dropped_connection_is_replaced(postgres_url):
    with open_store(postgres_url) as store:
        store.remember("The port is 80.")
        assert run_sql(postgres_url, DROP_CONNECTIONS)
        store.remember("The port is 81.")
        assert run_sql(postgres_url, DROP_CONNECTIONS)
        assert texts_of(store.memories()) == ["The port is 81."]


def test_a_connection_dropped_within_a_write_is_an_error(postgres_url):
    with closing(open_storage(postgres_url)) as storage:
        with pytest.raises(StorageError, match="lost"), storage.write("a") as writer:
            writer.put_rows([row(1)])
            run_sql(postgres_url, DROP_CONNECTIONS)
        with storage.write("a") as writer:
            assert writer.count(Query()) == 0


def test_a_writer_holds_up_no_other_namespace(postgres_url):
    with open_store(postgres_url) as store, closing(open_storage(postgres_url)) as storage:
        store.within("a").observe("A note.", defer=True)
        with storage.write("a") as writer:
            (first,) = writer.log(0, 1)
            writer.append([evolve(first, id="f" * 24)])
            assert in_threads(lambda: store.remember("The port is 80.").text) == ["The port is 80."]


def test_a_large_namespace_gets_an_index_of_its_own_from_any_role_that_writes(postgres_url, role):
    name, url = role
    open_store(postgres_url).close()
    run_sql(postgres_url, f"GRANT pg_read_all_data, pg_write_all_data TO {name}")
    with open_store(url, namespace="it's 100% \\ big?") as store:
        store.within("small").remember("The port is 80.")
        ports = (NewMemory(f"Port{n} is in rack{n % 97}.") for n in range(2_010))
        store.remember_all(ports, check=False)
        assert store.recall("Port77 in rack77", 1).memories[0].text == "Port77 is in rack77."
    run_sql(postgres_url, DROP_CONNECTIONS)  # A session reports its counts as it ends.
    scans = "SELECT idx_scan > 0 FROM pg_stat_user_indexes WHERE indexrelname LIKE 'graph%'"
    assert run_sql(postgres_url, scans) == [(True,)]
    run_sql(postgres_url, "ANALYZE")
    assert run_sql(postgres_url, "SELECT 1 FROM pg_stats WHERE tablename LIKE 'graph%'") == []


def test_the_planners_statistics_keep_no_erased_text_or_name(postgres_url):
    named = {"source": "Quokka", "speaker": "Quokka", "document_name": "Quokka"}
    with open_store(postgres_url) as store:
        texts = (f"Quokka{n} is here." for n in range(20))
        store.remember_all([NewMemory(text, document=text, **named) for text in texts])
        run_sql(postgres_url, "ANALYZE")
        store.erase_namespace()
    assert run_sql(postgres_url, "SELECT 1 FROM pg_stats WHERE schemaname = 'stilltrue'")
    assert b"quokka" not in stored_bytes(postgres_url)
